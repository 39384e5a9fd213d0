"""Queries that score or select spans by their tokens' payloads, such as the dialogue flag."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lucenepy.document.payloads import Payload, are_payloads_equal, to_lucene_bytes
from lucenepy.document.subfields import FLAG_SUBFIELDS
from lucenepy.reader import doc_id_sets
from lucenepy.reader.field_reader import TermPostings
from lucenepy.search.context import SearchContext
from lucenepy.search.positional.payload_functions import PayloadFunction
from lucenepy.search.positional.positions_reader import Candidates, PositionsReader
from lucenepy.search.positional.spans import Spans
from lucenepy.search.positional.weight import PositionalWeight
from lucenepy.search.queries.spans import SpanQuery, SpanTermQuery, SpanWeight, SpanWrapper
from lucenepy.search.query import Query
from lucenepy.search.weight import make_single_doc_array
from lucenepy.similarity.explanation import Explanation
from lucenepy.util.arrays import DocIds, Float32Array, Scores
from lucenepy.util.validation import make_argument_error, validate_flag, validate_list


@dataclass(frozen=True)
class PayloadScoreQuery(SpanWrapper):
    """Scores the matches of a span query by a function of their tokens' payloads.

    Args:
        query: The span query.
        function: Combines the payloads of a document's matches into one factor.
        include_span_score: Whether to multiply the factor by the span query's own score.
    """

    query: SpanQuery
    function: PayloadFunction
    include_span_score: bool = True

    def __post_init__(self) -> None:
        self.validate_attributes(function=_validate_function, include_span_score=validate_flag)
        self.register_span_clauses([self.query])

    @property
    def inner(self) -> SpanQuery:
        return self.query

    def _get_field_term(self) -> tuple[str, str] | None:
        if type(self) is PayloadScoreQuery and type(self.query) is SpanTermQuery:
            return self.field, self.query.term
        return None

    def create_weight(self, context: SearchContext, boost: float) -> SpanWeight:
        if not context.needs_scores:
            return self.query.create_weight(context, boost)
        return PayloadWeight(self.query, context, boost, self.function, self.include_span_score)

    def to_string(self, default_field: str = "") -> str:
        return (
            f"PayloadScoreQuery({self.query.to_string(default_field)}, "
            f"function: {type(self.function).__name__}, "
            f"includeSpanScore: {str(self.include_span_score).lower()})"
        )


@dataclass(frozen=True)
class PayloadTermQuery(SpanTermQuery):
    """A PayloadScoreQuery of one term or, under DefaultSimilarity, Lucene 4's PayloadTermQuery.

    Args:
        field: The name of the field.
        term: The term, as it is indexed.
        function: Combines the payloads of a document's matches into one factor.
        include_span_score: Whether to multiply the factor by the span query's own score.
    """

    function: PayloadFunction
    include_span_score: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.validate_attributes(function=_validate_function, include_span_score=validate_flag)

    def rewrite(self, context: SearchContext) -> Query:
        if context.scoring_model.normalizes_queries:
            return self
        return PayloadScoreQuery(SpanTermQuery(self.field, self.term), self.function, self.include_span_score)

    def create_weight(self, context: SearchContext, boost: float) -> SpanWeight:
        if not context.needs_scores:
            return SpanWeight(self, context, boost)
        return PayloadWeight(self, context, boost, self.function, self.include_span_score)


def _validate_function(name: str, function: object) -> PayloadFunction:
    if not isinstance(function, PayloadFunction):
        raise make_argument_error(
            name, "a PayloadFunction instance such as AveragePayloadFunction()", function
        )
    return function


class PayloadWeight(SpanWeight):
    def __init__(
        self,
        query: SpanQuery,
        context: SearchContext,
        boost: float,
        function: PayloadFunction,
        include_span_score: bool,
    ) -> None:
        super().__init__(query, context, boost)
        self._function, self._include_span_score = function, include_span_score
        self._model = context.scoring_model

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        return self._score_by_counts(within) or PositionalWeight.score_matches(self, within)

    def compute_max_scores(self, candidates: Candidates) -> Scores | None:
        if (
            self._include_span_score
            and self._function.is_bounded_by_max_payload
            and not self.query.get_masked_terms()
            and self._has_only_flag_payloads(self.query.get_scored_terms())
        ):
            return super().compute_max_scores(candidates)
        return None

    def score_batch(self, doc_ids: DocIds) -> tuple[DocIds, Scores]:
        return self.score_competitive_batch(doc_ids, 0.0)

    def score_competitive_batch(self, doc_ids: DocIds, min_score: float) -> tuple[DocIds, Scores]:
        spans = self.find_spans(doc_ids)
        rows = spans.counts.nonzero()[0]
        if self._include_span_score:
            scores = self.score_freqs(doc_ids[rows], self.compute_freqs(spans)[rows])
        else:
            scores = np.ones(len(rows), np.float32)
        if min_score:  # set only if `compute_max_scores` returned bounds, so the factors are at most 1
            is_competitive = scores >= min_score
            spans = spans.select(is_competitive.repeat(spans.counts[rows]))
            rows, scores = rows[is_competitive], scores[is_competitive]
        if len(rows):
            scores = scores * self._model.clamp_payload_factors(self._compute_factors(doc_ids, spans)[rows])
        return doc_ids[rows], scores

    def explain(self, doc_id: int) -> Explanation:
        doc_ids, explanations = make_single_doc_array(doc_id), self._model.explanation_format
        spans = self.find_spans(doc_ids)
        if not spans.counts[0]:
            return explanations.explain_missing_term("No match")
        payload = Explanation(
            self._compute_factors(doc_ids, spans)[0], f"{type(self._function).__name__}.docScore()"
        )
        span = (
            self.explain_freq(self.query, doc_id, float(self.compute_freqs(spans)[0]))
            if self._include_span_score
            else None
        )
        return explanations.explain_payload_score(float(self.score_batch(doc_ids)[1][0]), payload, span)

    def _has_only_flag_payloads(self, terms: Iterable[str]) -> bool:
        """Return whether the tokens of `terms` have no custom payloads, and their factors are 0 or 1."""
        flag_factors = self._model.score_payload(0), self._model.score_payload(1)
        return flag_factors in ((0, 1), (1, 1)) and not any(
            map(self.positions_reader.has_custom_payloads, terms)
        )

    def _compute_factors(self, doc_ids: DocIds, spans: Spans) -> Float32Array:
        """Return each document's payload factor, which is 1 if it has no payloads."""
        payloads = self.positions_reader.read_payloads(doc_ids, spans)
        token_factors, offsets = self._model.score_token_payloads(
            payloads.ids, payloads.offsets[spans.offsets], payloads.get_values, payloads.get_factors
        )
        factors = np.ones(len(doc_ids), np.float32)
        if len(rows_with_payloads := (offsets[1:] > offsets[:-1]).nonzero()[0]):
            factors[rows_with_payloads] = self._function.combine(
                token_factors, np.append(offsets[rows_with_payloads], offsets[-1])
            )
        return factors

    def _score_by_counts(self, within: DocIds | None) -> tuple[DocIds, Scores] | None:
        """Score one term's flag payloads from its frequencies, without decoding positions, if possible."""
        query, reader = self.query, self.reader
        if not (
            isinstance(query, SpanTermQuery)
            and reader.field.has_flag_payloads
            and self._has_only_flag_payloads([query.term])
        ):
            return None
        doc_ids, freqs = reader.get_postings(query.term).read(within)
        flag_counts = counts = freqs.astype(np.float32)
        if reader.subfield != FLAG_SUBFIELDS[1] and not self._model.score_payload(0):
            flag_counts = np.zeros(len(doc_ids), np.float32)
            if flag_postings := self.context.get_subfield_postings(reader, FLAG_SUBFIELDS[1], query.term):
                flag_doc_ids, flag_freqs = flag_postings.read(within)
                flag_counts[doc_id_sets.find_doc_indices(doc_ids, flag_doc_ids)] = flag_freqs
        factors = self._function.combine_flags(flag_counts, counts)
        if factors is None:
            return None
        if self._include_span_score:
            factors = factors * self.score_tokens(doc_ids, counts)
        return doc_ids, factors


@dataclass(frozen=True, init=False)
class SpanPayloadCheckQuery(SpanWrapper):
    """Matches the spans whose tokens have exactly the given payloads.

    Args:
        query: The span query.
        payloads: One payload per token, in clause order. A string is encoded as UTF-8.
    """

    query: SpanQuery
    payloads: tuple[Payload, ...]

    def __init__(self, query: SpanQuery, payloads: Iterable[Payload | str]) -> None:
        vars(self).update(
            query=query, payloads=tuple(map(_validate_payload, validate_list("payloads", payloads)))
        )
        self.register_span_clauses([query])

    @property
    def inner(self) -> SpanQuery:
        return self.query

    def _get_flag_postings(self, reader: PositionsReader) -> tuple[str, TermPostings] | None:
        """If this checks one term's flag payload, return the term and the postings with that flag."""
        if isinstance(self.query, SpanTermQuery) and len(self.payloads) == 1:
            for flag in (1, 0):
                if are_payloads_equal(self.payloads[0], flag) and (
                    postings := reader.get_flag_postings(self.query.term, flag)
                ):
                    return self.query.term, postings
        return None

    def has_exact_counts(self, reader: PositionsReader) -> bool:
        return self._get_flag_postings(reader) is not None

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        if flag_postings := self._get_flag_postings(reader):
            return reader.find_candidates(flag_postings[0], within, flag_postings[1])
        return super().find_candidates(reader, within)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        if flag_postings := self._get_flag_postings(reader):
            return reader.read_spans(flag_postings[0], doc_ids, flag_postings[1])
        spans = self.query.find_spans(reader, doc_ids)
        payloads = reader.read_payloads(doc_ids, spans)
        keep_mask = np.diff(payloads.offsets) == len(self.payloads)
        for index, expected in enumerate(self.payloads if keep_mask.any() else ()):
            is_equal = np.array([are_payloads_equal(expected, payload) for payload in payloads.get_values()])
            keep_mask &= is_equal[payloads.ids.take(payloads.offsets[:-1] + index, mode="clip")]
        return spans.select(keep_mask)

    def to_string(self, default_field: str = "") -> str:
        payloads = "".join(f"{_format_payload(payload)};" for payload in self.payloads)
        query = self.query.to_string(default_field)
        return f"SpanPayloadCheckQuery({query}, payloadRef: {payloads}, payloadType:STRING;, operation:EQ;)"


def _validate_payload(payload: object) -> Payload:
    if isinstance(payload, np.generic):
        payload = payload.item()
    if isinstance(payload, str):
        return payload.encode(errors="replace")
    if not isinstance(payload, int | float | bytes | None):
        raise make_argument_error("a payload", "an integer, a float, bytes, text or None", payload)
    normalized = int(payload) if isinstance(payload, bool) else payload
    to_lucene_bytes(normalized)  # raises for a number that cannot be encoded
    return normalized


def _format_payload(payload: Payload) -> str:
    """Format as Lucene formats bytes: as text if they are valid UTF-8, and otherwise in hexadecimal."""
    data = bytes([payload]) if type(payload) is int and payload in (0, 1) else to_lucene_bytes(payload)
    try:
        return "null" if payload is None else data.decode()
    except UnicodeDecodeError:
        return f"[{' '.join(f'{byte:x}' for byte in data)}]"
