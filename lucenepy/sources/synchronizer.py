"""One run of `index_files`: writes the changed files, deletes stale documents and updates the sync state."""

import itertools
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lucenepy.display.text import format_count
from lucenepy.errors import DocumentError, SourceError
from lucenepy.index.index import Index
from lucenepy.index.sync_state import FileState, MetadataState, SyncState, list_indexed_ids, write_sync_state
from lucenepy.index.writing.document_validator import Document
from lucenepy.index.writing.writer import IndexWriter
from lucenepy.search.queries.multi_term import TermInSetQuery
from lucenepy.sources.chunks import validate_chunk_options
from lucenepy.sources.directories import FileListing
from lucenepy.sources.document_reader import iterate_file_documents
from lucenepy.sources.fields import RecordMapper, list_dynamic_names
from lucenepy.sources.formats import FileReader, format_path, make_source_error
from lucenepy.sources.invalid_rows import ReadFailures
from lucenepy.sources.metadata import MetadataJoin
from lucenepy.sources.moves import RemovalPlan, compute_digest, may_be_renamed
from lucenepy.sources.records import Notice
from lucenepy.sources.sync_report import SyncReport

type ProgressCallback = Callable[[int, int], object]

# A file modified less than this long ago may be modified again without a change in its timestamps.
_TIMESTAMP_RESOLUTION_NS = 2_000_000_000
_DELETE_BY_QUERY_THRESHOLD = 2000  # deleting by query is cheaper per id, but waits for the writer
_DELETE_BATCH_SIZE = 500_000
_MAX_FORMER_PATHS = 10


class ReadOptions(NamedTuple):
    """The settings of a run, named as in FileState. None keeps the setting of earlier runs."""

    encoding: str | None
    paragraphs: bool | None
    strip_boilerplate: bool | None
    chunk_size: int | None = None  # 0 for no chunks
    chunk_overlap: int | None = None

    def with_chunks(self, size: int | None, overlap: int | None) -> ReadOptions:
        """Validate and add the chunk options. Whole books, paragraphs and chunks replace each other."""
        size, overlap = validate_chunk_options(self.paragraphs, size, overlap)
        if not size and self.paragraphs is None:
            return self
        return self._replace(paragraphs=bool(self.paragraphs), chunk_size=size, chunk_overlap=overlap)


class Synchronizer:
    """A file is identified by its absolute path as a string."""

    def __init__(
        self,
        index: Index,
        writer: IndexWriter,
        old_state: SyncState,
        plan: RemovalPlan,
        options: ReadOptions,
        join: MetadataJoin | None,
        report: SyncReport,
    ) -> None:
        self._index, self._writer, self._report, self._join = index, writer, report, join
        self._searcher = index.searcher()
        self._mapper = RecordMapper(writer.schema)
        # A file is never read without the dynamic fields that it needs, so new ones invalidate no file.
        dynamic_names = set(list_dynamic_names(writer.schema, writer.schema.fields))
        ignored_names = dynamic_names | writer.schema.embedders.keys()
        self._field_names = [name for name in writer.schema.fields if name not in ignored_names]
        self._old_metadata, self._old_states = old_state.metadata, old_state.files
        self._removed_files = plan.removed & self._old_states.keys()
        self._missing_files = plan.missing & self._old_states.keys()
        self._old_paths = {new: old for new, old in plan.old_paths.items() if old in self._old_states}
        self._new_states: dict[str, FileState] = {}  # of the files that were read or are unchanged
        self._failures: dict[str, ReadFailures] = {}  # of the files that were read
        self._files_by_id: dict[str, str] = {}  # the file that owns each id after this run
        self._rejected_ids: set[str] = set()
        self._settings: dict[str, Any] = {
            name: value for name, value in options._asdict().items() if value is not None
        }
        chunk_size, chunk_overlap = old_state.chunk_settings
        self._default_state = FileState(
            chunk_size=chunk_size,
            chunk_overlap=chunk_overlap,
            paragraphs=old_state.has_paragraphs,
            strip_boilerplate=all(state.strip_boilerplate for state in self._old_states.values()),
        )

    def sync_files(self, listing: FileListing, progress: ProgressCallback | None) -> None:
        changed_files = {
            path: status for path, status in listing.files.items() if not self._reuse_state(path, status)
        }
        for file_name in self._old_states.keys() - self._removed_files - set(map(str, changed_files)):
            self._files_by_id |= dict.fromkeys(self._old_states[file_name].documents, file_name)

        report, documents = self._report, self._read_changed_files(changed_files, progress)
        report.documents = self._writer.add_all(documents, update=True, on_error=self._record_rejection)
        report.ignored_columns = list(self._mapper.ignored_columns)
        stale_files = sorted(self._removed_files | (self._failures.keys() & self._old_states.keys()))
        new_paths = {old: new for new, old in self._old_paths.items()}
        stale_ids = (self._iterate_stale_ids(name, new_paths.get(name, name)) for name in stale_files)
        self._delete_ids(itertools.chain.from_iterable(stale_ids))
        for path, status in listing.files.items():
            state = self._new_states[str(path)]
            state.source, state.device = listing.sources_by_file[path], status.st_dev
        self._complete_report()

    def commit(self, table: MetadataState | None) -> None:
        """Commit the index and write the sync state.

        The two cannot be updated atomically, so an interim state that is valid for both the old and the new
        commit is written first. It lists the ids of both, and marks the affected files as incomplete.
        """
        final_state = SyncState(self._collect_final_states(), table)
        if final_state == SyncState(self._old_states, self._old_metadata):
            self._writer.commit()
            return
        interim_states = dict(self._old_states)
        for file_name in self._removed_files | self._failures.keys():
            states = list(filter(None, [self._old_states.get(file_name), self._new_states.get(file_name)]))
            interim_states[file_name] = replace(
                states[-1], is_complete=False, documents={}, invalid_rows=[], retained_ids=[]
            )
            for state in states:
                for document_id, paragraph_count in state.documents.items():
                    interim_states[file_name].merge_document(document_id, paragraph_count)
        write_sync_state(self._index.path, SyncState(interim_states, table))
        self._writer.commit()
        write_sync_state(self._index.path, final_state)

    def _collect_final_states(self) -> dict[str, FileState]:
        states = self._old_states | self._new_states
        return {name: state for name, state in states.items() if name not in self._removed_files}

    def _complete_report(self) -> None:
        report = self._report
        report.moved = len(self._old_paths)
        report.removed = len(self._removed_files.difference(self._old_paths.values()))
        for file_name in self._failures.keys() - self._old_paths.keys():
            if self._new_states[file_name].is_complete:
                report.replaced += file_name in self._old_states
                report.added += file_name not in self._old_states
        report.notices += [
            Notice(format_path(file_name), "no longer exists, but stays indexed until a run with --prune")
            for file_name in sorted(self._missing_files)
        ]
        if self._join:
            for file_name, state in self._collect_final_states().items():
                report.unmatched_files += [
                    Path(book_name)
                    for book_name in _list_book_names(file_name, state)
                    if self._join.find_values(book_name, [file_name, *state.former_paths]) is None
                ]
            report.unmatched_rows = self._join.unmatched_rows
            report.errors += self._join.errors

    def _reuse_state(self, path: Path, status: os.stat_result) -> bool:
        """Keep the state of `path` and return True if reading it again would not change the index."""
        state = self._old_states.get(str(path))
        if not (state and state.is_complete and state.fields == self._field_names):
            return False
        if any(getattr(state, name) != value for name, value in self._settings.items()):
            return False
        if not (self._is_indexed(state) and self._has_current_metadata(str(path), state)):
            return False
        signature = _make_stat_signature(status)
        try:
            if (signature is None or signature != state.stamp) and compute_digest(path) != state.digest:
                return False
        except OSError:
            return False  # _read_file reports the error
        self._new_states[str(path)] = replace(state, stamp=signature)
        self._report.unchanged += 1
        return True

    def _is_indexed(self, state: FileState) -> bool:
        """Return whether the index has the documents of `state`, which another writer may have deleted."""
        return all(
            (f"{document_id}#{paragraph_count}" if paragraph_count else document_id) in self._searcher
            for document_id, paragraph_count in state.documents.items()
        )

    def _has_current_metadata(self, file_name: str, state: FileState) -> bool:
        if self._join is None:
            return True
        return state.metadata_digests is not None and all(
            self._join.compute_row_digest(book_name, [file_name, *state.former_paths]) == digest
            for book_name, digest in state.metadata_digests.items()
        )

    def _read_changed_files(
        self, files: dict[Path, os.stat_result], progress: ProgressCallback | None
    ) -> Iterator[Document]:
        completed_bytes, total_bytes = 0, sum(status.st_size for status in files.values())

        def report_progress(file_offset: int) -> None:
            if progress:
                progress(completed_bytes + file_offset, total_bytes)

        for path, status in files.items():
            yield from self._read_file(path, status, report_progress if progress else None)
            completed_bytes += status.st_size
            report_progress(0)

    def _create_state(self, file_name: str, status: os.stat_result) -> FileState:
        old_name = self._old_paths.get(file_name, file_name)
        previous = self._old_states.get(old_name, self._default_state)
        former_paths = previous.former_paths if old_name == file_name else [old_name, *previous.former_paths]
        state = FileState(
            stamp=_make_stat_signature(status),
            former_paths=former_paths[:_MAX_FORMER_PATHS],
            encoding=previous.encoding,
            paragraphs=previous.paragraphs,
            chunk_size=previous.chunk_size,
            chunk_overlap=previous.chunk_overlap,
            strip_boilerplate=previous.strip_boilerplate,
            fields=self._field_names,
            metadata_digests={} if self._join else None,
        )
        return replace(state, **self._settings)

    def _read_file(
        self, path: Path, status: os.stat_result, progress: Callable[[int], object] | None
    ) -> Iterator[Document]:
        file_name = str(path)
        state = self._new_states[file_name] = self._create_state(file_name, status)
        failures = self._failures[file_name] = ReadFailures()

        def record_error(error: SourceError) -> None:
            state.is_complete = False
            failures.add(error)
            self._report.errors.append(error)

        try:
            # Computed before reading, so that the next run detects a concurrent modification.
            state.digest = compute_digest(path)
        except OSError as error:
            record_error(make_source_error(path, error))
            return
        previous = self._old_states.get(self._old_paths.get(file_name, file_name))
        if previous and previous.digest != state.digest:  # an edit may have changed the encoding
            state.encoding = self._settings.get("encoding")
        mapper, on_notice = self._mapper, self._report.notices.append
        reader = FileReader(
            state.encoding, mapper.is_field, record_error, progress, state.strip_boilerplate, on_notice
        )
        mapper.get_book_values = partial(self._get_book_values, file_name)
        for document in iterate_file_documents(path, reader, mapper):
            try:
                document_id = self._register_id(document, file_name)
            except ValueError as error:
                state.is_complete = False
                self._report.errors.append(make_source_error(path, error))
                continue
            state.documents[document_id] = 0
            parts = mapper.split_document(document, state.paragraphs, state.chunk_size, state.chunk_overlap)
            for output_document in parts:
                state.documents[document_id] += output_document is not document
                yield output_document
        state.invalid_rows = failures.row_digests

    def _get_book_values(self, file_name: str, book_name: str) -> Document:
        state = self._new_states[file_name]
        if self._join is None or state.metadata_digests is None:
            return {}
        file_paths = [file_name, *state.former_paths]
        state.metadata_digests[book_name] = self._join.compute_row_digest(book_name, file_paths)
        return self._join.find_values(book_name, file_paths) or {}

    def _register_id(self, document: Document, file_name: str) -> str:
        """Assign the id of `document` to `file_name` and return it. Raise ValueError for a duplicate."""
        document_id = self._mapper.normalize_id(document[self._mapper.id_field])
        owner = self._files_by_id.get(document_id)
        if owner in self._missing_files and may_be_renamed(owner, file_name):  # renamed and edited
            self._missing_files.remove(owner)
            self._removed_files.add(owner)
            self._old_paths.setdefault(file_name, owner)
            for released_id in self._old_states[owner].documents:
                if self._files_by_id.get(released_id) == owner:
                    del self._files_by_id[released_id]
        elif owner is not None:
            first_use = "an earlier row" if owner == file_name else format_path(owner)
            raise ValueError(f"the id {document_id!r} is already used by {first_use}")
        self._files_by_id[document_id] = file_name
        return document_id

    def _record_rejection(self, error: DocumentError) -> None:
        document_id = self._mapper.normalize_id(error.id)
        if document_id not in self._files_by_id:
            document_id = document_id.rpartition("#")[0]
        file_name = self._files_by_id[document_id]
        self._rejected_ids.add(document_id)
        self._new_states[file_name].is_complete = False
        self._report.errors.append(make_source_error(file_name, error))

    def _retain_unread_ids(self, file_name: str, new_name: str) -> set[str]:
        """Keep the old documents of `file_name` that errors prevented from being read. Return their ids."""
        old_state = self._old_states[file_name]
        if new_name not in self._failures:
            return set()
        state = self._new_states[new_name]
        unread_ids = {name for name in old_state.documents if name not in self._files_by_id}
        if new_name != file_name and state.documents:  # ids that contain the old path have been replaced
            unread_ids = {name for name in unread_ids if not name.startswith(format_path(file_name))}
        retained_ids = self._failures[new_name].select_retained_ids(
            unread_ids, old_state, bool(state.documents)
        )
        state.retained_ids = sorted(retained_ids)
        for document_id in state.retained_ids:
            state.merge_document(document_id, old_state.documents[document_id])
        if retained_ids:
            message = f"kept {format_count(len(retained_ids), 'old document')} until its errors are fixed"
            self._report.notices.append(Notice(format_path(new_name), message))
        return retained_ids

    def _iterate_stale_ids(self, file_name: str, new_name: str) -> Iterator[str]:
        """Yield the ids that `file_name` no longer produces. `new_name` differs from it after a move."""
        old_state, retained_ids = self._old_states[file_name], self._retain_unread_ids(file_name, new_name)
        for document_id, paragraph_count in old_state.documents.items():
            if document_id in retained_ids:
                continue
            owner = self._files_by_id.get(document_id)  # a row may have moved to another file
            owner_state = (self._new_states.get(owner) or self._old_states[owner]) if owner else None
            if owner_state and (
                document_id in self._rejected_ids or not (owner in self._failures or owner_state.is_complete)
            ):
                owner_state.merge_document(document_id, paragraph_count)
                continue
            stale_ids = set(list_indexed_ids(document_id, paragraph_count))
            if not old_state.is_complete:  # after an incomplete run, the unsplit document may be indexed too
                stale_ids.add(document_id)
            if owner_state:
                stale_ids.difference_update(list_indexed_ids(document_id, owner_state.documents[document_id]))
            yield from stale_ids

    def _delete_ids(self, ids: Iterator[str]) -> None:
        for batch in itertools.batched(ids, _DELETE_BATCH_SIZE, strict=False):
            if len(batch) >= _DELETE_BY_QUERY_THRESHOLD:
                self._writer.delete(TermInSetQuery(self._mapper.id_field, batch))
            else:
                for document_id in batch:
                    self._writer.delete(document_id)


def _list_book_names(file_name: str, state: FileState) -> list[str]:
    """Return the books of a file. Without `metadata_digests`, they are the ids that are paths."""
    if state.metadata_digests is not None:
        return list(state.metadata_digests)
    path = format_path(file_name)
    return [name for name in state.documents if name == path or name.startswith(f"{path}/")]


def _make_stat_signature(status: os.stat_result) -> list[int] | None:
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < _TIMESTAMP_RESOLUTION_NS:
        return None
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
