"""The query for a range of values in a number, date or boolean field."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from lucenepy.document.field_types import validate_scalar
from lucenepy.reader.doc_values import SortedSetDocValues, ValueRange, get_ordering_values
from lucenepy.search.constant_score_weight import ConstantScoreWeight
from lucenepy.search.context import SearchContext
from lucenepy.search.queries.match_all import FieldExistsQuery, MatchNoDocsQuery
from lucenepy.search.query import Query, format_field_prefix
from lucenepy.search.weight import Weight
from lucenepy.util.arrays import DocIds
from lucenepy.util.validation import validate_flag, validate_string


@dataclass(frozen=True)
class PointRangeQuery(Query):
    """Matches documents that have a value in a range, with a score of 1.

    Args:
        field: The name of the field.
        lower: The lower bound, or None for no bound.
        upper: The upper bound, or None for no bound.
        include_lower: Whether `lower` itself matches.
        include_upper: Whether `upper` itself matches.
    """

    field: str
    lower: Any = None
    upper: Any = None
    include_lower: bool = True
    include_upper: bool = True

    def __post_init__(self) -> None:
        self.validate_attributes(
            field=validate_string, include_lower=validate_flag, include_upper=validate_flag
        )
        for name, bound in ("lower", self.lower), ("upper", self.upper):
            if bound is not None:
                validate_scalar(name, bound)

    def rewrite(self, context: SearchContext) -> Query:
        if context.scoring_model.normalizes_queries:  # even an empty range counts in the query norm
            return self
        bounds = self.lower, self.upper, self.include_lower, self.include_upper
        _, below, inside, above = context.statistics.count_range_values(
            context.get_field_reader(self.field), bounds
        )
        if not (inside or (below and above)):
            return MatchNoDocsQuery()
        return self if below or above else FieldExistsQuery(self.field)

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _PointRangeWeight(self, context, boost)

    def to_string(self, default_field: str = "") -> str:
        opening, closing = "[" if self.include_lower else "{", "]" if self.include_upper else "}"
        bounds = f"{_format_bound(self.lower)} TO {_format_bound(self.upper)}"
        return f"{format_field_prefix(self.field, default_field)}{opening}{bounds}{closing}"


def _format_bound(value: Any) -> str:
    if isinstance(value, date):
        return value.isoformat()
    return "*" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class _PointRangeWeight(ConstantScoreWeight):
    def __init__(self, query: PointRangeQuery, context: SearchContext, boost: float) -> None:
        super().__init__(query, context, boost)
        self.doc_values = get_ordering_values(
            context.get_field_reader(query.field), "take a range of values from"
        )
        self.value_range = self.doc_values.get_range(
            query.lower, query.upper, query.include_lower, query.include_upper
        )
        self.cost = self.value_range.inside

    def matches(self, within: DocIds | None = None) -> DocIds:
        return self.doc_values.find_doc_ids(self.value_range, within)

    def get_segment_range_filter(self) -> tuple[SortedSetDocValues, ValueRange]:
        """Return the arguments of `has_value_in_range`, which are the `table` of each."""
        return self.doc_values, self.value_range

    def count(self) -> int:
        return self.cost if self.doc_values.is_single_valued else super().count()
