"""Building the approximate index of a vector segment, and measuring the effort that its searches need."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from zlib_ng import zlib_ng

from lucenepy.storage.codec.vector_search_index import (
    CODE_BITS,
    QuantizedVectors,
    VectorSearchIndex,
    encodes_residuals,
    import_faiss,
    pad_dimensions,
)
from lucenepy.storage.codec.vector_segment import VectorSegment, open_vector_segment
from lucenepy.storage.directory import commits, file_system
from lucenepy.storage.directory.commits import VectorSegmentMeta
from lucenepy.storage.writing.live_docs import encode_footer
from lucenepy.util.arrays import Float32Array, Int64Array

# Below either size, exact search takes about a millisecond, or there is too little to train on.
_MIN_VECTOR_COUNT = 10_000
_MIN_COMPONENT_COUNT = 4_000_000

_MAX_LIST_COUNT = 4096
_TRAINING_VECTORS_PER_LIST = 40
_CODEBOOK_TRAINING_VECTORS = 4096
_TRAINING_ITERATIONS = 10
_MAX_SCALAR_CODE_DIMENSIONS = 64  # up to it, each dimension has a code; above it, each pair has
_CHUNK_BYTES = 16 << 20

_CALIBRATION_DEPTHS = (10, 100, 500)
_CALIBRATION_QUERY_COUNT = 128
_MAX_CALIBRATION_CANDIDATES = 5000
_STAGE_RECALL = 0.99  # of the probed lists, and of the candidates from those
# The sample is small, and the neighbours of a short query are in more lists than those of a document.
_SCAN_SAFETY_FACTOR = 1.75
_CANDIDATE_SAFETY_FACTOR = 1.25


def needs_search_index(count: int, dimensions: int) -> bool:
    """Return whether a segment of this size should have an approximate index, and can be given one."""
    return count >= _MIN_VECTOR_COUNT and count * dimensions >= _MIN_COMPONENT_COUNT and bool(import_faiss())


def build_search_index(
    directory: Path, meta: VectorSegmentMeta, check_cancelled: Callable[[], None]
) -> VectorSegmentMeta:
    """Write the index of the segment `meta` in `directory`, and return the metadata that references it.

    Call it on a thread of its own: one that has started OpenMP's threads would hang in Faiss after a fork.
    """
    builder = _IndexBuilder(open_vector_segment(directory, meta), check_cancelled)
    arrays = builder.quantize_vectors()
    index_meta = {
        "list_count": len(arrays.centroids),
        "code_size": arrays.codes.shape[1],
        "calibration": builder.calibrate_search(arrays),
    }
    meta = meta | {"search_index": index_meta}
    body = b"".join(array.data for array in arrays)
    path = directory / commits.list_vector_files([meta])[1]
    file_system.write_durably(path, body + encode_footer(zlib_ng.crc32(body)))
    return meta


class _IndexBuilder:
    def __init__(self, segment: VectorSegment, check_cancelled: Callable[[], None]) -> None:
        self._segment, self._check_cancelled, self._faiss = segment, check_cancelled, import_faiss()
        self._width = pad_dimensions(segment.dimensions)
        self._rng = np.random.default_rng(0)  # the same vectors give the same index

    def quantize_vectors(self) -> QuantizedVectors:
        faiss, count, width = self._faiss, self._segment.count, self._width
        list_count = min(math.isqrt(count), _MAX_LIST_COUNT)
        kmeans = faiss.Kmeans(width, list_count, niter=_TRAINING_ITERATIONS, min_points_per_centroid=1)
        kmeans.train(self._read_vectors(self._sample_rows(list_count * _TRAINING_VECTORS_PER_LIST)))

        def assign_lists(vectors: Float32Array) -> tuple[Int64Array, Float32Array]:
            list_numbers = kmeans.assign(vectors)[1]
            if not encodes_residuals(self._segment.similarity):
                return list_numbers, vectors
            return list_numbers, vectors - kmeans.centroids[list_numbers]

        subvector_count = width if width <= _MAX_SCALAR_CODE_DIMENSIONS else width // 2
        quantizer = faiss.ProductQuantizer(width, subvector_count, CODE_BITS)
        quantizer.cp.niter, quantizer.cp.min_points_per_centroid = _TRAINING_ITERATIONS, 1
        quantizer.train(assign_lists(self._read_vectors(self._sample_rows(_CODEBOOK_TRAINING_VECTORS)))[1])
        list_numbers, codes = np.empty(count, np.int32), np.empty((count, quantizer.code_size), np.uint8)
        for rows, vectors in self._iterate_chunks():
            list_numbers[rows], code_inputs = assign_lists(vectors)
            codes[rows] = quantizer.compute_codes(code_inputs)
        return QuantizedVectors(
            kmeans.centroids, faiss.vector_to_array(quantizer.centroids), list_numbers, codes
        )

    def calibrate_search(self, arrays: QuantizedVectors) -> list[list[int]]:
        """Return the `calibration` of a VectorSearchIndex, from the exact neighbours of sample queries."""
        count = self._segment.count
        index = VectorSearchIndex(arrays, self._segment.similarity, ())
        queries = self._draw_queries()
        neighbours = self._find_neighbours(queries, min(_CALIBRATION_DEPTHS[-1], count))
        all_ranks, candidate_count = range(len(arrays.centroids)), min(_MAX_CALIBRATION_CANDIDATES, count)
        scan_ranks = np.empty(neighbours.shape, np.int64)
        candidate_ranks = np.full((len(_CALIBRATION_DEPTHS), *neighbours.shape), count)
        for number, (query, rows) in enumerate(zip(queries, neighbours, strict=True)):
            self._check_cancelled()
            ranking = index.rank_lists(query)
            order = ranking.list_numbers
            list_starts = ranking.cumulative_sizes - index.list_sizes[order]
            scan_ranks[number] = list_starts[order.argsort()[arrays.list_numbers[rows]]]
            # By score instead of by row, so that any duplicate of a neighbour counts.
            scores = self._score_rows(query, index.scan_lists(ranking, all_ranks, candidate_count)[0])
            neighbour_scores = self._score_rows(query, rows)
            for ranks, depth in zip(candidate_ranks, _CALIBRATION_DEPTHS, strict=True):
                found_ranks = np.flatnonzero(scores >= neighbour_scores[:depth].min())[:depth]
                ranks[number, : len(found_ranks)] = found_ranks

        def compute_limit(ranks: Int64Array, factor: float) -> int:
            return math.ceil(factor * (np.quantile(ranks, _STAGE_RECALL, method="higher") + 1))

        return [
            [
                depth,
                compute_limit(scan_ranks[:, :depth], _SCAN_SAFETY_FACTOR),
                compute_limit(ranks[:, :depth], _CANDIDATE_SAFETY_FACTOR),
            ]
            for ranks, depth in zip(candidate_ranks, _CALIBRATION_DEPTHS, strict=True)
        ]

    def _draw_queries(self) -> Float32Array:
        """Return stored vectors, and as many midpoints of two, which no cluster of documents may contain."""
        rows = self._rng.integers(self._segment.count, size=(2, _CALIBRATION_QUERY_COUNT))
        rows[1, ::2] = rows[0, ::2]
        return (self._read_vectors(rows[0]) + self._read_vectors(rows[1])) / np.float32(2)

    def _find_neighbours(self, queries: Float32Array, depth: int) -> Int64Array:
        faiss, is_distance = self._faiss, self._segment.similarity == "euclidean"
        heap = faiss.ResultHeap(len(queries), depth, keep_max=not is_distance)
        metric = faiss.METRIC_L2 if is_distance else faiss.METRIC_INNER_PRODUCT
        for rows, vectors in self._iterate_chunks():
            distances, chunk_rows = faiss.knn(queries, vectors, min(depth, len(vectors)), metric)
            heap.add_result(distances, chunk_rows + rows.start)
        heap.finalize()
        neighbours: Int64Array = heap.I
        return neighbours

    def _score_rows(self, query: Float32Array, rows: Int64Array) -> Any:
        """Return numbers that ascend with the scores of `rows`."""
        vectors, query = self._segment.vectors[rows], query[: self._segment.dimensions]
        if self._segment.similarity == "euclidean":
            vectors -= query
            return -np.einsum("ij,ij->i", vectors, vectors)
        products = np.einsum("ij,j->i", vectors, query)
        is_cosine = self._segment.similarity == "cosine"
        return products / np.sqrt(self._segment.squared_norms[rows]) if is_cosine else products

    def _sample_rows(self, count: int) -> Int64Array:
        return np.sort(self._rng.choice(self._segment.count, min(count, self._segment.count), replace=False))

    def _iterate_chunks(self) -> Iterator[tuple[slice, Float32Array]]:
        chunk_size = _CHUNK_BYTES // (4 * self._width)
        for start in range(0, self._segment.count, chunk_size):
            rows = slice(start, start + chunk_size)
            yield rows, self._read_vectors(rows)

    def _read_vectors(self, rows: Int64Array | slice) -> Float32Array:
        """Return the vectors as they are indexed: padded, and for the cosine, of unit length."""
        self._check_cancelled()
        segment = self._segment
        vectors = segment.vectors[rows]
        if segment.similarity == "cosine":
            vectors = np.divide(vectors, np.sqrt(segment.squared_norms[rows])[:, None], dtype=np.float32)
        padding = self._width - segment.dimensions
        return np.pad(vectors, ((0, 0), (0, padding))) if padding else vectors
