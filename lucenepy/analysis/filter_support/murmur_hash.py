"""Austin Appleby's MurmurHash3 (x64, 128 bits, seed 0) of many UTF-16 strings."""

import numpy as np
from numpy.typing import NDArray

from lucenepy.util.arrays import Int64Array, UInt64Array
from lucenepy.util.jit import kernel, subroutine

_C1, _C2 = np.uint64(0x87C37B91114253D5), np.uint64(0x4CF5AD432745937F)
_LOW_ADDEND, _HIGH_ADDEND, _FIVE = np.uint64(0x52DCE729), np.uint64(0x38495AB5), np.uint64(5)
_FINAL_C1, _FINAL_C2 = np.uint64(0xFF51AFD7ED558CCD), np.uint64(0xC4CEB9FE1A85EC53)
_FINAL_SHIFT = np.uint64(33)


def hash_strings(code_units: NDArray[np.uint16], bounds: Int64Array) -> UInt64Array:
    """Return the low and the high halves of the hashes of `code_units[bounds[i] : bounds[i + 1]]` as rows."""
    hashes = np.empty((2, len(bounds) - 1), np.uint64)
    _hash_strings(np.array(code_units, np.uint16), bounds, hashes)
    return hashes


@kernel
def _hash_strings(code_units: NDArray[np.uint16], bounds: Int64Array, hashes: UInt64Array) -> None:
    for string in range(len(bounds) - 1):
        start, end = bounds[string], bounds[string + 1]
        low = high = np.uint64(0)
        for block in range(start, end, 8):
            first = second = np.uint64(0)
            for index in range(min(end - block, 4)):
                first |= np.uint64(code_units[np.uint64(block + index)]) << np.uint64(16 * index)
            for index in range(min(end - block - 4, 4)):
                second |= np.uint64(code_units[np.uint64(block + 4 + index)]) << np.uint64(16 * index)
            low ^= _rotate_left(first * _C1, 31) * _C2
            is_full_block = block + 8 <= end
            if is_full_block:
                low = (_rotate_left(low, 27) + high) * _FIVE + _LOW_ADDEND
            high ^= _rotate_left(second * _C2, 33) * _C1
            if is_full_block:
                high = (_rotate_left(high, 31) + low) * _FIVE + _HIGH_ADDEND
        byte_count = np.uint64(2 * (end - start))
        high ^= byte_count
        low = (low ^ byte_count) + high
        low, high = _mix_bits(low), _mix_bits(high + low)
        hashes[0, string], hashes[1, string] = low + high, low + high + high


@subroutine
def _rotate_left(value: np.uint64, count: int) -> np.uint64:
    return value << np.uint64(count) | value >> np.uint64(64 - count)


@subroutine
def _mix_bits(value: np.uint64) -> np.uint64:
    value = (value ^ value >> _FINAL_SHIFT) * _FINAL_C1
    value = (value ^ value >> _FINAL_SHIFT) * _FINAL_C2
    return value ^ value >> _FINAL_SHIFT
