"""Seeded documents with vectors, and the obvious float64 implementation of vector search."""

from operator import itemgetter

import numpy as np

import lucenepy as lp
from lucenepy.storage.directory import commits
from lucenepy.storage.writing import vector_index_builder

SIMILARITIES = ["euclidean", "dot_product", "cosine", "maximum_inner_product"]
COLOURS = ["red", "green", "blue"]


def create_config(dimensions=5, similarity="cosine", **settings):
    vector = {"type": "vector", "dimensions": dimensions, "similarity": similarity, **settings}
    fields = {"id": "keyword", "colour": "keyword", "size": "integer", "body": {"analyzer": "standard"}}
    return {"fields": fields | {"embedding": vector}}


def draw_vectors(count, dimensions=5, seed=0):
    return np.random.default_rng(seed).normal(size=(count, dimensions)).astype(np.float32)


def create_documents(vectors, first_number=0):
    """Return a document for each of `vectors`. Every seventh one has no vector."""
    return [
        {"id": str(number), "colour": COLOURS[number % 3], "size": number % 100}
        | {"body": "oar " * (number % 4) + "boat"}
        | ({} if number % 7 == 6 else {"embedding": vector})
        for number, vector in enumerate(vectors, first_number)
    ]


def build_index(config, documents, commit_count=3):
    """Return a temporary index of `documents`, with deleted duplicates that would otherwise be hits."""
    index = lp.Index.temporary(config)
    size = len(documents) // commit_count + 1
    with index.writer() as writer:
        for start in range(0, len(documents), size):
            writer.add_all(documents[start : start + size])
            writer.add_all(
                item | {"id": f"deleted {item['id']}"} for item in documents[start : start + min(size, 3)]
            )
            writer.commit()
        writer.delete(lp.PrefixQuery("id", "deleted"))
    return index


def compute_scores(similarity, vectors, target):
    vectors, target = np.asarray(vectors, np.float64), np.asarray(target, np.float64)
    if similarity == "euclidean":
        return 1 / (1 + ((vectors - target) ** 2).sum(axis=1))
    products = vectors @ target
    if similarity == "maximum_inner_product":
        return np.where(products < 0, 1 / (1 + abs(products)), 1 + products)
    if similarity == "cosine":
        products /= np.linalg.norm(vectors, axis=1) * np.linalg.norm(target)
    return np.maximum((1 + products) / 2, 0)


def find_nearest(documents, target, k, similarity="cosine"):
    """Return the ids and scores of the `k` best `documents`. Ties keep their order."""
    documents = [document for document in documents if document.get("embedding") is not None]
    if not documents:
        return [], []
    scores = compute_scores(similarity, [document["embedding"] for document in documents], target)
    rows = np.argsort(-scores, kind="stable")[:k]
    return [documents[row]["id"] for row in rows], scores[rows].tolist()


def search_nearest(searcher, target, k, **options):
    """Return the ids of all matches of a nearest-neighbour query."""
    hits = searcher.search(lp.KnnFloatVectorQuery("embedding", target, k), k + 5, **options)
    return [hit.id for hit in hits]


def set_min_indexed_count(count, set_attribute=setattr):
    """Give segments of `count` vectors an approximate index."""
    set_attribute(vector_index_builder, "_MIN_VECTOR_COUNT", count)
    set_attribute(vector_index_builder, "_MIN_COMPONENT_COUNT", 0)


def list_vector_segments(index):
    """Return the number of vectors in each segment of the latest commit, and whether it has an index."""
    segments = commits.read_commit(index.path).meta["vectors"]
    return [
        (item["count"], bool(item["search_index"])) for item in sorted(segments, key=itemgetter("min_key"))
    ]
