"""A LangChain vector store in a lucenepy index, with vector, lexical and hybrid search."""

import os
import threading
import uuid
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, Self, get_args

import numpy as np
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.runnables.config import run_in_executor
from langchain_core.vectorstores import VectorStore
from langchain_core.vectorstores.utils import maximal_marginal_relevance

import lucenepy as lp
from lucenepy_langchain.metadata import TERMS_FIELD, build_filter_query, iterate_metadata_terms

type Mode = Literal["vector", "lexical", "hybrid"]
type Filter = Mapping[str, Any] | lp.Query | None

_VECTOR_FIELD = "embedding"
_MIN_WINDOW_SIZE = 100
_RANK_CONSTANT = 60


class LucenepyVectorStore(VectorStore):
    """Stores documents with their vectors. Each call that changes it is one atomic commit.

    Args:
        embedding: The model, or None for lexical search only. A store must always be used with the same one.
        directory: The index directory, which is created if necessary. By default the store is temporary.
        mode: How query strings are searched. The default is "vector", or "lexical" if `embedding` is None.
        analyzer: A preset name or an analyzer configuration for the `page_content` of a new store.

    Attributes:
        index: The lucenepy index.

    Raises:
        ArgumentError: `mode` is invalid, or `directory` has an index that is not such a store.
    """

    def __init__(
        self,
        embedding: Embeddings | None,
        directory: str | os.PathLike[str] | None = None,
        *,
        mode: Mode | None = None,
        analyzer: str | Mapping[str, Any] = "english",
    ) -> None:
        self._embedding = embedding
        self._mode = self._validate_mode(mode or ("lexical" if embedding is None else "vector"))
        self._write_lock = threading.Lock()  # threads wait here, since the index's lock has a timeout
        fields = {
            "id": "keyword",
            "page_content": {"type": "text", "analyzer": analyzer},
            "metadata": "json",
            TERMS_FIELD: {"type": "keyword", "stored": False},
        }
        if directory is None:
            self.index = lp.Index.temporary({"fields": fields})
        elif lp.Index.exists(directory):
            self.index = lp.Index.open(directory)
        else:
            self.index = lp.Index.create(directory, {"fields": fields})
        if not fields.keys() <= self.index.schema.fields.keys():
            self.index.close()
            raise lp.ArgumentError(
                f"the index in {directory} is not a LucenepyVectorStore; search it with LucenepyRetriever"
            )

    @classmethod
    def from_texts(
        cls,
        texts: list[str],
        embedding: Embeddings | None,
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: list[str] | None = None,
        **settings: Any,
    ) -> Self:
        """Create or open a store with the constructor's `settings`, and add `texts` to it."""
        store = cls(embedding, **settings)
        store.add_texts(texts, metadatas, ids=ids)
        return store

    @property
    def embeddings(self) -> Embeddings | None:
        return self._embedding

    def close(self) -> None:
        """Release the index's files. A temporary store is deleted."""
        self.index.close()

    def add_texts(
        self,
        texts: Iterable[str],
        metadatas: list[dict[str, Any]] | None = None,
        *,
        ids: Sequence[str | None] | None = None,
        batch_size: int | None = None,  # LangChain's indexing API passes it, after batching
    ) -> list[str]:
        """Add or replace a document for each of `texts`, and return their ids. A missing id is generated."""
        texts = _validate_list("texts", texts)
        metadatas = _validate_list("metadatas", metadatas or [{}] * len(texts), len(texts))
        raw_ids = _validate_list("ids", [None] * len(texts) if ids is None else ids, len(texts))
        document_ids = [str(uuid.uuid4()) if raw_id is None else raw_id for raw_id in raw_ids]
        documents = [
            {
                "id": document_id,
                "page_content": text,
                "metadata": metadata or {},
                TERMS_FIELD: list(dict.fromkeys(iterate_metadata_terms(metadata or {}))),
            }
            for document_id, text, metadata in zip(document_ids, texts, metadatas, strict=True)
        ]
        dimensions = self._add_vectors(
            [document for document in documents if document["page_content"].strip()]
        )
        with self._write_lock, self.index.writer() as writer:
            if dimensions and _VECTOR_FIELD not in writer.schema.fields:
                writer.add_fields({_VECTOR_FIELD: {"type": "vector", "dimensions": dimensions}})
            writer.add_all(documents, update=True)
        return document_ids

    def delete(self, ids: list[str] | None = None, *, filter: Filter = None) -> bool:
        """Delete the documents that have one of `ids`, that match `filter`, or both if both are given."""
        clauses = [] if ids is None else [lp.TermInSetQuery("id", _validate_list("ids", ids))]
        clauses += [] if filter is None else [_convert_filter(filter)]
        if not clauses:
            raise lp.ArgumentError("delete requires ids or filter; filter={} deletes every document")
        with self._write_lock, self.index.writer() as writer:
            writer.delete(lp.BooleanQuery(filter=clauses))
        return True

    def get_by_ids(self, ids: Sequence[str], /) -> list[Document]:
        searcher = self.index.searcher()
        stored_documents = map(searcher.get, dict.fromkeys(_validate_list("ids", ids)))
        return [_create_document(stored) for stored in stored_documents if stored is not None]

    def similarity_search(self, query: str, k: int = 4, **options: Any) -> list[Document]:
        """Return the `k` best documents. `options` are those of `similarity_search_with_score`."""
        return [document for document, _ in self.similarity_search_with_score(query, k, **options)]

    def similarity_search_with_score(
        self, query: str, k: int = 4, *, filter: Filter = None, mode: Mode | None = None
    ) -> list[tuple[Document, float]]:
        """Return the `k` best documents among those that match `filter`, with scores. Higher is better."""
        mode = self._validate_mode(mode or self._mode)
        search_query: str | lp.Query = lp.escape(query)
        if mode != "lexical":
            window_size = k if mode == "vector" else max(k, _MIN_WINDOW_SIZE)
            nearest = self._create_nearest_query(self._embed_query(query), window_size)
            search_query = (
                nearest
                if mode == "vector"
                else lp.ReciprocalRankFusionQuery([search_query, nearest], _RANK_CONSTANT, window_size)
            )
        return [(_create_document(hit), hit.score) for hit in self._search(search_query, k, filter)]

    def similarity_search_by_vector(
        self, embedding: list[float], k: int = 4, *, filter: Filter = None
    ) -> list[Document]:
        return list(map(_create_document, self._search(self._create_nearest_query(embedding, k), k, filter)))

    def max_marginal_relevance_search(
        self, query: str, k: int = 4, fetch_k: int = 20, lambda_mult: float = 0.5, *, filter: Filter = None
    ) -> list[Document]:
        self._validate_mode("vector")
        vector = self._embed_query(query)
        return self.max_marginal_relevance_search_by_vector(vector, k, fetch_k, lambda_mult, filter=filter)

    def max_marginal_relevance_search_by_vector(
        self,
        embedding: list[float],
        k: int = 4,
        fetch_k: int = 20,
        lambda_mult: float = 0.5,
        *,
        filter: Filter = None,
    ) -> list[Document]:
        count = max(k, fetch_k)
        hits = self._search(self._create_nearest_query(embedding, count), count, filter)
        vectors = [hit[_VECTOR_FIELD] for hit in hits]
        rows = maximal_marginal_relevance(np.array(embedding), vectors, lambda_mult, k)
        return [_create_document(hits[row]) for row in rows]

    def _similarity_search_with_relevance_scores(
        self, query: str, k: int = 4, **options: Any
    ) -> list[tuple[Document, float]]:
        convert_score = _RELEVANCE_FUNCTIONS[self._validate_mode(options.get("mode") or self._mode)]
        results = self.similarity_search_with_score(query, k, **options)
        return [(document, min(1.0, convert_score(score))) for document, score in results]

    async def _asimilarity_search_with_relevance_scores(
        self, query: str, k: int = 4, **options: Any
    ) -> list[tuple[Document, float]]:
        return await run_in_executor(None, self._similarity_search_with_relevance_scores, query, k, **options)

    def _validate_mode(self, mode: Mode) -> Mode:
        if mode not in get_args(Mode.__value__):
            raise lp.ArgumentError(f"mode must be 'vector', 'lexical' or 'hybrid', not {mode!r:.80}")
        if mode != "lexical" and self._embedding is None:
            raise lp.ArgumentError(f"{mode} search requires an embedding, but the store's is None")
        return mode

    def _add_vectors(self, documents: list[dict[str, Any]]) -> int:
        """Set the vector of each of `documents` unless it is zero. Return their dimensions, or 0."""
        if self._embedding is None and _VECTOR_FIELD in self.index.schema.fields:
            raise lp.ArgumentError("the store has vectors, so adding documents requires its embedding")
        if self._embedding is None or not documents:
            return 0
        vectors = self._embedding.embed_documents([document["page_content"] for document in documents])
        for document, vector in zip(
            documents, _validate_list("the embeddings", vectors, len(documents)), strict=True
        ):
            if np.any(vector):
                document[_VECTOR_FIELD] = vector
        return len(vectors[0])

    def _embed_query(self, query: str) -> list[float]:
        assert self._embedding is not None
        return self._embedding.embed_query(query) if query.strip() else []

    def _create_nearest_query(self, vector: list[float], k: int) -> lp.Query:
        if k and np.any(vector) and _VECTOR_FIELD in self.index.schema.fields:
            return lp.KnnFloatVectorQuery(_VECTOR_FIELD, vector, k)
        return lp.MatchNoDocsQuery()

    def _search(self, query: str | lp.Query, k: int, filter: Filter) -> lp.Hits:
        filter_query = None if filter is None else _convert_filter(filter)
        return self.index.search(query, k, filter=filter_query, lenient=True)


# Each maps the scores of a mode to the range from 0 to 1.
_RELEVANCE_FUNCTIONS: dict[Mode, Callable[[float], float]] = {
    "vector": lambda score: score,
    "lexical": lambda score: score / (1 + score),
    "hybrid": lambda score: score * (_RANK_CONSTANT + 1) / 2,
}


def _convert_filter(filter: Mapping[str, Any] | lp.Query) -> lp.Query:
    return filter if isinstance(filter, lp.Query) else build_filter_query(filter)


def _create_document(stored: Mapping[str, Any]) -> Document:
    return Document(stored["page_content"], id=stored["id"], metadata=stored["metadata"])


def _validate_list[Item](name: str, values: Iterable[Item], length: int | None = None) -> list[Item]:
    if isinstance(values, str):
        raise lp.ArgumentError(f"{name} must be a list, not the string {values!r:.80}")
    items = list(values)
    if length not in (None, len(items)):
        raise lp.ArgumentError(f"{name} must have one item for each of the {length} texts, not {len(items)}")
    return items
