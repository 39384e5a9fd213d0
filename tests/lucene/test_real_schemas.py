"""The converter on real configurations, if they are in ../shared/data. `-s` prints the documented counts."""

import itertools
import random
import re
import tarfile
from pathlib import Path

import pytest

import lucenepy as lp
from lucenepy.index.config import load_config
from tests.lucene.client import to_code_point_spans
from tests.lucene.source_schemas import iterate_elasticsearch_analyzers, iterate_solr_analyzers
from tests.support.preset_examples import PRESET_EXAMPLES

DATA_DIRECTORY = Path(__file__).parents[3] / "shared/data/schemas"
SCHEMA_FILES = {
    "solr-techproducts": "managed-schema.xml",
    "blacklight": "schema.xml",
    "drupal": "schema.xml",
    "pelias": "expected.json",
    "tmdb": "tmdb_settings.json",
}
# The components that the oracle lacks: they are in Solr, in another of Lucene's modules, or were removed.
NOT_IN_ORACLE = re.compile("(?i)managed|reversedWildcard|japanese|korean|hmmChinese|morfologik|'Kp'")
TEXTS = [
    "",
    "The Wi-Fi PowerShot SD500's batteries weren't charging; e-mail bob@example.org, 3.5 GB iPod TV!",
    "<b>Looney Tunes</b> sci-fi & science fiction: his wife's fantasy, l'été à Zürich, ﬁne Ｗｉｄｅ",
    "21st North Main St. / 3rd Ave, Saint-Denis (USA) Doktor-Müller-Straße 12b",
    "/usr/local/bin\ttabs\nand lines|2.5 payload|1 Donaudampfschifffahrt fietsenstalling rautatieasema",
    "東京都に住む 中文分词 한국어 ภาษาไทย Ελληνικά ΟΔΟΣ İstanbul'da Россия 😀",
]
MAX_SCREEN_LINES = 24

pytestmark = [
    pytest.mark.lucene,
    pytest.mark.skipif(not DATA_DIRECTORY.is_dir(), reason="the shared data is absent"),
]


@pytest.fixture(scope="module", params=SCHEMA_FILES)
def converted(request, tmp_path_factory):
    """The path of a schema, its conversion, and the configuration that is loaded from its YAML."""
    directory = tmp_path_factory.mktemp("schema")
    with tarfile.open(DATA_DIRECTORY / f"{request.param}.tar.xz") as archive:
        archive.extractall(directory)
    path = directory / request.param / SCHEMA_FILES[request.param]
    conversion = lp.convert_file(path)
    (directory / "converted.yaml").write_text(conversion.to_yaml(), "utf-8")
    config = load_config(directory / "converted.yaml")
    return path, conversion, config


def draw_texts(chain):
    """Return the fixed texts, and texts of words from the analyzer's own lists and rules."""
    rng = random.Random(1)
    texts = [*TEXTS, " ".join(text for text, _ in PRESET_EXAMPLES.values())]
    for content in chain["files"].values():
        if entries := re.findall(r"[^\W\d_]+(?: [^\W\d_]+)?", content[:50_000]):
            words = rng.choices(entries, k=60)
            texts += [" ".join(words), " ".join(map(str.title, words)), "".join(words[:3])]
    return texts


def find_difference(lucene, analyzer, chain):
    texts = draw_texts(chain)
    if "delimitedpayload" in str(chain["filters"]).lower():
        texts = [text for text in texts if "|" not in text] + ["one|1.5 two"]
    for text, response in zip(texts, lucene.send_request("analyze", chain=chain, texts=texts), strict=True):
        spans = to_code_point_spans(text, [row[3:5] for row in response["tokens"]])
        expected = [(*row[:3], *span) for row, span in zip(response["tokens"], spans, strict=True)]
        actual = [
            (token.term, token.position, token.position_length, token.start, token.end)
            for token in analyzer.analyze(text)
        ]
        if actual != expected:
            return next(pair for pair in itertools.zip_longest(actual, expected) if pair[0] != pair[1])
    return None


def test_text_types_give_lucenes_tokens(lucene, converted):
    path, _, config = converted
    is_solr = path.suffix == ".xml"
    chains = iterate_solr_analyzers(path) if is_solr else iterate_elasticsearch_analyzers(path, lucene)
    type_names, uncompared, differences = set(), set(), {}
    for name, suffix, chain in chains:
        type_names.add(name)
        factories = str([chain["tokenizer"], chain["filters"]])
        if NOT_IN_ORACLE.search(factories):
            uncompared.add(name)
        elif difference := find_difference(lucene, config.analyzers[name + suffix], chain):
            differences[name] = difference
    equal_count = len(type_names - uncompared - differences.keys())
    print(f"\n{path.parent.name}: {len(type_names)} text types, {equal_count} with Lucene's tokens")
    print(f"  not in the oracle: {sorted(uncompared)}\n  different: {sorted(differences)}")
    assert equal_count
    # The tokenizer `thai` has ICU's dictionary, and Lucene's has the JDK's.
    assert differences.keys() <= {"text_th"}, differences


def test_every_text_field_is_indexed_and_found(converted):
    path, _, config = converted
    fields = {**config.schema.fields, **config.schema.dynamic_fields}
    text_fields = {name: field for name, field in fields.items() if field.type.is_tokenized and field.indexed}
    value = "Fantasy 1234"  # TMDB has fields that keep only genres, and Pelias one that keeps only digits
    names = [name.replace("*", "probe") for name in text_fields]
    with lp.Index.temporary(config) as index:
        with index.writer() as writer:
            writer.add({config.schema.id_field: "1", **dict.fromkeys(names, value)})
        assert all(index.schema.fields[name].type.is_tokenized for name in names)
        missed = [name for name in names if not index.count(f'{name}:(Fantasy OR 1234 OR "{value}")')]
    print(f"\n{path.parent.name}: {len(names) - len(missed)} of {len(names)} text fields found")
    assert names
    assert not missed


def test_omissions_fit_on_a_screen(converted):
    path, conversion, _ = converted
    print(f"\n{path.parent.name}: {len(conversion.omissions)} omissions", *conversion.omissions, sep="\n  ")
    assert sum(len(omission) // 120 + 1 for omission in conversion.omissions) <= MAX_SCREEN_LINES
