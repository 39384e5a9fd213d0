"""The queries that fuse the rankings of several queries, for hybrid search."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Literal, NamedTuple, Self, cast

import numpy as np

from lucenepy.errors import ArgumentError
from lucenepy.reader.doc_id_sets import NO_DOCS, NO_SCORES, find_doc_indices
from lucenepy.search.annotations.restriction import RestrictedContext
from lucenepy.search.context import SearchContext
from lucenepy.search.execution import collect_best_docs
from lucenepy.search.queries.boolean import FilteredQuery
from lucenepy.search.queries.top_docs import TopDocsQuery, select_top_docs
from lucenepy.search.query import Query
from lucenepy.search.search_state import SearchState
from lucenepy.search.statistics import RankedDocs
from lucenepy.search.top_k.hit_queue import select_top_k
from lucenepy.search.top_k.strategy import TopDocs
from lucenepy.search.weight import Occurrences, Weight
from lucenepy.similarity.explanation import Explanation, format_java_float
from lucenepy.util.arrays import DocIds, Float64Array, Scores
from lucenepy.util.deadline import poll_deadline
from lucenepy.util.validation import (
    make_argument_error,
    validate_factor,
    validate_integer,
    validate_list,
    validate_string,
)
lazy from lucenepy.search.parser.parse import parse_query

_MAX_WEIGHT = 1e9  # the sum of the weights of 1,024 parts is then finite


class _Part(NamedTuple):
    """One of the fused queries, bound to a commit."""

    weight: Weight
    window: RankedDocs


class FusionQuery(TopDocsQuery):
    """Matches the union of the top `window_size` of each of `queries`, and sums a score for each window."""

    queries: Sequence[str | Query]
    window_size: int

    def __post_init__(self) -> None:
        self.validate_attributes(queries=validate_list, window_size=partial(validate_integer, low=1))
        if not self.queries:
            raise ArgumentError(f"{type(self).__name__} requires at least one query in queries")
        for index, query in enumerate(self.queries):
            if not isinstance(query, str | Query):
                raise make_argument_error(f"queries[{index}]", "a query string or a Query", query)
        self.register_children([query for query in self.queries if isinstance(query, Query)])

    def parse_strings(self, parse: Callable[[str], Query]) -> Self:
        """Return a copy with `parse(part)` for each part that is a string, also in fusions that are parts."""
        queries = [
            query.parse_strings(parse) if isinstance(query, FusionQuery) else query for query in self.queries
        ]
        return replace(  # type: ignore[type-var]
            self, queries=[parse(query) if isinstance(query, str) else query for query in queries]
        )

    def rewrite(self, context: SearchContext) -> Query:
        fusion = self.parse_strings(partial(parse_query, schema=context.schema))
        context = context.with_scores()
        # The key has the index, because the digests of two parts that differ only in a function are equal.
        parts = [
            _create_part(context, cast(Query, query), (fusion, index), self.window_size)
            for index, query in enumerate(poll_deadline(fusion.queries))
        ]
        context.statistics.verify_rankings([_encode_window(context, part.window) for part in parts])
        return _RewrittenFusionQuery(fusion, parts)

    @abstractmethod
    def score_window(self, part_index: int, window: RankedDocs) -> Float64Array:
        """Return what each document of `window` adds to its fused score."""

    @abstractmethod
    def explain_part(
        self, part_index: int, window: RankedDocs, row: int, score: Explanation
    ) -> tuple[str, list[Explanation]]:
        """Return the formula and the inputs of `score_window(...)[row]`. `score` is the part's own."""

    def _format_parts(self, default_field: str) -> str:
        return ", ".join(
            f"({query if isinstance(query, str) else query.to_string(default_field)})"
            for query in self.queries
        )


@dataclass(frozen=True)
class ReciprocalRankFusionQuery(FusionQuery):
    """Scores a document by the sum of `1 / (rank_constant + rank)` over queries, as Lucene's `TopDocs.rrf`.

    It matches the documents that are in the window of any query. The search's `filter` and `within` apply
    before the windows are selected. Ranks start at 1, and are over all shards.

    Args:
        queries: Query strings or Query objects.
        rank_constant: An integer >= 1. A higher one gives lower ranks more influence.
        window_size: The number of best matches that each query contributes.
    """

    queries: Sequence[str | Query]
    rank_constant: int = 60
    window_size: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        self.validate_attributes(rank_constant=partial(validate_integer, low=1))

    def score_window(self, part_index: int, window: RankedDocs) -> Float64Array:
        return 1 / (self.rank_constant + 1.0 + window.ranks)

    def explain_part(
        self, part_index: int, window: RankedDocs, row: int, score: Explanation
    ) -> tuple[str, list[Explanation]]:
        rank = Explanation(window.ranks[row] + 1, "rank, by the score:", [score])
        return "1 / (rank_constant + rank)", [Explanation(self.rank_constant, "rank_constant"), rank]

    def to_string(self, default_field: str = "") -> str:
        return (
            f"ReciprocalRankFusion({self._format_parts(default_field)}, "
            f"rank_constant={self.rank_constant}, window_size={self.window_size})"
        )


@dataclass(frozen=True)
class WeightedSumFusionQuery(FusionQuery):
    """Scores a document by the weighted sum of its scores, each normalized over its query's window.

    It matches the documents that are in the window of any query. The search's `filter` and `within` apply
    before the windows are selected, which are over all shards.

    Args:
        queries: Query strings or Query objects.
        weights: A factor from 0 to 1e9 for each query. By default they are equal, and their sum is 1.
        normalization: "min_max" is `(score - min) / (max - min)`, and "max" is `score / max`. If the divisor
            is 0, the normalized score is 1.
        window_size: The number of best matches that each query contributes.
    """

    queries: Sequence[str | Query]
    weights: Sequence[float] | None = None
    normalization: Literal["min_max", "max"] = "min_max"
    window_size: int = 100

    def __post_init__(self) -> None:
        super().__post_init__()
        count = len(self.queries)
        weights = validate_list("weights", [1 / count] * count if self.weights is None else self.weights)
        if len(weights) != count:
            raise make_argument_error("weights", f"one number for each of the {count} queries", self.weights)
        vars(self)["weights"] = tuple(
            validate_factor(f"weights[{index}]", weight, _MAX_WEIGHT) for index, weight in enumerate(weights)
        )
        if validate_string("normalization", self.normalization) not in ("min_max", "max"):
            raise make_argument_error("normalization", "'min_max' or 'max'", self.normalization)

    def score_window(self, part_index: int, window: RankedDocs) -> Float64Array:
        assert self.weights is not None
        return self.weights[part_index] * self._normalize_scores(window)

    def explain_part(
        self, part_index: int, window: RankedDocs, row: int, score: Explanation
    ) -> tuple[str, list[Explanation]]:
        assert self.weights is not None
        formula, inputs = "score / max", [score, Explanation(window.all_scores[0], "max, in the window")]
        if self.normalization == "min_max":
            formula = "(score - min) / (max - min)"
            inputs.append(Explanation(window.all_scores[-1], "min, in the window"))
        normalized = Explanation(
            self._normalize_scores(window)[row],
            f"normalized score, computed as {formula}, or 1 if the divisor is 0, from:",
            inputs,
        )
        return "weight * normalized score", [Explanation(self.weights[part_index], "weight"), normalized]

    def to_string(self, default_field: str = "") -> str:
        weights = ", ".join(map(format_java_float, self.weights or ()))
        return (
            f"WeightedSumFusion({self._format_parts(default_field)}, weights=[{weights}], "
            f"normalization={self.normalization}, window_size={self.window_size})"
        )

    def _normalize_scores(self, window: RankedDocs) -> Float64Array:
        scores = window.scores.astype(np.float64)
        if not len(scores):
            return scores
        minimum = float(window.all_scores[-1]) if self.normalization == "min_max" else 0.0
        divisor = float(window.all_scores[0]) - minimum
        return (scores - minimum) / divisor if divisor else np.ones(len(scores))


def _encode_window(context: SearchContext, window: RankedDocs) -> bytes:
    """Return bytes that change with the ranking. A shard of a cluster knows only the scores of the others."""
    if context.statistics.is_distributed:
        return window.all_scores.tobytes()
    return window.scores.tobytes() + context.snapshot.insertion_order.read_keys(window.doc_ids).tobytes()


def _create_part(context: SearchContext, query: Query, key: object, window_size: int) -> _Part:
    # Deferred to `collect`, during which a shard detects missing global statistics and discards the window.
    @cache
    def bind_query() -> tuple[Query, Weight]:
        rewritten = context.rewrite(query)
        return cast(Query, rewritten), context.create_rewritten_weight(rewritten)

    def collect(filter: Weight | None) -> TopDocs:
        rewritten, weight = bind_query()
        if not (k := min(window_size, context.max_doc)):
            return NO_DOCS, NO_SCORES
        if filter is not None:
            if isinstance(context, RestrictedContext):  # plans do not read through restricted readers
                return select_top_k(context.snapshot, *weight.score_matches(filter.matches()), k)
            rewritten = FilteredQuery(must=rewritten, filter=_WeightQuery(filter))
        return collect_best_docs(SearchState(context, rewritten, None), k, needs_total=False)[:2]

    window = select_top_docs(context, key, window_size, collect)
    return _Part(bind_query()[1], window)


@dataclass(frozen=True, eq=False)
class _WeightQuery(Query):
    """Makes the weight of a filter a clause, so that the top k under it can skip documents."""

    weight: Weight

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return self.weight


@dataclass(frozen=True, eq=False)
class _RewrittenFusionQuery(Query):
    fusion: FusionQuery
    parts: list[_Part]

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _FusionWeight(self.fusion, self.parts, boost)

    def to_string(self, default_field: str = "") -> str:
        return self.fusion.to_string(default_field)


class _FusionWeight(Weight):
    def __init__(self, fusion: FusionQuery, parts: list[_Part], boost: float) -> None:
        self._fusion, self._parts, self._boost = fusion, parts, np.float32(boost)
        self._window_scores = [fusion.score_window(index, part.window) for index, part in enumerate(parts)]
        doc_ids, rows = np.unique(
            np.concatenate([part.window.doc_ids for part in parts]), return_inverse=True
        )
        self._doc_ids: DocIds = doc_ids.astype(np.int32)
        self._sums = np.bincount(rows, np.concatenate(self._window_scores)).astype(np.float32)
        self.cost = len(doc_ids)

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        rows = slice(None) if within is None else find_doc_indices(within, self._doc_ids) >= 0
        return self._doc_ids[rows], self._sums[rows] * self._boost

    def explain(self, doc_id: int) -> Explanation:
        details = [self._explain_part(index, doc_id) for index in poll_deadline(range(len(self._parts)))]
        if not len(totals := self._sums[self._doc_ids == doc_id]):
            return Explanation.no_match("not in the window of any query", details)
        explanation = Explanation(totals[0], "fusion, sum of:", details)
        if self._boost == 1:
            return explanation
        factors = [explanation, Explanation(self._boost, "boost")]
        return Explanation(totals[0] * self._boost, "product of:", factors)

    def find_occurrences(self, doc_id: int) -> Iterator[Occurrences]:
        for part in poll_deadline(self._parts):
            if part.weight.matches_doc(doc_id):  # also below the window: those words are still of interest
                yield from part.weight.find_occurrences(doc_id)

    def _explain_part(self, index: int, doc_id: int) -> Explanation:
        weight, window = self._parts[index]
        name, score = f"query {index + 1} ({self._fusion.queries[index]})", weight.explain(doc_id)
        if not (rows := np.flatnonzero(window.doc_ids == doc_id).tolist()):
            return Explanation.no_match(f"{name}, not in its window of {self._fusion.window_size}", [score])
        formula, inputs = self._fusion.explain_part(index, window, rows[0], score)
        return Explanation(
            self._window_scores[index][rows[0]], f"{name}, computed as {formula} from:", inputs
        )
