"""The nGram and edgeNGram tokenizers."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.tokenizers.pattern import pattern
from lucenepy.errors import ConfigError, LimitError
from lucenepy.registry import Range, tokenizer
from lucenepy.util.arrays import Int32Array, Int64Array
from lucenepy.util.jit import kernel

MAX_GRAMS = 2**28

type GramSize = Annotated[int, Range(1, 2**30)]


@tokenizer("nGram", batch=True)
def ngram(
    *, min_gram_size: GramSize = 1, max_gram_size: GramSize = 2, word_pattern: str | None = None
) -> Callable[[TextBatch], TokenBatch]:
    """Emit every substring of `minGramSize` to `maxGramSize` characters, including spaces and punctuation.

    With `wordPattern`, a Java regex, emit only the substrings of its matches.
    """
    return _create_tokenizer(min_gram_size, max_gram_size, word_pattern, edge_only=False)


@tokenizer("edgeNGram", batch=True)
def edge_ngram(
    *, min_gram_size: GramSize = 1, max_gram_size: GramSize = 1, word_pattern: str | None = None
) -> Callable[[TextBatch], TokenBatch]:
    """Emit every prefix of the text that has `minGramSize` to `maxGramSize` characters.

    With `wordPattern`, a Java regex, emit the prefixes of each of its matches instead.
    """
    return _create_tokenizer(min_gram_size, max_gram_size, word_pattern, edge_only=True)


def _create_tokenizer(
    min_size: int, max_size: int, word_pattern: str | None, edge_only: bool
) -> Callable[[TextBatch], TokenBatch]:
    if min_size > max_size:
        raise ConfigError(f"minGramSize {min_size} is greater than maxGramSize {max_size}")
    find_words = None if word_pattern is None else pattern(pattern=word_pattern, group=0)

    def tokenize(text: TextBatch) -> TokenBatch:
        words = find_words(text) if find_words else None
        lengths = np.diff(text.starts) - 1 if words is None else (words.ends - words.starts).astype(np.int64)
        size_counts = np.maximum(np.minimum(lengths, max_size) - min_size + 1, 0)
        counts = (
            size_counts
            if edge_only
            else size_counts * (lengths - min_size + 1) - size_counts * (size_counts - 1) // 2
        )
        doc_starts = np.append(0, counts.cumsum())
        if doc_starts[-1] > MAX_GRAMS:
            raise LimitError(f"the text has {doc_starts[-1]:,} n-grams, and the limit is {MAX_GRAMS:,}")
        starts, ends = np.empty((2, doc_starts[-1]), np.int32)
        _fill_spans(lengths, doc_starts, min_size, max_size, starts, ends)
        if words is not None:  # so far, each word has stood for a text
            offsets = words.starts.repeat(counts)
            starts, ends, doc_starts = starts + offsets, ends + offsets, doc_starts[words.doc_starts]
        return TokenBatch.from_spans(text, starts, ends, doc_starts)

    return tokenize


@kernel
def _fill_spans(
    lengths: Int64Array,
    doc_starts: Int64Array,
    min_size: int,
    max_size: int,
    starts: Int32Array,
    ends: Int32Array,
) -> None:
    """Fill the rows of each text with its first n-grams, ordered by start and then by length."""
    for doc in range(len(lengths)):
        start, size = 0, min_size
        for row in range(doc_starts[doc], doc_starts[doc + 1]):
            starts[row], ends[row] = start, start + size
            size += 1
            if size > max_size or start + size > lengths[doc]:
                start, size = start + 1, min_size
