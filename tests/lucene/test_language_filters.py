"""The language-specific filters against Lucene's, on words generated from their rules."""

import pytest

from lucenepy.analysis.unicode.utf16 import join_surrogate_pairs
from lucenepy.testing.texts import random_texts
from tests.lucene.compare import ROUNDS, assert_same_normalization, assert_same_tokens
from tests.recorded.language_filters import RECORDING_PATH, format_recording
from tests.support.analysis import list_terms
from tests.support.language_filters import FILTER_CASES, generate_rule_words

pytestmark = pytest.mark.lucene

CASED_WORDS = (
    "nAthair tÚr nA n tEach Nathair n𐐀 ΆΈΉΊΪΐΎΫΰΌΏ ςσ \u03a2 İSTANBUL ΟΔΟΣ Σ ΑΣΑ ΑΣ-Α ΑΣ1Α ΑΣ, Α1Σ ẞ ǅ"
)
CASES = [*FILTER_CASES, ("greekLowercase", {}, "greek_stem"), ("irishLowercase", {}, "latvian_stem")]
CASE_IDS = [" ".join([name, *map(str, parameters.values())]) for name, parameters, _ in CASES]


def analyze_with_lucene(lucene, chain, text):
    """Return the terms as Lucene indexes them: half of a surrogate pair becomes U+FFFD."""
    return [join_surrogate_pairs(token.term) for token in lucene.analyze(chain, [text])[0]]


@pytest.mark.parametrize(("name", "parameters", "rule_file"), CASES, ids=CASE_IDS)
def test_terms_equal_lucene_terms(lucene, name, parameters, rule_file):
    words = generate_rule_words(rule_file, 1500 * ROUNDS)
    words += [*map(str.upper, words[::20]), *map(str.title, words[::21]), *CASED_WORDS.split()]
    chain, text = {"tokenizer": "whitespace", "filters": [{name: parameters}]}, " ".join(words)
    actual_terms = list_terms(chain, text)
    rows = zip(words, actual_terms, analyze_with_lucene(lucene, chain, text), strict=True)
    assert not [(word, actual, expected) for word, actual, expected in rows if actual != expected][:10]


@pytest.mark.parametrize(("name", "parameters", "rule_file"), CASES, ids=CASE_IDS)
def test_keywords_empty_terms_and_normalization(lucene, name, parameters, rule_file):
    words = [word for word in generate_rule_words(rule_file, 40)[-40:] if max(word) <= "\uffff"]
    texts = ["", *words, *CASED_WORDS.split(), *random_texts(name, 5 * ROUNDS, max_words=5)]
    chain = {"tokenizer": "keyword", "filters": ["keywordRepeat", {name: parameters}]}
    assert_same_tokens(lucene, chain, texts)
    assert_same_normalization(lucene, chain, texts)


def test_persian_char_filter(lucene):
    chain = {"char_filters": ["persian"], "tokenizer": "standard"}
    texts = ["", "\u200c", "می\u200cخورد 𐐀\u200c\u200cها\u200c"]
    assert_same_tokens(lucene, chain, texts)
    assert_same_normalization(lucene, chain, texts)


def test_recording_is_current(lucene):
    assert RECORDING_PATH.read_text(encoding="utf-8") == format_recording(lucene)
