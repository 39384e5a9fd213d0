"""The vector segments of a writer's next commit, and their merges."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent import futures
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lucenepy.errors import StorageError
from lucenepy.storage.codec.insertion_order import InsertionOrder
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.codec.vector_segment import VectorSegment, open_vector_segment
from lucenepy.storage.directory import commits
from lucenepy.storage.directory.commits import VectorSegmentMeta
from lucenepy.storage.writing.document_batch import VectorColumn
from lucenepy.storage.writing.threads import run_in_thread
from lucenepy.storage.writing.vector_index_builder import build_search_index
from lucenepy.storage.writing.vector_merge_policy import (
    MAX_DELETED_FRACTION,
    lacks_search_index,
    select_merge_by_size,
    select_vector_merges,
)
from lucenepy.storage.writing.vector_segment_writer import VectorSegmentWriter, merge_vector_segments

_logger = logging.getLogger("lucenepy")


class _Merge(NamedTuple):
    input_ids: set[str]
    future: futures.Future[list[VectorSegmentMeta]]  # its output, or nothing if no vector is live


class StagingVectors:
    """A commit adds one segment to each field that has new vectors. Older ones merge in the background.

    A deletion changes no vector segment. So that counting deleted vectors is rare, a segment's metadata has
    the last count (`deleted_count`), and the number of live documents in its range of keys at that time
    (`range_doc_count`). The documents that the range has lost since then bound the uncounted deletions.
    """

    def __init__(self, index_directory: Path, directory: Path, segments: Sequence[VectorSegmentMeta]) -> None:
        """Start from the published `segments`. New files are written to the private `directory`."""
        self._index_directory, self._directory = index_directory, directory
        self._segments = [segment.copy() for segment in segments]
        self._published_ids = _collect_ids(segments)
        self._writers: dict[str, VectorSegmentWriter] = {}
        self._merges: list[_Merge] = []
        self._unmergeable_ids: set[str] = set()  # of failed merges, which the next writer retries
        self._is_discarded = threading.Event()
        self._last_snapshot: Snapshot | None = None  # referenced so that its insertion keys are read once
        self.has_uncounted_deletions = False

    @property
    def is_merging(self) -> bool:
        return bool(self._merges)

    @property
    def has_finished_merge(self) -> bool:
        return any(merge.future.done() for merge in self._merges)

    def add_column(self, column: VectorColumn, first_key: int) -> None:
        """Add the vectors of a batch whose first document has the insertion key `first_key`."""
        if (writer := self._writers.get(column.field_name)) is None:
            self._directory.mkdir(exist_ok=True)
            writer = self._writers[column.field_name] = VectorSegmentWriter(
                self._directory, column.field_name, column.similarity, column.vectors.shape[1]
            )
        writer.add_vectors(first_key + column.rows, column.vectors)

    def open_segments(self) -> list[VectorSegment]:
        """Return the segments of all vectors so far."""
        self._flush_writers()
        for new_segments in self._list_new_segments():
            if inputs := select_merge_by_size(new_segments):
                self._replace_segments(_collect_ids(inputs), self._prepare_merge(inputs, None)())
        return list(map(self._open_segment, self._segments))

    def force_merge(self, open_staged_order: Callable[[], InsertionOrder]) -> None:
        """Leave one segment for each field, without deleted vectors. No merge may be running."""
        self._flush_writers()
        self._apply_finished_merges()
        for segments in self._group_by_field():
            order = open_staged_order()
            self._count_deletions(segments, order, is_exact=True)
            if len(segments) > 1 or segments[0]["deleted_count"] or lacks_search_index(segments):
                self._replace_segments(_collect_ids(segments), self._prepare_merge(segments, order)())

    def prepare_commit(self) -> list[VectorSegmentMeta]:
        """Link the new files into the index directory, and return the segments that the commit must list."""
        self._flush_writers()
        for new_segments in self._list_new_segments():
            if len(new_segments) > 1:
                self._replace_segments(_collect_ids(new_segments), self._prepare_merge(new_segments, None)())
        for new_segments in self._list_new_segments():
            try:
                if lacks_search_index(new_segments):
                    [segment] = new_segments
                    segment.update(run_in_thread(partial(self._add_search_index, segment)).result())
            except (RuntimeError, MemoryError) as error:  # from Faiss; a background merge tries again
                _logger.warning("an approximate index could not be built, so searches are exact: %s", error)
        self._apply_finished_merges()
        new_segments = [item for item in self._segments if item["segment_id"] not in self._published_ids]
        commits.link_files(commits.list_vector_files(new_segments), self._directory, self._index_directory)
        self._delete_files(new_segments)
        self._published_ids = _collect_ids(self._segments)
        return [segment.copy() for segment in self._segments]

    def start_merges(self) -> None:
        """Start the merges that are due. The latest commit must have all changes."""
        try:
            self._start_due_merges()
        except (StorageError, OSError) as error:
            _logger.warning(
                "a background merge of vectors could not start, and the index is intact: %s", error
            )

    def _start_due_merges(self) -> None:
        if self._segments and self.has_uncounted_deletions:
            self._count_deletions(self._segments, self._open_insertion_order(), is_exact=False)
        self.has_uncounted_deletions = False
        unavailable_ids = self._unmergeable_ids.union(*(merge.input_ids for merge in self._merges))
        for field_segments in self._group_by_field():
            for is_unavailable, segments in groupby(
                field_segments, lambda segment: segment["segment_id"] in unavailable_ids
            ):
                for inputs in () if is_unavailable else select_vector_merges(list(segments)):
                    merge_inputs = self._prepare_merge(inputs, self._open_insertion_order())
                    future = run_in_thread(partial(self._merge_and_index, merge_inputs))
                    self._merges.append(_Merge(_collect_ids(inputs), future))

    def wait_for_merges(self) -> None:
        futures.wait([merge.future for merge in self._merges])

    def _apply_finished_merges(self) -> None:
        for merge in [merge for merge in self._merges if merge.future.done()]:
            self._merges.remove(merge)
            self.has_uncounted_deletions = True  # those since the merge started
            try:
                self._replace_segments(merge.input_ids, merge.future.result())
            except (StorageError, OSError, RuntimeError, MemoryError) as error:
                self._unmergeable_ids |= merge.input_ids
                _logger.warning("a background merge of vectors failed, and the index is intact: %s", error)

    def discard(self, *, wait: bool) -> None:
        """Cancel the merges. The caller then removes the directory."""
        self._is_discarded.set()
        self._last_snapshot = None
        if wait:
            self.wait_for_merges()
        self._merges = []

    def _flush_writers(self) -> None:
        while self._writers:
            self._segments.append(self._writers.popitem()[1].finish_segment())

    def _group_by_field(self) -> list[list[VectorSegmentMeta]]:
        self._segments.sort(key=lambda segment: (segment["field"], segment["min_key"]))
        return [list(group) for _, group in groupby(self._segments, lambda segment: segment["field"])]

    def _list_new_segments(self) -> list[list[VectorSegmentMeta]]:
        """Return for each field the unpublished segments. They are newer than all of its published ones."""
        return [
            [segment for segment in segments if segment["segment_id"] not in self._published_ids]
            for segments in self._group_by_field()
        ]

    def _open_segment(self, segment: VectorSegmentMeta) -> VectorSegment:
        is_published = segment["segment_id"] in self._published_ids
        with commits.wrap_os_errors("read", self._index_directory):
            return open_vector_segment(self._index_directory if is_published else self._directory, segment)

    def _open_insertion_order(self) -> InsertionOrder:
        self._last_snapshot = Snapshot.open(self._index_directory, self._last_snapshot)
        return self._last_snapshot.insertion_order

    def _count_deletions(
        self, segments: Sequence[VectorSegmentMeta], order: InsertionOrder, *, is_exact: bool
    ) -> None:
        """Update `deleted_count`. Unless `is_exact`, skip the segments that cannot be due for a rewrite."""
        for segment in segments:
            doc_count = _count_docs_in_range(order, segment["min_key"], segment["max_key"])
            max_deleted_count = segment["deleted_count"] + segment["range_doc_count"] - doc_count
            if max_deleted_count > (0 if is_exact else MAX_DELETED_FRACTION * segment["count"]):
                doc_ids = order.find_live_doc_ids(self._open_segment(segment).keys)
                segment.update(deleted_count=int(np.count_nonzero(doc_ids < 0)), range_doc_count=doc_count)

    def _prepare_merge(
        self, inputs: Sequence[VectorSegmentMeta], order: InsertionOrder | None
    ) -> Callable[[], list[VectorSegmentMeta]]:
        """Return a function that merges `inputs`. It drops the vectors that are deleted in any `order`."""
        return partial(self._merge_segments, list(map(self._open_segment, inputs)), order)

    def _merge_segments(
        self, segments: list[VectorSegment], order: InsertionOrder | None
    ) -> list[VectorSegmentMeta]:
        live_masks = [
            order.find_live_doc_ids(segment.keys) >= 0 if order else np.ones(segment.count, np.bool_)
            for segment in segments
        ]
        if not any(map(np.any, live_masks)):
            return []
        self._directory.mkdir(exist_ok=True)
        output = merge_vector_segments(self._directory, segments, live_masks, self._check_cancelled)
        if order:
            output["range_doc_count"] = _count_docs_in_range(order, output["min_key"], output["max_key"])
        return [output]

    def _merge_and_index(
        self, merge_inputs: Callable[[], list[VectorSegmentMeta]]
    ) -> list[VectorSegmentMeta]:
        return [
            self._add_search_index(item) if lacks_search_index([item]) else item for item in merge_inputs()
        ]

    def _add_search_index(self, segment: VectorSegmentMeta) -> VectorSegmentMeta:
        return build_search_index(self._directory, segment, self._check_cancelled)

    def _check_cancelled(self) -> None:
        if self._is_discarded.is_set():
            raise futures.CancelledError

    def _replace_segments(self, input_ids: set[str], output: list[VectorSegmentMeta]) -> None:
        self._delete_files([segment for segment in self._segments if segment["segment_id"] in input_ids])
        self._segments = [item for item in self._segments if item["segment_id"] not in input_ids] + output

    def _delete_files(self, segments: Sequence[VectorSegmentMeta]) -> None:
        """Delete the private files of `segments`. A commit deletes the published ones."""
        for file_name in commits.list_vector_files(segments):
            with suppress(OSError):
                (self._directory / file_name).unlink()


def _collect_ids(segments: Sequence[VectorSegmentMeta]) -> set[str]:
    return {segment["segment_id"] for segment in segments}


def _count_docs_in_range(order: InsertionOrder, min_key: int, max_key: int) -> int:
    return order.count_live_below(max_key + 1) - order.count_live_below(min_key)
