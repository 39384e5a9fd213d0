"""Lucene's UpperCaseFilter."""

from collections.abc import Callable

from lucenepy.analysis.unicode.case import to_upper_case
from lucenepy.registry import term_filter


@term_filter("uppercase", normalizes=True, per_character=True)
def uppercase() -> Callable[[str], str]:
    """Convert each character to upper case without regard to context, as Java does: ß stays ß."""
    return to_upper_case
