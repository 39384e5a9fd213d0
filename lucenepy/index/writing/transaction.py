"""The changes made to an index since its last commit."""

from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from lucenepy.errors import StorageError
from lucenepy.index.config import Config
from lucenepy.index.manifest import encode_manifest
from lucenepy.index.writing.batch_builder import create_field_layouts
from lucenepy.index.writing.id_tracker import IdTracker
from lucenepy.search.query import Query
from lucenepy.search.searcher import Searcher
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.directory import commits
from lucenepy.storage.directory.commits import Commit
from lucenepy.storage.writing.document_batch import DocumentBatch
from lucenepy.storage.writing.staging_index import StagingIndex

_MAX_TRACKED_IDS = 2_000_000


class Transaction:
    """Applies changes to a staging index and commits them. The caller holds the write lock.

    A change that an exception interrupts, KeyboardInterrupt included, may be partly applied. It sets
    `failure`, and the transaction must then be closed without another commit.

    Attributes:
        config: The configuration of the next commit. It may be replaced by one with additional fields.
    """

    def __init__(self, directory: Path, config: Config, base_commit: Commit | None) -> None:
        """Start from `base_commit`. If that is None, the first commit replaces any index in `directory`."""
        self.failure: BaseException | None = None
        self._base_commit = base_commit
        self._directory = directory
        self.config = self._staged_config = self._committed_config = config
        self._has_uncommitted_changes = base_commit is None
        if base_commit:
            with commits.wrap_os_errors("write", directory):
                commits.delete_unused_files(directory, base_commit.files)
        schema = config.schema
        self._staging_index = StagingIndex(directory, create_field_layouts(schema), base_commit)
        self._id_field = id_field = schema.fields[schema.id_field] if schema.id_field else None
        self.id_tracker = IdTracker(id_field, directory if base_commit else None) if id_field else None

    def add_batch(
        self, batch: DocumentBatch, ids: Collection[object], replaced_ids: Collection[object]
    ) -> None:
        """Delete the documents with `replaced_ids`, then add `batch`, whose documents have `ids`."""
        with self.guard_change():
            self._stage_config()
            self.delete_by_ids(replaced_ids)
            self._staging_index.add_batch(batch)
            if self.id_tracker:
                self.id_tracker.add_ids(ids)
                if self.id_tracker.change_count > _MAX_TRACKED_IDS:
                    self._rebase_id_tracker()

    def delete_by_ids(self, ids: Collection[object]) -> None:
        if self._id_field and self.id_tracker and ids:
            with self.guard_change():
                terms = [self._id_field.encode_term(id_value) for id_value in ids]
                self._staging_index.delete_terms(self._id_field.name, terms)
                self.id_tracker.delete_ids(ids)

    def delete_by_query(self, query: Query) -> int:
        """Delete the documents that match `query`, and return their number."""
        with closing(self._open_snapshot()) as snapshot:
            doc_ids = Searcher(snapshot, self.config.schema).find_matching_doc_ids(query)
            if len(doc_ids):
                with self.guard_change():
                    self._staging_index.delete_documents(snapshot, doc_ids)
        if len(doc_ids):
            self._rebase_id_tracker()
        return len(doc_ids)

    def open_snapshot_with(self, id_value: object) -> Snapshot:
        """Return a snapshot in which the document with `id_value`, which is in use, is up to date."""
        assert self.id_tracker is not None
        while (snapshot := self.id_tracker.find_unchanged_base(id_value)) is None:
            has_changes = self._has_uncommitted_changes
            self._rebase_id_tracker()
            self._has_uncommitted_changes = has_changes
        return snapshot

    def force_merge(self) -> None:
        with self.guard_change():
            self._staging_index.force_merge()

    def commit(self) -> None:
        if self._has_uncommitted_changes or self._staging_index.has_finished_merge:
            with self.guard_change():
                self._publish_commit()
                if self.id_tracker:
                    self.id_tracker.set_committed_base(self._directory)
            self._has_uncommitted_changes = False

    def close(self, *, wait: bool = True) -> None:
        """Discard uncommitted changes. If there are none and `wait` is true, run and commit due merges."""
        self.id_tracker = None
        try:
            with suppress(StorageError):  # the last commit is complete without the merges
                while wait and not self._has_uncommitted_changes and self._staging_index.is_merging:
                    self._staging_index.wait_for_merges()
                    self._publish_commit()
        except BaseException:
            wait = False
            raise
        finally:
            self._staging_index.discard(wait=wait)
        if self.failure:
            with suppress(StorageError, OSError):  # reclaim the disk space of a failed commit
                commits.delete_unused_files(self._directory, commits.read_commit(self._directory).files)

    @contextmanager
    def guard_change(self) -> Iterator[None]:
        """Mark the transaction as modified, and set `failure` if the block raises."""
        self._has_uncommitted_changes = True
        try:
            yield
        except BaseException as error:
            self.failure = error
            raise

    def _publish_commit(self) -> None:
        self._stage_config()
        base_commit, schema = self._base_commit, self.config.schema
        has_vector_fields = bool(schema.vector_fields) or any(
            field.vector for field in schema.dynamic_fields.values()
        )
        if base_commit and self.config is self._committed_config:
            self._base_commit = self._staging_index.publish(
                base_commit.manifest_name, base_commit, has_vector_fields
            )
            return
        # A reader of format 1 would take segments with fewer fields than the schema for corrupt.
        base_commit = base_commit and replace(base_commit, format_version=commits.FORMAT_VERSION)
        self._base_commit = self._staging_index.publish(
            encode_manifest(self.config), base_commit, has_vector_fields
        )
        self._committed_config = self.config

    def _stage_config(self) -> None:
        if self.config is not self._staged_config:
            self._staging_index.extend_schema(create_field_layouts(self.config.schema))
            self._staged_config = self.config

    def _rebase_id_tracker(self) -> None:
        if self.id_tracker:
            with self.guard_change():
                self.id_tracker.set_base_snapshot(self._staging_index.open_snapshot())

    def _open_snapshot(self) -> Snapshot:
        with self.guard_change():
            return self._staging_index.open_snapshot()
