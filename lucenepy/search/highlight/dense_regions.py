"""Narrows the search for passages, in a text with many matches, to the regions where they are densest.

Regions are found from positions alone, so the rest of the text is not analyzed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lucenepy.search.highlight.matched_tokens import assign_term_ids
from lucenepy.search.highlight.passages import REPEAT_WEIGHT, compute_term_weights
from lucenepy.search.weight import Occurrences
from lucenepy.util.arrays import BoolArray, Float64Array

MIN_OCCURRENCES = 2000  # with fewer, every passage is considered

_CHARACTERS_PER_POSITION = 7  # a bucket then spans about as much text as a window of `select_passages`
_BUCKETS_PER_PASSAGE = 8
_MAX_POSITIONS_PER_OCCURRENCE = 4096  # above this, position gaps make most buckets empty


class DenseRegions(NamedTuple):
    """Buckets of consecutive positions, in which a passage may start."""

    bucket_size: int
    is_selected: BoolArray  # by bucket
    term_weights: Float64Array  # by term id, from the frequencies in the whole text
    occurrences: list[Occurrences]  # those near enough to a selected bucket to be in such a passage

    def contains(self, positions: NDArray[np.integer]) -> BoolArray:
        return self.is_selected[positions // self.bucket_size]


def find_dense_regions(occurrences: Sequence[Occurrences], limit: int, length: int) -> DenseRegions | None:
    """Return the regions for `limit` passages of `length` characters, or None if all should be considered."""
    if sum(len(entry.positions) for entry in occurrences) < MIN_OCCURRENCES:
        return None
    _, term_ids = assign_term_ids(occurrences)
    positions = np.concatenate([entry.positions for entry in occurrences])
    term_weights, max_position = compute_term_weights(term_ids), int(positions.max())
    if length > max_position or max_position > len(positions) * _MAX_POSITIONS_PER_OCCURRENCE:
        return None
    bucket_size = max(length // (2 * _CHARACTERS_PER_POSITION), 1)
    buckets, bucket_count = positions // bucket_size, max_position // bucket_size + 2
    # `scores[i]` is that of buckets i and i + 1, which a window that starts in either may cover.
    scores, weights = np.zeros(bucket_count), term_weights[term_ids]
    for shift in 0, 1:
        pairs = (buckets + shift) >> 1
        is_first = np.append(True, (pairs[1:] != pairs[:-1]) | (term_ids[1:] != term_ids[:-1]))
        sums = np.bincount(pairs, np.where(is_first, weights, weights * REPEAT_WEIGHT), bucket_count)[shift:]
        scores[shift::2] = sums[: len(scores[shift::2])]
    rank = max(bucket_count - _BUCKETS_PER_PASSAGE * limit - 1, 0)
    threshold = np.partition(scores, rank)[rank]
    candidates = np.flatnonzero((scores >= threshold) & (scores > 0))
    best = candidates[(-scores[candidates]).argsort(kind="stable")[: _BUCKETS_PER_PASSAGE * limit]]
    # A passage extends by under `length` characters on each side of its window, so by fewer positions.
    margin = length // bucket_size + 1
    is_near = _create_range_mask(bucket_count, best - margin, best + 2 + 2 * margin)
    near_occurrences = [_select_rows(entry, is_near[entry.positions // bucket_size]) for entry in occurrences]
    return DenseRegions(
        bucket_size, _create_range_mask(bucket_count, best - 1, best + 2), term_weights, near_occurrences
    )


def _create_range_mask(size: int, starts: NDArray[np.integer], ends: NDArray[np.integer]) -> BoolArray:
    """Return a mask of `size` entries that is true in each range `starts[i]:ends[i]`."""
    start_counts, end_counts = (
        np.bincount(bounds.clip(0, size), minlength=size + 1) for bounds in (starts, ends)
    )
    return (start_counts - end_counts).cumsum()[:size] > 0


def _select_rows(entry: Occurrences, mask: BoolArray) -> Occurrences:
    match_starts, match_ends = (
        None if bounds is None else bounds[mask] for bounds in (entry.match_starts, entry.match_ends)
    )
    return Occurrences(entry.field, entry.term, entry.positions[mask], match_starts, match_ends)
