"""Lucene's DoubleMetaphoneFilter."""

import functools

from lucenepy.analysis.phonetic.code_filter import CodeFilter
from lucenepy.analysis.phonetic.double_metaphone import CodeLength, encode_double_metaphone
from lucenepy.registry import column_filter


@column_filter("doubleMetaphone", per_token=True)
def double_metaphone(*, inject: bool = True, max_code_length: CodeLength = 4) -> CodeFilter:
    """Add each word's primary and alternate Double Metaphone codes. Without `inject`, they replace it."""

    def list_outputs(term: str) -> list[str]:
        primary, alternate = encode_double_metaphone(term, max_code_length)
        if primary == term or not (primary or alternate):
            return [term]
        codes = (
            [primary, alternate] if primary and alternate and primary != alternate else [primary or alternate]
        )
        return [term, *codes] if inject else codes

    return CodeFilter(functools.partial(map, list_outputs))
