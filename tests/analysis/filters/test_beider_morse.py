"""The filter beiderMorse. tests/lucene/test_beider_morse.py compares it with Lucene."""

import pytest

import lucenepy as lp


def list_codes(name, **settings):
    analyzer = lp.Analyzer.from_config({"tokenizer": "keyword", "filters": [{"beiderMorse": settings}]})
    return [token.term for token in analyzer.analyze(name)]


def test_spellings_of_a_name_share_a_code():
    assert set(list_codes("Schwarz")) & set(list_codes("Шварц"))
    assert not set(list_codes("Schwarz")) & set(list_codes("Angelo"))


def test_language_set_selects_the_pronunciations():
    assert list_codes("Angelo", ruleType="EXACT", languageSet="italian,greek,spanish") == [
        "andZelo",
        "angelo",
        "anxelo",
    ]


def test_term_without_a_code_is_kept():
    assert list_codes("123") == ["123"]


def test_unknown_language_is_rejected():
    with pytest.raises(lp.ConfigError, match="klingon"):
        list_codes("a", languageSet="klingon")


def test_long_term_is_rejected():
    with pytest.raises(lp.LimitError, match="1,001 characters"):
        list_codes("a" * 1001)
