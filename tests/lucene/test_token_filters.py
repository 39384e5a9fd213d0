"""The token filters against Lucene's, on input with position gaps, overlapping tokens and graphs."""

import random

import pytest

import lucenepy as lp
from lucenepy.testing.texts import random_texts
from tests.lucene.chains import get_filter_names
from tests.lucene.client import Token
from tests.lucene.compare import ROUNDS, assert_same_normalization, assert_same_tokens
from tests.lucene.jvm import LuceneError
from tests.support.analysis import make_chain, replace_supplementary
from tests.support.filter_chains import PARAMETER_GENERATORS, generate_chain, generate_sentence
from tests.support.filter_examples import GRAPH_EXAMPLES, PRESET_EXAMPLES, TERM_EXAMPLES

pytestmark = pytest.mark.lucene

GRAPH_FILTERS = {"flattenGraph", "shingle", "synonymGraph", "wordDelimiterGraph"}
PACKAGE = "org.apache.lucene.analysis"
WORDNET = ["s(100000001,1,'tv',n,1,0).", "s(100000001,2,'o''clock news',n,1,0).", "s(100000002,1,'x',n,1,0)."]
CHARACTERS = [chr(code_point) for code_point in range(0x20000) if not 0xD800 <= code_point < 0xE000]


@pytest.mark.parametrize("name", sorted(PARAMETER_GENERATORS))
def test_random_chains_ending_in_filter(lucene, name):
    rng = random.Random(name)
    compared_count = 0
    round_count = ROUNDS * (100 if name in GRAPH_FILTERS else 12)
    for _ in range(round_count):
        chain = generate_chain(rng, name)
        texts = [generate_sentence(rng) for _ in range(10)]
        if "worddelimitergraph" in get_filter_names(chain)[1:]:
            # The subword offsets of a modified term differ between code points and UTF-16 code units.
            texts = replace_supplementary(texts)
        try:
            expected_streams = lucene.analyze(chain, texts)
        except LuceneError:  # some chains produce decreasing offsets, which Lucene rejects
            continue
        batch = lp.Analyzer.from_config(chain).analyze_batch(texts)
        for doc, expected in enumerate(expected_streams):
            actual = [Token(*(getattr(token, key) for key in Token._fields)) for token in batch.tokens(doc)]
            assert (actual, batch.position_counts[doc]) == (expected, expected.positions), (chain, texts[doc])
        compared_count += 1
    assert compared_count > 0.9 * round_count


@pytest.mark.parametrize("name", sorted(PARAMETER_GENERATORS))
def test_random_unicode_and_normalization(lucene, name):
    chain = make_chain({name: PARAMETER_GENERATORS[name](random.Random(name))})
    texts = random_texts(name, 30 * ROUNDS)
    assert_same_tokens(lucene, chain, texts)
    analyzer = lp.Analyzer.from_config(chain)
    assert [analyzer.normalize(text) for text in texts] == lucene.normalize(chain, texts)


@pytest.mark.parametrize(
    "name", ["uppercase", "asciiFolding", "decimalDigit", "turkishLowercase", "germanNormalization"]
)
def test_normalization_of_every_character(lucene, name):
    chain, text = make_chain(name), "".join(CHARACTERS)
    assert [lp.Analyzer.from_config(chain).normalize(text)] == lucene.normalize(chain, [text])


def test_marks_between_a_turkish_i_and_its_dot(lucene):
    text = " ".join(f"I{mark}\u0307\u0307" for mark in CHARACTERS[0x300:0x1000])
    assert_same_tokens(lucene, make_chain("turkishLowercase"), [text])


def test_trim_whitespace_characters(lucene):
    texts = [f"{space}a{space}" for space in CHARACTERS[:0x3001] if not space.isalnum()] + [" \t", ""]
    chain = make_chain("trim", tokenizer="keyword")
    assert_same_normalization(lucene, chain, texts)


@pytest.mark.parametrize("parameters", [{}, {"types": ["% => ALPHA"]}])
def test_word_delimiter_classes(lucene, parameters):
    sample = CHARACTERS[:0x100] + CHARACTERS[0x100 : 0x11000 : max(1, 20 // ROUNDS)]
    text = " ".join(f"a{character}B1{character}" for character in sample)
    assert_same_tokens(lucene, make_chain({"wordDelimiterGraph": parameters}), [text])


@pytest.mark.parametrize(
    ("encoder", "text"),
    [
        ("float", "a|1 b|0.1 c d|-2.5e3 e|.5f f|1e50 g|-Infinity |3. h|0"),
        ("integer", "a|1 b|0 c d|-2147483648 e|007 f|٤٢"),
        ("identity", "a|x b| c d|é|𐐀"),
    ],
)
def test_delimited_payload_encoders(lucene, encoder, text):
    assert_same_tokens(lucene, make_chain({"delimitedPayload": {"encoder": encoder}}), [text])


@pytest.mark.parametrize(
    "parameters",
    [
        {"synonyms": ["# note", "", r"a\,b, c\=>d", r"e\\, f => g", "tv,,telly", "x, x, y", "lone"]},
        {"synonyms": ["Wi-Fi, wireless net"], "tokenizerFactory": f"{PACKAGE}.core.LetterTokenizerFactory"},
        {"synonyms": ["TV, Rowing Boats"], "analyzer": f"{PACKAGE}.en.EnglishAnalyzer"},
        {"synonyms": WORDNET, "format": "wordnet"},
        {"synonyms": WORDNET, "format": "wordnet", "expand": False},
    ],
)
def test_synonym_formats(lucene, parameters):
    text = "a,b c=>d e\\ f tv x y lone Wi Fi row boat o'clock news"
    assert_same_tokens(lucene, make_chain({"synonymGraph": parameters}), [text])


def test_limit_token_count_without_consume_all_tokens(lucene):
    assert_same_tokens(
        lucene, make_chain("stop", {"limitTokenCount": {"maxTokenCount": 3}}), random_texts(1, 30)
    )


def test_truncating_by_code_units(lucene):
    assert_same_tokens(lucene, make_chain({"truncate": {"truncateAfterChars": 4}}), ["𐐀𐐁𐐨 a𐐀bc abcde ab"])


def test_examples_match_lucene(lucene):
    for filters, text, _ in TERM_EXAMPLES + GRAPH_EXAMPLES:
        assert_same_tokens(lucene, make_chain(*filters), [text])
    for preset, text, _ in PRESET_EXAMPLES:
        assert_same_tokens(lucene, preset, [text])
