"""Lucene's WordDelimiterFilter, which it deprecates in favor of WordDelimiterGraphFilter."""

from dataclasses import dataclass

import numpy as np

from lucenepy.analysis.filter_support.word_delimiter import (
    ANY_TYPE,
    TRIMMED,
    UNSPLIT,
    OutputOptions,
    Subwords,
    WordDelimiterFilter,
    concatenate_parts,
)
from lucenepy.analysis.pipeline.column_operations import (
    apply_increments,
    get_first_rows,
    reset_attributes,
)
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter
from lucenepy.util.arrays import Int32Array, Int64Array
from lucenepy.util.jit import kernel, leaf

# The columns of a subword token. Its term concatenates the parts in range that match the type mask.
_FIRST_PART, _LAST_PART, _TYPE_MASK, _INCREMENT, _OUTPUT_ROW, _BUFFER_START, _BUFFER_END = range(7)


@column_filter("wordDelimiter")
@dataclass(kw_only=True)
class WordDelimiter(WordDelimiterFilter):
    """Split terms as `wordDelimiterGraph` does, but give every token a position length of 1.

    A phrase query for a concatenation and the next word can then miss. Prefer `wordDelimiterGraph`.
    """

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        split_modes, _, parts = subwords = self._find_subwords(batch, np.zeros(len(batch), np.bool_))
        if not split_modes.any():
            return batch
        vocabulary, buffer = batch.vocabulary, self._allocate_term_buffer(parts)
        rows, increments = np.empty((2, len(batch) + self._max_copies * len(parts)), np.int32)
        new_tokens = np.empty((self._max_copies * len(parts), 7), np.int32)
        count, new_count = _expand_tokens(
            batch.doc_starts, batch.term_ids, batch.increments(), vocabulary.code_points, vocabulary.offsets,
            subwords, self._options, rows, increments, new_tokens, buffer,
        )  # fmt: skip
        rows, increments, new_tokens = rows[:count], increments[:count], new_tokens[:new_count]
        new_rows = new_tokens[:, _OUTPUT_ROW]
        source_rows = rows[new_rows]
        new_starts, new_ends = _compute_offsets(batch, subwords, source_rows, new_tokens)
        # The subwords of one token are sorted by start offset, and then by descending increment.
        order = np.lexsort([-new_tokens[:, _INCREMENT], source_rows.astype(np.int64) << 32 | new_starts])
        new_tokens = new_tokens[order]
        term_ids, starts, ends = batch.term_ids.take(rows), batch.starts.take(rows), batch.ends.take(rows)
        term_ids[new_rows] = vocabulary.intern_spans(buffer, *new_tokens.T[_BUFFER_START:])
        starts[new_rows], ends[new_rows] = new_starts[order], new_ends[order]
        increments[new_rows] = new_tokens[:, _INCREMENT]
        is_new = np.zeros(count, np.bool_)
        is_new[new_rows] = True
        output = reset_attributes(batch.take(rows, term_ids=term_ids, starts=starts, ends=ends), is_new)
        if output.has_column("position_lengths"):
            output = output.replace(position_lengths=np.where(is_new, 1, output.position_lengths))
        first_rows = get_first_rows(output)
        increments[first_rows] = increments[first_rows].clip(1)
        return apply_increments(batch, output, increments)


def _compute_offsets(
    batch: TokenBatch, subwords: Subwords, source_rows: Int32Array, new_tokens: Int32Array
) -> tuple[Int32Array, Int32Array]:
    """Return the offsets of `new_tokens`. They are the source token's if its term has another length."""
    term_ids, offsets = batch.term_ids[source_rows], batch.vocabulary.offsets
    starts, ends = batch.starts[source_rows], batch.ends[source_rows]
    is_exact = ends - starts == offsets[term_ids + 1] - offsets[term_ids]
    part_starts = starts + subwords.parts[new_tokens[:, _FIRST_PART], 0]
    part_ends = starts + subwords.parts[new_tokens[:, _LAST_PART], 1]
    is_trimmed = (subwords.split_modes[source_rows] == TRIMMED) & (part_starts <= ends)
    return np.where(is_exact | is_trimmed, part_starts, starts), np.where(is_exact, part_ends, ends)


@kernel
def _expand_tokens(
    doc_starts: Int64Array,
    term_ids: Int32Array,
    increments: Int32Array,
    characters: CodePoints,
    term_offsets: Int64Array,
    subwords: Subwords,
    options: OutputOptions,
    output_rows: Int32Array,
    output_increments: Int32Array,
    new_tokens: Int32Array,
    buffer: CodePoints,
) -> tuple[int, int]:
    """Write the source row of each output token, and the increment of each token that is copied.

    Each subword token also gets a row of `new_tokens`, and its term is appended to `buffer`. Return the
    number of output tokens and the number of subword tokens.
    """
    split_modes, bounds, parts = subwords
    count = new_count = buffer_end = 0
    for doc in range(len(doc_starts) - 1):
        pending_increment, first_count = 0, count
        for row in range(doc_starts[doc], doc_starts[doc + 1]):
            pending_increment += increments[row]
            if split_modes[row] == UNSPLIT or options.preserve_original:
                output_rows[count], output_increments[count] = row, pending_increment
                count, pending_increment = count + 1, 0
            elif bounds[row] == bounds[row + 1] and increments[row] == 1 and count > first_count:
                pending_increment -= 1  # a token of delimiters leaves no hole
            if bounds[row] == bounds[row + 1]:
                continue
            end = _list_subword_tokens(
                parts, bounds[row], bounds[row + 1], split_modes[row], options, new_tokens, new_count
            )
            if end > new_count:
                # The first subword is at the position of the original, whether or not that is emitted.
                is_stacked = options.preserve_original
                new_tokens[new_count, _INCREMENT] = 0 if is_stacked else max(pending_increment, 1)
                pending_increment = 0
            for token in new_tokens[new_count:end]:
                selection = token[_FIRST_PART], token[_LAST_PART], token[_TYPE_MASK]
                token[_OUTPUT_ROW], token[_BUFFER_START], output_rows[count] = count, buffer_end, row
                term_start = term_offsets[term_ids[row]]
                buffer_end = concatenate_parts(characters, term_start, parts, selection, buffer, buffer_end)
                token[_BUFFER_END] = buffer_end
                count += 1
            new_count = end
    return count, new_count


@leaf
def _list_subword_tokens(
    parts: Int32Array,
    first_part: int,
    end_part: int,
    split_mode: int,
    options: OutputOptions,
    tokens: Int32Array,
    count: int,
) -> int:
    """Append the tokens of `parts[first_part:end_part]` to `tokens[:count]`, and return the new count.

    A concatenation has an increment of 0 if a token has been emitted since the end of the previous run.
    """
    if split_mode == TRIMMED:
        return _append_token(tokens, count, first_part, first_part, ANY_TYPE, 1)
    generated_types, catenated_types = options.generated_types, options.catenated_types
    run_first = run_last = run_length = last_run_length = 0
    concatenation_increment = 1
    for part in range(first_part, end_part + 1):
        part_type = parts[part, 2] if part < end_part else 0
        if run_length and not parts[run_first, 2] & part_type:
            if run_length > 1 or not parts[run_first, 2] & generated_types:
                count = _append_token(
                    tokens, count, run_first, run_last, catenated_types, concatenation_increment
                )
            run_length, last_run_length = 0, run_length
            concatenation_increment = 1 if part < end_part else 0
        if part_type & catenated_types:
            run_first = run_first if run_length else part
            run_last, run_length = part, run_length + 1
        if part_type & generated_types:
            count = _append_token(tokens, count, part, part, ANY_TYPE, 1)
            concatenation_increment = 0
    if options.catenate_all and end_part - first_part > last_run_length:
        count = _append_token(tokens, count, first_part, end_part - 1, ANY_TYPE, concatenation_increment)
    return count


@leaf
def _append_token(
    tokens: Int32Array, count: int, first_part: int, last_part: int, type_mask: int, increment: int
) -> int:
    tokens[count, _FIRST_PART], tokens[count, _LAST_PART] = first_part, last_part
    tokens[count, _TYPE_MASK], tokens[count, _INCREMENT] = type_mask, increment
    return count + 1
