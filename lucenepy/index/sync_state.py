"""The sync state: for each source file, the ids of its documents and the data to detect a modification."""

import gzip
import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lucenepy.errors import CorruptIndexError
from lucenepy.storage.directory.commits import wrap_os_errors
from lucenepy.storage.directory.file_system import replace_durably, write_durably

SYNC_STATE_FILE = ".lucenepy-sources.json.gz"


@dataclass
class FileState:
    """The state of one file when it was indexed. The attribute names are the stored JSON keys."""

    documents: dict[str, int] = field(default_factory=dict)  # paragraph or chunk counts by id; 0 if not split
    digest: str | None = None  # SHA-256 of the content; None if it is unknown
    is_complete: bool = True  # if false, the index may differ from the file, which must be read again
    stamp: list[int] | None = None  # size, mtime, ctime and inode; if they match, the file is unchanged
    device: int | None = None
    source: str | None = None  # the source that listed the file, with its symbolic links unresolved
    former_paths: list[str] = field(default_factory=list)  # before each move, latest first
    encoding: str | None = None
    paragraphs: bool = False
    chunk_size: int = 0  # 0 if the documents are not split into chunks
    chunk_overlap: int = 0
    strip_boilerplate: bool = True
    fields: list[str] = field(default_factory=list)
    metadata_digests: dict[str, str] | None = None  # of each book's row; None if read without a table
    invalid_rows: list[str] | None = None  # the digests of the rows that were invalid; None if unknown
    retained_ids: list[str] = field(default_factory=list)  # ids that those rows may have had

    def merge_document(self, document_id: str, part_count: int) -> None:
        """Record that the index may have `document_id` with up to `part_count` paragraphs."""
        self.documents[document_id] = max(part_count, self.documents.get(document_id, 0))


@dataclass
class MetadataState:
    """A copy of the metadata table, which later runs use if its file is gone."""

    path: str
    digest: str
    key_column: str
    rows: list[dict[str, Any]]
    added_fields: list[str] = field(default_factory=list)  # the fields that were created for its columns


@dataclass
class SyncState:
    files: dict[str, FileState] = field(default_factory=dict)  # by absolute path
    metadata: MetadataState | None = None

    @property
    def has_paragraphs(self) -> bool:
        return any(state.paragraphs for state in self.files.values())

    @property
    def has_chunks(self) -> bool:
        return any(state.chunk_size for state in self.files.values())

    @property
    def chunk_settings(self) -> tuple[int, int]:
        """The chunk size and overlap for a new file: those of the last file that has chunks, or zeros."""
        states = (state for state in reversed(self.files.values()) if state.chunk_size)
        return next(((state.chunk_size, state.chunk_overlap) for state in states), (0, 0))


def list_indexed_ids(document_id: str, part_count: int) -> list[str]:
    """Return the ids of a document's paragraphs, or `document_id` alone if `part_count` is 0."""
    return [f"{document_id}#{number}" for number in range(1, part_count + 1)] or [document_id]


def read_sync_state(index_directory: Path) -> SyncState:
    """Return the sync state, which is empty if the index has none."""
    path = index_directory / SYNC_STATE_FILE
    with wrap_os_errors("read", index_directory):
        if not path.exists():
            return SyncState()
        content = path.read_bytes()
    try:
        data = json.loads(gzip.decompress(content))
        if "files" not in data:  # version 0.2 stored only the files, with no digest for an incomplete one
            files = {name: state | {"is_complete": bool(state["digest"])} for name, state in data.items()}
            data = {"files": files, "metadata": None}
        return SyncState(
            {name: FileState(**state) for name, state in data["files"].items()},
            data["metadata"] and MetadataState(**data["metadata"]),
        )
    except OSError, EOFError, zlib.error, ValueError, TypeError, AttributeError, KeyError:
        raise CorruptIndexError(f"{path} is corrupt; delete it, and all files will be read again") from None


def write_sync_state(index_directory: Path, state: SyncState) -> None:
    """Replace the sync state atomically. The caller must hold the index's write lock."""
    temporary_path = index_directory / f"{SYNC_STATE_FILE}.draft"
    with wrap_os_errors("write", index_directory):
        write_durably(
            temporary_path, gzip.compress(json.dumps(state, default=vars).encode(), compresslevel=1)
        )
        replace_durably(temporary_path, index_directory / SYNC_STATE_FILE)


def invalidate_sync_state(index_directory: Path) -> None:
    """Make the next run read every file again. The caller must hold the index's write lock."""
    state = read_sync_state(index_directory)
    for file_state in state.files.values():
        file_state.is_complete = False
    if state.files:
        write_sync_state(index_directory, state)
