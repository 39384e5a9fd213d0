"""Lucene's SynonymGraphFilter."""

from collections.abc import Iterator

import numpy as np

from lucenepy.analysis.filter_support.synonym_filter import SynonymFilter, inject_synonyms
from lucenepy.analysis.filter_support.synonym_parser import Phrase
from lucenepy.analysis.pipeline.column_operations import concatenate_ranges, repeat_row_indices
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import column_filter

_INJECTED = -1  # the input index of a token that is not copied from the input


@column_filter("synonymGraph")
class SynonymGraph(SynonymFilter):
    """Add or substitute synonyms of one or more words: `tv, television` or `i pod => ipod`.

    Rules are tokenized at white space, or by `tokenizerFactory` (a tokenizer) or `analyzer` (a preset or a
    chain). `lenient` skips entries that are analyzed to no terms or to terms with position gaps. For
    indexing, follow it with `flattenGraph`.
    """

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        match_starts, match_lengths, phrase_ids = self._matcher.find_matches(batch)
        if not len(match_starts):
            return batch
        graph_sizes, graph_columns = self._outputs(batch.vocabulary, phrase_ids)
        graph_term_ids, input_indices, graph_increments, graph_lengths = graph_columns
        counts = np.ones(len(batch), np.intp)
        counts[concatenate_ranges(match_starts, match_lengths)] = 0
        counts[match_starts] = graph_sizes
        growth = graph_sizes - match_lengths
        graph_starts = match_starts + growth.cumsum() - growth
        graph_rows = concatenate_ranges(graph_starts, graph_sizes)
        rows = repeat_row_indices(counts)
        rows[graph_rows] += input_indices.clip(0)

        lengths, increments = batch.position_lengths[rows], batch.increments()[rows]
        lengths[graph_rows], increments[graph_rows] = graph_lengths, graph_increments
        # As in Lucene, a graph starts where the previous token ends, which closes any gap between them.
        is_text_start = batch.doc_starts[batch.doc_starts.searchsorted(match_starts)] == match_starts
        increments[graph_starts] = np.where(is_text_start, 1, lengths[graph_starts - 1])

        is_synonym = input_indices == _INJECTED
        ends = batch.ends[match_starts + match_lengths - 1].repeat(graph_sizes)[is_synonym]
        term_ids = graph_term_ids[is_synonym]
        return inject_synonyms(batch, rows, graph_rows[is_synonym], term_ids, ends, lengths, increments)

    def _iterate_outputs(
        self, phrase: Phrase, synonyms: list[Phrase], keeps_input: bool
    ) -> Iterator[tuple[str, int, int, int]]:
        """Yield the tokens that replace `phrase`: term, index in `phrase` or _INJECTED, increment, length.

        All paths share the first and the last node, and no others.
        """
        paths = [[(word, _INJECTED) for word in synonym] for synonym in synonyms]
        if keeps_input:
            paths.append([(word, input_index) for input_index, word in enumerate(phrase)])
        last_node = sum(len(path) - 1 for path in paths) + 1
        edges: list[tuple[int, int, tuple[str, int]]] = []
        next_node = 1
        for path in paths:
            nodes = [0, *range(next_node, next_node + len(path) - 1), last_node]
            edges += zip(nodes, nodes[1:], path, strict=False)
            next_node += len(path) - 1
        position = 0
        for start, end, (word, input_index) in sorted(edges, key=lambda edge: edge[0]):
            yield word, input_index, start - position, end - start
            position = start
