"""Lucene's WordDelimiterGraphFilter."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lucenepy.analysis.filter_support.word_delimiter import (
    ANY_TYPE,
    TRIMMED,
    UNSPLIT,
    Flag,
    OutputOptions,
    Subwords,
    WordDelimiterFilter,
    concatenate_parts,
)
from lucenepy.analysis.pipeline.column_operations import count_trailing_holes
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array
from lucenepy.util.jit import kernel, leaf

# The columns of an edge in a term's graph. Its token concatenates the parts in range that match the mask.
_FIRST_PART, _LAST_PART, _TYPE_MASK, _START_NODE, _END_NODE = range(5)


class _InputTokens(NamedTuple):
    doc_starts: Int64Array
    term_ids: Int32Array
    increments: Int32Array
    lengths: Int32Array
    starts: Int32Array
    ends: Int32Array
    is_ignored: BoolArray
    characters: CodePoints
    term_offsets: Int64Array


@column_filter("wordDelimiterGraph")
@dataclass(kw_only=True)
class WordDelimiterGraph(WordDelimiterFilter):
    """Split terms such as Wi-Fi and PowerShot500 into subwords, and optionally add their concatenations.

    `types` has rules such as `$ => DIGIT`. For indexing, follow it with `flattenGraph`.
    """

    ignore_keywords: Flag = False
    adjust_offsets: bool = True

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        is_ignored = batch.keywords & bool(self.ignore_keywords)
        split_modes, bounds, parts = subwords = self._find_subwords(batch, is_ignored)
        if not split_modes.any():
            return batch
        max_copies = self._max_copies
        output = np.empty((5, len(batch) + max_copies * len(parts)), np.int32)
        spans = np.empty((3, max_copies * len(parts)), np.int32)
        buffer = self._allocate_term_buffer(parts)
        edges = np.empty((max_copies * int(np.diff(bounds).max()), 5), np.int32)
        tokens = _InputTokens(
            batch.doc_starts, batch.term_ids, batch.increments(), batch.position_lengths, batch.starts,
            batch.ends, is_ignored, batch.vocabulary.code_points, batch.vocabulary.offsets,
        )  # fmt: skip
        count, span_count = _expand_tokens(
            tokens, subwords, self._options, self.adjust_offsets, edges, output, spans, buffer
        )
        rows, positions, lengths, starts, ends = output[:, :count]
        new_term_rows, buffer_starts, buffer_ends = spans[:, :span_count]
        term_ids = batch.term_ids.take(rows)
        term_ids[new_term_rows] = batch.vocabulary.intern_spans(buffer, buffer_starts, buffer_ends)
        graph = batch.take(
            rows, term_ids=term_ids, positions=positions, position_lengths=lengths, starts=starts, ends=ends
        )
        return graph.replace(position_counts=graph.count_used_positions() + count_trailing_holes(batch))


@kernel
def _expand_tokens(
    tokens: _InputTokens,
    subwords: Subwords,
    options: OutputOptions,
    adjust_offsets: bool,
    edges: Int32Array,
    output: Int32Array,
    spans: Int32Array,
    buffer: CodePoints,
) -> tuple[int, int]:
    """Write a column of `output` for each token. Return the token count and the count of new terms.

    For each new term, `spans` receives the token's index and the term's range in `buffer`. `edges` is scratch
    space.
    """
    split_modes, bounds, parts = subwords
    count = span_count = buffer_end = 0
    for doc in range(len(tokens.doc_starts) - 1):
        position, pending_increment, min_start = -1, 0, 0
        for row in range(tokens.doc_starts[doc], tokens.doc_starts[doc + 1]):
            start, end = tokens.starts[row], tokens.ends[row]
            if split_modes[row] == UNSPLIT or (bounds[row] == bounds[row + 1] and options.preserve_original):
                position += tokens.increments[row]
                if not tokens.is_ignored[row]:  # after an ignored keyword, the increment stays pending
                    position, pending_increment = position + pending_increment, 0
                _write_token(output, count, row, position, tokens.lengths[row], start, end)
                count += 1
                continue
            pending_increment += tokens.increments[row]
            edge_count, last_node = _build_edges(
                parts, bounds[row], bounds[row + 1], split_modes[row], options, edges
            )
            if edge_count == 0 and not options.preserve_original:
                continue
            base_position = position = position + pending_increment
            pending_increment = 0
            if options.preserve_original:
                min_start = max(min_start, start)
                _write_token(
                    output, count, row, base_position, max(last_node, 1), min_start, max(min_start, end)
                )
                count += 1
            term_start = tokens.term_offsets[tokens.term_ids[row]]
            has_exact_offsets = (
                adjust_offsets and end - start == tokens.term_offsets[tokens.term_ids[row] + 1] - term_start
            )
            for edge in range(edge_count):
                first_part, last_part = edges[edge, _FIRST_PART], edges[edge, _LAST_PART]
                spans[0, span_count], spans[1, span_count] = count, buffer_end
                selection = first_part, last_part, edges[edge, _TYPE_MASK]
                buffer_end = concatenate_parts(
                    tokens.characters, term_start, parts, selection, buffer, buffer_end
                )
                spans[2, span_count] = buffer_end
                span_count += 1
                min_start = max(min_start, start + parts[first_part, 0] if has_exact_offsets else start)
                edge_end = max(min_start, start + parts[last_part, 1] if has_exact_offsets else end)
                position = base_position + edges[edge, _START_NODE]
                length = edges[edge, _END_NODE] - edges[edge, _START_NODE]
                _write_token(output, count, row, position, length, min_start, edge_end)
                count += 1
    return count, span_count


@leaf
def _write_token(
    output: Int32Array, index: int, source_row: int, position: int, length: int, start: int, end: int
) -> None:
    output[0, index], output[1, index], output[2, index] = source_row, position, length
    output[3, index], output[4, index] = start, end


@leaf
def _build_edges(
    parts: Int32Array,
    first_part: int,
    end_part: int,
    split_mode: int,
    options: OutputOptions,
    edges: Int32Array,
) -> tuple[int, int]:
    """Fill `edges` from `parts[first_part:end_part]`. Return the edge count and the term's last node."""
    generated_types, catenated_types = options.generated_types, options.catenated_types
    catenate_all = options.catenate_all
    if split_mode == TRIMMED:
        end_part, generated_types, catenated_types, catenate_all = first_part + 1, ANY_TYPE, 0, False
    count = node = run_first = run_last = run_node = run_length = last_run_length = 0
    for part in range(first_part, end_part + 1):
        part_type = parts[part, 2] if part < end_part else 0
        if run_length and not parts[run_first, 2] & part_type:
            node = max(node, run_node + 1)
            if run_length > 1 or not parts[run_first, 2] & generated_types:
                count = _insert_edge(edges, count, (run_first, run_last, catenated_types, run_node, node))
            run_length, last_run_length = 0, run_length
        if part_type & catenated_types:
            if not run_length:
                run_first, run_node = part, node
            run_last, run_length = part, run_length + 1
        if part_type & generated_types:
            count = _insert_edge(edges, count, (part, part, generated_types, node, node + 1))
            node += 1
    if catenate_all and end_part - first_part > last_run_length:
        node = max(node, 1)
        count = _insert_edge(edges, count, (first_part, end_part - 1, ANY_TYPE, 0, node))
    return count, node


@leaf
def _insert_edge(edges: Int32Array, count: int, edge: tuple[int, int, int, int, int]) -> int:
    """Insert `edge` into `edges[:count]`, sorted by first part and then by descending length."""
    index = count
    sort_key = edge[_FIRST_PART], -edge[_LAST_PART]
    while index and (edges[index - 1, _FIRST_PART], -edges[index - 1, _LAST_PART]) > sort_key:
        for column in range(len(edge)):
            edges[index, column] = edges[index - 1, column]
        index -= 1
    for column in range(len(edge)):
        edges[index, column] = edge[column]
    return count + 1
