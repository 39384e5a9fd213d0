"""Doc values for ranges, sorting and facets. `doc_values_kernels` defines ordinals, slots and ranks."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from lucenepy.errors import QueryError
from lucenepy.reader import doc_values_kernels as kernels
from lucenepy.reader.doc_id_sets import NO_DOCS, sort_unique
from lucenepy.reader.field_reader import FieldReader
from lucenepy.reader.segment_values import SegmentValues, read_docs_by_ordinal, read_floats
from lucenepy.storage.codec.insertion_order import InsertionOrder, remove_deleted
from lucenepy.storage.codec.postings import encode_term
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.arrays import DocIds, Float64Array, Int32Array, Int64Array
from lucenepy.util.cache import BoundedCache
from lucenepy.util.deadline import check_deadline

NO_RANKS = np.empty(0, np.int32)
_RANGE_CACHE_BYTES = 1 << 20  # for each field
_RANGE_OVERHEAD_BYTES = 600
_MERGE_OVERHEAD_TERMS = 1024  # the fixed cost of ranking some slots, as a number of terms
_MIN_CACHED_FIRST_DOCS = 1 << 10


class ValueRange(NamedTuple):
    """A range of a field's values. The counts are of the values of live documents."""

    table: Int64Array  # for each segment, the start and stop ordinal
    below: int
    inside: int
    above: int


def get_doc_values(reader: FieldReader, action: str) -> SortedSetDocValues:
    """Return the cached doc values of a field. `action`, such as "sort by", is for the error message."""
    reader = reader.sort_reader or reader
    if not reader.field.type.is_sortable:
        raise QueryError(
            f"cannot {action} {reader.name!r}: a {reader.field.type} field has no doc values; "
            "use a keyword field, or set `sortable: true` on the field, as the presets do for title and "
            "author, and rebuild with `lucenepy reindex --config`"
        )
    doc_values = reader.cache.get(SortedSetDocValues)
    if not isinstance(doc_values, SortedSetDocValues):
        doc_values = reader.cache[SortedSetDocValues] = SortedSetDocValues(reader)
    return doc_values


def get_ordering_values(reader: FieldReader, action: str) -> SortedSetDocValues:
    """Return the doc values that sorts and ranges compare: collation keys, if the field has them."""
    return get_doc_values(reader.collation_reader or reader, action)


class SortedSetDocValues:
    """The values of a field in a snapshot. Creating it costs only as much as the new segments.

    The `doc_ids` of all methods are ascending. `table` has a VALUES record for each segment.
    """

    def __init__(self, reader: FieldReader) -> None:
        self._field, self._documents, self._term_field = reader.field, reader.documents, reader.term_field
        self._key = SortedSetDocValues, reader.name  # the first element of its keys in the caches of segments
        self._segment_values: list[SegmentValues] = self._get_by_segment(SegmentValues)
        *slot_bases, self._slot_count = accumulate(
            (values.term_count + 1 for values in self._segment_values), initial=0
        )
        self._slot_bases = slot_bases
        documents = self._documents
        self.table = np.array(
            [
                (
                    doc_base,
                    segment.max_doc,
                    segment.deletions.live_bits_address if segment.deletions else 0,
                    slot_base,
                    values.term_count,
                    values.ordinals.address,
                    values.ordinals.width,
                    *((values.starts.address, values.starts.width) if values.starts else (0, 0)),
                )
                for segment, doc_base, slot_base, values in zip(
                    documents.segments, documents.doc_bases, slot_bases, self._segment_values, strict=False
                )
            ],
            kernels.VALUES,
        )
        self.is_single_valued = not any(values.starts for values in self._segment_values)
        self._ranges = BoundedCache[tuple[object, ...], ValueRange](_RANGE_CACHE_BYTES)
        self._all_ranks: Int32Array | None = None
        self._merged_term_count = 0

    def get_range(self, lower: Any, upper: Any, include_lower: bool, include_upper: bool) -> ValueRange:
        """Return the range of the values from `lower` to `upper`. A bound of None is open."""
        lower, upper = (None if bound is None else self._field.encode_term(bound) for bound in (lower, upper))
        key = lower, upper, include_lower, include_upper
        if (value_range := self._ranges.get(key)) is None:
            table = self._find_ordinals(*key)
            value_range = ValueRange(table, *self._count_values(table))
            size = _RANGE_OVERHEAD_BYTES + table.nbytes + 4 * (len(lower or "") + len(upper or ""))
            self._ranges.store(key, value_range, size)
        return value_range

    def find_doc_ids(self, value_range: ValueRange, within: DocIds | None = None) -> DocIds:
        """Return the doc ids that have a value in `value_range`, restricted to `within`."""
        check_deadline()
        if within is not None:
            return kernels.filter_in_range(self.table, value_range.table, within)
        doc_id_arrays = [
            doc_ids[values.value_starts.item(start) : values.value_starts.item(stop)] + doc_base
            for (start, stop), values, doc_ids, doc_base in zip(
                value_range.table.tolist(),
                self._segment_values,
                self._docs_by_ordinal,
                self._documents.doc_bases,
                strict=False,
            )
            if start < stop
        ]
        doc_ids = sort_unique(np.concatenate([NO_DOCS, *doc_id_arrays]), self._documents.max_doc)
        return remove_deleted(self.table, doc_ids) if self._documents.deleted_count else doc_ids

    def read_floats(self, doc_ids: DocIds) -> Float64Array:
        """Return the lowest value of each document as a float, or NaN if it has none."""
        return kernels.read_words(self.table, self._float_addresses, doc_ids).view(np.float64)

    def read_all_ordinals(self, doc_ids: DocIds) -> tuple[Int64Array, Int64Array]:
        """Return `starts` and `ordinals`, where `doc_ids[i]` has `ordinals[starts[i] : starts[i + 1]]`."""
        return kernels.read_all_words(self.table, np.empty(0, np.int64), doc_ids)

    def read_slots(self, doc_ids: DocIds, descending: bool = False) -> Int64Array:
        """Return the slot of each document's lowest value, or of its highest if `descending`."""
        return kernels.read_slots(self.table, doc_ids, descending)

    def read_terms(self, slots: Int64Array) -> list[str | None]:
        """Return the term of each slot, or None for a missing value."""
        slot_bases = self._slot_bases
        indices = [bisect_right(slot_bases, slot) - 1 for slot in slots.tolist()]
        entries = [
            (index, slot - slot_bases[index] - 1) for index, slot in zip(indices, slots.tolist(), strict=True)
        ]
        term_entries = np.array([entry for entry in entries if entry[1] >= 0], np.int64).reshape(-1, 2)
        terms = iter(self._term_field.read_terms(term_entries))
        return [next(terms) if term_index >= 0 else None for _, term_index in entries]

    @property
    def has_all_ranks(self) -> bool:
        """Whether `read_sort_values` reads no term."""
        return self._all_ranks is not None

    def read_sort_values(self, doc_ids: DocIds, descending: bool) -> Int32Array:
        """Return values that ascend in the sort order, missing ones last. They are valid among `doc_ids`."""
        slots = self.read_slots(doc_ids, descending)
        values = self._get_ranks(lambda: np.unique(slots)).take(slots)
        if descending:
            return np.negative(values, out=values)
        values -= 1
        values &= kernels.MAX_RANK
        return values

    def compare_to_term(self, doc_ids: DocIds, term: str | None, descending: bool) -> Int32Array:
        """Return a negative, zero or positive number if a document sorts before, with or after `term`."""
        table = self._find_ordinals(term, term, True, True)
        comparisons = kernels.compare_to_range(self.table, table, doc_ids, descending)
        return comparisons - 2 if term is None else comparisons

    def count_docs_by_rank(self, doc_ids: DocIds) -> tuple[Int64Array, Int64Array]:
        """Return, in the order of the terms, the number of `doc_ids` that have each, and a slot of it."""
        counts = np.zeros(self._slot_count, np.int32)
        kernels.count_slots(self.table, doc_ids, counts)
        return kernels.sum_counts(counts, self._get_ranks(lambda: np.flatnonzero(counts)))

    def select_first(self, order: InsertionOrder, descending: bool, doc_ids: DocIds, k: int) -> DocIds:
        """Return the first `k` of `doc_ids`, by value and then in insertion `order`."""
        if (ranks := self._all_ranks) is None:
            if len(doc_ids) > k * len(self.table):
                candidates = [
                    kernels.select_first(order.table, self.table, NO_RANKS, descending, segment_doc_ids, k)
                    for segment_doc_ids in self._documents.split_by_segment(doc_ids)
                    if len(segment_doc_ids)
                ]
                doc_ids = np.sort(np.concatenate(candidates))
            ranks = self._get_ranks(lambda: np.unique(self.read_slots(doc_ids, descending)), descending, k)
        return kernels.select_first(order.table, self.table, ranks, descending, doc_ids, k)

    def find_first_docs(self, order: InsertionOrder, descending: bool, count: int) -> DocIds:
        """Return the first `count` documents in the order of `select_first`, including deleted ones."""
        cached_count = max(count, _MIN_CACHED_FIRST_DOCS)

        def select_in_segment(doc_base: int, max_doc: int) -> Int32Array:
            check_deadline()
            doc_ids = np.arange(doc_base, doc_base + max_doc, dtype=np.int32)
            first = kernels.select_first(order.table, self.table, NO_RANKS, descending, doc_ids, cached_count)
            return first - doc_base

        key = self._key, descending, cached_count
        candidates = [
            segment.get_cached(key, select_in_segment, doc_base, segment.max_doc)[:count] + doc_base
            for segment, doc_base in zip(self._documents.segments, self._documents.doc_bases, strict=False)
        ]
        return self.select_first(order, descending, np.sort(np.concatenate([NO_DOCS, *candidates])), count)

    @cached_property
    def _docs_by_ordinal(self) -> list[Int32Array]:
        return self._get_by_segment(read_docs_by_ordinal)

    @cached_property
    def _float_addresses(self) -> Int64Array:
        arrays = self._get_by_segment(read_floats, self._field.type)
        return np.array(list(map(get_array_address, arrays)), np.int64)

    def _get_by_segment[Value](self, read: Callable[..., Value], *arguments: object) -> list[Value]:
        return [
            segment.get_cached((self._key, read), read, self._term_field, index, *arguments)
            for index, segment in enumerate(self._documents.segments)
        ]

    def _get_ranks(
        self, list_slots: Callable[[], Int64Array], descending: bool = False, limit: int = kernels.MAX_RANK
    ) -> Int32Array:
        """Return ranks by slot that are valid at `list_slots()`. See `rank_slots` for the other parameters.

        Ranking every slot reads every term, which a commit must not cost. So only the requested slots are
        ranked, until those calls have together cost as much.
        """
        if self._all_ranks is not None:
            return self._all_ranks
        slots = list_slots()
        ranks_all = self._merged_term_count >= self._slot_count
        self._merged_term_count += _MERGE_OVERHEAD_TERMS + min(len(slots), limit)
        if ranks_all:
            slots, descending, limit = np.arange(self._slot_count), False, kernels.MAX_RANK
        ranks = np.empty(self._slot_count, np.int32)
        kernels.rank_slots(self.table, self._term_field.segment_terms, slots, descending, limit, ranks)
        if ranks_all:
            self._all_ranks = ranks
        return ranks

    def _find_ordinals(
        self, lower: str | None, upper: str | None, include_lower: bool, include_upper: bool
    ) -> Int64Array:
        """Return for each segment the start and stop ordinal of the terms from `lower` to `upper`."""
        table = np.empty((len(self.table), 2), np.int64)
        table[:, 0] = 0 if lower is None else self._count_terms_below(lower, not include_lower)
        table[:, 1] = (
            self.table["term_count"] if upper is None else self._count_terms_below(upper, include_upper)
        )
        return np.maximum.accumulate(table, axis=1) + 1

    def _count_terms_below(self, term: str, or_equal: bool) -> Int64Array:
        encoded_term = np.frombuffer(bytearray(encode_term(term)), np.uint8)
        return kernels.count_terms_below(self.table, self._term_field.segment_terms, encoded_term, or_equal)

    def _count_values(self, table: Int64Array) -> list[int]:
        """Return the numbers of live values below, inside and above the ordinals in `table`."""
        counts = [0, 0, 0]
        for (start, stop), segment, values in zip(
            table.tolist(), self._documents.segments, self._segment_values, strict=True
        ):
            bounds = np.array([1, start, stop, values.term_count + 1])
            starts = values.value_starts[bounds].astype(np.int64)
            if segment.deletions:
                starts -= segment.deletions.sort_values(self._key, values.read_ordinals).searchsorted(bounds)
            counts = [
                count + end - begin
                for count, (begin, end) in zip(counts, pairwise(starts.tolist()), strict=True)
            ]
        return counts
