"""Lucene's CaseFoldingFilter."""

from lucenepy.analysis.unicode.case import to_lower_case, to_upper_case
from lucenepy.registry import term_filter

# Unicode's simple case folding is the lower case of the upper case, except for these and for Cherokee.
_EXCEPTIONS = {"İ": "İ", "ı": "ı", "\u1fd3": "\u0390", "\u1fe3": "\u03b0", "\ufb05": "\ufb06"}


@term_filter("caseFolding", normalizes=True, per_character=True)
def case_folding(term: str) -> str:
    """Apply Unicode's simple case folding. Unlike `lowercase`, it merges variants such as ς and σ."""
    return term.lower() if term.isascii() else "".join(map(_fold_character, term))


def _fold_character(character: str) -> str:
    upper_case = to_upper_case(character)
    is_cherokee = "\u13a0" <= upper_case <= "\u13f5"
    return upper_case if is_cherokee else _EXCEPTIONS.get(character) or to_lower_case(upper_case)
