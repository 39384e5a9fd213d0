"""The scoring rules that differ between Lucene versions. These are Lucene 10's; see also `lucene4`."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from lucenepy.document.payloads import Payload, get_payload_factor
from lucenepy.search.explanation_format import Coord, ExplanationFormat
from lucenepy.similarity.base import Scorer
from lucenepy.similarity.explanation import Explanation, format_boost_suffix
from lucenepy.util.arrays import Float32Array, Int32Array, Int64Array


class ConstantScore:
    """The score of every match of a constant-score query."""

    def __init__(self, boost: float) -> None:
        self.value = boost

    def describe_query(self, query: str, is_constant_score_query: bool) -> str:
        """Return the text that stands for `query` in explanations."""
        return query

    def explain(self, description: str) -> Explanation:
        return Explanation(float(self.value), f"{description}{format_boost_suffix(self.value)}")

    def explain_match_all(self) -> Explanation:
        return self.explain("*:*")


class ScoringModel:
    """What weights and rewrite rules ask `context.scoring_model` instead of testing the similarity."""

    explanation_format = ExplanationFormat()
    # Whether every clause affects the scores of the others. Rewriting then may not merge or drop clauses,
    # a term that occurs nowhere still has a weight, and MaxScore does not apply.
    normalizes_queries = False
    blends_fuzzy_statistics = True  # whether the expansions of a fuzzy query share their term statistics
    min_span_width = 0  # the width of a span of one token

    def create_query_model(self) -> ScoringModel:
        """Return the model for the weights of one top-level query. `normalize_weights` completes them."""
        return self

    def normalize_weights(self) -> None:
        """Apply the query norm, once all weights of the query exist."""

    def create_group_model(self, boost: float, tie_breaker: float) -> ScoringModel | None:
        """Return a model that applies `boost` to a compound query's clauses, or None if they apply it."""
        return None

    def register_scorer(self, scorer: Scorer) -> bool:
        """Include `scorer` in the query norm, and return whether it was included."""
        return False

    def create_constant_score(self, boost: float) -> ConstantScore:
        return ConstantScore(boost)

    def create_coord(self, max_overlap: int) -> Coord | None:
        """Return the coordination factor for `max_overlap` scoring clauses, or None if it is always 1."""
        return None

    def compute_span_freqs(
        self, starts: Int32Array, last_positions: Int32Array, widths: Int32Array
    ) -> NDArray[np.floating]:
        """Return what each span adds to its document's frequency. `last_positions` are inclusive."""
        return 1 / (1.0 + widths)

    def score_payload(self, payload: Payload) -> float:
        return get_payload_factor(payload)

    def score_token_payloads(
        self,
        payload_ids: Int64Array,
        offsets: Int64Array,
        list_payloads: Callable[[], list[Payload]],
        get_default_factors: Callable[[], Float32Array],
    ) -> tuple[Float32Array, Int64Array]:
        """Return the factors of the tokens that count, and each document's offset in them.

        `payload_ids` has an index for each token into the results of the two functions; 0 is no payload.
        """
        return get_default_factors()[payload_ids], offsets

    def clamp_payload_factors(self, factors: Float32Array) -> Float32Array:
        """Replace negative and NaN factors with 0."""
        return np.fmax(factors, 0)


DEFAULT_SCORING_MODEL = ScoringModel()
