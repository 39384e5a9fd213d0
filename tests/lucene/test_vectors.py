"""Vector queries beside Lucene's. Its graphs are so small here that it finds the exact neighbours."""

import numpy as np
import pytest

import lucenepy as lp
from tests.lucene.compare import assert_same_search
from tests.support.vectors import SIMILARITIES, build_index, create_config, create_documents, draw_vectors

pytestmark = pytest.mark.lucene


def draw_exact_vectors(count, dimensions, seed):
    """Return multiples of 1/64, whose sums are exact. Lucene's order of addition depends on the CPU."""
    return np.round(draw_vectors(count, dimensions, seed) * 64 / dimensions**0.5) / np.float32(64)


def iterate_queries(target, threshold):
    red, oar = lp.TermQuery("colour", "red"), lp.TermQuery("body", "oar")
    nearest = lp.KnnFloatVectorQuery("embedding", target, 25)
    similar = lp.FloatVectorSimilarityQuery("embedding", target, threshold)
    yield lp.KnnFloatVectorQuery("embedding", target, 1000)
    yield lp.KnnFloatVectorQuery("embedding", target, 12, red)
    yield lp.KnnFloatVectorQuery("embedding", target, 12, lp.TermQuery("colour", "absent"))
    yield lp.FloatVectorSimilarityQuery("embedding", target, threshold, red)
    for query in (nearest, similar):
        yield query
        yield lp.BoostQuery(query, 2.5) | oar
        yield lp.BooleanQuery(must=[query, oar], must_not=red)
        yield lp.BooleanQuery(must=oar, filter=query)
        yield lp.BooleanQuery(must=oar, must_not=query)
        yield lp.DisjunctionMaxQuery([query, oar], 0.3)
        yield lp.ConstantScoreQuery(query)


@pytest.mark.parametrize("dimensions", [7, 70])
@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_hits_scores_and_explanations(lucene, similarity, dimensions):
    config = create_config(dimensions, similarity)
    config["fields"]["body"]["type"] = "text"
    documents = create_documents(draw_exact_vectors(90, dimensions, seed=0))
    [target] = draw_exact_vectors(1, dimensions, seed=1)
    lucene_index = lucene.create_index(config, documents)
    with build_index(config, documents) as index:
        threshold = index.search(lp.KnnFloatVectorQuery("embedding", target, 30), 30)[-1].score
        for query in iterate_queries(target, threshold):
            assert_same_search(index, lucene_index, query)
            assert str(query) == lucene_index.to_string(query)


@pytest.mark.parametrize("similarity", SIMILARITIES)
def test_scores_of_arbitrary_vectors_differ_only_by_rounding(lucene, similarity):
    config = create_config(384, similarity)
    config["fields"]["body"]["type"] = "text"
    documents = create_documents(draw_vectors(50, 384) / 20)
    query = lp.KnnFloatVectorQuery("embedding", draw_vectors(1, 384, seed=1)[0] / 20, 50)
    with build_index(config, documents, 1) as index:
        assert_same_search(index, lucene.create_index(config, documents), query)
