"""The statistics of a search's first page, with which its later pages compute the same scores."""

from collections.abc import Callable, Hashable
from typing import Any

from lucenepy.errors import ArgumentError
from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.query_digest import compute_digest
from lucenepy.search.statistics import (
    Expandable,
    FieldTerm,
    NameTable,
    RangeValueCounts,
    RankedDocs,
    SimilarTerm,
    StatisticsProvider,
)
from lucenepy.search.top_k.strategy import TopDocs
from lucenepy.similarity.base import CollectionStatistics, TermStatistics

type RecordedValues = dict[str, list[Any]]  # JSON values, by a letter for their kind and a request's digest

_MAX_COUNT = 2**53
_RANKING_KIND = "w"  # the prefix of a key that has the digest of a fusion's windows


class PagingStatistics(StatisticsProvider):
    """Answers each request from `values`, or else from `live`, and then adds the answer to its `values`.

    Some answers only simplify a query, such as a range that covers every value. A newer document may
    contradict them, so they come from `live` unless `replays_rewrites`. A different simplification can
    round scores differently, which `has_stale_rewrites` reports.
    """

    def __init__(
        self, live: StatisticsProvider, values: RecordedValues, replays_rewrites: bool = False
    ) -> None:
        self._live, self.values, self._replays_rewrites = live, dict(values), replays_rewrites
        self.doc_number_base, self.is_distributed = live.doc_number_base, live.is_distributed
        self._has_recorded_rankings = any(key.startswith(_RANKING_KIND) for key in values)
        self.has_stale_rewrites = self._is_selecting_terms = False

    def get_collection_statistics(self, reader: FieldReader) -> CollectionStatistics:
        counts = self._get_value("c", reader.name, lambda: self._live.get_collection_statistics(reader)[1:])
        return CollectionStatistics(reader.name, *counts)

    def get_term_statistics(self, reader: FieldReader, term: str, needs_total_freq: bool) -> TermStatistics:
        counts = self._get_value(
            "t",
            (reader.name, term, needs_total_freq),
            lambda: self._live.get_term_statistics(reader, term, needs_total_freq)[1:],
        )
        return TermStatistics(term, *counts)

    def get_expansions(self, reader: FieldReader, query: Expandable, limit: int) -> list[SimilarTerm]:
        pairs = self._get_value(
            "e", (reader.name, query, limit), lambda: self._live.get_expansions(reader, query, limit)
        )
        return [SimilarTerm(*pair) for pair in pairs]

    def get_name_table(self, key: Hashable, read_local: Callable[[], NameTable]) -> NameTable | None:
        return self._live.get_name_table(key, read_local)

    def select_top_docs(self, key: object, k: int, collect_local: Callable[[], TopDocs]) -> RankedDocs:
        return self._live.select_top_docs(key, k, collect_local)

    def verify_rankings(self, encoded_windows: list[bytes]) -> None:
        if self._live.has_placeholders:
            return
        key = _RANKING_KIND + compute_digest(encoded_windows)
        if self._has_recorded_rankings and key not in self.values:
            raise ArgumentError(
                "after is from a fused ranking that a later commit has changed; start at the first page"
            )
        self.values[key] = []

    def select_terms(self, query: object, select: Callable[[], list[FieldTerm]]) -> list[FieldTerm]:
        def select_without_recording() -> list[FieldTerm]:
            self._is_selecting_terms = True  # the statistics of every candidate would make the cursor long
            try:
                return select()
            finally:
                self._is_selecting_terms = False

        return [(field, term) for field, term in self._get_value("s", query, select_without_recording)]

    def count_range_values(
        self, reader: FieldReader, bounds: tuple[Any, Any, bool, bool]
    ) -> RangeValueCounts:
        _, *counts = self._live.count_range_values(reader, bounds)
        flags = self._get_rewrite_flags("r", (reader.name, bounds), [min(count, 1) for count in counts])
        return RangeValueCounts(reader.name, *flags)

    def has_term_in_all_docs(self, reader: FieldReader) -> bool:
        return bool(
            self._get_rewrite_flags("a", reader.name, [int(self._live.has_term_in_all_docs(reader))])[0]
        )

    def _get_value(self, kind: str, request: object, read_live: Callable[[], Any]) -> list[Any]:
        if self._is_selecting_terms:
            return list(read_live())
        key = kind + compute_digest(request)
        if key not in self.values:
            self.values[key] = list(read_live())
        return self.values[key]

    def _get_rewrite_flags(self, kind: str, request: object, live_flags: list[int]) -> list[int]:
        flags = self._get_value(kind, request, lambda: live_flags)
        self.has_stale_rewrites |= flags != live_flags
        return flags if self._replays_rewrites else live_flags


def are_valid_values(values: object) -> bool:
    """Return whether `values`, which come from outside the process, have the form of RecordedValues."""
    return isinstance(values, dict) and all(_is_valid_value(key[:1], value) for key, value in values.items())


def _is_valid_value(kind: str, value: object) -> bool:
    match kind, value:
        case "c", [int(max_doc), int(doc_count), int(token_count)]:
            return 0 <= doc_count <= max_doc < _MAX_COUNT and doc_count <= token_count < _MAX_COUNT
        case "t", [int(doc_freq), int(total_freq)]:
            return 0 <= doc_freq < _MAX_COUNT and 0 <= total_freq < _MAX_COUNT
        case ("r", [0 | 1, 0 | 1, 0 | 1]) | ("a", [0 | 1]) | ("w", []):
            return True
        case "e" | "s", [*pairs]:
            return all(_is_valid_pair(kind, pair) for pair in pairs)
    return False


def _is_valid_pair(kind: str, pair: object) -> bool:
    match kind, pair:
        case "e", [str(), float(similarity)]:
            return similarity <= 1
        case "s", [str(), str()]:
            return True
    return False
