"""The query that matches the values selected in one facet."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from lucenepy.reader.doc_id_sets import NO_DOCS, intersect_doc_ids, union_doc_ids
from lucenepy.reader.doc_values import get_doc_values, get_ordering_values
from lucenepy.search.constant_score_weight import ConstantScoreWeight
from lucenepy.search.context import SearchContext
from lucenepy.search.facets.counts import evaluate_bound
from lucenepy.search.queries.date_math import get_current_time
from lucenepy.search.query import Query, format_field_prefix
from lucenepy.search.weight import Weight
from lucenepy.util.arrays import DocIds
from lucenepy.util.deadline import poll_deadline

type Interval = tuple[Any, Any, bool]  # an inclusive lower bound, an upper bound, and whether it is inclusive


@dataclass(frozen=True)
class SelectionQuery(Query):
    """Matches the documents that have a value in one of `intervals`.

    It reads doc values as facets do, and so the whole values of a sortable text field instead of its tokens.
    """

    field: str
    intervals: tuple[Interval, ...]

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _SelectionWeight(self, context, boost)

    def to_string(self, default_field: str = "") -> str:
        intervals = " ".join(
            str(lower)
            if include_upper
            else f"[{'*' if lower is None else lower} TO {'*' if upper is None else upper}}}"
            for lower, upper, include_upper in self.intervals
        )
        return f"{format_field_prefix(self.field, default_field)}({intervals})"


class _SelectionWeight(ConstantScoreWeight):
    def __init__(self, query: SelectionQuery, context: SearchContext, boost: float) -> None:
        super().__init__(query, context, boost)
        reader, now = context.get_field_reader(query.field), get_current_time()
        exact_values = get_doc_values(reader, "select the values of")
        ordering_values = get_ordering_values(reader, "select the values of")
        evaluate = partial(evaluate_bound, reader.field, now=now)
        self._ranges = []
        for lower, upper, include_upper in poll_deadline(query.intervals):
            doc_values = exact_values if include_upper else ordering_values  # a single value, or a range
            value_range = doc_values.get_range(evaluate(lower), evaluate(upper), True, include_upper)
            if value_range.inside:
                self._ranges.append((doc_values, value_range))
        self.cost = sum(value_range.inside for _, value_range in self._ranges)

    def matches(self, within: DocIds | None = None) -> DocIds:
        if not self._ranges:
            return NO_DOCS
        # Each range scans `within`, so with many ranges it is cheaper to list all their documents.
        scans_within = within is not None and len(within) * (len(self._ranges) - 1) <= self.cost
        doc_id_arrays = [
            doc_values.find_doc_ids(value_range, within if scans_within else None)
            for doc_values, value_range in self._ranges
        ]
        doc_ids = union_doc_ids(doc_id_arrays, self.context.max_doc)
        return doc_ids if scans_within else intersect_doc_ids(doc_ids, within)
