"""Splits terms into subwords, such as PowerShot500 into Power, Shot and 500."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from lucenepy.analysis.terms.packed_terms import CodePoints
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.analysis.unicode.tables import build_class_table, load_table
from lucenepy.registry import RuleError, Words
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array, UInt8Array
from lucenepy.util.jit import kernel, leaf

type Flag = bool | Literal[0, 1]  # Lucene accepts only 0 and 1

# The type flags of a part, which are those of its first character.
WORD, NUMBER = 1, 2
ANY_TYPE = WORD | NUMBER
# A term's split mode: unchanged, a single part between delimiters, or any other sequence of parts.
UNSPLIT, TRIMMED, COMPOUND = range(3)

_CLASS_NAMES = ["SUBWORD_DELIM", "LOWER", "UPPER", "ALPHA", "DIGIT", "ALPHANUM"]
_DELIMITER, _LOWER, _UPPER, _ALPHA, _DIGIT, _ALPHANUM = range(len(_CLASS_NAMES))
_PART_TYPES = np.array([0, WORD, WORD, WORD, NUMBER, WORD | NUMBER], np.uint8)

_APOSTROPHE, _LOWERCASE_S, _UPPERCASE_S = map(ord, "'sS")
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))")
_CONTROL_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}


class Subwords(NamedTuple):
    """The parts of a batch's tokens. `parts[bounds[row] : bounds[row + 1]]` has (start, end, type) rows."""

    split_modes: UInt8Array
    bounds: Int64Array
    parts: Int32Array


class OutputOptions(NamedTuple):
    """`generated_types` and `catenated_types` are masks of the part types to emit alone and in runs."""

    generated_types: int
    catenated_types: int
    catenate_all: bool
    preserve_original: bool


@dataclass(kw_only=True)
class WordDelimiterFilter:
    """The parameters and the splitting that `wordDelimiter` and `wordDelimiterGraph` share."""

    generate_word_parts: Flag = True
    generate_number_parts: Flag = True
    catenate_words: Flag = False
    catenate_numbers: Flag = False
    catenate_all: Flag = False
    split_on_case_change: Flag = True
    split_on_numerics: Flag = True
    preserve_original: Flag = False
    stem_english_possessive: Flag = True
    protected: Words = ()
    types: Words = ()

    def __post_init__(self) -> None:
        split_flags = self.split_on_case_change, self.split_on_numerics, self.stem_english_possessive
        self._finder = SubwordFinder(self.types, *map(bool, split_flags))
        self._options = OutputOptions(
            WORD * self.generate_word_parts | NUMBER * self.generate_number_parts,
            WORD * self.catenate_words | NUMBER * self.catenate_numbers,
            bool(self.catenate_all),
            bool(self.preserve_original),
        )
        # A part occurs in at most three tokens: alone, in a run of its type, and in the catenation of all.
        self._max_copies = 1 + bool(self._options.catenated_types) + self._options.catenate_all
        self._is_protected = frozenset(self.protected).__contains__

    def _find_subwords(self, batch: TokenBatch, is_ignored: BoolArray) -> Subwords:
        is_protected = batch.map_terms(self._is_protected, np.bool_) if self.protected else False
        return self._finder(batch, is_ignored | is_protected)

    def _allocate_term_buffer(self, parts: Int32Array) -> CodePoints:
        return np.empty(self._max_copies * int((parts[:, 1] - parts[:, 0]).sum()), np.uint32)


class SubwordFinder:
    """Splits terms at delimiters, and optionally at lower-to-upper and letter-digit transitions."""

    def __init__(
        self, types: Sequence[str], split_on_case_change: bool, split_on_numerics: bool, stem_possessive: bool
    ) -> None:
        self._classes = _load_character_classes().copy()
        if not types:  # Lucene's default table classifies these Latin-1 characters differently
            self._classes[list(map(ord, "ªº²³¹¼½¾"))] = [_LOWER] * 2 + [_DELIMITER] * 6
        for character, name in map(_parse_type_rule, types):
            self._classes[ord(character)] = _CLASS_NAMES.index(name)
        self._breaks = np.zeros((len(_CLASS_NAMES), len(_CLASS_NAMES)), np.bool_)
        self._breaks[:, _DELIMITER] = True
        self._breaks[_LOWER, _UPPER] = split_on_case_change
        self._breaks[_LOWER:_DIGIT, _DIGIT] = self._breaks[_DIGIT, _LOWER:_DIGIT] = split_on_numerics
        self._stem_possessive = stem_possessive

    def __call__(self, batch: TokenBatch, is_protected: BoolArray) -> Subwords:
        characters, term_offsets = batch.vocabulary.code_points, batch.vocabulary.offsets
        split_modes, bounds = np.empty(len(batch), np.uint8), np.empty(len(batch) + 1, np.int64)
        parts = np.empty((len(batch), 3), np.int32)
        while True:
            rules = self._classes, self._breaks, self._stem_possessive
            part_count = _split_terms(
                batch.term_ids, is_protected, characters, term_offsets, *rules, split_modes, bounds, parts
            )
            if part_count <= len(parts):
                return Subwords(split_modes, bounds, parts[: bounds[-1]])
            parts = np.empty((bounds[-1], 3), np.int32)


@kernel
def _split_terms(
    term_ids: Int32Array,
    is_protected: BoolArray,
    characters: CodePoints,
    term_offsets: Int64Array,
    classes: UInt8Array,
    breaks: BoolArray,
    stem_possessive: bool,
    split_modes: UInt8Array,
    bounds: Int64Array,
    parts: Int32Array,
) -> int:
    """Fill `split_modes`, `bounds` and as many `parts` as fit. Return the number of parts required."""
    is_unsplit_term = np.zeros(len(term_offsets), np.bool_)
    count = bounds[0] = 0
    for row in range(len(term_ids)):
        split_modes[row], bounds[row + 1] = UNSPLIT, count
        if is_unsplit_term[term_ids[row]] or is_protected[row]:
            continue
        term_start, term_end = term_offsets[term_ids[row]], term_offsets[term_ids[row] + 1]
        trimmed_end = term_end
        while trimmed_end > term_start and classes[characters[trimmed_end - 1]] == _DELIMITER:
            trimmed_end -= 1
        word_end = trimmed_end - 2 * (
            stem_possessive and _is_possessive(characters, classes, term_start, trimmed_end - 2, trimmed_end)
        )
        split_modes[row] = COMPOUND
        index = term_start
        while index < trimmed_end:
            start, index = index, index + 1
            if classes[characters[start]] == _DELIMITER:
                continue
            while (
                index < trimmed_end and not breaks[classes[characters[index - 1]], classes[characters[index]]]
            ):
                index += 1
            if start == term_start and index == term_end:
                split_modes[row], is_unsplit_term[term_ids[row]] = UNSPLIT, True
                break
            if count == bounds[row] and index == word_end:
                split_modes[row] = TRIMMED
            if count < len(parts):
                parts[count, 0], parts[count, 1] = start - term_start, index - term_start
                parts[count, 2] = _PART_TYPES[classes[characters[start]]]
            count += 1
            index += 2 * (
                stem_possessive and _is_possessive(characters, classes, term_start, index, trimmed_end)
            )
        bounds[row + 1] = count
    return count


@leaf
def concatenate_parts(
    characters: CodePoints,
    term_start: int,
    parts: Int32Array,
    selection: tuple[int, int, int],
    buffer: CodePoints,
    buffer_end: int,
) -> int:
    """Append parts of the term at `term_start` to `buffer`, and return the new `buffer_end`.

    `selection` has the first part, the last part and the mask of the part types to append.
    """
    first_part, last_part, type_mask = selection
    for part in range(first_part, last_part + 1):
        if parts[part, 2] & type_mask:
            for index in range(term_start + parts[part, 0], term_start + parts[part, 1]):
                buffer[buffer_end] = characters[index]
                buffer_end += 1
    return buffer_end


@leaf
def _is_possessive(
    characters: CodePoints, classes: UInt8Array, term_start: int, index: int, trimmed_end: int
) -> bool:
    """Return whether an 's at `index` follows a letter and ends a word."""
    return bool(
        term_start < index <= trimmed_end - 2
        and characters[index] == _APOSTROPHE
        and (characters[index + 1] == _LOWERCASE_S or characters[index + 1] == _UPPERCASE_S)
        and _PART_TYPES[classes[characters[index - 1]]] & WORD
        and (index + 2 == trimmed_end or classes[characters[index + 2]] == _DELIMITER)
    )


def _parse_type_rule(rule: str) -> tuple[str, str]:
    escaped_character, _, name = map(str.strip, rule.rpartition("=>"))
    character = _ESCAPE.sub(_decode_escape, escaped_character)
    if len(character) != 1 or character > "\uffff" or name not in _CLASS_NAMES:
        expected = f"one character up to U+FFFF, => and one of {', '.join(_CLASS_NAMES)}"
        raise RuleError(rule, f"must be {expected}")
    return character, name


def _decode_escape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else _CONTROL_ESCAPES.get(match[2], match[2])


@functools.cache
def _load_character_classes() -> UInt8Array:
    """Return each code point's class. Lucene treats surrogates, so all beyond U+FFFF, as ALPHANUM."""
    names = "lower_case_letters", "upper_case_letters", "caseless_letters_and_marks", "numbers"
    return build_class_table(
        [*(load_table("java_categories")[f"bmp_{name}"] for name in names), [(0x10000, 0x10FFFF)]]
    )
