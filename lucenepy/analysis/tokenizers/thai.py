"""The thai tokenizer. Lucene's uses the JDK's dictionary, which cannot be bundled, so this uses ICU's."""

import itertools
from collections.abc import Callable, Iterator
from typing import Annotated

import numpy as np

from lucenepy.analysis.icu.dictionary import split_by_dictionary
from lucenepy.analysis.lexing.thai_grammar import PRICE_PREFIXES, create_thai_scanner
from lucenepy.analysis.pipeline.offset_correction import create_text_batch
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import Range, Words, tokenizer
from lucenepy.util.arrays import Int32Array, Int64Array

_PRICE_PREFIXES = np.array(list(map(ord, PRICE_PREFIXES)))


@tokenizer("thai", batch=True)
def thai(
    *, dictionary: Words = (), buffer_size: Annotated[int, Range(1, 2**31 - 1)] = 1024
) -> Callable[[TextBatch], TokenBatch]:
    """Split Thai into words with ICU's dictionary. Lucene uses the JDK's, so some tokens differ.

    The longest word of `dictionary` that begins where a token does is kept whole. `bufferSize` has no effect.
    """
    scanner = create_thai_scanner()
    user_words = frozenset(dictionary)
    word_lengths = sorted({len(word) for word in user_words if word}, reverse=True)

    def merge_user_words(string: str, spans: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
        offset = 0
        for start, end in spans:
            while (start := max(start, offset)) < end:
                candidates = (string[start : start + length] for length in word_lengths)
                offset = start + len(next(filter(user_words.__contains__, candidates), string[start:end]))
                yield start, offset

    def tokenize(text: TextBatch) -> TokenBatch:
        # A separate batch keeps the unsplit runs out of the analyzer's vocabulary.
        runs = scanner(create_text_batch(text.strings))
        first_characters = text.code_points[runs.starts + text.starts[runs.doc_ids()]]
        is_word = ~np.isin(first_characters, _PRICE_PREFIXES)  # Lucene drops a price such as $5
        runs, first_characters = runs.select(is_word), first_characters[is_word]
        starts, ends, doc_starts = runs.starts, runs.ends, runs.doc_starts
        is_thai = (first_characters >> 7 == ord("ก") >> 7) & (first_characters != ord("ฯ"))
        if is_thai.any():
            rows, starts, ends = split_by_dictionary(text, starts, ends, doc_starts, is_thai)
            doc_starts = rows.searchsorted(doc_starts)
        if user_words:
            spans = zip(starts.tolist(), ends.tolist(), strict=True)
            starts, ends, doc_starts = _to_columns(
                [
                    list(merge_user_words(string, itertools.islice(spans, count)))
                    for string, count in zip(text.strings, np.diff(doc_starts).tolist(), strict=True)
                ]
            )
        return TokenBatch.from_spans(text, starts, ends, doc_starts)

    return tokenize


def _to_columns(spans_by_text: list[list[tuple[int, int]]]) -> tuple[Int32Array, Int32Array, Int64Array]:
    offsets = np.fromiter(
        itertools.chain.from_iterable(itertools.chain.from_iterable(spans_by_text)), np.int32
    )
    return offsets[::2].copy(), offsets[1::2].copy(), np.cumsum([0, *map(len, spans_by_text)])
