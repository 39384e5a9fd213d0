"""Index: creating, opening and closing an index directory, and tracking its latest commit."""

import copy
import os
import tempfile
import weakref
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, NamedTuple, Self

from lucenepy.document.schema import Schema
from lucenepy.errors import ArgumentError, ClosedError, CorruptIndexError, IndexExistsError
from lucenepy.index.config import Config, ConfigSource, load_config
from lucenepy.index.manifest import Manifest
from lucenepy.search.searcher import Searcher, SearchMethods
from lucenepy.similarity.config import SimilaritySpec
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.directory import commits
lazy from lucenepy.index.writing.writer import IndexWriter  # searching needs neither Tantivy nor the lock
lazy from lucenepy.storage.directory.lock import WriteLock

LOCK_TIMEOUT = 10.0

type _CommitVersion = tuple[int, int, int] | None  # the mtime, size and inode of meta.json


class _DirectoryLifetime:
    """Referenced by an index and its searchers. A temporary directory is deleted when this is finalized."""

    finalizer: Callable[[], object] | None = None


class _CommitState(NamedTuple):
    """The objects that an index has loaded for one commit."""

    version: _CommitVersion
    snapshot: Snapshot
    manifest: Manifest
    config: Config
    searcher: Searcher


class Index(SearchMethods):
    """An index in a directory. Its search methods use the latest commit, whichever process made it.

    Obtain one from `create`, `open` or `temporary`. As a context manager, it is closed on exit. It pickles
    as its path. Using a closed index raises `ClosedError`.

    Attributes:
        path: The absolute path of the index directory.
    """

    def __init__(self, directory: str | os.PathLike[str], config: Config | None = None) -> None:
        self.path = resolve_directory(directory)
        self._meta_path = os.fsencode(self.path / commits.META_FILE_NAME)
        self._snapshots: weakref.WeakSet[Snapshot] = weakref.WeakSet()
        self._writers: weakref.WeakSet[IndexWriter] = weakref.WeakSet()
        self._lifetime = _DirectoryLifetime()
        self._state: _CommitState | None = self._load_state(None, config)

    @classmethod
    def create(
        cls, folder: str | os.PathLike[str], config: ConfigSource = "dialogue", *, overwrite: bool = False
    ) -> Self:
        """Create an empty index.

        Args:
            folder: The index directory, which must be new or empty unless `overwrite` is true.
            config: The path of a YAML file, a mapping, or the name of an analyzer preset.
            overwrite: Replace any index in `folder`, and keep its other files.

        Returns:
            The open index.

        Raises:
            ConfigError: `config` is invalid.
            IndexExistsError: `folder` is a file, or is not empty and `overwrite` is false.
            LockError: Another writer does not release the write lock within 10 seconds.
            StorageError: `folder` cannot be written.
        """
        directory, loaded_config = resolve_directory(folder), load_config(config)
        _prepare_directory(directory, overwrite)
        with WriteLock(directory, LOCK_TIMEOUT) as lock:
            _prepare_directory(directory, overwrite)  # another process may have created an index meanwhile
            IndexWriter(directory, loaded_config, lock, None).close()
        return cls(directory, loaded_config)

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> Self:
        """Open an index with its stored configuration.

        Args:
            folder: The index directory. Searching does not write to it.

        Returns:
            The open index.

        Raises:
            IndexNotFoundError: `folder` contains no index.
            IndexFormatError: The index has a newer format version.
            CorruptIndexError: A file is missing or corrupt.
            PluginError: A required plugin is missing, or an analyzer's output has changed.
        """
        return cls(folder)

    @classmethod
    def temporary(cls, config: ConfigSource = "dialogue") -> Self:
        """Create an empty index in a temporary directory.

        The directory is deleted when the index is closed, or when the index, its searchers and their hits
        are all unreferenced.

        Args:
            config: The path of a YAML file, a mapping, or the name of an analyzer preset.

        Returns:
            The open index.

        Raises:
            ConfigError: `config` is invalid.
            StorageError: The directory cannot be created.
        """
        with commits.wrap_os_errors("create", Path(tempfile.gettempdir())):
            directory = tempfile.mkdtemp(prefix="lucenepy-")
        try:
            index = cls.create(directory, config)
        except BaseException:
            commits.remove_temporary_directory(directory, os.getpid())
            raise
        lifetime = index._lifetime
        lifetime.finalizer = weakref.finalize(
            lifetime, commits.remove_temporary_directory, directory, os.getpid()
        )
        return index

    @staticmethod
    def exists(folder: str | os.PathLike[str]) -> bool:
        """Test for an index without opening it.

        Args:
            folder: The directory to test.

        Returns:
            Whether `folder` contains an index, even a corrupt one.
        """
        return os.path.isfile(resolve_directory(folder) / commits.META_FILE_NAME)

    @property
    def schema(self) -> Schema:
        """The schema of the latest commit."""
        return self._refresh_state().config.schema

    @property
    def config(self) -> dict[str, Any]:
        """A copy of the configuration, with presets and word lists inlined. `create` accepts it."""
        return copy.deepcopy(self._refresh_state().config.data)

    @property
    def manifest(self) -> Manifest:
        """The stored configuration, with the versions of the components that built the index."""
        return self._refresh_state().manifest

    def searcher(self, similarity: SimilaritySpec | None = None) -> Searcher:
        """Get a searcher of the latest commit, which later commits do not affect.

        Args:
            similarity: A `Similarity`, or its name or configuration entry. Defaults to that of the index.

        Returns:
            A point-in-time searcher, valid until the index is closed.

        Raises:
            ConfigError: `similarity` is an invalid name or entry.
        """
        return self._refresh_state().searcher.searcher(similarity)

    def writer(self, *, timeout: float | None = LOCK_TIMEOUT) -> IndexWriter:
        """Acquire the write lock and open a writer.

        Args:
            timeout: The number of seconds to wait for another writer to close, or None for no limit.

        Returns:
            A writer that holds the lock until it is closed.

        Raises:
            LockError: `timeout` expired, or this thread already has a writer on the index.
            PluginError: An analyzer's output has changed since the index was built.
            StorageError: The directory cannot be written.
        """
        self._refresh_state()
        lock = WriteLock(self.path, timeout)
        try:
            commit = commits.read_commit(self.path)
            state = self._refresh_state()
            state.manifest.verify_analyzers(state.searcher, verify_all=True)
            writer = IndexWriter(self.path, state.config, lock, commit)
        except BaseException:
            lock.release()
            raise
        self._writers.add(writer)
        return writer

    def close(self) -> None:
        """Release all files, close the searchers, and roll back any open writer. Idempotent."""
        self._state = None
        try:
            for writer in list(self._writers):
                writer.close(commit=False)
        finally:
            for snapshot in list(self._snapshots):
                snapshot.close()
            if self._lifetime.finalizer:
                self._lifetime.finalizer()

    def __enter__(self) -> Self:
        self._refresh_state()
        return self

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Index in {self.path}{'' if self._state else ', closed'}>"

    def __reduce__(self) -> tuple[Any, ...]:
        self._refresh_state()
        return type(self).open, (self.path,)

    def _refresh_state(self) -> _CommitState:
        """Return the state of the latest commit, loading it if it is new. Raises ClosedError if closed."""
        state = self._state
        if state is None:
            raise ClosedError(f"the index in {self.path} is closed")
        if state.version != self._read_commit_version():
            # No mutex, which a forked child could inherit locked. Racing threads each load a recent commit.
            state = self._load_state(state, None)
            if self._state is None:
                state.snapshot.close()
            else:
                self._state = state
        return state

    def _read_commit_version(self) -> _CommitVersion:
        try:
            status = os.stat(self._meta_path)
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _load_state(self, previous: _CommitState | None, config: Config | None) -> _CommitState:
        """Load the latest commit, reusing `config` or that of `previous` if the manifest matches it."""
        while True:
            version = self._read_commit_version()
            try:
                commit = commits.read_commit(self.path)
                snapshot = Snapshot.open(self.path, previous.snapshot if previous else None)
                if previous and previous.manifest.name == commit.manifest_name:
                    manifest, config = previous.manifest, previous.config
                else:
                    manifest = Manifest(self.path, commit.manifest_name)
            except CorruptIndexError:
                if version == self._read_commit_version():
                    raise
                continue  # a concurrent commit deleted files of the one being loaded
            if (
                snapshot.commit_payload
                and commits.parse_manifest_name(snapshot.commit_payload) == manifest.name
            ):
                break
        is_new_config = config is None or config.data != manifest.data["config"]
        if config is None or is_new_config:
            config = manifest.load_config()
        manifest.verify_collations(config.schema)
        searcher = Searcher(snapshot, config.schema, None, self._lifetime)
        if is_new_config:
            manifest.verify_analyzers(searcher, verify_all=False)
        self._snapshots.add(snapshot)
        return _CommitState(version, snapshot, manifest, config, searcher)


def resolve_directory(directory: str | os.PathLike[str]) -> Path:
    """Return `directory` as an absolute path, so that changing the working directory does not affect it."""
    if (
        not isinstance(directory, str | os.PathLike)
        or not os.fspath(directory)
        or "\0" in os.fspath(directory)
    ):
        raise ArgumentError(f"the index directory must be a path, not {directory!r:.80}")
    return Path(os.path.realpath(os.path.expanduser(directory)))


def _prepare_directory(directory: Path, overwrite: bool) -> None:
    with commits.wrap_os_errors("create", directory):
        if directory.exists() and not directory.is_dir():
            raise IndexExistsError(f"cannot create an index in {directory}, which is a file")
        directory.mkdir(parents=True, exist_ok=True)
        if not overwrite and (file_names := commits.list_existing_files(directory)):
            content = (
                "an index"
                if commits.META_FILE_NAME in file_names
                else f"other files, such as {file_names[0]!r}"
            )
            raise IndexExistsError(
                f"{directory} already contains {content}: choose another directory, or pass overwrite=True"
            )
