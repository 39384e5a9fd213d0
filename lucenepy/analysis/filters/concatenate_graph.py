"""Lucene's ConcatenateGraphFilter."""

import itertools
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from lucenepy.analysis.filter_support.graph_strings import iterate_graph_strings
from lucenepy.analysis.filter_support.java_values import validate_character
from lucenepy.analysis.pipeline.column_operations import (
    compute_final_offsets,
    count_trailing_holes,
    create_term_filter_step,
    create_whole_text_tokens,
    get_term_lengths,
    join_terms,
)
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.errors import LimitError
from lucenepy.registry import Range, column_filter
from lucenepy.util.arrays import BoolArray, Int32Array

# The number of paths is exponential in the number of synonyms, so their total length needs a limit.
MAX_CHARACTERS_PER_GRAPH = 2**24
_SEPARATOR_LABEL, _HOLE_LABEL = "\x1f", "\x1e"  # reserved in Lucene's automaton


@column_filter("concatenateGraph")
@dataclass(kw_only=True)
class ConcatenateGraph:
    """Replace the tokens of each text by their concatenation, or by one for each path of a token graph.

    `tokenSeparator`, by default U+001F, may be empty. With `preservePositionIncrements`, each removed word
    leaves a separator. A text has at most `maxGraphExpansions` tokens.
    """

    token_separator: str = _SEPARATOR_LABEL
    preserve_position_increments: bool = True
    max_graph_expansions: Annotated[int, Range(1, 2**31 - 1)] = 10_000

    def __post_init__(self) -> None:
        replacements = {_SEPARATOR_LABEL: self.token_separator, _HOLE_LABEL: ""}
        if self.token_separator:
            validate_character("tokenSeparator", self.token_separator)
            replacements[self.token_separator] = 2 * self.token_separator
        table = str.maketrans(replacements)
        self._escape_terms = create_term_filter_step(
            "concatenateGraph",
            lambda terms: [
                term if term.isalnum() and self.token_separator not in term else term.translate(table)
                for term in terms
            ],
        )

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        if not self.preserve_position_increments:
            batch = batch.renumber(batch.increments().clip(max=1))
            batch = batch.replace(position_counts=batch.count_used_positions())
        is_empty = get_term_lengths(batch.vocabulary, batch.term_ids) == 0
        batch, doc_ids = self._escape_terms(batch), batch.doc_ids()
        is_graph = np.zeros(len(batch.text), np.bool_)
        is_graph[doc_ids[(batch.increments() == 0) | (batch.position_lengths > 1)]] = True
        is_linear = ~is_graph & (np.diff(batch.doc_starts) > 0)
        # As in Lucene, no path continues through an empty term.
        is_linear[doc_ids[is_empty]] = False
        docs, term_ids = np.flatnonzero(is_linear), self._join_linear_texts(batch, is_linear, doc_ids)
        if is_graph.any():
            graph_docs = np.flatnonzero(is_graph)
            strings = self._expand_graphs(batch, graph_docs.tolist(), is_empty)
            docs = np.append(docs, graph_docs.repeat(list(map(len, strings))))
            term_ids = np.append(term_ids, batch.vocabulary.intern(list(itertools.chain(*strings))))
            order = docs.argsort(kind="stable")
            docs, term_ids = docs[order], term_ids[order]
        return create_whole_text_tokens(batch, docs, term_ids, compute_final_offsets(batch.text), "word")

    def _join_linear_texts(self, batch: TokenBatch, is_linear: BoolArray, doc_ids: Int32Array) -> Int32Array:
        """Join the terms of each text for which `is_linear` is true, with an empty term at each hole."""
        sizes = batch.position_counts * is_linear
        ends, rows = sizes.cumsum(), np.flatnonzero(is_linear.take(doc_ids))
        term_ids = batch.vocabulary.intern([""]).repeat(sizes.sum())
        term_ids[(ends - sizes).take(doc_ids[rows]) + batch.positions[rows]] = batch.term_ids[rows]
        first_indices, last_indices = (ends - sizes)[is_linear], ends[is_linear] - 1
        return join_terms(batch.vocabulary, term_ids, self.token_separator, first_indices, last_indices)

    def _expand_graphs(self, batch: TokenBatch, docs: list[int], is_empty: BoolArray) -> list[list[str]]:
        terms, hole_counts, results = batch.list_query_terms(), count_trailing_holes(batch), []
        for doc in docs:
            rows = slice(*batch.doc_starts[doc : doc + 2])
            suffix = self.token_separator * int(hole_counts[doc])
            paths = iterate_graph_strings(terms[rows], is_empty[rows].tolist(), self.token_separator, suffix)
            strings, total_length = [], 0
            for string in itertools.islice(paths, self.max_graph_expansions):
                strings.append(string)
                if (total_length := total_length + len(string)) > MAX_CHARACTERS_PER_GRAPH:
                    raise LimitError(
                        f"concatenateGraph: the paths of a text have more than {MAX_CHARACTERS_PER_GRAPH:,} "
                        f"characters; reduce maxGraphExpansions, which is {self.max_graph_expansions:,}"
                    )
            results.append(strings)
        return results
