"""The Snowball virtual machine against snowballstemmer's Python code, the source of its programs."""

import importlib
import typing

import pytest

import lucenepy as lp
from lucenepy.analysis.stemming import snowball_vm
from lucenepy.analysis.stemming.snowball import Language, create_stemmer
from lucenepy.analysis.stemming.snowball_compiler import compile_stemmer
from lucenepy.analysis.terms.packed_terms import PackedTerms
from tests.support.snowball_words import generate_words, list_snowball_suffixes

LANGUAGES = typing.get_args(Language.__value__)


def assert_same_stems(language, words):
    module = importlib.import_module(f"snowballstemmer.{language.lower()}_stemmer")
    expected = getattr(module, f"{language}Stemmer")().stemWords(words)
    assert (
        compile_stemmer(language.lower()).stem_words(PackedTerms.from_strings(words)).to_strings() == expected
    )


@pytest.mark.parametrize("language", [name for name in LANGUAGES if name not in ("Estonian", "German2")])
def test_program_matches_python_stemmer(language):
    words = generate_words(list_snowball_suffixes(language), language, 600)
    assert_same_stems(language, ["", "\0", "a\0ing", "\U0010ffff", *words])


@pytest.mark.parametrize(
    ("language", "word"),
    [
        ("German", "ß" * 300),
        ("French", "ëï" * 300),
        ("Serbian", "љњџ" * 300),
        ("Arabic", "\ufefb" * 300),
        ("Turkish", "ev" + "dekilerin" + "dakinin" * 20),
        ("Turkish", "ev" + "deki" * 100),
    ],
    ids=lambda value: value[:12],
)
def test_growing_words_and_recursive_rules(language, word):
    assert_same_stems(language, [word])


def test_recursion_depth_is_not_limited():
    assert create_stemmer("Turkish")(["ev" + "lerindeki" * 5000]) == ["ev"]


def test_full_buffer_raises(monkeypatch):
    monkeypatch.setattr(snowball_vm, "_MAX_GROWTH_FACTOR", 1)
    with pytest.raises(OverflowError, match="exceed the buffer"):
        create_stemmer("German")(["ß" * 300])


@pytest.mark.parametrize("language", LANGUAGES)
def test_stem_does_not_depend_on_other_words(language):
    words = generate_words(list_snowball_suffixes(language), language, 150)
    stem_words = create_stemmer(language)
    assert stem_words(words) == [stem_words([word])[0] for word in words]


def test_fused_stemmer_skips_keywords():
    filters = [
        {"keywordMarker": {"protected": ["Boats"]}},
        "lowercase",
        "stop",
        "snowballPorter",
        "uppercase",
    ]
    analyzer = lp.Analyzer.from_config({"tokenizer": "whitespace", "filters": filters})
    assert [token.term for token in analyzer.analyze("Boats and Oars")] == ["BOATS", "OAR"]
