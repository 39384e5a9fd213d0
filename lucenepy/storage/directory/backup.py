"""Copies the latest commit of an index directory while a writer commits and merges."""

import os
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lucenepy.errors import CorruptIndexError, IndexExistsError
from lucenepy.storage.directory import commits, file_system
from lucenepy.storage.directory.mapped_file import MappedFile


class _PinnedCommit(NamedTuple):
    """The files of one commit, which stay readable after the writer deletes them."""

    segment_files: dict[str, MappedFile]
    metadata_files: dict[str, bytes]
    meta_content: bytes


def copy_commit(directory: Path, output_directory: Path) -> None:
    """Copy and verify the latest commit. `output_directory` is an index only once the copy is complete."""
    commit = _pin_latest_commit(directory)
    with commits.wrap_os_errors("write", output_directory):
        if output_directory.exists() and (not output_directory.is_dir() or os.listdir(output_directory)):
            raise IndexExistsError(f"output_directory must be new or empty, but {output_directory} is not")
        # The copy of a private index is private.
        output_directory.mkdir(directory.stat().st_mode & 0o777 | stat.S_IRWXU, parents=True, exist_ok=True)
        file_mode = (directory / commits.META_FILE_NAME).stat().st_mode & 0o666 | stat.S_IWUSR
        created_paths = []

        def write_file(file_name: str, content: bytes | memoryview) -> Path:
            path = output_directory / file_name
            path.touch(file_mode, exist_ok=False)
            created_paths.append(path)
            file_system.write_durably(path, content)
            return path

        try:
            for file_name, segment_file in commit.segment_files.items():
                segment_file.verify()
                write_file(file_name, segment_file.get_content())
            for file_name, content in commit.metadata_files.items():
                write_file(file_name, content)
            temporary_path = write_file(f"{commits.META_FILE_NAME}.draft", commit.meta_content)
            file_system.sync_directory(output_directory)
            created_paths.append(output_directory / commits.META_FILE_NAME)
            file_system.replace_durably(temporary_path, created_paths[-1])
            file_system.sync_directory(output_directory.parent)
        except BaseException:
            for path in reversed(created_paths):
                with suppress(OSError):
                    path.unlink()
            raise


def _pin_latest_commit(directory: Path) -> _PinnedCommit:
    while True:
        commit = commits.read_commit(directory)
        with commits.wrap_os_errors("read", directory):
            state_files = _read_state_files(directory)
        if commits.read_commit(directory) != commit:
            continue  # `state_files` may belong to a later commit
        try:
            manifest = commits.read_manifest(directory, commit.manifest_name)
            segment_files = {
                file_name: commits.open_segment_file(directory, file_name)
                for file_name in sorted(commit.files - {commit.manifest_name})
            }
        except CorruptIndexError:
            if commits.read_commit(directory) == commit:
                raise
            continue  # a concurrent commit has deleted files of this one
        metadata_files = {commit.manifest_name: manifest, **state_files}
        return _PinnedCommit(segment_files, metadata_files, commits.encode_commit(commit))


def _read_state_files(directory: Path) -> dict[str, bytes]:
    """Read the files that higher layers keep beside the commits, such as the state of `index_files`."""
    return {
        path.name: file_system.retry_sharing_violations(path.read_bytes)
        for path in directory.glob(".lucenepy-*")
        if path.suffix != ".draft" and path.is_file()
    }
