"""The approximate index of a vector segment: Faiss's inverted file with 4-bit product quantization.

Each vector is in the list of its nearest centroid, with a short code of its own. The file has plain arrays
instead of Faiss's serialization, so that no native parser reads it and any release of Faiss can load it:
the centroids and the codebook as float32, each vector's list number as int32, the codes, and a footer.
"""

import importlib
import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lucenepy.storage.codec.intrinsics import (
    get_buffer_address,
    keep_alive,
    prefetch_line,
    read_u8,
    read_u32,
    to_uint64,
)
from lucenepy.storage.directory.mapped_file import MappedFile
from lucenepy.util.arrays import Float32Array, Float64Array, Int32Array, Int64Array, UInt8Array
from lucenepy.util.jit import kernel, subroutine

CODE_BITS = 4
_PREFETCH_DISTANCE = 8  # in codes
_SAMPLE_SIZE = 96
_RADIUS_SAMPLE_SIZE = 50  # for an average list
_SINGLE_QUERY_IMPLEMENTATION = 11  # Faiss's default groups queries by list, which costs a single one 10%


@cache
def import_faiss() -> Any:
    """Return the module, or None if the `vectors` extra is not installed."""
    try:
        return importlib.import_module("faiss")
    except ImportError:
        return None


def pad_dimensions(dimensions: int) -> int:
    """Return the number of dimensions at which the codes fill whole bytes."""
    return -(-dimensions // 4) * 4


def encodes_residuals(similarity: str) -> bool:
    """Return whether codes are relative to centroids. Distances would then need a lookup table per list."""
    return similarity != "euclidean"


class QuantizedVectors(NamedTuple):
    """The arrays of the file, in order."""

    centroids: Float32Array
    codebook: Float32Array
    list_numbers: Int32Array
    codes: UInt8Array

    @classmethod
    def read(cls, file: MappedFile, count: int, dimensions: int, meta: Mapping[str, Any]) -> QuantizedVectors:
        """Verify the checksum, and then everything that Faiss's memory accesses depend on."""
        width, list_count, code_size = pad_dimensions(dimensions), meta["list_count"], meta["code_size"]
        sizes = [4 * list_count * width, 4 * width << CODE_BITS, 4 * count, count * code_size]
        if len(file.body) != sum(sizes) or code_size not in (width // 2, width // 4):
            raise file.make_corruption_error("its size does not match the commit")
        centroids, codebook, list_numbers, codes = np.split(file.body, np.cumsum(sizes[:-1]))
        if list_numbers.view(np.uint32).max() >= list_count:
            raise file.make_corruption_error(f"a list number is not below {list_count}")
        return cls(
            centroids.view(np.float32).reshape(list_count, width),
            codebook.view(np.float32),
            list_numbers.view(np.int32),
            codes.reshape(count, code_size),
        )


class SearchParameters(NamedTuple):
    # The number of codes to scan. Unlike a number of lists, it also suits a query far from the large lists.
    scan_count: int
    candidate_count: int  # the number of best codes, which are then scored exactly


class ListRanking(NamedTuple):
    """The lists in the order of probing for a target. A metric is a product, or else a squared distance."""

    query: Float32Array  # the target as Faiss takes it
    list_numbers: Int64Array
    centroid_metrics: Float32Array  # by list number
    cumulative_sizes: Int64Array  # by rank

    def count_lists(self, scan_count: int) -> int:
        """Return the number of first lists that have `scan_count` vectors, which is at most the total."""
        return int(self.cumulative_sizes.searchsorted(scan_count)) + 1


class VectorSearchIndex:
    """Finds candidates for the nearest vectors. It requires Faiss, and is thread-safe.

    Attributes:
        calibration: Rows of a number of neighbours, in ascending order, and the SearchParameters for it.
        code_size: The number of bytes in a code.
        list_sizes: The number of vectors in each list.
        list_radii: The relative distance of the vectors of each list from its centroid, or 1 if unknown.
        sample_rows: A fixed random sample of the rows.
        sample_list_numbers: The list of each of those.
    """

    def __init__(
        self, arrays: QuantizedVectors, similarity: str, calibration: Sequence[Sequence[int]]
    ) -> None:
        self.calibration, self._list_count = calibration, len(arrays.centroids)
        self._faiss, self._count = import_faiss(), len(arrays.codes)
        self.code_size: int = arrays.codes.shape[1]
        self.list_sizes = np.bincount(arrays.list_numbers, minlength=self._list_count)
        self.sample_rows = np.sort(np.random.default_rng(0).integers(self._count, size=_SAMPLE_SIZE)).astype(
            np.int32
        )
        self.sample_list_numbers = arrays.list_numbers[self.sample_rows]
        self._codes, self._list_numbers = arrays.codes, arrays.list_numbers
        self._codebook = arrays.codebook.reshape(2 * self.code_size, 1 << CODE_BITS, -1).copy()
        self._centroids, self._similarity = arrays.centroids.copy(), similarity
        self._squared_norms = np.einsum("ij,ij->i", self._centroids, self._centroids)
        self._inverse_norms = 1 / np.sqrt(np.maximum(self._squared_norms, np.finfo(np.float32).tiny))
        # A thread that has started OpenMP's threads would hang in Faiss after a fork, so this one must not.
        with ThreadPoolExecutor(1) as executor:
            self._quantizer, self._index = executor.submit(self._load_index, arrays).result()
        self.list_radii = self._estimate_list_radii(arrays)

    def estimate_parameters(self, depth: float) -> SearchParameters:
        """Return the parameters that find nearly all of the `depth` nearest vectors."""
        index = bisect_left(self.calibration, depth, key=lambda row: row[0])
        low, high = (
            self.calibration[max(index - 1, 0)],
            self.calibration[min(index, len(self.calibration) - 1)],
        )
        if low is high:
            scan_count, candidate_count = (value * max(depth / low[0], 1) for value in low[1:])
        else:  # linear interpolation of the logarithms
            fraction = math.log(depth / low[0], high[0] / low[0])
            scan_count, candidate_count = (
                a * (b / a) ** fraction for a, b in zip(low[1:], high[1:], strict=True)
            )
        return SearchParameters(
            math.ceil(min(scan_count, self._count)), math.ceil(min(candidate_count, self._count))
        )

    def rank_lists(self, target: Float32Array) -> ListRanking:
        query = np.zeros(self._centroids.shape[1], np.float32)
        query[: len(target)] = target
        if self._similarity == "cosine":
            query /= np.sqrt(query.dot(query)) or 1
        products = np.einsum("ij,j->i", self._centroids, query)  # BLAS would start threads for a large matrix
        if self._similarity == "euclidean":
            metrics = self._squared_norms - 2 * products + query.dot(query)
            order = metrics.argsort()
        else:
            metrics, is_directional = products, self._similarity != "maximum_inner_product"
            order = (-(products * self._inverse_norms if is_directional else products)).argsort()
        return ListRanking(query, order, metrics, self.list_sizes[order].cumsum())

    def scan_lists(
        self, ranking: ListRanking, ranks: range, candidate_count: int
    ) -> tuple[Int64Array, Float32Array]:
        """Return the best rows of the lists at `ranks` in descending order, with approximate metrics."""
        faiss, list_numbers = self._faiss, ranking.list_numbers[ranks.start : ranks.stop]
        parameters, list_metrics = faiss.SearchParametersIVF(), ranking.centroid_metrics[list_numbers]
        parameters.nprobe = len(list_numbers)
        metrics, rows = np.empty(candidate_count, np.float32), np.empty(candidate_count, np.int64)
        # The NumPy wrapper of this method accepts no parameters.
        self._index.search_preassigned_c(
            1,
            faiss.swig_ptr(ranking.query),
            len(rows),
            *map(faiss.swig_ptr, (list_numbers, list_metrics, metrics, rows)),
            False,
            parameters,
        )
        count = np.count_nonzero(rows >= 0)
        return rows[:count], metrics[:count]

    def compute_metrics(self, ranking: ListRanking, rows: Int32Array) -> Float32Array:
        """Return the approximate metric of each of `rows`. Faiss can only scan whole lists."""
        is_distance = self._similarity == "euclidean"
        metrics = _score_codes(self._codes, rows, self._codebook, ranking.query, is_distance)
        if encodes_residuals(self._similarity):
            metrics += ranking.centroid_metrics.take(self._list_numbers.take(rows))
        return metrics

    def _estimate_list_radii(self, arrays: QuantizedVectors) -> Float64Array:
        if not encodes_residuals(self._similarity):
            return np.ones(self._list_count)
        rows = np.random.default_rng(0).integers(self._count, size=_RADIUS_SAMPLE_SIZE * self._list_count)
        codebook = self._codebook.astype(np.float64)
        squared_norms, totals = (codebook * codebook).sum(axis=2), np.zeros(len(rows))
        for index, column in enumerate(arrays.codes[rows].T):
            totals += (
                squared_norms[2 * index, column & 15] + squared_norms[2 * index + 1, column >> CODE_BITS]
            )
        totals /= totals.mean() or 1
        sums, counts = (
            np.bincount(arrays.list_numbers[rows], weights, self._list_count) for weights in (totals, None)
        )
        return np.sqrt((sums + 1) / (counts + 1))  # as if each list had one more vector, at the mean distance

    def _load_index(self, arrays: QuantizedVectors) -> tuple[Any, Any]:
        """Return the coarse quantizer, and the index, which does not keep that alive."""
        faiss, width = self._faiss, self._centroids.shape[1]
        metric = faiss.METRIC_L2 if self._similarity == "euclidean" else faiss.METRIC_INNER_PRODUCT
        quantizer = faiss.IndexFlat(width, metric)
        quantizer.add(self._centroids)
        subvector_count = arrays.codes.shape[1] * 8 // CODE_BITS
        index = faiss.IndexIVFPQ(quantizer, width, self._list_count, subvector_count, CODE_BITS, metric)
        faiss.copy_array_to_vector(arrays.codebook, index.pq.centroids)
        list_ends = self.list_sizes.cumsum()
        for number, rows in enumerate(np.split(arrays.list_numbers.argsort(kind="stable"), list_ends[:-1])):
            codes = arrays.codes[rows]
            index.invlists.add_entries(number, len(rows), faiss.swig_ptr(rows), faiss.swig_ptr(codes))
        index.is_trained, index.ntotal = True, self._count
        index.by_residual = encodes_residuals(self._similarity)
        fast_scan_index = faiss.IndexIVFPQFastScan(index)
        fast_scan_index.implem = _SINGLE_QUERY_IMPLEMENTATION
        fast_scan_index.orig_invlists = None  # they are freed with `index`
        return quantizer, fast_scan_index


@subroutine
def _build_byte_metrics(codebook: Float32Array, query: Float32Array, is_distance: bool) -> Float32Array:
    """Return for each byte of a code, and each of its 256 values, the metric of its two subvectors."""
    subvector_count, _, width = codebook.shape
    code_metrics = np.empty((subvector_count, 16), np.float32)
    for subvector in range(subvector_count):
        for code in range(16):
            total = np.float32(0)
            for index in range(width):
                first, second = codebook[subvector, code, index], query[subvector * width + index]
                total += (first - second) * (first - second) if is_distance else first * second
            code_metrics[subvector, code] = total
    byte_metrics = np.empty((subvector_count // 2, 256), np.float32)
    for byte in range(len(byte_metrics)):
        for high in range(16):
            high_metric = code_metrics[2 * byte + 1, high]
            for low in range(16):
                byte_metrics[byte, to_uint64(16 * high + low)] = code_metrics[2 * byte, low] + high_metric
    return byte_metrics


@kernel
def _score_codes(
    codes: UInt8Array, rows: Int32Array, codebook: Float32Array, query: Float32Array, is_distance: bool
) -> Float32Array:
    """Return the product or squared distance of `query` and the decoded code of each of `rows`."""
    code_size, byte_metrics = codes.shape[1], _build_byte_metrics(codebook, query, is_distance)
    metrics, codes_address = np.empty(len(rows), np.float32), get_buffer_address(codes)
    for number in range(len(rows)):
        later_row = rows[min(number + _PREFETCH_DISTANCE, len(rows) - 1)]
        for offset in range(0, code_size + 63, 64):
            prefetch_line(codes_address + later_row * code_size + offset)
        address = codes_address + rows[number] * code_size
        first = second = third = fourth = np.float32(0)  # independent sums hide the latency of addition
        for byte in range(0, code_size - 3, 4):
            word = read_u32(address + byte)
            first += byte_metrics[to_uint64(byte), to_uint64(word & 255)]
            second += byte_metrics[to_uint64(byte + 1), to_uint64(word >> 8 & 255)]
            third += byte_metrics[to_uint64(byte + 2), to_uint64(word >> 16 & 255)]
            fourth += byte_metrics[to_uint64(byte + 3), to_uint64(word >> 24)]
        for byte in range(code_size & ~3, code_size):
            first += byte_metrics[to_uint64(byte), to_uint64(read_u8(address + byte))]
        metrics[number] = first + second + third + fourth
    keep_alive(codes)
    return metrics
