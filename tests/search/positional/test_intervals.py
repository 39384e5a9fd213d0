"""Interval queries against their definitions, with their highlights, limits and invalid arguments."""

import pickle
import random
from contextlib import suppress

import pytest

import lucenepy as lp
from lucenepy import Intervals
from lucenepy.search.positional import term_sets, weight
from tests.lucene.corpora import build_fragmented_index
from tests.search.test_arguments import UNUSUAL_VALUES
from tests.support import positional_reference
from tests.support.positional_queries import (
    CONFIG,
    TEXT_FIELDS,
    WORDS,
    generate_document,
    generate_interval_query,
    generate_masked_query,
)

COMBINATIONS = ["phrase", "ordered", "unordered"]
RELATIONS = ["containing", "contained_by", "not_contained_by", "overlapping", "non_overlapping", "after"]


@pytest.fixture(scope="module")
def documents():
    rng = random.Random(5)
    generated = [generate_document(rng, f"d{number}") for number in range(200)]
    return [document for document in generated if isinstance(document["body"], str)]


@pytest.fixture(scope="module")
def index(documents):
    with build_fragmented_index(CONFIG, documents, commits=2) as index:
        yield index


def search_text(text, source, field="body"):
    """Return the score and the highlighted words of one document, or None if it does not match."""
    with build_fragmented_index(CONFIG, [{"id": "a", "body": text}], commits=1) as index:
        for hit in index.search(lp.IntervalQuery(field, source)):
            return round(hit.score, 3), [text[start:end] for start, end in hit.highlights("body")]
    return None


def generate_plain_source(rng, depth):
    """Return a source that `find_intervals` defines, and its minimum extent."""
    if not depth:
        return Intervals.term(rng.choice(WORDS)), 1
    name = rng.choice([*COMBINATIONS * 2, *RELATIONS, "or_", "max_width", "at_least"])
    if name == "at_least":
        return Intervals.at_least(2, *rng.sample(WORDS, 4)), 2
    (first, extent), (second, other_extent) = (
        generate_plain_source(rng, rng.randrange(depth)) for _ in range(2)
    )
    if name == "max_width" or str(first) == str(second):
        return Intervals.max_width(rng.randint(1, 5), first), extent
    if name == "or_":
        return Intervals.or_(first, second, rewrite=False), min(extent, other_extent)
    return getattr(Intervals, name)(first, second), extent + other_extent * (name in COMBINATIONS)


def test_scores_match_reference(index, documents):
    rng, analyzer = random.Random(1), lp.Analyzer.from_config("tutorial")
    tokens = {document["id"]: list(analyzer.analyze(document["body"])) for document in documents[::5]}
    match_count = 0
    for _ in range(120):
        source, min_extent = generate_plain_source(rng, rng.randint(1, 3))
        scores = {hit.id: hit.score for hit in index.search(lp.IntervalQuery("body", source), len(documents))}
        for document_id, document_tokens in tokens.items():
            intervals = positional_reference.find_intervals(document_tokens, source)
            freq = sum(1 / max(last - first + 2 - min_extent, 1) for first, last in intervals)
            assert scores.get(document_id, 0) == pytest.approx(freq / (freq + 1), abs=1e-6), (
                source,
                document_id,
            )
            match_count += bool(intervals)
    assert match_count > 1000


def test_pruned_and_batched_search_matches_exhaustive_search(index, monkeypatch):
    rng = random.Random(2)
    for _ in range(100):
        query = generate_interval_query(rng, rng.choice(TEXT_FIELDS))
        expected = index.collect(query, lp.TopScoreDocCollector(3))
        with monkeypatch.context() as patch:
            patch.setattr(weight, "_FIRST_ROUND_WORK", 1)
            patch.setattr(weight, "_MAX_EXHAUSTIVE_WORK", rng.choice([0, 1 << 30]))
            patch.setattr(weight, "_BATCH_WORK", 200)
            patch.setattr(term_sets, "_MAX_BATCH_POSTINGS", 20)
            hits = index.search(query, 3)
            assert (list(hits), hits.total) == (list(expected), expected.total), query
        for hit in hits[:1]:
            assert hit.explain().value == hit.score
            assert hit.highlights("body") + hit.highlights("stacked"), query
        assert pickle.loads(pickle.dumps(query)) in {query}
        assert eval(repr(query.source)) == query.source


def test_shards_give_the_results_of_one_index(index, documents):
    rng = random.Random(3)
    with (
        build_fragmented_index(CONFIG, documents[:3], commits=1) as first,
        build_fragmented_index(CONFIG, documents[3:], commits=1) as second,
        lp.MultiSearcher([first, second]) as shards,
    ):
        for generate_query in [generate_interval_query, generate_masked_query] * 20:
            query = generate_query(rng, "body")
            actual, expected = (
                [(hit.id, hit.score) for hit in searcher.search(query)] for searcher in (shards, index)
            )
            assert actual == expected, query


@pytest.mark.parametrize(
    ("text", "source", "expected"),
    [
        ("tea rain", Intervals.unordered("tea", "tea"), None),
        ("tea rain tea", Intervals.max_gaps(0, Intervals.ordered("tea", "tea")), None),
        ("tea rain tea", Intervals.max_gaps(1, Intervals.ordered("tea", "tea")), (0.25, ["tea", "tea"])),
        ("tea rain sea", Intervals.max_gaps(1, Intervals.ordered("tea", "sea")), (0.333, ["tea", "sea"])),
        ("tea rain tea sea", Intervals.containing(Intervals.ordered("tea", "sea"), "rain"), None),
        ("tea rain sea", Intervals.not_containing(Intervals.ordered("tea", "sea"), "rain"), None),
        (
            "tea sea rain",
            Intervals.not_containing(Intervals.phrase("tea", "sea"), "rain"),
            (0.5, ["tea", "sea"]),
        ),
        ("tea rain sea", Intervals.phrase(Intervals.extend("tea", 0, 1), "sea"), (0.5, ["tea", "sea"])),
        ("tea rain sea", Intervals.within("tea", 1, "sea"), None),
        ("tea rain sea", Intervals.within("tea", 2, "sea"), (0.5, ["tea"])),
        ("tea rain sea", Intervals.not_within("tea", 1, "sea"), (0.5, ["tea"])),
        ("Tea sea tea", Intervals.before("tea", "sea"), (0.5, ["Tea"])),
        ("tea", Intervals.unordered_no_overlaps("tea", Intervals.prefix("t")), None),
        ("rain boat tea", Intervals.at_least(2, "tea", "sea", "rain"), (0.333, ["rain", "tea"])),
        ("tea sea rain", Intervals.fuzzy_term("pea", 1), (0.667, ["tea", "sea"])),
        ("tea sea rain", Intervals.range("s", "t"), (0.5, ["sea"])),
        (
            'Tea "tea" sea',
            Intervals.ordered(Intervals.fix_field("body.dialogue", "tea"), "sea"),
            (0.5, ["tea", "sea"]),
        ),
        ('"tea" sea', Intervals.fix_field("body.narration", "tea"), None),
    ],
    ids=str,
)
def test_sources_match_and_highlight(text, source, expected):
    assert search_text(text, source) == expected


def test_phrase_is_distributed_over_a_disjunction_unless_rewrite_is_false():
    alternatives = "tea", Intervals.phrase("tea", "rain")
    source = Intervals.phrase(Intervals.or_(*alternatives), "sea")
    assert str(source) == "or(BLOCK(tea,rain,sea),BLOCK(tea,sea))"
    assert search_text("tea rain sea", source) == (0.333, ["tea", "rain", "sea"])
    assert (
        search_text("tea rain sea", Intervals.phrase(Intervals.or_(*alternatives, rewrite=False), "sea"))
        is None
    )


def test_sigmoid_scores_half_the_boost_at_the_pivot():
    with build_fragmented_index(CONFIG, [{"id": "a", "body": "tea tea"}], commits=1) as index:
        queries = (lp.IntervalQuery("body", Intervals.term("tea"), pivot, 2) for pivot in (2, 1))
        assert [index.search(lp.BoostQuery(query, 10))[0].score for query in queries] == [5, 8]


def test_pattern_with_too_many_terms_is_rejected(index):
    source = Intervals.not_within("absent", 1, Intervals.prefix("boat", max_expansions=1))
    with pytest.raises(lp.LimitError, match=r"'boat\*' matches more than max_expansions=1"):
        index.count(lp.IntervalQuery("body", source))


@pytest.mark.parametrize(
    ("grow", "message"),
    [
        (lambda source: Intervals.max_width(5, source), "80 deep"),
        (lambda source: Intervals.ordered(source, source), "1,024"),
        (lambda source: Intervals.or_(source, source), "1,024"),
        (lambda source: Intervals.phrase(source, Intervals.or_("a", Intervals.phrase("b", "c"))), "1,024"),
    ],
)
def test_largest_source_is_searchable_and_the_next_is_rejected(index, grow, message):
    source = Intervals.term("tea")
    with pytest.raises(lp.LimitError, match=message):
        for _ in range(81):
            source = grow(source)
    query = pickle.loads(pickle.dumps(lp.IntervalQuery("body", source)))
    assert len(index.search(query, 1000)) == index.count(query)


@pytest.mark.parametrize(
    "source",
    [
        Intervals.range("a", "z"),
        Intervals.fuzzy_term("tea"),
        Intervals.wildcard("t*"),
        Intervals.at_least(1, "tea", "sea"),
        Intervals.extend("tea", 2**31 - 1, 2**31 - 1),
        Intervals.within("tea", 1, "sea"),
        Intervals.max_gaps(1, "tea"),
        Intervals.fix_field("body", "tea"),
    ],
    ids=lambda source: source.function,
)
def test_invalid_arguments_raise_only_lucenepy_errors(index, source):
    assert index.count(lp.IntervalQuery("body", source))
    for position in range(len(source.arguments)):
        for value in UNUSUAL_VALUES:
            arguments = [*source.arguments[:position], value, *source.arguments[position + 1 :]]
            with suppress(lp.LucenepyError):
                query = lp.IntervalQuery("body", getattr(Intervals, source.function)(*arguments))
                assert len(index.search(query, 1000)) == index.count(query)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"pivot": 0}, "pivot must be"), ({"exp": -1}, "exp must be"), ({"pivot": 1e30, "exp": 20}, "float64")],
)
def test_invalid_score_parameters_are_rejected(arguments, message):
    with pytest.raises(lp.ArgumentError, match=message):
        lp.IntervalQuery("body", Intervals.term("tea"), **arguments)


def test_search_times_out(index):
    with pytest.raises(lp.SearchTimeoutError):
        index.search(lp.IntervalQuery("body", Intervals.unordered("tea", Intervals.prefix("b"))), timeout=0)
