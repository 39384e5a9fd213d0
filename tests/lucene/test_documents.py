"""Geo points beside LatLonPoint, and text without norms beside omitNorms."""

import random

import pytest

import lucenepy as lp
from tests.lucene import corpora
from tests.lucene.compare import ROUNDS, assert_same_search
from tests.support import geo_points

pytestmark = pytest.mark.lucene


def test_geo_points(lucene):
    rng, documents = random.Random(0), geo_points.draw_documents(2000)
    lucene_index = lucene.create_index(geo_points.CONFIG, documents)
    with corpora.build_fragmented_index(geo_points.CONFIG, documents) as index:
        for _ in range(300 * ROUNDS):
            query = geo_points.draw_region(rng)
            if getattr(query, "radius_meters", None) == 0 and abs(query.latitude) == 90:
                continue  # Lucene's rounding errors separate a pole from itself at another longitude
            # A box prints its edges as given, and Lucene prints them quantized.
            is_distance = isinstance(query, lp.LatLonPointDistanceQuery)
            assert_same_search(index, lucene_index, query, explain=2 if is_distance else 0)
        points = {document["id"]: document["location"] for document in documents}
        for _ in range(30 * ROUNDS):
            origin, query = geo_points.draw_point(rng), lp.TermQuery("tag", rng.choice("ab"))
            sort = f"geodist(location,{origin})"
            rankings = (
                [hit.id for hit in index.search(query, 30, sort=sort)],
                [id for id, _ in lucene_index.search(query, limit=30, sort=sort).hits],
            )
            actual, expected = (
                [min(map(origin.compute_distance, points[id])) for id in ids] for ids in rankings
            )
            assert actual == pytest.approx(expected, abs=0.1)  # Lucene's formula cannot resolve less


@pytest.mark.parametrize(
    "similarity", [None, lp.ClassicSimilarity(), lp.LMDirichletSimilarity(), lp.BooleanSimilarity()], ids=repr
)
def test_text_without_norms(lucene, similarity):
    rng = random.Random(0)
    config = {
        "fields": {"id": "keyword", "body": {"type": "text", "norms": False}},
        "default_fields": ["body"],
    }
    documents = [
        {"id": str(number), "body": " ".join(rng.choices(["oak", "ash", "elm", "yew"], k=rng.randint(1, 60)))}
        for number in range(600)
    ]
    lucene_index = lucene.create_index(config, documents)
    with corpora.build_fragmented_index(config, documents) as index:
        for query in ["oak", "oak ash", "+oak +yew", '"oak ash"', '"oak elm"~2']:
            assert_same_search(index, lucene_index, query, similarity)
