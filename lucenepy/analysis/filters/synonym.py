"""Lucene's SynonymFilter, which it deprecates in favor of SynonymGraphFilter."""

from collections.abc import Iterator

import numpy as np

from lucenepy.analysis.filter_support.synonym_filter import SynonymFilter, inject_synonyms
from lucenepy.analysis.filter_support.synonym_parser import Phrase
from lucenepy.analysis.pipeline.column_operations import concatenate_ranges, repeat_row_indices
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter


@column_filter("synonym")
class Synonym(SynonymFilter):
    """Add or substitute synonyms without a token graph; the parameters are those of `synonymGraph`.

    The words of a multi-word synonym share the positions of the following tokens, so a phrase can match
    words of both. Prefer `synonymGraph` for queries.
    """

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        match_starts, match_lengths, phrase_ids = self._matcher.find_matches(batch)
        if not len(match_starts):
            return batch
        word_counts, (word_ids, distances, is_single_word, keeps_input) = self._outputs(
            batch.vocabulary, phrase_ids
        )
        is_kept = np.ones(len(batch), np.bool_)
        is_replaced = keeps_input[word_counts.cumsum() - 1] == 0
        is_kept[concatenate_ranges(match_starts[is_replaced], match_lengths[is_replaced])] = False

        # Each word is emitted after an input token. A word beyond the end of the text follows the last one.
        last_rows = batch.doc_starts[batch.doc_starts.searchsorted(match_starts, "right")] - 1
        word_slots = match_starts.repeat(word_counts) + distances
        source_rows = np.minimum(word_slots, last_rows.repeat(word_counts))
        spanned_counts = np.where(is_single_word, match_lengths.repeat(word_counts), 1)
        word_ends = np.maximum(batch.ends[source_rows + spanned_counts - 1], batch.starts[source_rows])
        word_lengths = np.where(keeps_input, spanned_counts, 1)
        keys = source_rows << 32 | word_slots - source_rows
        order = keys.argsort(kind="stable")
        sorted_keys, sorted_rows = keys[order], source_rows[order]
        has_input_token = is_kept[sorted_rows] & (sorted_keys == sorted_rows << 32)
        word_increments = (np.diff(sorted_keys, prepend=-1) > 0) & ~has_input_token

        rows = repeat_row_indices(np.bincount(source_rows, minlength=len(batch)) + is_kept)
        removed_counts = np.flatnonzero(~is_kept).searchsorted(sorted_rows, "right")
        word_rows = sorted_rows + 1 - removed_counts + np.arange(len(order))
        lengths, increments = batch.position_lengths[rows], batch.increments()[rows]
        lengths[word_rows], increments[word_rows] = word_lengths[order], word_increments
        return inject_synonyms(batch, rows, word_rows, word_ids[order], word_ends[order], lengths, increments)

    def _iterate_outputs(
        self, phrase: Phrase, synonyms: list[Phrase], keeps_input: bool
    ) -> Iterator[tuple[str, int, int, int]]:
        """Yield each word, its index in its synonym, whether it is the only word, and `keeps_input`."""
        for synonym in synonyms:
            for index, word in enumerate(synonym):
                yield word, index, len(synonym) == 1, keeps_input
