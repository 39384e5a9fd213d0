"""Embeddings of paragraphs and of queries, with tags to filter by. They are cached."""

import json
from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import Workspace, read_corpus

MODEL_NAME = "minishlab/potion-base-8M"
DOCUMENT_COUNT = 200_000
QUERY_COUNT = 200
MIN_PARAGRAPH_CHARACTERS = 80
TAG_PERCENTAGES = (50, 10, 1)
AUTHOR_TAG = "author"  # of the author with the most paragraphs, so it correlates with the vectors


class VectorData(NamedTuple):
    vectors: np.ndarray  # of unit length
    tags: list[str]  # of each document, joined by spaces
    queries: dict[str, np.ndarray]  # "paragraphs" that are not indexed, and short "web" queries

    def find_min_scores(self, queries: np.ndarray, tag: str | None, k: int) -> np.ndarray:
        """Return the cosine of each query with its `k`th nearest document that has `tag`."""
        vectors = self.vectors[[tag in tags.split() for tags in self.tags]] if tag else self.vectors
        return np.partition(queries @ vectors.T, -k, axis=1)[:, -k]


def load_vector_data(workspace: Workspace) -> VectorData:
    path = workspace.get_path("embeddings.npz")
    if not path.exists():
        partial = path.with_suffix(".partial.npz")
        np.savez(partial, **_embed_texts(workspace))
        partial.rename(path)
    with np.load(path) as arrays:
        queries = {name: arrays[name] for name in ("paragraphs", "web")}
        return VectorData(arrays["vectors"], arrays["tags"].tolist(), queries)


def _embed_texts(workspace: Workspace) -> dict[str, np.ndarray]:
    from model2vec import StaticModel

    authors = {
        document["body"]: document["author"]
        for document in read_corpus(workspace.prepare_corpus("paragraphs"))
        if len(document["body"]) >= MIN_PARAGRAPH_CHARACTERS
    }
    texts, rng = list(authors), np.random.default_rng(0)
    sample = rng.permutation(len(texts))[: QUERY_COUNT + int(DOCUMENT_COUNT * workspace.fraction)]
    documents = [texts[number] for number in np.sort(sample[QUERY_COUNT:])]
    [(main_author, _)] = Counter(map(authors.get, documents)).most_common(1)
    tags = [
        " ".join(
            ["all", *(f"{percentage}%" for percentage in TAG_PERCENTAGES if draw < percentage)]
            + [AUTHOR_TAG] * (authors[text] == main_author)
        )
        for text, draw in zip(documents, rng.uniform(0, 100, len(documents)), strict=True)
    ]
    lines = (workspace.data_directory / "queries/web.jsonl").read_text(encoding="utf-8").splitlines()
    web_queries = [entry["query"] for entry in map(json.loads, lines) if entry["kind"] == "union"]
    model = StaticModel.from_pretrained(MODEL_NAME)

    def embed(texts: list[str]) -> np.ndarray:
        vectors = model.encode(texts).astype(np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return {
        "vectors": embed(documents),
        "tags": np.array(tags),
        "paragraphs": embed([texts[number] for number in sample[:QUERY_COUNT]]),
        "web": embed(web_queries[:QUERY_COUNT]),
    }
