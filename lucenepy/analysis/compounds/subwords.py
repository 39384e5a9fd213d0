"""What the compound word filters share."""

import functools
from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from lucenepy.analysis.compounds.trie import Edges, build_trie
from lucenepy.analysis.pipeline.column_operations import ExpansionCache
from lucenepy.analysis.terms.packed_terms import PackedTerms, decode_code_points
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.unicode.utf16 import join_surrogate_pairs, split_surrogate_pairs
from lucenepy.registry import Range
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array
from lucenepy.util.jit import leaf

type Size = Annotated[int, Range(0, 2**31 - 1)]
# Called with words of UTF-16 code units, `spans` and `counts`. It passes each subword to `append_span`,
# and returns their number.
type SubwordFinder = Callable[[PackedTerms, Int64Array, Int64Array], int]


class WordTrie(NamedTuple):
    edges: Edges
    is_word: BoolArray  # by node


@functools.lru_cache(maxsize=8)
def create_word_trie(words: tuple[str, ...]) -> WordTrie:
    edges, nodes, node_count = build_trie([split_surrogate_pairs(word) for word in words if word])
    is_word = np.zeros(node_count, np.bool_)
    is_word[nodes] = True
    return WordTrie(edges, is_word)


@leaf
def append_span(spans: Int64Array, span_count: int, start: int, end: int) -> int:
    """Store a span if `spans` has the capacity, and return the new count in either case."""
    if span_count < len(spans):
        spans[span_count, 0], spans[span_count, 1] = start, end
    return span_count + 1


class Decompounder:
    """A column filter that emits each token and then its subwords, with the type "subword"."""

    def __init__(self, find_subwords: SubwordFinder, min_word_size: int) -> None:
        self._find_subwords = find_subwords
        self._min_word_size = min_word_size
        self._expand = ExpansionCache(1, self._expand_terms)

    def __call__(self, batch: TokenBatch) -> TokenBatch:
        counts, [term_ids] = self._expand(batch.vocabulary, batch.term_ids)
        if len(term_ids) == len(batch):
            return batch
        types = np.full(len(term_ids), type_id("subword"), np.uint16)
        types[counts.cumsum() - counts] = batch.types
        return batch.take(np.arange(len(batch)).repeat(counts), term_ids=term_ids, types=types)

    def _expand_terms(self, vocabulary: Vocabulary, term_ids: Int32Array) -> tuple[Int64Array, Int32Array]:
        words = vocabulary.pack_terms(term_ids)
        if has_pairs := words.characters.max() > 0xFFFF:
            words = PackedTerms.from_strings(list(map(split_surrogate_pairs, words.to_strings())))
        words.characters.flags.writeable = False  # a writable array would compile a second signature
        rows = np.flatnonzero(words.ends - words.starts >= self._min_word_size)
        long_words = PackedTerms(words.characters, words.starts[rows], words.ends[rows])
        spans, long_counts = np.empty((len(words.characters), 2), np.int64), np.empty(len(rows), np.int64)
        while (span_count := self._find_subwords(long_words, spans, long_counts)) > len(spans):
            spans = np.empty((span_count, 2), np.int64)
        starts, ends = spans[:span_count].T
        if has_pairs:
            text = decode_code_points(words.characters)
            subword_ids = vocabulary.intern(
                [join_surrogate_pairs(text[start:end]) for start, end in spans[:span_count].tolist()]
            )
        else:
            subword_ids = vocabulary.intern_spans(words.characters, starts, ends)
        counts = np.zeros(len(term_ids), np.int64)
        counts[rows] = long_counts
        return counts + 1, np.insert(subword_ids, counts.cumsum() - counts, term_ids)
