"""Lucene's HunspellStemFilter."""

from collections.abc import Callable

from lucenepy.analysis.hunspell.stemmer import load_stemmer
from lucenepy.config.parameters import Files
from lucenepy.registry import term_filter
from lucenepy.registry.resources import get_single_file


@term_filter("hunspellStem", skip_keywords=True)
def hunspell_stem(
    *,
    dictionary: Files,
    affix: Files,
    ignore_case: bool = False,
    longest_only: bool = False,
    strict_affix_parsing: bool = True,
    recursion_cap: int = 0,
) -> Callable[[str], str | list[str]]:
    """Replace each word with its stems in a Hunspell dictionary, at one position. Unknown words are kept.

    `dictionary` is one or more `.dic` files, and `affix` their `.aff` file. `strictAffixParsing` and
    `recursionCap` have no effect, as in Lucene.
    """
    if not dictionary:
        raise ValueError("dictionary must be at least one file, got 0")
    stemmer = load_stemmer(get_single_file(affix, "affix"), dictionary, ignore_case)
    return stemmer.find_longest_stem if longest_only else stemmer.find_stems
