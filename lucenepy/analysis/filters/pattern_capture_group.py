"""Lucene's PatternCaptureGroupTokenFilter."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.java_regex.pattern import JavaPattern, JoinedTerms
from lucenepy.registry import term_filter


@term_filter("patternCaptureGroup", batch=True)
def pattern_capture_group(
    *, pattern: str, preserve_original: bool = True
) -> Callable[[list[str]], list[str | list[str]]]:
    """Emit a token for each group that the Java `pattern` captures, at the position of the input token.

    A term without captures is unchanged.
    """
    java_pattern = JavaPattern(pattern)
    groups = range(1, java_pattern.group_count + 1)

    def extract_captures(terms: list[str]) -> list[str | list[str]]:
        results: list[str | list[str]] = list(terms)
        if not groups:
            return results
        joined = JoinedTerms(terms)
        starts, ends = java_pattern.find_spans(joined, groups).T.reshape(-1, 2).T
        term_indices = joined.find_term_indices(starts)
        is_captured = starts < ends
        if preserve_original:
            is_captured &= ends - starts + 1 < np.diff(joined.starts)[term_indices]
        captures = joined.slice_text(starts[is_captured], ends[is_captured])
        outputs: list[str] = []
        for index, capture in zip(term_indices[is_captured].tolist(), captures, strict=True):
            if results[index] is not outputs:
                results[index] = outputs = [terms[index]] if preserve_original else []
            outputs.append(capture)
        return results

    return extract_captures
