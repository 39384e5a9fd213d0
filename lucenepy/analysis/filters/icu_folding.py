"""Lucene's ICUFoldingFilter."""

from collections.abc import Callable

from lucenepy.analysis.icu.normalizer import create_normalizing_filter, load_normalizer
from lucenepy.registry import term_filter


@term_filter("icuFolding", normalizes=True, batch=True)
def icu_folding(*, filter: str | None = None) -> Callable[[list[str]], list[str]]:
    """Fold case, accents, widths, digits and other variants in every script: Résumé becomes resume.

    Only the characters in the UnicodeSet `filter`, such as `[^åäöÅÄÖ]`, are folded.
    """
    return create_normalizing_filter(load_normalizer("utr30", "compose", filter))
