"""Lucene's DecimalDigitFilter."""

import functools

from lucenepy.analysis.unicode.tables import load_table
from lucenepy.registry import term_filter


@term_filter("decimalDigit", normalizes=True, per_character=True)
def decimal_digit(term: str) -> str:
    """Replace the decimal digits of every script with 0 to 9."""
    return term if term.isascii() else term.translate(_build_digit_table())


@functools.cache
def _build_digit_table() -> dict[int, str]:
    digit_ranges = load_table("java_categories")["decimal_digits"]
    return {
        code_point: str((code_point - zero) % 10)
        for zero, last in digit_ranges
        for code_point in range(zero, last + 1)
    }
