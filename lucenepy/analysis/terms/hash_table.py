"""The open-addressing hash table that assigns term ids.

A slot contains a 96-bit key (a 64-bit `head` and a 32-bit `tail`) and the term id plus 1. A term is packed
into its key if it has up to 12 Latin-1 characters or typographic quotes, up to 10 characters of one page of
256 code points, or any one or two characters. Any other term is hashed, and a key match is confirmed against
the stored term. Except for Latin-1, a key starts with padding, and then has the page, 0 or more padding.

Indices are unsigned so that Numba omits its negative-index check.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from lucenepy.analysis.terms.vectors import (
    INT32_VECTOR,
    LANES,
    are_spans_equal,
    copy_span,
    emit_lane_mask,
    emit_load,
    emit_none_set,
    hash_lanes,
)
from lucenepy.util.arrays import Int32Array, Int64Array, UInt32Array, UInt64Array
from lucenepy.util.jit import kernel, leaf, subroutine

type HashTable = UInt64Array

_MAX_PACKED_LENGTH = 12
_PADDING = 0xFF
_BLOCK_SIZE = 1024
_FIRST_CJK_CODE_POINT = 0x2E80
_HALF_BITS = np.uint64(32)
_LOW_MASK = np.uint64(2**32 - 1)
_LENGTH_SHIFT, _HASHED_MARK = np.uint64(16), np.uint64(0xFFFF)
_HASHED = np.uint64(2**64 - 1)  # the tail of a hashed term: matches no slot, which forces a comparison
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_PACKED_KEY = types.Tuple([types.uint64, types.uint64, types.boolean])


def _emit_key(context: Any, builder: Any, return_type: Any, values: Any, lane_count: Any) -> Any:
    """Pack `lane_count` lanes of `values` into 8 + 4 padded bytes, and test whether that is lossless."""
    int8_vector, is_in_key = ir.VectorType(ir.IntType(8), LANES), emit_lane_mask(builder, lane_count)
    limits = INT32_VECTOR([_PADDING if lane < _MAX_PACKED_LENGTH else 0 for lane in range(LANES)])
    is_packed = emit_none_set(builder, builder.and_(is_in_key, builder.icmp_unsigned(">=", values, limits)))
    packed = builder.select(is_in_key, builder.trunc(values, int8_vector), int8_vector([_PADDING] * LANES))
    head = builder.extract_element(
        builder.bitcast(packed, ir.VectorType(ir.IntType(64), 2)), cgutils.int32_t(0)
    )
    tail = builder.extract_element(
        builder.bitcast(packed, ir.VectorType(cgutils.int32_t, 4)), cgutils.int32_t(2)
    )
    return context.make_tuple(builder, return_type, [head, builder.zext(tail, head.type), is_packed])


def _define_pack_latin(_context: Any, characters: Any, _start: Any, _length: Any) -> Any:
    """Return the head and tail of a term's Latin-1 key, and whether they are valid."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, length = arguments
        loaded = emit_load(context, builder, signature.args[0], array, start)
        # Swap U+2000..U+201F, which has the frequent curly quotes, with the rare controls U+0080..U+009F.
        block = builder.and_(loaded, INT32_VECTOR([~0x1F] * LANES))
        is_swapped = builder.or_(
            *(builder.icmp_unsigned("==", block, INT32_VECTOR([first] * LANES)) for first in (0x80, 0x2000))
        )
        loaded = builder.select(is_swapped, builder.xor(loaded, INT32_VECTOR([0x2080] * LANES)), loaded)
        return _emit_key(context, builder, signature.return_type, loaded, length)

    return _PACKED_KEY(characters, types.int64, types.int64), generate


def _define_pack_page(_context: Any, characters: Any, _start: Any, _length: Any) -> Any:
    """Like `_define_pack_latin`, but for the bytes 0, the first character's page, and the offsets in it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, start, length = arguments
        loaded = emit_load(context, builder, signature.args[0], array, start)
        first = builder.shuffle_vector(loaded, loaded, INT32_VECTOR(None))
        offsets = builder.xor(loaded, builder.and_(first, INT32_VECTOR([~0xFF] * LANES)))
        prefix = builder.and_(
            builder.lshr(first, INT32_VECTOR([8] * LANES)), INT32_VECTOR([0] + [-1] * (LANES - 1))
        )
        values = builder.shuffle_vector(offsets, prefix, INT32_VECTOR([LANES, LANES + 1, *range(LANES - 2)]))
        return _emit_key(context, builder, signature.return_type, values, builder.add(length, length.type(2)))

    return _PACKED_KEY(characters, types.int64, types.int64), generate


def _define_prefetch(_context: Any, table: Any, _slot: Any) -> Any:
    """Prefetch a slot of `table` into the CPU cache."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array, slot = arguments
        data = context.make_array(signature.args[0])(context, builder, array).data
        address = builder.bitcast(builder.gep(data, [builder.add(slot, slot)]), cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], function_type)
        builder.call(prefetch, [address, *map(cgutils.int32_t, (0, 3, 1))])  # read, all levels, data cache

    return types.none(table, types.uint64), generate


_pack_latin, _pack_page = intrinsic(_define_pack_latin), intrinsic(_define_pack_page)
_prefetch = intrinsic(_define_prefetch)


@subroutine
def _hash_key(head: np.uint64, tail: np.uint64, seed: np.uint64) -> np.uint64:
    mixed = (head ^ head >> _HALF_BITS) * seed ^ tail
    return (mixed ^ mixed >> _HALF_BITS) * _MULTIPLIER >> _HALF_BITS


@leaf
def _pack_other(characters: UInt32Array, start: int, length: int) -> tuple[np.uint64, np.uint64, bool]:
    """Return the key of a non-empty term that is not Latin-1, and whether it is valid."""
    first = np.uint64(characters[np.uint64(start)])
    # Ideographs skip the page key, so that each script takes one predictable branch.
    if (length > 2) | ((first > _PADDING) & (first < _FIRST_CJK_CODE_POINT)):
        head, tail, is_packed = _pack_page(characters, start, length)
        if is_packed or length > 2:
            return head | np.uint64(_PADDING), tail, bool(is_packed and first > _PADDING)
    head = first << _HALF_BITS | np.uint64(length) << _LENGTH_SHIFT | np.uint64(_PADDING)
    return head, np.uint64(characters[np.uint64(start + length - 1)]), True


@leaf
def _hash_term(characters: UInt32Array, start: int, end: int, seed: np.uint64) -> np.uint64:
    """Return the key head of a term that cannot be packed.

    Its first byte is padding, so it differs from the head of every non-empty packed term.
    """
    hash_code = np.uint64(end - start)
    while True:
        hash_code = (
            hash_code ^ hash_code >> _HALF_BITS ^ hash_lanes(characters, start, end - start, seed)
        ) * seed
        start += LANES
        if start >= end:
            return hash_code | _HASHED_MARK


@kernel
def assign_term_ids(
    characters: UInt32Array,
    text_starts: Int64Array,
    doc_starts: Int64Array,
    starts: Int32Array,
    ends: Int32Array,
    term_ids: Int32Array,
    next_span: int,
    table: HashTable,
    seed: np.uint64,
    term_characters: UInt32Array,
    offsets: Int64Array,
    term_count: int,
) -> tuple[int, int]:
    """Write the `term_ids` of the spans from `next_span` on, until `term_characters` or `offsets` is full.

    Return the index of the first unprocessed span (or `~index` of a span outside `characters`) and the new
    `term_count`. Most terms are in their home slot, which is probed first without branches; the remaining
    `misses` use linear probing.
    """
    mask = np.uint64(len(table) - 1)
    misses, span_offsets = np.empty(_BLOCK_SIZE, np.int64), np.empty(_BLOCK_SIZE, np.int64)
    heads, tails, home_slots = (
        np.empty(_BLOCK_SIZE, np.uint64),
        np.empty(_BLOCK_SIZE, np.uint64),
        np.empty(_BLOCK_SIZE, np.uint64),
    )
    doc, span_count = 0, doc_starts[-1]
    while next_span < span_count:
        block_end = next_span + _BLOCK_SIZE if next_span + _BLOCK_SIZE < span_count else span_count
        for span in range(next_span, block_end):
            while span >= doc_starts[np.uint64(doc + 1)]:
                doc += 1
            start = text_starts[np.uint64(doc)] + starts[np.uint64(span)]
            length = np.int64(ends[np.uint64(span)]) - starts[np.uint64(span)]
            if start | length < 0 or start + length > len(characters):
                return ~span, term_count
            head, tail, is_packed = _pack_latin(characters, start, length)
            row = np.uint64(span - next_span)
            tails[row], span_offsets[row] = tail << _HALF_BITS, start
            if not is_packed:
                head, tail, is_packed = _pack_other(characters, start, length)
                tails[row] = tail << _HALF_BITS
                if not is_packed:
                    head, tail = _hash_term(characters, start, start + length, seed), np.uint64(0)
                    tails[row] = _HASHED
            heads[row], home_slots[row] = head, _hash_key(head, tail, seed) & mask
            _prefetch(table, home_slots[row])
        miss_count = np.uint64(0)
        for span in range(next_span, block_end):
            row = np.uint64(span - next_span)
            term_id = (table[home_slots[row], 1] ^ tails[row]) - np.uint64(1)
            term_ids[np.uint64(span)] = term_id
            misses[miss_count] = span
            miss_count += np.uint64(
                (table[home_slots[row], 0] != heads[row]) | (term_id >= np.uint64(term_count))
            )
        for miss in range(miss_count):
            span = misses[miss]
            row = np.uint64(span - next_span)
            start, length = span_offsets[row], np.int64(ends[span]) - starts[span]
            is_packed = tails[row] != _HASHED
            head, tail, slot = (
                heads[row],
                tails[row] >> _HALF_BITS if is_packed else np.uint64(0),
                home_slots[row],
            )
            while table[slot, 1]:
                if table[slot, 0] == head and table[slot, 1] >> _HALF_BITS == tail:
                    if is_packed:
                        break
                    stored_id = table[slot, 1] & _LOW_MASK
                    term_start = offsets[stored_id - np.uint64(1)]
                    if offsets[stored_id] - term_start == length and are_spans_equal(
                        term_characters, term_start, characters, start, length
                    ):
                        break
                slot = slot + np.uint64(1) & mask
            if not table[slot, 1]:
                term_start = offsets[term_count]
                if term_count == len(offsets) - 1 or term_start + length + LANES > len(term_characters):
                    return span, term_count
                copy_span(characters, start, length, term_characters, term_start)
                term_count += 1
                offsets[term_count] = term_start + length
                table[slot, 0], table[slot, 1] = head, tail << _HALF_BITS | np.uint64(term_count)
            term_ids[span] = np.int64(table[slot, 1] & _LOW_MASK) - 1
        next_span = block_end
    return next_span, term_count


@kernel
def rehash(old_table: HashTable, table: HashTable, seed: np.uint64) -> None:
    """Reinsert the entries in slot order, which accesses both tables almost sequentially.

    Except at the table's ends, no entry gets further from its home slot, so the early, frequent terms stay
    in theirs.
    """
    mask = np.uint64(len(table) - 1)
    for old_slot in range(len(old_table)):
        head, entry = old_table[old_slot, 0], old_table[old_slot, 1]
        if entry:
            slot = _hash_key(head, entry >> _HALF_BITS, seed) & mask
            while table[slot, 1]:
                slot = slot + np.uint64(1) & mask
            table[slot, 0], table[slot, 1] = head, entry
