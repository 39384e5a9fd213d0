"""Lucene's LengthFilter and CodepointCountFilter."""

from collections.abc import Callable
from typing import Annotated

from lucenepy.analysis.unicode.utf16 import count_code_units
from lucenepy.registry import Range, term_filter

type _Length = Annotated[int, Range(0)]
type _Filter = Callable[[list[str]], list[str | None]]


@term_filter("length", batch=True)
def length(*, min_: _Length, max_: _Length) -> _Filter:
    """Remove terms shorter than `min` or longer than `max`, measured in UTF-16 code units."""
    return _create_filter(min_, max_, count_code_units)


@term_filter("codepointCount", batch=True)
def codepoint_count(*, min_: _Length, max_: _Length) -> _Filter:
    """Remove terms with fewer code points than `min` or more than `max`."""
    return _create_filter(min_, max_, len)


def _create_filter(min_length: int, max_length: int, measure: Callable[[str], int]) -> _Filter:
    if min_length > max_length:
        raise ValueError(f"min ({min_length}) is greater than max ({max_length})")
    return lambda terms: [term if min_length <= measure(term) <= max_length else None for term in terms]
