"""An array-backed cache for functions of small integers, such as term ids."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lucenepy.util.arrays import Int32Array
from lucenepy.util.jit import kernel

_MISSING = -(2**31)
_PENDING = _MISSING + 1


def ensure_capacity(array: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    """Return `array` if it has at least `size` entries, or else a copy padded with `fill` to `2 * size`."""
    if len(array) >= size:
        return array
    resized = np.full(2 * size, fill, array.dtype) if fill else np.zeros(2 * size, array.dtype)
    resized[: len(array)] = array
    return resized


class TermCache:
    """Maps integer keys to int32 values, which are computed on first lookup."""

    def __init__(self) -> None:
        self._values: Int32Array = np.zeros(0, np.int32)

    def __call__(
        self, keys: Int32Array, key_count: int, compute: Callable[[Int32Array], ArrayLike]
    ) -> Int32Array:
        """Return the values of `keys`, which are below `key_count`. `compute` gets the distinct misses."""
        self._values = values = ensure_capacity(self._values, key_count, _MISSING)
        if not keys.flags.carray:
            keys = keys.copy()
        results, missing_keys, miss_indices = (np.empty(len(keys), np.int32) for _ in range(3))
        missing_key_count, miss_count = _look_up_keys(values, keys, results, missing_keys, miss_indices)
        if missing_key_count < 0:
            raise IndexError(f"keys must be in range({key_count}), not from {keys.min()} to {keys.max()}")
        if missing_key_count:
            missing_keys = missing_keys[:missing_key_count]
            values[missing_keys] = compute(missing_keys)
            _fill_misses(values, keys, results, miss_indices[:miss_count])
        return results


@kernel
def _look_up_keys(
    values: Int32Array,
    keys: Int32Array,
    results: Int32Array,
    missing_keys: Int32Array,
    miss_indices: Int32Array,
) -> tuple[int, int]:
    """Copy the cached value of each key to `results`, and record the cache misses.

    `missing_keys` receives each uncached key once, and `miss_indices` every index of one in `keys`. Return
    the lengths of these two lists, or (-1, 0) if a key is out of range.
    """
    # Every index is written and the counts advance conditionally, since a branch is often mispredicted.
    missing_key_count = miss_count = np.uint64(0)
    for index in range(len(keys)):
        key = np.uint32(keys[index])
        if key >= len(values):
            return -1, 0
        results[index] = values[key]
    for index in range(len(keys)):
        miss_indices[miss_count] = index
        miss_count += np.uint64(results[index] == _MISSING)
    for miss in range(miss_count):
        missing_keys[missing_key_count] = key = np.uint32(keys[np.uint32(miss_indices[miss])])
        missing_key_count += np.uint64(values[key] == _MISSING)
        values[key] = _PENDING
    for missing_index in range(missing_key_count):
        values[missing_keys[missing_index]] = _MISSING
    return int(np.int64(missing_key_count)), int(np.int64(miss_count))


@kernel
def _fill_misses(values: Int32Array, keys: Int32Array, results: Int32Array, miss_indices: Int32Array) -> None:
    for index in miss_indices:
        results[np.uint32(index)] = values[np.uint32(keys[np.uint32(index)])]
