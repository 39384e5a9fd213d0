"""The normalizers that are described by the rule files in `stemming/rules/`."""

from typing import Literal

from lucenepy.analysis.stemming.rule_program import BatchFilter, load_rules
from lucenepy.registry import term_filter


@term_filter("arabicNormalization", normalizes=True, batch=True)
def arabic_normalization() -> BatchFilter:
    """Unify the forms of alef, yeh and teh marbuta, and remove tatweel and harakat."""
    return load_rules("arabic_normalization")


@term_filter("bengaliNormalization", skip_keywords=True, normalizes=True, batch=True)
def bengali_normalization() -> BatchFilter:
    """Unify Bengali spellings that sound alike."""
    return load_rules("bengali_normalization")


@term_filter("germanNormalization", normalizes=True, batch=True)
def german_normalization() -> BatchFilter:
    """Fold ä, ö, ü and the digraphs ae, oe, ue to a, o, u, and ß to ss."""
    return load_rules("german_normalization")


@term_filter("hindiNormalization", skip_keywords=True, normalizes=True, batch=True)
def hindi_normalization() -> BatchFilter:
    """Unify Hindi spellings: shorten vowels, unify nasals, and remove nukta and virama."""
    return load_rules("hindi_normalization")


@term_filter("indicNormalization", normalizes=True, batch=True)
def indic_normalization() -> BatchFilter:
    """Compose the letters that have several encodings in the scripts of India."""
    return load_rules("indic_normalization")


@term_filter("norwegianNormalization", normalizes=True, batch=True)
def norwegian_normalization() -> BatchFilter:
    """Like `scandinavianNormalization`, but keep ao and oo."""
    return load_rules("scandinavian_normalization", "norwegian")


@term_filter("persianNormalization", normalizes=True, batch=True)
def persian_normalization() -> BatchFilter:
    """Unify the Persian forms of yeh, kaf and heh, and remove hamza above."""
    return load_rules("persian_normalization")


@term_filter("romanianNormalization", normalizes=True, batch=True, per_character=True)
def romanian_normalization() -> BatchFilter:
    """Replace the cedilla of ş and ţ with a comma below."""
    return load_rules("romanian_normalization")


@term_filter("scandinavianFolding", normalizes=True, batch=True)
def scandinavian_folding() -> BatchFilter:
    """Fold å, ä, æ, aa, ae and ao to a, and ö, ø, oe and oo to o."""
    return load_rules("scandinavian_folding")


@term_filter("scandinavianNormalization", normalizes=True, batch=True)
def scandinavian_normalization() -> BatchFilter:
    """Replace aa and ao with å, ä and ae with æ, and ö, oe and oo with ø."""
    return load_rules("scandinavian_normalization")


@term_filter("serbianNormalization", normalizes=True, batch=True)
def serbian_normalization(*, haircut: Literal["bald", "regular"] = "bald") -> BatchFilter:
    """Convert lower-case Serbian Cyrillic to Latin, without diacritics if `haircut` is `bald`."""
    return load_rules("serbian_normalization", haircut)


@term_filter("soraniNormalization", normalizes=True, batch=True)
def sorani_normalization() -> BatchFilter:
    """Unify the Sorani forms of yeh, kaf, heh and reh, and remove harakat and format characters."""
    return load_rules("sorani_normalization")


@term_filter("teluguNormalization", skip_keywords=True, normalizes=True, batch=True)
def telugu_normalization() -> BatchFilter:
    """Unify Telugu spellings: shorten and compose vowels, and remove visarga and joiners."""
    return load_rules("telugu_normalization")
