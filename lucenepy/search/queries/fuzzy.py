"""The query for the terms within an edit distance of a term."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar

import numpy as np

from lucenepy.automata.levenshtein import compile_levenshtein
from lucenepy.errors import LimitError
from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.context import SearchContext
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.dismax import DisjunctionMaxQuery
from lucenepy.search.queries.multi_term import get_string_field_reader
from lucenepy.search.queries.term import TermQuery, TermWeight
from lucenepy.search.query import MAX_CLAUSES, Query, format_field_prefix
from lucenepy.search.statistics import SimilarTerm
from lucenepy.similarity.base import TermStatistics
from lucenepy.util.deadline import check_deadline
from lucenepy.util.validation import validate_flag, validate_integer, validate_string

MAX_EDITS = 2
MAX_TERM_LENGTH = 255


@dataclass(frozen=True)
class FuzzyQuery(Query):
    """Matches documents that contain a term within `max_edits` edits of `term`.

    Each expansion is boosted by its similarity to `term`, and scored with the highest document frequency of
    all expansions, so that a rare misspelling does not outrank the term itself.

    Args:
        field: The name of the field.
        term: The term, of at most 255 characters.
        max_edits: The maximum edit distance, from 0 to 2.
        prefix_length: The number of initial characters that must match exactly.
        max_expansions: The maximum number of terms searched. The most similar are used.
        transpositions: Whether swapping two adjacent characters counts as one edit.
    """

    field: str
    term: str
    max_edits: int = MAX_EDITS
    prefix_length: int = 0
    max_expansions: int = 50
    transpositions: bool = True

    def __post_init__(self) -> None:
        self.validate_attributes(
            field=validate_string,
            term=validate_string,
            max_edits=partial(validate_integer, high=MAX_EDITS),
            prefix_length=validate_integer,
            max_expansions=partial(validate_integer, low=1),
            transpositions=validate_flag,
        )
        if len(self.term) > MAX_TERM_LENGTH:
            raise LimitError(
                f"FuzzyQuery: term has {len(self.term):,} characters; the limit is {MAX_TERM_LENGTH}"
            )

    def rewrite(self, context: SearchContext) -> Query:
        reader = get_string_field_reader(context, self.field)
        expansions = sorted(
            context.statistics.get_expansions(reader, self, min(self.max_expansions, MAX_CLAUSES))
        )
        statistics = [context.get_term_statistics(reader, term) for term, _ in expansions]
        is_blended = context.scoring_model.blends_fuzzy_statistics
        if is_blended:
            doc_freq = max((term_statistics.doc_freq for term_statistics in statistics), default=0)
            total_freq = sum(term_statistics.total_term_freq for term_statistics in statistics)
            statistics = [TermStatistics(term, doc_freq, total_freq) for term, _ in expansions]
        clauses = []
        for (term, similarity), term_statistics in zip(expansions, statistics, strict=True):
            if similarity > 0 or is_blended:
                blended = BlendedTermQuery(self.field, term, term_statistics)
                clauses.append(blended if similarity == 1 else BoostQuery(blended, max(similarity, 0)))
        if not is_blended:  # also a sum, but without Lucene 4's coordination factor
            return DisjunctionMaxQuery(clauses, 1.0)
        return BooleanQuery(should=clauses)

    def iterate_similar_terms(self, reader: FieldReader) -> Iterator[SimilarTerm]:
        """Yield the matching terms of live documents by descending similarity, and then in term order."""
        ranked = self._rank_terms(reader) if self.term else [SimilarTerm("", 1.0)]
        return (candidate for candidate in ranked if reader.get_doc_freq(candidate.term))

    def _rank_terms(self, reader: FieldReader) -> Iterator[SimilarTerm]:
        """Increase the edit distance only when the terms that it adds could be the next most similar."""
        yield SimilarTerm(self.term, 1.0)
        prefix, suffix, length = (
            self.term[: self.prefix_length],
            self.term[self.prefix_length :],
            len(self.term),
        )
        visited_terms = {self.term}
        pending: list[tuple[float, str]] = []  # the most similar is last
        for edits in range(1, self.max_edits + 1):
            check_deadline()
            new_terms = (
                set(reader.list_terms(compile_levenshtein(suffix, edits, self.transpositions), prefix))
                - visited_terms
            )
            visited_terms |= new_terms
            pending += [(-_compute_similarity(edits, min(len(term), length)), term) for term in new_terms]
            pending.sort(reverse=True)
            while pending and (
                edits == self.max_edits or -pending[-1][0] > _compute_similarity(edits + 1, length)
            ):
                negated_similarity, term = pending.pop()
                yield SimilarTerm(term, -negated_similarity)

    def to_string(self, default_field: str = "") -> str:
        return f"{format_field_prefix(self.field, default_field)}{self.term}~{self.max_edits}"


def compute_word_similarity(word: str, other: str) -> float:
    """Return the similarity with which a FuzzyQuery for `word` expands to `other`, or 0 if it does not."""
    for edits in range(MAX_EDITS + 1):
        if word == other or (edits and compile_levenshtein(word, edits, True).accepts(other)):
            return _compute_similarity(edits, min(len(word), len(other)))
    return 0.0


@cache
def _compute_similarity(edits: int, length: int) -> float:
    return float(np.float32(1) - np.float32(edits) / np.float32(length)) if length else -np.inf


@dataclass(frozen=True, eq=False)
class BlendedTermQuery(TermQuery):
    """A term that is scored with the given `statistics`. As in Lucene, it equals its TermQuery."""

    statistics: TermStatistics
    _clause_count: ClassVar[int] = 0  # limited by max_expansions instead

    def create_weight(self, context: SearchContext, boost: float) -> TermWeight:
        return TermWeight(self, context, boost, self.statistics)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TermQuery) and (self.field, self.term) == (other.field, other.term)

    __hash__ = TermQuery.__hash__
