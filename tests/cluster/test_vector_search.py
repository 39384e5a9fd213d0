"""A nearest-neighbour query selects one top k over all shards."""

import pytest

import lucenepy as lp
from tests.support.cluster import SHARD_RANGES, get_ranking
from tests.support.vectors import build_index, create_config, create_documents, draw_vectors

DOCUMENTS = create_documents([*draw_vectors(120)] * 2)  # equal vectors in different shards
TARGET, OTHER_TARGET = draw_vectors(2, seed=1)
NEAREST = lp.KnnFloatVectorQuery("embedding", TARGET, 9)
QUERIES = [
    NEAREST,
    NEAREST | lp.TermQuery("body", "oar"),
    lp.BooleanQuery(must=lp.TermQuery("body", "oar"), filter=NEAREST),
    lp.BooleanQuery(must_not=NEAREST),
    lp.KnnFloatVectorQuery("embedding", TARGET, 5, lp.FuzzyQuery("body", "oars")),
    lp.KnnFloatVectorQuery("embedding", TARGET, 5, lp.KnnFloatVectorQuery("embedding", OTHER_TARGET, 30)),
    lp.KnnFloatVectorQuery("embedding", TARGET, 5, lp.TermQuery("colour", "absent")),
    lp.FloatVectorSimilarityQuery("embedding", TARGET, 0.8),
]


@pytest.fixture(scope="module")
def searchers(cluster):
    cluster[1].wait_for_workers(2, timeout=120)
    shards = [build_index(create_config(), DOCUMENTS[start:end], 2) for start, end in SHARD_RANGES]
    with lp.ClusterSearcher(cluster[1], [shard.path for shard in shards]) as searcher:
        yield searcher, build_index(create_config(), DOCUMENTS)


@pytest.mark.parametrize("filter", [None, "colour:red"])
@pytest.mark.parametrize("query", QUERIES)
def test_results_equal_those_of_one_index(searchers, query, filter):
    actual, expected = (
        (get_ranking(hits), hits.total, [str(hit.explain()) for hit in hits[:2]])
        for hits in (searcher.search(query, 20, filter=filter) for searcher in searchers)
    )
    assert actual == expected


def test_pages_facets_and_stored_vectors(searchers):
    searcher, index = searchers
    first_page = searcher.search(NEAREST, 4)
    assert get_ranking(searcher.search(NEAREST, after=first_page.cursor)) == get_ranking(
        index.search(NEAREST, offset=4)
    )
    assert searcher.facets(NEAREST, "colour") == index.facets(NEAREST, "colour")
    assert dict(first_page[0]) == dict(index.search(NEAREST)[0])
    assert str(searcher.explain(QUERIES[2], "6")) == str(index.explain(QUERIES[2], "6"))
