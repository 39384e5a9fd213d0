"""The word sets of the filters that remove, keep or protect terms."""

import re
from collections.abc import Callable, Iterable
from typing import Literal

from lucenepy.analysis.unicode.case import to_lower_case

type WordFormat = Literal["wordset", "snowball"]

# The list of Lucene's EnglishAnalyzer.
ENGLISH_STOP_WORDS = (
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it", "no",
    "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these", "they", "this", "to",
    "was", "will", "with",
)  # fmt: skip


def make_word_predicate(words: Iterable[str], ignore_case: bool = False) -> Callable[[str], bool]:
    """Return a function that tests whether a term is one of `words`."""
    if not ignore_case:
        return frozenset(words).__contains__
    lowercase_words = frozenset(map(to_lower_case, words))
    return lambda term: to_lower_case(term) in lowercase_words


def parse_word_list(lines: Iterable[str] | None, format: WordFormat | None = None) -> list[str]:
    """Return the words in `lines`, or the English stop words if `lines` is None.

    In the snowball `format`, a line has any number of words, and `|` starts a comment.
    """
    if lines is None:
        if format:
            raise ValueError(f"format {format!r} needs words to be set")
        return list(ENGLISH_STOP_WORDS)
    if format == "snowball":
        return [word for line in lines for word in re.findall(r"\S+", line.partition("|")[0], re.ASCII)]
    return list(lines)


def split_items(values: Iterable[str]) -> list[str]:
    """Split `values` at commas and white space, as Lucene does with a set that is not read from a file."""
    return [item for value in values for item in re.findall(r"[^,\s]+", value, re.ASCII)]
