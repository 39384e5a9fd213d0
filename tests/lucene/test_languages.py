"""Stemmers and language presets against Lucene's, on words generated from each language's suffixes."""

import typing

import pytest

import lucenepy as lp
from lucenepy.analysis.stemming.snowball import Language
from lucenepy.testing.texts import random_texts
from tests.lucene.compare import ROUNDS, assert_same_tokens
from tests.support.filter_chains import LIGHT_STEMMERS
from tests.support.snowball_words import generate_words, list_snowball_suffixes

pytestmark = pytest.mark.lucene

PRESETS = ["french", "german", "spanish", "italian", "portuguese", "dutch", "russian", "swedish"]
LIGHT_STEMMER_SUFFIXES = """
    x aux eaux s issement issant ement ive ficatrice ficateur catrice cateur atrice ateur trice ième teuse
    teur euse ère folle molle nnelle nnel ète ique esse inage isation ual isateur ation ition ie r e ee ll ern
    em en er es est st bs ts eses ces os as o a i he hi ii ia io res ns eis éis ais óis is ões ães mente inha
    iaca eira osa ica ona ora esa na ies aies eies oes us ss ae oe ue que ß
    à á â ä ã è é ê ë ì í î ï ò ó ô ö õ ù ú û ü ç
"""


def assert_same_stems(lucene, stemmer, words):
    chain, text = {"tokenizer": "whitespace", "filters": [stemmer]}, " ".join(words)
    actual_tokens, [expected_tokens] = (
        lp.Analyzer.from_config(chain).analyze(text),
        lucene.analyze(chain, [text]),
    )
    mismatches = [
        (text[actual.start : actual.end], actual.term, expected.term)
        for actual, expected in zip(actual_tokens, expected_tokens, strict=True)
        if actual.term != expected.term
    ]
    assert not mismatches[:10]


@pytest.mark.parametrize("language", typing.get_args(Language.__value__))
def test_snowball_stemmers(lucene, language):
    words = generate_words(list_snowball_suffixes(language), language, 1500 * ROUNDS)
    assert_same_stems(lucene, {"snowballPorter": {"language": language}}, words)


@pytest.mark.parametrize("name", [*LIGHT_STEMMERS, "germanNormalization"])
def test_light_stemmers(lucene, name):
    assert_same_stems(lucene, name, generate_words(LIGHT_STEMMER_SUFFIXES.split(), name, 1500 * ROUNDS))


@pytest.mark.parametrize("preset", PRESETS)
def test_language_presets(lucene, preset):
    analyzer = lp.Analyzer.from_config(preset)
    [stop_lines] = [entry["stop"]["words"] for entry in analyzer.config["filters"] if "stop" in entry]
    texts = [
        *random_texts(preset, 50 * ROUNDS),
        *stop_lines,
        " ".join(generate_words(list_snowball_suffixes(preset.title()), preset, 500)),
        "L'Avion DELL’arte Jusqu'ici fiets Kind ei Straße",
    ]
    assert_same_tokens(lucene, preset, texts)
    assert list(map(analyzer.normalize, texts)) == lucene.normalize(preset, texts)
