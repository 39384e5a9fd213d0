"""The pathHierarchy tokenizer."""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from lucenepy.analysis.filter_support.java_values import validate_character
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.errors import LimitError
from lucenepy.registry import Range, tokenizer
from lucenepy.util.arrays import Int32Array, Int64Array
from lucenepy.util.jit import kernel

# The total length of the tokens is quadratic in the number of delimiters, so it needs a limit.
MAX_PATH_CHARACTERS = 2**26


@tokenizer("pathHierarchy", batch=True)
def path_hierarchy(
    *,
    delimiter: str = "/",
    replace: str | None = None,
    reverse: bool = False,
    skip: Annotated[int, Range(0, 2**31 - 1)] = 0,
) -> Callable[[TextBatch], TokenBatch]:
    """Emit a path and each of its ancestors: `/a`, `/a/b`, `/a/b/c`.

    `reverse` emits suffixes instead, as for domain names. `skip` drops that many leading segments, or
    trailing ones with `reverse`. `replace` is substituted for each `delimiter`.
    """
    validate_character("delimiter", delimiter)
    if replace is not None:
        validate_character("replace", replace)

    def tokenize(text: TextBatch) -> TokenBatch:
        characters = text.code_points
        is_delimiter = characters == ord(delimiter)
        delimiters = np.append(np.flatnonzero(is_delimiter), len(characters))
        starts, ends = np.empty((2, len(delimiters) + len(text)), np.int32)
        doc_starts = np.zeros(len(text) + 1, np.int64)
        # With `reverse`, a segment ends with its delimiter.
        total_length = _fill_spans(text.starts, delimiters + reverse, reverse, skip, doc_starts, starts, ends)
        if total_length > MAX_PATH_CHARACTERS:
            raise LimitError(
                f"the tokens of one path have {total_length:,} characters, "
                f"more than the limit of {MAX_PATH_CHARACTERS:,}"
            )
        if replace:
            characters = np.where(is_delimiter, np.uint32(ord(replace)), characters)
        starts, ends = starts[: doc_starts[-1]], ends[: doc_starts[-1]]
        term_ids = text.vocabulary.intern_spans(characters, starts, ends, text.starts, doc_starts)
        return TokenBatch.from_spans(text, starts, ends, doc_starts, term_ids=term_ids)

    return tokenize


@kernel
def _fill_spans(
    text_starts: Int64Array,
    boundaries: Int64Array,
    reverse: bool,
    skip: int,
    doc_starts: Int64Array,
    starts: Int32Array,
    ends: Int32Array,
) -> int:
    """Fill `doc_starts`, `starts` and `ends`. Return the largest total length of the tokens of one text.

    `boundaries` has the offsets at which segments start, and ends with one that is beyond all texts.
    """
    count = index = max_total_length = 0
    for doc in range(len(text_starts) - 1):
        text_start, text_end = text_starts[doc], text_starts[doc + 1] - 1
        while boundaries[index] <= text_start:
            index += 1
        first_index = index
        while boundaries[index] < text_end:
            index += 1
        token_count = index - first_index + (text_start < text_end) - skip
        total_length = 0
        for token in range(token_count):
            first_segment = token if reverse else skip
            last_segment = token_count - 1 if reverse else skip + token
            start = boundaries[first_index + first_segment - 1] if first_segment else text_start
            end = min(boundaries[first_index + last_segment], text_end)
            starts[count], ends[count] = start - text_start, end - text_start
            total_length += end - start
            count += 1
        doc_starts[doc + 1], max_total_length = count, max(max_total_length, total_length)
    return max_total_length
