"""Case conversion with the semantics of Java's `Character.toLowerCase` and `toUpperCase`."""

import functools
import re

import numpy as np

from lucenepy.analysis.unicode.tables import load_table
from lucenepy.util.arrays import UInt32Array

# Latin, Greek and Cyrillic except İ and Σ: here `str.lower` agrees with Java and is faster than a table.
_is_lowercased_as_in_java = re.compile("[\0-\u012f\u0131-\u03a2\u03a4-\u052f’]*").fullmatch
# Approximates the words of Java's BreakIterator: letters and digits, with single joiners between letters.
_WORD_PATTERN = r"""(?:[^\W_][\u0300-\u036f]*|(?<=[^\W\d_])[-_.'"](?=[^\W\d_]))+"""


def to_lower_case(text: str) -> str:
    """Lowercase each code point independently: İ becomes i, and a final Σ becomes σ."""
    return (
        text.lower()
        if text.isascii() or _is_lowercased_as_in_java(text)
        else text.translate(_load_case_table("java_characters", "lower_case"))
    )


def to_upper_case(text: str) -> str:
    """Uppercase each code point independently: ß stays ß."""
    return (
        text.upper() if text.isascii() else text.translate(_load_case_table("java_categories", "upper_case"))
    )


@functools.cache
def _load_case_table(table_name: str, key: str) -> dict[int, int]:
    runs = load_table(table_name)[key]
    return {
        code_point: code_point + shift
        for first, last, step, shift in runs
        for code_point in range(first, last + 1, step)
    }


def to_bmp_lower_case(characters: UInt32Array) -> UInt32Array:
    """Lowercase an array of code points. Those above U+FFFF become U+FFFF."""
    return _load_lower_case_array().take(characters, mode="clip")


@functools.cache
def _load_lower_case_array() -> UInt32Array:
    array = np.arange(0x10000, dtype=np.uint32)
    pairs = np.array(list(_load_case_table("java_characters", "lower_case").items()))
    upper, lower = pairs[pairs[:, 0] < len(array)].T
    array[upper] = lower
    return array


@functools.cache
def list_case_variants(letter: str) -> str:
    """Return the lower-case `letter` and the characters that `to_lower_case` maps to it."""
    code_point = ord(letter)
    return letter + "".join(
        chr(upper)
        for upper, lower in _load_case_table("java_characters", "lower_case").items()
        if lower == code_point
    )


def to_full_lower_case(text: str) -> str:
    """Lowercase as Java's `String.toLowerCase`: İ becomes i and U+0307, and a final Σ becomes ς."""
    if text.isascii():
        return text.lower()
    if "Σ" in text:
        text = re.sub(_WORD_PATTERN, _replace_final_sigma, text)
    return to_lower_case(text.replace("İ", "i\u0307"))


def _replace_final_sigma(word: re.Match[str]) -> str:
    """Replace a Σ that is the last cased letter of `word`, but not the first."""
    stem, sigma, rest = word[0].rpartition("Σ")
    is_final = sigma and stem.lower() != stem.upper() and rest.lower() == rest.upper()
    return f"{stem}ς{rest}" if is_final else word[0]
