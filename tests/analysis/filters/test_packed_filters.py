"""Term filters give the same tokens on packed terms as on strings."""

import functools
import random
import sys

import pytest

import lucenepy as lp
from lucenepy.analysis.filters.apostrophe import apostrophe
from lucenepy.analysis.pipeline import term_filters
from lucenepy.testing.texts import random_texts
from tests.support.preset_examples import PRESET_EXAMPLES

FRAGMENTS = [*"'’＇sSIİıiln-tAÁßäüaeu\0\u0307𐐀Ａｶﾞ٣", "the", "THE", "fiets", "ei", "ing", "dell", "öst", "ș"]
FRAGMENTS += [*"йЁ\u0301ﬁ\u200b\u00adเาๅ\u0e31\u0e48\u0e4d"]
FILTER_CHAINS = [
    ["icuFolding", "stop"],
    [{"icuNormalizer2": {"form": "nfc"}}],
    [{"icuNormalizer2": {"form": "nfkc", "mode": "decompose", "filter": "[^äß]"}}],
    ["thaiNormalization"],
    ["irishLowercase"],
    ["turkishLowercase"],
    ["apostrophe", "stop"],
    [{"stop": {"ignoreCase": True, "words": ["the", "İ", "𐐨"]}}, "lowercase", "porterStem"],
    [{"stop": {"words": []}}, "cjkWidth", "decimalDigit"],
    [{"stemmerOverride": {"dictionary": ["EI\teier", "i\tego"], "ignoreCase": True}}, "snowballPorter"],
    ["stop", {"asciiFolding": {"preserveOriginal": True}}, "stop"],
    ["keywordRepeat", "elision", "porterStem", "turkishLowercase"],
]
PRESETS = [*PRESET_EXAMPLES, "cjk", "dutch", "english", "french", "german", "italian", "swedish"]


def generate_text(seed):
    rng = random.Random(seed)
    fragments = FRAGMENTS + PRESET_EXAMPLES.get(seed, ("",))[0].split()
    words = ["".join(rng.choices(fragments, k=rng.randint(1, 4))) for _ in range(400)]
    return " ".join([*words, *random_texts(seed, 5)])


def analyze_with_threshold(monkeypatch, chain, text, min_packed_terms):
    monkeypatch.setattr(term_filters, "MIN_PACKED_TERMS", min_packed_terms)
    return list(lp.Analyzer.from_config(chain).analyze(text))


@pytest.mark.parametrize(
    "chain", [*PRESETS, *({"tokenizer": "whitespace", "filters": filters} for filters in FILTER_CHAINS)]
)
def test_packed_terms_match_strings(monkeypatch, chain):
    text = generate_text(str(chain))
    expected = analyze_with_threshold(monkeypatch, chain, text, sys.maxsize)
    assert analyze_with_threshold(monkeypatch, chain, text, 1) == expected


def test_all_terms_are_removed(monkeypatch):
    assert analyze_with_threshold(monkeypatch, "english", "the and of", 1) == []


def test_plugin_that_wraps_a_built_in_filter_is_called(monkeypatch):
    @lp.term_filter("shoutedApostrophe")
    @functools.wraps(apostrophe)
    def shout(term):
        return apostrophe(term).upper()

    lp.register(shout)
    try:
        chain = {"tokenizer": "whitespace", "filters": ["shoutedApostrophe"]}
        assert [token.term for token in analyze_with_threshold(monkeypatch, chain, "ada's", 1)] == ["ADA"]
    finally:
        lp.unregister(shout)
