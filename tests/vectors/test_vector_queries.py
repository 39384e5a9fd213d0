"""Exact vector search, against the obvious implementation."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest

import lucenepy as lp
from tests.support.vectors import (
    SIMILARITIES,
    build_index,
    create_config,
    create_documents,
    draw_vectors,
    find_nearest,
    search_nearest,
)

DOCUMENTS = create_documents(draw_vectors(200))
RED_DOCUMENTS = [document for document in DOCUMENTS if document["colour"] == "red"]
TARGET = draw_vectors(1, seed=1)[0]
NEAREST = lp.KnnFloatVectorQuery("embedding", TARGET, 10)
RED = lp.TermQuery("colour", "red")


@pytest.fixture(scope="module")
def index():
    with build_index(create_config(), DOCUMENTS) as index:
        yield index


def list_ids(hits):
    return [hit.id for hit in hits]


@pytest.mark.parametrize("dimensions", [2, 31, 32, 100])
@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_scores_follow_the_similarity_function(similarity, dimensions):
    documents = create_documents(draw_vectors(60, dimensions))
    [target] = draw_vectors(1, dimensions, seed=2)
    expected_ids, expected_scores = find_nearest(documents, target, 100, similarity)
    with build_index(create_config(dimensions, similarity), documents, 1) as index:
        hits = index.search(lp.KnnFloatVectorQuery("embedding", target, 100), 100)
        assert list_ids(hits) == expected_ids
        assert hits.scores.tolist() == pytest.approx(expected_scores, rel=1e-5, abs=1e-6)
        threshold_query = lp.FloatVectorSimilarityQuery("embedding", target, hits[9].score)
        assert index.search(threshold_query, 100) == hits[:10]


def test_equal_scores_rank_in_order_of_addition():
    documents = create_documents([[1, 2, 3, 4, 5]] * 30)
    with build_index(create_config(), documents, 10) as index:
        assert search_nearest(index, TARGET, 8) == ["0", "1", "2", "3", "4", "5", "7", "8"]


@dataclass(frozen=True)
class CustomQuery(lp.Query):
    def rewrite(self, context):
        return NEAREST


@pytest.mark.parametrize(
    "query",
    [
        NEAREST,
        CustomQuery(),
        lp.BoostQuery(NEAREST, 2),
        lp.BooleanQuery(must=lp.BooleanQuery(should=NEAREST)),
        lp.DisjunctionMaxQuery([NEAREST, lp.TermQuery("body", "absent")]),
        lp.BooleanQuery(must=[NEAREST], filter=[lp.TermQuery("body", "boat")]),
    ],
)
def test_search_filter_applies_before_the_top_k(index, query):
    hits = index.search(query, 50, filter="colour:red")
    assert list_ids(hits) == find_nearest(RED_DOCUMENTS, TARGET, 10)[0]
    assert hits.total == index.count(query, filter=RED) == 10
    assert [hit.explain().value for hit in hits] == hits.scores.tolist()
    assert index.facets(query, "colour", filter=RED) == {"red": 10}


def test_both_filters_apply_before_the_top_k(index):
    query = lp.KnnFloatVectorQuery("embedding", TARGET, 10, RED)
    small_documents = [document for document in RED_DOCUMENTS if document["size"] < 50]
    expected = find_nearest(small_documents, TARGET, 10)[0]
    assert list_ids(index.search(query, filter="size:[0 TO 49]")) == expected
    assert list_ids(index.search(query, filter="id:3 id:4 id:6")) == ["3"]  # 6 has no vector
    assert index.count(query, filter="colour:blue") == 0


def test_boolean_filter_clause_applies_after_the_top_k(index):
    expected = [id for id in find_nearest(DOCUMENTS, TARGET, 10)[0] if int(id) % 3 == 0]
    assert list_ids(index.search(lp.BooleanQuery(must=NEAREST, filter=RED))) == expected


def test_within_applies_before_the_top_k():
    documents = [
        document | {"body": lp.AnnotatedText("boat", {"speaker": [(0, 4, document["colour"])]})}
        for document in DOCUMENTS
    ]
    with build_index(create_config(), documents, 1) as index:
        expected = find_nearest(RED_DOCUMENTS, TARGET, 10)[0]
        assert search_nearest(index, TARGET, 10, within={"speaker": "red"}) == expected
        assert search_nearest(index, TARGET, 10, within={"speaker": True}, filter=RED) == expected


def test_disjunction_adds_scores_and_highlights_terms(index):
    text = lp.TermQuery("body", "oar")
    hits = index.search(NEAREST | text, 20, filter=RED)
    ids = list_ids(hits)
    assert hits.scores == pytest.approx(index.score(NEAREST, ids, filter=RED) + index.score(text, ids))
    assert hits[0].highlights("body")[0] == (0, 3)
    assert "Within top 10 doc(s)" in str(hits[0].explain())


def test_explanation_of_a_miss_names_the_cause(index):
    ids = find_nearest(RED_DOCUMENTS, TARGET, 11)[0]
    for id, cause in [
        ("6", "no vector value"),
        ("1", "excluded by filter"),
        (ids[10], "< minimum top-K score"),
    ]:
        assert cause in index.explain(NEAREST, id, filter=RED).description


def test_pages_sorts_and_collapses_within_the_top_k(index):
    expected = find_nearest(DOCUMENTS, TARGET, 10)[0]
    first_page = index.search(NEAREST, 6)
    assert list_ids(first_page) + list_ids(index.search(NEAREST, 6, after=first_page.cursor)) == expected
    assert list_ids(index.search(NEAREST, 6, 6)) == expected[6:]
    assert list_ids(index.search(NEAREST, 20, sort="id")) == sorted(expected)
    assert len(index.search(NEAREST, collapse="colour")) == len({int(id) % 3 for id in expected})
    assert index.search_many([NEAREST] * 3, threads=2) == [index.search(NEAREST)] * 3
    with pytest.raises(lp.ArgumentError, match="another query"):
        index.search(lp.KnnFloatVectorQuery("embedding", -TARGET, 10), after=first_page.cursor)


def test_multi_searcher_selects_one_top_k(index):
    shards = [build_index(create_config(), part, 2) for part in (DOCUMENTS[:90], [], DOCUMENTS[90:])]
    with lp.MultiSearcher(shards) as searcher:
        hits = searcher.search(NEAREST, 50, filter=RED)
        assert hits == index.search(NEAREST, 50, filter=RED)
        assert searcher.get("150")["embedding"] == DOCUMENTS[150]["embedding"].tolist()
    for setting in ({"dimensions": 6}, {"similarity": "euclidean"}):
        with pytest.raises(lp.ArgumentError, match=next(iter(setting))):
            lp.MultiSearcher([index, lp.Index.temporary(create_config(**setting))])


def test_field_exists_query_matches_documents_with_a_vector(index):
    assert index.count(lp.FieldExistsQuery("embedding")) == sum("embedding" in item for item in DOCUMENTS)


def test_query_is_an_immutable_value(index):
    target = TARGET.copy()
    query = lp.KnnFloatVectorQuery("embedding", target, 10)
    target[:] = 0
    assert (
        query == pickle.loads(pickle.dumps(NEAREST)) == lp.KnnFloatVectorQuery("embedding", list(TARGET), 10)
    )
    assert len({query, NEAREST}) == 1
    assert index.search(query) == index.search(NEAREST)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, np.nan], 1), "target: the vector has nan at index 1"),
        (([[1, 2]], 1), r"shape \(1, 2\)"),
        (([], 1), "at least one number"),
        ((["1"], 1), "array of numbers"),
        ((None, 1), "array of numbers"),
        (([1], 0), "k must be an integer from 1"),
        (([1], 1, "colour:red"), "filter must be a Query"),
    ],
)
def test_invalid_arguments_are_rejected(arguments, message):
    with pytest.raises(lp.ArgumentError, match=message):
        lp.KnnFloatVectorQuery("embedding", *arguments)


@pytest.mark.parametrize("query_class", [lp.KnnFloatVectorQuery, lp.FloatVectorSimilarityQuery])
@pytest.mark.parametrize(
    ("field", "target", "message"),
    [
        ("embedding", [1, 2], "2 dimensions, expected 5"),
        ("embedding", [0] * 5, "zero"),
        ("colour", TARGET, "requires a vector field"),
        ("embeding", TARGET, "did you mean"),
    ],
)
def test_target_must_fit_the_field(index, query_class, field, target, message):
    with pytest.raises(lp.QueryError, match=message):
        index.search(query_class(field, target, 1))


def test_other_searches_of_a_vector_field_are_rejected(index):
    for query, options in [("embedding:v", {}), ("embedding:v*", {}), ("*:*", {"sort": "embedding"})]:
        with pytest.raises(lp.LucenepyError, match="embedding"):
            index.search(query, **options)


def test_search_has_a_timeout(index):
    with pytest.raises(lp.SearchTimeoutError):
        index.search(NEAREST, timeout=0)
