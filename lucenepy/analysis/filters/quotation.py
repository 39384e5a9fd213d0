"""The dialogue tutorial's filter that makes tokens of quotation marks."""

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.terms.term_cache import ensure_capacity
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.tokenizers.quotation import QUOTE_CHARACTERS
from lucenepy.registry import column_filter
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array
from lucenepy.util.jit import kernel, subroutine

START_QUOTE = type_id("start_quote")
END_QUOTE = type_id("end_quote")

_STRAIGHT, _LEFT, _RIGHT = map(ord, QUOTE_CHARACTERS)


@column_filter("quotation")
def quotation(batch: TokenBatch) -> TokenBatch:
    """Split double quotation marks off words, as tokens that occupy no position.

    A mark has the type `start_quote` if a word follows it within its token, and otherwise `end_quote`.
    """
    vocabulary = batch.vocabulary
    marked_rows = np.empty(len(batch) + 1, np.int32)
    max_fragment_count = _find_marked_rows(
        _flag_terms_with_marks(vocabulary), vocabulary.offsets, batch.term_ids, marked_rows
    )
    if not max_fragment_count:
        return batch
    columns = np.empty((5, len(batch) + max_fragment_count), np.int32)
    types = np.empty_like(batch.types, shape=columns.shape[1])
    fragments = np.empty((3, max_fragment_count), np.int32)
    doc_starts, position_counts = batch.doc_starts.copy(), batch.position_counts.copy()
    fragment_count = _split_tokens(
        marked_rows, batch.term_ids, batch.positions, batch.starts, batch.ends, batch.types,
        vocabulary.code_points, vocabulary.offsets, START_QUOTE, END_QUOTE,
        doc_starts, position_counts, columns, types, fragments,
    )  # fmt: skip
    rows, term_ids, positions, starts, ends = columns[:, : doc_starts[-1]]
    fragment_rows, fragment_starts, fragment_ends = fragments[:, :fragment_count]
    term_ids[fragment_rows] = vocabulary.intern_spans(vocabulary.code_points, fragment_starts, fragment_ends)
    return batch.take(
        rows, doc_starts, position_counts=position_counts,
        term_ids=term_ids, positions=positions, starts=starts, ends=ends, types=types[: len(rows)],
    )  # fmt: skip


def _flag_terms_with_marks(vocabulary: Vocabulary) -> BoolArray:
    """Return whether each term contains a quotation mark. Only terms new to `vocabulary` are scanned."""
    has_mark, cached_count = vocabulary.caches.get(_flag_terms_with_marks) or (np.zeros(0, np.bool_), 0)
    has_mark = ensure_capacity(has_mark, len(vocabulary))
    bounds = vocabulary.offsets[cached_count : len(vocabulary) + 1]
    characters = vocabulary.code_points[bounds[0] : bounds[-1]]
    mark_indices = np.flatnonzero(
        np.logical_or.reduce([characters == ord(mark) for mark in QUOTE_CHARACTERS])
    )
    has_mark[cached_count + bounds.searchsorted(bounds[0] + mark_indices, "right") - 1] = True
    vocabulary.caches[_flag_terms_with_marks] = has_mark, len(vocabulary)
    return has_mark


@kernel
def _find_marked_rows(
    has_mark: BoolArray, term_offsets: Int64Array, term_ids: Int32Array, marked_rows: Int32Array
) -> int:
    """Fill `marked_rows` with the rows that contain a mark, followed by the row count as a sentinel.

    Returns the total length of their terms, which bounds the number of fragments.
    """
    marked_count, total_length = np.uint64(0), 0
    for row in range(len(term_ids)):
        marked_rows[marked_count] = row
        marked_count += np.uint64(has_mark[np.uint32(term_ids[row])])
    marked_rows[marked_count] = len(term_ids)
    for row in marked_rows[:marked_count]:
        total_length += term_offsets[term_ids[row] + 1] - term_offsets[term_ids[row]]
    return total_length


@subroutine
def _is_mark(character: int) -> bool:
    return (character == _STRAIGHT) | (character == _LEFT) | (character == _RIGHT)


@kernel
def _split_tokens(
    marked_rows: Int32Array,
    term_ids: Int32Array,
    positions: Int32Array,
    starts: Int32Array,
    ends: Int32Array,
    types: NDArray[np.uint16],
    characters: CodePoints,
    term_offsets: Int64Array,
    start_quote: int,
    end_quote: int,
    doc_starts: Int64Array,
    position_counts: Int32Array,
    columns: Int32Array,
    new_types: NDArray[np.uint16],
    fragments: Int32Array,
) -> int:
    """Fill `columns` with each output token's source row, term id, position, start and end.

    The caller interns the terms of split tokens: `fragments` receives their output rows and their spans of
    `characters`. Updates `doc_starts` and `position_counts`, and returns the number of fragments.
    """
    count = fragment_count = first_row = next_marked = 0
    for doc in range(len(position_counts)):
        position_shift = min_position = 0
        row, last_row = first_row - 1, doc_starts[doc + 1] - 1
        while row < last_row:
            unmarked_count = np.uint64(min(marked_rows[next_marked], last_row + 1) - row - 1)
            for step in range(unmarked_count):
                source, target = np.uint64(row + 1) + step, np.uint64(count) + step
                columns[0, target], columns[1, target] = source, term_ids[source]
                columns[2, target] = max(positions[source] + position_shift, min_position)
                columns[3, target], columns[4, target] = starts[source], ends[source]
                new_types[target] = types[source]
            count, row = count + int(np.int64(unmarked_count)), row + 1 + int(np.int64(unmarked_count))
            if row > last_row:
                break
            min_position = columns[2, count - 1] if unmarked_count else min_position
            next_marked += 1
            term_start, term_end = term_offsets[term_ids[row]], term_offsets[term_ids[row] + 1]
            # Fragments keep the token's offsets if a filter changed its length or the next token overlaps it.
            overlaps_next = row < last_row and starts[row + 1] < ends[row]
            has_exact_offsets = term_end - term_start == ends[row] - starts[row] and not overlaps_next
            word_end = term_end
            while word_end > term_start and _is_mark(characters[word_end - 1]):
                word_end -= 1
            if row == first_row or positions[row] > positions[row - 1]:
                position_shift -= 1  # undone by the first word fragment
            is_overlap = row > first_row and positions[row] == positions[row - 1]
            start = term_start
            while start < term_end:
                end = start + 1
                if _is_mark(characters[start]):
                    new_types[count] = start_quote if start < word_end else end_quote
                else:
                    while end < term_end and not _is_mark(characters[end]):
                        end += 1
                    new_types[count] = types[row]
                    position_shift += 0 if is_overlap else 1
                    is_overlap = False
                position = positions[row] + position_shift
                min_position = position if position > min_position else min_position
                columns[0, count], columns[2, count] = row, min_position
                columns[3, count] = starts[row] + (start - term_start if has_exact_offsets else 0)
                columns[4, count] = ends[row] - (term_end - end if has_exact_offsets else 0)
                fragments[0, fragment_count] = count
                fragments[1, fragment_count], fragments[2, fragment_count] = start, end
                count += 1
                fragment_count += 1
                start = end
        first_row = doc_starts[doc + 1]
        doc_starts[doc + 1] = count
        position_counts[doc] += position_shift
    return fragment_count
