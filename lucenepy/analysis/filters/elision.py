"""Lucene's ElisionFilter."""

from collections.abc import Callable

import numpy as np

from lucenepy.analysis.filter_support.word_sets import make_word_predicate
from lucenepy.analysis.filters.apostrophe import apostrophe
from lucenepy.analysis.pipeline.packed_filters import find_characters, set_packed_form
from lucenepy.analysis.terms.packed_terms import PackedTerms
from lucenepy.analysis.terms.vocabulary import Vocabulary
from lucenepy.registry import Words, term_filter

# The list of Lucene's FrenchAnalyzer.
_FRENCH_ARTICLES = ("l", "m", "t", "qu", "n", "s", "j", "d", "c", "jusqu", "quoiqu", "lorsqu", "puisqu")


@term_filter("elision", normalizes=True)
def elision(*, articles: Words | None = None, ignore_case: bool = False) -> Callable[[str], str]:
    """Remove an elided article and its apostrophe: l'avion becomes avion.

    Without `articles`, the French articles are removed, ignoring case.
    """
    if articles is None:
        articles, ignore_case = _FRENCH_ARTICLES, True
    is_article = make_word_predicate(articles, ignore_case)

    def remove_article(term: str) -> str:
        prefix = apostrophe(term)
        return term[len(prefix) + 1 :] if prefix != term and is_article(prefix) else term

    def remove_packed_articles(terms: PackedTerms) -> tuple[PackedTerms, None]:
        offsets = find_characters(terms, "'’")
        rows, first_indices = np.unique(terms.ends.searchsorted(offsets), return_index=True)
        offsets, prefixes = offsets[first_indices], Vocabulary()
        prefix_ids = prefixes.intern_spans(terms.characters, terms.starts[rows], offsets)
        is_elided = prefixes.map_terms(is_article, prefix_ids, np.bool_)
        starts = terms.starts.copy()
        starts[rows[is_elided]] = offsets[is_elided] + 1
        return PackedTerms.from_spans(terms.characters, starts, terms.ends), None

    return set_packed_form(remove_article, remove_packed_articles)
