"""The tree kernel against exhaustive scoring of the rewritten query."""

import random

import pytest

import lucenepy as lp
from lucenepy.search.search_box import planner
from lucenepy.search.search_box.bounds import choose_range_bits
from tests.lucene import corpora
from tests.support.query_strings import ROUNDS

MODES = ["best_fields", "cross_fields", "combined_fields"]
TYPED_WORDS = [*corpora.WORDS, "the", "of", "poem", "absent"]


@pytest.fixture(scope="module")
def fragmented_index():
    config = corpora.CONFIG | {"fields": corpora.CONFIG["fields"] | {"notes": {"analyzer": "english"}}}
    with corpora.build_fragmented_index(config, corpora.draw_documents(5, 2500)) as index:
        yield index


def assert_equals_exhaustive_scoring(index, query, limit, **options):
    expected = index.collect(query, lp.TopScoreDocCollector(limit), **options)
    actual = index.search(query, limit, **options)
    assert [(hit["id"], hit.score) for hit in actual] == [(hit["id"], hit.score) for hit in expected], vars(
        query
    )


def draw_text(rng):
    words = rng.choices(TYPED_WORDS, k=rng.randint(1, 5))
    index = rng.randrange(len(words))
    words[index] = rng.choice([words[index]] * 4 + [words[index] + "x", "1805", f"{words[0]}-{words[-1]}"])
    words[-1] = words[-1][: rng.choice([1, 2, 3, 20, 20])]
    return " ".join(words)


@pytest.mark.parametrize("mode", MODES)
def test_all_options_equal_exhaustive_scoring(fragmented_index, monkeypatch, mode):
    rng, context = random.Random(mode), fragmented_index.searcher().context
    monkeypatch.setattr(planner, "choose_range_bits", lambda max_doc: rng.choice([6, 7, 9, 14]))
    planned_count = 0
    for _ in range(150 * ROUNDS):
        names = ["title", "body", "notes", "body.dialogue", rng.choice(["tag", "year", "body.narration"])]
        query = lp.MultiMatchQuery(
            draw_text(rng),
            {name: rng.choice([0, 0.3, 1, 1, 1, 2.7, 2.7]) for name in rng.sample(names, rng.randint(1, 3))},
            mode=mode,
            minimum_should_match=rng.choice([1, 2, "75%", "100%"]),
            tie_breaker=rng.choice([0, 0, 0.3, 0.3, 1]),
            phrase_boost=rng.choice([0, 0, 0.1, 2]),
            fuzziness=rng.choice([0, 0, "auto", 2]),
            prefix_last=rng.random() < 0.5,
        )
        options = rng.choice([{}, {}, {}, {"filter": "year:[1800 TO 1815]"}, {"filter": "id:(d7 d90 d2000)"}])
        if rng.random() < 0.1:
            query = lp.BooleanQuery(must=query, must_not=lp.TermQuery("body", rng.choice(TYPED_WORDS)))
        assert_equals_exhaustive_scoring(fragmented_index, query, rng.choice([1, 5, 40]), **options)
        planned_count += planner.collect_grouped_query(context, query, 1) is not None
    assert planned_count > 120 * ROUNDS


def test_frequent_phrases_equal_exhaustive_scoring(fragmented_index, monkeypatch):
    """The blocks of a phrase's terms span several windows, in each of which positions are read."""
    rng = random.Random(0)
    monkeypatch.setattr(planner, "choose_range_bits", lambda max_doc: rng.choice([6, 7, 8]))
    for _ in range(60 * ROUNDS):
        text = " ".join(rng.choices(corpora.WORDS[:6], k=rng.randint(2, 3)))
        query = lp.MultiMatchQuery(text, ["body", "notes", "body.dialogue"], phrase_boost=2)
        assert_equals_exhaustive_scoring(fragmented_index, query, rng.choice([10, 100]))


@pytest.mark.parametrize("parameters", [{"k1": 0}, {"b": 0}, {"b": 1}, {"k1": 50}])
def test_extreme_bm25_parameters_equal_exhaustive_scoring(fragmented_index, monkeypatch, parameters):
    rng, similarity = random.Random(str(parameters)), lp.BM25Similarity(**parameters)
    monkeypatch.setattr(planner, "choose_range_bits", lambda max_doc: 7)
    for _ in range(15 * ROUNDS):
        fields = {"title": 3, "body": 1, "body.dialogue": 2}
        query = lp.MultiMatchQuery(
            draw_text(rng), fields, mode=rng.choice(MODES), phrase_boost=rng.choice([0, 1])
        )
        assert_equals_exhaustive_scoring(fragmented_index, query, 5, similarity=similarity)


def test_boolean_queries_of_combined_fields_equal_exhaustive_scoring(fragmented_index):
    rng = random.Random(0)
    for _ in range(40 * ROUNDS):
        fields = {
            name: rng.choice([1, 1.5, 10]) for name in rng.sample(["title", "body", "body.dialogue"], 2)
        }
        first, *others = [lp.CombinedFieldQuery(word, fields) for word in rng.sample(TYPED_WORDS, 3)]
        others += [lp.BoostQuery(lp.CombinedFieldQuery(rng.choice(TYPED_WORDS), ["body", "notes"]), 0.7)]
        others += [lp.TermQuery("body", rng.choice(TYPED_WORDS)), lp.PrefixQuery("title", "s")]
        clauses = [
            (rng.choice(["must", "should", "should"]), clause) for clause in [first, *rng.sample(others, 3)]
        ]
        query = lp.BooleanQuery(clauses=clauses, minimum_should_match=rng.randint(0, 2))
        assert_equals_exhaustive_scoring(fragmented_index, query, rng.choice([1, 10]))


def test_several_windows_sparse_blocks_and_long_documents(monkeypatch):
    rng = random.Random(0)
    words, weights = ["tea", "team", "tear", "pot", "rare"], [100, 30, 3, 50, 0.3]
    documents = [
        {
            "id": str(number),
            "title": rng.choices(words, weights)[0],
            "body": " ".join(rng.choices(words, weights, k=3)),
        }
        for number in range(40_000)
    ]
    documents[35_000]["body"] = "tea pot " * 5000  # its positions exceed the initial buffer
    with lp.Index.temporary({"fields": {"id": "keyword", "title": "text", "body": "text"}}) as index:
        with index.writer() as writer:
            writer.add_all(documents)
        for range_bits in (12, 16):
            monkeypatch.setattr(planner, "choose_range_bits", lambda max_doc, bits=range_bits: bits)
            for text in ["tea pot", "rare te", "t", "pot ra", "rare"]:
                for mode in MODES:
                    query = lp.MultiMatchQuery(
                        text, ["title", "body"], mode=mode, phrase_boost=2, prefix_last=True
                    )
                    assert_equals_exhaustive_scoring(index, query, 10)


def test_empty_index_has_no_hits():
    with lp.Index.temporary({"fields": {"title": "text", "body": "text"}}) as index:
        for mode in MODES:
            query = lp.MultiMatchQuery("tea po", ["title", "body"], mode=mode, fuzziness=1, prefix_last=True)
            assert not index.search(query)


@pytest.mark.parametrize("max_doc", [0, 1, 1 << 14, (1 << 24) - 1, 1 << 24, (1 << 31) - 1])
def test_bounds_fit_in_an_accumulator(max_doc):
    assert max_doc >> choose_range_bits(max_doc) < 1024
