"""The DFA scanner of the standard tokenizer and the character-class tokenizers."""

import functools
import string
from collections.abc import Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray

from lucenepy.analysis.lexing.bitmaps import BITMAP_WIDTH, count_trailing_zeros, load_flag_bitmap
from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.text_batch import TextBatch
from lucenepy.analysis.token import type_id
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.config.parameters import Range
from lucenepy.util.arrays import Int32Array, Int64Array, UInt8Array, UInt32Array
from lucenepy.util.jit import kernel, subroutine

type TokenLength = Annotated[int, Range(1, 1 << 20)]

# Character class flags. Most tokens are runs of simple characters, which enter one DFA state and loop in it.
_SIMPLE = 1
_COMPLEX = 2  # starts another kind of token, or extends a simple run to an accepting state
_INFIX = 4  # may occur inside a token after a simple run, as an apostrophe does
_AFTER_INFIX = 8  # may continue a token after an infix character
_SINGLE = 16  # is a token by itself, as an ideograph is, unless an _AFTER_SINGLE character follows
_AFTER_SINGLE = 32
_ONE = np.uint64(1)


class Scanner:
    """Emits successive longest matches of a DFA as tokens, skipping characters that start no match.

    Args:
        classes: The column of `transitions` for each code point.
        transitions: The next state for each state and class. State 0 is initial, and -1 is dead.
        types: The token type of each accepting state, and None for other states.
        max_length: The maximum token length in UTF-16 code units; a longer match is split.
        allows_overflow: Whether a final surrogate pair may exceed `max_length` by one code unit.
    """

    def __init__(
        self,
        classes: UInt8Array,
        transitions: Sequence[Sequence[int]],
        types: Sequence[str | None],
        max_length: int,
        allows_overflow: bool = False,
    ) -> None:
        table = _build_table(np.array(transitions), types)
        self._has_types = any(name not in (None, "word") for name in types)
        width = np.uint64(table.shape[1])
        word_state = np.uint64(table[1, classes[ord("a")]])
        flags = _compute_class_flags(table, int(word_state // width))
        letters_are_simple = all(flags[classes[ord(letter)]] & _SIMPLE for letter in string.ascii_letters)
        self._max_simple_length = max_length if letters_are_simple else 0
        self._scan_tokens = functools.partial(
            _scan_tokens, classes, flags, table.ravel(), width, word_state, max_length, allows_overflow
        )

    @classmethod
    def from_character_class(cls, members: UInt8Array, max_length: int) -> Self:
        """Create a scanner for runs of the code points whose entry in `members` is 1."""
        return cls(members, [[-1, 1], [-1, 1]], [None, "word"], max_length, allows_overflow=True)

    def is_single_token(self, text: str) -> bool:
        """A conservative fast check: if true, `text` is exactly one token."""
        return len(text) <= self._max_simple_length and text.isascii() and text.isalpha()

    def __call__(self, text: TextBatch) -> TokenBatch:
        starts, ends, types, doc_starts = self.find_spans(text)
        columns = {"types": types} if self._has_types else {}
        return TokenBatch.from_spans(text, starts, ends, doc_starts, **columns)

    def find_spans(self, text: TextBatch) -> tuple[Int32Array, Int32Array, NDArray[np.uint16], Int64Array]:
        """Return the tokens' `starts`, `ends`, `types` and `doc_starts`, without interning their terms."""
        doc_starts = np.zeros(len(text) + 1, np.int64)
        # Allocating for the worst case is free, since pages that are never written are never committed.
        starts, ends = np.empty(len(text.code_points), np.int32), np.empty(len(text.code_points), np.int32)
        types = np.empty(len(text.code_points), np.uint16)
        count = self._scan_tokens(text.code_points, text.starts, starts, ends, types, doc_starts)
        return starts[:count], ends[:count], types[:count], doc_starts


def _build_table(transitions: Int64Array, types: Sequence[str | None]) -> UInt32Array:
    """Return the transition table with states as row offsets, and a last column of token type id plus 1.

    Row 0 is the dead state, and row 1 is the initial state.
    """
    table = np.zeros((len(transitions) + 1, transitions.shape[1] + 1), np.uint32)
    table[1:, :-1] = (transitions + 1) * table.shape[1]
    table[1:, -1] = [0 if name is None else type_id(name) + 1 for name in types]
    return table


def _compute_class_flags(table: UInt32Array, word_row: int) -> UInt8Array:
    """Return the flags of each character class. `word_row` is the state after an ASCII letter."""
    rows, accepts = table[:, :-1] // table.shape[1], table[:, -1] > 0
    at_start, after_word = rows[1], rows[word_row]
    is_simple = (at_start == word_row) & (after_word == word_row) & accepts[word_row]
    is_complex = ~is_simple & ((at_start > 0) | accepts[after_word])
    is_infix = ~is_simple & ~is_complex & (after_word > 0)
    follows_infix = rows[after_word[is_infix]].any(axis=0)
    is_single = is_complex & accepts[at_start] & (rows[at_start].diagonal() == 0)
    follows_single = rows[at_start[is_single]].any(axis=0)
    masks = is_simple, is_complex, is_infix, follows_infix, is_single, follows_single
    flags: UInt8Array = np.packbits(masks, axis=0, bitorder="little")[0]
    return flags


@kernel
def _scan_tokens(
    classes: UInt8Array,
    class_flags: UInt8Array,
    table: UInt32Array,
    width: np.uint64,
    word_state: np.uint64,
    max_length: int,
    allows_overflow: bool,
    characters: CodePoints,
    text_starts: Int64Array,
    starts: Int32Array,
    ends: Int32Array,
    types: NDArray[np.uint16],
    doc_starts: Int64Array,
) -> int:
    """Write the tokens to `starts`, `ends`, `types` and `doc_starts`, and return their number.

    Running the DFA costs one or two branch mispredictions per word. Runs of simple characters are therefore
    extracted from the bitmap of a window, up to the first character that requires the DFA.
    """
    flags = np.empty(len(characters) + BITMAP_WIDTH, np.uint8)
    for index in range(len(characters)):
        flags[index] = class_flags[classes[characters[index]]]
    window_size = BITMAP_WIDTH - 1 if max_length > 2 * BITMAP_WIDTH else max_length >> 1
    word_type = table[word_state + width - _ONE] - 1
    count = 0
    for doc in range(len(text_starts) - 1):
        base = start = text_starts[doc]
        text_end = text_starts[doc + 1] - 1
        while start < text_end:
            simple_bits = load_flag_bitmap(flags, start, _SIMPLE)
            infix_bits = (
                simple_bits << _ONE
                & load_flag_bitmap(flags, start, _INFIX)
                & load_flag_bitmap(flags, start, _AFTER_INFIX) >> _ONE
            )
            end_bit = _ONE << np.uint64(window_size if start + window_size < text_end else text_end - start)
            stop_bits = load_flag_bitmap(flags, start, _COMPLEX) | infix_bits | end_bit
            prefix_mask = ~stop_bits & (stop_bits - _ONE)
            run_starts, run_ends = (
                simple_bits & ~(simple_bits << _ONE),
                ~simple_bits & simple_bits << _ONE & prefix_mask,
            )
            while run_ends:
                row = np.uint64(count)
                starts[row] = start - base + count_trailing_zeros(run_starts)
                ends[row] = start - base + count_trailing_zeros(run_ends)
                types[row] = word_type
                count += 1
                run_starts &= run_starts - _ONE
                run_ends &= run_ends - _ONE
            advance = count_trailing_zeros(run_starts | stop_bits)
            start += advance
            if advance and prefix_mask + _ONE == end_bit:
                continue
            scan_limit = text_end  # lowered to `max_length` code units only if a match may be too long
            while start < text_end:
                if (
                    flags[np.uint64(start)] & _SINGLE
                    and not flags[np.uint64(start + 1)] & _AFTER_SINGLE
                    and max_length > 1
                ):
                    row = np.uint64(count)
                    state = np.uint64(table[width + classes[characters[np.uint64(start)]]])
                    starts[row], ends[row] = start - base, start + 1 - base
                    types[row] = table[state + width - _ONE] - 1
                    count += 1
                    start += 1
                    continue
                state, end, token_type = width, start, np.uint32(0)
                for index in range(
                    start, start + max_length if start + max_length < scan_limit else scan_limit
                ):
                    state = np.uint64(table[state + classes[characters[np.uint64(index)]]])
                    if state == 0:
                        break
                    if table[state + width - _ONE]:
                        end, token_type = index + 1, table[state + width - _ONE]
                if 2 * (end - start) > max_length:
                    scan_limit = _truncate_span(characters, start, end, max_length, allows_overflow)
                    if scan_limit < end:
                        continue
                starts[count], ends[count], types[count] = start - base, end - base, token_type - 1
                count += end > start
                start, scan_limit = end if end > start else start + 1, text_end
                if not flags[np.uint64(start)] & _COMPLEX:
                    break
        doc_starts[doc + 1] = count
    return count


@subroutine
def _truncate_span(
    characters: CodePoints, start: int, end: int, unit_count: int, allows_overflow: bool
) -> int:
    """Return the end of the span `start:end` after truncation to `unit_count` UTF-16 code units."""
    while start < end and unit_count > 0:
        unit_count -= 2 if characters[start] > 0xFFFF else 1
        start += unit_count >= 0 or allows_overflow
    return start
