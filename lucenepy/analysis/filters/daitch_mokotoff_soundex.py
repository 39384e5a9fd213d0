"""Lucene's DaitchMokotoffSoundexFilter."""

import functools

from lucenepy.analysis.phonetic.code_filter import CodeFilter
from lucenepy.analysis.phonetic.daitch_mokotoff import encode_daitch_mokotoff
from lucenepy.registry import column_filter


@column_filter("daitchMokotoffSoundex", per_token=True)
def daitch_mokotoff_soundex(*, inject: bool = True) -> CodeFilter:
    """Add each word's Daitch-Mokotoff codes, which suit Slavic and Yiddish names.

    Without `inject`, they replace the word.
    """

    def list_outputs(term: str) -> list[str]:
        codes = encode_daitch_mokotoff(term) if term else []
        return [term, *codes] if inject or not term else codes

    return CodeFilter(functools.partial(map, list_outputs))
