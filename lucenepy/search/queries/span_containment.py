"""Span queries that relate an enclosing span to an enclosed one."""

from collections.abc import Sequence
from dataclasses import dataclass

from lucenepy.search.positional.positions_reader import Candidates, PositionsReader, intersect_candidates
from lucenepy.search.positional.required_terms import TermGroup
from lucenepy.search.positional.spans import Spans, match_containing, match_within
from lucenepy.search.queries.spans import SpanNearQuery, SpanQuery, SpanTermQuery
from lucenepy.util.arrays import DocIds


@dataclass(frozen=True)
class _SpanContainmentQuery(SpanQuery):
    big: SpanQuery
    little: SpanQuery

    def __post_init__(self) -> None:
        self.register_span_clauses([self.big, self.little])

    def get_scored_terms(self) -> set[str]:
        return self.big.get_scored_terms() | self.little.get_scored_terms()

    def list_required_terms(self) -> Sequence[TermGroup]:
        groups = self.big.list_required_terms()
        if isinstance(self.big, SpanNearQuery) and self.big._terms and isinstance(self.little, SpanTermQuery):
            return [TermGroup((*self.big._terms, self.little.term), groups[0].max_distance)]
        return [*groups, *self.little.list_required_terms()]

    def estimate_cost(self, reader: PositionsReader) -> int:
        return min(self.big.estimate_cost(reader), self.little.estimate_cost(reader))

    def _format_clauses(self, default_field: str) -> str:
        return f"({self.big.to_string(default_field)}, {self.little.to_string(default_field)})"


def _intersect_clauses(
    clauses: Sequence[SpanQuery], reader: PositionsReader, within: DocIds | None
) -> Candidates:
    """Return the candidates of all `clauses`, with the match counts of the first."""
    intersection = intersect_candidates(
        clauses,
        lambda clause, doc_ids: clause.find_candidates(reader, doc_ids),
        lambda clause: clause.estimate_cost(reader),
        within,
    )
    return Candidates(intersection.doc_ids, intersection.first_counts, intersection.position_counts)


class SpanWithinQuery(_SpanContainmentQuery):
    """Matches the spans of `little` that lie inside a span of `big`. The terms of both determine the score.

    Args:
        big: The query whose spans enclose.
        little: The query whose spans match.
    """

    def get_min_width(self, reader: PositionsReader) -> int:
        return self.little.get_min_width(reader)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return _intersect_clauses([self.little, self.big], reader, within)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return match_within(self.big.find_spans(reader, doc_ids), self.little.find_spans(reader, doc_ids))

    def to_string(self, default_field: str = "") -> str:
        return "SpanWithin" + self._format_clauses(default_field)


class SpanContainingQuery(_SpanContainmentQuery):
    """Matches the spans of `big` that contain a span of `little`. The terms of both determine the score.

    Args:
        big: The query whose spans match.
        little: The query whose spans are enclosed.
    """

    def get_min_width(self, reader: PositionsReader) -> int:
        return self.big.get_min_width(reader)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        return _intersect_clauses([self.big, self.little], reader, within)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        return match_containing(self.big.find_spans(reader, doc_ids), self.little.find_spans(reader, doc_ids))

    def to_string(self, default_field: str = "") -> str:
        return "SpanContaining" + self._format_clauses(default_field)
