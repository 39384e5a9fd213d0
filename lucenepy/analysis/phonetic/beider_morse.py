"""Beider-Morse phonetic matching, with the rule tables and the results of Apache Commons Codec.

A name's spelling selects its possible languages. Their rules turn it into alternative pronunciations, each
valid in some languages, and two more rule tables merge the sounds that count as equal.
"""

import functools
import gzip
import itertools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lucenepy.errors import LimitError

type NameType = Literal["GENERIC", "ASHKENAZI", "SEPHARDIC"]
type RuleType = Literal["APPROX", "EXACT"]
type _Phoneme = tuple[str, int]  # its text, and a bit mask of its languages

MAX_NAME_LENGTH = 1000
_MAX_PHONEMES = 20
_ANY_LANGUAGE = -1
_GENERIC_PREFIXES = "da", "dal", "de", "del", "dela", "della", "des", "di", "do", "dos", "du", "van", "von"
_GENERIC_PREFIX = re.compile(f"(d)'|({'|'.join(_GENERIC_PREFIXES)}) ")
_DROPPED_WORDS = {
    "GENERIC": (),
    "ASHKENAZI": ("bar", "ben", "da", "de", "van", "von"),
    "SEPHARDIC": ("al", "el", *_GENERIC_PREFIXES),
}
_WHITESPACE = re.compile(r"\s+", re.ASCII)
_TRIMMED_CHARACTERS = "".join(map(chr, range(ord(" ") + 1)))


class _Rule(NamedTuple):
    pattern: str
    left_context: re.Pattern[str] | None
    right_context: re.Pattern[str] | None
    phonemes: list[_Phoneme]


type _RuleTable = dict[str, list[_Rule]]  # by the first character of the pattern


class BeiderMorseEncoder:
    """`languages` are those that a name may be in. If it is empty, they are guessed from each name."""

    def __init__(
        self, name_type: NameType, rule_type: RuleType, concat: bool, languages: Iterable[str]
    ) -> None:
        self._name_type, self._rule_type, self._concat = name_type, rule_type.lower(), concat
        self._prefix = name_type[:3].lower()
        self._language_names: list[str] = _load_tables()[f"{self._prefix}_languages"]
        for language in languages:
            if language not in self._language_names:
                raise ValueError(
                    f"languageSet has {language!r}, not one of {', '.join(self._language_names)}"
                )
        self._languages = _to_mask(self._prefix, languages)
        self._language_rules = [
            (re.compile(pattern), _to_mask(self._prefix, names) ^ (0 if is_accepted else -1))
            for pattern, names, is_accepted in _load_tables()[f"{self._prefix}_lang"]
        ]

    def encode_name(self, name: str) -> list[str]:
        """Return the codes of `name`. A name with a prefix or several words has those of each variant."""
        if len(name) > MAX_NAME_LENGTH:
            raise LimitError(
                f"beiderMorse got a term of {len(name):,} characters; the limit is {MAX_NAME_LENGTH:,}"
            )
        codes: list[str] = []
        pending = [(name, self._languages)]
        while pending:
            raw_name, languages = pending.pop()
            variants, text = self._split_name(raw_name.lower().replace("-", " ").strip(_TRIMMED_CHARACTERS))
            pending += [(variant, 0) for variant in reversed(variants)]
            if not variants:
                codes += self._encode_text(text, languages or self._guess_languages(raw_name.lower()))
        return [part for code in codes for part in re.findall("[^()|-]+", code)]

    def _split_name(self, name: str) -> tuple[list[str], str]:
        """Return the variants to encode separately or, if there are none, the text to encode."""
        if self._name_type == "GENERIC" and (prefix := _GENERIC_PREFIX.match(name)):
            return [name[prefix.end() :], (prefix[1] or prefix[2]) + name[prefix.end() :]], ""
        all_words = _WHITESPACE.split(name)
        words = (
            [word.rpartition("'")[2] for word in all_words] if self._name_type == "SEPHARDIC" else all_words
        )
        words = [word for word in words if word not in _DROPPED_WORDS[self._name_type]]
        if self._concat:
            return [], " ".join(words)
        return ([], all_words[0]) if len(words) == 1 else (words, name)

    def _guess_languages(self, name: str) -> int:
        languages = (1 << len(self._language_names)) - 1
        for pattern, allowed_languages in self._language_rules:
            if pattern.search(name):
                languages &= allowed_languages
        return languages or _ANY_LANGUAGE

    def _encode_text(self, text: str, languages: int) -> list[str]:
        is_single = languages > 0 and languages.bit_count() == 1
        language = self._language_names[languages.bit_length() - 1] if is_single else "any"
        phonemes = _apply_rules(_compile_table(self._prefix, f"rules_{language}"), text, languages, False)
        for table_name in "common", language:
            if table := _compile_table(self._prefix, f"{self._rule_type}_{table_name}"):
                phonemes = _merge_sounds(table, phonemes)
        return [code for code, _ in phonemes]


def _apply_rules(table: _RuleTable, text: str, languages: int, keeps_unmatched: bool) -> list[_Phoneme]:
    """Return the pronunciations of `text`, from the first rule that matches at each offset."""
    phonemes, offset = [("", languages)], 0
    while offset < len(text):
        for pattern, left_context, right_context, alternatives in table.get(text[offset], ()):
            if (
                text.startswith(pattern, offset)
                and (not right_context or right_context.search(text[offset + len(pattern) :]))
                and (not left_context or left_context.search(text, 0, offset))
            ):
                extended = (
                    (code + suffix, code_languages & suffix_languages)
                    for code, code_languages in phonemes
                    for suffix, suffix_languages in alternatives
                    if code_languages & suffix_languages
                )
                phonemes = list(itertools.islice(extended, _MAX_PHONEMES))
                offset += len(pattern)
                break
        else:
            if keeps_unmatched:
                phonemes = [(code + text[offset], code_languages) for code, code_languages in phonemes]
            offset += 1
    return phonemes


def _merge_sounds(table: _RuleTable, phonemes: list[_Phoneme]) -> list[_Phoneme]:
    """Return the distinct results of `table` on `phonemes`, sorted by text."""
    merged: dict[str, int] = {}
    for phoneme in phonemes:
        for code, languages in _apply_rules(table, *phoneme, True):
            previous = merged.get(code, _ANY_LANGUAGE)
            # In Commons Codec, a set of languages replaces "any" instead of being absorbed by it.
            merged[code] = languages if previous == _ANY_LANGUAGE else previous | languages
    return sorted(merged.items())


@functools.cache
def _load_tables() -> dict[str, Any]:
    content = Path(__file__).with_name("beider_morse_rules.json.gz").read_bytes()
    tables: dict[str, Any] = json.loads(gzip.decompress(content))
    return tables


def _to_mask(prefix: str, languages: Iterable[str]) -> int:
    """Return the bit mask of `languages`. Some rules name one that the name type lacks; those share a bit."""
    names = _load_tables()[f"{prefix}_languages"]
    return sum({1 << (names.index(name) if name in names else len(names)) for name in languages})


@functools.cache
def _compile_table(prefix: str, name: str) -> _RuleTable:
    table: _RuleTable = {}
    for pattern, left, right, alternatives in _load_tables()[f"{prefix}_{name}"]:
        phonemes = [
            (text, _to_mask(prefix, names) if names else _ANY_LANGUAGE) for text, names in alternatives
        ]
        rule = _Rule(
            pattern, re.compile(left) if left else None, re.compile(right) if right else None, phonemes
        )
        table.setdefault(pattern[0], []).append(rule)
    return table
