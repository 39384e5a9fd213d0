"""The scoring model that DefaultSimilarity selects."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from lucenepy.document.payloads import Payload
from lucenepy.search.explanation_format import Coord
from lucenepy.search.lucene4.coord import compute_coord
from lucenepy.search.lucene4.explanations import Lucene4ExplanationFormat
from lucenepy.search.lucene4.query_norm import NormalizedConstantScore, NormGroup
from lucenepy.search.scoring_model import ConstantScore, ScoringModel
from lucenepy.similarity.base import Scorer
from lucenepy.similarity.legacy import DefaultSimilarity, LegacyScorer
from lucenepy.util.arrays import Float32Array, Int32Array, Int64Array


class Lucene4ScoringModel(ScoringModel):
    """`group` collects the weights of the query being prepared. It is None for clauses that do not score."""

    explanation_format = Lucene4ExplanationFormat()
    normalizes_queries = True
    blends_fuzzy_statistics = False
    min_span_width = 1

    def __init__(self, similarity: DefaultSimilarity, group: NormGroup | None = None) -> None:
        self._similarity, self._group = similarity, group

    def create_query_model(self) -> ScoringModel:
        return Lucene4ScoringModel(self._similarity, NormGroup())

    def normalize_weights(self) -> None:
        if self._group:
            self._group.normalize_query(self._similarity)

    def create_group_model(self, boost: float, tie_breaker: float) -> ScoringModel | None:
        if self._group is None:
            return None
        self._group.members.append(group := NormGroup(boost, tie_breaker))
        return Lucene4ScoringModel(self._similarity, group)

    def register_scorer(self, scorer: Scorer) -> bool:
        if self._group and isinstance(scorer, LegacyScorer):
            self._group.members.append(scorer)
            return True
        return False

    def create_constant_score(self, boost: float) -> ConstantScore:
        if self._group is None:
            return ConstantScore(boost)
        self._group.members.append(score := NormalizedConstantScore(boost))
        return score

    def create_coord(self, max_overlap: int) -> Coord | None:
        return (
            partial(compute_coord, self._similarity, max_overlap) if self._group and max_overlap > 1 else None
        )

    def compute_span_freqs(
        self, starts: Int32Array, last_positions: Int32Array, widths: Int32Array
    ) -> NDArray[np.floating]:
        lengths = last_positions - starts + 1
        return (1 / (1.0 + lengths)).astype(np.float32)

    def score_payload(self, payload: Payload) -> float:
        return super().score_payload(payload) if payload is None else self._similarity.score_payload(payload)

    def score_token_payloads(
        self,
        payload_ids: Int64Array,
        offsets: Int64Array,
        list_payloads: Callable[[], list[Payload]],
        get_default_factors: Callable[[], Float32Array],
    ) -> tuple[Float32Array, Int64Array]:
        rows = payload_ids.nonzero()[0]  # tokens without a payload do not count
        factors = np.array(list(map(self.score_payload, list_payloads())), np.float32)
        return factors[payload_ids[rows]], rows.searchsorted(offsets)

    def clamp_payload_factors(self, factors: Float32Array) -> Float32Array:
        return factors
