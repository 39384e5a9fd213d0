"""Preparing a segment for a merge under a schema that has grown since the segment was written.

Tantivy identifies fields by their index, so appending fields keeps old segments valid. It treats a missing
field as empty in every file except the norms, where a merge fails. Its input therefore gets a private copy
of that file, with norms of 0 for the new fields. Published files never change.
"""

import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from lucenepy.storage.directory import commits, file_system
from lucenepy.storage.directory.commits import SegmentMeta
from lucenepy.storage.writing.live_docs import encode_footer


def pad_norms(directory: Path, segment: SegmentMeta, field_numbers: Sequence[int]) -> None:
    """Give `segment` in the private `directory` norms for all of `field_numbers`."""
    path = directory / f"{segment['segment_id'].replace('-', '')}.fieldnorm"
    norms_by_field = commits.open_segment_file(directory, path.name).field_slices
    if len(norms_by_field) == len(field_numbers):
        return
    max_doc, checksum, temporary_path = segment["max_doc"], 0, path.with_name("norms.draft")
    zeros = bytes(max_doc)
    chunks = [norms_by_field[number].data if number in norms_by_field else zeros for number in field_numbers]
    with temporary_path.open("wb") as file:
        for chunk in (*chunks, _encode_field_table(field_numbers, max_doc)):
            file.write(chunk)
            checksum = zlib.crc32(chunk, checksum)
        file.write(encode_footer(checksum))
        file.flush()
        file_system.sync_descriptor(file.fileno())  # an unpublished segment is published with this file
    del chunks, chunk, norms_by_field  # Windows cannot replace a mapped file
    temporary_path.replace(path)


def _encode_field_table(field_numbers: Sequence[int], bytes_per_field: int) -> bytes:
    """Return the table that `MappedFile.field_slices` reads."""
    table = bytearray(_encode_vint(len(field_numbers)))
    for index, number in enumerate(field_numbers):
        table.extend(
            [*_encode_vint(bytes_per_field if index else 0), *struct.pack("<I", number), *_encode_vint(0)]
        )
    return bytes(table) + struct.pack("<I", len(table))


def _encode_vint(value: int) -> Iterator[int]:
    while value >= 0x80:
        yield value & 0x7F
        value >>= 7
    yield value | 0x80
