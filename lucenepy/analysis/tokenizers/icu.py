"""Lucene's ICUTokenizer."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.icu.dictionary import split_by_dictionary
from lucenepy.analysis.icu.word_breaker import NEEDS_DICTIONARY, TOKEN_TYPES, find_words, load_break_tables
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import tokenizer


@tokenizer("icu", batch=True)
def icu(
    *, cjk_as_words: bool = True, myanmar_as_words: bool = True, rulefiles: str | None = None
) -> Callable[[TextBatch], TokenBatch]:
    """Split at Unicode word boundaries and at changes of script.

    Chinese, Japanese, Thai, Lao, Khmer and Myanmar are split with dictionaries. Without `cjkAsWords`, each
    ideograph is a token; without `myanmarAsWords`, each syllable is. `rulefiles` is not supported.
    """
    if rulefiles:
        raise ValueError(f"rulefiles ({rulefiles!r:.80}) is not supported; omit it to use the default rules")
    tables = load_break_tables(cjk_as_words, not myanmar_as_words)
    type_ids = np.array(list(map(type_id, TOKEN_TYPES)), np.uint16)

    def tokenize(text: TextBatch) -> TokenBatch:
        starts, ends, kinds, doc_starts = find_words(text, tables)
        if (mask := kinds >= NEEDS_DICTIONARY).any():
            rows, starts, ends = split_by_dictionary(text, starts, ends, doc_starts, mask)
            kinds, doc_starts = kinds[rows] % NEEDS_DICTIONARY, rows.searchsorted(doc_starts)
        return TokenBatch.from_spans(text, starts, ends, doc_starts, types=type_ids.take(kinds))

    return tokenize
