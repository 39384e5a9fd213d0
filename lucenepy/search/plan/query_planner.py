"""Translating a rewritten query into a plan, if it is a flat combination of terms, phrases and filters."""

from collections.abc import Sequence

import numpy as np

from lucenepy.document.payloads import are_payloads_equal
from lucenepy.reader.complement import ComplementPostings, ComplementReader
from lucenepy.reader.doc_id_sets import NO_DOCS
from lucenepy.search.context import SearchContext
from lucenepy.search.plan.encoding import (
    AVERAGE_FLAG,
    BM25_BOOST,
    BM25_WEIGHT,
    CLAUSE_TERMINATOR,
    CONSTANT,
    MAX_FLAG,
    MIN_FLAG,
    OPTIONAL,
    PLAN_TERMINATOR,
    PROHIBITED,
    REQUIRED,
    TERM_SEPARATOR,
    pack_clause,
    pack_header,
)
from lucenepy.search.plan.plan import Plan
from lucenepy.search.plan.tables import FieldTable, get_flag_reader, get_snapshot_tables
from lucenepy.search.positional.payload_cache import PayloadCache
from lucenepy.search.positional.payload_functions import (
    AveragePayloadFunction,
    MaxPayloadFunction,
    MinPayloadFunction,
    PayloadFunction,
)
from lucenepy.search.queries.boolean import BooleanQuery, FilteredQuery
from lucenepy.search.queries.boost import BoostQuery
from lucenepy.search.queries.constant_score import ConstantScoreQuery
from lucenepy.search.queries.dismax import DisjunctionMaxQuery
from lucenepy.search.queries.fuzzy import BlendedTermQuery
from lucenepy.search.queries.payloads import PayloadScoreQuery, PayloadTermQuery, SpanPayloadCheckQuery
from lucenepy.search.queries.phrase import PhraseQuery
from lucenepy.search.queries.spans import SpanTermQuery
from lucenepy.search.queries.synonym import SynonymQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query
from lucenepy.search.weight import Weight
from lucenepy.similarity.base import TermStatistics
from lucenepy.storage.codec.postings import encode_term
from lucenepy.storage.codec.postings_union import to_bit_set
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.deadline import check_deadline

_OCCUR_CODES = {"must": REQUIRED, "filter": REQUIRED, "should": OPTIONAL, "must_not": PROHIBITED}
_FLAG_FUNCTIONS: dict[type[PayloadFunction], int] = {
    AveragePayloadFunction: AVERAGE_FLAG,
    MinPayloadFunction: MIN_FLAG,
    MaxPayloadFunction: MAX_FLAG,
}
_MAX_TERMS = 4096  # each takes about 5 KB while the kernel runs
_MAX_PHRASE_WIDTH = 4096  # each gap takes a byte
_MAX_SYNONYMS = 32  # with more, the bounds are so loose that exhaustive scoring is faster
_MAX_BOOST = 1e30  # below it, no score overflows
_SELECTIVITY_RATIO = 64  # a filter with this many times fewer documents than the terms is a better lead


def plan_query(context: SearchContext, query: Query) -> Plan | None:
    """Return the plan of the rewritten `query`, or None if its weight has to run it."""
    if context.needs_scores and context.scoring_model.normalizes_queries:
        return None
    builder = PlanBuilder(context)
    return builder.build() if builder.add_query(context, query, 1.0) else None


class PlanBuilder:
    """Each `add` method returns whether a plan can express its argument."""

    _term_count = _min_should_match = _filter_bits = _filter_values = _filter_ranges = 0
    _tie_breaker, _base_score, _sums_freqs, _is_constant = 1.0, 0.0, False, True

    def __init__(self, context: SearchContext) -> None:
        self._context, self._tables = context, get_snapshot_tables(context.snapshot)
        self._clauses: list[bytes] = []
        self._buffers: list[object] = []

    def build(self) -> Plan | None:
        if self._term_count > _MAX_TERMS:
            return None
        breaks_ties = self._is_constant and self._context.needs_scores
        header = pack_header(
            self._min_should_match,
            self._sums_freqs,
            self._tie_breaker,
            self._base_score,
            get_array_address(self._tables.min_key_addresses) if breaks_ties else 0,
            self._filter_bits,
            self._filter_values,
            self._filter_ranges,
        )
        return b"".join([header, *self._clauses, PLAN_TERMINATOR]), self._tables, self._buffers

    def add_query(self, context: SearchContext, query: Query, boost: float) -> bool:
        """Add the top-level `query`. Types are compared exactly, since a subclass may have another weight."""
        if type(query) is BooleanQuery or type(query) is FilteredQuery:
            return self._add_boolean(context, query, boost)
        if type(query) is BoostQuery:
            return self.add_query(context, query.query, _multiply_boosts(boost, query.boost))
        if type(query) is ConstantScoreQuery:
            if context.needs_scores:
                self._base_score = boost
            return boost <= _MAX_BOOST and self.add_query(context.without_scores(), query.query, 1.0)
        if type(query) is DisjunctionMaxQuery:
            self._tie_breaker = query.tie_breaker
            return all(self._add_clause(context, OPTIONAL, disjunct, boost) for disjunct in query.disjuncts)
        if type(query) is SynonymQuery and len(query.terms) <= _MAX_SYNONYMS and not query.boosts:
            self._tie_breaker, self._sums_freqs = 0.0, True
            statistics = query.compute_statistics(context)
            return all(
                self._add_terms(context, OPTIONAL, query.field, [term], encode_term(term), boost, statistics)
                for term in query.terms
            )
        return self._add_clause(context, REQUIRED, query, boost)

    def _add_boolean(self, context: SearchContext, query: BooleanQuery, boost: float) -> bool:
        self._min_should_match = query.minimum_should_match
        unscored_context, others = context.without_scores(), []
        for occur, clause in query.clauses:
            clause_context = context if occur == "must" or occur == "should" else unscored_context
            if not self._add_clause(clause_context, _OCCUR_CODES[occur], clause, boost):
                if occur == "should":
                    return False
                others.append((occur, clause, clause_context))
        if not others:
            return True
        leads = [
            clause
            for occur, clause in query.clauses
            if _OCCUR_CODES[occur] == REQUIRED and not any(clause is other[1] for other in others)
        ]
        has_required_filter = any(occur != "must_not" for occur, _, _ in others)
        if query.should and (query.minimum_should_match or not (leads or has_required_filter)):
            cost = sum(clause.create_weight(unscored_context, 1.0).cost for clause in query.should)
        elif leads:
            cost = min(clause.create_weight(unscored_context, 1.0).cost for clause in leads)
        else:
            return False
        required: list[Weight] = []
        prohibited: list[Weight] = []
        for occur, clause, clause_context in others:
            check_deadline()
            weight = clause.create_weight(clause_context, boost)
            if occur == "must" and context.needs_scores:
                if weight.constant_score is None:
                    return False
                self._base_score += weight.constant_score
            (prohibited if occur == "must_not" else required).append(weight)
        return self._add_filters(sorted(required, key=lambda weight: weight.cost), prohibited, cost)

    def _add_filters(self, required: list[Weight], prohibited: list[Weight], cost: int) -> bool:
        """Combine the clauses that are not terms, unless that is slower than scoring `cost` matches."""
        if required and required[0].cost * _SELECTIVITY_RATIO < cost:
            return False
        for weight in required:
            if range_filter := weight.get_segment_range_filter():
                doc_values, value_range = range_filter
                self._buffers.append(range_filter)
                self._filter_values, self._filter_ranges = (
                    get_array_address(doc_values.table),
                    get_array_address(value_range.table),
                )
                required.remove(weight)
                break
        if not (required or prohibited):
            return True
        if sum(weight.cost for weight in required + prohibited) > cost:
            return False
        max_doc, doc_ids = self._context.max_doc, None
        for weight in required:
            check_deadline()
            doc_ids = weight.matches(doc_ids)
        bits = ~to_bit_set(NO_DOCS, max_doc) if doc_ids is None else to_bit_set(doc_ids, max_doc)
        for weight in prohibited:
            check_deadline()
            bits &= ~to_bit_set(weight.matches(doc_ids), max_doc)
        self._buffers.append(bits)
        self._filter_bits = get_array_address(bits)
        return True

    def _add_clause(self, context: SearchContext, occur: int, query: Query, boost: float) -> bool:
        if type(query) is TermQuery:
            return self._add_terms(context, occur, query.field, (query.term,), encode_term(query.term), boost)
        if type(query) is BoostQuery:
            return self._add_clause(context, occur, query.query, _multiply_boosts(boost, query.boost))
        if type(query) is PhraseQuery:
            text = _encode_phrase(context, query)
            return text is not None and self._add_terms(context, occur, query.field, query.terms, text, boost)
        if type(query) is BlendedTermQuery:
            text = encode_term(query.term)
            return self._add_terms(context, occur, query.field, (query.term,), text, boost, query.statistics)
        if type(query) is ConstantScoreQuery and type(inner := query.query) is TermQuery:
            score, text = boost if context.needs_scores else 0.0, encode_term(inner.term)
            return self._add_terms(
                context.without_scores(), occur, inner.field, (inner.term,), text, 1.0, None, score
            )
        if type(query) is PayloadTermQuery:
            return self._add_payload_score(context, occur, query, query.term, boost)
        if type(query) is PayloadScoreQuery and type(query.query) is SpanTermQuery:
            return self._add_payload_score(context, occur, query, query.query.term, boost)
        return type(query) is SpanPayloadCheckQuery and self._add_payload_check(context, occur, query, boost)

    def _add_payload_score(
        self,
        context: SearchContext,
        occur: int,
        query: PayloadScoreQuery | PayloadTermQuery,
        term: str,
        boost: float,
    ) -> bool:
        """Add `term`, with its score multiplied by the function of `query` of its dialogue flags."""
        function = _FLAG_FUNCTIONS.get(type(query.function))
        if not (function and query.include_span_score and _has_only_flags(context, query.field, term)):
            return False
        return self._add_terms(
            context, occur, query.field, (term,), encode_term(term), boost, flag_function=function
        )

    def _add_payload_check(
        self, context: SearchContext, occur: int, query: SpanPayloadCheckQuery, boost: float
    ) -> bool:
        """Add a term's postings in the dialogue subfield, with the statistics and norms of the parent."""
        if type(query.query) is not SpanTermQuery or len(query.payloads) != 1:
            return False
        term = query.query.term
        if not (are_payloads_equal(query.payloads[0], 1) and _has_only_flags(context, query.field, term)):
            return False
        reader = context.get_field_reader(query.field)
        flag_reader, text = get_flag_reader(context, reader), encode_term(term)
        if not context.needs_scores:
            return self._add_terms(context, occur, flag_reader.name, (term,), text, boost)
        if boost > _MAX_BOOST:
            return False
        scorer = context.create_scorer(reader, boost, [context.get_term_statistics(reader, term)])
        if not (parameters := scorer.bm25_parameters):
            return False
        table = self._tables.get_field_table(context, flag_reader, parameters.inverse_norms, reader)
        self._append_clause(occur, BM25_WEIGHT, float(parameters.weight), table, (term,), text)
        return True

    def _add_terms(
        self,
        context: SearchContext,
        occur: int,
        field_name: str,
        terms: Sequence[str],
        text: bytes,
        boost: float,
        statistics: TermStatistics | None = None,
        constant_score: float = 0.0,
        flag_function: int = 0,
    ) -> bool:
        """Add a term or a phrase, whose encoding is `text`. `statistics` replace those of a single term."""
        if boost > _MAX_BOOST or constant_score > _MAX_BOOST:
            return False
        table = self._tables.get_default_field_table(context, field_name)
        doc_freq = 0
        if table and not context.needs_scores:
            scoring, weight = CONSTANT, constant_score
        elif table and statistics is None:
            scoring, weight = BM25_BOOST, boost
        elif table and statistics and statistics.doc_freq and type(table.reader) is not ComplementReader:
            scoring, weight, doc_freq = BM25_BOOST, boost, statistics.doc_freq
        else:
            reader = context.get_field_reader(field_name)
            all_statistics = [statistics or context.get_term_statistics(reader, term) for term in terms]
            if parameters := context.create_scorer(reader, boost, all_statistics).bm25_parameters:
                scoring, weight = BM25_WEIGHT, float(parameters.weight)
            elif any(reader.get_postings(term).doc_freq for term in terms):
                return False
            else:
                scoring, weight = CONSTANT, 0.0
            table = self._tables.get_field_table(
                context, reader, parameters.inverse_norms if parameters else None
            )
        if scoring != CONSTANT:
            scoring += flag_function
        self._append_clause(occur, scoring, weight, table, terms, text, doc_freq)
        return True

    def _append_clause(
        self,
        occur: int,
        scoring: int,
        weight: float,
        table: FieldTable,
        terms: Sequence[str],
        text: bytes,
        doc_freq: int = 0,
    ) -> None:
        block_table = 0
        if type(table.reader) is ComplementReader:
            postings = table.reader.get_postings(terms[0])
            assert isinstance(postings, ComplementPostings)
            buffer, block_table, doc_freq = postings.get_difference(table.norm_addresses, table.inverse_norms)
            self._buffers.append(buffer)
        self._buffers.append(table)
        self._clauses.append(
            pack_clause(occur, scoring, weight, table.address, block_table, doc_freq)
            + text
            + CLAUSE_TERMINATOR
        )
        self._term_count += len(terms)
        if weight:  # a keyword has the same frequency and length in every document
            self._is_constant &= occur == REQUIRED and (
                scoring == CONSTANT or not table.reader.field.type.is_tokenized
            )


def _has_only_flags(context: SearchContext, field_name: str, term: str) -> bool:
    """Return whether every token of `term` has the dialogue flag as its payload, in a parent field."""
    reader = context.get_field_reader(field_name)
    if reader.subfield or not reader.field.has_flag_payloads:
        return False
    return PayloadCache.for_field(context.snapshot, field_name).get(term) is None


def _multiply_boosts(outer: float, inner: float) -> float:
    """Round as BoostQuery does. A product beyond `_MAX_BOOST` is left to its weight, which validates it."""
    product = outer * inner
    return product if outer == 1 or product > _MAX_BOOST else float(np.float32(product))


def _encode_phrase(context: SearchContext, query: PhraseQuery) -> bytes | None:
    reader, width = context.get_field_reader(query.field), query.positions[-1] + 1
    if query.slop or width > _MAX_PHRASE_WIDTH or len(set(query.positions)) < len(query.terms):
        return None
    if not reader.supports_exact_phrase_kernel:
        return None
    slots = [b""] * width
    for term, position in zip(query.terms, query.positions, strict=True):
        slots[position] = encode_term(term)
    return TERM_SEPARATOR.join(slots)
