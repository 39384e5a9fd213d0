"""A LangChain retriever over a lucenepy index."""

import copy
import weakref
from collections.abc import Iterable, Mapping
from typing import Any, Self

from langchain_core.callbacks import AsyncCallbackManagerForRetrieverRun, CallbackManagerForRetrieverRun
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables.config import run_in_executor
from pydantic import ConfigDict, Field, InstanceOf, model_validator

import lucenepy as lp

type Filter = str | InstanceOf[lp.Query] | list[str | InstanceOf[lp.Query]] | None

_CONTENT_FIELD = "page_content"
_MAX_PASSAGES = 3

# Not an attribute of the retriever, because `configurable_fields` rebuilds it from its public fields.
_originals_by_searcher = weakref.WeakKeyDictionary[lp.Index | lp.Searcher, list[Document]]()


class LucenepyRetriever(BaseRetriever):
    """Retrieves the top matches of a query from a lucenepy index.

    Attributes:
        index: An Index, a Searcher or a MultiSearcher.
        k: The maximum number of documents to return.
        content_field: The stored text field for `page_content`. Defaults to the only one, or to `body`.
        search_fields: The fields to search, optionally with boosts. Defaults to the index's default fields.
        filter: One or more queries that documents must also match.
        similarity: A similarity or its configuration entry. Defaults to the index's.
        query_syntax: Whether to parse the query as Lucene syntax instead of escaping it.
        passage_length: If set, return the best passages of about this many characters, not the whole text.
    """

    model_config = ConfigDict(extra="forbid")  # a misspelled `filter` must not be ignored

    index: InstanceOf[lp.Index] | InstanceOf[lp.Searcher]
    k: int = Field(default=4, ge=0)
    content_field: str | None = None
    search_fields: list[str] | dict[str, float] | None = None
    filter: Filter = None
    similarity: Any = None
    query_syntax: bool = False
    passage_length: int | None = Field(default=None, ge=1)

    @classmethod
    def from_documents(
        cls,
        documents: Iterable[Document],
        *,
        analyzer: str | Mapping[str, Any] = "english",
        fields: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> Self:
        """Create a retriever over a temporary index of `documents`.

        Args:
            documents: The documents, which are returned with their original ids and metadata.
            analyzer: A preset name or an analyzer configuration for `page_content`.
            fields: The field type of each metadata key to filter on.
            **settings: The retriever's other attributes.
        """
        originals, fields = list(documents), fields or {}
        definitions = {**fields, _CONTENT_FIELD: {"type": "text", "analyzer": analyzer}}
        index = lp.Index.temporary(
            {"fields": definitions, "id_field": None, "default_fields": [_CONTENT_FIELD]}
        )
        with index.writer() as writer:
            writer.add_all(
                {name: document.metadata.get(name) for name in fields}
                | {_CONTENT_FIELD: document.page_content}
                for document in originals
            )
        searcher = index.searcher()
        _originals_by_searcher[searcher] = originals
        return cls(index=searcher, content_field=_CONTENT_FIELD, **settings)

    @classmethod
    def from_texts(
        cls, texts: Iterable[str], metadatas: Iterable[Mapping[str, Any]] | None = None, **settings: Any
    ) -> Self:
        """Like `from_documents`, for `texts` and, optionally, one mapping of `metadatas` for each text."""
        if isinstance(texts, str):
            raise lp.ArgumentError(f"texts must be a list of strings, not the string {texts!r:.80}")
        documents = [Document(text) for text in texts]
        if metadatas is not None:
            for document, metadata in zip(documents, metadatas, strict=True):
                document.metadata = dict(metadata)
        return cls.from_documents(documents, **settings)

    @model_validator(mode="after")
    def _check_against_index(self) -> Self:
        self._resolve_content_field()
        self._search("", 0, None)
        return self

    def _get_relevant_documents(
        self,
        query: str,
        *,
        run_manager: CallbackManagerForRetrieverRun,
        k: int | None = None,
        filter: Filter = None,
        verbose: bool = False,  # LangChain reads this keyword of invoke, and also forwards it
    ) -> list[Document]:
        content_field = self._resolve_content_field()
        return [
            self._make_document(hit, content_field)
            for hit in self._search(query, self.k if k is None else k, filter)
        ]

    async def _aget_relevant_documents(
        self, query: str, *, run_manager: AsyncCallbackManagerForRetrieverRun, **options: Any
    ) -> list[Document]:
        # The inherited method does not forward `k` and `filter`.
        return await run_in_executor(
            None, self._get_relevant_documents, query, run_manager=run_manager.get_sync(), **options
        )

    def _search(self, query: str, k: int, filter: Filter) -> lp.Hits:
        return self.index.search(
            query if self.query_syntax else lp.escape(query),
            k,
            filter=[*_to_list(self.filter), *_to_list(filter)] or None,
            similarity=self.similarity,
            default_fields=self.search_fields,
            lenient=not self.query_syntax,
        )

    def _resolve_content_field(self) -> str:
        """Return the name of the field that supplies `page_content`."""
        schema = self.index.schema
        candidates = [
            name for name, field in schema.fields.items() if field.type.is_tokenized and field.stored
        ]
        name = self.content_field or (candidates[0] if len(candidates) == 1 else "body")
        if name not in candidates:
            raise lp.ArgumentError(
                f"content_field must be one of the index's stored text fields {candidates}, not {name!r}"
            )
        return name

    def _make_document(self, hit: lp.Hit, content_field: str) -> Document:
        if (originals := _originals_by_searcher.get(self.index)) is None:
            document_id: str | None = str(hit.id)
            metadata = {name: hit[name] for name in hit if name != content_field}
        else:
            original = originals[hit.doc_number]
            document_id, metadata = original.id, copy.deepcopy(original.metadata)
        metadata["_score" if "score" in metadata else "score"] = hit.score
        return Document(self._get_page_content(hit, content_field), id=document_id, metadata=metadata)

    def _get_page_content(self, hit: lp.Hit, content_field: str) -> str:
        full_text = "\n".join(_to_list(hit.get(content_field)))
        if self.passage_length is None:
            return full_text
        passages = hit.snippets(content_field, limit=_MAX_PASSAGES, length=self.passage_length)
        sorted_passages = sorted(passages, key=lambda passage: passage.start)
        return "\n…\n".join(sorted_passages) or full_text[: self.passage_length]


def _to_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]
