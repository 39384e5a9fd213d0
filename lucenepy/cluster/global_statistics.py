"""Statistics aggregated over all shards, for a query that runs on one.

A shard prepares the query as usual. Each requested statistic that has no global value yet is recorded with
its local value, and the query receives a placeholder that is the same on every shard. All shards therefore
record the same requests. The client aggregates their values and retries, until no new request is recorded.
Most queries take one such round; a fuzzy query takes two, because its terms determine which frequencies it
needs. The top k of a nearest-neighbour query is such a statistic too.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from lucenepy.errors import QueryError
from lucenepy.reader.doc_id_sets import NO_DOCS, NO_SCORES
from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.query_digest import compute_digest
from lucenepy.search.statistics import (
    LOCAL_STATISTICS,
    Expandable,
    NameTable,
    RangeValueCounts,
    RankedDocs,
    SimilarTerm,
    StatisticsProvider,
)
from lucenepy.search.top_k.strategy import TopDocs
from lucenepy.similarity.base import CollectionStatistics, TermStatistics
from lucenepy.util.arrays import Int32Array, Int64Array, Scores


class StatisticsRequest(NamedTuple):
    kind: str
    aggregate: Callable[..., Any]  # called with the shards' values and `arguments`
    field: str
    arguments: tuple[Hashable, ...]


type StatisticsValues = dict[StatisticsRequest, Any]


class _GlobalTopDocs(NamedTuple):
    """The best documents of all shards, in rank order."""

    shard_numbers: Int64Array
    doc_ids: Int32Array
    scores: Scores


# `all_scores` is not empty, so that the enclosing query is not simplified and records its other requests.
_TOP_DOCS_PLACEHOLDER = RankedDocs(NO_DOCS, NO_SCORES, np.empty(0, np.int64), np.ones(1, np.float32))


class GlobalStatistics(StatisticsProvider):
    is_distributed = True

    def __init__(self, global_values: StatisticsValues, doc_number_base: int, shard_number: int) -> None:
        self._shard_number, self._placeholder_count = shard_number, 0
        self._global_values, self.doc_number_base = global_values, doc_number_base
        self.local_values: StatisticsValues = {}

    @property
    def has_placeholders(self) -> bool:
        return self._placeholder_count > 0

    def get_collection_statistics(self, reader: FieldReader) -> CollectionStatistics:
        return self._get_value(
            LOCAL_STATISTICS.get_collection_statistics,
            sum_statistics,
            CollectionStatistics(reader.name, 1, 1, 1),
            reader,
        )

    def get_term_statistics(self, reader: FieldReader, term: str, needs_total_freq: bool) -> TermStatistics:
        return self._get_value(
            LOCAL_STATISTICS.get_term_statistics,
            sum_statistics,
            TermStatistics(term, 1, 1),
            reader,
            term,
            needs_total_freq,
        )

    def get_expansions(self, reader: FieldReader, query: Expandable, limit: int) -> list[SimilarTerm]:
        return self._get_value(LOCAL_STATISTICS.get_expansions, _merge_expansions, [], reader, query, limit)

    def count_range_values(
        self, reader: FieldReader, bounds: tuple[Any, Any, bool, bool]
    ) -> RangeValueCounts:
        return self._get_value(
            LOCAL_STATISTICS.count_range_values,
            sum_statistics,
            RangeValueCounts(reader.name, 1, 1, 1),
            reader,
            bounds,
        )

    def get_name_table(self, key: Hashable, read_local: Callable[[], NameTable]) -> NameTable | None:
        request = StatisticsRequest("get_name_table", _merge_name_tables, "", (key,))
        if request not in self._global_values:
            self.local_values[request] = read_local()
            self._placeholder_count += 1
        return self._global_values.get(request)

    def select_top_docs(self, key: object, k: int, collect_local: Callable[[], TopDocs]) -> RankedDocs:
        # A digest, because a query with a function is not equal to its copy from another shard.
        request = StatisticsRequest("select_top_docs", _merge_top_docs, "", (compute_digest(key), k))
        top_docs: _GlobalTopDocs | None = self._global_values.get(request)
        if top_docs is not None:
            ranks = np.flatnonzero(top_docs.shard_numbers == self._shard_number)
            return RankedDocs(top_docs.doc_ids[ranks], top_docs.scores[ranks], ranks, top_docs.scores)
        if request not in self.local_values:
            placeholder_count = self._placeholder_count
            local_docs = collect_local()
            if self._placeholder_count == placeholder_count:  # otherwise the next round collects them again
                self.local_values[request] = local_docs
        self._placeholder_count += 1
        return _TOP_DOCS_PLACEHOLDER

    def _get_value[Value](
        self,
        read_local: Callable[..., Value],
        aggregate: Callable[..., Value],
        placeholder: Value,
        reader: FieldReader,
        *arguments: Hashable,
    ) -> Value:
        request = StatisticsRequest(read_local.__name__, aggregate, reader.name, arguments)
        if request not in self._global_values:
            self.local_values[request] = read_local(reader, *arguments)
            self._placeholder_count += 1
        value: Value = self._global_values.get(request, placeholder)
        return value


def aggregate_statistics(shards: Sequence[Mapping[StatisticsRequest, Any]]) -> StatisticsValues:
    if any(shard.keys() != shards[0].keys() for shard in shards):
        raise QueryError(
            "the query requests different statistics on each shard; rewrite it from context.statistics only"
        )
    return {
        request: request.aggregate([shard[request] for shard in shards], *request.arguments)
        for request in shards[0]
    }


def sum_statistics(values: Sequence[Any], *_: object) -> Any:
    """Sum named tuples that consist of a name followed by counts."""
    names, *counts = zip(*values, strict=True)
    return type(values[0])(names[0], *map(sum, counts))


def _merge_top_docs(values: Sequence[TopDocs], _: Hashable, k: int) -> _GlobalTopDocs:
    doc_ids, scores = map(np.concatenate, zip(*values, strict=True))
    shard_numbers = np.arange(len(values)).repeat([len(value[0]) for value in values])
    rows = np.argsort(-scores, kind="stable")[:k]  # ties stay in the order of shards, and then of addition
    return _GlobalTopDocs(shard_numbers[rows], doc_ids[rows], scores[rows])


def _merge_name_tables(tables: Sequence[NameTable], _: Hashable) -> NameTable:
    merged: NameTable = {}
    for name, values in chain.from_iterable(table.items() for table in tables):
        merged[name] = tuple(dict.fromkeys((*merged.get(name, ()), *values)))
    return merged


def _merge_expansions(values: Sequence[list[SimilarTerm]], _: Expandable, limit: int) -> list[SimilarTerm]:
    """A term in the global top `limit` is in the top `limit` of each shard that contains it."""
    return sorted(set(chain(*values)), key=lambda expansion: (-expansion.similarity, expansion.term))[:limit]
