"""Lucene's CapitalizationFilter."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from lucenepy.analysis.filter_support.word_sets import make_word_predicate, split_items
from lucenepy.analysis.unicode.case import to_lower_case, to_upper_case
from lucenepy.analysis.unicode.utf16 import count_code_units, has_supplementary_character
from lucenepy.registry import Range, term_filter

_UNLIMITED = 2**31 - 1
# A word and the separator after it. As in Lucene, the first character of a word can be a separator too.
_WORD = re.compile(r"(.[^\0- .]*)(.?)", re.DOTALL)


@term_filter("capitalization", batch=True)
@dataclass(kw_only=True)
class Capitalization:
    """Capitalize the first word of each term, or every word if `onlyFirstWord` is false.

    Words in `keep`, words with a prefix in `okPrefix` and words shorter than `minWordLength` are unchanged,
    as are terms with more than `maxWordCount` words or at least `maxTokenLength` characters.
    `forceFirstLetter` capitalizes the first letter of a term even if its word is in `keep`.
    """

    keep: tuple[str, ...] = ()
    keep_ignore_case: bool = False
    ok_prefix: tuple[str, ...] = ()
    min_word_length: Annotated[int, Range(0)] = 0
    max_word_count: Annotated[int, Range(1)] = _UNLIMITED
    max_token_length: Annotated[int, Range(1)] = _UNLIMITED
    only_first_word: bool = True
    force_first_letter: bool = True

    def __post_init__(self) -> None:
        self._is_kept = make_word_predicate(split_items(self.keep), self.keep_ignore_case)
        self._prefixes = tuple(split_items(self.ok_prefix))

    def __call__(self, terms: list[str]) -> list[str]:
        min_length, max_length, is_kept = self.min_word_length, self.max_token_length, self._is_kept
        return [
            term.capitalize()  # the frequent case: one ASCII word to which no exception applies
            if term.isascii()
            and term.isalnum()
            and min_length <= len(term) < max_length
            and not (is_kept(term) or term.startswith(self._prefixes))
            else self._capitalize_term(term)
            for term in terms
        ]

    def _capitalize_term(self, term: str) -> str:
        words = _WORD.findall(term)
        if len(words) > self.max_word_count or count_code_units(term) >= self.max_token_length:
            return term
        return "".join(
            [
                self._capitalize_word(word, index == 0) + separator
                for index, (word, separator) in enumerate(words)
            ]
        )

    def _capitalize_word(self, word: str, is_first: bool) -> str:
        if self.only_first_word and not is_first:
            return _convert_case(to_lower_case, word)
        if self._is_kept(word):
            is_forced = is_first and self.force_first_letter
            return _convert_case(to_upper_case, word[0]) + word[1:] if is_forced else word
        if count_code_units(word) < self.min_word_length or word.startswith(self._prefixes):
            return word
        return _convert_case(to_upper_case, word[0]) + _convert_case(to_lower_case, word[1:])


def _convert_case(convert: Callable[[str], str], text: str) -> str:
    """Apply `convert` to the characters up to U+FFFF, since Lucene converts UTF-16 code units."""
    if not has_supplementary_character(text):
        return convert(text)
    return "".join(character if character > "\uffff" else convert(character) for character in text)
