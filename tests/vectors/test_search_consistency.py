"""Everything that is derived from the hits of an approximate or fused query agrees with them."""

from dataclasses import dataclass

import pytest

import lucenepy as lp
from lucenepy.search.queries import vectors as vector_queries
from tests.support.indexes import add_documents
from tests.support.vectors import create_config, create_documents, draw_vectors

NEAREST, OTHER_NEAREST = (lp.KnnFloatVectorQuery("embedding", target, 30) for target in draw_vectors(2, 8, 1))
OAR = lp.TermQuery("body", "oar")
QUERIES = {
    "alone": NEAREST,
    "should": lp.BooleanQuery(should=[NEAREST, lp.TermQuery("size", 3)]),
    "must": lp.BooleanQuery(must=[NEAREST, OAR]),
    "filter": lp.BooleanQuery(must=[OAR], filter=[NEAREST]),
    "must_not": lp.BooleanQuery(must=[lp.PointRangeQuery("size", 0, 3)], must_not=[NEAREST]),
    "rank fusion": lp.ReciprocalRankFusionQuery(["oar", NEAREST], window_size=30),
    "weighted fusion": lp.WeightedSumFusionQuery([OAR, NEAREST], window_size=30),
}


@pytest.fixture
def index(small_threshold):
    return add_documents(lp.Index.temporary(create_config(8)), create_documents(draw_vectors(1500, 8)))


@pytest.mark.parametrize("options", [{}, {"filter": "-colour:red"}], ids=["unfiltered", "filtered"])
def test_hits_reuse_the_nearest_neighbours_of_their_search(index, options, monkeypatch):
    calls, find_nearest_docs = [], vector_queries.find_nearest_docs

    def record_call(*arguments):
        calls.append(arguments)
        return find_nearest_docs(*arguments)

    monkeypatch.setattr(vector_queries, "find_nearest_docs", record_call)
    for name, query in QUERIES.items():
        calls.clear()
        hits = index.search(query, 5, **options)
        for hit in hits:
            assert hit.explain().value == pytest.approx(hit.score), name
            assert bool(hit.highlights("body")) <= ("oar" in hit["body"]), name
        total, _ = hits.total, hits.cursor
        assert len(calls) == 1, name
        all_hits = index.search(query, 1000, **options)
        assert total == len(all_hits) == index.count(query, **options), name
        paged_hits = list(hits)
        while len(hits):
            paged_hits += (hits := index.search(query, 13, after=hits[-1], **options))
        assert paged_hits == list(all_hits), name


def test_clauses_of_one_search_have_their_own_neighbours(index):
    expected = {hit.id for query in (NEAREST, OTHER_NEAREST) for hit in index.search(query, 100)}
    assert {hit.id for hit in index.search(NEAREST | OTHER_NEAREST, 100)} == expected


def test_fusion_reports_an_unhashable_query(index):
    @dataclass
    class WordQuery(lp.Query):
        word: str

        def rewrite(self, context):
            return lp.TermQuery("body", self.word)

    with pytest.raises(lp.PluginError, match="WordQuery must be hashable"):
        index.search(lp.ReciprocalRankFusionQuery([WordQuery("oar"), NEAREST]))
