"""Analysis of short query texts, where the fixed cost of a batch would dominate."""

import itertools
from collections.abc import Callable, Sequence

from lucenepy.analysis.lexing.scanner import Scanner
from lucenepy.analysis.pipeline.steps import Step
from lucenepy.analysis.pipeline.term_filters import TermFilter, apply_filters
from lucenepy.analysis.token import QueryTerm, boost_query_term
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.util.cache import BoundedCache

MAX_CACHED_TEXTS = 1 << 15
MAX_CACHED_TEXT_LENGTH = 100
MAX_WORD_BY_WORD_LENGTH = 1000

type _Result = tuple[tuple[QueryTerm, ...], int]  # the terms, and the position count


class QueryAnalyzer:
    """Caches the terms of short texts, and analyzes word by word if the chain ignores context."""

    def __init__(
        self,
        has_char_filters: bool,
        tokenizer: Step,
        filters: Sequence[TermFilter | Step],
        analyze_batch: Callable[[list[str]], TokenBatch],
    ) -> None:
        self._analyze_batch = analyze_batch
        self.is_word_by_word = (
            not has_char_filters
            and tokenizer.component.splits_at_spaces
            and all(step.component.per_token for step in filters)
        )
        self._term_filters = [step for step in filters if isinstance(step, TermFilter)]
        self._can_skip_tokenizer: Callable[[str], bool] = lambda text: False
        if self.is_word_by_word and isinstance(tokenizer.function, Scanner) and self._term_filters == filters:
            self._can_skip_tokenizer = tokenizer.function.is_single_token
        self._cache = BoundedCache[str, _Result](MAX_CACHED_TEXTS)

    def analyze(self, text: str) -> tuple[QueryTerm, ...]:
        if not self.is_word_by_word or " " not in text or len(text) > MAX_WORD_BY_WORD_LENGTH:
            return (self._cache.get(text) or self._analyze_and_cache([text])[text])[0]
        words = text.split(" ")
        cached_results = list(map(self._cache.get, words))
        new_results = {}
        if None in cached_results:
            missing_words = [word for word, cached in zip(words, cached_results, strict=True) if not cached]
            new_results = self._analyze_and_cache(missing_words)
        terms = []
        base_position = 0
        for word, cached in zip(words, cached_results, strict=True):
            word_terms, position_count = cached or new_results[word]
            for term in word_terms:
                moved_term = QueryTerm(term.term, base_position + term.position, term.position_length)
                terms.append(
                    moved_term if type(term) is QueryTerm else boost_query_term(moved_term, term.boost)
                )
            base_position += position_count
        return tuple(terms)

    def analyze_word(self, word: str) -> list[str] | None:
        """Return the term of `word` in a list (empty for a stop word), or None for several or a boost."""
        if word not in self._cache and self._can_skip_tokenizer(word):
            terms = apply_filters(self._term_filters, [word])[0]
            return terms if len(terms) <= 1 else None
        query_terms, position_count = self._cache.get(word) or self._analyze_and_cache([word])[word]
        if position_count != 1 or [(*term[1:], term.boost) for term in query_terms] not in ([], [(0, 1, 1)]):
            return None
        return [term.term for term in query_terms]

    def _analyze_and_cache(self, texts: list[str]) -> dict[str, _Result]:
        analyze = self._filter_words if all(map(self._can_skip_tokenizer, texts)) else self._run_batch
        results = dict(zip(texts, analyze(texts), strict=True))
        for text, result in results.items():
            if len(text) <= MAX_CACHED_TEXT_LENGTH:
                self._cache.store(text, result)
        return results

    def _filter_words(self, words: list[str]) -> list[_Result]:
        results, bounds = apply_filters(self._term_filters, words)
        terms = tuple([QueryTerm(term, 0) for term in results])
        term_bounds = range(len(words) + 1) if bounds is None else bounds.tolist()
        return [(terms[start:end], 1) for start, end in itertools.pairwise(term_bounds)]

    def _run_batch(self, texts: list[str]) -> list[_Result]:
        batch = self._analyze_batch(texts)
        terms = batch.list_query_terms()
        groups = [terms[start:end] for start, end in itertools.pairwise(batch.doc_starts.tolist())]
        return list(zip(groups, batch.position_counts.tolist(), strict=True))
