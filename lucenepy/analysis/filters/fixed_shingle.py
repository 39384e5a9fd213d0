"""Lucene's FixedShingleFilter."""

from typing import Annotated

import numpy as np

from lucenepy.analysis.pipeline.column_operations import join_terms, mark_injected_tokens
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.errors import LimitError
from lucenepy.registry import Range, column_filter
from lucenepy.util.arrays import Int32Array, Int64Array
from lucenepy.util.jit import kernel

MAX_ALTERNATIVE_PATHS = 1000  # from one token; Lucene has this limit too
_FILLER = -1


@column_filter("fixedShingle")
def fixed_shingle(
    batch: TokenBatch,
    *,
    shingle_size: Annotated[int, Range(2, 4)] = 2,
    token_separator: str = " ",
    filler_token: str = "_",
) -> TokenBatch:
    """Replace the tokens by their n-grams of `shingleSize` words, along every path of a token graph.

    `fillerToken` substitutes for a removed word.
    """
    columns = batch.positions, batch.position_lengths, batch.increments()
    count = len(batch)
    while True:
        word_rows = np.empty((count, shingle_size), np.int32)
        count = _list_shingles(batch.doc_starts, batch.position_counts, *columns, word_rows)
        if count < 0:
            raise LimitError(
                f"fixedShingle: more than {MAX_ALTERNATIVE_PATHS:,} paths start at the token "
                f"{batch.vocabulary[batch.term_ids[~count]]!r:.80}"
            )
        if count <= len(word_rows):
            break
    word_rows = word_rows[:count]
    word_ids = np.append(batch.term_ids, batch.vocabulary.intern([filler_token])).take(word_rows.ravel())
    first_indices = np.arange(0, len(word_ids), shingle_size)
    term_ids = join_terms(
        batch.vocabulary, word_ids, token_separator, first_indices, first_indices + shingle_size - 1
    )
    first_rows = np.ascontiguousarray(word_rows[:, 0])
    last_rows = np.maximum.reduce(list(word_rows.T))
    ends = np.maximum(batch.ends.take(last_rows), batch.starts.take(first_rows))
    output = batch.take(first_rows, term_ids=term_ids, ends=ends, position_lengths=np.ones(count, np.int32))
    return mark_injected_tokens(output, np.ones(count, np.bool_), "shingle")


@kernel
def _list_shingles(
    doc_starts: Int64Array,
    position_counts: Int32Array,
    positions: Int32Array,
    position_lengths: Int32Array,
    increments: Int32Array,
    word_rows: Int32Array,
) -> int:
    """Write the rows of each shingle's words, for as many shingles as fit.

    Return the number of shingles, or `~row` if too many paths start at `row`. `path[: depth + 1]` has the
    rows of the current path. The next path has the next token at the last position that has another.
    """
    size, count = word_rows.shape[1], 0
    path, words = np.empty(size, np.int64), np.empty(size, np.int64)
    for doc in range(len(position_counts)):
        end_row = doc_starts[doc + 1]
        for first_row in range(doc_starts[doc], end_row):
            path[0] = words[0] = first_row
            depth = path_count = 0
            while True:
                word_count, step, is_complete = 1, 0, True
                while word_count < size:
                    if step == depth:
                        row = path[step] + 1
                        target = positions[row - 1] + position_lengths[row - 1]
                        high = end_row if row < end_row and positions[row] < target else row
                        while row < high:
                            middle = (row + high) >> 1
                            row, high = (middle + 1, high) if positions[middle] < target else (row, middle)
                        if row == end_row:
                            hole_count = position_counts[doc] - positions[end_row - 1] - 1
                            is_complete = word_count + hole_count >= size
                            break
                        depth += 1
                        path[depth] = row
                    step += 1
                    if word_count + increments[path[step]] > size:
                        break
                    for _ in range(increments[path[step]] - 1):
                        words[word_count] = _FILLER
                        word_count += 1
                    words[word_count] = path[step]
                    word_count += 1
                if is_complete and count < len(word_rows):
                    for index in range(size):
                        word_rows[count, index] = words[index] if index < word_count else _FILLER
                count += is_complete
                while depth and (path[depth] + 1 == end_row or increments[path[depth] + 1]):
                    depth -= 1
                if not depth:
                    break
                if path_count > MAX_ALTERNATIVE_PATHS:
                    return ~first_row
                path[depth] += 1
                path_count += 1
    return count
