"""Character conversions and the case variants of a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from lucenepy.analysis.unicode.case import to_lower_case, to_upper_case

_MAX_SHARP_S_COUNT = 6


class ConversionTable:
    """An ICONV or OCONV table, which replaces the longest match from left to right."""

    def __init__(self, replacements: dict[str, str]) -> None:
        self._replacements = replacements
        self._lengths = sorted(set(map(len, replacements)), reverse=True)
        self._hash_modulus = max(256, 1 << len(replacements).bit_length())
        self._key_hashes = {ord(key[0]) % self._hash_modulus for key in replacements}
        # An alternation of the keys would be slow: Korean has 11,172 of them.
        single_characters = "".join(key for key in replacements if len(key) == 1)
        longer_keys = [key for key in replacements if len(key) > 1]
        patterns = [f"[{re.escape(single_characters)}]"] if single_characters else []
        if longer_keys:
            first, second = (re.escape("".join({key[index] for key in longer_keys})) for index in (0, 1))
            patterns.append(f"[{first}][{second}]")
        self._find_candidate = re.compile("|".join(patterns) or "(?!)").search

    def may_convert(self, text: str) -> bool:
        """Return whether a character of `text` has the hash, in Lucene's filter, of a key's first one."""
        return any(ord(character) % self._hash_modulus in self._key_hashes for character in text)

    def convert_text(self, text: str) -> str:
        fragments: list[str] = []
        copied_end = offset = 0
        while match := self._find_candidate(text, offset):
            start = match.start()
            offset = start + 1
            for length in self._lengths:
                if (key := text[start : start + length]) in self._replacements:
                    fragments += text[copied_end:start], self._replacements[key]
                    copied_end = offset = start + len(key)
                    break
        return "".join(fragments) + text[copied_end:] if fragments else text


@dataclass
class Spelling:
    """The options that determine which spellings of a word are looked up."""

    ignore_case: bool
    ignored_characters: dict[int, int | None] = field(default_factory=dict)
    input_conversion: ConversionTable | None = None
    is_turkic: bool = False
    checks_sharp_s: bool = False

    def normalize_text(self, text: str) -> str:
        """Apply IGNORE, ICONV and `ignore_case`."""
        if self.ignored_characters:
            text = text.translate(self.ignored_characters)
        if self.input_conversion:
            text = self.input_conversion.convert_text(text)
        return self.fold_case(text) if self.ignore_case else text

    def may_change(self, word: str) -> bool:
        """Return whether Lucene stems a normalized copy of `word`."""
        conversion = self.input_conversion
        return self.normalize_text(word) != word or (conversion is not None and conversion.may_convert(word))

    def fold_case(self, text: str) -> str:
        return to_lower_case(text.replace("I", "ı") if self.is_turkic else text)

    def iterate_case_variants(self, word: str) -> Iterator[str]:
        """Yield the other spellings of a capitalized or upper-case `word`, in lookup order."""
        if self.ignore_case or word[0].islower():
            return
        has_upper_tail = has_upper_case(word[1:])
        is_upper = (has_upper_tail or word[0].isupper()) and not has_lower_case(word[1:])
        if is_upper:
            word = word[0] + self.fold_case(word[1:])
            for index in range(2, len(word)):
                if word[index - 1] == "'" and (capital := to_upper_case(word[index])) != word[index]:
                    yield word[:index] + capital + word[index + 1 :]  # as in Sant'Elia
                    break
            yield word
            yield from self._iterate_sharp_s_variants(word)
        elif has_upper_tail or not word[0].isupper():
            return
        if word[0] != "İ" or self.is_turkic:
            word = self.fold_case(word[0]) + word[1:]
            yield word
            if is_upper:
                yield from self._iterate_sharp_s_variants(word)

    def _iterate_sharp_s_variants(self, word: str) -> Iterator[str]:
        if self.checks_sharp_s:
            head, *fragments = word.split("ss", _MAX_SHARP_S_COUNT)
            for mask in range(1, 1 << len(fragments)):
                yield head + "".join(
                    ("ß" if mask >> bit & 1 else "ss") + fragment for bit, fragment in enumerate(fragments)
                )


def has_upper_case(text: str) -> bool:
    return not text.islower() and any(map(str.isupper, text))


def has_lower_case(text: str) -> bool:
    """Return whether `text` has a lower-case letter that has a capital, which ß does not."""
    if text.isascii():
        return text.upper() != text
    return any(character.islower() and to_upper_case(character) != character for character in text)
