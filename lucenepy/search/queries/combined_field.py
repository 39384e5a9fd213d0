"""The query that scores a term in several fields as if they were one: BM25F (Robertson and others, 2004)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lucenepy.errors import QueryError
from lucenepy.reader.field_reader import FieldReader, create_postings_union
from lucenepy.search.clause_accumulator import accumulate_clauses
from lucenepy.search.context import SearchContext
from lucenepy.search.parser.options import FieldBoosts, parse_field_boosts
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.multi_term import get_string_field_reader
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.weight import Occurrences, Weight, make_single_doc_array
from lucenepy.similarity.base import LENGTHS, CollectionStatistics, Norms, Similarity, TermStatistics
from lucenepy.similarity.bm25 import BM25Similarity
from lucenepy.similarity.explanation import Explanation, format_java_float
from lucenepy.util.arrays import DocIds, Float32Array, Scores
from lucenepy.util.deadline import poll_deadline
from lucenepy.util.validation import INT_MAX, make_argument_error, validate_factor, validate_string

type FieldWeights = tuple[tuple[str, float], ...]  # sorted by name

MAX_FIELD_WEIGHT = 1e6  # so that weighted token counts fit in a cursor's statistics
_FLOAT_LENGTHS = LENGTHS.astype(np.float32)
_PSEUDO_FIELD = "pseudo_field"
# These encode lengths as LENGTHS decodes them, which the search's own similarity may not.
_LENGTH_ENCODERS = {flag: BM25Similarity(discount_overlaps=flag) for flag in (False, True)}


@dataclass(frozen=True, init=False)
class CombinedFieldQuery(Query):
    """Scores a term in several fields as if they were one field, in which each is repeated by its weight.

    Frequencies and lengths are weighted sums, and the document frequency is the highest of the fields'.

    Args:
        term: The term, as it is indexed.
        fields: Names, or a mapping from name to a weight from 1 to 1,000,000. All must be text fields, or all
            keyword fields.
    """

    term: str
    fields: FieldWeights

    def __init__(self, term: str, fields: FieldBoosts) -> None:
        weights = parse_field_boosts("fields", fields)
        for name, weight in weights.items():
            if not 1 <= weight <= MAX_FIELD_WEIGHT:
                expected = f"between 1 and {MAX_FIELD_WEIGHT:,.0f}"
                raise make_argument_error(f"fields: the weight of {name!r}", expected, weight)
        pairs = sorted((name, validate_factor("fields", weight)) for name, weight in weights.items())
        vars(self).update(term=validate_string("term", term), fields=tuple(pairs))

    def rewrite(self, context: SearchContext) -> Query:
        return self if self.fields else BooleanQuery()

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        terms = [TermQuery(name, self.term) for name, _ in self.fields]
        return _create_combined_weight(self, self.fields, terms, context, boost)

    def to_string(self, default_field: str = "") -> str:
        return _format_query(self.fields, [self.term])


@dataclass(frozen=True)
class CombinedTermsQuery(Query):
    """A CombinedFieldQuery for fields whose analyzers differ: each has its own term, or none."""

    terms: tuple[TermQuery, ...]
    fields: FieldWeights

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _create_combined_weight(self, self.fields, self.terms, context, boost)

    def to_string(self, default_field: str = "") -> str:
        texts = {term.term for term in self.terms}
        is_uniform = len(texts) == 1 and len(self.terms) == len(self.fields)
        return _format_query(self.fields, texts if is_uniform else map(str, self.terms))


def merge_collection_statistics(context: SearchContext, fields: FieldWeights) -> CollectionStatistics:
    """Return the statistics of the combination of `fields`."""
    max_doc = doc_count = token_count = 0
    for name, weight in fields:
        statistics = context.statistics.get_collection_statistics(context.get_field_reader(name))
        max_doc, doc_count = max(max_doc, statistics.max_doc), max(doc_count, statistics.doc_count)
        token_count = int(token_count + weight * statistics.sum_total_term_freq)
    return CollectionStatistics(_PSEUDO_FIELD, max_doc, doc_count, token_count)


def combine_norms(similarity: Similarity, fields: FieldWeights, field_norms: Sequence[Norms]) -> Norms:
    """Return the norms of the weighted sums of the lengths that `field_norms` encode, one for each field."""
    lengths = np.zeros(len(field_norms[0]), np.float32)
    for (_, weight), norms in zip(fields, field_norms, strict=True):
        lengths += (np.float32(weight) * _FLOAT_LENGTHS)[norms]
    rounded_lengths = np.minimum(np.floor(lengths.astype(np.float64) + 0.5), INT_MAX)  # half up, as in Java
    return np.full(len(lengths), similarity.norms(rounded_lengths.astype(np.int32)), np.uint8)


def _format_query(fields: FieldWeights, terms: Iterable[str]) -> str:
    names = (name if weight == 1 else f"{name}^{format_java_float(weight)}" for name, weight in fields)
    return f"CombinedFieldQuery(({' '.join(names)})({' '.join(terms)}))"


def _create_combined_weight(
    query: Query, fields: FieldWeights, terms: Sequence[TermQuery], context: SearchContext, boost: float
) -> Weight:
    readers = {name: get_string_field_reader(context, name) for name, _ in fields}
    if len({reader.field.type.is_tokenized for reader in readers.values()}) > 1:
        raise QueryError(f"CombinedFieldQuery: fields mixes text and keyword fields: {', '.join(readers)}")
    if context.needs_scores:
        return _CombinedFieldWeight(query, fields, terms, readers, context, boost)
    return context.rewrite(BooleanQuery(should=terms)).create_weight(context, boost)


class _CombinedFieldWeight(Weight):
    def __init__(
        self,
        query: Query,
        fields: FieldWeights,
        terms: Sequence[TermQuery],
        readers: dict[str, FieldReader],
        context: SearchContext,
        boost: float,
    ) -> None:
        self._query, self._weights, self._readers, self._context = query, dict(fields), readers, context
        self._postings = {term: readers[term.field].get_postings(term.term) for term in poll_deadline(terms)}
        self.cost = sum(postings.cost for postings in self._postings.values())
        self._similarity = context.similarity.get_field_similarity(_PSEUDO_FIELD)
        self._first_reader = readers[terms[0].field]
        doc_freq = total_freq = 0
        for term in terms:
            statistics = context.statistics.get_term_statistics(
                readers[term.field], term.term, self._similarity.needs_total_term_freq
            )
            doc_freq = max(doc_freq, statistics.doc_freq)
            total_freq = int(total_freq + self._weights[term.field] * statistics.total_term_freq)
        self._scorer = context.create_scorer(
            self._first_reader,
            boost,
            [TermStatistics("pseudo_term", doc_freq, total_freq)],  # as Lucene names it
            merge_collection_statistics(context, fields),
        )

    def matches(self, within: DocIds | None = None) -> DocIds:
        postings_lists = list(self._postings.values())
        return create_postings_union(self._first_reader.documents, postings_lists).matches(within)

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        doc_ids, freqs = self._sum_freqs(within)
        return doc_ids, self._scorer.score(freqs, self._compute_norms(doc_ids))

    def explain(self, doc_id: int) -> Explanation:
        doc_ids, freqs = self._sum_freqs(make_single_doc_array(doc_id))
        if not len(freqs):
            return Explanation.no_match("no matching term")
        freq = Explanation(freqs[0], f"termFreq={format_java_float(freqs[0])}")
        score = self._scorer.explain(freq, self._compute_norms(doc_ids).item())
        description = f"weight({self._query} in {self._context.get_doc_number(doc_id)}), result of:"
        return Explanation(score.value, description, [score])

    def find_occurrences(self, doc_id: int) -> Iterator[Occurrences]:
        for term, postings in self._postings.items():
            yield Occurrences(
                term.field, term.term, postings.read_positions(make_single_doc_array(doc_id))[1]
            )

    def _sum_freqs(self, within: DocIds | None) -> tuple[DocIds, Float32Array]:
        def read_weighted_freqs(term: TermQuery) -> tuple[DocIds, Float32Array]:
            doc_ids, freqs = self._postings[term].read(within)
            return doc_ids, freqs.astype(np.float32) * np.float32(self._weights[term.field])

        totals = accumulate_clauses(map(read_weighted_freqs, self._postings), self._context.max_doc)
        return totals.doc_ids, totals.sums.astype(np.float32)

    def _compute_norms(self, doc_ids: DocIds) -> Norms:
        if not self._first_reader.field.type.is_tokenized:
            return self._context.read_norms(self._first_reader, doc_ids)
        encoder = _LENGTH_ENCODERS[bool(self._similarity.discount_overlaps)]
        norms = [
            reader.get_norms_column(encoder).take(doc_ids, np.uint8) for reader in self._readers.values()
        ]
        return combine_norms(self._similarity, tuple(self._weights.items()), norms)
