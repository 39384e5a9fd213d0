"""The words of `.dic` files. A word's flags and morphological fields are parsed when it is first found."""

import bisect
import functools
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lucenepy.analysis.hunspell.affix_file import AffixFile
from lucenepy.analysis.hunspell.spelling import has_lower_case, has_upper_case
from lucenepy.analysis.unicode.case import to_upper_case
from lucenepy.config.parameters import ResourceFile
from lucenepy.registry.resources import make_line_error

_ENDING_LENGTH = 5
_FIELD_NAME = r"[^\W\d_]{2}:"
# A word ends at an unescaped slash, a tab, or a space before a field such as st:. The rest is its annotation.
_LINE = re.compile(rf"\n((?:[^#\t\n\\]|\\.?)(?:[^/\t\n \\]++|\\.?| (?!{_FIELD_NAME}))*+)(.*)")
_MORPHOLOGY_START = re.compile(rf"\t| {_FIELD_NAME}|$")
_MORPHOLOGICAL_FIELD = re.compile(rf"(?<!\S){_FIELD_NAME}\S+")
_ESCAPE = re.compile(r"\\(.)")


class Entry(NamedTuple):
    flags: frozenset[str]
    stem: str | None  # from an st: field


class WordTable:
    """The entries of several dictionaries.

    Attributes:
        annotations: The rest of each word's line; those of homonyms are joined by newlines.
    """

    def __init__(self, affix_file: AffixFile, files: Sequence[ResourceFile]) -> None:
        self._affix_file = affix_file
        self.parse_entries = functools.cache(self._parse_entries)
        self.collect_flags = functools.cache(self._collect_flags)
        words: list[str] = []
        annotations: list[str] = []
        for file in files:
            file_words, file_annotations = self._read_file(file)
            words += file_words
            annotations += file_annotations
        # A word such as NASA/M or iPod also matches in upper case, through its capitalized form.
        fold_case = affix_file.spelling.fold_case
        capitalized = [
            (to_upper_case(word[0]) + fold_case(word[1:]), annotation)
            for word, annotation in zip(words, annotations, strict=True)
            if not word.islower() and _needs_capitalized_form(word, annotation)
        ]
        self.annotations = _group_homonyms(zip(words, annotations, strict=True))
        self.annotations.pop("", None)
        for word, annotation in _group_homonyms(capitalized).items():
            self.annotations.setdefault(word, annotation)

    def may_have_ending(self, ending: str) -> bool:
        """Return whether a word ends with the last `_ENDING_LENGTH` characters of `ending`."""
        key, endings = ending[-_ENDING_LENGTH:][::-1], self._reversed_endings
        index = bisect.bisect_left(endings, key)
        return index < len(endings) and endings[index].startswith(key)

    @functools.cached_property
    def _reversed_endings(self) -> list[str]:
        return sorted(ending[::-1] for ending in {word[-_ENDING_LENGTH:] for word in self.annotations})

    def _parse_entries(self, annotation: str) -> list[Entry]:
        """Return the entries of a value of `annotations` in Lucene's order, without compound-only ones."""
        compound_flag = self._affix_file.special_flags.get("ONLYINCOMPOUND")
        homonyms = sorted(map(_split_annotation, annotation.split("\n")))
        entries = (self._parse_entry(flag_text, morphology) for flag_text, morphology in homonyms)
        return [entry for entry in entries if compound_flag not in entry.flags]

    def _collect_flags(self, annotation: str) -> frozenset[str]:
        flag_sets = [entry.flags for entry in self.parse_entries(annotation)]
        return flag_sets[0] if len(flag_sets) == 1 else frozenset[str]().union(*flag_sets)

    def _read_file(self, file: ResourceFile) -> tuple[list[str], list[str]]:
        """Return the words and their annotations. The first line, an approximate word count, is skipped."""
        text = self._affix_file.decode_file(file).replace("\x1e", "").replace("\x1f", "")
        fragments = _LINE.split(text)
        words, annotations = fragments[1::3], fragments[2::3]
        distinct_annotations = dict(zip(annotations, annotations, strict=True))
        if self._affix_file.aliases:
            for annotation in distinct_annotations:
                try:
                    flag_text, morphology = _split_annotation(annotation)
                    self._affix_file.parse_flag_set(flag_text[1:].strip())
                    self._resolve_morphology(morphology)
                except ValueError as error:
                    offset = next(match.end() for match in _LINE.finditer(text) if match[2] == annotation)
                    raise make_line_error(file, text.count("\n", 0, offset) + 1, str(error)) from None
        if words:
            words = self._affix_file.spelling.normalize_text(_ESCAPE.sub(r"\1", "\n".join(words))).split("\n")
        return words, list(map(distinct_annotations.__getitem__, annotations))  # equal strings share memory

    def _resolve_morphology(self, morphology: str) -> str:
        if morphology.strip().isdecimal() and self._affix_file.has_aliases("AM"):
            return self._affix_file.resolve_alias("AM", morphology.strip())
        return morphology

    def _parse_entry(self, flag_text: str, morphology: str) -> Entry:
        flags = self._affix_file.parse_flag_set(flag_text[1:].strip())
        morphology = self._resolve_morphology(morphology)
        if "st:" in morphology:
            fields = sorted(field for field in _MORPHOLOGICAL_FIELD.findall(morphology) if field[:3] != "ph:")
            for index, field in enumerate(fields):
                if field.startswith("st:"):
                    # Lucene keeps the colon unless st: sorts first among the fields.
                    return Entry(flags, field[2:] if index else field[3:])
        return Entry(flags, None)


def _split_annotation(annotation: str) -> tuple[str, str]:
    """Return the flags, with their slash, and the morphological fields."""
    match = _MORPHOLOGY_START.search(annotation)
    assert match
    return annotation[: match.start()], annotation[match.start() :]


def _needs_capitalized_form(word: str, annotation: str) -> bool:
    if has_upper_case(word[1:]):
        return annotation.startswith("/") or has_lower_case(word)
    return annotation.startswith("/") and word[:1].isupper() and not has_lower_case(word[1:])


def _group_homonyms(entries: Iterable[tuple[str, str]]) -> dict[str, str]:
    annotations: dict[str, str] = {}
    homonyms: dict[str, list[str]] = {}
    for word, annotation in entries:
        if word in annotations:
            homonyms.setdefault(word, [annotations[word]]).append(annotation)
        else:
            annotations[word] = annotation
    annotations.update((word, "\n".join(group)) for word, group in homonyms.items())
    return annotations
