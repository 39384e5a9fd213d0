"""A vector segment: the vectors of one field for a range of insertion keys.

Vector segments are independent of Tantivy's segments, whose merges keep the insertion keys. A vector is live
if a live document has its key. The file contains the vectors as float32 in ascending order of key, their
squared norms as float32, padding to 8 bytes, the keys as int64, and Tantivy's footer.
"""

import weakref
from functools import cached_property
from pathlib import Path

import numpy as np

from lucenepy.storage.codec.vector_search_index import QuantizedVectors, VectorSearchIndex, import_faiss
from lucenepy.storage.directory import commits
from lucenepy.storage.directory.commits import VectorSegmentMeta
from lucenepy.storage.directory.mapped_file import MappedFile, map_file
from lucenepy.util.arrays import Float32Array, Int64Array


class VectorSegment:
    """The mapped files of a vector segment, which the snapshots of a process share."""

    def __init__(self, meta: VectorSegmentMeta, files: list[MappedFile]) -> None:
        self.files, self._search_index_meta = files, meta["search_index"]
        self.field_name: str = meta["field"]
        self.similarity: str = meta["similarity"]
        self.dimensions: int = meta["dimensions"]
        self.count: int = meta["count"]
        self.min_key: int = meta["min_key"]
        self.max_key: int = meta["max_key"]
        self._keys_offset = -(-4 * self.count * (self.dimensions + 1) // 8) * 8
        if min(self.count, self.dimensions) < 1 or files[0].body_size != self._keys_offset + 8 * self.count:
            raise files[0].make_corruption_error(
                f"its size does not match {self.count:,} vectors of {self.dimensions:,} dimensions"
            )

    @cached_property
    def vectors(self) -> Float32Array:
        values = self.files[0].body[: 4 * self.count * self.dimensions].view(np.float32)
        return values.reshape(self.count, self.dimensions)

    @cached_property
    def squared_norms(self) -> Float32Array:
        return self.files[0].body[self.vectors.nbytes :][: 4 * self.count].view(np.float32)

    @cached_property
    def keys(self) -> Int64Array:
        return self.files[0].body[self._keys_offset :].view(np.int64)

    @property
    def can_search_approximately(self) -> bool:
        return bool(self._search_index_meta and import_faiss())

    @cached_property
    def search_index(self) -> VectorSearchIndex:
        """The approximate index, which is loaded into memory. It requires `can_search_approximately`."""
        arrays = QuantizedVectors.read(self.files[1], self.count, self.dimensions, self._search_index_meta)
        return VectorSearchIndex(arrays, self.similarity, self._search_index_meta["calibration"])

    def find_vector(self, key: int) -> Float32Array | None:
        """Return the vector with the insertion `key`, or None."""
        if not self.min_key <= key <= self.max_key:
            return None
        row = int(self.keys.searchsorted(key))
        return self.vectors[row] if self.keys[row] == key else None


_segments: weakref.WeakValueDictionary[tuple[int, ...], VectorSegment] = weakref.WeakValueDictionary()


def open_vector_segment(directory: Path, meta: VectorSegmentMeta) -> VectorSegment:
    files = [map_file(directory / name) for name in commits.list_vector_files([meta])]
    return _segments.setdefault(tuple(map(id, files)), VectorSegment(meta, files))
