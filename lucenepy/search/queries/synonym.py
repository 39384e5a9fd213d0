"""The query that scores several terms as if they were one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat
from numbers import Real
from operator import itemgetter

import numpy as np

from lucenepy.reader.field_reader import create_postings_union
from lucenepy.search.clause_accumulator import accumulate_clauses
from lucenepy.search.context import SearchContext
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.multi_term import get_string_field_reader
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.weight import Occurrences, Weight, make_single_doc_array
from lucenepy.similarity.base import TermStatistics
from lucenepy.similarity.explanation import Explanation, format_java_float
from lucenepy.util.arrays import DocIds, Float32Array, Scores
from lucenepy.util.deadline import poll_deadline
from lucenepy.util.validation import make_argument_error, validate_list, validate_string


@dataclass(frozen=True)
class SynonymQuery(Query):
    """Scores several terms as one, with their summed frequencies and highest document frequency.

    Args:
        field: The name of the field.
        terms: The terms, as they are indexed.
        boosts: A factor in (0, 1] for the frequency of each of `terms`. By default, all are 1.
    """

    field: str
    terms: Sequence[str]
    boosts: Sequence[float] | None = None

    def __post_init__(self) -> None:
        terms = [validate_string("an element of terms", term) for term in validate_list("terms", self.terms)]
        boosts = [1.0] * len(terms) if self.boosts is None else list(validate_list("boosts", self.boosts))
        if len(boosts) != len(terms) or not all(
            isinstance(boost, Real) and 0 < boost <= 1 for boost in boosts
        ):
            raise make_argument_error(
                "boosts", f"a number in (0, 1] for each of the terms {terms!r:.80}", self.boosts
            )
        pairs = sorted(zip(terms, np.array(boosts, np.float32).tolist(), strict=True), key=itemgetter(0))
        vars(self).update(
            field=validate_string("field", self.field),
            terms=tuple(term for term, _ in pairs),
            boosts=tuple(boost for _, boost in pairs) if any(boost != 1 for _, boost in pairs) else None,
        )
        self.register_children(self._create_term_queries())

    def rewrite(self, context: SearchContext) -> Query:
        get_string_field_reader(context, self.field)
        if len(self.terms) > 1 or self.boosts:
            return self
        return BooleanQuery(should=self._create_term_queries())

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        if context.needs_scores:
            return _SynonymWeight(self, context, boost)
        return context.rewrite(BooleanQuery(should=self._create_term_queries())).create_weight(context, boost)

    def to_string(self, default_field: str = "") -> str:
        clauses = [
            query.to_string(default_field) + ("" if boost == 1 else f"^{format_java_float(boost)}")
            for query, boost in self._iterate_term_boosts()
        ]
        return f"Synonym({' '.join(clauses)})"

    def compute_statistics(self, context: SearchContext) -> TermStatistics:
        """Return the statistics with which the terms are scored as one."""
        reader = context.get_field_reader(self.field)
        statistics = [context.get_term_statistics(reader, term) for term in poll_deadline(self.terms)]
        return TermStatistics(
            "synonym pseudo-term",  # as in Lucene; StableTflSimilarity scores its length
            max(term.doc_freq for term in statistics),
            sum(term.total_term_freq for term in statistics),
        )

    def create_boosted_queries(self) -> list[Query]:
        """Return a query for each term, with its boost."""
        pairs = self._iterate_term_boosts()
        return [query if boost == 1 else BoostQuery(query, boost) for query, boost in pairs]

    def _iterate_term_boosts(self) -> Iterator[tuple[TermQuery, float]]:
        return zip(self._create_term_queries(), self.boosts or repeat(1.0), strict=False)

    def _create_term_queries(self) -> list[TermQuery]:
        return [TermQuery(self.field, term) for term in self.terms]


class _SynonymWeight(Weight):
    def __init__(self, query: SynonymQuery, context: SearchContext, boost: float) -> None:
        self._query, self._context = query, context
        self._reader = reader = context.get_field_reader(query.field)
        self._postings = [reader.get_postings(term) for term in poll_deadline(query.terms)]
        self.cost = sum(postings.cost for postings in self._postings)
        self._scorer = context.create_scorer(reader, boost, [query.compute_statistics(context)])

    def matches(self, within: DocIds | None = None) -> DocIds:
        return create_postings_union(self._reader.documents, self._postings).matches(within)

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        doc_ids, freqs = self._sum_freqs(within)
        return doc_ids, self._scorer.score(freqs, self._context.read_norms(self._reader, doc_ids))

    def explain(self, doc_id: int) -> Explanation:
        _, freqs = self._sum_freqs(make_single_doc_array(doc_id))
        if not len(freqs):
            return Explanation.no_match("no matching term")
        freq = Explanation(freqs[0], f"termFreq={format_java_float(freqs[0])}")
        return self._context.explain_score(self._query, self._reader, self._scorer, doc_id, freq)

    def find_occurrences(self, doc_id: int) -> Iterator[Occurrences]:
        for term, postings in zip(self._query.terms, self._postings, strict=True):
            yield Occurrences(
                self._query.field, term, postings.read_positions(make_single_doc_array(doc_id))[1]
            )

    def _sum_freqs(self, within: DocIds | None) -> tuple[DocIds, Float32Array]:
        term_postings = (postings.read(within) for postings in self._postings)
        pairs = zip(term_postings, self._query.boosts or repeat(1.0), strict=False)
        totals = accumulate_clauses(
            ((doc_ids, freqs.astype(np.float32) * boost) for (doc_ids, freqs), boost in pairs),
            self._context.max_doc,
        )
        return totals.doc_ids, totals.sums.astype(np.float32)
