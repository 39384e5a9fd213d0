"""Cursors: the position of a hit and the statistics that scored it, as a string that any process accepts."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lucenepy.errors import ArgumentError
from lucenepy.reader.doc_id_sets import NO_DOCS, NO_SCORES
from lucenepy.search.context import SearchContext
from lucenepy.search.paging_statistics import PagingStatistics, RecordedValues, are_valid_values
from lucenepy.search.query import Query
from lucenepy.search.query_digest import compute_digest
from lucenepy.search.top_k.sort import SortField, SortPosition, compute_sort_position
from lucenepy.search.top_k.strategy import TopDocs
from lucenepy.search.top_k.top_docs import collect_top_docs
from lucenepy.search.weight import Weight
from lucenepy.similarity.base import Similarity
from lucenepy.similarity.explanation import Explanation
from lucenepy.util.arrays import DocIds, Scores
from lucenepy.util.validation import FLOAT_MAX, describe_value

_VERSION = 1
_TO_STANDARD_ALPHABET = str.maketrans("-_", "+/")  # urlsafe_b64decode warns about text that has + or /
_MAX_DECODED_BYTES = 16 << 20


class CursorScope(NamedTuple):
    """The digests of what a cursor is valid for. The names appear in error messages."""

    index_directory: str
    query: str
    similarity: str
    sort: str

    @classmethod
    def create(
        cls, index_name: str, query: Query, similarity: Similarity, sort_fields: Sequence[SortField]
    ) -> CursorScope:
        return cls(*map(compute_digest, (index_name, query, similarity, list(sort_fields))))


class Anchor(NamedTuple):
    """The hit after which a search resumes."""

    position: SortPosition
    checksum: int  # of the document's stored fields, which detects an index that was rebuilt
    statistics: RecordedValues


class Cursor(NamedTuple):
    scope: CursorScope
    anchor: Anchor

    def encode(self) -> str:
        (terms, score, key), checksum, statistics = self.anchor
        fields = [_VERSION, self.scope, terms, score, key, checksum, statistics]
        return _encode_bytes(zlib.compress(json.dumps(fields, separators=(",", ":")).encode(), 9))

    @classmethod
    def decode(cls, text: str) -> Cursor:
        try:
            data = base64.b64decode(text.translate(_TO_STANDARD_ALPHABET) + "==")
            decompressor = zlib.decompressobj()
            content = decompressor.decompress(data, _MAX_DECODED_BYTES)
            is_intact = decompressor.eof and not decompressor.unused_data and _encode_bytes(data) == text
            fields: Any = json.loads(content) if is_intact else None
        except ValueError, zlib.error, RecursionError:
            fields = None
        match fields:
            case [
                version,
                [str(), str(), str(), str()] as scope,
                [*terms],
                float(score),
                int(key),
                int(checksum),
                values,
            ] if (
                version == _VERSION
                and all(term is None or isinstance(term, str) for term in terms)
                and abs(score) <= FLOAT_MAX
                and 0 <= key < 2**62
                and are_valid_values(values)
            ):
                return cls(
                    CursorScope(*scope), Anchor(SortPosition(tuple(terms), score, key), checksum, values)
                )
        raise ArgumentError(f"after is not a cursor from hits.cursor, or is damaged: {describe_value(text)}")

    def validate_scope(self, scope: CursorScope, sort_field_count: int) -> Anchor:
        """Return the anchor, or raise ArgumentError unless this cursor is of a search with `scope`."""
        for name, actual, expected in zip(scope._fields, self.scope, scope, strict=True):
            if actual != expected or (name == "sort" and len(self.anchor.position.terms) != sort_field_count):
                description = "query or filter" if name == "query" else name.replace("_", " ")
                raise ArgumentError(
                    f"after is from a search with another {description}; start at the first page"
                )
        return self.anchor


def _encode_bytes(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def create_anchor(
    context: SearchContext, query: Query, sort_fields: Sequence[SortField], doc_id: int, score: float
) -> Anchor:
    """Return the anchor of a hit of `query` in `context`."""
    statistics = context.statistics
    if not isinstance(statistics, PagingStatistics):  # a first page records nothing until it is needed
        statistics = PagingStatistics(statistics, {})
        _replace_statistics(context, statistics).create_weight(query)
    position = compute_sort_position(context, sort_fields, doc_id, score)
    return Anchor(position, zlib.crc32(context.snapshot.read_short_fields(doc_id)), statistics.values)


def create_cursor(
    context: SearchContext, query: Query, sort_fields: Sequence[SortField], doc_id: int, score: float
) -> Cursor:
    scope = CursorScope.create(context.snapshot.name, query, context.similarity, sort_fields)
    return Cursor(scope, create_anchor(context, query, sort_fields, doc_id, score))


def create_page_weight(
    context: SearchContext, query: Query, values: RecordedValues
) -> tuple[SearchContext, Weight]:
    """Return a context and a weight that score `query` with the recorded `values`, and record any others."""
    statistics = PagingStatistics(context.statistics, values)
    page_context = _replace_statistics(context, statistics)
    weight = page_context.create_weight(query)
    if statistics.has_stale_rewrites:
        first_page_statistics = PagingStatistics(context.statistics, values, replays_rewrites=True)
        weight = _RoundingWeight(
            _replace_statistics(context, first_page_statistics).create_weight(query), weight
        )
    return page_context, weight


def verify_anchor(context: SearchContext, anchor: Anchor) -> None:
    """Raise ArgumentError if the anchor's insertion key now belongs to another document."""
    doc_id = context.snapshot.insertion_order.find_doc_id(anchor.position.sequence_number)
    if doc_id is not None and zlib.crc32(context.snapshot.read_short_fields(doc_id)) != anchor.checksum:
        raise ArgumentError("after is from an index that has since been rebuilt; start at the first page")


def collect_next_page(
    context: SearchContext, query: Query, k: int, sort_fields: list[SortField], cursor: Cursor
) -> tuple[SearchContext, TopDocs]:
    """Return the first `k` matches after `cursor`, and the context that explains their scores."""
    scope = CursorScope.create(context.snapshot.name, query, context.similarity, sort_fields)
    anchor = cursor.validate_scope(scope, len(sort_fields))
    verify_anchor(context, anchor)
    context, weight = create_page_weight(context, query, anchor.statistics)
    return context, collect_top_docs(context, weight, k, sort_fields, anchor.position) if k else (
        NO_DOCS,
        NO_SCORES,
    )


def _replace_statistics(context: SearchContext, statistics: PagingStatistics) -> SearchContext:
    return SearchContext(
        context.snapshot, context.schema, context.similarity, statistics, context.needs_scores
    )


class _RoundingWeight(Weight):
    """The matches of a query as it is simplified now, with scores rounded as on the first page.

    The first page's simplification is valid for the documents of that time, so their two scores differ at
    most by rounding. A larger difference belongs to a newer document, for which only `weight` is right.
    """

    def __init__(self, first_page_weight: Weight, weight: Weight) -> None:
        self._first_page_weight, self._weight, self.cost = first_page_weight, weight, weight.cost

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        doc_ids, scores = self._weight.score_matches(within)
        first_page_doc_ids, first_page_scores = self._first_page_weight.score_matches(doc_ids)
        rounded_scores = scores.copy()
        rounded_scores[doc_ids.searchsorted(first_page_doc_ids)] = first_page_scores
        return doc_ids, np.where(
            np.isclose(rounded_scores, scores, rtol=1e-5, atol=0), rounded_scores, scores
        )

    def explain(self, doc_id: int) -> Explanation:
        return self._weight.explain(doc_id)
