"""The queries on `vector` fields."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lucenepy.document.vectors import convert_vector
from lucenepy.errors import ArgumentError, QueryError
from lucenepy.reader.vector_values import VectorValues, get_vector_values
from lucenepy.search.context import SearchContext
from lucenepy.search.nearest_vectors import find_nearest_docs
from lucenepy.search.queries.match_all import MatchNoDocsQuery
from lucenepy.search.queries.top_docs import (
    DocAndScoreQuery,
    TopDocsQuery,
    create_filter_weight,
    select_top_docs,
)
from lucenepy.search.query import Query
from lucenepy.search.weight import Weight, make_single_doc_array
from lucenepy.similarity.explanation import Explanation, format_java_float
from lucenepy.util.arrays import DocIds, Float32Array, Scores
from lucenepy.util.validation import (
    FLOAT_MAX,
    make_argument_error,
    validate_flag,
    validate_integer,
    validate_parameter,
    validate_string,
)

type Target = str | Sequence[float] | NDArray[Any]


@dataclass(frozen=True)
class KnnFloatVectorQuery(TopDocsQuery):
    """Matches the `k` documents whose vectors are most similar to `target`, scored by that similarity.

    Deletions, `filter`, and the search's `filter` and `within` apply first, so there are `k` matches whenever
    `k` documents qualify. In a large index the matches are approximate, but their scores are exact.

    Args:
        field: The name of a `vector` field.
        target: A list or an array with as many finite numbers as the field has dimensions, or a
            string for the field's embedder.
        k: The number of matches, over all shards.
        filter: A query that documents must match. It does not affect scores.
        exact: Whether to compare `target` with every vector that qualifies.
        oversample: A factor from 1 to 1,000. An approximate search looks for that many times `k` neighbours,
            so it takes longer and misses fewer.
    """

    field: str
    target: Target
    k: int
    filter: Query | None = None
    _: KW_ONLY
    exact: bool = False
    oversample: float = 1.0

    def __post_init__(self) -> None:
        self.validate_attributes(k=partial(validate_integer, low=1), exact=validate_flag)
        if type(self.oversample) is not float or self.oversample != 1:
            validate_parameter(
                self, "oversample", "a number from 1 to 1,000", lambda value: 1 <= value <= 1000
            )
        _validate_shared_attributes(self)

    def rewrite(self, context: SearchContext) -> Query:
        if _has_empty_target(context, self):
            return MatchNoDocsQuery("the target has no embedding")
        values, target = _resolve_target(context, self)
        oversample = None if self.exact else float(self.oversample)
        collect = partial(find_nearest_docs, context.snapshot, values, target, self.k, oversample)
        ranked_docs = select_top_docs(context, self, self.k, collect, self.filter)
        if not len(ranked_docs.all_scores):
            return MatchNoDocsQuery("No documents matched the nearest-neighbor search")
        return DocAndScoreQuery(
            ranked_docs, partial(self._describe_miss, context, ranked_docs.all_scores[-1])
        )

    def to_string(self, default_field: str = "") -> str:
        suffix = "" if self.filter is None else f"[{self.filter}]"
        target = (
            repr(self.target) if isinstance(self.target, str) else f"{format_java_float(self.target[0])},..."
        )
        return f"KnnFloatVectorQuery:{self.field}[{target}][{self.k}]{suffix}"

    def _describe_miss(self, context: SearchContext, min_score: float, doc_id: int) -> str:
        values, target = _resolve_target(context, self)
        scores = values.score_docs(target, make_single_doc_array(doc_id))[1]
        if not len(scores):
            return f'no vector value in field "{self.field}"'
        if (filter := create_filter_weight(context, self.filter)) and not filter.matches_doc(doc_id):
            return "excluded by filter"
        score, minimum = format_java_float(scores[0]), f"minimum top-K score {format_java_float(min_score)}"
        if scores[0] < min_score:
            return f"score {score} < {minimum}"
        return f"score {score} >= {minimum} (tie-break or approximate-search miss)"


@dataclass(frozen=True)
class FloatVectorSimilarityQuery(Query):
    """Matches every document whose vector has at least a given score for `target`.

    It is always exact, as Lucene's `FloatVectorSimilarityQuery.Adaptive` is with a decay of 1.

    Args:
        field: The name of a `vector` field.
        target: A list or an array with as many finite numbers as the field has dimensions, or a
            string for the field's embedder.
        result_similarity: The lowest score that matches, on the scale of the field's similarity function.
        filter: A query that documents must match. It does not affect scores.
    """

    field: str
    target: Target
    result_similarity: float
    filter: Query | None = None

    def __post_init__(self) -> None:
        self.validate_attributes(result_similarity=_validate_threshold)
        _validate_shared_attributes(self)

    def rewrite(self, context: SearchContext) -> Query:
        return MatchNoDocsQuery("the target has no embedding") if _has_empty_target(context, self) else self

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _SimilarityWeight(self, context, boost)

    def to_string(self, default_field: str = "") -> str:
        if isinstance(self.target, str):  # Lucene has no such form
            return repr(self)
        # Lucene prints `default_field` here, and not the query's field.
        with localcontext(rounding=ROUND_HALF_UP):  # as Java's %f
            first, threshold = (
                f"{Decimal(repr(number)):.6f}" for number in (self.target[0], self.result_similarity)
            )
        return (
            f"FloatVectorSimilarityQuery.Adaptive[field={default_field} target=[{first}...] "
            f"resultSimilarity={threshold} decay=1.000000 filter={self.filter or 'null'}]"
        )


type _VectorQuery = KnnFloatVectorQuery | FloatVectorSimilarityQuery


def _validate_threshold(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value != value:
        raise make_argument_error(name, "a number", value)
    number: Any = value.item() if isinstance(value, np.generic) else value
    return float(np.float32(float(min(max(number, -FLOAT_MAX), FLOAT_MAX))))


def _validate_shared_attributes(query: _VectorQuery) -> None:
    """Replace `target` with a tuple, which is hashable, and keep it as an array in `_vector`."""
    validate_string("field", query.field)
    if not isinstance(query.target, str):
        try:
            vector = convert_vector(query.target).copy()
        except ArgumentError as error:
            raise ArgumentError(f"target: {error}") from None
        vars(query).update(target=tuple(vector.tolist()), _vector=vector)
    if query.filter is not None:
        if not isinstance(query.filter, Query):
            raise make_argument_error("filter", "a Query or None", query.filter)
        query.register_children([query.filter])


def _embed_target(context: SearchContext, field_name: str, text: str) -> Float32Array | None:
    if (embedder := context.schema.embedders.get(context.schema.resolve(field_name)[0].name)) is None:
        raise QueryError(f"the target is a string, but field {field_name!r} has no embedder")
    return embedder.embed_query(text)


def _has_empty_target(context: SearchContext, query: _VectorQuery) -> bool:
    return isinstance(query.target, str) and _embed_target(context, query.field, query.target) is None


def _resolve_target(context: SearchContext, query: _VectorQuery) -> tuple[VectorValues, Float32Array]:
    """Return the reader of the query's field, and its target as a vector that is valid for that field."""
    field = context.schema.resolve(query.field)[0]
    if field.vector is None:
        raise QueryError(
            f"{type(query).__name__} requires a vector field, but {query.field!r} is {field.type}"
        )
    vector: Any = vars(query).get("_vector")
    if isinstance(query.target, str):
        vector = _embed_target(context, field.name, query.target)
    target: Float32Array = vector.copy()  # Dask can unpickle it read-only
    try:
        field.vector.validate_vector(target)
    except ArgumentError as error:
        raise QueryError(f"the target for field {query.field!r} is invalid: {error}") from None
    return get_vector_values(context.snapshot, field), target


class _SimilarityWeight(Weight):
    def __init__(self, query: FloatVectorSimilarityQuery, context: SearchContext, boost: float) -> None:
        self._values, self._target = _resolve_target(context, query)
        self._threshold, self._boost = np.float32(query.result_similarity), np.float32(boost)
        self._filter = None if query.filter is None else context.without_scores().create_weight(query.filter)
        self.cost = len(self._values.doc_ids) if self._filter is None else self._filter.cost

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        if self._filter is not None:
            within = self._filter.matches(within)
        doc_ids, scores = self._values.score_docs(
            self._target, self._values.doc_ids if within is None else within
        )
        is_match = scores >= self._threshold
        return doc_ids[is_match], scores[is_match] * self._boost

    def explain(self, doc_id: int) -> Explanation:
        if self._filter is not None and not self._filter.matches_doc(doc_id):
            return Explanation.no_match("Doc does not match the filter")
        for score in self._values.score_docs(self._target, make_single_doc_array(doc_id))[1]:
            if score >= self._threshold:
                return Explanation(score * self._boost, "Score above threshold")
            return Explanation.no_match("Score below threshold")
        return Explanation.no_match("No vector found for doc")
