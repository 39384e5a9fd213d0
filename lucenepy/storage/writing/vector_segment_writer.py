"""Writing and merging the files that `codec/vector_segment.py` describes."""

import uuid
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from zlib_ng import zlib_ng

from lucenepy.storage.codec.vector_segment import VectorSegment
from lucenepy.storage.directory import commits, file_system
from lucenepy.storage.directory.commits import VectorSegmentMeta
from lucenepy.storage.writing.live_docs import encode_footer
from lucenepy.util.arrays import BoolArray, Float32Array, Int64Array

_COPY_CHUNK_BYTES = 8 << 20


class VectorSegmentWriter:
    """Appends vectors to a new file. Only their keys and norms stay in memory."""

    def __init__(self, directory: Path, field_name: str, similarity: str, dimensions: int) -> None:
        self._meta: VectorSegmentMeta = {
            "segment_id": uuid.uuid4().hex,
            "field": field_name,
            "similarity": similarity,
            "dimensions": dimensions,
            "search_index": None,
        }
        self._path = directory / commits.list_vector_files([self._meta])[0]
        self._key_arrays: list[Int64Array] = []
        self._norm_arrays: list[Float32Array] = []
        self._checksum = 0

    def add_vectors(self, keys: Int64Array, vectors: Float32Array) -> None:
        """Append `vectors`, whose ascending `keys` are greater than all earlier ones."""
        with self._path.open("ab") as file:  # a writer that is abandoned then leaks no descriptor
            file.write(vectors.data)
        self._checksum = zlib_ng.crc32(vectors.data, self._checksum)
        self._key_arrays.append(keys)
        # In float64, so that the result does not depend on NumPy's order of addition.
        self._norm_arrays.append(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64).astype(np.float32))

    def finish_segment(self) -> VectorSegmentMeta:
        """Complete the file, which must have a vector, and make it durable."""
        keys = np.concatenate(self._key_arrays)
        padding = bytes(4 * len(keys) * (self._meta["dimensions"] + 1) % 8)
        tail = np.concatenate(self._norm_arrays).tobytes() + padding + keys.tobytes()
        with self._path.open("ab") as file:
            file.write(tail + encode_footer(zlib_ng.crc32(tail, self._checksum)))
            file.flush()
            file_system.sync_descriptor(file.fileno())
        min_key, max_key = int(keys[0]), int(keys[-1])
        return self._meta | {
            "count": len(keys),
            "min_key": min_key,
            "max_key": max_key,
            "deleted_count": 0,
            "range_doc_count": max_key - min_key + 1,
        }


def merge_vector_segments(
    directory: Path,
    segments: Sequence[VectorSegment],
    live_masks: Sequence[BoolArray],
    check_cancelled: Callable[[], None],
) -> VectorSegmentMeta:
    """Write the live vectors of `segments`, which ascend by key and have at least one, to a new segment."""
    first = segments[0]
    writer = VectorSegmentWriter(directory, first.field_name, first.similarity, first.dimensions)
    chunk_size = _COPY_CHUNK_BYTES // (4 * first.dimensions)
    for segment, is_live in zip(segments, live_masks, strict=True):
        live_rows = np.flatnonzero(is_live)
        for start in range(0, len(live_rows), chunk_size):
            check_cancelled()
            rows = live_rows[start : start + chunk_size]
            writer.add_vectors(segment.keys[rows], segment.vectors[rows])
    return writer.finish_segment()
