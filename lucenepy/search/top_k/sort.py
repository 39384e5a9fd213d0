"""Sorting matches by fields and scores, resuming after a hit, and merging the top hits of shards."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lucenepy.reader.doc_values import SortedSetDocValues, get_ordering_values
from lucenepy.search.context import SearchContext
from lucenepy.search.top_k.distance_sort import DISTANCE_PREFIX, DistanceValues
from lucenepy.search.top_k.early_termination import DocOrder
from lucenepy.util.arrays import BoolArray, DocIds, Int64Array, Scores
from lucenepy.util.validation import make_argument_error, validate_list, validate_string

SCORE_FIELD = "_score"
_SORT_SEPARATOR = re.compile(r",(?![^(),]*(?:,[^(),]*)?\))")  # any comma but those of geodist
_FEW_CANDIDATES_RATIO = 1000  # with fewer candidates for each hit, partitioning is faster than a heap

type SortValues = NDArray[np.float32 | np.float64 | np.int32]  # ascending in the sort order
type _Rows = Int64Array | slice


class SortField(NamedTuple):
    field: str  # a field's name, or SCORE_FIELD
    descending: bool


class SortPosition(NamedTuple):
    """A hit's position in a sort order. It contains no doc id, so it stays valid in later commits."""

    terms: tuple[str | None, ...]  # the hit's term for each sort field; None if missing, or for the score
    score: float
    sequence_number: int  # greater for a document that was added later


RELEVANCE = [SortField(SCORE_FIELD, descending=True)]


def parse_sort(sort: str | Sequence[str]) -> list[SortField]:
    """Parse `year`, `-year`, `year desc`, `_score` or a list of them. `_score` is descending by default."""
    specs = _SORT_SEPARATOR.split(sort) if isinstance(sort, str) else validate_list("sort", sort)
    if not specs:
        raise make_argument_error("sort", "at least one field name", sort)
    return [_parse_sort_field(validate_string("an element of sort", spec).strip()) for spec in specs]


def _parse_sort_field(spec: str) -> SortField:
    field, _, direction = spec.rpartition(" ")
    if field and direction.lower() in ("asc", "desc"):  # Solr's syntax
        return SortField(field.rstrip(), direction.lower() == "desc")
    field = spec.removeprefix("-")
    return SortField(field, spec.startswith("-") != (field == SCORE_FIELD))


def get_doc_order(context: SearchContext, sort_field: SortField) -> DocOrder:
    """Return the order of `sort_field`, cached for the snapshot."""
    snapshot = context.snapshot
    order: DocOrder | None = snapshot.cache.get(sort_field)
    if order is None:
        doc_values = _get_doc_values(context, sort_field)
        if isinstance(doc_values, DistanceValues):  # not cached, since each search has its own origin
            return doc_values.create_doc_order(sort_field.descending)
        arguments = snapshot.insertion_order, sort_field.descending
        find_first_docs = partial(doc_values.find_first_docs, *arguments)
        order = DocOrder(
            snapshot, find_first_docs, partial(doc_values.select_first, *arguments), probe_cost=16
        )
        snapshot.cache_value(sort_field, order)
    return order


def compute_sort_position(
    context: SearchContext, sort_fields: Sequence[SortField], doc_id: int, score: float
) -> SortPosition:
    doc_ids = np.array([doc_id], np.int32)
    terms = tuple(
        None if sort_field.field == SCORE_FIELD else _read_term(context, sort_field, doc_ids)
        for sort_field in sort_fields
    )
    return SortPosition(terms, score, context.snapshot.insertion_order.read_keys(doc_ids).item())


def read_sort_values(
    context: SearchContext, sort_field: SortField, doc_ids: DocIds, scores: Scores
) -> SortValues:
    """Return values of `doc_ids` that ascend in the sort order. Only SCORE_FIELD reads `scores`."""
    if sort_field.field == SCORE_FIELD:
        return _encode_scores(scores, sort_field)
    return _get_doc_values(context, sort_field).read_sort_values(doc_ids, sort_field.descending)


def select_sorted(
    context: SearchContext,
    sort_fields: list[SortField],
    doc_ids: DocIds,
    scores: Scores,
    k: int,
    after: SortPosition | None,
) -> Int64Array:
    """Return the indices of the first `k` of `doc_ids` after `after`. Only SCORE_FIELD reads `scores`."""
    order = context.snapshot.insertion_order

    def compare(sort_field: SortField, rows: _Rows, term: str | None, score: float) -> SortValues:
        """Return a negative, zero or positive number for a row before, at or after `term` or `score`."""
        if sort_field.field == SCORE_FIELD:
            return _encode_scores(scores[rows] - np.float32(score), sort_field)
        return _get_doc_values(context, sort_field).compare_to_term(
            doc_ids[rows], term, sort_field.descending
        )

    def read_values(sort_field: SortField, rows: _Rows) -> SortValues:
        return read_sort_values(context, sort_field, doc_ids[rows], scores[rows] if len(scores) else scores)

    rows: _Rows = slice(None)
    if after is not None:
        is_after = np.zeros(len(doc_ids), np.bool_)
        for sort_field, term in zip(sort_fields, after.terms, strict=True):  # `rows` are tied with `after`
            comparisons = compare(sort_field, rows, term, after.score)
            is_after[rows] = comparisons > 0
            rows = _select_rows(rows, comparisons == 0)
        is_after[rows] = order.read_keys(doc_ids[rows]) > after.sequence_number
        rows = np.flatnonzero(is_after)
    primary, candidates = sort_fields[0], doc_ids[rows]
    if not 0 < k < len(candidates):
        is_competitive = np.full(len(candidates), k > 0)
    elif primary.field == SCORE_FIELD or (
        len(sort_fields) > 1
        and k * _FEW_CANDIDATES_RATIO > len(candidates)
        and _get_doc_values(context, primary).has_all_ranks
    ):
        values = read_values(primary, rows)
        is_competitive = values <= np.partition(values, k - 1)[k - 1]
    else:
        first = _get_doc_values(context, primary).select_first(order, primary.descending, candidates, k)
        if len(sort_fields) == 1:
            return doc_ids.searchsorted(first)
        is_competitive = compare(primary, rows, _read_term(context, primary, first[-1:]), 0) <= 0
    rows = _select_rows(rows, is_competitive)
    columns = [read_values(sort_field, rows) for sort_field in sort_fields]
    return rows[_argsort_columns(columns, order.read_keys(doc_ids[rows]))[:k]]


def merge_top_docs(positions: Sequence[SortPosition], sort_fields: list[SortField]) -> list[int]:
    """Return the indices that sort `positions`, which may come from different shards."""
    columns: list[SortValues] = []
    for index, sort_field in enumerate(sort_fields):
        if sort_field.field == SCORE_FIELD:
            scores = np.array([position.score for position in positions], np.float32)
            columns.append(_encode_scores(scores, sort_field))
        else:
            terms = [position.terms[index] for position in positions]
            distinct_terms = sorted({term for term in terms if term is not None})
            step = -1 if sort_field.descending else 1
            values = [
                len(terms) if term is None else step * bisect_left(distinct_terms, term) for term in terms
            ]
            columns.append(np.array(values, np.int32))
    sequence_numbers = np.array([position.sequence_number for position in positions], np.int64)
    return list(_argsort_columns(columns, sequence_numbers).tolist())


def _argsort_columns(columns: list[SortValues], tie_breakers: NDArray[np.integer]) -> Int64Array:
    indices: Int64Array = np.lexsort([tie_breakers, *reversed(columns)])
    return indices


def _encode_scores(scores: Scores, sort_field: SortField) -> Scores:
    return -scores if sort_field.descending else scores


def _select_rows(rows: _Rows, keep_mask: BoolArray) -> Int64Array:
    return np.flatnonzero(keep_mask) if isinstance(rows, slice) else rows[keep_mask]


def _get_doc_values(context: SearchContext, sort_field: SortField) -> SortedSetDocValues | DistanceValues:
    if sort_field.field.startswith(DISTANCE_PREFIX):
        return DistanceValues(context, sort_field.field)
    return get_ordering_values(context.get_field_reader(sort_field.field), "sort by")


def _read_term(context: SearchContext, sort_field: SortField, single_doc: DocIds) -> str | None:
    doc_values: Any = _get_doc_values(context, sort_field)
    term: str | None = doc_values.read_terms(doc_values.read_slots(single_doc, sort_field.descending))[0]
    return term
