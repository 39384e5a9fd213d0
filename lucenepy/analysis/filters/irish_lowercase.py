"""Lucene's IrishLowerCaseFilter."""

import re

from lucenepy.analysis.pipeline.packed_filters import affects_only, select_by_pattern, select_supplementary
from lucenepy.analysis.unicode.case import to_bmp_lower_case, to_lower_case
from lucenepy.registry import term_filter

_PROTHESES = frozenset(consonant + vowel for consonant in "nt" for vowel in "AEIOUÁÉÍÓÚ")
_select_protheses = select_by_pattern("[nt][AEIOUÁÉÍÓÚ]")
# Lucene converts UTF-16 code units, so supplementary characters keep their case.
_BMP_RUN = re.compile("[\0-\uffff]+")


@term_filter("irishLowercase", normalizes=True)
@affects_only(
    lambda terms: _select_protheses(terms) | select_supplementary(terms), map_others=to_bmp_lower_case
)
def irish_lowercase(term: str) -> str:
    """Convert to lower case, with a hyphen between an initial n or t and a capital vowel: n-athair."""
    if term[:2] in _PROTHESES:
        term = f"{term[0]}-{term[1:]}"
    return term.lower() if term.isascii() else _BMP_RUN.sub(lambda run: to_lower_case(run[0]), term)
