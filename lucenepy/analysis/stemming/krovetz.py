"""Robert Krovetz's stemmer (SIGIR 1993), which prefers the stems that a lexicon lists."""

import functools
import gzip
import re
import string
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

# A line is a headword, optionally followed by its root, or by "!" if -ed and -ing forms avoid it.
_LEXICON_PATH = Path(__file__).with_name("krovetz_lexicon.txt.gz")
_is_stemmable = re.compile("[a-z]{3,49}").fullmatch

# Conditions are searched in the stem, where a y that is a vowel is written Y.
_DOUBLE_CONSONANT = r"(?:([^aeiouY])\1|Yy)$"
_VERB_STEM = "^(?=...)(?=.*[aeiouY])"

# A rule is (suffix, condition, candidates). Each step applies the first of its rules that matches.
# A candidate is the stem plus its letters; each "<" first removes a letter, "=" undoubles the final
# consonant if there is one to undouble, and "!" excludes the avoided headwords. The first candidate in the
# lexicon ends stemming. If there is none, the last candidate is the input of the next step.
_STEPS = [
    [("ies", "", "ie y"), ("es", "^.$|ss$", "+ e"), ("es", "", "e + e"), ("s", "..(?!s).(?<!ou)$", "+")],
    [
        ("ied", "..", "ie y"),
        ("ed", f"{_VERB_STEM}.*{_DOUBLE_CONSONANT}", "!e + < +"),
        ("ed", f"{_VERB_STEM}un", "!e + ed"),
        ("ed", _VERB_STEM, "!e + e"),
    ],
    [
        ("ing", f"{_VERB_STEM}.*{_DOUBLE_CONSONANT}", "!e + < +"),
        ("ing", _VERB_STEM + ".*[^aeiouY]{2}$", "!e +"),
        ("ing", _VERB_STEM, "!e + e"),
    ],
    [("ity", "il$", "+ e <<le"), ("ity", "iv$", "+ e"), ("ity", "", "+ e +")],
    [("ness", "i$", "<y"), ("ness", "", "+")],
    [
        ("ization", "", "ize"),
        ("ition", "", "e ite it ition"),
        ("ation", ".ic$", "ate e + <<y at ation"),
        ("ation", "", "ate e + at ation"),
        ("ion", "", "e + ion"),
    ],
    [
        ("izer", "", "ize"),
        ("er", "i$", "<y e + er"),
        ("er", "e$", "< e + er"),
        ("er", "", "= e + er"),
        ("or", "i$", "<y e + or"),
        ("or", "e$", "< o + e or"),
        ("or", "", "= o + e or"),
    ],
    [("ly", "ab$", "le + le"), ("ly", "i$", "le + <y +"), ("ly", "", "le +")],
    [("al", "ic$", "+ e um << <<y +"), ("al", ".i$", "+ e um < al"), ("al", "..", "+ = e um al")],
    [("ive", "at$", "+ e <<e << ion ive"), ("ive", "", "+ e ion ive")],
    [("ize", "", "+ = e ize")],
    [("ment", "", "+ ment")],
    [("ble", "[ai]$", "< <= <e <ate ble")],
    [("ism", "", "+")],
    [("ic", "", "ical y e + ic")],
    [("ncy", "[ae]$", "nt nce")],
    [("nce", "[ae]$", "<e < nce")],
]


class _Candidate(NamedTuple):
    stem_end: int | None  # negative, as in a slice
    ending: str
    undoubles: bool
    excludes_avoided: bool


class _Rule(NamedTuple):
    step: int
    suffix: str
    condition: Callable[[str], object] | None
    candidates: list[_Candidate]


class KrovetzStemmer:
    """The rules and the lexicon."""

    def __init__(self) -> None:
        lines = gzip.decompress(_LEXICON_PATH.read_bytes()).decode().splitlines()
        self._roots = {line: line for line in lines if " " not in line}
        annotations = dict(line.split() for line in lines if " " in line)
        self._avoided = {word for word, root in annotations.items() if root == "!"}
        self._roots |= annotations | {word: word for word in self._avoided}
        self._ends_in_double_consonant = re.compile(_DOUBLE_CONSONANT).search
        self._rules_by_ending: dict[str, list[_Rule]] = {}  # by the last two letters
        for step, rules in enumerate(_STEPS):
            for suffix, condition, templates in rules:
                candidates = [
                    _Candidate(-text.count("<") or None, text.lstrip("+<=!"), "=" in text, "!" in text)
                    for text in templates.split()
                ]
                rule = _Rule(step, suffix, re.compile(condition).search if condition else None, candidates)
                for ending in {(letter + suffix)[-2:] for letter in string.ascii_lowercase}:
                    self._rules_by_ending.setdefault(ending, []).append(rule)

    def stem_word(self, word: str) -> str:
        """Return the stem of `word`, which is unchanged unless it has 3 to 49 letters from a to z."""
        if root := self._roots.get(word):
            return root
        return (
            self._apply_steps(word, 0) if word[-2:] in self._rules_by_ending and _is_stemmable(word) else word
        )

    def _apply_steps(self, word: str, first_step: int) -> str:
        for step, suffix, condition, candidates in self._rules_by_ending.get(word[-2:], ()):
            if not word.endswith(suffix) or step < first_step or word == suffix:
                continue
            stem = word[: -len(suffix)]
            marked_stem = _mark_vowel_y(stem) if "y" in stem else stem
            if condition and not condition(marked_stem):
                continue
            for stem_end, ending, undoubles, excludes_avoided in candidates:
                if not undoubles:
                    word = stem[:stem_end] + ending
                elif self._ends_in_double_consonant(marked_stem[:stem_end]):
                    word = stem[:stem_end][:-1]
                else:
                    continue
                if word in self._roots and not (excludes_avoided and word in self._avoided):
                    return self._roots[word]
            return self._apply_steps(word, step + 1)
        return word


def _mark_vowel_y(word: str) -> str:
    """Capitalize each y that follows a consonant."""
    letters = list(word)
    for index in range(1, len(letters)):
        if letters[index] == "y" and letters[index - 1] not in "aeiouY":
            letters[index] = "Y"
    return "".join(letters)


@functools.cache
def load_krovetz_stemmer() -> KrovetzStemmer:
    return KrovetzStemmer()
