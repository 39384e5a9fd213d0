"""The standard tokenizer fused with `cjkBigram`, so that single ideographs are never interned.

`lowercase` and `cjkWidth` map each character separately, so they can run after the bigrams are formed. The
exception is a half-width voiced sound mark, which `cjkWidth` composes with the preceding katakana.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.lexing.scanner import Scanner
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.registry import ConfiguredComponent
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array
from lucenepy.util.jit import kernel

CJK_TYPES = "<IDEOGRAPHIC>", "<HIRAGANA>", "<KATAKANA>", "<HANGUL>"

_COMMUTING_FILTERS = "cjkWidth", "lowercase"
_VOICED_SOUND_MARKS = "\uff9e\uff9f"


def find_fusible_bigram_filter(
    tokenizer: ConfiguredComponent, filters: Sequence[ConfiguredComponent]
) -> int | None:
    """Return the index in `filters` of a `cjkBigram` that `BigramTokenizer` can replace, or None."""
    # These names are reserved, so the components are the built-in ones.
    for index, entry in enumerate(filters if tokenizer.component.name == "standard" else ()):
        if entry.component.name not in _COMMUTING_FILTERS:
            return index if entry.component.name == "cjkBigram" and not entry.arguments else None
    return None


class BigramTokenizer:
    """Emits the tokens of `scanner` and `cjkBigram`. The filters between the two must run afterwards.

    Args:
        scanner: The standard tokenizer.
        unfused_steps: The filters up to `cjkBigram`, which run on a batch that has a voiced sound mark.
            Those before it are idempotent.
    """

    def __init__(self, scanner: Scanner, unfused_steps: Sequence[Callable[[TokenBatch], TokenBatch]]) -> None:
        self._scanner = scanner
        self._unfused_steps = unfused_steps
        self._is_cjk_type = np.zeros(2**16, np.bool_)
        self._is_cjk_type[list(map(type_id, CJK_TYPES))] = True

    def __call__(self, text: TextBatch) -> TokenBatch:
        if any(mark in string for string in text.strings for mark in _VOICED_SOUND_MARKS):
            batch = self._scanner(text)
            for step in self._unfused_steps:
                batch = step(batch)
            return batch
        starts, ends, types, doc_starts = self._scanner.find_spans(text)
        capacity = int(text.starts[-1])
        output_starts, output_ends = np.empty(capacity, np.int32), np.empty(capacity, np.int32)
        output_types = np.empty(capacity, np.uint16)
        count = _split_into_bigrams(
            self._is_cjk_type, type_id("<SINGLE>"), type_id("<DOUBLE>"),
            starts, ends, types, doc_starts, output_starts, output_ends, output_types,
        )  # fmt: skip
        return TokenBatch.from_spans(
            text, output_starts[:count], output_ends[:count], doc_starts, types=output_types[:count]
        )


@kernel
def _split_into_bigrams(
    is_cjk_type: BoolArray,
    unigram_type: int,
    bigram_type: int,
    starts: Int32Array,
    ends: Int32Array,
    types: NDArray[np.uint16],
    doc_starts: Int64Array,
    output_starts: Int32Array,
    output_ends: Int32Array,
    output_types: NDArray[np.uint16],
) -> int:
    """Write the output tokens, update `doc_starts`, and return their number.

    Each token is copied. If it continues a run of CJK characters, it is extended backwards to a bigram, and
    overwrites the run's first character, which was written as a unigram.
    """
    count = first_row = 0
    for doc in range(1, len(doc_starts)):
        run_end, is_unigram = -1, False
        for index in range(first_row, doc_starts[doc]):
            row = np.uint64(index)
            start, is_cjk = int(starts[row]), is_cjk_type[types[row]]
            end = start + 1 if is_cjk else int(ends[row])
            while True:
                is_bigram = is_cjk & (start == run_end)
                count -= is_bigram & is_unigram
                output_row = np.uint64(count)
                output_starts[output_row], output_ends[output_row] = start - is_bigram, end
                output_types[output_row] = (
                    (bigram_type if is_bigram else unigram_type) if is_cjk else np.int64(types[row])
                )
                count += 1
                run_end, is_unigram = end if is_cjk else -1, not is_bigram
                if end == ends[row]:
                    break
                start, end = end, end + 1
        first_row, doc_starts[doc] = doc_starts[doc], count
    return count
