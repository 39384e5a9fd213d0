"""Lucene's four vector similarity functions.

Sums have a fixed order and no fused multiply-add, so a pair of vectors has the same score on every CPU.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from lucenepy.storage.codec.columns import find_segment
from lucenepy.storage.codec.intrinsics import (
    get_buffer_address,
    keep_alive,
    prefetch_line,
    read_f32,
    to_int64,
)
from lucenepy.util.arrays import Float32Array, Int32Array, Scores
from lucenepy.util.deadline import has_expired
from lucenepy.util.jit import kernel, leaf

_EUCLIDEAN, _DOT_PRODUCT, _COSINE, _MAXIMUM_INNER_PRODUCT = range(4)
SIMILARITY_CODES = {
    "euclidean": _EUCLIDEAN,
    "dot_product": _DOT_PRODUCT,
    "cosine": _COSINE,
    "maximum_inner_product": _MAXIMUM_INNER_PRODUCT,
}
# Rows are numbered across the segments. `doc_base` is a segment's first row, as `find_segment` requires.
VECTOR_SEGMENT = np.dtype([(name, np.int64) for name in ("doc_base", "vectors_address", "norms_address")])

_LANE_COUNT = 32
_PREFETCH_DISTANCE = 4  # in vectors
_CACHE_LINE_BYTES = 64


def _make_reduction(is_distance: bool) -> Callable[[int, int, int], np.float32]:
    """Return an intrinsic that sums the squared differences, or else the products, of two float32 arrays."""

    def reduce_pairs(typing_context: Any, left: Any, right: Any, count: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            *addresses, count = arguments

            def add_terms(total: Any, start: Any, stop: Any, step: int) -> Any:
                pointer = cgutils.alloca_once_value(builder, total)
                with cgutils.for_range_slice(builder, start, stop, count.type(step)) as (index, _):
                    offset = builder.shl(index, count.type(2))
                    a, b = (
                        builder.load(builder.inttoptr(builder.add(address, offset), pointer.type), align=4)
                        for address in addresses
                    )
                    if is_distance:
                        a = b = builder.fsub(a, b)
                    builder.store(builder.fadd(builder.load(pointer), builder.fmul(a, b)), pointer)
                return builder.load(pointer)

            tail_start = builder.and_(count, count.type(-_LANE_COUNT))
            sums = add_terms(
                ir.VectorType(ir.FloatType(), _LANE_COUNT)(None), count.type(0), tail_start, _LANE_COUNT
            )
            while half := sums.type.count // 2:
                mask_type = ir.VectorType(ir.IntType(32), half)
                low, high = (
                    builder.shuffle_vector(sums, sums, mask_type(list(range(start, start + half))))
                    for start in (0, half)
                )
                sums = builder.fadd(low, high)
            return add_terms(builder.extract_element(sums, ir.IntType(32)(0)), tail_start, count, 1)

        return types.float32(types.int64, types.int64, types.int64), generate

    return cast(Callable[[int, int, int], np.float32], intrinsic(reduce_pairs))


_sum_products = _make_reduction(is_distance=False)
_sum_squared_differences = _make_reduction(is_distance=True)


@leaf
def _scale_product(product: np.float32, similarity: int) -> np.float32:
    one = np.float32(1)
    if similarity != _MAXIMUM_INNER_PRODUCT:
        return max((one + product) / np.float32(2), np.float32(0))
    return one / (one - product) if product < 0 else product + one


@kernel
def score_vectors(
    table: NDArray[np.void],
    rows_by_doc: Int32Array,
    candidates: Int32Array,
    target: Float32Array,
    similarity: int,
    deadline: int,
) -> tuple[Int32Array, Scores]:
    """Return the `candidates` that have a row, and their scores, which are incomplete after `deadline`."""
    doc_ids, rows, count = np.empty(len(candidates), np.int32), np.empty(len(candidates), np.int32), 0
    for doc_id in candidates:
        doc_ids[count], rows[count] = doc_id, rows_by_doc[doc_id]
        count += rows[count] >= 0
    total = 0.0
    for number in target:
        total += np.float64(number) * np.float64(number)
    squared_target_norm = np.float64(np.float32(total))
    scores = np.empty(count, np.float32)
    target_address, dimensions = get_buffer_address(target), len(target)
    for index in range(count):
        if not index & 1023 and has_expired(deadline):
            break
        if index + _PREFETCH_DISTANCE < count:
            row = to_int64(rows[index + _PREFETCH_DISTANCE])
            segment = table[find_segment(table, row)]
            address = segment.vectors_address + 4 * dimensions * (row - segment.doc_base)
            for offset in range(0, 4 * dimensions, _CACHE_LINE_BYTES):
                prefetch_line(address + offset)
            prefetch_line(segment.norms_address + 4 * (row - segment.doc_base))
        row = to_int64(rows[index])
        segment = table[find_segment(table, row)]
        address = segment.vectors_address + 4 * dimensions * (row - segment.doc_base)
        if similarity == _EUCLIDEAN:
            distance = _sum_squared_differences(target_address, address, dimensions)
            scores[index] = np.float32(1) / (np.float32(1) + distance)
            continue
        product = _sum_products(target_address, address, dimensions)
        if similarity == _COSINE:
            squared_norm = read_f32(segment.norms_address + 4 * (row - segment.doc_base))
            product = np.float32(product / np.sqrt(squared_target_norm * squared_norm))
        scores[index] = _scale_product(product, similarity)
    keep_alive(target)
    return doc_ids[:count], scores
