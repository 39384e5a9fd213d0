"""Lucene's PatternReplaceFilter."""

from collections.abc import Callable
from typing import Literal

from lucenepy.analysis.java_regex.pattern import JavaPattern
from lucenepy.registry import term_filter


@term_filter("patternReplace", batch=True)
def pattern_replace(
    *, pattern: str, replacement: str = "", replace: Literal["all", "first"] = "all"
) -> Callable[[list[str]], list[str]]:
    """Replace matches of the Java `pattern` in each term. In `replacement`, `$1` is the first group."""
    java_pattern = JavaPattern(pattern)
    parts = list(java_pattern.parse_replacement(replacement))

    def replace_matches(terms: list[str]) -> list[str]:
        results = terms.copy()
        for index, result in java_pattern.replace_in_terms(terms, parts, replace == "first").items():
            results[index] = result
        return results

    return replace_matches
