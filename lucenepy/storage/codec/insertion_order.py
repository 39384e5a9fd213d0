"""The order in which documents were added, which breaks ties in every ranking.

A document's insertion key is greater than that of every document added before it, and survives merges. Keys
are stored by segment, so no commit renumbers them.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lucenepy.storage import layout
from lucenepy.storage.codec.columns import PackedArray, find_segment, read_packed
from lucenepy.storage.codec.intrinsics import read_u8, to_int64
from lucenepy.storage.codec.postings import TermField
from lucenepy.util.arrays import DocIds, Int32Array, Int64Array, Record
from lucenepy.util.jit import kernel, leaf

SHARD_SHIFT = 48  # the bits of an insertion key from this one upwards contain the shard's number
_LOOKUP_COST = 200  # of computing one document number, relative to numbering all documents at once

SEGMENT = np.dtype(
    [
        ("doc_base", np.int64),
        ("max_doc", np.int64),
        ("live_bits_address", np.int64),  # 0 if no document is deleted
        ("keys_address", np.int64),  # a PackedArray of each document's insertion key minus `min_key`
        ("keys_width", np.int64),
        ("min_key", np.int64),
    ]
)


@leaf
def is_live(segment: Record, local_doc_id: int) -> bool:
    address = segment.live_bits_address
    return bool(address == 0 or read_u8(address + (local_doc_id >> 3)) >> (local_doc_id & 7) & 1)


@leaf
def read_insertion_key(segment: Record, local_doc_id: int) -> int:
    return to_int64(segment.min_key + read_packed(segment.keys_address, segment.keys_width, local_doc_id))


class SegmentKeys:
    """The insertion keys of one segment, including those of deleted documents."""

    def __init__(self, numbers_field: TermField, segment_index: int) -> None:
        field = numbers_field.select_segment(segment_index)
        keys = field.read_number_column(layout.ORDER_HIGH_COLUMN) << layout.ORDER_LOW_BITS
        keys |= field.read_number_column(layout.ORDER_LOW_COLUMN)
        self.min_key, self.max_key = int(keys.min()), int(keys.max())
        self.offsets = PackedArray(keys - self.min_key)

    @cached_property
    def sorted_doc_ids(self) -> Int32Array:
        """The local doc ids in insertion order."""
        return np.argsort(self.offsets.values, kind="stable").astype(np.int32)

    @cached_property
    def sorted_offsets(self) -> NDArray[np.integer]:
        return self.offsets.values[self.sorted_doc_ids]

    def count_below(self, offset: int) -> int:
        """Return the number of documents whose key is less than `min_key + offset`."""
        if not 0 < offset <= self.max_key - self.min_key:
            return 0 if offset <= 0 else len(self.offsets.values)
        return bisect_left(self.sorted_doc_ids, offset, key=self.offsets.values.item)


class InsertionOrder:
    """The insertion keys of a snapshot. `table` has a SEGMENT record for each segment."""

    def __init__(self, numbers_field: TermField, shard_numbers: Sequence[int]) -> None:
        self._documents = documents = numbers_field.documents
        self.segment_keys = [
            segment.get_cached(SegmentKeys, SegmentKeys, numbers_field, index)
            for index, segment in enumerate(documents.segments)
        ]
        self.table = np.array(
            [
                (
                    doc_base,
                    segment.max_doc,
                    segment.deletions.live_bits_address if segment.deletions else 0,
                    keys.offsets.address,
                    keys.offsets.width,
                    keys.min_key + (shard_number << SHARD_SHIFT),
                )
                for segment, doc_base, keys, shard_number in zip(
                    documents.segments, documents.doc_bases, self.segment_keys, shard_numbers, strict=False
                )
            ],
            SEGMENT,
        )
        self._min_keys: list[int] = self.table["min_key"].tolist()
        self._lookup_count = 0

    def read_keys(self, doc_ids: Int32Array) -> Int64Array:
        """Return the insertion keys of `doc_ids`, which may be in any order."""
        return _read_keys(self.table, doc_ids)

    def sort_live_docs(self) -> Int32Array:
        """Return the live doc ids in insertion order. It reads every document's key."""
        doc_ids = np.flatnonzero(self._documents.live_docs).astype(np.int32)
        return doc_ids[np.argsort(self.read_keys(doc_ids), kind="stable")]

    @cached_property
    def doc_numbers(self) -> Int32Array:
        """The doc number of each doc id: its index in insertion order, or -1 if it is deleted."""
        numbers = np.full(self._documents.max_doc, -1, np.int32)
        numbers[self.sort_live_docs()] = np.arange(self._documents.live_count, dtype=np.int32)
        return numbers

    def read_doc_numbers(self, doc_ids: Int32Array) -> Int32Array:
        """Return for each of the live `doc_ids` the count of live documents that were added before it.

        All documents are numbered only once the separate lookups have together cost as much.
        """
        self._lookup_count += len(doc_ids)
        if self._lookup_count * _LOOKUP_COST > self._documents.max_doc:
            return self.doc_numbers[doc_ids]
        return np.array(list(map(self.count_live_below, self.read_keys(doc_ids).tolist())), np.int32)

    def get_doc_number(self, doc_id: int) -> int:
        return int(self.read_doc_numbers(np.array([doc_id], np.int32))[0])

    def count_live_below(self, key: int) -> int:
        """Return the number of live documents whose insertion key is less than `key`."""
        doc_number = 0
        for segment, keys, min_key in zip(
            self._documents.segments, self.segment_keys, self._min_keys, strict=True
        ):
            if key - min_key > keys.max_key - keys.min_key:
                doc_number += segment.live_count
            elif key > min_key:
                offsets = keys.offsets.values
                doc_number += keys.count_below(key - min_key)
                if segment.deletions:
                    deleted_offsets = segment.deletions.sort_values(SegmentKeys, offsets.take)
                    doc_number -= int(deleted_offsets.searchsorted(offsets.dtype.type(key - min_key)))
        return doc_number

    def find_doc_id(self, key: int) -> int | None:
        """Return the doc id that has the insertion `key`, even if it is deleted, or None."""
        for doc_base, keys, min_key in self._iterate_segments():
            if 0 <= key - min_key <= keys.max_key - keys.min_key:
                local_doc_id = keys.sorted_doc_ids.item(keys.count_below(key - min_key))
                if keys.offsets.values.item(local_doc_id) == key - min_key:
                    return int(doc_base + local_doc_id)
        return None

    def find_live_doc_ids(self, sorted_keys: Int64Array) -> Int32Array:
        """Return the doc id of each of `sorted_keys`, or -1 if no live document has that key."""
        doc_ids = np.full(len(sorted_keys), -1, np.int32)
        for (doc_base, keys, min_key), segment in zip(
            self._iterate_segments(), self._documents.segments, strict=True
        ):
            start, stop = sorted_keys.searchsorted([min_key, min_key + keys.max_key - keys.min_key + 1])
            if start == stop:
                continue
            offsets = (sorted_keys[start:stop] - min_key).astype(keys.sorted_offsets.dtype)
            indices = keys.sorted_offsets.searchsorted(offsets)
            local_doc_ids = keys.sorted_doc_ids[indices]
            is_found = keys.sorted_offsets[indices] == offsets
            if segment.deletions:
                is_found &= segment.live_docs[local_doc_ids]
            np.copyto(doc_ids[start:stop], local_doc_ids + doc_base, where=is_found)
        return doc_ids

    def find_first_docs(self, count: int) -> DocIds:
        """Return at least the first `count` documents, including deleted ones, in unspecified order."""
        stop_key = min(
            (
                min_key + keys.offsets.values.item(keys.sorted_doc_ids[count])
                for _, keys, min_key in self._iterate_segments()
                if count < len(keys.offsets.values)
            ),
            default=2**63,
        )
        doc_id_arrays = [
            keys.sorted_doc_ids[: keys.count_below(stop_key - min_key)] + doc_base
            for doc_base, keys, min_key in self._iterate_segments()
            if min_key < stop_key
        ]
        return np.concatenate([np.empty(0, np.int32), *doc_id_arrays])

    def _iterate_segments(self) -> Iterator[tuple[int, SegmentKeys, int]]:
        return zip(self._documents.doc_bases, self.segment_keys, self._min_keys, strict=False)


@kernel
def remove_deleted(table: NDArray[np.void], doc_ids: DocIds) -> DocIds:
    """Return the live `doc_ids`. The records of `table` start with the first three fields of SEGMENT."""
    live_doc_ids = np.empty(len(doc_ids), np.int32)
    index = live_count = 0
    for doc_id in doc_ids:
        while doc_id >= table[index].doc_base + table[index].max_doc:
            index += 1
        live_doc_ids[live_count] = doc_id
        live_count += is_live(table[index], doc_id - table[index].doc_base)
    return live_doc_ids[:live_count]


@kernel
def _read_keys(table: NDArray[np.void], doc_ids: Int32Array) -> Int64Array:
    keys = np.empty(len(doc_ids), np.int64)
    index = 0
    for row in range(len(doc_ids)):
        doc_id = to_int64(doc_ids[row])
        if not 0 <= doc_id - table[index].doc_base < table[index].max_doc:
            index = find_segment(table, doc_id)
        keys[row] = read_insertion_key(table[index], doc_id - table[index].doc_base)
    return keys
