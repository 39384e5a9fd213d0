"""The positions of a query's occurrences in a field: the matches that a concordance lists."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from lucenepy.corpus.ranges import NO_RANGES, Ranges
from lucenepy.errors import ArgumentError
from lucenepy.reader.field_reader import FieldReader
from lucenepy.reader.span_set import compute_keys
from lucenepy.search.context import SearchContext
from lucenepy.search.positional.phrases import PhraseWeight
from lucenepy.search.positional.weight import PositionalWeight
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.constant_score import ConstantScoreQuery
from lucenepy.search.queries.dismax import DisjunctionMaxQuery
from lucenepy.search.queries.multi_term import PrefixQuery, RegexpQuery, WildcardQuery
from lucenepy.search.queries.phrase import PhraseQuery
from lucenepy.search.queries.synonym import SynonymQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.weight import Occurrences, Weight
from lucenepy.similarity.base import Norms, Scorer
from lucenepy.util.arrays import DocIds, Float32Array, Int64Array
from lucenepy.util.deadline import check_deadline, poll_deadline

BATCH_TOKENS = 1 << 24  # bounds the occurrences that are decoded at once


class _FreqScorer(Scorer):
    def score(self, freqs: Float32Array, norms: Norms) -> Float32Array:
        return freqs


class OccurrenceFinder:
    """Finds the occurrences of `query` in one field. Its clauses on other fields only select documents."""

    def __init__(self, context: SearchContext, query: Query, field_name: str) -> None:
        self._context, self._reader = context, context.get_field_reader(field_name)
        self._query = query

    def count_by_document(self, doc_ids: DocIds) -> Int64Array:
        """Return the number of occurrences in each of `doc_ids`."""
        counts = np.zeros(len(doc_ids), np.int64)
        if (matches := self._read_freqs(doc_ids)) is not None:
            counts[doc_ids.searchsorted(matches[0])] = matches[1]
        else:
            for ranges in self.iterate_ranges(doc_ids):
                np.add.at(counts, doc_ids.searchsorted(ranges.doc_ids), 1)
        return counts

    def iterate_ranges(self, doc_ids: DocIds) -> Iterator[Ranges]:
        """Yield the occurrences in successive batches of `doc_ids`, except those inside another."""
        lengths = self._context.get_field_reader(self._reader.field.name).token_count_column.take(doc_ids)
        bounds = np.flatnonzero(np.diff(lengths.cumsum() // BATCH_TOKENS)) + 1
        for start, end in poll_deadline(pairwise([0, *bounds.tolist(), len(doc_ids)])):
            yield self._find_ranges(self._query, doc_ids[start:end]).remove_nested()

    def find_occurrences(self, doc_id: int) -> list[Occurrences]:
        """Return the terms and positions to highlight in a document that matches the query."""
        occurrences = list(self._weight.find_occurrences(doc_id))
        check_deadline()  # they may be partial, and the caller caches them
        return occurrences

    @cached_property
    def _weight(self) -> Weight:
        weight = self._context.create_weight(self._query)
        check_deadline()
        return weight

    def _read_freqs(self, doc_ids: DocIds) -> tuple[DocIds, np.ndarray] | None:
        """Return the matches and frequencies of a term or an exact phrase, or None for other queries."""
        query, reader = self._query, self._reader
        if (
            not isinstance(query, TermQuery | PhraseQuery)
            or query.field != reader.name
            or reader.has_overlaps
        ):
            return None
        if isinstance(query, TermQuery):
            return reader.get_postings(str(query.term)).read(doc_ids)
        weight = self._context.create_weight(query)
        if not isinstance(weight, PhraseWeight) or weight.slop:
            return None
        weight.scorer = _FreqScorer()
        return weight.score_matches(doc_ids)

    def _find_ranges(self, query: Query, doc_ids: DocIds) -> Ranges:
        """Return unsorted occurrences. It reads all `doc_ids` at once if it knows the type of `query`."""
        context = self._context
        match query:
            case BoostQuery() | ConstantScoreQuery():
                return self._find_ranges(query.query, doc_ids)
            case BooleanQuery() | DisjunctionMaxQuery():
                if isinstance(query, BooleanQuery):
                    clauses = query.get_clauses("must", "filter", "should")
                    doc_ids = context.create_weight(query).matches(doc_ids)
                else:
                    clauses = list(query.disjuncts)
                return Ranges.concatenate(
                    [self._find_ranges(item, doc_ids) for item in poll_deadline(clauses)]
                )
            case TermQuery() | SynonymQuery() | PrefixQuery() | WildcardQuery() | RegexpQuery():
                reader = context.get_field_reader(query.field)
                if not self._is_counted(reader):
                    return NO_RANGES
                terms = poll_deadline(_list_terms(query, reader))
                return Ranges.concatenate([_read_term_ranges(reader, term, doc_ids) for term in terms])
        weight = context.create_weight(query)
        if isinstance(weight, PositionalWeight):
            return _read_span_ranges(weight, doc_ids) if self._is_counted(weight.reader) else NO_RANGES
        parts = []
        for doc_id in poll_deadline(weight.matches(doc_ids).tolist()):
            for entry in weight.find_occurrences(doc_id):
                if self._is_counted(context.get_field_reader(entry.field)):
                    first_positions, last_positions = (
                        entry.positions if bounds is None else bounds
                        for bounds in (entry.match_starts, entry.match_ends)
                    )
                    entry_doc_ids = np.full(len(first_positions), doc_id)
                    parts.append(
                        Ranges(
                            compute_keys(entry_doc_ids, first_positions),
                            compute_keys(entry_doc_ids, last_positions) + 1,
                        )
                    )
        return Ranges.concatenate(parts)

    def _is_counted(self, reader: FieldReader) -> bool:
        if reader.field is not self._reader.field:
            return False
        if self._reader.subfield not in (None, reader.subfield):
            raise ArgumentError(
                f"query searches field {reader.name!r}, which has tokens outside the corpus of "
                f"{self._reader.name!r}; search that field instead"
            )
        return True


def _list_terms(
    query: TermQuery | SynonymQuery | PrefixQuery | WildcardQuery | RegexpQuery, reader: FieldReader
) -> list[str]:
    match query:
        case TermQuery():
            return [str(query.term)]
        case SynonymQuery():
            return list(query.terms)
        case PrefixQuery():
            return reader.list_terms(prefix=query.prefix)
    return reader.list_terms(query.automaton)


def _read_term_ranges(reader: FieldReader, term: str, doc_ids: DocIds) -> Ranges:
    postings = reader.get_postings(term)
    doc_ids, freqs = postings.read(doc_ids)
    starts = compute_keys(doc_ids.repeat(freqs), postings.read_positions(doc_ids)[1])
    return Ranges(starts, starts + 1)


def _read_span_ranges(weight: PositionalWeight, doc_ids: DocIds) -> Ranges:
    parts = []
    for batch_doc_ids in weight.iterate_batches(weight.find_candidates(doc_ids)):
        spans = weight.find_spans(batch_doc_ids)
        tokens, span_doc_ids = spans.load_all_tokens(), batch_doc_ids.repeat(spans.counts)
        starts, last_keys = (
            compute_keys(span_doc_ids, reducer.reduceat(tokens.positions, tokens.offsets[:-1]))
            for reducer in (np.minimum, np.maximum)
        )
        parts.append(Ranges(starts, last_keys + 1))
    return Ranges.concatenate(parts)
