"""Lucene's TurkishLowerCaseFilter."""

import re
from collections.abc import Callable

from lucenepy.analysis.pipeline.packed_filters import affects_only, select_by_characters, select_supplementary
from lucenepy.analysis.unicode.case import to_bmp_lower_case, to_lower_case
from lucenepy.analysis.unicode.tables import load_table
from lucenepy.registry import term_filter

_DOT_ABOVE = "\u0307"
_select_special = select_by_characters("I" + _DOT_ABOVE)


@term_filter("turkishLowercase", normalizes=True)
def turkish_lowercase() -> Callable[[str], str]:
    """Convert to lower case by the Turkish rules: I becomes ı, and İ becomes i."""
    marks = "".join(
        f"{first:c}-{last:c}" for first, last in load_table("java_categories")["nonspacing_marks"]
    )
    i_with_marks = re.compile(f"I([{marks}]+)")

    @affects_only(
        lambda terms: _select_special(terms) | select_supplementary(terms), map_others=to_bmp_lower_case
    )
    def lowercase_term(term: str) -> str:
        if _DOT_ABOVE in term:
            term = i_with_marks.sub(_compose_dotted_i, term)
        return to_lower_case(term.replace("I", "ı"))

    return lowercase_term


def _compose_dotted_i(match: re.Match[str]) -> str:
    return "i" + match[1].replace(_DOT_ABOVE, "") if _DOT_ABOVE in match[1] else match[0]
