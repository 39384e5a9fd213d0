"""Lucene's GreekLowerCaseFilter."""

from lucenepy.analysis.unicode.case import to_lower_case
from lucenepy.registry import term_filter

# U+03A2 is unassigned: it is where a capital final sigma would be.
_FOLDINGS = str.maketrans("ςάέήίϊΐύϋΰόώ\u03a2", "σαεηιιιυυυοως")


@term_filter("greekLowercase", normalizes=True, per_character=True)
def greek_lowercase(term: str) -> str:
    """Convert to lower case, remove Greek accents, and replace the final sigma with σ."""
    return to_lower_case(term).translate(_FOLDINGS)
