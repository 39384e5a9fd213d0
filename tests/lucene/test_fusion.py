"""ReciprocalRankFusionQuery beside Lucene's TopDocs.rrf."""

import pytest

import lucenepy as lp
from tests.support.vectors import build_index, create_config, create_documents, draw_vectors

pytestmark = pytest.mark.lucene


def test_hits_and_scores(lucene):
    config, documents = create_config(), create_documents(draw_vectors(90))
    config["fields"]["body"]["type"] = "text"
    parts = [
        lp.TermQuery("body", "oar"),
        lp.KnnFloatVectorQuery("embedding", draw_vectors(1, seed=1)[0], 40),
        lp.TermQuery("body", "boat") | lp.TermQuery("colour", "red"),
    ]
    lucene_index = lucene.create_index(config, documents)
    with build_index(config, documents) as index:
        for part_count in (2, 3):
            for rank_constant, window_size in [(60, 100), (1, 7), (10, 30)]:
                settings = {"rank_constant": rank_constant, "window_size": window_size}
                hits = index.search(lp.ReciprocalRankFusionQuery(parts[:part_count], **settings), 100)
                expected = lucene_index.fuse_ranks(lp.BooleanQuery(should=parts[:part_count]), **settings)
                assert [(hit.id, hit.score) for hit in hits] == expected
