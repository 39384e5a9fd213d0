"""Lucene's CJKWidthFilter."""

import re

from lucenepy.analysis.pipeline.packed_filters import affects_only, select_by_pattern
from lucenepy.analysis.unicode.width import build_width_foldings
from lucenepy.registry import term_filter

_WIDTH_VARIANT = re.compile(".[ﾞﾟ]|[！-～･-ﾟ]", re.DOTALL)


@term_filter("cjkWidth", normalizes=True)
@affects_only(select_by_pattern("[！-ﾟ]"))
def cjk_width(term: str) -> str:
    """Fold full-width ASCII variants to ASCII, and half-width katakana to standard katakana."""
    return term if term.isascii() else _WIDTH_VARIANT.sub(_fold_width, term)


def _fold_width(match: re.Match[str]) -> str:
    foldings = build_width_foldings()
    return foldings.get(match[0]) or "".join(foldings.get(character, character) for character in match[0])
