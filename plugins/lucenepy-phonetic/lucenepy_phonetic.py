"""A term filter that adds phonetic codes, so that names match by pronunciation."""

from collections.abc import Callable
from typing import Any, Literal

import jellyfish

import lucenepy as lp

ENCODERS = {"Metaphone": jellyfish.metaphone, "Soundex": jellyfish.soundex, "Nysiis": jellyfish.nysiis}


@lp.term_filter("jellyfish", skip_keywords=True)
def add_phonetic_code(
    term: str, *, encoder: Literal["Metaphone", "Soundex", "Nysiis"] = "Metaphone", inject: bool = True
) -> list[str]:
    """Add the phonetic code of each word of ASCII letters. Without `inject`, the code replaces the word."""
    letters = term.replace("'", "").replace("’", "")
    code = ENCODERS[encoder](letters) if letters.isascii() and letters.isalpha() else ""
    if not code or code == term:
        return [term]
    return [code, term] if inject else [code]


@lp.hookimpl
def register_components(register: Callable[[Any], None]) -> None:
    register(add_phonetic_code)
