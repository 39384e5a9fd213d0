"""The query for the minimal intervals of a source."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lucenepy.errors import ArgumentError
from lucenepy.search.annotations.matches import drop_crossing_matches
from lucenepy.search.context import SearchContext
from lucenepy.search.intervals.sources import IntervalsSource
from lucenepy.search.positional.positions_reader import Candidates
from lucenepy.search.positional.required_terms import TermGroup
from lucenepy.search.positional.spans import Spans, sum_groups
from lucenepy.search.positional.weight import PositionalWeight
from lucenepy.search.query import Query, format_field_prefix
from lucenepy.search.weight import make_single_doc_array
from lucenepy.similarity.explanation import Explanation
from lucenepy.util.arrays import DocIds, Float32Array, Scores
from lucenepy.util.validation import INT_MAX, make_argument_error, validate_factor, validate_string

_MAX_LOG_POWER = 700  # the logarithms of float64 reach about 709


@dataclass(frozen=True)
class IntervalQuery(Query):
    """Matches documents in which a source has an interval, and scores them by the intervals alone.

    Each interval adds `1 / (1 + excess)` to the frequency S, where `excess` is its length beyond the shortest
    that the source allows. The score is `S / (S + pivot)`, or `S**exp / (S**exp + pivot**exp)`.

    Args:
        field: The name of the text field.
        source: The result of a function of `Intervals`.
        pivot: The frequency that scores 0.5. It must be above 0.
        exp: The exponent of the sigmoid function, above 0, or None for the saturation function.
    """

    field: str
    source: IntervalsSource
    pivot: float = 1.0
    exp: float | None = None

    def __post_init__(self) -> None:
        self.validate_attributes(field=validate_string, pivot=_validate_positive)
        if not isinstance(self.source, IntervalsSource):
            raise make_argument_error("source", "the result of a function of Intervals", self.source)
        if self.exp is not None:
            self.validate_attributes(exp=_validate_positive)
            if abs(self.exp * math.log(self.pivot)) > _MAX_LOG_POWER:
                raise ArgumentError(f"pivot ** exp must fit a float64, got {self.pivot:g} ** {self.exp:g}")
        vars(self).update(_clause_count=self.source._clause_count, _depth=self.source._depth)

    def create_weight(self, context: SearchContext, boost: float) -> IntervalWeight:
        return IntervalWeight(self, context, boost)

    def to_string(self, default_field: str = "") -> str:
        return f"{format_field_prefix(self.field, default_field)}{self.source}"


def _validate_positive(name: str, value: object) -> float:
    try:
        if number := validate_factor(name, value):
            return number
    except ArgumentError:
        pass  # its message allows 0
    raise make_argument_error(name, "a finite number above 0", value)


class IntervalWeight(PositionalWeight):
    query: IntervalQuery

    def __init__(self, query: IntervalQuery, context: SearchContext, boost: float) -> None:
        super().__init__(query, context, boost, query.field, terms=())
        self._node, self._boost = query.source._node, np.float32(boost)
        self._min_extent = min(self._node.min_extent, INT_MAX)
        self.cost = self._node.estimate_cost(self.positions_reader)

    def find_candidates(self, within: DocIds | None) -> Candidates:
        return self._node.find_candidates(self.positions_reader, within)

    def list_required_terms(self) -> Sequence[TermGroup]:
        return self._node.list_required_terms()

    def find_spans(self, doc_ids: DocIds) -> Spans:
        spans = self._node.find_intervals(self.positions_reader, doc_ids)
        return drop_crossing_matches(self.reader, doc_ids, spans, spans.starts, spans.last_positions)

    def compute_freqs(self, spans: Spans) -> Float32Array:
        divisors = (spans.last_positions - spans.starts) + (2.0 - self._min_extent)
        return sum_groups(spans.offsets, 1 / np.maximum(divisors, 1))

    def compute_max_scores(self, candidates: Candidates) -> Scores:
        return self.score_freqs(candidates.doc_ids, self.compute_max_freqs(candidates))

    def score_freqs(self, doc_ids: DocIds, freqs: Float32Array) -> Scores:
        if (exponent := self.query.exp) is None:
            pivot = np.float32(self.query.pivot)
            return np.asarray(self._boost * (1 - pivot / (pivot + freqs)), np.float32)
        pivot_power = self.query.pivot**exponent
        with np.errstate(over="ignore"):  # an infinite power scores the boost
            freq_powers = freqs.astype(np.float64) ** exponent
        return np.asarray(float(self._boost) * (1 - pivot_power / (freq_powers + pivot_power)), np.float32)

    def explain(self, doc_id: int) -> Explanation:
        if not (freq := self.compute_freq(doc_id)):
            return self.context.scoring_model.explanation_format.explain_no_match("no matching intervals")
        query = self.query
        details = [
            Explanation(self._boost, "w, weight of this function"),
            Explanation(
                query.pivot, "k, pivot feature value that would give a score contribution equal to w/2"
            ),
            Explanation(freq, f"S, the sloppy frequency of the interval query {query}"),
        ]
        description = "Saturation function on interval frequency, computed as w * S / (S + k) from:"
        if query.exp is not None:
            description = "Sigmoid function on interval frequency, computed as w * S^a / (S^a + k^a) from:"
            effect = "higher values make the function grow slower before k and faster after k"
            details.insert(2, Explanation(query.exp, f"a, exponent, {effect}"))
        score = self.score_freqs(make_single_doc_array(doc_id), np.array([freq], np.float32))[0]
        return Explanation(score, description, details)
