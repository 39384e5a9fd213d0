"""Lucene's CJKBigramFilter."""

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.pipeline.bigram_tokenizer import CJK_TYPES
from lucenepy.analysis.pipeline.column_operations import reset_attributes
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.terms.vectors import LANES, copy_span
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array
from lucenepy.util.jit import kernel, leaf

# The rows of the kernel's output. Each term is a slice of the character buffer.
_SOURCE_ROW, _BUFFER_START, _BUFFER_END, _START_OFFSET, _END_OFFSET, _POSITION = range(6)


@column_filter("cjkBigram")
def cjk_bigram(
    batch: TokenBatch,
    *,
    han: bool = True,
    hiragana: bool = True,
    katakana: bool = True,
    hangul: bool = True,
    output_unigrams: bool = False,
) -> TokenBatch:
    """Convert the standard tokenizer's Chinese, Japanese and Korean tokens to overlapping bigrams."""
    scripts = zip(CJK_TYPES, (han, hiragana, katakana, hangul), strict=True)
    is_enabled_type = np.zeros(2**16, np.bool_)
    is_enabled_type[[type_id(name) for name, is_enabled in scripts if is_enabled]] = True
    vocabulary, types = batch.vocabulary, batch.types
    buffer_size, cjk_count, other_count = _measure_output(
        is_enabled_type, types, batch.term_ids, vocabulary.offsets
    )
    if other_count == len(batch):
        return batch
    capacity = other_count + cjk_count * (1 + output_unigrams)
    buffer, output = np.empty(buffer_size + other_count + LANES, np.uint32), np.empty((6, capacity), np.int32)
    output_types, gram_sizes = np.empty(capacity, types.dtype), np.empty(capacity, np.uint8)
    doc_starts, position_counts = batch.doc_starts.copy(), batch.position_counts.copy()
    _build_bigrams(
        is_enabled_type, types, batch.term_ids, batch.positions, batch.starts, batch.ends,
        vocabulary.code_points, vocabulary.offsets, output_unigrams, type_id("<SINGLE>"), type_id("<DOUBLE>"),
        doc_starts, position_counts, buffer, output, output_types, gram_sizes,
    )  # fmt: skip
    count = doc_starts[-1]
    source_rows, buffer_starts, buffer_ends, starts, ends, positions = output[:, :count]
    term_ids = vocabulary.intern_spans(buffer, buffer_starts, buffer_ends)
    grams = batch.take(
        source_rows, doc_starts, position_counts=position_counts, term_ids=term_ids, positions=positions,
        starts=starts, ends=ends, types=output_types[:count],
    )  # fmt: skip
    is_gram = gram_sizes[:count] > 0
    if output_unigrams or grams.has_column("position_lengths"):
        gram_lengths = gram_sizes[:count] if output_unigrams else 1
        grams = grams.replace(position_lengths=np.where(is_gram, gram_lengths, grams.position_lengths))
    return reset_attributes(grams, is_gram)


@leaf
def _is_cjk(is_enabled_type: BoolArray, token_type: int) -> bool:
    return token_type < len(is_enabled_type) and bool(is_enabled_type[token_type])


@kernel
def _measure_output(
    is_enabled_type: BoolArray, types: NDArray[np.uint16], term_ids: Int32Array, term_offsets: Int64Array
) -> tuple[int, int, int]:
    """Count the characters of all tokens, the characters of the CJK tokens, and the other tokens."""
    character_count = cjk_count = other_count = 0
    for row in range(len(term_ids)):
        term_id = np.uint32(term_ids[row])
        length = term_offsets[term_id + np.uint32(1)] - term_offsets[term_id]
        character_count += length
        is_cjk = _is_cjk(is_enabled_type, types[row])
        cjk_count += length * is_cjk
        other_count += not is_cjk
    return character_count, cjk_count, other_count


@kernel
def _build_bigrams(
    is_enabled_type: BoolArray,
    types: NDArray[np.uint16],
    term_ids: Int32Array,
    positions: Int32Array,
    starts: Int32Array,
    ends: Int32Array,
    term_characters: CodePoints,
    term_offsets: Int64Array,
    output_unigrams: bool,
    unigram_type: int,
    bigram_type: int,
    doc_starts: Int64Array,
    position_counts: Int32Array,
    buffer: CodePoints,
    output: Int32Array,
    output_types: NDArray[np.uint16],
    gram_sizes: NDArray[np.uint8],
) -> None:
    """Copy the terms to `buffer`, write the output tokens, and update `doc_starts` and `position_counts`.

    A token that is not a gram has a gram size of 0.
    """
    count = buffer_end = first_row = 0
    for doc in range(len(doc_starts) - 1):
        run_length = run_end = last_row = last_start = last_end = 0
        position, end_row = -1, doc_starts[doc + 1]
        is_pending = False  # whether the previous character can still start a bigram
        for signed_row in range(first_row, end_row + 1):
            row = np.uint64(signed_row)
            is_cjk = signed_row < end_row and _is_cjk(is_enabled_type, types[row])
            if not is_cjk or starts[row] != run_end:
                if is_pending and (output_unigrams or run_length == 1):
                    position += 1
                    _emit_token(
                        output, count, last_row, buffer_end - 1, buffer_end, last_start, last_end, position
                    )
                    output_types[count], gram_sizes[count] = unigram_type, 1
                    count += 1
                    is_pending = False
                if signed_row == end_row:
                    break
                if is_cjk:
                    run_length, is_pending = 0, False
            term_id = np.uint32(term_ids[row])
            term_start = term_offsets[term_id]
            length = term_offsets[term_id + np.uint32(1)] - term_start
            if not is_cjk:
                # A pending character is repeated after the term, so that it stays at the end of the buffer.
                pending_character = buffer[buffer_end - 1]
                copy_span(term_characters, term_start, length, buffer, buffer_end)
                position += positions[row] - (positions[signed_row - 1] if signed_row > first_row else -1)
                _emit_token(
                    output,
                    count,
                    signed_row,
                    buffer_end,
                    buffer_end + length,
                    starts[row],
                    ends[row],
                    position,
                )
                output_types[count], gram_sizes[count] = types[row], 0
                count += 1
                buffer_end += length + 1
                buffer[buffer_end - 1] = pending_character
                continue
            run_end = ends[row]
            is_aligned = run_end - starts[row] == length
            for index in range(length):
                start = starts[row] + (index if is_aligned else 0)
                end = start + 1 if is_aligned else run_end
                if is_pending:
                    position += 1
                    if output_unigrams:
                        _emit_token(
                            output,
                            count,
                            last_row,
                            buffer_end - 1,
                            buffer_end,
                            last_start,
                            last_end,
                            position,
                        )
                        output_types[count], gram_sizes[count] = unigram_type, 1
                        count += 1
                    _emit_token(
                        output, count, signed_row, buffer_end - 1, buffer_end + 1, last_start, end, position
                    )
                    output_types[np.uint64(count)], gram_sizes[np.uint64(count)] = bigram_type, 2
                    count += 1
                buffer[np.uint64(buffer_end)] = term_characters[np.uint64(term_start + index)]
                buffer_end += 1
                run_length += 1
                is_pending, last_row, last_start, last_end = True, signed_row, start, end
        if count > doc_starts[doc]:
            position_counts[doc] += position - positions[output[_SOURCE_ROW, count - 1]]
        first_row, doc_starts[doc + 1] = end_row, count


@leaf
def _emit_token(
    output: Int32Array,
    count: int,
    source_row: int,
    buffer_start: int,
    buffer_end: int,
    start: int,
    end: int,
    position: int,
) -> None:
    row = np.uint64(count)
    output[_SOURCE_ROW, row], output[_POSITION, row] = source_row, position
    output[_BUFFER_START, row], output[_BUFFER_END, row] = buffer_start, buffer_end
    output[_START_OFFSET, row], output[_END_OFFSET, row] = start, end
