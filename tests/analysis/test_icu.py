"""The ICU and phonetic components, without Java. tests/lucene/test_icu.py compares them with Lucene."""

import itertools
import sys

import numpy as np
import pytest

import lucenepy as lp
from lucenepy.analysis.icu import dictionary
from lucenepy.analysis.icu.code_point_tables import decode_runs
from lucenepy.analysis.unicode.tables import load_table
from lucenepy.testing import assert_analyzes_to
from lucenepy.util.icu_library import get_icu_function
from tests.support.analysis import draw_strings, list_terms, make_chain


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        ("icuFolding", "Résumé STRAßE ΜΆΪΟΣ ｶﾞ ৭০৬ Łódź", "resume strasse μαιοσ カ 706 lodz"),
        ({"icuFolding": {"filter": "[^åäöÅÄÖ]"}}, "Sméagöl", "smeagöl"),
        ("icuNormalizer2", "Ruß ﬁn e\u0301 a\u00adb", "russ fin é ab"),
        ({"icuNormalizer2": {"form": "nfc", "mode": "decompose"}}, "Éﬁ", "E\u0301ﬁ"),
        ({"icuTransform": {"id": "Any-Latin"}}, "Достоевский", "Dostoevskij"),
        ({"icuTransform": {"id": "Any-Name"}}, "é", r"\N{LATIN SMALL LETTER E WITH ACUTE}"),
        ("phonetic", "Knight 42", "NT Knight 42"),
        ({"phonetic": {"encoder": "soundex", "inject": False}}, "Ashcraft Tymczak Ölz", "A261 T522 Ölz"),
        ({"phonetic": {"encoder": "RefinedSoundex", "inject": False}}, "testing", "T6036084"),
        ({"phonetic": {"encoder": "Caverphone", "inject": False}}, "Stevenson", "STFNSN1111"),
        ({"phonetic": {"encoder": "ColognePhonetic", "inject": False}}, "Müller-Lüdenscheidt", "65752682"),
        ({"phonetic": {"encoder": "Nysiis", "inject": False}}, "Macintosh Knuth", "MCANT NAT"),
        ("doubleMetaphone", "Smith Schmidt", "Smith SM0 XMT Schmidt XMT SMT"),
        ({"daitchMokotoffSoundex": {"inject": False}}, "Peters", "734000 739400"),
    ],
    ids=str,
)
def test_filter_output(entry, text, expected):
    assert " ".join(list_terms(make_chain(entry), text)) == expected


def test_char_filter_corrects_offsets():
    chain = {"char_filters": ["icuNormalizer2"], "tokenizer": "whitespace"}
    assert_analyzes_to(
        chain, "ﬁn E\u0301 ㍿ x", ["fin", "é", "株式会社", "x"], start=[0, 3, 6, 8], end=[2, 5, 7, 9]
    )
    assert list_terms(chain, "") == []


def test_tokenizer_splits_scripts_and_uses_dictionaries():
    assert_analyzes_to(
        {"tokenizer": "icu"},
        "can't 3.5 abcабв 😀 我购买了 ภาษาไทย ｶﾞｽを",
        ["can't", "3.5", "abc", "абв", "😀", "我", "购买", "了", "ภาษา", "ไทย", "ｶﾞｽ", "を"],
    )


def test_wildcard_queries_are_folded():
    with lp.Index.temporary({"tokenizer": "icu", "filters": ["icuFolding"]}) as index:
        with index.writer() as writer:
            writer.add({"id": "a", "body": "Dvořák in 東京"})
        assert [index.count(query) for query in ("DVOŘ*", "dvorak", "東京", "京")] == [1, 1, 1, 0]


def test_rule_kernel_equals_longest_match():
    rules = load_table("icu_segmentation")["default"]
    categories = decode_runs(rules["categories"])
    for text in draw_strings("ab1 .,':_\u0301\n", 200, 12):
        expected, start = [], 0
        while start < len(text):
            state, end, status = 1, start + 1, 0
            for index in range(start, len(text)):
                state = rules["transitions"][state][categories[ord(text[index])]]
                if rules["statuses"][state] >= 0:
                    end, status = index + 1, rules["statuses"][state]
            expected += [text[start:end]] if status else []
            start = end
        assert list_terms({"tokenizer": "icu"}, text) == expected


def test_dictionary_kernel_finds_cheapest_segmentation():
    labels, first_children, costs = dictionary._load_trie()

    def get_cost(word):
        node = 0
        for character in word:
            children = np.flatnonzero(
                labels[first_children[node] : first_children[node + 1]] == ord(character)
            )
            if not len(children):
                return np.inf
            node = first_children[node] + children[0]
        return int(costs[node]) if costs[node] >= 0 else 255 if len(word) == 1 else np.inf

    for text in draw_strings("中国人民大学生活", 30, 6):
        totals = [
            sum(get_cost(text[start:end]) for start, end in itertools.pairwise([0, *breaks, len(text)]))
            for count in range(len(text))
            for breaks in itertools.combinations(range(1, len(text)), count)
        ]
        assert sum(map(get_cost, list_terms({"tokenizer": "icu"}, text))) == min(totals, default=0)


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        *(
            (make_chain({"icuFolding": {"filter": pattern}}), "not a valid UnicodeSet")
            for pattern in (
                "",
                "abc",
                "[a",
                "[z-a]",
                "[a]b",
                "[{ab}]",
                "[a&b]",
                "[a-",
                "[\\",
                "[" * 30 + "]" * 30,
            )
        ),
        (make_chain({"icuFolding": {"filter": "[:Elvish:]"}}), "unknown Unicode property 'Elvish'"),
        (make_chain({"icuNormalizer2": {"form": "nfx"}}), "form"),
        (make_chain({"icuTransform": {"id": "Any-Elvish"}}), "'Any-Elvish' is not an ICU transform"),
        (make_chain({"phonetic": {"encoder": "Soundex", "maxCodeLength": 3}}), "maxCodeLength requires"),
        ({"tokenizer": {"icu": {"rulefiles": "Latn:my.rbbi"}}}, "rulefiles"),
    ],
    ids=str,
)
def test_invalid_parameter_is_rejected(chain, message):
    with pytest.raises(lp.ConfigError, match=message):
        lp.Analyzer.from_config(chain)


def test_only_transform_requires_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.messageformat", None)
    get_icu_function.cache_clear()
    assert list_terms({"tokenizer": "icu", "filters": ["icuFolding"]}, "É東京") == ["e", "東京"]
    with pytest.raises(lp.MissingExtraError, match="'icu' extra"):
        lp.Analyzer.from_config(make_chain({"icuTransform": {"id": "Any-Latin"}}))
