"""Lucene's Snowball stemmers: release 2.2.0, with later changes to a few languages applied as patches."""

import functools
import re
from collections.abc import Callable
from typing import Literal

import numpy as np

from lucenepy.analysis.pipeline.packed_filters import (
    TermSelector,
    create_batch_filter,
    select_by_characters,
    select_by_pattern,
    select_by_words,
    select_supplementary,
)
from lucenepy.analysis.stemming.estonian import compile_estonian, load_irregular_verbs
from lucenepy.analysis.stemming.snowball_compiler import compile_stemmer
from lucenepy.analysis.terms.packed_terms import PackedTerms
from lucenepy.analysis.unicode.utf16 import SUPPLEMENTARY_CHARACTER

type Language = Literal[
    "Arabic", "Armenian", "Basque", "Catalan", "Danish", "Dutch", "English", "Estonian", "Finnish", "French",
    "German", "German2", "Greek", "Hindi", "Hungarian", "Indonesian", "Irish", "Italian", "Lithuanian",
    "Nepali", "Norwegian", "Porter", "Portuguese", "Romanian", "Russian", "Serbian", "Spanish", "Swedish",
    "Tamil", "Turkish", "Yiddish",
]  # fmt: skip
type StemFunction = Callable[[list[str]], list[str]]

_PADDED_ASTRAL = re.compile(f"({SUPPLEMENTARY_CHARACTER.pattern})\uffff")


def create_stemmer(language: Language) -> StemFunction:
    """Return a thread-safe batch term filter that stems words of `language`."""
    name = language.lower().removesuffix("2")
    stem_unpatched = _load_snowball_stemmer(name)
    stem_strings = create_batch_filter(stem_unpatched)
    select_patched_words = None
    if name in _PATCHES:
        patch, create_selector = _PATCHES[name]
        stem_strings, select_patched_words = functools.partial(patch, stem_strings), create_selector()

    def stem_words(words: PackedTerms) -> PackedTerms:
        stems = stem_unpatched(words)
        if select_patched_words and len(rows := np.flatnonzero(select_patched_words(words))):
            stems = stems.replace_rows(rows, stem_strings(words.take(rows).to_strings()))
        if words.characters.max() > 0xFFFF:
            rows = np.flatnonzero(select_supplementary(words))
            stems = stems.replace_rows(rows, _stem_with_padding(stem_strings, words.take(rows).to_strings()))
        return stems

    return create_batch_filter(stem_words)


def _stem_with_padding(stem: StemFunction, words: list[str]) -> list[str]:
    """Pad each character beyond U+FFFF during stemming, since Java counts it as two."""
    stems = stem([SUPPLEMENTARY_CHARACTER.sub("\\g<0>\uffff", word) for word in words])
    return [_PADDED_ASTRAL.sub(r"\1", stemmed) for stemmed in stems]


@functools.cache
def _load_snowball_stemmer(name: str) -> Callable[[PackedTerms], PackedTerms]:
    return (compile_estonian() if name == "estonian" else compile_stemmer(name)).stem_words


_match_dutch_prefix = re.compile("[aeiouyäëïöüáéíóúè][^\0-\x7fäëïöüáéíóúè]|è").match


def _stem_dutch(stem: StemFunction, words: list[str]) -> list[str]:
    """Measure the minimum stem length of 3 in characters, not in bytes."""
    prefixes = {index: match[0] for index, match in enumerate(map(_match_dutch_prefix, words)) if match}
    words = words.copy()
    for index, prefix in prefixes.items():
        words[index] = prefix[0].replace("è", "a") + "x" * len(prefix[1:]) + words[index][len(prefix) :]
    stems = stem(words)
    for index, prefix in prefixes.items():
        first_letter = "è" if prefix[0] == "è" else stems[index][0]
        stems[index] = first_letter + prefix[1:] + stems[index][len(prefix) :]
    return stems


_match_double_letter = re.compile(r"'?([aeo]([bdfgmnprt])\2)").match


def _stem_english(stem: StemFunction, words: list[str]) -> list[str]:
    """Keep the double letter of words such as "added" and "erring"."""
    return [
        match[1] if len(stemmed) == 2 and (match := _match_double_letter(word)) else stemmed
        for word, stemmed in zip(words, stem(words), strict=True)
    ]


def _stem_estonian(stem: StemFunction, words: list[str]) -> list[str]:
    """Look up irregular verb forms."""
    return list(map(load_irregular_verbs().get, words, stem(words), strict=True))


_UMLAUTS = {"ae": "ä", "oe": "ö", "ue": "ü", "qu": "qu"}
_DIGRAPH = re.compile("|".join(_UMLAUTS))
_SEMIVOWEL = re.compile("([aeiouyäöü])([uy])(?=[aeiouyäöü])")


def _stem_german(stem: StemFunction, words: list[str]) -> list[str]:
    """Read the digraphs ae, oe and ue as umlauts, and keep the -em of "system"."""

    def replace_digraphs(word: str) -> str:
        word = _SEMIVOWEL.sub(lambda match: match[1] + match[2].upper(), word)
        return _DIGRAPH.sub(lambda match: _UMLAUTS[match[0]], word)

    words = [
        replace_digraphs(word) if "ae" in word or "oe" in word or "ue" in word else word for word in words
    ]
    protected_indices = [index for index, word in enumerate(words) if word.endswith("system")]
    for index in protected_indices:
        words[index] += "."
    stems = stem(words)
    for index in protected_indices:
        stems[index] = stems[index][:-1]
    return stems


def _stem_italian(stem: StemFunction, words: list[str]) -> list[str]:
    """Stem the noun "divano" to "divan", instead of removing the verb suffix -ano."""
    return list(map({"divano": "divan"}.get, words, stem(words), strict=True))


def _stem_romanian(stem: StemFunction, words: list[str]) -> list[str]:
    """Use s and t with a comma below, where release 2.2.0 expects a cedilla."""
    stems = stem([word.replace("ș", "ş").replace("ț", "ţ") for word in words])
    return [stemmed.replace("ş", "ș").replace("ţ", "ț") for stemmed in stems]


_match_ost_in_region = re.compile(
    "(?=.{6})[^aeiouyäåö]*+[aeiouyäåö]++[^aeiouyäåö].*(?<=[iklnprtuv])öst", re.DOTALL
).fullmatch


def _stem_swedish(stem: StemFunction, words: list[str]) -> list[str]:
    """Remove the t of -öst after any of i, k, l, n, p, r, t, u and v, not only after l."""
    return [
        stemmed[:-1]
        if stemmed.endswith("öst")
        and _match_ost_in_region(stemmed)
        # These suffixes belong to the same step as -öst, and a step removes only one suffix.
        and not word.startswith(("lig", "ig", "els"), len(stemmed))
        else stemmed
        for word, stemmed in zip(words, stem(words), strict=True)
    ]


# Each patch gets only the words that its selector finds.
_PATCHES: dict[str, tuple[Callable[[StemFunction, list[str]], list[str]], Callable[[], TermSelector]]] = {
    "dutch": (_stem_dutch, lambda: select_by_pattern("[^\0-\x7fäëïöüáéíóú]")),
    "english": (_stem_english, lambda: select_by_pattern(r"[aeo]([bdfgmnprt])\1")),
    "estonian": (_stem_estonian, lambda: select_by_words(load_irregular_verbs())),
    "german": (_stem_german, lambda: select_by_pattern("[aou]e|system")),
    "italian": (_stem_italian, lambda: select_by_words(["divano"])),
    "romanian": (_stem_romanian, lambda: select_by_characters("șțşţ")),
    "swedish": (_stem_swedish, lambda: select_by_pattern("öst")),
}
