"""Lucene's ShingleFilter."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from lucenepy.analysis.pipeline.column_operations import (
    RowIndices,
    apply_increments,
    compute_final_offsets,
    concatenate_ranges,
    count_trailing_holes,
    get_last_rows,
    join_terms,
    repeat_row_indices,
)
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Range, column_filter
from lucenepy.util.arrays import BoolArray, Int64Array

type ShingleSize = Annotated[int, Range(2, 2**31 - 1)]


@column_filter("shingle")
@dataclass(kw_only=True)
class Shingle:
    """Add word n-grams as single tokens. `fillerToken` substitutes for a removed word."""

    min_shingle_size: ShingleSize = 2
    max_shingle_size: ShingleSize = 2
    output_unigrams: bool = True
    output_unigrams_if_no_shingles: bool = False
    token_separator: str = " "
    filler_token: str = "_"

    def __post_init__(self) -> None:
        if self.min_shingle_size > self.max_shingle_size:
            raise ValueError(
                f"minShingleSize ({self.min_shingle_size}) is greater than "
                f"maxShingleSize ({self.max_shingle_size})"
            )

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        words, distances = self._insert_fillers(batch)
        min_sizes = np.maximum(distances + 1, self.min_shingle_size)
        has_unigram, counts = self._count_output_tokens(words.doc_starts, distances, min_sizes)
        start_rows = repeat_row_indices(counts)
        sizes = concatenate_ranges(min_sizes - has_unigram, counts)
        group_starts = (counts.cumsum() - counts)[counts > 0]
        sizes[group_starts[has_unigram[counts > 0]]] = 1
        end_rows = start_rows + sizes - 1
        shingle_rows = np.flatnonzero(sizes > 1)
        term_ids, types = words.term_ids.take(start_rows), words.types.take(start_rows)
        term_ids[shingle_rows] = join_terms(
            batch.vocabulary,
            words.term_ids,
            self.token_separator,
            start_rows[shingle_rows],
            end_rows[shingle_rows],
        )
        types[shingle_rows] = type_id("shingle")
        lengths = sizes if self.output_unigrams else (sizes - self.min_shingle_size + 1).clip(1)
        shingles = words.take(
            start_rows,
            term_ids=term_ids,
            types=types,
            ends=words.ends.take(end_rows),
            position_lengths=lengths,
        )
        increments = np.zeros(len(shingles), np.bool_)
        increments[group_starts] = True
        return apply_increments(batch, shingles, increments)

    def _insert_fillers(self, batch: TokenBatch) -> tuple[TokenBatch, RowIndices]:
        """Return `batch` with fillers in its position gaps, and each token's distance to a non-filler.

        The distance is measured forwards, and is `max_shingle_size` for trailing fillers.
        """
        max_gap = self.max_shingle_size - 1
        leading_fillers = (batch.increments() - 1).clip(0, max_gap)
        has_tokens = np.diff(batch.doc_starts) > 0
        trailing_fillers = count_trailing_holes(batch)[has_tokens].clip(0, max_gap)
        if not leading_fillers.any() and not trailing_fillers.any():
            return batch, np.zeros(len(batch), np.intp)
        counts = leading_fillers + 1
        counts[get_last_rows(batch)] += trailing_fillers
        words = batch.take(repeat_row_indices(counts))
        distances = -concatenate_ranges(-leading_fillers, counts)
        starts = words.starts.copy()
        starts[distances < 0] = compute_final_offsets(batch.text)[has_tokens].repeat(trailing_fillers)
        [filler_id] = batch.vocabulary.intern([self.filler_token])
        term_ids = np.where(distances, filler_id, words.term_ids)
        ends = np.where(distances, starts, words.ends)
        distances[distances < 0] = self.max_shingle_size
        return words.replace(term_ids=term_ids, ends=ends), distances

    def _count_output_tokens(
        self, doc_starts: Int64Array, distances: RowIndices, min_sizes: RowIndices
    ) -> tuple[BoolArray, RowIndices]:
        """Return, for each word, whether it is emitted as a unigram and how many tokens start with it."""
        doc_sizes = np.diff(doc_starts)
        remaining_counts = doc_starts[1:].repeat(doc_sizes) - np.arange(len(distances))
        is_short = self.output_unigrams_if_no_shingles & (doc_sizes < self.min_shingle_size)
        has_unigram = (self.output_unigrams | is_short).repeat(doc_sizes) & (distances == 0)
        counts = (remaining_counts.clip(max=self.max_shingle_size) - min_sizes + 1).clip(0) + has_unigram
        # Lucene ends the stream at the first word that starts no output token.
        rows_without_output = np.flatnonzero(counts == 0)
        counts[concatenate_ranges(rows_without_output, remaining_counts[rows_without_output])] = 0
        return has_unigram, counts
