"""The matches of a positional query in a batch of documents, as parallel arrays, and operations on them."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lucenepy.search.positional import matchers
from lucenepy.util.arrays import BoolArray, Float32Array, Int32Array, Int64Array
from lucenepy.util.deadline import check_deadline, get_deadline

_DOC_SHIFT = 34  # the low bits of a key fit a position plus or minus any int32 distance

type RowIndices = NDArray[np.intp]


def compute_group_offsets(counts: NDArray[np.integer] | BoolArray) -> Int64Array:
    """Return the prefix sums of `counts`, starting with 0: group `i` is `offsets[i]:offsets[i + 1]`."""
    offsets = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def expand_ranges(starts: NDArray[np.integer], counts: NDArray[np.integer]) -> tuple[Int64Array, Int64Array]:
    """Concatenate the ranges `starts[i]:starts[i] + counts[i]`. Return their offsets and the indices."""
    offsets = compute_group_offsets(counts)
    return offsets, (starts - offsets[:-1]).repeat(counts) + np.arange(offsets[-1])


def compute_base_keys(doc_ids: NDArray[np.integer]) -> Int64Array:
    """Return the position key of position 0 in each of `doc_ids`."""
    return doc_ids.astype(np.int64, copy=False) << _DOC_SHIFT


def compute_position_keys(
    offsets: Int64Array, positions: Int32Array, doc_ids: Int32Array | None = None
) -> Int64Array:
    """Return keys that sort by document and then position. With `doc_ids`, they are valid across batches."""
    base_keys = compute_base_keys(np.arange(len(offsets) - 1) if doc_ids is None else doc_ids)
    return base_keys.repeat(offsets[1:] - offsets[:-1]) + positions


class SpanTokens(NamedTuple):
    """The tokens of some spans: span `s` has the rows `offsets[s]:offsets[s + 1]`, in clause order."""

    offsets: Int64Array
    term_ids: Int32Array  # indices into the query's distinct terms
    positions: Int32Array

    def take(self, span_indices: RowIndices, group_size: int = 1) -> SpanTokens:
        """Select the spans `span_indices`, and merge every `group_size` consecutive ones into one span."""
        first_rows = self.offsets[span_indices]
        offsets, rows = expand_ranges(first_rows, self.offsets[span_indices + 1] - first_rows)
        return SpanTokens(offsets[::group_size], self.term_ids[rows], self.positions[rows])

    @classmethod
    def concatenate(cls, tables: Sequence[SpanTokens]) -> SpanTokens:
        offset_arrays, *columns = zip(*tables, strict=True)
        counts = np.concatenate([offsets[1:] - offsets[:-1] for offsets in offset_arrays])
        return cls(compute_group_offsets(counts), *map(np.concatenate, columns))

    @classmethod
    def zip_clauses(cls, tables: Sequence[SpanTokens]) -> SpanTokens:
        """Merge span `s` of each of `tables` into span `s` of the result."""
        span_count = len(tables[0].offsets) - 1
        match_major_order = np.arange(len(tables) * span_count).reshape(len(tables), span_count).T.ravel()
        return cls.concatenate(tables).take(match_major_order, len(tables))


class Spans(NamedTuple):
    """Document `d` of the batch has the rows `offsets[d]:offsets[d + 1]`, sorted by start and then by end.

    In the matches of a phrase, `starts` and `last_positions` are uninitialized.
    """

    offsets: Int64Array
    starts: Int32Array
    last_positions: Int32Array  # inclusive; the same object as `starts` if every span is a single token
    widths: Int32Array  # a match adds 1 / (1 + width) to the frequency
    load_tokens: Callable[[RowIndices], SpanTokens]  # deferred: only payloads and highlighting need tokens

    @classmethod
    def from_term(cls, term_id: int, offsets: Int64Array, positions: Int32Array) -> Spans:
        def load_tokens(rows: RowIndices) -> SpanTokens:
            return SpanTokens(
                np.arange(len(rows) + 1), np.full(len(rows), term_id, np.int32), positions[rows]
            )

        return cls(offsets, positions, positions, np.zeros(len(positions), np.int32), load_tokens)

    @property
    def ends(self) -> Int32Array:
        return self.last_positions + 1

    @property
    def counts(self) -> Int64Array:
        """The number of spans in each document."""
        return self.offsets[1:] - self.offsets[:-1]

    def load_all_tokens(self) -> SpanTokens:
        return self.load_tokens(np.arange(len(self.starts)))

    def take(self, rows: RowIndices, offsets: Int64Array) -> Spans:
        """Return the spans `rows`, which the new `offsets` group by document."""
        starts = self.starts.take(rows)
        last_positions = starts if self.last_positions is self.starts else self.last_positions.take(rows)
        return Spans(
            offsets,
            starts,
            last_positions,
            self.widths.take(rows),
            lambda indices: self.load_tokens(rows[indices]),
        )

    def select(self, keep_mask: BoolArray) -> Spans:
        rows = keep_mask.nonzero()[0]
        return self.take(rows, rows.searchsorted(self.offsets))

    def exclude_overlapping(self, excluded: Spans, pre: int, post: int) -> Spans:
        """Return the spans that overlap none of `excluded` when extended by `pre` and `post` positions."""
        if not len(excluded.starts):
            return self
        max_end_keys = np.maximum.accumulate(compute_position_keys(excluded.offsets, excluded.ends))
        start_keys = compute_position_keys(self.offsets, self.starts) - pre
        end_keys = compute_position_keys(self.offsets, self.ends) + post
        next_excluded_rows = max_end_keys.searchsorted(start_keys, side="right")
        excluded_start_keys = np.append(
            compute_position_keys(excluded.offsets, excluded.starts), np.iinfo(np.int64).max
        )
        return self.select(excluded_start_keys[next_excluded_rows] >= end_keys)


def concatenate_spans(clauses: Sequence[Spans]) -> Spans:
    """Return the rows of `clauses` one clause after another. The offsets hold once `take` sorts the rows."""

    def load_tokens(rows: RowIndices) -> SpanTokens:
        return SpanTokens.concatenate([clause.load_all_tokens() for clause in clauses]).take(rows)

    offsets = reduce(np.add, [clause.offsets for clause in clauses])
    starts = np.concatenate([clause.starts for clause in clauses])
    widths = np.concatenate([clause.widths for clause in clauses])
    return Spans(offsets, starts, _concatenate_last_positions(clauses, starts), widths, load_tokens)


def merge_spans(clauses: Sequence[Spans]) -> Spans:
    """Merge the spans of all `clauses` in sorted order, keeping duplicates."""
    non_empty = [clause for clause in clauses if len(clause.starts)]
    if len(non_empty) < 2:
        return (non_empty or clauses)[0]
    merged = concatenate_spans(non_empty)
    starts, last_positions = merged.starts, merged.last_positions
    keys = np.concatenate([compute_position_keys(clause.offsets, clause.starts) for clause in non_empty])
    order = keys.argsort(kind="stable") if last_positions is starts else np.lexsort((last_positions, keys))
    return merged.take(order, merged.offsets)


def run_matcher(
    clauses: Sequence[Spans],
    matcher: Callable[..., None],
    *matcher_arguments: object,
    needs_last_positions: bool = False,
) -> Spans:
    """Run a kernel of `matchers` on `clauses`. `matcher_arguments` follow the common parameters."""
    unique_clauses = list({id(clause): clause for clause in clauses}.values())  # a query may repeat a clause
    starts = np.concatenate([clause.starts for clause in unique_clauses])
    if needs_last_positions:
        matcher_arguments = _concatenate_last_positions(unique_clauses, starts), *matcher_arguments
    row_offsets = accumulate(map(_count_spans, unique_clauses), initial=0)
    first_rows = dict(zip(map(id, unique_clauses), row_offsets, strict=False))
    clause_offsets = np.empty((len(clauses), len(clauses[0].offsets)), np.int64)
    for index, clause in enumerate(clauses):
        np.add(clause.offsets, first_rows[id(clause)], out=clause_offsets[index])
    cursors = np.empty(len(clauses), np.int64)
    match_offsets = np.zeros(clause_offsets.shape[1], np.int64)
    matches = np.empty((3, sum(map(_count_spans, clauses))), np.int32)  # every match advances a cursor
    # This capacity almost always suffices. Otherwise `load_tokens` runs the matcher again.
    match_rows = np.empty((len(starts) // len(clauses), len(clauses)), np.int64)
    matcher(
        clause_offsets,
        starts,
        cursors,
        match_offsets,
        matches,
        match_rows,
        get_deadline(),
        *matcher_arguments,
    )
    check_deadline()
    match_count = match_offsets[-1]

    def load_tokens(rows: RowIndices) -> SpanTokens:
        all_rows = match_rows
        if match_count > len(match_rows):
            all_rows = np.empty((match_count, len(clauses)), np.int64)
            matcher(
                clause_offsets,
                starts,
                cursors,
                match_offsets,
                matches,
                all_rows,
                get_deadline(),
                *matcher_arguments,
            )
            check_deadline()
        clause_tokens = [
            _load_optional_tokens(clause, all_rows[rows, index] - clause_offsets[index, 0])
            for index, clause in enumerate(clauses)
        ]
        return SpanTokens.zip_clauses(clause_tokens)

    return Spans(
        match_offsets,
        matches[matchers.START, :match_count],
        matches[matchers.LAST, :match_count],
        matches[matchers.WIDTH, :match_count],
        load_tokens,
    )


def _load_optional_tokens(clause: Spans, rows: RowIndices) -> SpanTokens:
    """Return the tokens of `rows`. A negative row has none, because `clause` is not part of that match."""
    if (is_present := rows >= 0).all():
        return clause.load_tokens(rows)
    tokens = clause.load_tokens(rows[is_present])
    return tokens._replace(offsets=tokens.offsets[compute_group_offsets(is_present)])


def match_near(clauses: Sequence[Spans], slop: int, in_order: bool) -> Spans:
    """Return the matches of a SpanNearQuery, given the spans of its `clauses`."""
    if in_order:
        return run_matcher(clauses, matchers.match_ordered, slop, needs_last_positions=True)
    heap = np.empty((len(clauses), 2), np.int64)
    return run_matcher(clauses, matchers.match_unordered, heap, slop, needs_last_positions=True)


def match_within(big: Spans, little: Spans) -> Spans:
    """Return the matches of a SpanWithinQuery, with the tokens of both clauses."""
    rows, big_rows = _find_partners(little.offsets, little.last_positions, big.offsets, big.last_positions)
    is_match = big.starts[big_rows] <= little.starts[rows]
    rows, big_rows = rows[is_match], big_rows[is_match]
    matches = little.take(rows, rows.searchsorted(little.offsets))
    return matches._replace(load_tokens=partial(load_pair_tokens, big, big_rows, little, rows))


def match_containing(big: Spans, little: Spans) -> Spans:
    """Return the matches of a SpanContainingQuery. As in Lucene, only the next span of `little` is tested."""
    rows, little_rows = _find_partners(big.offsets, big.starts, little.offsets, little.starts)
    is_match = little.last_positions[little_rows] <= big.last_positions[rows]
    rows, little_rows = rows[is_match], little_rows[is_match]
    matches = big.take(rows, rows.searchsorted(big.offsets))
    return matches._replace(load_tokens=partial(load_pair_tokens, big, rows, little, little_rows))


def _find_partners(
    offsets: Int64Array, targets: Int32Array, partner_offsets: Int64Array, partner_values: Int32Array
) -> tuple[RowIndices, RowIndices]:
    """Return the rows of `targets` for which `find_partner_rows` finds a row, and those partner rows."""
    partner_rows = np.empty(len(targets), np.int64)
    matchers.find_partner_rows(offsets, targets, partner_offsets, partner_values, partner_rows)
    rows = (partner_rows >= 0).nonzero()[0]
    return rows, partner_rows[rows]


def load_pair_tokens(
    big: Spans, big_rows: RowIndices, little: Spans, little_rows: RowIndices, rows: RowIndices
) -> SpanTokens:
    """Return the tokens of the matches `rows`, each of which pairs a row of `big` with one of `little`."""
    return SpanTokens.zip_clauses([big.load_tokens(big_rows[rows]), little.load_tokens(little_rows[rows])])


def sum_groups(offsets: Int64Array, addends: NDArray[np.floating]) -> Float32Array:
    """Sum each range `offsets[d]:offsets[d + 1]` of `addends` sequentially, in float32 as Lucene does."""
    sums = np.empty(len(offsets) - 1, np.float32)
    matchers.accumulate_groups(np.ascontiguousarray(offsets), addends.astype(np.float64, copy=False), sums)
    return sums


def _concatenate_last_positions(clauses: Sequence[Spans], concatenated_starts: Int32Array) -> Int32Array:
    if all(clause.last_positions is clause.starts for clause in clauses):
        return concatenated_starts
    return np.concatenate([clause.last_positions for clause in clauses])


def _count_spans(spans: Spans) -> int:
    return len(spans.starts)
