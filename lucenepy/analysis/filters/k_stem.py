"""Lucene's KStemFilter."""

from collections.abc import Callable

from lucenepy.analysis.stemming.krovetz import load_krovetz_stemmer
from lucenepy.registry import term_filter


@term_filter("kStem", skip_keywords=True)
def k_stem() -> Callable[[str], str]:
    """Stem lower-case English words with Krovetz's algorithm, whose stems are mostly dictionary words."""
    return load_krovetz_stemmer().stem_word
