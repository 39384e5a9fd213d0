"""Lucene's HyphenatedWordsFilter."""

import numpy as np

from lucenepy.analysis.pipeline.column_operations import (
    apply_increments,
    concatenate_ranges,
    get_last_rows,
    join_terms,
)
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("hyphenatedWords")
def hyphenated_words(batch: TokenBatch) -> TokenBatch:
    """Join each token that ends with a hyphen to the next one: `eco-` and `logy` become `ecology`."""
    vocabulary = batch.vocabulary
    is_continued = batch.map_terms(_ends_with_hyphen, np.bool_)
    is_continued[get_last_rows(batch)] = False
    if not is_continued.any():
        return batch
    is_continuation = np.roll(is_continued, 1)
    first_rows = np.flatnonzero(is_continued & ~is_continuation)
    last_rows = np.flatnonzero(is_continuation & ~is_continued)
    sizes = last_rows - first_rows + 1
    fragment_rows = concatenate_ranges(first_rows, sizes)
    characters, fragment_starts, fragment_ends = vocabulary.pack_terms(batch.term_ids[fragment_rows])
    fragment_ids = vocabulary.intern_spans(
        characters, fragment_starts, fragment_ends - is_continued[fragment_rows]
    )
    term_ids, ends, end_indices = batch.term_ids.copy(), batch.ends.copy(), sizes.cumsum()
    term_ids[first_rows] = join_terms(vocabulary, fragment_ids, "", end_indices - sizes, end_indices - 1)
    ends[first_rows] = np.maximum(ends[last_rows], batch.starts[first_rows])
    output = batch.replace(term_ids=term_ids, ends=ends).select(~is_continuation)
    return apply_increments(batch, output, batch.increments()[~is_continuation])


def _ends_with_hyphen(term: str) -> bool:
    return term.endswith("-")
