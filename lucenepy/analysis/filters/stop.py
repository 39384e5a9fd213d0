"""Lucene's StopFilter."""

from collections.abc import Callable

from lucenepy.analysis.filter_support.word_sets import WordFormat, make_word_predicate, parse_word_list
from lucenepy.analysis.pipeline.packed_filters import affects_only, select_by_words
from lucenepy.registry import Words, term_filter


@term_filter("stop", batch=True)
def stop(
    *, words: Words | None = None, format: WordFormat | None = None, ignore_case: bool = False
) -> Callable[[list[str]], list[str | None]]:
    """Remove `words`, by default 33 English stop words, leaving position gaps."""
    stop_words = parse_word_list(words, format)
    is_stop_word = make_word_predicate(stop_words, ignore_case)

    @affects_only(select_by_words(stop_words, ignore_case), batch=True)
    def remove_stop_words(terms: list[str]) -> list[str | None]:
        return [None if is_stop_word(term) else term for term in terms]

    return remove_stop_words
