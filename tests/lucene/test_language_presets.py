"""The presets against Lucene's analyzers of the same names."""

import random
import re
import zipfile

import pytest

import lucenepy as lp
from lucenepy.analysis.presets import list_preset_names
from lucenepy.testing.texts import random_texts
from tests.lucene.chains import ANALYZER_CLASSES
from tests.lucene.compare import ROUNDS, assert_same_tokens
from tests.lucene.jvm import JAVA_DIRECTORY
from tests.support.preset_examples import PRESET_EXAMPLES

pytestmark = pytest.mark.lucene

# Lucene's analyzer omits this component from `normalize`, although its factory normalizes.
OMITTED_NORMALIZERS = {"persian": "persian", "serbian": "serbianNormalization"}


@pytest.fixture
def jar(lucene):
    [path, *_] = JAVA_DIRECTORY.glob("lucene10/target/*/lucene-analysis-common-*.jar")
    with zipfile.ZipFile(path) as archive:
        yield archive


def read_stop_file_words(jar, preset):
    """Return every word of Lucene's stop list for `preset`, including the words of its comments."""
    package = ANALYZER_CLASSES[preset].partition(".")[0]
    names = [
        name for name in jar.namelist() if name.endswith((f"/{package}/stopwords.txt", f"/{preset}_stop.txt"))
    ]
    return [word for name in names for word in jar.read(name).decode().split()]


def test_every_analyzer_has_a_preset(jar):
    pattern = r"org/apache/lucene/analysis/(?!custom|miscellaneous|query)\w+/(\w+)Analyzer\.class"
    names = {match[1].lower() for name in jar.namelist() if (match := re.fullmatch(pattern, name))}
    assert len(names) > 40
    assert names - {"thai"} <= set(list_preset_names())


@pytest.mark.parametrize("preset", PRESET_EXAMPLES)
def test_preset_matches_analyzer(lucene, jar, preset):
    rng = random.Random(preset)
    example, _ = PRESET_EXAMPLES[preset]
    words = [*read_stop_file_words(jar, preset), *example.split()]
    compounds = [
        rng.choice([str, str, str.title, str.upper])("".join(rng.choices(words, k=rng.randint(2, 3))))
        for _ in range(500 * ROUNDS)
    ]
    texts = [example, " ".join(words), " ".join(compounds), *random_texts(preset, 30 * ROUNDS)]
    assert_same_tokens(lucene, preset, texts)
    config = lp.Analyzer.from_config(preset).config
    for section in ("char_filters", "filters"):
        config[section] = [entry for entry in config[section] if entry != OMITTED_NORMALIZERS.get(preset)]
    assert list(map(lp.Analyzer.from_config(config).normalize, texts)) == lucene.normalize(preset, texts)
