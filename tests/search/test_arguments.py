"""For any arguments, a call either succeeds or raises a LucenepyError."""

import copy
import pickle
from contextlib import suppress
from datetime import date

import numpy as np
import pytest

import lucenepy as lp

FIELDS = {"id": "keyword", "year": "integer", "body": {"type": "text", "analyzer": "dialogue"}}
FIELDS["vector"] = {"type": "vector", "dimensions": 2}
TEA, SPAN = lp.TermQuery("body", "tea"), lp.SpanTermQuery("body", "tea")
UNUSUAL_VALUES = [
    None,
    True,
    -1,
    0,
    2.5,
    10**5000,
    float("nan"),
    "",
    "year",
    "\ud800\0",
    b"tea",
    [],
    ["tea"],
    [[1]],
]
UNUSUAL_VALUES += [
    {"a": 1},
    np.uint8(200),
    np.float32(0.5),
    np.str_("tea"),
    np.array([1, 2]),
    date(1, 1, 1),
    TEA,
    [TEA],
]

QUERIES = {
    lp.TermQuery: {"field": "body", "term": "tea"},
    lp.BooleanQuery: {"must": [TEA], "filter": [], "minimum_should_match": 0, "clauses": []},
    lp.BoostQuery: {"query": TEA, "boost": 2},
    lp.DisjunctionMaxQuery: {"disjuncts": [TEA, SPAN], "tie_breaker": 0},
    lp.SynonymQuery: {"field": "body", "terms": ["tea", "now"]},
    lp.CombinedFieldQuery: {"term": "tea", "fields": "body"},
    lp.MultiMatchQuery: {
        "text": "tea",
        "fields": "body",
        "minimum_should_match": 1,
        "mode": "best_fields",
        "tie_breaker": 0,
        "phrase_boost": 0,
        "fuzziness": 0,
        "prefix_last": False,
    },
    lp.FieldExistsQuery: {"field": "year"},
    lp.PointRangeQuery: {"field": "year", "lower": 1, "include_lower": True},
    lp.DecayQuery: {
        "query": TEA,
        "field": "year",
        "origin": 1800,
        "scale": 9,
        "offset": 0,
        "function": "gauss",
    },
    lp.FunctionScoreQuery: {"query": TEA, "field": "year", "multiply": False},
    lp.PhraseQuery: {"field": "body", "terms": ["tea", "now"], "slop": 0, "positions": None},
    lp.SpanNearQuery: {"clauses": [SPAN, SPAN], "slop": 1, "in_order": True},
    lp.SpanNotQuery: {"include": SPAN, "exclude": SPAN, "pre": 0},
    lp.PayloadScoreQuery: {"query": SPAN, "function": lp.MaxPayloadFunction(), "include_span_score": True},
    lp.WildcardQuery: {"field": "body", "pattern": "t*"},
    lp.TermRangeQuery: {"field": "body", "lower": "a", "include_lower": True},
    lp.TermInSetQuery: {"field": "body", "terms": ["tea"]},
    lp.FuzzyQuery: {
        "field": "body",
        "term": "tee",
        "max_edits": 1,
        "prefix_length": 0,
        "transpositions": True,
    },
    lp.KnnFloatVectorQuery: {
        "field": "vector",
        "target": [1, 2],
        "k": 1,
        "filter": TEA,
        "exact": False,
        "oversample": 2,
    },
    lp.FloatVectorSimilarityQuery: {
        "field": "vector",
        "target": [1, 2],
        "result_similarity": 0,
        "filter": None,
    },
    lp.ReciprocalRankFusionQuery: {"queries": ["tea", TEA], "rank_constant": 1, "window_size": 1},
    lp.WeightedSumFusionQuery: {"queries": [TEA], "weights": [1], "normalization": "max", "window_size": 1},
    lp.MoreLikeThisQuery: {"text": "tea", "fields": "body", "min_doc_freq": 1, "max_query_terms": 2},
}
METHODS = {
    "search": {"query": "tea", "limit": 1, "offset": 0, "sort": None, "after": None, "filter": None},
    "count": {"query": "tea", "default_fields": None, "default_operator": "OR", "lenient": False},
    "search_many": {"queries": ["tea"], "limit": 1, "threads": 1},
    "collect": {"query": "tea", "collector": lp.TopScoreDocCollector()},
    "facets": {"query": "tea", "field": "year", "limit": 1, "ranges": None},
    "count_facets": {"query": "tea", "fields": ["year"], "limit": 1, "selected": None},
    "search_groups": {"query": "tea", "field": "year", "limit": 1, "hits_per_group": 1, "sort": None},
    "compute_statistics": {"query": "tea", "field": "year"},
    "concordance": {"query": "tea", "field": None, "width": 1, "text": None},
    "score": {"query": "tea", "ids": ["a"]},
    "rerank": {"query": "tea", "rescore": len, "limit": 1, "window": 1, "batch": False, "collapse": None},
    "complete": {"prefix": "t", "field": None, "limit": 1},
    "term_vector": {"id": "a", "field": "body"},
}


class IdentityCollector(lp.Collector):
    def collect(self, matches):
        return matches


def create_index(config, documents):
    index = lp.Index.temporary(config)
    with index.writer() as writer:
        writer.add_all(documents)
    return index


@pytest.fixture(scope="module")
def index():
    documents = [{"id": "a", "year": 1815, "body": '"Tea now," said Ada.'}, {"id": "b", "body": "Tea, tea."}]
    documents[0]["vector"] = [1, 0]
    with create_index({"fields": FIELDS, "default_fields": ["body"]}, documents) as index:
        yield index


def iterate_unusual_arguments(arguments):
    return (arguments | {name: value} for name in arguments for value in UNUSUAL_VALUES)


@pytest.mark.parametrize("query_class", QUERIES)
def test_constructed_query_is_hashable_and_searchable(index, query_class):
    index.search(query_class(**QUERIES[query_class]))
    for arguments in iterate_unusual_arguments(QUERIES[query_class]):
        with suppress(lp.LucenepyError):
            query = query_class(**arguments)
            assert hash(copy.deepcopy(query)) == hash(query)
            assert len(index.search(query)) == index.count(query)


@pytest.mark.parametrize("name", METHODS)
def test_method_raises_only_lucenepy_errors(index, name):
    method = getattr(index, name)
    method(**METHODS[name])
    error_count = 0
    for arguments in iterate_unusual_arguments(METHODS[name]):
        try:
            method(**arguments)
        except lp.LucenepyError:
            error_count += 1
    assert error_count > len(UNUSUAL_VALUES)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda index: lp.TermQuery("year", None), "term must be"),
        (lambda index: lp.PointRangeQuery("year", 1, 2, "false"), "include_lower must be True or False"),
        (lambda index: index.search(lp.SynonymQuery("year", ["1815", "1816"])), "needs text or keywords"),
        (lambda index: index.score("tea", "ab"), "ids must be a list"),
        (lambda index: index.rerank("tea", lambda hit: hit.get("year")), "the new score of 'b'"),
        (lambda index: index.rerank("tea", lambda hit: float("nan")), "a finite number"),
        (lambda index: index.collect("tea", lp.TopScoreDocCollector), "collector must be"),
        (lambda index: index.collect("tea", IdentityCollector()).top(-1), "limit must be"),
        (lambda index: index.collect("tea", IdentityCollector())[[7]], "cannot select from 2 matches"),
        (lambda index: index.searcher({"perField": {"fields": {"bdy": "classic"}}}), "did you mean 'body'"),
        (
            lambda index: lp.Index.temporary(
                {"fields": FIELDS, "similarity": {"perField": {"fields": {"bdy": "classic"}}}}
            ),
            "did you mean 'body'",
        ),
        (lambda index: index.search("ada^3" + "0" * 38, similarity="legacy"), "boosts are too large"),
        (lambda index: pickle.dumps(index.search("tea")), "hits cannot be pickled"),
        (lambda index: pickle.dumps(index.search("tea")[0]), "hits cannot be pickled"),
        (lambda index: lp.escape(None), "must be a string"),
    ],
)
def test_error_message_names_cause(index, call, message):
    with pytest.raises(lp.LucenepyError, match=message):
        call(index)


def test_sort_accepts_solr_syntax(index):
    assert [hit.id for hit in index.search("tea", sort="id DESC, year asc")] == ["b", "a"]
    assert index.search("tea", sort="_score desc") == index.search("tea")
    assert index.search("tea", sort="_score asc") == index.search("tea")[::-1]


def test_no_document_has_an_id_of_another_type(index):
    assert ["a" in index, 5 in index, None in index] == [True, False, False]


def test_results_and_searchers_can_be_copied(index):
    with index.searcher() as searcher:
        hits = copy.deepcopy(searcher).search("tea")
    assert copy.deepcopy(hits) == copy.copy(hits) == index.search("tea")
    assert copy.deepcopy(hits[0]).explain() == hits[0].explain()
    lines = list(index.concordance("tea"))
    assert pickle.loads(pickle.dumps(lines)) == lines


def test_id_is_document_number_without_id_field():
    with create_index(
        {"fields": {"body": "text"}}, [{"body": text} for text in ("gone", "mint", "tea")]
    ) as index:
        with index.writer() as writer:
            writer.delete(lp.TermQuery("body", "gone"))
        [hit] = index.search("tea")
        assert (hit.id, index.explain("tea", hit.id), index.get(hit.id)) == (
            1,
            hit.explain(),
            {"body": "tea"},
        )
        assert (index.get(2), 0 in index, -1 in index) == (None, True, False)


def test_hits_have_repr_after_index_is_closed():
    with create_index("dialogue", [{"id": "a", "body": "tea"}]) as index:
        hits = index.search("tea")
    assert "closed index" in repr(hits)


def test_an_empty_field_has_an_average_length_of_zero():
    with lp.Index.temporary() as index:
        assert index.collection_statistics("body").average_length == 0


def test_spoken_share_treats_single_term_phrase_as_term(index):
    phrase, word = (
        lp.by_spoken_share(query, index.schema) for query in (lp.PhraseQuery("body", ["tea"]), TEA)
    )
    assert index.search(phrase) == index.search(word)


def test_snippet_does_not_end_at_abbreviated_title():
    with create_index(
        "dialogue", [{"id": "a", "body": "He had tea. Then Mr. Darcy came over the hill."}]
    ) as index:
        assert index.search("tea")[0].snippets("body", length=24) == ["He had tea."]
