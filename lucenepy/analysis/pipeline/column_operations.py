"""Operations on token columns that several filters share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.pipeline.term_filters import FusedTermFilters, TermFilter
from lucenepy.analysis.terms.term_cache import ensure_capacity
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import HIDDEN_ATTRIBUTES, TokenBatch
from lucenepy.registry import Component
from lucenepy.registry.plugins import PROJECT_NAME
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array

type RowIndices = NDArray[np.intp]


def concatenate_ranges(starts: NDArray[np.integer] | int, counts: NDArray[np.integer]) -> RowIndices:
    """Concatenate `range(start, start + count)` for each pair of `starts` and `counts`."""
    ends = counts.cumsum(dtype=np.intp)
    indices: RowIndices = (starts - ends + counts).repeat(counts)
    indices += np.arange(len(indices))
    return indices


def repeat_row_indices(counts: NDArray[np.integer] | BoolArray) -> RowIndices:
    """Return each row index `i`, repeated `counts[i]` times."""
    return np.arange(len(counts)).repeat(counts)


def get_first_rows(batch: TokenBatch) -> Int64Array:
    """Return the first row of each text that has tokens."""
    return batch.doc_starts[:-1][np.diff(batch.doc_starts) > 0]


def get_last_rows(batch: TokenBatch) -> Int64Array:
    """Return the last row of each text that has tokens."""
    return batch.doc_starts[1:][np.diff(batch.doc_starts) > 0] - 1


def count_trailing_holes(batch: TokenBatch) -> Int32Array:
    """Return the number of positions after the last token of each text."""
    return batch.position_counts - batch.count_used_positions()


def apply_increments(
    source: TokenBatch, result: TokenBatch, increments: NDArray[np.integer] | BoolArray
) -> TokenBatch:
    """Return `result` with the position `increments` and the trailing holes of `source`."""
    return result.replace(
        position_counts=result.count_used_positions() + count_trailing_holes(source)
    ).renumber(increments)


def truncate_texts(
    batch: TokenBatch, token_counts: Int64Array, hole_counts: NDArray[np.integer]
) -> TokenBatch:
    """Keep the first `token_counts` tokens of each text, and follow them with `hole_counts` holes."""
    output = batch.take(concatenate_ranges(batch.doc_starts[:-1], token_counts))
    return output.replace(position_counts=output.count_used_positions() + hole_counts)


def truncate_at_first(batch: TokenBatch, is_excess: BoolArray, consume_all_tokens: bool) -> TokenBatch:
    """Remove the first token of each text for which `is_excess` is true, and all tokens after it."""
    if not is_excess.any():
        return batch
    excess_rows = np.flatnonzero(np.append(is_excess, True))
    first_rows, end_rows = batch.doc_starts[:-1], batch.doc_starts[1:]
    cut_rows = np.minimum(excess_rows[excess_rows.searchsorted(first_rows)], end_rows)
    # Unless Lucene reads the whole text, it reports the holes before the last token that it has read.
    skipped_counts = (batch.increments().take(cut_rows, mode="clip") - 1).clip(0)
    is_consumed = consume_all_tokens | (cut_rows == end_rows)
    hole_counts = np.where(is_consumed, count_trailing_holes(batch), skipped_counts)
    return truncate_texts(batch, cut_rows - first_rows, hole_counts)


def create_whole_text_tokens(
    batch: TokenBatch,
    docs: NDArray[np.integer],
    term_ids: Int32Array,
    end_offsets: Int32Array,
    token_type: str,
) -> TokenBatch:
    """Replace the tokens of `batch` by tokens at position 0 of the texts `docs`, which must be ascending.

    The tokens of text `d` span the offsets from 0 to `end_offsets[d]`.
    """
    doc_starts, zeros = docs.searchsorted(np.arange(len(batch.text) + 1)), np.zeros(len(docs), np.int32)
    columns: dict[str, Any] = {"types": np.full(len(docs), type_id(token_type), np.uint16)}
    if batch.has_column("spoken"):
        columns["spoken"] = batch.spoken[batch.doc_starts[docs]]
    return TokenBatch.from_spans(
        batch.text, zeros, end_offsets[docs], doc_starts, term_ids=term_ids, positions=zeros, **columns
    )


def get_default_payload_ids(batch: TokenBatch) -> Int32Array:
    """Return the payload id of each token's dialogue flag, or of None if dialogue is not marked."""
    return np.add(batch.spoken, batch.has_column("spoken"), dtype=np.int32)


def compute_final_offsets(text: TextBatch) -> Int32Array:
    """Return the offset of the end of each text, which Lucene reports after the last token."""
    return text.correct_offsets(np.diff(text.starts).astype(np.int32) - 1, np.arange(len(text) + 1))


def reset_attributes(batch: TokenBatch, is_new: BoolArray) -> TokenBatch:
    """Give the tokens where `is_new` is true the default keyword flag, payload and hidden attributes."""
    defaults = {"keywords": False, **HIDDEN_ATTRIBUTES}
    columns = {
        name: np.where(is_new, default, getattr(batch, name))
        for name, default in defaults.items()
        if batch.has_column(name)
    }
    if batch.has_column("payload_ids"):
        columns["payload_ids"] = np.where(is_new, get_default_payload_ids(batch), batch.payload_ids)
    return batch.replace(**columns)


def mark_injected_tokens(batch: TokenBatch, is_new: BoolArray, token_type: str) -> TokenBatch:
    """Give the tokens where `is_new` is true the type `token_type`, and reset their other attributes."""
    types = np.where(is_new, np.uint16(type_id(token_type)), batch.types)
    return reset_attributes(batch, is_new).replace(types=types)


def mark_keywords(batch: TokenBatch, is_keyword: Callable[[str], bool]) -> TokenBatch:
    return batch.replace(keywords=batch.keywords | batch.map_terms(is_keyword, np.bool_))


def create_term_filter_step(
    name: str, function: Callable[[list[str]], Any], skip_keywords: bool = False
) -> FusedTermFilters:
    """Wrap `function`, which maps a list of distinct terms, as a step of the built-in filter `name`."""
    component = Component(
        "term_filter", name, function, batch=True, skip_keywords=skip_keywords, plugin=PROJECT_NAME
    )
    return FusedTermFilters([TermFilter(component, function)])


class ExpansionCache:
    """Caches, per vocabulary, the tokens that each integer key, such as a term id, expands to.

    `expand(vocabulary, keys)` returns the number of tokens for each of the uncached `keys`, and all of
    these tokens as rows of `column_count` integers.
    """

    def __init__(
        self, column_count: int, expand: Callable[[Vocabulary, Int32Array], tuple[Any, Any]]
    ) -> None:
        self._column_count = column_count
        self._expand = expand

    def __call__(self, vocabulary: Vocabulary, keys: Int32Array) -> tuple[Int32Array, Int32Array]:
        """Return the number of tokens for each of `keys`, and the columns of all of these tokens."""
        empty = np.zeros(0, np.int32)
        start_rows, sizes, table, cell_count = vocabulary.caches.get(self) or (empty, empty, empty, 0)
        key_count = int(keys.max(initial=0)) + 1
        start_rows, sizes = ensure_capacity(start_rows, key_count), ensure_capacity(sizes, key_count, -1)
        counts = sizes.take(keys)
        if counts.min(initial=0) < 0:
            missing_keys = sort_unique(keys[counts < 0])
            new_sizes, tokens = self._expand(vocabulary, missing_keys)
            cells = np.asarray(tokens, np.int32).ravel()
            table = ensure_capacity(table, cell_count + len(cells))
            table[cell_count : cell_count + len(cells)] = cells
            sizes[missing_keys] = new_sizes
            start_rows[missing_keys] = cell_count // self._column_count + np.cumsum(new_sizes) - new_sizes
            cell_count += len(cells)
            vocabulary.caches[self] = start_rows, sizes, table, cell_count
            counts = sizes.take(keys)
        rows = table[:cell_count].reshape(-1, self._column_count)
        return counts, rows.take(concatenate_ranges(start_rows.take(keys), counts), axis=0).T


def sort_unique[Key: np.signedinteger](keys: NDArray[Key]) -> NDArray[Key]:
    """Equivalent to `np.unique` for `keys` >= 0, and several times faster at the sizes of a batch."""
    sorted_keys = np.sort(keys)
    return sorted_keys[np.diff(sorted_keys, prepend=-1) > 0]


def index_distinct(keys: NDArray[np.integer]) -> tuple[RowIndices, Int32Array]:
    """Return the distinct `keys`, such as term ids, and the index of each key among them, without sorting."""
    is_used = np.zeros(int(keys.max(initial=0)) + 1, np.bool_)
    is_used[keys] = True
    return np.flatnonzero(is_used), (is_used.cumsum(dtype=np.int32) - 1).take(keys)


def get_term_lengths(vocabulary: Vocabulary, term_ids: NDArray[np.integer]) -> Int64Array:
    """Return the number of code points of each of `term_ids`."""
    lengths: Int64Array = vocabulary.offsets[1:].take(term_ids) - vocabulary.offsets.take(term_ids)
    return lengths


def join_terms(
    vocabulary: Vocabulary,
    term_ids: NDArray[np.integer],
    separator: str,
    first_indices: RowIndices,
    last_indices: RowIndices,
) -> Int32Array:
    """Join the terms `term_ids[first : last + 1]` for each pair of indices; return the new term ids."""
    packed = vocabulary.pack_terms(term_ids, separator)
    starts, ends = packed.starts.take(first_indices), packed.ends.take(last_indices)
    return vocabulary.intern_spans(packed.characters, starts, ends)
