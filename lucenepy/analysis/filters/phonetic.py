"""Lucene's PhoneticFilter."""

import functools
from collections.abc import Callable, Iterable
from typing import Literal

from lucenepy.analysis.phonetic import encoders
from lucenepy.analysis.phonetic.code_filter import CodeFilter
from lucenepy.analysis.phonetic.double_metaphone import CodeLength, encode_double_metaphone
from lucenepy.registry import column_filter

type EncoderName = Literal[
    "DoubleMetaphone",
    "Metaphone",
    "Soundex",
    "RefinedSoundex",
    "Caverphone",
    "Caverphone2",
    "ColognePhonetic",
    "Nysiis",
]

_BOUNDED_ENCODERS: dict[str, Callable[..., list[str]]] = {
    "DoubleMetaphone": lambda words, max_length: [
        encode_double_metaphone(word, max_length)[0] for word in words
    ],
    "Metaphone": encoders.encode_metaphone,
}
_ENCODERS: dict[str, Callable[[list[str]], Iterable[str]]] = {
    "Soundex": encoders.encode_soundex,
    "RefinedSoundex": encoders.encode_refined_soundex,
    "Caverphone": functools.partial(map, encoders.encode_caverphone),
    "Caverphone2": functools.partial(map, encoders.encode_caverphone),
    "ColognePhonetic": encoders.encode_cologne,
    "Nysiis": functools.partial(map, encoders.encode_nysiis),
}


@column_filter("phonetic", per_token=True)
def phonetic(
    *, encoder: EncoderName = "Metaphone", inject: bool = True, max_code_length: CodeLength | None = None
) -> CodeFilter:
    """Add each word's phonetic code at its position, so that Smyth finds Smith.

    Without `inject`, the code replaces the word. `maxCodeLength` applies to the two Metaphone encoders, and
    defaults to 4.
    """
    encode: Callable[[list[str]], Iterable[str]]
    if encoder in _BOUNDED_ENCODERS:
        max_length = 4 if max_code_length is None else max_code_length
        encode = functools.partial(_BOUNDED_ENCODERS[encoder], max_length=max_length)
    elif max_code_length is None:
        encode = _ENCODERS[encoder]
    else:
        raise ValueError(f"maxCodeLength requires the encoder Metaphone or DoubleMetaphone, not {encoder}")

    def list_outputs(terms: list[str]) -> list[tuple[str, ...]]:
        return [
            (term,) if not term or not code or code == term else (code, term) if inject else (code,)
            for term, code in zip(terms, encode(terms), strict=True)
        ]

    return CodeFilter(list_outputs)
