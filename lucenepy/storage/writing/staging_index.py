"""The staging index: a private Tantivy index that receives a writer's uncommitted changes.

The staging directory starts as hard links to the files of the latest commit. Tantivy can commit there at
any time without affecting readers; only `publish` changes the index. Such a private commit is a
*checkpoint*. It is the only way to search uncommitted changes, and to drain Tantivy's queue, whose
capacity is 10,000 documents regardless of their size.
"""

import logging
import os
import shutil
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent import futures
from contextlib import suppress
from operator import methodcaller
from pathlib import Path

import numpy as np
import tantivy

from lucenepy.errors import StorageError
from lucenepy.storage import layout
from lucenepy.storage.codec.doc_id_space import DocIdSpace
from lucenepy.storage.codec.postings import TermField
from lucenepy.storage.codec.segment import Segment
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.directory import commits
from lucenepy.storage.directory.commits import Commit, IndexMeta, SegmentMeta
from lucenepy.storage.writing import live_docs, merge_policy
from lucenepy.storage.writing.document_batch import DocumentBatch
from lucenepy.storage.writing.segment_merge import SegmentMerge
from lucenepy.storage.writing.staging_vectors import StagingVectors
from lucenepy.storage.writing.tantivy_schema import FieldLayout, build_tantivy_schema, open_tantivy_index
from lucenepy.storage.writing.tantivy_writer import TantivyWriter, wrap_write_errors, write_meta
from lucenepy.util.arrays import Int32Array

_BULK_BYTES = 4 << 20  # operations are buffered up to this size, which then selects a bulk writer
_CHECKPOINT_BYTES = 512 << 20  # the limit on the size of Tantivy's queue
_BYTES_PER_DELETED_TERM = 100
_MAX_RUNNING_MERGES = 3  # more than one, so that a long merge does not block those of lower tiers

_logger = logging.getLogger("lucenepy")

type _Operation = Callable[[TantivyWriter], None]


class StagingIndex:
    """The unpublished changes to an index. The caller must have acquired the write lock.

    While a Tantivy writer is open, the staged meta.json omits the large segments, which excludes them from
    its merges. Each commit starts the merges of large segments that are due, and a later one publishes them.
    """

    def __init__(self, directory: Path, fields: Sequence[FieldLayout], base_commit: Commit | None) -> None:
        """Start from `base_commit`, or from an empty index if that is None."""
        self._index_directory = directory
        self._staging_directory = commits.choose_staging_directory(directory)
        self._remove_staging_directory = weakref.finalize(
            self, commits.remove_temporary_directory, self._staging_directory, os.getpid()
        )
        self._schema = _build_schema(fields, base_commit.meta if base_commit else {"schema": []})
        self._base_commit = base_commit
        # Each added document consumes an opstamp, so a commit's opstamp exceeds all its insertion keys.
        self._next_insertion_key: int = base_commit.meta["opstamp"] if base_commit else 0
        self._writer: TantivyWriter | None = None
        self._excluded_segments: list[SegmentMeta] = []
        self._mapped_segments: list[Segment] = []  # referenced so that their files are verified only once
        self._merges: list[SegmentMerge] = []
        self._unmergeable_segment_ids: set[str] = set()  # of failed merges, which the next writer retries
        vector_segments = base_commit.meta.get(commits.VECTORS_KEY, ()) if base_commit else ()
        self._vectors = StagingVectors(directory, self._staging_directory / "vectors", vector_segments)
        # The changes since the last checkpoint.
        self._pending_bytes = 0
        self._buffered_operations: list[_Operation] = []
        self._deleted_terms: defaultdict[str, list[str]] = defaultdict(list)

    @property
    def is_merging(self) -> bool:
        """Whether there are unpublished merges, or an open Tantivy writer, whose threads may be merging."""
        return self._writer is not None or bool(self._merges) or self._vectors.is_merging

    @property
    def has_finished_merge(self) -> bool:
        return any(merge.future.done() for merge in self._merges) or self._vectors.has_finished_merge

    def extend_schema(self, fields: Sequence[FieldLayout]) -> None:
        """Switch to `fields`, which include the current ones. Existing segments are not rewritten."""
        if self._writer:
            self._flush_and_close_writer()
        with wrap_write_errors(self._index_directory):
            self._ensure_staging_directory()
            meta = self._read_meta()
            schema = _build_schema(fields, meta)
            # tantivy-py serializes a schema only by creating an index.
            scratch_directory = self._staging_directory / "schema"
            scratch_directory.mkdir()
            open_tantivy_index(scratch_directory, schema)
            self._write_meta(meta | {"schema": commits.read_meta(scratch_directory)["schema"]})
            shutil.rmtree(scratch_directory)
            self._schema = schema

    def add_batch(self, batch: DocumentBatch) -> None:
        batch.set_insertion_keys(self._next_insertion_key)
        for column in batch.vector_columns:
            with wrap_write_errors(self._index_directory):
                self._ensure_staging_directory()
                self._vectors.add_column(column, self._next_insertion_key)
        self._next_insertion_key += len(batch)
        self._buffer_operation(methodcaller("add_batch", batch), batch.estimated_bytes)

    def delete_terms(self, field_name: str, terms: Sequence[str]) -> None:
        """Delete the documents added so far that contain any of `terms`."""
        tantivy_field = layout.get_terms_field_name(field_name)
        self._deleted_terms[tantivy_field] += terms
        self._vectors.has_uncounted_deletions = True
        operation = methodcaller("delete_terms", tantivy_field, list(map(layout.escape_term, terms)))
        self._buffer_operation(operation, _BYTES_PER_DELETED_TERM * len(terms))

    def open_snapshot(self) -> Snapshot:
        """Return a snapshot that includes all changes so far."""
        self._flush_and_close_writer()
        with wrap_write_errors(self._index_directory):
            vector_segments = self._vectors.open_segments()
        return Snapshot.open(self._staging_directory, None, vector_segments)

    def delete_documents(self, current_snapshot: Snapshot, doc_ids: Int32Array) -> None:
        """Delete `doc_ids` of `current_snapshot`, which must include all changes so far."""
        self._flush_and_close_writer()
        self._vectors.has_uncounted_deletions = True
        with wrap_write_errors(self._index_directory):
            meta = self._read_meta()
            opstamp = meta["opstamp"] + 1
            segments = live_docs.delete_docs(
                self._staging_directory, meta["segments"], current_snapshot.documents, doc_ids, opstamp
            )
            self._write_meta(meta | {"segments": segments, "opstamp": opstamp})

    def force_merge(self) -> None:
        """Merge all segments into one, which drops the deleted documents."""
        self.wait_for_merges()
        with wrap_write_errors(self._index_directory):
            self._apply_finished_merges()
            meta = self._read_meta()
            segments = meta["segments"]
            live_count = sum(map(live_docs.count_live_docs, segments))
            if live_count and [segment["max_doc"] for segment in segments] != [live_count]:
                self._verify_checksums(segments)
                merge = SegmentMerge(self._staging_directory, self._schema, meta)
                self._replace_segments(segments, merge.replace_inputs(segments))
            self._vectors.force_merge(lambda: Snapshot.open(self._staging_directory).insertion_order)

    def wait_for_merges(self) -> None:
        """Write all changes, and wait for the running merges, so that `publish` includes their results."""
        self._flush_and_close_writer()
        futures.wait([merge.future for merge in self._merges])
        self._vectors.wait_for_merges()

    def publish(
        self, manifest: str | bytes, previous_commit: Commit | None, has_vector_fields: bool
    ) -> Commit:
        """Commit all changes to the index. `manifest` is an existing file's name, or new content."""
        with wrap_write_errors(self._index_directory):
            self._write_checkpoint()
            self._apply_finished_merges()
            vectors_meta = {commits.VECTORS_KEY: self._vectors.prepare_commit()} if has_vector_fields else {}
            if isinstance(manifest, bytes):
                manifest = commits.write_manifest(self._index_directory, self._staging_directory, manifest)
            commit = commits.publish_commit(
                self._index_directory,
                self._staging_directory,
                lambda: self._read_full_meta() | vectors_meta,
                manifest,
                previous_commit,
            )
        self._start_merges()
        self._vectors.start_merges()
        return commit

    def discard(self, *, wait: bool = True) -> None:
        """Remove the staging directory. If `wait` is false, Tantivy's threads finish in the background."""
        writer, self._writer, self._mapped_segments, self._buffered_operations = self._writer, None, [], []
        merges, self._merges = self._merges, []
        try:
            self._vectors.discard(wait=wait)
            if wait:
                futures.wait([merge.future for merge in merges])
            if writer:
                # Errors are irrelevant, since the writer's output is discarded.
                with suppress(StorageError), wrap_write_errors(self._index_directory):
                    writer.close(wait=wait)
        finally:
            self._remove_staging_directory()

    def _start_merges(self) -> None:
        """Start the merges of large segments that are due. No change is lost if that fails."""
        directory = self._staging_directory
        unavailable_ids = self._unmergeable_segment_ids.union(*(merge.segment_ids for merge in self._merges))
        try:
            with wrap_write_errors(self._index_directory):
                candidates = [
                    segment
                    for segment in self._list_large_segments()
                    if segment["segment_id"] not in unavailable_ids
                ]
                max_count = _MAX_RUNNING_MERGES - len(self._merges)
                for segments in merge_policy.select_merges(directory, candidates)[:max_count]:
                    meta = self._read_meta() | {"segments": segments}
                    self._merges.append(SegmentMerge(directory, self._schema, meta))
        except StorageError as error:
            _logger.warning("a background merge could not start, and the index is intact: %s", error)

    def _apply_finished_merges(self) -> None:
        """Replace the inputs of finished merges by their outputs. Requires a checkpoint of all deletions."""
        for merge in [merge for merge in self._merges if merge.future.done()]:
            self._merges.remove(merge)
            try:
                with wrap_write_errors(self._index_directory):
                    current = self._excluded_segments if self._writer else self._read_meta()["segments"]
                    segments = merge.replace_inputs(current)
            except StorageError as error:
                self._unmergeable_segment_ids |= merge.segment_ids
                _logger.warning("a background merge failed, and the index is intact: %s", error)
            else:
                self._replace_segments(current, segments)
                self._mapped_segments = []

    def _list_large_segments(self) -> list[SegmentMeta]:
        if self._writer:
            return self._excluded_segments
        return merge_policy.select_large_segments(self._staging_directory, self._read_meta()["segments"])

    def _replace_segments(self, old_segments: list[SegmentMeta], segments: list[SegmentMeta]) -> None:
        """Replace `old_segments`, which are all that no Tantivy writer has open, and delete unused files."""
        if self._writer:
            self._excluded_segments = segments
        else:
            self._write_meta(self._read_meta() | {"segments": segments})
        old_files = set(commits.list_segment_files(old_segments))
        for file_name in old_files.difference(commits.list_segment_files(segments)):
            with suppress(OSError):
                (self._staging_directory / file_name).unlink()

    def _flush_and_close_writer(self) -> None:
        with wrap_write_errors(self._index_directory):
            self._write_checkpoint()
            self._close_writer()

    def _buffer_operation(self, operation: _Operation, estimated_bytes: int) -> None:
        self._buffered_operations.append(operation)
        self._pending_bytes += estimated_bytes
        if self._pending_bytes >= _BULK_BYTES:
            with wrap_write_errors(self._index_directory):
                self._flush_operations(is_bulk=True)
                if self._pending_bytes >= _CHECKPOINT_BYTES:
                    self._write_checkpoint()
                    self._apply_finished_merges()
                    self._start_merges()  # so that a long load does not leave all merging to its commit

    def _flush_operations(self, *, is_bulk: bool) -> TantivyWriter:
        """Apply the buffered operations to a writer in the mode `is_bulk`, and return that writer."""
        self._ensure_staging_directory()
        if self._writer and self._writer.is_bulk != is_bulk:
            self._close_writer()
        if self._writer is None:
            self._writer = self._open_writer(is_bulk=is_bulk)
        operations, self._buffered_operations = self._buffered_operations, []
        for operation in operations:
            operation(self._writer)
        return self._writer

    def _write_checkpoint(self) -> None:
        self._ensure_staging_directory()
        if not self._pending_bytes:
            return
        opstamp = self._flush_operations(is_bulk=self._pending_bytes >= _BULK_BYTES).commit()
        if self._excluded_segments and self._deleted_terms:
            self._delete_from_excluded_segments(opstamp)
        self._pending_bytes = 0
        self._deleted_terms.clear()
        # The excluded segments can change only when a writer is opened.
        segments = self._read_full_meta()["segments"]
        if merge_policy.select_large_segments(self._staging_directory, segments) != self._excluded_segments:
            self._close_writer()

    def _delete_from_excluded_segments(self, opstamp: int) -> None:
        """Apply the pending term deletions to the segments that are hidden from the Tantivy writer."""
        directory = self._staging_directory
        self._mapped_segments = [Segment(directory, segment) for segment in self._excluded_segments]
        documents = DocIdSpace(self._mapped_segments)
        field_names = [field["name"] for field in self._read_meta()["schema"]]
        doc_id_arrays = []
        for field_name, terms in self._deleted_terms.items():
            field = TermField(documents, field_names.index(field_name), has_positions=False)
            doc_id_arrays += [field.get_postings(term).read()[0] for term in terms]
        doc_ids = np.concatenate(doc_id_arrays)
        segments = live_docs.delete_docs(directory, self._excluded_segments, documents, doc_ids, opstamp)
        self._replace_segments(self._excluded_segments, segments)

    def _open_writer(self, *, is_bulk: bool) -> TantivyWriter:
        meta, large_segments = self._read_meta(), self._list_large_segments()
        small_segments = [segment for segment in meta["segments"] if segment not in large_segments]
        self._verify_checksums(small_segments)
        meta["segments"] = small_segments
        writer = TantivyWriter(self._staging_directory, self._schema, meta, is_bulk=is_bulk)
        self._excluded_segments = large_segments
        return writer

    def _close_writer(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer.close()
            meta = self._read_full_meta()
            self._write_meta(meta)
            self._excluded_segments = []
            commits.delete_unused_files(self._staging_directory, commits.list_segment_files(meta["segments"]))

    def _ensure_staging_directory(self) -> None:
        if self._staging_directory.exists():
            return
        commits.create_staging_directory(self._index_directory, self._staging_directory)
        if self._base_commit:
            for file_name in commits.list_segment_files(self._base_commit.meta["segments"]):
                commits.open_segment_file(self._index_directory, file_name)  # raises if missing or truncated
                commits.link_files([file_name], self._index_directory, self._staging_directory)
            meta = self._base_commit.meta
            self._write_meta({key: value for key, value in meta.items() if key != commits.VECTORS_KEY})
        else:
            open_tantivy_index(self._staging_directory, self._schema)

    def _verify_checksums(self, segments: Iterable[SegmentMeta]) -> None:
        """Verify published files. Tantivy does not, so a merge would give corrupt data a valid checksum."""
        for file_name in commits.list_segment_files(segments):
            if (self._index_directory / file_name).exists():
                _ = commits.open_segment_file(self._index_directory, file_name).body

    def _read_meta(self) -> IndexMeta:
        return commits.read_meta(self._staging_directory)

    def _read_full_meta(self) -> IndexMeta:
        """Return the staged meta.json with the excluded segments restored."""
        meta = self._read_meta()
        return meta | {"segments": self._excluded_segments + meta["segments"]}

    def _write_meta(self, meta: IndexMeta) -> None:
        write_meta(self._staging_directory, meta)


def _build_schema(fields: Sequence[FieldLayout], meta: IndexMeta) -> tantivy.Schema:
    """Return the schema of `fields`. Those of `meta` keep their numbers, by which segments refer to them."""
    numbers = {field["name"]: number for number, field in enumerate(meta["schema"])}
    return build_tantivy_schema(
        sorted(fields, key=lambda field: numbers.get(layout.get_terms_field_name(field.name), len(numbers)))
    )
