"""Lucene's ThaiCharFilter."""

import re
from collections.abc import Iterator

import numpy as np

from lucenepy.analysis.lexing.lexer import compile_constant_lexer
from lucenepy.analysis.pipeline.offset_correction import create_text_batch
from lucenepy.registry import char_filter

_INVISIBLE = "\u200b\u200c\u200d\ufeff"
_VOWELS = "\u0e31\u0e34\u0e35\u0e36\u0e37\u0e38\u0e39\u0e3a\u0e47"  # written above or below a consonant
_TONES = "\u0e48\u0e49\u0e4a\u0e4b\u0e4c"
_MARKS = f"{_VOWELS}{_TONES}\u0e4d\u0e4e"
_MISSPELLING = re.compile(f"เเ|\u0e4d[{_TONES}]?า")

# Corrections interact, so they are applied to each whole run of the characters that they involve.
_INVOLVED = f"[{_INVISIBLE}{_MARKS}เาๅ]"
_REPEATED_MARK = "|".join(mark * 2 for mark in _MARKS)
_ERROR = f"[{_INVISIBLE}ๅ]|{_REPEATED_MARK}|{_MISSPELLING.pattern}|[{_TONES}][{_VOWELS}]"
_RUN_WITH_ERROR = f"{_INVOLVED}*({_ERROR}){_INVOLVED}*"


@char_filter("thai", normalizes=True, batch=True)
def thai(texts: list[str]) -> list[list[tuple[int, int, str]]]:
    """Correct Thai typing errors before segmentation: repeated or misordered marks, and split vowels.

    Zero-width characters are removed.
    """
    edits: list[list[tuple[int, int, str]]] = [[] for _ in texts]
    if all(map(str.isascii, texts)):
        return edits
    batch = create_text_batch(texts)
    starts, ends, _ = compile_constant_lexer(_RUN_WITH_ERROR).find(batch)
    docs = batch.starts.searchsorted(starts, "right") - 1
    for doc, start, end in np.column_stack(
        [docs, starts - batch.starts[docs], ends - batch.starts[docs]]
    ).tolist():
        edits[doc] += _correct_run(list(texts[doc][start:end]), start, texts[doc][start - 1 : start])
    return edits


def _correct_run(characters: list[str], offset: int, previous: str) -> Iterator[tuple[int, int, str]]:
    """Yield edits that cover `characters`, which start at `offset` and follow the character `previous`."""
    index = 0
    while index < len(characters):
        character, window = characters[index], "".join(characters[index : index + 3])
        length, output = 1, character
        if character in _INVISIBLE or (character in _MARKS and character == previous):
            output = ""
        elif misspelling := _MISSPELLING.match(window):
            length, output = misspelling.end(), "แ" if character == "เ" else misspelling[0][1:-1] + "ำ"
        elif character in _TONES and len(window) > 1 and window[1] in _VOWELS:
            characters[index : index + 2] = window[1], character
            continue
        elif character == "ๅ" and previous not in ("ฤ", "ฦ"):
            output = "า"
        yield offset + index, offset + index + length, output
        index, previous = index + length, output[-1:] or previous
