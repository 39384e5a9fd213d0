"""The collection-wide statistics that rewriting and scoring depend on."""

from collections.abc import Callable, Hashable, Iterator
from itertools import islice
from typing import Any, NamedTuple, Protocol

import numpy as np

from lucenepy.reader.doc_values import get_ordering_values
from lucenepy.reader.field_reader import FieldReader
from lucenepy.similarity.base import CollectionStatistics, TermStatistics
from lucenepy.util.arrays import Int32Array, Int64Array, Scores

type FieldTerm = tuple[str, str]
type NameTable = dict[str, tuple[str, ...]]


class SimilarTerm(NamedTuple):
    term: str
    similarity: float  # 1 - edit distance / length of the shorter term


class RangeValueCounts(NamedTuple):
    """The numbers of values of live documents below, inside and above a range, summed over shards."""

    field: str
    below: int
    inside: int
    above: int


class RankedDocs(NamedTuple):
    """The local documents among the best of all shards, in rank order."""

    doc_ids: Int32Array
    scores: Scores
    ranks: Int64Array  # from 0, among all shards
    all_scores: Scores  # of the best documents of all shards


class Expandable(Hashable, Protocol):
    def iterate_similar_terms(self, reader: FieldReader) -> Iterator[SimilarTerm]:
        """Yield terms in descending order of similarity, and then in term order."""


class StatisticsProvider:
    """Reads statistics from the local commit. On a cluster, a subclass aggregates all shards."""

    doc_number_base = 0  # the number of live documents in earlier shards
    is_distributed = False  # whether other processes have shards of the search

    @property
    def has_placeholders(self) -> bool:
        """Whether any result so far was a placeholder for a value that is not aggregated yet."""
        return False

    def get_collection_statistics(self, reader: FieldReader) -> CollectionStatistics:
        return reader.statistics

    def get_term_statistics(self, reader: FieldReader, term: str, needs_total_freq: bool) -> TermStatistics:
        """`total_term_freq` requires decoding all postings, so it is 0 unless `needs_total_freq`."""
        total_freq = reader.get_postings(term).total_freq if needs_total_freq else 0
        return TermStatistics(term, reader.get_doc_freq(term), total_freq)

    def get_expansions(self, reader: FieldReader, query: Expandable, limit: int) -> list[SimilarTerm]:
        return list(islice(query.iterate_similar_terms(reader), limit))

    def count_range_values(
        self, reader: FieldReader, bounds: tuple[Any, Any, bool, bool]
    ) -> RangeValueCounts:
        doc_values = get_ordering_values(reader, "take a range of values from")
        return RangeValueCounts(reader.name, *doc_values.get_range(*bounds)[1:])

    def has_term_in_all_docs(self, reader: FieldReader) -> bool:
        statistics = self.get_collection_statistics(reader)
        return statistics.doc_count == statistics.max_doc

    def get_name_table(self, key: Hashable, read_local: Callable[[], NameTable]) -> NameTable | None:
        """Return the union of `read_local()` over all shards, or None until it is aggregated."""
        return read_local()

    def select_terms(self, query: object, select: Callable[[], list[FieldTerm]]) -> list[FieldTerm]:
        """Return `select()`, the terms that `query` chooses by their statistics. A cursor retains them."""
        return select()

    def select_top_docs(
        self, key: object, k: int, collect_local: Callable[[], tuple[Int32Array, Scores]]
    ) -> RankedDocs:
        """Return the best `k` of `collect_local()` over all shards. `key` identifies the request."""
        doc_ids, scores = collect_local()
        return RankedDocs(doc_ids, scores, np.arange(len(doc_ids)), scores)

    def verify_rankings(self, encoded_windows: list[bytes]) -> None:
        """Raise ArgumentError if the windows of a fusion differ from those of a cursor's first page."""


LOCAL_STATISTICS = StatisticsProvider()
