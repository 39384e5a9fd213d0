"""The files of an index directory, and the atomic publication of a commit.

The directory contains segment files, a manifest, and meta.json, which references them. Files are
immutable: a commit adds its files and then replaces meta.json, so a crash always leaves a complete commit.
"""

import hashlib
import json
import os
import re
import secrets
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lucenepy.errors import CorruptIndexError, IndexFormatError, IndexNotFoundError, StorageError
from lucenepy.storage.directory import file_system
from lucenepy.storage.directory.mapped_file import MappedFile, map_file

# Format 2 added stored annotations and fingerprints of version 2. A commit keeps its index's format.
FORMAT_VERSION = 2
# Format 3 added vector segments. Only an index with a vector field has it, so older releases open any other.
VECTOR_FORMAT_VERSION = 3
VECTORS_KEY = "vectors"  # in meta.json, the list of vector segments; Tantivy never sees it

META_FILE_NAME = "meta.json"
LOCK_FILE_NAME = ".lucenepy.lock"
STAGING_PREFIX = ".lucenepy-work-"

_SEGMENT_EXTENSIONS = ("term", "idx", "pos", "fieldnorm", "store", "fast")
_VECTOR_EXTENSIONS = ("vec", "ann")  # the vectors, and their optional search index
_SEGMENT_FILE_NAME = re.compile(
    rf"[0-9a-f]{{32}}\.({'|'.join(_SEGMENT_EXTENSIONS + _VECTOR_EXTENSIONS)}|\d+\.del)"
)
_MANIFEST_FILE_NAME = re.compile(r"lucenepy-[0-9a-f]{16}\.json")

type IndexMeta = dict[str, Any]  # the content of meta.json
type SegmentMeta = dict[str, Any]  # an element of its "segments"
type VectorSegmentMeta = dict[str, Any]  # an element of its "vectors"


@dataclass(frozen=True)
class Commit:
    """A published commit: the content of meta.json without its payload, and the manifest's file name."""

    meta: IndexMeta
    manifest_name: str
    format_version: int

    @property
    def files(self) -> set[str]:
        return {
            self.manifest_name,
            *list_segment_files(self.meta["segments"]),
            *list_vector_files(self.meta.get(VECTORS_KEY, ())),
        }


def list_segment_files(segments: Iterable[SegmentMeta]) -> list[str]:
    file_names = []
    for segment in segments:
        stem = segment["segment_id"].replace("-", "")
        file_names += [f"{stem}.{extension}" for extension in _SEGMENT_EXTENSIONS]
        if segment["deletes"]:
            file_names.append(get_live_docs_file_name(segment))
    return file_names


def list_vector_files(segments: Iterable[VectorSegmentMeta]) -> list[str]:
    return [
        f"{uuid.UUID(segment['segment_id']).hex}.{extension}"
        for segment in segments
        for extension in _VECTOR_EXTENSIONS[: 2 if segment["search_index"] else 1]
    ]


def get_live_docs_file_name(segment: SegmentMeta) -> str:
    return f"{segment['segment_id'].replace('-', '')}.{segment['deletes']['opstamp']}.del"


@contextmanager
def wrap_os_errors(action: str, directory: Path) -> Iterator[None]:
    """Convert an OSError to a StorageError that names `action`, a verb, and `directory`."""
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot {action} the index in {directory}: {error}") from error


def read_commit(directory: Path) -> Commit:
    """Return the latest commit in `directory`, after validating its format version and checksum."""
    path = directory / META_FILE_NAME
    with wrap_os_errors("read", directory):
        try:
            content = file_system.retry_sharing_violations(path.read_bytes)
        except FileNotFoundError, NotADirectoryError:
            if directory.is_dir() and any(map(_SEGMENT_FILE_NAME.fullmatch, os.listdir(directory))):
                raise CorruptIndexError(f"{path} is missing") from None
            raise IndexNotFoundError(f"there is no index in {directory}") from None
    try:
        meta = json.loads(content)
        payload = json.loads(meta.pop("payload"))
        version = payload["lucenepy"]
        if version > VECTOR_FORMAT_VERSION:
            raise IndexFormatError(
                f"{path} is in format {version}, and this release of lucenepy reads formats up to "
                f"{VECTOR_FORMAT_VERSION}: upgrade lucenepy to open this index"
            )
        commit = Commit(meta, payload["manifest"], version)
        if payload != _build_payload(commit) or not _MANIFEST_FILE_NAME.fullmatch(commit.manifest_name):
            raise ValueError("checksum mismatch")
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        raise CorruptIndexError(f"{path} is corrupt, or was not written by lucenepy") from None
    return commit


def parse_manifest_name(payload: str) -> str:
    """Return the manifest's file name from the `payload` of a published commit."""
    return str(json.loads(payload)["manifest"])


def read_manifest(directory: Path, file_name: str) -> bytes:
    path = directory / file_name
    with _wrap_read_errors(directory, file_name):
        content = path.read_bytes()
    if _compute_manifest_name(content) != file_name:
        raise CorruptIndexError(f"{path} is corrupt or was edited: checksum mismatch")
    return content


def open_segment_file(directory: Path, file_name: str) -> MappedFile:
    with _wrap_read_errors(directory, file_name):
        return map_file(directory / file_name)


def choose_staging_directory(directory: Path) -> Path:
    """Return an unused path for a staging directory of the index in `directory`.

    Tantivy fails on a file system that cannot sync directories, so it then runs in the temporary directory.
    """
    with wrap_os_errors("write", directory):
        parent = directory if file_system.sync_directory(directory) else Path(tempfile.gettempdir())
    return parent / f"{STAGING_PREFIX}{secrets.token_hex(6)}"


def create_staging_directory(directory: Path, staging_directory: Path) -> None:
    """Create `staging_directory`. It is private unless the permissions of `directory` protect it."""
    staging_directory.mkdir(0o777 if staging_directory.parent == directory else 0o700)


def write_manifest(directory: Path, staging_directory: Path, content: bytes) -> str:
    """Write a manifest to `directory` and return its name. It takes effect when a commit references it."""
    file_name = _compute_manifest_name(content)
    temporary_path = _get_temporary_path(directory, staging_directory)
    file_system.write_durably(temporary_path, content)
    file_system.replace_durably(temporary_path, directory / file_name)
    return file_name


def publish_commit(
    directory: Path,
    staging_directory: Path,
    read_staged_meta: Callable[[], IndexMeta],
    manifest_name: str,
    previous_commit: Commit | None,
) -> Commit:
    """Make the segments that `read_staged_meta` lists in `staging_directory` the latest commit."""
    published_files = previous_commit.files if previous_commit else set()
    meta = read_staged_meta()
    while True:
        try:
            new_files = set(list_segment_files(meta["segments"])) - published_files
            link_files(new_files, staging_directory, directory)
            break
        except FileNotFoundError:  # a concurrent merge has replaced some segments
            stale_meta, meta = meta, read_staged_meta()
            if meta == stale_meta:
                raise
    format_version = previous_commit.format_version if previous_commit else FORMAT_VERSION
    commit = Commit(meta, manifest_name, VECTOR_FORMAT_VERSION if VECTORS_KEY in meta else format_version)
    if commit != previous_commit:
        file_system.sync_directory(directory)
        _replace_meta(
            directory / META_FILE_NAME,
            encode_commit(commit),
            _get_temporary_path(directory, staging_directory),
        )
    delete_unused_files(directory, commit.files, staging_directory)
    return commit


def encode_commit(commit: Commit) -> bytes:
    """Return the content of meta.json for `commit`."""
    payload = json.dumps(_build_payload(commit))
    return json.dumps({**commit.meta, "payload": payload}, indent=1).encode()


def read_meta(staging_directory: Path) -> IndexMeta:
    """Return the content of a staging directory's meta.json, without validation and without its payload."""
    meta: IndexMeta = json.loads((staging_directory / META_FILE_NAME).read_bytes())
    meta.pop("payload", None)
    return meta


def link_files(file_names: Iterable[str], source_directory: Path, target_directory: Path) -> None:
    """Hard-link files into `target_directory`, or copy them if the file system has no hard links."""
    for file_name in file_names:
        source_path, target_path = source_directory / file_name, target_directory / file_name
        target_path.unlink(missing_ok=True)
        try:
            os.link(source_path, target_path)
        except OSError:
            with open(source_path, "rb") as source_file, open(target_path, "wb") as target_file:
                shutil.copyfileobj(source_file, target_file)
                target_file.flush()
                file_system.sync_descriptor(target_file.fileno())


def delete_unused_files(
    directory: Path, used_files: Iterable[str], active_staging_directory: Path | None = None
) -> None:
    """Delete the files of older commits and abandoned staging directories. Requires the write lock."""
    for name in set(os.listdir(directory)).difference(used_files):
        if name.startswith(STAGING_PREFIX) and directory / name != active_staging_directory:
            shutil.rmtree(directory / name, ignore_errors=True)
        elif _SEGMENT_FILE_NAME.fullmatch(name) or _MANIFEST_FILE_NAME.fullmatch(name):
            with suppress(OSError):  # Windows cannot delete a mapped file; a later call retries
                (directory / name).unlink()


def remove_temporary_directory(directory: str | Path, owner_pid: int) -> None:
    """Remove a temporary `directory`, unless this process is a fork of `owner_pid`."""
    if os.getpid() == owner_pid:
        shutil.rmtree(directory, ignore_errors=True)


def list_existing_files(directory: Path) -> list[str]:
    """Return the names in `directory`, except those that an interrupted `Index.create` leaves."""
    return sorted(
        name
        for name in os.listdir(directory)
        if not (
            name == LOCK_FILE_NAME or name.startswith(STAGING_PREFIX) or _MANIFEST_FILE_NAME.fullmatch(name)
        )
    )


@contextmanager
def _wrap_read_errors(directory: Path, file_name: str) -> Iterator[None]:
    with wrap_os_errors("read", directory):
        try:
            yield
        except FileNotFoundError:
            raise CorruptIndexError(f"{directory / file_name} is missing") from None


def _compute_checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _compute_manifest_name(content: bytes) -> str:
    return f"lucenepy-{_compute_checksum(content)}.json"


def _build_payload(commit: Commit) -> dict[str, Any]:
    content = [commit.meta, commit.manifest_name]
    if commit.format_version != 1:  # the checksum of format 1 does not cover the version
        content.append(str(commit.format_version))
    checksum = _compute_checksum(json.dumps(content, sort_keys=True).encode())
    return {"lucenepy": commit.format_version, "manifest": commit.manifest_name, "checksum": checksum}


def _get_temporary_path(directory: Path, staging_directory: Path) -> Path:
    """Return the path for a file that will be renamed into `directory`, on the same file system."""
    if staging_directory.parent == directory:
        return staging_directory / "draft"
    return directory / f"{STAGING_PREFIX}file.draft"


def _replace_meta(path: Path, content: bytes, temporary_path: Path) -> None:
    """Replace meta.json with a file that has a later mtime or, failing that, a greater size.

    Readers detect a commit by the mtime, size and inode. File systems reuse inodes, round timestamps to as
    much as 2 seconds, and may refuse utime, so commits with the same mtime are padded to increasing sizes.
    """
    file_system.write_durably(temporary_path, content)
    if path.exists():
        previous_status = path.stat()
        if (
            temporary_path.stat().st_mtime_ns <= previous_status.st_mtime_ns
            and len(content) <= previous_status.st_size
        ):
            file_system.write_durably(temporary_path, content.ljust(previous_status.st_size + 1))
    file_system.replace_durably(temporary_path, path)
