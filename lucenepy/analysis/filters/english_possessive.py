"""Lucene's EnglishPossessiveFilter."""

from lucenepy.analysis.pipeline.packed_filters import affects_only, select_by_characters
from lucenepy.registry import term_filter

_POSSESSIVE_SUFFIXES = frozenset(apostrophe + letter for apostrophe in "'’＇" for letter in "sS")


@term_filter("englishPossessive", batch=True)
@affects_only(select_by_characters("'’＇"), batch=True)
def english_possessive(terms: list[str]) -> list[str]:
    """Remove a trailing possessive 's."""
    return [term[:-2] if term[-2:] in _POSSESSIVE_SUFFIXES else term for term in terms]
