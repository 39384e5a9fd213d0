"""Lucene's ThaiRepeatFilter."""

import numpy as np

from lucenepy.analysis.pipeline.column_operations import (
    apply_increments,
    concatenate_ranges,
    repeat_row_indices,
)
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter

_MAIYAMOK = "ๆ"


@column_filter("thaiRepeat")
def thai_repeat(batch: TokenBatch) -> TokenBatch:
    """Replace each repetition mark ๆ, alone or at the end of a word, with the word that it repeats."""
    mark_counts = batch.map_terms(_count_final_marks, np.int32)
    if not mark_counts.any():
        return batch
    term_ids, has_marks = batch.term_ids.copy(), mark_counts > 0
    words = [term.rstrip(_MAIYAMOK) for term in batch.vocabulary.strings(term_ids[has_marks])]
    term_ids[has_marks] = batch.vocabulary.intern(words)
    is_empty = term_ids == batch.vocabulary.intern([""])[0]
    has_word = ~(has_marks & is_empty)

    # Marks alone repeat the last word of their text, and are dropped if there is none.
    word_rows = np.maximum.accumulate(np.where(has_word, np.arange(len(batch)), -1))
    can_repeat = (word_rows >= batch.doc_starts[batch.doc_ids()]) & ~is_empty[word_rows]
    counts = has_word + mark_counts * can_repeat
    rows, output_indices = repeat_row_indices(counts), concatenate_ranges(0, counts)

    # Each repetition has the offsets of its mark.
    first_mark_starts = np.where(has_word, np.maximum(batch.starts, batch.ends - mark_counts), batch.starts)
    mark_indices = output_indices - has_word[rows]
    mark_starts, ends = first_mark_starts[rows] + mark_indices, batch.ends[rows]
    result = batch.take(
        rows,
        term_ids=term_ids[word_rows[rows]],
        starts=np.where(mark_indices < 0, batch.starts[rows], np.minimum(mark_starts, ends)),
        ends=np.where(output_indices == counts[rows] - 1, ends, np.minimum(mark_starts + 1, ends)),
    )
    return apply_increments(batch, result, np.where(output_indices == 0, batch.increments()[rows], 1))


def _count_final_marks(term: str) -> int:
    return len(term) - len(term.rstrip(_MAIYAMOK))
