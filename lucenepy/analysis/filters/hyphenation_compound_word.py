"""Lucene's HyphenationCompoundWordTokenFilter."""

import numpy as np

from lucenepy.analysis.compounds.hyphenator import Hyphenator, find_boundaries, load_hyphenator
from lucenepy.analysis.compounds.subwords import Decompounder, Size, append_span, create_word_trie
from lucenepy.analysis.compounds.trie import NO_NODE, ROOT, Edges, find_child
from lucenepy.analysis.terms.packed_terms import CodePoints, PackedTerms
from lucenepy.config.parameters import Files
from lucenepy.registry import Words, column_filter
from lucenepy.registry.resources import get_single_file
from lucenepy.util.arrays import BoolArray, Int64Array
from lucenepy.util.jit import kernel, leaf


@column_filter("hyphenationCompoundWord", per_token=True)
def hyphenation_compound_word(
    *,
    hyphenator: Files,
    encoding: str | None = None,
    dictionary: Words | None = None,
    min_word_size: Size = 5,
    min_subword_size: Size = 2,
    max_subword_size: Size = 15,
    only_longest_match: bool = False,
    no_sub_matches: bool = False,
    no_overlapping_matches: bool = False,
) -> Decompounder:
    """Add the runs of a token's syllables that are in `dictionary`, or all runs if there is none.

    `hyphenator` is a file of patterns in FOP's XML format. A run also matches without its last letter.
    """
    patterns = load_hyphenator(get_single_file(hyphenator, "hyphenator"), encoding)
    trie = create_word_trie(dictionary or ())
    stops_at_longest = only_longest_match or no_sub_matches or no_overlapping_matches
    options = dictionary is None, stops_at_longest, no_sub_matches, no_overlapping_matches
    max_value_count = int(np.diff(patterns.value_ranges).max())

    def find_subwords(words: PackedTerms, spans: Int64Array, counts: Int64Array) -> int:
        scratch_size = int((words.ends - words.starts).max(initial=0)) + max_value_count + 3
        scratch = np.empty((3, scratch_size), np.int64)
        return _find_subwords(
            *words, spans, counts, *patterns, *trie, scratch, min_subword_size, max_subword_size, *options
        )

    return Decompounder(find_subwords, min_word_size)


@leaf
def _match_word(edges: Edges, is_word: BoolArray, characters: CodePoints, start: int, end: int) -> int:
    """Return `end` or else `end - 1` if a word spans from `start` to there, or -1."""
    node = parent = ROOT
    for index in range(start, end):
        if node == NO_NODE:
            return -1
        parent, node = node, find_child(edges, node, characters[index])
    return end if is_word[node] else end - 1 if is_word[parent] else -1


@kernel
def _find_subwords(
    characters: CodePoints,
    starts: Int64Array,
    ends: Int64Array,
    spans: Int64Array,
    counts: Int64Array,
    letters: Int64Array,
    pattern_edges: Edges,
    value_ranges: Int64Array,
    values: Int64Array,
    word_edges: Edges,
    is_word: BoolArray,
    scratch: Int64Array,
    min_length: int,
    max_subword_size: int,
    accepts_any_run: bool,
    stops_at_longest: bool,
    no_sub_matches: bool,
    no_overlapping_matches: bool,
) -> int:
    hyphenator = Hyphenator(letters, pattern_edges, value_ranges, values)
    text, levels, boundaries = scratch[0], scratch[1], scratch[2]
    span_count = 0
    for word in range(len(starts)):
        word_start, word_end = starts[word], ends[word]
        counts[word] = 0
        if stops_at_longest and _match_word(word_edges, is_word, characters, word_start, word_end) >= 0:
            continue
        last_index = (
            find_boundaries(hyphenator, characters[word_start:word_end], text, levels, boundaries) - 1
        )
        max_length = min(max_subword_size, word_end - word_start - 1)
        matched_index = max_end_index = 0  # `matched_index` is the boundary at which the latest subword ends
        for start_index in range(last_index):
            offset = boundaries[start_index]
            if boundaries[last_index] - offset <= max_length:  # after leading non-letters it is out of order
                max_end_index = last_index
            while max_end_index < last_index and boundaries[max_end_index + 1] - offset <= max_length:
                max_end_index += 1
            if no_overlapping_matches and start_index < matched_index:
                continue
            min_end_index = max(matched_index, start_index) if no_sub_matches else start_index
            for end_index in range(max_end_index, min_end_index, -1):
                start, end = word_start + offset, word_start + boundaries[end_index]
                if end - start < min_length:
                    break
                if end - start > max_length:
                    continue
                if not accepts_any_run:
                    end = _match_word(word_edges, is_word, characters, start, end)
                if end >= 0:
                    span_count = append_span(spans, span_count, start, end)
                    counts[word] += 1
                    matched_index = end_index
                    if stops_at_longest:
                        break
    return span_count
