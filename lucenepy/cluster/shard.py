"""A shard that is open on a worker, and the methods that the client calls on it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from lucenepy.cluster.global_statistics import GlobalStatistics, StatisticsValues
from lucenepy.cluster.shard_discovery import read_commit_id
from lucenepy.document.field_types import Value
from lucenepy.errors import ClusterError
from lucenepy.index.config import load_config
from lucenepy.index.embedder_config import assign_fingerprints
from lucenepy.index.index import Index
from lucenepy.index.multi_searcher import combine_snapshots, get_common_schema
from lucenepy.search.context import SearchContext
from lucenepy.search.cursor import Anchor, create_anchor, create_page_weight, verify_anchor
from lucenepy.search.execution import collect_best_docs, count_matches
from lucenepy.search.facets.counts import Ranges, count_field_values
from lucenepy.search.facets.drill_sideways import FacetsRequest
from lucenepy.search.field_statistics import ValueSummary, summarize_values
from lucenepy.search.grouping.collapse import CollapsedQuery
from lucenepy.search.grouping.grouped_matches import read_group_terms
from lucenepy.search.hits import Hit
from lucenepy.search.id_lookup import find_docs_by_id_field
from lucenepy.search.paging_statistics import RecordedValues
from lucenepy.search.query import Query
from lucenepy.search.search_state import SearchState
from lucenepy.search.searcher import Searcher
from lucenepy.search.top_k.sort import RELEVANCE, SortField, SortPosition
from lucenepy.search.top_k.strategy import TopDocs
from lucenepy.search.top_k.top_docs import collect_top_docs
from lucenepy.search.weight import Weight
from lucenepy.similarity.base import Similarity
from lucenepy.storage.codec.insertion_order import SHARD_SHIFT


@dataclass
class ShardRequest:
    """A query, with everything that the shards need to score it consistently."""

    query: Query
    similarity: Similarity
    doc_number_bases: Sequence[int]  # for each shard, the number of live documents in earlier shards
    timeout: float | None = None  # for each operation on the hits
    global_statistics: StatisticsValues = field(default_factory=dict)
    first_page_statistics: RecordedValues = field(default_factory=dict)  # from the cursor, on a later page


class ShardResponse(NamedTuple):
    """`value` is None if `local_statistics` has values that still have to be aggregated."""

    local_statistics: StatisticsValues
    value: Any


class ShardHit(NamedTuple):
    """One of a shard's top hits."""

    shard: int
    doc_id: int
    doc_number: int
    anchor: Anchor
    group_term: str | None = None  # its value in the field that the search collapses or groups by


class Shard:
    def __init__(self, number: int, directory: Path, commit: str) -> None:
        self.number, self._index = number, Index.open(directory)
        self.searcher = self._index.searcher()
        if read_commit_id(directory) != commit:
            self.close()
            raise ClusterError(
                f"the shard {directory} has changed since this ClusterSearcher was opened; open a new one"
            )

    def close(self) -> None:
        self._index.close()

    def share_fields(self, configs: list[dict[str, Any]]) -> None:
        """Treat the fields of `configs` that this shard lacks as fields without values."""
        if configs:
            schemas = {str(number): load_config(config).schema for number, config in enumerate(configs)}
            self.searcher = Searcher(
                combine_snapshots([self.searcher]), get_common_schema(schemas), None, self.searcher
            )
            assign_fingerprints(self.searcher.schema, self._index.manifest.embedders)

    def get_config_and_size(self) -> tuple[dict[str, Any], int]:
        return self._index.config, len(self.searcher)

    def call_searcher_method(self, method: Callable[..., Any], *arguments: Any) -> Any:
        return method(self.searcher, *arguments)

    def find_docs(self, id: Value) -> list[tuple[int, int]]:
        return [(self.number, doc_id) for doc_id in find_docs_by_id_field(self.searcher.context, id).tolist()]

    def read_short_fields(self, doc_ids_by_shard: dict[int, list[int]]) -> dict[int, bytes]:
        return {
            doc_id: bytes(self.searcher.snapshot.read_short_fields(doc_id))
            for doc_id in doc_ids_by_shard[self.number]
        }

    def read_large_fields(self, doc_id: int) -> list[str]:
        return self.searcher.snapshot.read_large_texts(doc_id)

    def read_vector(self, doc_id: int, field_name: str) -> list[float] | None:
        return self.searcher.snapshot.read_vector(doc_id, field_name)

    def run_requests(
        self,
        requests: Sequence[ShardRequest],
        needs_scores: bool,
        action: Callable[..., Any],
        *arguments: Any,
    ) -> list[ShardResponse]:
        """Call `action`, one of the methods below, for each request that has all its global statistics."""
        responses = []
        for request in requests:
            statistics = GlobalStatistics(
                request.global_statistics, request.doc_number_bases[self.number], self.number
            )
            searcher = self.searcher
            context = SearchContext(
                searcher.snapshot, searcher.schema, request.similarity, statistics, needs_scores
            )
            context, weight = create_page_weight(context, request.query, request.first_page_statistics)
            search = SearchState(context, request.query, self)
            value = None if statistics.local_values else action(self, search, weight, *arguments)
            responses.append(ShardResponse(statistics.local_values, value))
        return responses

    def prepare_statistics(self, search: SearchState, weight: Weight) -> None:
        """Do nothing. Running this action only aggregates the request's statistics."""

    def collect_hits(
        self,
        search: SearchState,
        weight: Weight,
        sort_fields: list[SortField],
        k: int,
        after: Anchor | None,
    ) -> list[ShardHit]:
        context = search.context
        k = min(k, context.max_doc)
        if not k:
            return []
        if after is None and sort_fields == RELEVANCE:
            doc_ids, scores, _ = collect_best_docs(search, k, needs_total=False)
        else:
            position = self.resolve_anchor(context, after) if after else None
            doc_ids, scores = collect_top_docs(context, weight, k, sort_fields, position)
        group_field = search.query.field if isinstance(search.query, CollapsedQuery) else None
        return self.create_hits(search, sort_fields, (doc_ids, scores), group_field)

    def resolve_anchor(self, context: SearchContext, anchor: Anchor) -> SortPosition:
        """Verify a cursor's `anchor`, and return its position in this shard's sequence numbers."""
        anchor = _shift_anchor(anchor, -(self.number << SHARD_SHIFT))
        verify_anchor(context, anchor)
        return anchor.position

    def create_hits(
        self,
        search: SearchState,
        sort_fields: Sequence[SortField],
        top_docs: TopDocs,
        group_field: str | None,
    ) -> list[ShardHit]:
        context, (doc_ids, scores), shard_offset = search.context, top_docs, self.number << SHARD_SHIFT
        terms = (
            [None] * len(doc_ids) if group_field is None else read_group_terms(context, group_field, doc_ids)
        )
        return [
            ShardHit(
                self.number,
                doc_id,
                context.get_doc_number(doc_id),
                _shift_anchor(create_anchor(context, search.query, sort_fields, doc_id, score), shard_offset),
                term,
            )
            for doc_id, score, term in zip(doc_ids.tolist(), scores.tolist(), terms, strict=True)
        ]

    def count(self, search: SearchState, weight: Weight) -> int:
        return count_matches(search)

    def count_facet_values(
        self, search: SearchState, weight: Weight, field: str, ranges: Ranges | None
    ) -> dict[Any, int]:
        """Count every value, because one that is outside each shard's top values may be in the global top."""
        return count_field_values(search.context.get_field_reader(field), weight.matches(), None, ranges)

    def count_facets(
        self, search: SearchState, weight: Weight, request: FacetsRequest
    ) -> dict[str, dict[Any, int]]:
        return request.count_matches(search.context, weight, None)

    def summarize_values(self, search: SearchState, weight: Weight, field: str) -> ValueSummary:
        return summarize_values(search.context, weight, field)

    def call_hit_method(
        self, search: SearchState, weight: Weight, doc_id: int, method: Callable[[Hit], Any]
    ) -> Any:
        return method(Hit(search, doc_id, 0.0))


def _shift_anchor(anchor: Anchor, offset: int) -> Anchor:
    """Convert between a shard's sequence numbers and the global ones, which are ordered by shard."""
    position = anchor.position._replace(sequence_number=anchor.position.sequence_number + offset)
    return anchor._replace(position=position)
