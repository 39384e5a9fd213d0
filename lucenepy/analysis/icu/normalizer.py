"""ICU's Normalizer2: a form's own mappings, followed by the standard library's NFC or NFD.

Unicode guarantees that NFC and NFD never change for assigned characters. Characters that Lucene's ICU does
not know are left alone, so the result does not depend on Python's Unicode version.
"""

import functools
import re
import unicodedata
from collections.abc import Callable
from typing import Literal

import numpy as np

from lucenepy.analysis.icu.code_point_tables import CODE_POINT_COUNT, decode_runs, format_character_class
from lucenepy.analysis.icu.unicode_set import parse_unicode_set
from lucenepy.analysis.pipeline.packed_filters import set_packed_form
from lucenepy.analysis.terms.packed_terms import SEPARATOR, CodePoints, PackedTerms
from lucenepy.analysis.unicode.tables import load_table
from lucenepy.util.arrays import BoolArray

type Form = Literal["nfc", "nfkc", "nfkc_cf", "nfkc_scf", "uts46"]
type Mode = Literal["compose", "decompose"]

CONTEXT_DEPENDENT = 2**32 - 1  # in the result of `map_characters`
_UNKNOWN = 2**32 - 2


class Normalizer:
    """Normalizes the characters of strings that are in the UnicodeSet `set_pattern`, or all if it is None.

    Attributes:
        is_included: Whether each code point is subject to normalization.
    """

    def __init__(self, form: Form | Literal["utr30"], mode: Mode, set_pattern: str | None) -> None:
        self._mappings = _load_mappings(form)
        self._canonical_form: Literal["NFC", "NFD"] = "NFC" if mode == "compose" else "NFD"
        self.is_included: BoolArray = decode_runs(load_table("icu_normalization")["is_assigned"]) > 0
        self.is_included[[code for code, target in self._mappings.items() if target != chr(code)]] = True
        # Lucene ignores a filter that is an empty set.
        if set_pattern is not None and (members := parse_unicode_set(set_pattern)).any():
            self.is_included &= members
        self._includes_ascii = bool(self.is_included[:128].all())
        self._character_outputs = np.full(CODE_POINT_COUNT, _UNKNOWN, np.uint32)  # filled on demand

    def __call__(self, texts: list[str]) -> list[str]:
        # A newline is unchanged by every form, and nothing combines with it.
        outputs = self._normalize_text("\n".join(texts)).split("\n")
        return outputs if len(outputs) == len(texts) else list(map(self._normalize_text, texts))

    def map_characters(self, characters: CodePoints) -> CodePoints:
        """Normalize each character by itself.

        The result is CONTEXT_DEPENDENT for one that may combine with its predecessor, or that does not map
        to exactly one character. Threads can share the table, since they write the same values.
        """
        outputs: CodePoints = self._character_outputs.take(characters)
        if (is_unknown := outputs == _UNKNOWN).any():
            for code_point in np.flatnonzero(np.bincount(characters[is_unknown])).tolist():
                output = self._normalize_text(chr(code_point))
                first_character = (self._mappings.get(code_point) or chr(code_point))[0]
                is_independent = len(output) == 1 and load_boundaries("nfc", "compose")[ord(first_character)]
                self._character_outputs[code_point] = ord(output) if is_independent else CONTEXT_DEPENDENT
            outputs = self._character_outputs.take(characters)
        return outputs

    def _normalize_text(self, text: str) -> str:
        if self._includes_ascii and text.isascii():
            return text.translate(self._mappings)
        return self._run_pattern.sub(self._normalize_run, text)

    @functools.cached_property
    def _run_pattern(self) -> re.Pattern[str]:
        return re.compile(format_character_class(self.is_included) + "+")

    def _normalize_run(self, run: re.Match[str]) -> str:
        return unicodedata.normalize(self._canonical_form, run[0].translate(self._mappings))


@functools.lru_cache(maxsize=8)
def load_normalizer(form: Form | Literal["utr30"], mode: Mode, set_pattern: str | None) -> Normalizer:
    """Return a shared normalizer, whose tables take 6 MB and several milliseconds to build."""
    return Normalizer(form, mode, set_pattern)


def create_normalizing_filter(normalizer: Normalizer) -> Callable[[list[str]], list[str]]:
    """Return a batch term filter whose packed form creates strings only for context-dependent terms."""

    def normalize_terms(terms: list[str]) -> list[str]:
        return normalizer(terms)

    def normalize_packed(terms: PackedTerms) -> tuple[PackedTerms, None]:
        characters = normalizer.map_characters(terms.characters)
        characters[terms.ends] = ord(SEPARATOR)
        rows = np.flatnonzero(terms.select_by_offsets(np.flatnonzero(characters == CONTEXT_DEPENDENT)))
        outputs = terms._replace(characters=characters)
        return outputs.replace_rows(rows, normalizer(terms.take(rows).to_strings())) if len(
            rows
        ) else outputs, None

    return set_packed_form(normalize_terms, normalize_packed)


@functools.cache
def _load_mappings(form: str) -> dict[int, str]:
    """Return the full decompositions of `form` that are not canonical, by code point."""
    if form == "nfc":
        # `str.translate` is several times slower for a missing key, so the alphabets map to themselves.
        return {code_point: chr(code_point) for code_point in range(0x3100)}
    table = load_table("icu_normalization")[form]
    return _load_mappings(table["base"]) | {
        code_point: target
        for target, ranges in table["mappings"].items()
        for first, last in ranges
        for code_point in range(first, last + 1)
    }


@functools.cache
def load_boundaries(form: Form, mode: Mode) -> BoolArray:
    """Return whether each code point normalizes independently of the preceding text. Do not modify it."""
    runs = load_table("icu_normalization")["has_boundary_before"][f"{form} {mode}"]
    return decode_runs(runs).view(np.bool_)
