"""Memory-mapped segment files, with checksum verification and per-field slices."""

import mmap
import os
import re
import struct
import weakref
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from zlib_ng import zlib_ng

from lucenepy.errors import CorruptIndexError, IndexFormatError
from lucenepy.util.arrays import UInt8Array

TANTIVY_FORMAT_VERSION = 7
FOOTER_MAGIC = 1337
_JSON_INTEGER = rb"(?:0|[1-9]\d{0,9})"
_FOOTER = re.compile(
    rb'\{"version":\{"major":%s,"minor":%s,"patch":%s,"index_format_version":(%s)\},"crc":(%s)\}'
    % ((_JSON_INTEGER,) * 5)
)
_TRAILER = struct.Struct("<II")

# Segment files are immutable, so a later commit reuses the verified mappings of an earlier one.
_mapped_files: weakref.WeakValueDictionary[tuple[object, ...], MappedFile] = weakref.WeakValueDictionary()


def map_file(path: Path) -> MappedFile:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size < _TRAILER.size:
            raise CorruptIndexError(f"{path} is corrupt: it is truncated to {status.st_size} bytes")
        identity = (path, status.st_ino, status.st_size, status.st_mtime_ns)
        mapped_file = _mapped_files.get(identity)
        if mapped_file is None:
            # By default, mmap keeps a duplicate of the descriptor open.
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
            mapped_file = _mapped_files[identity] = MappedFile(path, mapping)
        return mapped_file


class MappedFile:
    """A read-only file, which stays mapped while this object or a slice of it is referenced."""

    def __init__(self, path: Path, mapping: mmap.mmap) -> None:
        self.path = path
        self.size = len(mapping)
        self._mapping = mapping
        footer_size, magic = _TRAILER.unpack(mapping[-_TRAILER.size :])
        self.body_size = self.size - _TRAILER.size - footer_size
        if magic != FOOTER_MAGIC or self.body_size < 0:
            raise self.make_corruption_error("it is truncated, or its footer is overwritten")
        footer = _FOOTER.fullmatch(mapping[self.body_size : -_TRAILER.size])
        if footer is None:
            raise self.make_corruption_error("its footer cannot be parsed")
        version, self._checksum = int(footer[1]), int(footer[2])
        if version != TANTIVY_FORMAT_VERSION:
            raise IndexFormatError(
                f"{path} is in Tantivy's format {version}, and this release reads format "
                f"{TANTIVY_FORMAT_VERSION}: the file is corrupt, or requires a newer lucenepy"
            )

    def verify(self) -> UInt8Array:
        """Verify the file's CRC-32, and return the bytes before its footer."""
        body = np.frombuffer(self._mapping, np.uint8, self.body_size)
        if zlib_ng.crc32(body.data) != self._checksum:
            raise self.make_corruption_error("checksum mismatch")
        return body

    def get_content(self) -> memoryview:
        """Return all bytes of the file, including its footer, without verification."""
        return memoryview(self._mapping)

    @cached_property
    def body(self) -> UInt8Array:
        """The bytes before the footer, verified on first use, because kernels do not check bounds."""
        return self.verify()

    @cached_property
    def field_slices(self) -> dict[int, UInt8Array]:
        """Each field's slice of `body`, by Tantivy's field number."""
        table_start = len(self.body) - 4 - int.from_bytes(self.body[-4:].data, "little")
        table = iter(self.body[table_start:].data)
        field_numbers, starts, start = [], [], 0
        for _ in range(parse_vint(table)):
            start += parse_vint(table)
            starts.append(start)
            field_numbers.append(int.from_bytes([next(table) for _ in range(4)], "little"))
            parse_vint(table)  # the slice index, always 0 for the field types that lucenepy writes
        ends = [*starts[1:], table_start]
        return {
            field_number: self.body[start:end]
            for field_number, start, end in zip(field_numbers, starts, ends, strict=False)
        }

    def make_corruption_error(self, reason: str) -> CorruptIndexError:
        return CorruptIndexError(f"{self.path} is corrupt: {reason}")


def parse_vint(stream: Iterator[int]) -> int:
    value = shift = 0
    while (byte := next(stream)) < 0x80:
        value |= byte << shift
        shift += 7
    return value | (byte & 0x7F) << shift


def get_array_address(array: NDArray[np.generic]) -> int:
    """Return the data address of `array`. The caller must keep `array` alive while a kernel uses it."""
    return array.ctypes.data
