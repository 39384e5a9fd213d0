"""Span queries, which match ranges of positions and can be nested."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from lucenepy.errors import ArgumentError, LimitError
from lucenepy.search.annotations.matches import drop_crossing_matches
from lucenepy.search.context import SearchContext
from lucenepy.search.positional.positions_reader import (
    Candidates,
    PositionsReader,
    intersect_candidates,
    union_candidates,
)
from lucenepy.search.positional.required_terms import TermGroup
from lucenepy.search.positional.spans import Spans, match_near, merge_spans, sum_groups
from lucenepy.search.positional.weight import PositionalWeight
from lucenepy.search.queries.wildcard_phrase import MAX_EXPANSIONS
from lucenepy.search.query import Query, format_field_prefix
from lucenepy.search.top_k.strategy import ExhaustiveStrategy, TopKStrategy
from lucenepy.similarity.base import Scorer, TermStatistics
from lucenepy.similarity.explanation import Explanation
from lucenepy.util.arrays import DocIds, Float32Array, Scores
from lucenepy.util.validation import INT_MAX, validate_flag, validate_integer, validate_list, validate_string

_ROUNDING_MARGIN = np.float32(2**-22)
_validate_distance = partial(validate_integer, low=-INT_MAX)  # a negative distance is an overlap


class SpanQuery(Query):
    """The base class of queries whose matches are ranges of positions. All clauses share one field.

    Its methods are for the built-in subclasses.

    Attributes:
        field: The name of the text field.
    """

    # `register_span_clauses` sets these for a compound query.
    _span_clauses: ClassVar[Sequence[SpanQuery]] = ()
    _has_patterns: ClassVar[bool] = False  # whether the tree has a SpanMultiTermQueryWrapper
    _has_masks: ClassVar[bool] = False  # whether the tree has a FieldMaskingSpanQuery
    _expansion_count: ClassVar[int] = 0  # the number of terms that the tree's patterns were rewritten to

    if TYPE_CHECKING:

        @property
        def field(self) -> str: ...

    @abstractmethod
    def get_scored_terms(self) -> set[str]:
        """Return the terms whose statistics determine the score, except those of masked clauses."""

    def get_unmasked_field(self) -> str:
        """Return the field whose collection statistics determine the score."""
        return self.field

    def get_masked_terms(self) -> set[tuple[str, str]]:
        """Return the field and the text of each scored term inside a FieldMaskingSpanQuery."""
        clauses = self._span_clauses if self._has_masks else ()
        return {term for clause in clauses for term in clause.get_masked_terms()}

    def get_scored_field_terms(self) -> set[tuple[str, str]]:
        """Return the field and the text of each scored term, masked or not."""
        return {(self.field, term) for term in self.get_scored_terms()} | self.get_masked_terms()

    @abstractmethod
    def estimate_cost(self, reader: PositionsReader) -> int:
        """Return an upper bound on the number of matching documents."""

    @abstractmethod
    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        """Return the documents in `within` that contain the required terms, without decoding positions."""

    @abstractmethod
    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        """Return the matching spans in `doc_ids`, which need not be candidates."""

    def list_required_terms(self) -> Sequence[TermGroup]:
        """Return groups of terms of `field` that every matching document contains."""
        return ()

    def get_min_width(self, reader: PositionsReader) -> int:
        """Return a lower bound on the width of a span."""
        return 0

    def has_exact_counts(self, reader: PositionsReader) -> bool:
        """Return whether the candidates' match counts are exact, and every span is one token."""
        return False

    def rewrite(self, context: SearchContext) -> Query:
        """Expand the patterns in the clauses, which a subclass keeps in dataclass fields."""
        if not self._has_patterns:
            return self
        rewritten, expansion_count = {}, 0
        for clause in self._span_clauses:
            expanded: Any = clause.rewrite(context) if clause._has_patterns else clause
            rewritten[id(clause)] = expanded
            expansion_count += expanded._expansion_count
            check_expansion_count(self, expansion_count)

        def substitute_clauses(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(substitute_clauses, value))
            return rewritten.get(id(value), value)

        query: Any = self
        changes = {item.name: substitute_clauses(getattr(self, item.name)) for item in fields(query)}
        copy: Query = replace(query, **changes)
        return copy

    def create_weight(self, context: SearchContext, boost: float) -> SpanWeight:
        return SpanWeight(self, context, boost)

    def register_span_clauses(self, clauses: Sequence[SpanQuery], min_count: int = 1) -> None:
        """Validate that there are at least `min_count` span queries on one field, and take that field."""
        name = type(self).__name__
        if len(clauses) < min_count:
            raise ArgumentError(f"{name} requires {min_count} or more clauses, got {len(clauses)}")
        for clause in clauses:
            if not isinstance(clause, SpanQuery):
                raise ArgumentError(
                    f"{name} requires span queries, such as SpanTermQuery, not {type(clause).__name__}"
                )
            if clause.field != clauses[0].field:
                raise ArgumentError(
                    f"{name} requires one field, got {clauses[0].field!r} and {clause.field!r}"
                )
        self.register_children(clauses)
        vars(self).update(
            field=clauses[0].field,
            _span_clauses=tuple(clauses),
            _has_patterns=any(clause._has_patterns for clause in clauses),
            _has_masks=any(clause._has_masks for clause in clauses),
            _expansion_count=sum(clause._expansion_count for clause in clauses),
        )


def check_expansion_count(query: SpanQuery, term_count: int) -> None:
    if term_count > MAX_EXPANSIONS:
        raise LimitError(f"the patterns of {query} match more than the limit of {MAX_EXPANSIONS:,} terms")


class SpanWeight(PositionalWeight):
    query: SpanQuery

    def __init__(self, query: SpanQuery, context: SearchContext, boost: float) -> None:
        terms = () if query._has_masks else sorted(query.get_scored_terms())
        super().__init__(query, context, boost, query.field, terms)
        self.term_count = query._clause_count  # the terms of a pattern share their arrays
        if query._has_masks and context.needs_scores:
            self.scorer = self._create_masked_scorer(boost)
        self.cost = query.estimate_cost(self.positions_reader)

    def _create_masked_scorer(self, boost: float) -> Scorer:
        """Limit each term's counts to the totals of the scored field, above which its idf is negative."""
        context = self.context
        reader = context.get_field_reader(self.query.get_unmasked_field())
        _, _, doc_count, token_count = context.statistics.get_collection_statistics(reader)
        needs_total_freq = context.similarity.get_field_similarity(reader.name).needs_total_term_freq
        statistics = []
        for field, term in sorted(self.query.get_scored_field_terms()):
            _, doc_freq, total_freq = context.statistics.get_term_statistics(
                context.get_field_reader(field), term, needs_total_freq
            )
            statistics.append(TermStatistics(term, min(doc_freq, doc_count), min(total_freq, token_count)))
        return context.create_scorer(reader, boost, statistics)

    def find_candidates(self, within: DocIds | None) -> Candidates:
        return self.query.find_candidates(self.positions_reader, within)

    def list_required_terms(self) -> Sequence[TermGroup]:
        return self.query.list_required_terms()

    def find_spans(self, doc_ids: DocIds) -> Spans:
        spans = self.query.find_spans(self.positions_reader, doc_ids)
        return drop_crossing_matches(self.reader, doc_ids, spans, spans.starts, spans.last_positions)

    def matches(self, within: DocIds | None = None) -> DocIds:
        if self.query.has_exact_counts(self.positions_reader):
            return self.find_candidates(within).doc_ids
        return super().matches(within)

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        if not self.query.has_exact_counts(self.positions_reader):
            return super().score_matches(within)
        doc_ids, counts, _ = self.find_candidates(within)
        return doc_ids, self.score_tokens(doc_ids, counts.astype(np.float32))

    def score_tokens(self, doc_ids: DocIds, counts: Float32Array) -> Scores:
        width = self.context.scoring_model.min_span_width
        return self.score_freqs(doc_ids, counts * np.float32(1 / (1 + width)) if width else counts)

    def create_top_k_strategy(self) -> TopKStrategy:
        if self.query.has_exact_counts(self.positions_reader):
            return ExhaustiveStrategy(self.score_matches)
        return super().create_top_k_strategy()

    def compute_freqs(self, spans: Spans) -> Float32Array:
        span_freqs = self.context.scoring_model.compute_span_freqs(
            spans.starts, spans.last_positions, spans.widths
        )
        return sum_groups(spans.offsets, span_freqs)

    def compute_max_freqs(self, candidates: Candidates) -> Float32Array:
        width = max(
            self.query.get_min_width(self.positions_reader), self.context.scoring_model.min_span_width
        )
        # Each addition of a fraction may round up, by less than this relative error.
        counts = candidates.max_match_counts.astype(np.float32)
        return counts * np.float32(1 / (1 + width)) * (1 + counts * _ROUNDING_MARGIN) if width else counts

    def explain(self, doc_id: int) -> Explanation:
        if not (freq := self.compute_freq(doc_id)):
            return self.context.scoring_model.explanation_format.explain_missing_term()
        if not self.context.needs_scores:
            return Explanation(
                0.0, f"match {self.query} in {self.context.get_doc_number(doc_id)} without score"
            )
        return self.explain_freq(self.query, doc_id, freq)


@dataclass(frozen=True)
class SpanTermQuery(SpanQuery):
    """Matches each occurrence of a term.

    Args:
        field: The name of the field.
        term: The term, as it is indexed.
    """

    field: str
    term: str

    def __post_init__(self) -> None:
        validate_string("field", self.field)
        validate_string("term", self.term)

    def get_scored_terms(self) -> set[str]:
        return {self.term}

    def list_required_terms(self) -> Sequence[TermGroup]:
        return (TermGroup((self.term,), 0),)

    def estimate_cost(self, reader: PositionsReader) -> int:
        return reader.get_cost(self.term)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return reader.find_candidates(self.term, within)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return reader.read_spans(self.term, doc_ids)

    def has_exact_counts(self, reader: PositionsReader) -> bool:
        return True

    def to_string(self, default_field: str = "") -> str:
        return format_field_prefix(self.field, default_field) + self.term


@dataclass(frozen=True, init=False)
class SpanNearQuery(SpanQuery):
    """Matches a span of each clause when they are near one another.

    Args:
        clauses: Two or more span queries.
        slop: The maximum total number of positions between the spans.
        in_order: Whether the spans must be in the order of `clauses`.
    """

    clauses: tuple[SpanQuery, ...]
    slop: int
    in_order: bool

    def __init__(self, clauses: Iterable[SpanQuery], slop: int = 0, in_order: bool = True) -> None:
        vars(self).update(clauses=clauses, slop=slop, in_order=in_order)
        self.validate_attributes(clauses=validate_list, slop=_validate_distance, in_order=validate_flag)
        self.register_span_clauses(self.clauses, min_count=2)

    @cached_property
    def _terms(self) -> tuple[str, ...]:
        """The terms of `clauses`, or none unless every clause is a term."""
        terms = tuple(clause.term for clause in self.clauses if isinstance(clause, SpanTermQuery))
        return terms if len(terms) == len(self.clauses) else ()

    def get_scored_terms(self) -> set[str]:
        return {term for clause in self.clauses for term in clause.get_scored_terms()}

    def estimate_cost(self, reader: PositionsReader) -> int:
        return min([clause.estimate_cost(reader) for clause in self.clauses])

    def list_required_terms(self) -> Sequence[TermGroup]:
        if self._terms:
            return [TermGroup(self._terms, max(self.slop, 0) + len(self._terms) - 1)]
        return [group for clause in self.clauses for group in clause.list_required_terms()]

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        doc_ids, max_match_counts, min_later_counts, total_counts, work = intersect_candidates(
            self.clauses,
            lambda clause, doc_ids: clause.find_candidates(reader, doc_ids),
            lambda clause: clause.estimate_cost(reader),
            within,
        )
        if not self.in_order:
            return Candidates(doc_ids, total_counts - (len(self.clauses) - 1), work)
        if self._terms and not reader.has_overlapping_tokens:
            # Matches that share a later token differ in their gaps.
            shared_token_bound = min_later_counts * np.int64(max(self.slop + 1, 1))
            max_match_counts = np.minimum(max_match_counts, shared_token_bound).astype(np.int32)
        return Candidates(doc_ids, max_match_counts, work)

    def get_min_width(self, reader: PositionsReader) -> int:
        if self.in_order:
            return 0
        terms = {clause.term for clause in self.clauses if isinstance(clause, SpanTermQuery)}
        return 1 if reader.has_overlapping_tokens else max(len(terms), 1)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans_by_clause = {clause: clause.find_spans(reader, doc_ids) for clause in set(self.clauses)}
        return match_near([spans_by_clause[clause] for clause in self.clauses], self.slop, self.in_order)

    def to_string(self, default_field: str = "") -> str:
        clauses = _format_clauses(self.clauses, default_field)
        return f"spanNear({clauses}, {self.slop}, {str(self.in_order).lower()})"


@dataclass(frozen=True, init=False)
class SpanOrQuery(SpanQuery):
    """Matches the spans of any clause.

    Args:
        clauses: One or more span queries.
    """

    clauses: tuple[SpanQuery, ...]

    def __init__(self, clauses: Iterable[SpanQuery]) -> None:
        vars(self).update(clauses=validate_list("clauses", clauses))
        self.register_span_clauses(self.clauses)

    def get_scored_terms(self) -> set[str]:
        return {term for clause in self.clauses for term in clause.get_scored_terms()}

    def estimate_cost(self, reader: PositionsReader) -> int:
        return sum(clause.estimate_cost(reader) for clause in self.clauses)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        parts = (clause.find_candidates(reader, within) for clause in self.clauses)
        return union_candidates(parts, reader.field_reader.documents.max_doc)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return merge_spans([clause.find_spans(reader, doc_ids) for clause in self.clauses])

    def to_string(self, default_field: str = "") -> str:
        return f"spanOr({_format_clauses(self.clauses, default_field)})"


class SpanWrapper(SpanQuery):
    """A query that matches a subset of the spans of `inner`."""

    @property
    @abstractmethod
    def inner(self) -> SpanQuery:
        """The query whose spans are selected."""

    def get_scored_terms(self) -> set[str]:
        return self.inner.get_scored_terms()

    def get_masked_terms(self) -> set[tuple[str, str]]:
        return self.inner.get_masked_terms()

    def list_required_terms(self) -> Sequence[TermGroup]:
        return self.inner.list_required_terms()

    def estimate_cost(self, reader: PositionsReader) -> int:
        return self.inner.estimate_cost(reader)

    def get_min_width(self, reader: PositionsReader) -> int:
        return self.inner.get_min_width(reader)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return self.inner.find_candidates(reader, within)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return self.inner.find_spans(reader, doc_ids)


@dataclass(frozen=True)
class SpanNotQuery(SpanWrapper):
    """Matches the spans of one query that do not overlap those of another.

    Args:
        include: The query whose spans match.
        exclude: The query whose spans must not overlap them.
        pre: The number of positions before a span that also must not overlap.
        post: The number of positions after a span that also must not overlap.
    """

    include: SpanQuery
    exclude: SpanQuery
    pre: int = 0
    post: int = 0

    def __post_init__(self) -> None:
        self.validate_attributes(pre=_validate_distance, post=_validate_distance)
        self.register_span_clauses([self.include, self.exclude])

    @property
    def inner(self) -> SpanQuery:
        return self.include

    def estimate_cost(self, reader: PositionsReader) -> int:
        self.exclude.estimate_cost(reader)  # all shards must resolve its annotation labels
        return super().estimate_cost(reader)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        excluded = self.exclude.find_spans(reader, doc_ids)
        return self.include.find_spans(reader, doc_ids).exclude_overlapping(excluded, self.pre, self.post)

    def to_string(self, default_field: str = "") -> str:
        include, exclude = self.include.to_string(default_field), self.exclude.to_string(default_field)
        return f"spanNot({include}, {exclude}, {self.pre}, {self.post})"


@dataclass(frozen=True)
class SpanFirstQuery(SpanWrapper):
    """Matches the spans near the start of a field.

    Args:
        query: The span query.
        end: A span must lie within this many initial positions.
    """

    query: SpanQuery
    end: int

    def __post_init__(self) -> None:
        self.validate_attributes(end=validate_integer)
        self.register_span_clauses([self.query])

    @property
    def inner(self) -> SpanQuery:
        return self.query

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans = self.query.find_spans(reader, doc_ids)
        return spans.select(spans.last_positions < self.end)

    def to_string(self, default_field: str = "") -> str:
        return f"spanFirst({self.query.to_string(default_field)}, {self.end})"


@dataclass(frozen=True)
class SpanPositionRangeQuery(SpanWrapper):
    """Matches the spans that lie within a range of positions.

    Args:
        query: The span query.
        start: The first position of the range. A field starts at 0.
        end: The position after the range.
    """

    query: SpanQuery
    start: int
    end: int

    def __post_init__(self) -> None:
        self.validate_attributes(start=validate_integer, end=validate_integer)
        self.register_span_clauses([self.query])

    @property
    def inner(self) -> SpanQuery:
        return self.query

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        spans = self.query.find_spans(reader, doc_ids)
        return spans.select((spans.starts >= self.start) & (spans.last_positions < self.end))

    def to_string(self, default_field: str = "") -> str:
        return f"spanPosRange({self.query.to_string(default_field)}, {self.start}, {self.end})"


def _format_clauses(clauses: Sequence[SpanQuery], default_field: str) -> str:
    return f"[{', '.join(clause.to_string(default_field) for clause in clauses)}]"
