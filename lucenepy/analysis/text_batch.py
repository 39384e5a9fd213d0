"""The input texts of a tokenizer, and the correction of their offsets to the original texts."""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lucenepy.analysis.speech_spans import SpeechSpans
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.errors import LimitError
from lucenepy.util.arrays import Int32Array, Int64Array

MAX_BATCH_LENGTH = 2**31 - 1

_LARGE_BATCH_LENGTH = 1 << 24
_SURROGATE = re.compile("[\ud800-\udfff]")

# Freeing a large block raises glibc's M_MMAP_THRESHOLD (see mallopt(3)). Otherwise each batch's arrays are
# unmapped when freed, and the page faults of the next batch take a quarter of the analysis time.
np.empty(31 << 20, np.uint8)


class CharFilterOutput(NamedTuple):
    """A char filter's output. Adding `shifts[i]` maps an offset from `offsets[i]` on to its input."""

    text: str
    offsets: Sequence[int] | Int32Array | Int64Array = ()
    shifts: Sequence[int] | Int32Array | Int64Array = ()


def to_char_filter_output(
    text: str, result: CharFilterOutput | str | Iterable[tuple[int, int, str]]
) -> CharFilterOutput:
    """Convert `result`, which a char filter returned for `text`, to an output with offset corrections."""
    if isinstance(result, CharFilterOutput):
        return result
    if isinstance(result, str):
        if len(result) != len(text):
            raise ValueError(
                f"the char filter changed the length from {len(text)} to {len(result)}; "
                "to do so it must return (start, end, replacement) edits"
            )
        return CharFilterOutput(result)
    fragments: list[str] = []
    offsets: list[int] = []
    shifts: list[int] = []
    previous_end = shift = 0
    for start, end, replacement in result:
        if not previous_end <= start <= end <= len(text):
            raise ValueError(f"the edit {start}..{end} overlaps an earlier one or is not inside the text")
        fragments += text[previous_end:start], replacement
        previous_end = end
        length_change = len(replacement) - (end - start)
        if length_change < 0:
            offsets.append(end - shift + length_change)
            shifts.append(shift - length_change)
        # Each extra character maps to the last replaced character, or to the offset of an insertion.
        for extra_index in range(length_change):
            offsets.append(end - shift + extra_index + (start == end))
            shifts.append(shift - extra_index - 1)
        shift -= length_change
    return CharFilterOutput("".join(fragments) + text[previous_end:], offsets, shifts)


def replace_lone_surrogates(text: str) -> str:
    """Replace lone surrogates by U+FFFD, as Lucene does when it indexes a term."""
    return _SURROGATE.sub("\ufffd", text)


class TextBatch:
    """The texts that a batch tokenizer receives, after char filters. `len()` is their number.

    Text `i` is `strings[i]`, and also `code_points[starts[i]:starts[i + 1] - 1]`. A newline follows each
    text in `code_points`, so a kernel may read one character past its end.

    Attributes:
        originals: The texts before char filters. The offsets of finished tokens refer to these.
        strings: The texts after char filters, with lone surrogates replaced by U+FFFD.
        starts: The offset of each text in `code_points`, followed by the total length.
        vocabulary: The mapping between terms and term ids.
        char_filter_outputs: For each char filter, its output for each text.
        speech_spans: The speech in `originals`, once the `dialogue` filter has run.
    """

    speech_spans: SpeechSpans | None = None

    def __init__(
        self,
        originals: Sequence[str],
        vocabulary: Vocabulary,
        char_filter_outputs: Sequence[Sequence[CharFilterOutput]] = (),
    ) -> None:
        self.originals = originals
        self.vocabulary = vocabulary
        self.char_filter_outputs = char_filter_outputs
        self.strings = (
            [output.text for output in char_filter_outputs[-1]] if char_filter_outputs else originals
        )
        bounds = np.arange(len(self.strings) + 1, dtype=np.int64)
        lengths = struct.pack(
            f"{len(self.strings)}q", *map(len, self.strings)
        )  # twice as fast as np.fromiter
        bounds[1:] += np.frombuffer(lengths, np.int64).cumsum()
        if bounds[-1] > MAX_BATCH_LENGTH:
            raise LimitError(
                f"the batch has {bounds[-1]:,} characters, more than the limit of {MAX_BATCH_LENGTH:,}"
            )
        self.starts: Int64Array = bounds
        try:
            self.code_points  # noqa: B018
        except UnicodeEncodeError:
            self.strings = [replace_lone_surrogates(text) for text in self.strings]

    @cached_property
    def code_points(self) -> CodePoints:
        """All texts as one read-only uint32 array, with a newline after each."""
        return np.frombuffer("\n".join([*self.strings, ""]).encode("utf-32-le"), np.uint32)

    def release_code_points(self) -> None:
        """Free the `code_points` of a large batch. They are recomputed on the next access."""
        if self.starts[-1] > _LARGE_BATCH_LENGTH:
            vars(self).pop("code_points", None)

    def __len__(self) -> int:
        return len(self.strings)

    def correct_offsets(self, offsets: Int32Array, doc_starts: Int64Array) -> Int32Array:
        """Map `offsets` in `strings` to offsets in `originals`.

        The offsets of text `d` are `offsets[doc_starts[d]:doc_starts[d + 1]]`.
        """
        if not self._corrections:
            return offsets
        text_bases = (np.arange(len(self)) << 32).repeat(np.diff(doc_starts))
        for keys, shifts in self._corrections:
            offsets = offsets + shifts[keys.searchsorted(text_bases + offsets, "right") - 1]
        return offsets

    @cached_property
    def _corrections(self) -> list[tuple[Int64Array, Int32Array]]:
        """For each char filter in reverse order, the sorted keys `(text << 32) + offset` and their shifts."""
        corrections = []
        for outputs in reversed(self.char_filter_outputs):
            counts = [len(output.offsets) for output in outputs]
            if any(counts):
                changed_outputs = [output for output in outputs if len(output.offsets)]
                bases = np.arange(len(outputs)) << 32
                start_indices = np.cumsum(counts) - counts
                keys = bases.repeat(counts) + np.concatenate([output.offsets for output in changed_outputs])
                shifts = np.concatenate([output.shifts for output in changed_outputs]).astype(np.int32)
                corrections.append(
                    (np.insert(keys, start_indices, bases - 2**31), np.insert(shifts, start_indices, 0))
                )
        return corrections
