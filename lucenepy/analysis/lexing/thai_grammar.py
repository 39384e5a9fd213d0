"""The words of the JDK's Thai break iterator, before runs of Thai letters are split by a dictionary."""

import functools

import numpy as np

from lucenepy.analysis.lexing.scanner import Scanner
from lucenepy.analysis.unicode.tables import build_class_table, load_table
from lucenepy.automata.regexp import compile_regexp
from lucenepy.util.arrays import UInt8Array

PRICE_PREFIXES = "$£¤¥€฿#."

# The characters of each class, which the pattern names by a letter. `l`, `d` and `m` are letters, digits
# and marks.
_CHARACTERS_BY_CLASS = {
    "m": "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff",
    "h": "-‐‑‒–—―",
    "q": "\"'",
    "c": ",",
    "p": PRICE_PREFIXES,
    "f": ".",
    "s": "%&¢‰",
    "x": "ๅๆ",
    "a": "ฯ",
    "o": "ล",
    "v": "ー",
}
_RANGES_BY_CLASS = {
    "t": [(0x0E01, 0x0E3A), (0x0E40, 0x0E4E)],
    "i": [(0x3005, 0x3005), (0x4E00, 0x9FA5), (0xF900, 0xFA2D)],
    "k": [(0x30A1, 0x30FA), (0x30FD, 0x30FE)],
    "g": [(0x3041, 0x3094), (0x309D, 0x309E)],
}
_WORD, _NUMBER = "(lm*)+([hqf](lm*)+)*", "(dm*)+([qcf](dm*)+)*"
_ALPHANUMERIC = f"{_NUMBER}({_WORD}{_NUMBER})*(s|{_WORD})?"
_PATTERN = f"[to]+|aoa|[ax]|i+|[kv]+|[gv]+|{_WORD}({_ALPHANUMERIC})?|[pf]?{_ALPHANUMERIC}"


@functools.cache
def create_thai_scanner() -> Scanner:
    """Return a scanner whose tokens include prices, which begin with one of PRICE_PREFIXES."""
    dfa = compile_regexp(_PATTERN)
    columns = dfa.boundaries.searchsorted(np.arange(128), "right") - 1
    types = ["word" if accepts else None for accepts in dfa.accept]
    return Scanner(_build_classes(), dfa.table[:, columns].tolist(), types, 1 << 20)


def _build_classes() -> UInt8Array:
    """Return the ASCII code of each code point's class letter, or 0."""
    categories = load_table("java_categories")
    letter_categories = ("lower_case_letters", "upper_case_letters", "caseless_letters_and_marks")
    ranges_by_class = {
        "l": [span for name in letter_categories for span in categories[f"bmp_{name}"]],
        "d": categories["decimal_digits"],
        "m": categories["nonspacing_marks"],
        **_RANGES_BY_CLASS,
    }
    letters = np.array([0, *map(ord, ranges_by_class)], np.uint8)
    classes: UInt8Array = letters[build_class_table(ranges_by_class.values())]
    for letter, characters in _CHARACTERS_BY_CLASS.items():
        classes[list(map(ord, characters))] = ord(letter)
    return classes
