"""Numba intrinsics that read mapped memory by address, and decoders of Tantivy's integer encodings.

One kernel call covers every segment, so kernels take addresses instead of arrays. There are no bounds
checks: files are verified before they are read, and each ends in a footer that absorbs a short over-read.
"""

from collections.abc import Callable, Iterator
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lucenepy.util.arrays import Record
from lucenepy.util.jit import leaf

# Numba compiles a subroutine once for each integer type and each literal among its arguments. Casting the
# arguments to int64 avoids the extra specializations.
to_int64 = cast(Callable[[Any], int], np.int64)
# An unsigned index saves Numba's wraparound check for negative indices.
to_uint64 = cast(Callable[[Any], int], np.uint64)

_I32 = ir.IntType(32)
_ROW = ir.VectorType(_I32, 4)  # Tantivy packs a block as 32 rows of four interleaved lanes
_ROW_PAIR = ir.VectorType(_I32, 8)


def _load(builder: Any, address: Any, llvm_type: Any) -> Any:
    return builder.load(builder.inttoptr(address, llvm_type.as_pointer()), align=1)


def _make_scalar_reader(stored_type: Any, return_type: Any) -> Callable[[int], Any]:
    def read(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            value = _load(builder, arguments[0], context.get_value_type(stored_type))
            return context.cast(builder, value, stored_type, return_type)

        return return_type(types.int64), generate

    return cast(Callable[[int], Any], intrinsic(read))


read_u8: Callable[[int], int] = _make_scalar_reader(types.uint8, types.int64)
read_u32: Callable[[int], int] = _make_scalar_reader(types.uint32, types.int64)
read_i64: Callable[[int], int] = _make_scalar_reader(types.int64, types.int64)
read_f32: Callable[[int], np.float32] = _make_scalar_reader(types.float32, types.float32)


def _make_scalar_writer(stored_type: Any) -> Callable[[int, Any], None]:
    def write(typing_context: Any, address: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            address, value = arguments
            builder.store(value, builder.inttoptr(address, value.type.as_pointer()))

        return types.none(types.int64, stored_type), generate

    return cast(Callable[[int, Any], None], intrinsic(write))


# The address must be a multiple of the value's size.
write_i64: Callable[[int, int], None] = _make_scalar_writer(types.int64)
write_f32: Callable[[int, np.float32], None] = _make_scalar_writer(types.float32)


def make_record_reader(dtype: np.dtype[Any]) -> Callable[[int], Record]:
    """Return an intrinsic that views the memory at an address as a record of `dtype`."""

    def read(typing_context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.inttoptr(arguments[0], context.get_value_type(signature.return_type))

        return numba.from_dtype(dtype)(types.int64), generate

    return cast(Callable[[int], Record], intrinsic(read))


def _typed_intrinsic(typing_function: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(typing_function))


def _get_element_pointer(
    context: Any, builder: Any, array_type: Any, array: Any, index: Any, llvm_type: Any
) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), llvm_type.as_pointer())


def _splat(builder: Any, value: Any, lane_count: int = 4) -> Any:
    vector = ir.VectorType(_I32, lane_count)
    first_lane = builder.insert_element(vector(None), builder.trunc(value, _I32), _I32(0))
    return builder.shuffle_vector(first_lane, first_lane, vector(None))


def _iterate_row_pairs(builder: Any, address: Any, bit_width: Any, offset: Any) -> Iterator[tuple[Any, Any]]:
    """Emit a loop over a block. Its body receives the index and the vector of eight values, plus `offset`."""
    int64, concatenation = bit_width.type, _ROW_PAIR(list(range(8)))
    widths, offsets = _splat(builder, bit_width, 8), _splat(builder, offset, 8)
    mask = _splat(builder, builder.sub(builder.shl(int64(1), bit_width), int64(1)), 8)
    bit_offsets = cgutils.alloca_once_value(builder, builder.mul(widths, _ROW_PAIR([0] * 4 + [1] * 4)))
    with cgutils.for_range(builder, int64(16)) as loop:
        first_bit = builder.mul(loop.index, builder.add(bit_width, bit_width))
        words = [
            builder.add(address, builder.shl(builder.lshr(bit, int64(5)), int64(4)))
            for bit in (first_bit, builder.add(first_bit, bit_width))
        ]
        low, high = (
            builder.shuffle_vector(
                *(_load(builder, builder.add(word, int64(distance)), _ROW) for word in words), concatenation
            )
            for distance in (0, 16)
        )
        bits = builder.load(bit_offsets)
        builder.store(builder.add(bits, builder.add(widths, widths)), bit_offsets)
        shifts = builder.and_(bits, _ROW_PAIR([31] * 8))
        high = builder.shl(builder.add(high, high), builder.xor(shifts, _ROW_PAIR([31] * 8)))
        values = builder.and_(builder.or_(builder.lshr(low, shifts), high), mask)
        yield builder.shl(loop.index, int64(3)), builder.add(values, offsets)


@_typed_intrinsic
def unpack_block(typing_context: Any, address: Any, bit_width: Any, offset: Any, output: Any) -> Any:
    """Unpack 128 integers of `bit_width` bits into `output`, adding `offset` to each."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for index, values in _iterate_row_pairs(builder, *arguments[:3]):
            target = _get_element_pointer(context, builder, output, arguments[3], index, _ROW_PAIR)
            builder.store(values, target, align=4)

    return types.none(types.int64, types.int64, types.int64, output), generate


@_typed_intrinsic
def unpack_prefix_sums(
    typing_context: Any, address: Any, bit_width: Any, offset: Any, total: Any, output: Any
) -> Any:
    """Unpack 128 integers, add `offset` to each, and write their prefix sums, starting from `total`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        totals = cgutils.alloca_once_value(builder, _splat(builder, arguments[3], 8))
        for index, sums in _iterate_row_pairs(builder, *arguments[:3]):
            for lanes in ([8, 0, 1, 2, 8, 4, 5, 6], [8, 8, 0, 1, 8, 8, 4, 5], [8, 8, 8, 8, 3, 3, 3, 3]):
                sums = builder.add(sums, builder.shuffle_vector(sums, _ROW_PAIR(None), _ROW_PAIR(lanes)))
            previous = builder.load(totals)
            target = _get_element_pointer(context, builder, output, arguments[4], index, _ROW_PAIR)
            builder.store(builder.add(sums, previous), target, align=4)
            builder.store(
                builder.add(previous, builder.shuffle_vector(sums, sums, _ROW_PAIR([7] * 8))), totals
            )

    return types.none(*[types.int64] * 4, output), generate


@_typed_intrinsic
def count_less_than(typing_context: Any, values: Any, start: Any, limit: Any) -> Any:
    """Count the int32 elements of `values[start : start + 16]` that are less than `limit`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, limit = arguments
        vector = builder.load(
            _get_element_pointer(context, builder, values, array, start, ir.VectorType(_I32, 16)), align=4
        )
        is_below = builder.icmp_signed("<", vector, _splat(builder, limit, 16))
        return builder.zext(builder.ctpop(builder.bitcast(is_below, ir.IntType(16))), start.type)

    return types.int64(values, types.int64, types.int64), generate


@_typed_intrinsic
def copy_16_bytes(typing_context: Any, source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        source, target = arguments
        builder.store(_load(builder, source, _ROW), builder.inttoptr(target, _ROW.as_pointer()), align=1)

    return types.none(types.int64, types.int64), generate


@_typed_intrinsic
def prefetch_line(typing_context: Any, address: Any) -> Any:
    """Start loading the cache line at `address`, which may be invalid."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        int32, pointer = ir.IntType(32), builder.inttoptr(arguments[0], cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [pointer.type, int32, int32, int32])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [pointer, int32(0), int32(3), int32(1)])  # read, keep in all levels, data

    return types.none(types.int64), generate


@_typed_intrinsic
def get_buffer_address(typing_context: Any, buffer: Any) -> Any:
    """Return the data address of `buffer`, an array or a bytes object. See `keep_alive`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ptrtoint(
            context.make_array(buffer)(context, builder, arguments[0]).data, ir.IntType(64)
        )

    return types.int64(buffer), generate


@_typed_intrinsic
def count_trailing_zeros(typing_context: Any, word: Any) -> Any:
    """Return the index of the lowest set bit of `word`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), generate


@_typed_intrinsic
def count_bits(typing_context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(
        arguments[0]
    )


@_typed_intrinsic
def float_to_bits(typing_context: Any, value: Any) -> Any:
    """Return the bits of the float32 `value` as a signed integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sext(builder.bitcast(arguments[0], _I32), ir.IntType(64))

    return types.int64(types.float32), generate


@_typed_intrinsic
def _float_from_bits(typing_context: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(builder.trunc(arguments[0], _I32), ir.FloatType())

    return types.float32(types.int64), generate


float_from_bits: Callable[[int], np.float32] = _float_from_bits


@_typed_intrinsic
def keep_alive(typing_context: Any, array: Any) -> Any:
    """Extend the lifetime of `array` to this call.

    Numba frees an array after its last use, and access through a record or an address is not a use.
    """
    return types.none(array), lambda context, builder, signature, arguments: None


@leaf
def read_packed_value(address: int, bit_width: int, index: int) -> int:
    """Return the integer at `index` of a bit-packed block, without unpacking the others."""
    bit_offset = (index >> 2) * bit_width
    word = address + (bit_offset >> 5) * 16 + (index & 3) * 4
    return ((read_u32(word) | read_u32(word + 16) << 32) >> (bit_offset & 31)) & ((1 << bit_width) - 1)


@leaf
def read_bits(address: int, bit_offset: int, bit_count: int) -> int:
    """Read `bit_count` bits, at most 56, from a little-endian bit stream."""
    return (read_i64(address + (bit_offset >> 3)) >> (bit_offset & 7)) & ((1 << bit_count) - 1)


@leaf
def read_vint(address: int) -> tuple[int, int]:
    """Return a variable-length integer and the address after it. Its last byte has the high bit set."""
    value = shift = 0
    while read_u8(address) < 0x80:
        value |= read_u8(address) << shift
        shift += 7
        address += 1
    return value | (read_u8(address) & 0x7F) << shift, address + 1
