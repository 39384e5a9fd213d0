"""Lucene's ThaiNormalizationFilter."""

import re

from lucenepy.analysis.lexing.lexer import compile_constant_lexer
from lucenepy.analysis.pipeline.offset_correction import create_text_batch
from lucenepy.analysis.pipeline.packed_filters import affects_only
from lucenepy.analysis.terms.packed_terms import SEPARATOR, PackedTerms, decode_code_points
from lucenepy.registry import term_filter
from lucenepy.util.arrays import BoolArray

_VOWEL = "[\u0e31\u0e34-\u0e3a\u0e47]"  # written above or below a consonant
_TONE = "[\u0e48-\u0e4b]"
_MARK = "[\u0e31\u0e34-\u0e3a\u0e47-\u0e4e]"
_LEADING_MARKS = re.compile(f"^{_MARK}+")
_MISSPELLING = re.compile(f"เเ|\u0e4d{_TONE}?า|(?<![ฤฦ])ๅ")
_MISORDERED_MARKS = re.compile(f"[\u0e48-\u0e4c]{_VOWEL}+|[ะาำๅ]{_TONE}+")
_REDUNDANT_MARK = re.compile(f"{_TONE}(?={_TONE})|([\u0e30-\u0e3a\u0e45\u0e47-\u0e4e])(?=\\1)")
# Every term that the filter changes contains a match, given that a separator precedes the term.
_POSSIBLE_ERROR = "|".join(
    [
        f"{SEPARATOR}{_MARK}|[\u200b\u200c\u0e4dๅ]|เเ|[\u0e48-\u0e4c]{_VOWEL}|([ะาำ]|{_TONE}){_TONE}",
        *(chr(code_point) * 2 for code_point in range(0xE30, 0xE4F)),
    ]
)


def _select_possible_errors(terms: PackedTerms) -> BoolArray:
    text = create_text_batch([SEPARATOR + decode_code_points(terms.characters)])
    return terms.select_by_offsets(compile_constant_lexer(_POSSIBLE_ERROR).find(text).ends - 2)


@term_filter("thaiNormalization", skip_keywords=True, normalizes=True)
@affects_only(_select_possible_errors)
def thai_normalization(term: str) -> str:
    """Correct Thai typing errors in a term: dangling, repeated or misordered marks, and split vowels."""
    if term.isascii():
        return term
    term = _LEADING_MARKS.sub("", term.replace("\u200b", "").replace("\u200c", ""))
    term = _MISSPELLING.sub(lambda match: {"เเ": "แ", "ๅ": "า"}.get(match[0], match[0][1:-1] + "ำ"), term)
    swap_count = 1
    while swap_count:
        term, swap_count = _MISORDERED_MARKS.subn(lambda match: match[0][1:] + match[0][0], term)
    return _REDUNDANT_MARK.sub("", term)
