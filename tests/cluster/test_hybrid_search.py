"""A fusion ranks over all shards, and workers embed chunks and queries."""

import pytest

import lucenepy as lp
from tests.support.cluster import SHARD_RANGES, get_ranking
from tests.support.embedders import create_embedder_config, register_letter_embedder
from tests.support.vectors import build_index, create_config, create_documents, draw_vectors

DOCUMENTS = create_documents(draw_vectors(240))
NEAREST = lp.KnnFloatVectorQuery("embedding", draw_vectors(1, seed=1)[0], 30)
QUERIES = [
    lp.ReciprocalRankFusionQuery(["oar", NEAREST], window_size=25),
    lp.WeightedSumFusionQuery(["oars~ boat", NEAREST, "absent"], [1, 2, 3]),
    lp.ReciprocalRankFusionQuery([lp.WeightedSumFusionQuery(["oar", NEAREST]), "boat"]) | NEAREST,
]


@pytest.fixture(scope="module")
def searchers(cluster):
    cluster[1].wait_for_workers(2, timeout=120)
    shards = [build_index(create_config(), DOCUMENTS[start:end], 1) for start, end in SHARD_RANGES]
    with lp.ClusterSearcher(cluster[1], [shard.path for shard in shards]) as searcher:
        yield searcher, build_index(create_config(), DOCUMENTS, 1)


def describe_results(searcher, query, filter):
    hits = searcher.search(query, 8, filter=filter)
    return (
        get_ranking(hits),
        get_ranking(searcher.search(query, after=hits.cursor, filter=filter)),
        searcher.facets(query, "colour", filter=filter),
        [(str(hit.explain()), hit.highlights("body")) for hit in hits[:2]],
    )


@pytest.mark.parametrize("filter", [None, "colour:red"])
@pytest.mark.parametrize("query", QUERIES)
def test_results_equal_those_of_one_index(searchers, query, filter):
    actual, expected = (describe_results(searcher, query, filter) for searcher in searchers)
    assert actual == expected


def test_shards_are_chunked_and_embedded_in_later_builds_too(cluster, tmp_path):
    books, shards = tmp_path / "books", tmp_path / "shards"
    books.mkdir()
    config = create_embedder_config()
    with register_letter_embedder():
        (books / "a.txt").write_text("Banana. Trusts.")
        lp.build_shards(cluster[1], books, shards, config, shards=2, chunk_size=8)
        (books / "b.txt").write_text("Eel. Cocoon.")
        report = lp.build_shards(cluster[1], books, shards, config)
        with lp.ClusterSearcher(cluster[1], report.folders) as searcher:
            [hit] = searcher.search(lp.KnnFloatVectorQuery("embedding", "MOON", 1))
            assert (hit["body"], hit["chunk"], len(searcher)) == ("Cocoon.", 2, 4)
