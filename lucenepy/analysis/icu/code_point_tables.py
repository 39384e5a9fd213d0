"""Conversions between run-length encoded properties, arrays over all code points, and patterns."""

from collections.abc import Sequence

import numpy as np

from lucenepy.util.arrays import BoolArray, UInt8Array

CODE_POINT_COUNT = 0x110000


def decode_runs(runs: Sequence[int]) -> UInt8Array:
    """Return the value of each code point. `runs` interleaves each run's first code point and its value."""
    return np.array(runs[1::2], np.uint8).repeat(np.diff(runs[::2], append=CODE_POINT_COUNT))


def format_character_class(members: BoolArray) -> str:
    """Return a pattern that matches one of the code points where `members` is true."""
    bounds = np.flatnonzero(np.diff(members, prepend=False, append=False)).reshape(-1, 2)
    ranges = "".join(f"\\U{first:08x}-\\U{end - 1:08x}" for first, end in bounds.tolist())
    return f"[{ranges}]" if ranges else r"[^\s\S]"
