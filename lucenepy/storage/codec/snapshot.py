"""A point-in-time view of one commit. Its files are mapped, so later commits and merges do not affect it."""

import json
import weakref
from bisect import bisect_right
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from lucenepy.errors import ClosedError, CorruptIndexError, LucenepyError, StorageError
from lucenepy.storage import layout
from lucenepy.storage.codec.doc_id_space import DocIdSpace
from lucenepy.storage.codec.insertion_order import SHARD_SHIFT, InsertionOrder
from lucenepy.storage.codec.postings import TermField
from lucenepy.storage.codec.segment import Segment
from lucenepy.storage.codec.vector_segment import VectorSegment, open_vector_segment
from lucenepy.storage.directory.commits import META_FILE_NAME, VECTORS_KEY
from lucenepy.storage.directory.file_system import retry_sharing_violations
from lucenepy.util.arrays import Int32Array
from lucenepy.util.cache import BoundedCache

_HAS_POSITIONS_BY_INDEX_OPTION = {"basic": False, "position": True}


class _FieldInfo(NamedTuple):
    number: int
    has_positions: bool


class _ShardFields(NamedTuple):
    infos: Mapping[str, _FieldInfo]  # by Tantivy field
    schema_numbers: Mapping[str, int] | None  # by field; None if they are those of the searcher's schema


_MISSING_FIELD = _FieldInfo(-1, has_positions=False)


class Snapshot:
    """The segments of one commit, or of one commit of each of several shards.

    `close` only drops references. Every reader of mapped bytes also references the segments, so a search
    in another thread finishes safely, and the files are unmapped when it ends.
    """

    def __init__(
        self,
        shard_segments: Sequence[Sequence[Segment]],
        field_infos: Mapping[str, _FieldInfo],
        meta: Mapping[str, Any],
        name: str,
        shard_vector_segments: Sequence[Sequence[VectorSegment]] = (),
    ) -> None:
        self._documents: DocIdSpace | None = DocIdSpace(
            [segment for segments in shard_segments for segment in segments]
        )
        self._shard_segments = shard_segments
        self._shard_vector_segments = shard_vector_segments
        self._unions: weakref.WeakSet[Snapshot] = weakref.WeakSet()  # closed together with this snapshot
        self._shard_fields = [_ShardFields(field_infos, None)] * len(shard_segments)
        self.name = name
        self.commit_payload: str | None = meta.get("payload")
        self.opstamp: int = meta.get("opstamp", 0)
        self.max_doc, self.live_count = self._documents.max_doc, self._documents.live_count
        self.cache: dict[Hashable, Any] = {}  # values computed from this commit; cleared by `close`

    @classmethod
    def open(
        cls,
        directory: str | PathLike[str],
        previous: Snapshot | None = None,
        staged_vector_segments: Sequence[VectorSegment] = (),
    ) -> Snapshot:
        """Map the latest commit in `directory`, retrying if a concurrent merge deletes its segments.

        The files that it shares with `previous`, an earlier commit in `directory`, are not opened again.
        A staging directory does not list its vector segments, so they are passed as `staged_vector_segments`.
        """
        previous_segments = {
            segment.meta["segment_id"]: segment
            for segments in (previous._shard_segments if previous else ())
            for segment in segments
        }
        meta_path = Path(directory) / META_FILE_NAME
        failed_content = None
        while True:
            content = None
            try:
                content = retry_sharing_violations(meta_path.read_bytes)
                meta = json.loads(content)
                segments = [
                    _open_segment(meta_path.parent, segment_meta, previous_segments)
                    for segment_meta in meta["segments"]
                ]
                field_infos = _read_field_infos(meta["schema"], segments)
                vector_segments = [
                    open_vector_segment(meta_path.parent, item) for item in meta.get(VECTORS_KEY, ())
                ] or staged_vector_segments
                return cls([segments], field_infos, meta, str(meta_path.parent), [vector_segments])
            except FileNotFoundError as error:
                if content == failed_content:  # otherwise a merge may have replaced the segment
                    raise CorruptIndexError(f"{error.filename} is missing") from None
                failed_content = content
            except OSError as error:
                raise StorageError(f"cannot read {error.filename or directory}: {error.strerror}") from error
            except LucenepyError:
                raise
            except (ValueError, KeyError, TypeError, AttributeError) as error:
                raise CorruptIndexError(f"{meta_path} is corrupt: {error}") from None

    @classmethod
    def from_shards(cls, shards: Sequence[Snapshot], schema_numbers: Sequence[Mapping[str, int]]) -> Snapshot:
        """Return a snapshot of the documents of all `shards`, as if they had been added in that order.

        `schema_numbers` has the number of each field in the schema of each shard.
        """
        name = ", ".join(shard.name for shard in shards)
        vector_segments = [segments for shard in shards for segments in shard._shard_vector_segments]
        shard_segments = [segments for shard in shards for segments in shard._get_shard_segments()]
        union_snapshot = cls(shard_segments, {}, {}, name, vector_segments)
        union_snapshot._shard_fields = [
            _ShardFields(fields.infos, fields.schema_numbers or numbers)
            for shard, numbers in zip(shards, schema_numbers, strict=True)
            for fields in shard._shard_fields
        ]
        for shard in shards:
            shard._unions.add(union_snapshot)
        return union_snapshot

    def close(self) -> None:
        self._documents, self._shard_segments, self._shard_vector_segments = None, (), ()
        self.cache.clear()
        for union_snapshot in list(self._unions):
            union_snapshot.close()

    @property
    def documents(self) -> DocIdSpace:
        if (documents := self._documents) is None:
            raise ClosedError(f"the index at {self.name}, or this searcher of it, is closed")
        return documents

    def get_field(self, name: str) -> TermField:
        """Return the Tantivy field `name`, as `layout` names it. It is empty in a shard that lacks it."""
        term_field: TermField | None = self.cache.get((TermField, name))
        if term_field is None:
            infos = [fields.infos.get(name, _MISSING_FIELD) for fields in self._list_segment_fields()]
            numbers, has_positions = (
                [info.number for info in infos],
                any(info.has_positions for info in infos),
            )
            term_field = self.cache_value(
                (TermField, name), TermField(self.documents, numbers, has_positions)
            )
        return term_field

    def list_schema_numbers(self, field_name: str, number: int) -> list[int]:
        """Return for each segment a field's number, or -1. `number` is that in the searcher's schema."""
        return [
            number if fields.schema_numbers is None else fields.schema_numbers.get(field_name, -1)
            for fields in self._list_segment_fields()
        ]

    def cache_value(self, key: Hashable, value: Any) -> Any:
        """Cache `value`, unless another thread has closed the snapshot in the meantime, and return it."""
        self.cache[key] = value
        if self._documents is None:
            self.cache.clear()
        return value

    def get_bounded_cache(self, key: Hashable, capacity: int) -> BoundedCache[Any, Any]:
        """Return the BoundedCache under `key`, which the first call creates with `capacity`."""
        cache: BoundedCache[Any, Any] | None = self.cache.get(key)
        return self.cache_value(key, BoundedCache(capacity)) if cache is None else cache

    @property
    def insertion_order(self) -> InsertionOrder:
        order: InsertionOrder | None = self.cache.get(InsertionOrder)
        if order is None:
            shard_numbers = [
                number for number, segments in enumerate(self._get_shard_segments()) for _ in segments
            ]
            order = InsertionOrder(self.get_field(layout.NUMBERS_FIELD), shard_numbers)
            self.cache_value(InsertionOrder, order)
        return order

    @cached_property
    def doc_ids_by_number(self) -> Int32Array:
        """The live doc ids in insertion order, so indexed by doc number. It reads every document's key."""
        return self.insertion_order.sort_live_docs()

    @property
    def doc_numbers(self) -> Int32Array:
        return self.insertion_order.doc_numbers

    def read_short_fields(self, doc_id: int) -> bytes:
        """Return the encoded short stored fields of a document."""
        segment, local_doc_id = self._resolve_doc_id(doc_id)
        return segment.stored_fields_reader.read_short_fields(local_doc_id)

    def read_large_texts(self, doc_id: int) -> list[str]:
        """Return the large stored texts of a document."""
        segment, local_doc_id = self._resolve_doc_id(doc_id)
        return segment.stored_fields_reader.read_large_texts(local_doc_id)

    def list_vector_segments(self, field_name: str | None = None) -> list[tuple[VectorSegment, int]]:
        """Return the vector segments of one field or of all, each with its shard's first insertion key."""
        shard_vector_segments = self._shard_vector_segments
        _ = self.documents  # raises ClosedError if `close` had already dropped the segments
        return [
            (segment, shard_number << SHARD_SHIFT)
            for shard_number, segments in enumerate(shard_vector_segments)
            for segment in segments
            if field_name in (None, segment.field_name)
        ]

    def read_vector(self, doc_id: int, field_name: str) -> list[float] | None:
        """Return the vector of a document, or None if it has none."""
        key = self.insertion_order.read_keys(np.array([doc_id], np.int32)).item()
        for segment, key_base in self.list_vector_segments(field_name):
            if (vector := segment.find_vector(key - key_base)) is not None:
                return list(vector.tolist())
        return None

    def verify(self) -> None:
        """Verify the checksum of every file, even if it was verified before."""
        for segment in self.documents.segments:
            for file in segment.files:
                file.verify()
        for vector_segment, _ in self.list_vector_segments():
            for file in vector_segment.files:
                file.verify()

    def _get_shard_segments(self) -> Sequence[Sequence[Segment]]:
        shard_segments = self._shard_segments
        _ = self.documents  # raises ClosedError if `close` had already dropped the segments
        return shard_segments

    def _list_segment_fields(self) -> list[_ShardFields]:
        shards = zip(self._shard_fields, self._get_shard_segments(), strict=True)
        return [fields for fields, segments in shards for _ in segments]

    def _resolve_doc_id(self, doc_id: int) -> tuple[Segment, int]:
        documents = self.documents
        segment_index = bisect_right(documents.doc_bases, doc_id) - 1
        return documents.segments[segment_index], doc_id - documents.doc_bases[segment_index]


def _open_segment(
    directory: Path, segment_meta: Mapping[str, Any], previous_segments: Mapping[str, Segment]
) -> Segment:
    previous = previous_segments.get(segment_meta["segment_id"])
    if previous and previous.meta == segment_meta:
        return previous
    return Segment(directory, segment_meta, previous)


def _read_field_infos(schema: list[dict[str, Any]], segments: list[Segment]) -> dict[str, _FieldInfo]:
    """Return the indexed fields of Tantivy's `schema`, and validate them against `segments`."""
    field_infos = {
        field["name"]: _FieldInfo(
            number, _HAS_POSITIONS_BY_INDEX_OPTION[field["options"]["indexing"]["record"]]
        )
        for number, field in enumerate(schema)
        if "indexing" in field["options"]
    }
    field_numbers = [field_info.number for field_info in field_infos.values()]
    for segment in segments:
        segment_numbers = sorted(segment.norms_file.field_slices)
        if segment_numbers != field_numbers[: len(segment_numbers)]:  # later fields may have been added
            raise ValueError(f"its schema does not match the fields of segment {segment.name}")
    return field_infos
