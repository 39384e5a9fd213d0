"""SIMD operations on 16 code points, which handle most terms without a loop whose length is mispredicted."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lucenepy.util.arrays import UInt32Array
from lucenepy.util.jit import leaf

LANES = 16
INT32_VECTOR = ir.VectorType(ir.IntType(32), LANES)
_INT64_VECTOR = ir.VectorType(ir.IntType(64), LANES // 2)
_KEY_FACTORS = [pow(0x9E3779B1, lane + 1, 2**32) for lane in range(LANES)]


def _get_vector_pointer(builder: Any, array: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(array.data, [start]), INT32_VECTOR.as_pointer())


def emit_load(context: Any, builder: Any, array_type: Any, array: Any, start: Any) -> Any:
    """Load the 16 code points from `start`. Lanes past the end of `array` are unspecified."""
    array = context.make_array(array_type)(context, builder, array)
    pointer, entry_block = _get_vector_pointer(builder, array, start), builder.block
    available_count = builder.sub(array.nitems, start)
    scratch = cgutils.alloca_once(builder, INT32_VECTOR)
    with builder.if_then(builder.icmp_signed("<", available_count, start.type(LANES)), likely=False):
        cgutils.raw_memcpy(builder, scratch, pointer, available_count, 4)
        copy_block = builder.block
    source = builder.phi(pointer.type)
    source.add_incoming(pointer, entry_block)
    source.add_incoming(scratch, copy_block)
    return builder.load(source, align=4)


def _emit_broadcast(builder: Any, value: Any) -> Any:
    zeros = INT32_VECTOR(None)
    first_lane = builder.insert_element(zeros, builder.trunc(value, zeros.type.element), cgutils.int32_t(0))
    return builder.shuffle_vector(first_lane, zeros, zeros)


def emit_lane_mask(builder: Any, count: Any) -> Any:
    """Select the first `count` lanes."""
    return builder.icmp_signed("<", INT32_VECTOR(list(range(LANES))), _emit_broadcast(builder, count))


def emit_none_set(builder: Any, mask: Any) -> Any:
    return builder.icmp_unsigned("==", builder.bitcast(mask, ir.IntType(LANES)), ir.IntType(LANES)(0))


def _define_hash(_context: Any, characters: Any, _start: Any, _count: Any, _seed: Any) -> Any:
    """Hash the first `count` lanes with NH (Black et al., "UMAC", 1999), whose keys derive from `seed`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, count, seed = arguments
        loaded = emit_load(context, builder, signature.args[0], array, start)
        keys = builder.mul(_emit_broadcast(builder, seed), INT32_VECTOR(_KEY_FACTORS))
        keys = builder.xor(keys, builder.lshr(keys, INT32_VECTOR([15] * LANES)))
        masked = builder.select(emit_lane_mask(builder, count), loaded, INT32_VECTOR(None))
        pairs = builder.bitcast(builder.add(masked, keys), _INT64_VECTOR)
        products = builder.mul(
            builder.and_(pairs, _INT64_VECTOR([2**32 - 1] * (LANES // 2))),
            builder.lshr(pairs, _INT64_VECTOR([32] * (LANES // 2))),
        )
        function_type = ir.FunctionType(seed.type, [_INT64_VECTOR])
        add_lanes = cgutils.get_or_insert_function(
            builder.module, function_type, "llvm.vector.reduce.add.v8i64"
        )
        return builder.call(add_lanes, [products])

    return types.uint64(characters, types.int64, types.int64, types.uint64), generate


def _define_equals(
    _context: Any, left: Any, _left_start: Any, right: Any, _right_start: Any, _count: Any
) -> Any:
    """Return whether the first `count` lanes of two arrays are equal."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = (emit_load(context, builder, signature.args[i], *arguments[i : i + 2]) for i in (0, 2))
        differs = builder.icmp_unsigned("!=", *vectors)
        return emit_none_set(builder, builder.and_(differs, emit_lane_mask(builder, arguments[4])))

    return types.boolean(left, types.int64, right, types.int64, types.int64), generate


def _define_copy(_context: Any, source: Any, _source_start: Any, output: Any, _output_start: Any) -> Any:
    """Copy all 16 lanes, which must fit in `output`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        loaded = emit_load(context, builder, signature.args[0], *arguments[:2])
        array = context.make_array(signature.args[2])(context, builder, arguments[2])
        builder.store(loaded, _get_vector_pointer(builder, array, arguments[3]), align=4)

    return types.none(source, types.int64, output, types.int64), generate


hash_lanes: Callable[[UInt32Array, int, int, np.uint64], np.uint64] = intrinsic(_define_hash)
_are_lanes_equal, _copy_lanes = intrinsic(_define_equals), intrinsic(_define_copy)


@leaf
def are_spans_equal(
    left: UInt32Array, left_start: int, right: UInt32Array, right_start: int, length: int
) -> bool:
    index = 0
    while _are_lanes_equal(left, left_start + index, right, right_start + index, length - index):
        index += LANES
        if index >= length:
            return True
    return False


@leaf
def copy_span(source: UInt32Array, start: int, length: int, output: UInt32Array, output_start: int) -> None:
    """Copy `source[start : start + length]`, and overwrite up to `LANES` more entries of `output`."""
    index = 0
    while True:
        _copy_lanes(source, start + index, output, output_start + index)
        index += LANES
        if index >= length:
            return
