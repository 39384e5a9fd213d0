"""Operations on the intervals of a batch of documents, which are `Spans` whose `widths` are their gaps."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lucenepy.search.intervals import kernels
from lucenepy.search.positional.spans import (
    RowIndices,
    Spans,
    SpanTokens,
    compute_group_offsets,
    concatenate_spans,
    expand_ranges,
    load_pair_tokens,
    run_matcher,
)
from lucenepy.util.arrays import Int32Array
from lucenepy.util.validation import INT_MAX

_MAX_END = INT_MAX - 1  # Lucene reserves INT_MAX for an exhausted iterator
_NO_GAPS = np.empty(0, np.int32)


def concatenate_inner_gaps(clauses: Sequence[Spans], exposes_gaps: Sequence[bool]) -> Int32Array:
    """Return the kernels' `inner_gaps`: the gaps of those `clauses` for which `exposes_gaps` is true."""
    if not any(exposes_gaps):
        return _NO_GAPS
    return np.concatenate([clause.widths * flag for clause, flag in zip(clauses, exposes_gaps, strict=True)])


def match_phrase(clauses: Sequence[Spans]) -> Spans:
    return run_matcher(clauses, kernels.match_sequences, _NO_GAPS, True, needs_last_positions=True)


def match_ordered(clauses: Sequence[Spans], inner_gaps: Int32Array) -> Spans:
    return run_matcher(clauses, kernels.match_sequences, inner_gaps, False, needs_last_positions=True)


def match_unordered(clauses: Sequence[Spans], inner_gaps: Int32Array, required_count: int) -> Spans:
    heaps = np.empty((required_count, 2), np.int64), np.empty((len(clauses), 2), np.int64)
    return run_matcher(clauses, kernels.match_windows, inner_gaps, *heaps, needs_last_positions=True)


def match_unordered_tokens(first: Spans, second: Spans) -> Spans:
    """Like `match_unordered`, for two clauses of single tokens that never share a position."""
    return run_matcher((first, second), kernels.match_token_pairs)


def match_any(clauses: Sequence[Spans]) -> Spans:
    """Return the intervals of all `clauses` that contain no other."""
    merged = concatenate_spans(clauses)
    first_rows = compute_group_offsets(np.array([len(clause.starts) for clause in clauses]))
    clause_offsets = np.array([clause.offsets for clause in clauses]) + first_rows[:-1, np.newaxis]
    offsets, rows = np.zeros_like(merged.offsets), np.empty(len(merged.starts), np.int64)
    cursors, heap = np.empty(len(clauses), np.int64), np.empty((len(clauses), 2), np.int64)
    kernels.merge_minimal(
        clause_offsets, merged.starts, merged.last_positions, merged.widths, cursors, heap, offsets, rows
    )
    return merged.take(rows[: offsets[-1]], offsets)


def match_repeats(spans: Spans, count: int) -> Spans:
    """Return an interval for each run of `count` consecutive intervals of `spans`."""
    offsets, rows = expand_ranges(spans.offsets[:-1], np.maximum(spans.counts - (count - 1), 0))
    starts, last_positions = spans.starts[rows], spans.last_positions[rows + (count - 1)]
    # Lucene counts `start - end + 1` positions as covered by each, which is the length only of one token.
    covered_sums = compute_group_offsets(spans.starts - spans.last_positions + 1)
    gaps = last_positions - starts + 1 - (covered_sums[rows + count] - covered_sums[rows])

    def load_tokens(indices: RowIndices) -> SpanTokens:
        tokens = spans.load_tokens((rows[indices, np.newaxis] + np.arange(count)).ravel())
        return tokens._replace(offsets=tokens.offsets[::count])

    return Spans(offsets, starts, last_positions, gaps.astype(np.int32), load_tokens)


def select_related(spans: Spans, references: Spans, relation: int, is_negated: bool) -> Spans:
    """Return the `spans` that have `relation` with one of `references`, or with none if `is_negated`."""
    related_rows = np.empty(len(spans.starts), np.int64)
    kernels.find_related_rows(relation, *spans[:3], *references[:3], related_rows)
    rows = (related_rows < 0 if is_negated else related_rows >= 0).nonzero()[0]
    selected = spans.take(rows, rows.searchsorted(spans.offsets))
    if relation != kernels.CONTAINS:
        return selected
    return selected._replace(
        load_tokens=partial(load_pair_tokens, spans, rows, references, related_rows[rows])
    )


def extend_bounds(spans: Spans, before: int, after: int) -> Spans:
    last_positions = np.minimum(spans.last_positions, _MAX_END - after) + after
    return spans._replace(starts=np.maximum(spans.starts - before, 0), last_positions=last_positions)


def find_adjacent_positions(spans: Spans, is_preceding: bool) -> Spans:
    """Replace each interval with the position before it, or after it."""
    positions = np.maximum(spans.starts - 1, 0) if is_preceding else np.minimum(spans.ends, _MAX_END)
    return spans._replace(starts=positions, last_positions=positions, widths=np.zeros_like(positions))


def drop_repeated_positions(spans: Spans) -> Spans:
    """Keep one of the single-token `spans` at each position."""
    keep_mask = np.ones(len(spans.starts) + 1, np.bool_)
    np.not_equal(spans.starts[1:], spans.starts[:-1], out=keep_mask[1:-1])
    keep_mask[spans.offsets] = True
    return spans if keep_mask.all() else spans.select(keep_mask[:-1])
