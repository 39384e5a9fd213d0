"""The Analyzer and the core components. The expected tokens are those of Lucene 10.6."""

import itertools
import pickle

import pytest

import lucenepy as lp
from lucenepy.analysis import analyzer as analyzer_module
from lucenepy.testing import assert_analyzes_to, check_analyzer

QUOTATION_CHAIN = {"tokenizer": "quotation", "filters": ["quotation"]}
COUNTER = itertools.count()


def test_standard_types_and_offsets():
    assert_analyzes_to(
        "standard",
        "O’Neil's 3.14, U.S.A. 👩‍👩‍👧 東京 カナ 한글 ไทย x_1",
        ["o’neil's", "3.14", "u.s.a", "👩‍👩‍👧", "東", "京", "カナ", "한글", "ไทย", "x_1"],
        start=[0, 9, 15, 22, 28, 29, 31, 34, 37, 41],
        type=[
            *("<ALPHANUM>", "<NUM>", "<ALPHANUM>", "<EMOJI>", "<IDEOGRAPHIC>", "<IDEOGRAPHIC>"),
            *("<KATAKANA>", "<HANGUL>", "<SOUTHEAST_ASIAN>", "<ALPHANUM>"),
        ],
    )


def test_lengths_count_utf16_units():
    assert_analyzes_to(
        {"tokenizer": {"standard": {"maxTokenLength": 3}}}, "abcde ab𐐨", ["abc", "de", "ab", "𐐨"]
    )
    assert_analyzes_to({"tokenizer": {"letter": {"maxTokenLen": 3}}}, "ab𐐨c", ["ab𐐨", "c"])


def test_lowercase_matches_java():
    assert_analyzes_to("simple", "İSTANBUL ΟΔΟΣ", ["istanbul", "οδοσ"])


def test_english_preset():
    text = "The keeper's ponies of archaeology hopping sensibly as us"
    assert_analyzes_to(
        "english", text, ["keeper", "poni", "archaeolog", "hop", "sensibl", "us"], position=[1, 2, 4, 5, 6, 8]
    )


def test_whitespace_rules_and_keyword():
    assert_analyzes_to("whitespace", "a\u00a0b c", ["a\u00a0b", "c"])
    assert_analyzes_to({"tokenizer": {"whitespace": {"rule": "unicode"}}}, "a\u00a0b", ["a", "b"])
    assert_analyzes_to("keyword", "", [""])


def test_tutorial_chain_stages():
    text = 'He said, "Good day".'
    assert_analyzes_to({"tokenizer": "quotation"}, text, ["He", "said", '"Good', 'day"'])
    assert_analyzes_to(
        QUOTATION_CHAIN,
        text,
        ["He", "said", '"', "Good", "day", '"'],
        type=["word", "word", "start_quote", "word", "word", "end_quote"],
        position=[0, 1, 1, 2, 3, 3],
        start=[0, 3, 9, 10, 15, 18],
    )
    assert_analyzes_to(
        {"tokenizer": "quotation", "filters": ["quotation", "dialoguePayload"]},
        'the program printed "hello world"',
        ["the", "program", "printed", "hello", "world"],
        payload=[0, 0, 0, 1, 1],
    )


def test_tutorial_preset_handles_curly_and_unpaired_quotes():
    text = "“Yes” said Ann. “The end,” she cried"
    terms = ["yes", "said", "ann", "end", "she", "cried"]
    assert_analyzes_to("tutorial", text, terms, payload=[1, 0, 0, 1, 0, 0], position=[0, 1, 2, 4, 5, 6])


def test_unclosed_quotation_does_not_extend_to_next_text():
    batch = lp.Analyzer.from_config("tutorial").analyze_batch(['"open of the', "", "closed"])
    assert batch.spoken.tolist() == [True, False]
    assert batch.position_counts.tolist() == [3, 0, 1]


def test_lone_surrogates_and_nul():
    assert_analyzes_to("whitespace", "a\ud800 b\0 b", ["a\ufffd", "b\0", "b"], end=[2, 5, 7])


def test_tokens_are_a_sequence():
    tokens = lp.Analyzer.from_config("whitespace").analyze(" ".join(map(str, range(20_000))))
    assert [token.term for token in tokens] == list(map(str, range(20_000)))
    assert tokens[-1].term == "19999"
    assert [token.term for token in tokens[5:0:-2]] == ["5", "3", "1"]
    assert pickle.loads(pickle.dumps(tokens)) == tokens


def test_stages_and_normalize():
    analyzer = lp.Analyzer.from_config("english")
    stages = {stage.name: [token.term for token in stage.tokens] for stage in analyzer.stages("A Cat's toys")}
    assert stages["standard"] == ["A", "Cat's", "toys"]
    assert stages["stop"] == ["cat", "toys"]
    assert analyzer.normalize("The Toys*") == "the toys*"


def test_memory_is_bounded_and_old_batches_stay_valid(monkeypatch):
    monkeypatch.setattr(analyzer_module, "MAX_CACHED_TERMS", 1000)
    analyzer = lp.Analyzer.from_config("standard")
    batches = [analyzer.analyze_batch([f"W{n}x{m}" for m in range(300)]) for n in range(10)]
    assert max(len(batch.vocabulary) for batch in batches) < 2000
    assert [batch.tokens(7)[0].term for batch in batches] == [f"w{n}x7" for n in range(10)]


@pytest.mark.parametrize("method, argument", [("analyze", b"a"), ("analyze_batch", "ab"), ("terms", None)])
def test_invalid_text_argument_is_rejected(method, argument):
    with pytest.raises(lp.ArgumentError):
        getattr(lp.Analyzer.from_config("standard"), method)(argument)


@pytest.mark.parametrize(
    "decorator, function, message",
    [
        (
            lp.stream_filter("bad"),
            lambda tokens: (token.replace(end=token.end + 9) for token in tokens),
            "not a span",
        ),
        (
            lp.stream_filter("bad"),
            lambda tokens: (token.replace(start=0) if token.position == 2 else token for token in tokens),
            "start offset decreases",
        ),
        (
            lp.stream_filter("bad"),
            lambda tokens: (token.replace(position=0) for token in tokens),
            "different start offsets",
        ),
        (
            lp.stream_filter("bad"),
            lambda tokens: (token.replace(term=str(next(COUNTER))) for token in tokens),
            "when repeated",
        ),
        (lp.column_filter("bad"), lambda batch: batch.select(batch.doc_ids() == 0), "in a batch"),
        (
            lp.column_filter("bad", changes_terms=False),
            lambda batch: batch.select(batch.starts > 0),
            "in a query",
        ),
        (lp.term_filter("bad", normalizes=True), lambda term: term.strip("*"), "wildcards"),
    ],
)
def test_check_analyzer_detects_invariant_violations(decorator, function, message):
    lp.register(decorator(function))
    try:
        with pytest.raises(AssertionError, match=message):
            check_analyzer(
                {"tokenizer": "whitespace", "filters": ["bad"]}, ["a b c", "d"], graph_offsets=True
            )
    finally:
        lp.unregister(function)


def test_cached_preset_uses_a_plugin_that_is_registered_later():
    @lp.term_filter("czechStem")
    def reverse_term(term: str) -> str:
        return term[::-1]

    built_in_terms = lp.Analyzer.from_config("czech").terms("hrady")
    lp.register(reverse_term)
    try:
        assert [term.term for term in lp.Analyzer.from_config("czech").terms("hrady")] == ["ydarh"]
    finally:
        lp.unregister(reverse_term)
    assert lp.Analyzer.from_config("czech").terms("hrady") == built_in_terms
