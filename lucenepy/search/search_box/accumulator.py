"""Combining the values of a group's children, for a batch of documents or of ranges of doc ids."""

import numpy as np

from lucenepy.search.plan.state import WINDOW_SIZE
from lucenepy.search.search_box.nodes import ABSENT
from lucenepy.storage.codec.intrinsics import make_record_reader
from lucenepy.util.arrays import Record
from lucenepy.util.jit import leaf

_CAPACITY = WINDOW_SIZE + 80  # the padding keeps a row's columns in different cache sets

ACCUMULATOR = np.dtype(
    [
        ("sums", np.float64, _CAPACITY),
        ("maxima", np.float32, _CAPACITY),
        ("counts", np.int32, _CAPACITY),
        ("values", np.float32, _CAPACITY),  # the results
    ]
)
ACCUMULATOR_SIZE = ACCUMULATOR.itemsize
get_accumulator = make_record_reader(ACCUMULATOR)


@leaf
def combine_values(total: float, maximum: float, tie_breaker: float) -> float:
    """Return a group's value. It is monotonic in each child's, so it also turns their bounds into a bound."""
    return maximum + (total - maximum) * tie_breaker


@leaf
def clear_accumulator(accumulator: Record, row_count: int) -> None:
    for row in range(row_count):
        accumulator.sums[row], accumulator.maxima[row], accumulator.counts[row] = 0, 0, 0


@leaf
def add_value(accumulator: Record, row: int, value: np.float32, count: int) -> None:
    """Add a child's `value`, which may be ABSENT. `count` is 0 if the child is optional, and otherwise 1."""
    accumulator.sums[row] += value if value > 0 else np.float32(0)
    accumulator.maxima[row] = value if value > accumulator.maxima[row] else accumulator.maxima[row]
    accumulator.counts[row] += count if value >= 0 else 0


@leaf
def finish_group(accumulator: Record, group: Record, row_count: int) -> None:
    """Set `accumulator.values`. For a COMBINED `group`, BM25 is yet to be applied to them."""
    tie_breaker, min_count = group.tie_breaker, np.int32(group.min_count)
    for row in range(row_count):
        value = np.float32(
            combine_values(accumulator.sums[row], np.float64(accumulator.maxima[row]), tie_breaker)
        )
        accumulator.values[row] = value if accumulator.counts[row] >= min_count else np.float32(ABSENT)
