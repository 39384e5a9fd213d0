"""Queries that match a number of best documents. Those are selected after the filters, over all shards."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, cast

import numpy as np

from lucenepy.reader.doc_id_sets import find_doc_indices
from lucenepy.search.annotations.restriction import RestrictedContext
from lucenepy.search.annotations.within_query import RestrictedQuery
from lucenepy.search.context import SearchContext
from lucenepy.search.queries.boolean import BooleanQuery, format_clause
from lucenepy.search.queries.match_all import MatchAllDocsQuery
from lucenepy.search.query import Query
from lucenepy.search.statistics import RankedDocs
from lucenepy.search.top_k.strategy import TopDocs, TopKStrategy
from lucenepy.search.weight import Weight, make_single_doc_array
from lucenepy.similarity.explanation import Explanation, format_java_float
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.util.arrays import DocIds, Scores


class TopDocsQuery(Query):
    """The base class of the queries whose `rewrite` calls `select_top_docs`."""

    _selects_top_docs: ClassVar[bool] = True


@dataclass(frozen=True)
class PrefilteredQuery(Query):
    """Passes the `filter` argument of a search to the TopDocsQuery instances in `query`, however nested."""

    query: Query
    filters: frozenset[Query]

    def __post_init__(self) -> None:
        self.register_children([self.query])

    def rewrite(self, context: SearchContext) -> Query:
        return cast(Query, context.with_prefilters((*context.prefilters, *self.filters)).rewrite(self.query))

    def to_string(self, default_field: str = "") -> str:
        return format_clause(self.query, default_field)


def select_top_docs(
    context: SearchContext,
    key: object,
    k: int,
    collect: Callable[[Weight | None], TopDocs],
    filter: Query | None = None,
) -> RankedDocs:
    """Return the part of the global top `k` that is in `context`.

    Args:
        context: The context that `rewrite` received.
        key: What determines the result of `collect`, in a form that is the same on every shard. A rewritten
            query is not. The search's filters are added to it.
        k: The number of documents, over all shards.
        collect: Returns the local top `k` among the matches of a weight, or among all documents for None.
        filter: A query that documents must match, in addition to the search's `filter` and `within`.
    """
    return context.statistics.select_top_docs(
        (key, frozenset(_list_filters(context, filter))),
        k,
        lambda: collect(create_filter_weight(context, filter)),
    )


def create_filter_weight(context: SearchContext, filter: Query | None) -> Weight | None:
    """Return the weight of `filter` and of the search's `filter` and `within`, or None if there are none."""
    if not (filters := _list_filters(context, filter)):
        return None
    context = (context.parent if isinstance(context, RestrictedContext) else context).without_scores()
    if context.prefilters:  # they do not apply to each other
        context = context.with_prefilters(())
    return context.create_weight(filters[0] if len(filters) == 1 else BooleanQuery(filter=filters))


def _list_filters(context: SearchContext, filter: Query | None) -> list[Query]:
    filters = [*context.prefilters] if filter is None else [*context.prefilters, filter]
    if isinstance(context, RestrictedContext):
        filters.append(RestrictedQuery(MatchAllDocsQuery(), context.restriction))
    return filters


@dataclass(frozen=True, eq=False)
class DocAndScoreQuery(Query):
    """The rewritten form of a query that matches `ranked_docs`, which must have a document on some shard."""

    ranked_docs: RankedDocs
    describe_miss: Callable[[int], str]  # why the document with a doc id is not among them

    def create_weight(self, context: SearchContext, boost: float) -> Weight:
        return _DocAndScoreWeight(self, boost)

    def to_string(self, default_field: str = "") -> str:
        scores = self.ranked_docs.all_scores
        return f"DocAndScoreQuery[{len(scores)} doc(s), maxScore={format_java_float(scores[0])}]"


class _DocAndScoreWeight(Weight, TopKStrategy):
    def __init__(self, query: DocAndScoreQuery, boost: float) -> None:
        self._query, self._docs, self._boost = query, query.ranked_docs, boost
        self.cost = len(self._docs.doc_ids)

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        doc_ids, scores = self._matches
        if within is None:
            return doc_ids, scores
        is_within = find_doc_indices(within, doc_ids) >= 0
        return doc_ids[is_within], scores[is_within]

    def create_top_k_strategy(self) -> TopKStrategy:
        return self if self._boost == 1 else super().create_top_k_strategy()  # a boost can create ties

    def collect(self, snapshot: Snapshot, k: int) -> TopDocs:
        return self._docs.doc_ids[:k], self._docs.scores[:k]

    def explain(self, doc_id: int) -> Explanation:
        count = len(self._docs.all_scores)
        if len(scores := self.score_matches(make_single_doc_array(doc_id))[1]):
            return Explanation(scores[0], f"Within top {count} doc(s)")
        return Explanation.no_match(f"Not in top {count} doc(s): {self._query.describe_miss(doc_id)}")

    @cached_property
    def _matches(self) -> tuple[DocIds, Scores]:
        order = self._docs.doc_ids.argsort()
        return self._docs.doc_ids[order], self._docs.scores[order] * np.float32(self._boost)
