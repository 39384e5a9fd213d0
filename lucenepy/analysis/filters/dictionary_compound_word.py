"""Lucene's DictionaryCompoundWordTokenFilter."""

from lucenepy.analysis.compounds.subwords import Decompounder, Size, append_span, create_word_trie
from lucenepy.analysis.compounds.trie import NO_NODE, ROOT, Edges, find_child
from lucenepy.analysis.terms.packed_terms import CodePoints, PackedTerms
from lucenepy.registry import Words, column_filter
from lucenepy.util.arrays import BoolArray, Int64Array
from lucenepy.util.jit import kernel


@column_filter("dictionaryCompoundWord", per_token=True)
def dictionary_compound_word(
    *,
    dictionary: Words,
    min_word_size: Size = 5,
    min_subword_size: Size = 2,
    max_subword_size: Size = 15,
    only_longest_match: bool = True,
    only_longest_match_ignore_subwords: bool = True,
) -> Decompounder:
    """Add the words of `dictionary` that occur in a token, with its position and offsets.

    `onlyLongestMatch` keeps the longest word at each start. `onlyLongestMatchIgnoreSubwords` does so too, and
    resumes the search after that word.
    """
    edges, is_word = create_word_trie(dictionary)
    skips_matches = only_longest_match_ignore_subwords
    keeps_longest = only_longest_match or skips_matches

    def find_subwords(words: PackedTerms, spans: Int64Array, counts: Int64Array) -> int:
        return _find_subwords(
            *words,
            spans,
            counts,
            edges,
            is_word,
            min_subword_size,
            max_subword_size,
            keeps_longest,
            skips_matches,
        )

    return Decompounder(find_subwords, min_word_size)


@kernel
def _find_subwords(
    characters: CodePoints,
    starts: Int64Array,
    ends: Int64Array,
    spans: Int64Array,
    counts: Int64Array,
    edges: Edges,
    is_word: BoolArray,
    min_length: int,
    max_length: int,
    keeps_longest: bool,
    skips_matches: bool,
) -> int:
    span_count = 0
    for word in range(len(starts)):
        first_span, start = span_count, starts[word]
        while start < ends[word]:
            node, match_end = ROOT, 0
            for end in range(start + 1, min(start + max_length, ends[word]) + 1):
                node = find_child(edges, node, characters[end - 1])
                if node == NO_NODE:
                    break
                if is_word[node] and end - start >= min_length:
                    match_end = end
                    if not keeps_longest:
                        span_count = append_span(spans, span_count, start, end)
            if match_end and keeps_longest:
                span_count = append_span(spans, span_count, start, match_end)
            start = match_end if match_end and skips_matches else start + 1
        counts[word] = span_count - first_span
    return span_count
