"""ClusterSearcher: searching shards on the workers that store them."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, Self, Unpack, cast

lazy from distributed import Client

from lucenepy.cluster.clients import check_client
from lucenepy.cluster.coordinator import ShardCoordinator
from lucenepy.cluster.global_statistics import sum_statistics
from lucenepy.cluster.grouping import (
    collect_groups,
    count_groups,
    list_previous_terms,
    merge_hits,
    select_heads,
)
from lucenepy.cluster.hits import ClientContext, RemoteHit, RemoteHits
from lucenepy.cluster.shard import Shard, ShardHit, ShardRequest
from lucenepy.cluster.shard_discovery import (
    DirectoryPath,
    count_shards,
    list_shard_directories,
    make_absolute_path,
)
from lucenepy.cluster.transport import RemoteShards
from lucenepy.document.field_types import Value
from lucenepy.document.stored_document import StoredDocument
from lucenepy.errors import ArgumentError, MissingShardError
from lucenepy.index.config import load_config
from lucenepy.index.multi_searcher import get_common_schema
from lucenepy.search.cursor import CursorScope
from lucenepy.search.facets.counts import Ranges, merge_value_counts
from lucenepy.search.facets.drill_sideways import Facets, FacetsRequest, Selected
from lucenepy.search.field_statistics import FieldStatistics, merge_summaries
from lucenepy.search.grouping.collapse import collapse_query
from lucenepy.search.grouping.groups import Group, GroupingRequest, Groups
from lucenepy.search.hits import Hit, Hits
from lucenepy.search.id_lookup import get_unique_match, require_match
from lucenepy.search.protocol import SupportsSearch
from lucenepy.search.query import Query
from lucenepy.search.rerank import Rescorer
from lucenepy.search.search_options import QueryOptions, build_query, parse_after
from lucenepy.search.search_state import SearchState, accepts_timeout
from lucenepy.search.searcher import Searcher
from lucenepy.search.top_k.sort import RELEVANCE, SortField, parse_sort
from lucenepy.similarity.base import CollectionStatistics, TermStatistics
from lucenepy.similarity.config import SimilaritySpec, build_similarity
from lucenepy.similarity.explanation import Explanation
from lucenepy.util.validation import describe_value, validate_count, validate_flag

type DocAddress = tuple[int, int]  # a shard number, and a doc id in that shard


class ClusterSearcher(SupportsSearch):
    """Searches shards on the workers of a Dask cluster as one index, at their current commits.

    The results are those of a MultiSearcher of the shards. Close it to release the shards' files on the
    workers. The methods raise ClusterError if a shard becomes unavailable.

    Args:
        client: A Dask client.
        shards: The directory passed to `build_shards`, or a list of index directories, as paths on the
            workers.
        similarity: A similarity or its configuration. The default is that of the first shard.

    Raises:
        MissingShardError: If no worker has one of the shards.
        ArgumentError: If the shards have different fields or analyzers.
    """

    def __init__(
        self,
        client: Client,
        shards: DirectoryPath | Iterable[DirectoryPath],
        similarity: SimilaritySpec | None = None,
    ) -> None:
        check_client(client)
        self.shard_directories = _list_shard_directories(client, shards)
        self._shards = RemoteShards(client, self.shard_directories)
        self._coordinator = ShardCoordinator(self._shards)
        try:
            configs, sizes = zip(*self._shards.call(Shard.get_config_and_size), strict=True)
            shards_by_config: dict[str, int] = {}
            for number, config in enumerate(configs):
                shards_by_config.setdefault(json.dumps(config), number)
            self.schema = get_common_schema(
                {
                    str(self.shard_directories[number]): load_config(configs[number]).schema
                    for number in shards_by_config.values()
                }
            )
            if len(shards_by_config) > 1:
                self._shards.share_fields([configs[number] for number in shards_by_config.values()])
            self.similarity = build_similarity(self.schema.similarity if similarity is None else similarity)
        except BaseException:
            self.close()
            raise
        self._doc_number_bases = [0, *accumulate(sizes)]

    @accepts_timeout
    def search(
        self,
        query: str | Query,
        limit: int = 10,
        offset: int = 0,
        *,
        sort: str | Sequence[str] | None = None,
        after: Hit | str | None = None,
        count_total: bool = False,
        collapse: str | None = None,
        **options: Unpack[QueryOptions],
    ) -> Hits:
        """Return one page of hits, as `Searcher.search` does."""
        offset = validate_count("offset", offset)
        page = slice(offset, offset + validate_count("limit", limit))
        sort_fields = RELEVANCE if sort is None else parse_sort(sort)
        needs_total = validate_flag("count_total", count_total)
        request = self._create_request(query, options)
        if collapse is not None:
            request.query = collapse_query(request.query, collapse, sort)
        [hits] = self._search_pages([request], page, sort_fields, after)
        if needs_total:
            _ = hits.total
        return hits

    @accepts_timeout
    def search_many(
        self, queries: Iterable[str | Query], limit: int = 10, **options: Unpack[QueryOptions]
    ) -> list[Hits]:
        """Return up to `limit` hits for each of `queries`, which share their round trips to the workers."""
        if isinstance(queries, str | Query):
            raise ArgumentError("queries must be a list of queries; for a single query, use search")
        requests = [self._create_request(query, options) for query in queries]
        return list(self._search_pages(requests, slice(validate_count("limit", limit)), RELEVANCE, None))

    @accepts_timeout
    def count(self, query: str | Query, **options: Unpack[QueryOptions]) -> int:
        """Return the number of documents that match `query`, as `Searcher.count` does."""
        return self._coordinator.count(self._create_request(query, options))

    @accepts_timeout
    def facets(
        self,
        query: str | Query,
        field: str,
        limit: int | None = 10,
        *,
        ranges: Ranges | None = None,
        **options: Unpack[QueryOptions],
    ) -> dict[Any, int]:
        """Count the matches by the values of `field`, as `Searcher.facets` does."""
        if limit is not None:
            validate_count("limit", limit)
        [counts] = self._coordinator.run(
            [self._create_request(query, options)],
            Shard.count_facet_values,
            field,
            ranges,
            needs_scores=False,
        )
        return merge_value_counts(self.schema.resolve(field)[0], counts, limit, ranges)

    @accepts_timeout
    def count_facets(
        self,
        query: str | Query,
        fields: Facets,
        limit: int | None = 10,
        *,
        selected: Selected | None = None,
        **options: Unpack[QueryOptions],
    ) -> dict[str, dict[Any, int]]:
        """Count the matches by the values of several `fields`, as `Searcher.count_facets` does."""
        facets = FacetsRequest.create(fields, selected)
        limit = None if limit is None else validate_count("limit", limit)
        request = self._create_request(query, options)
        [counts] = self._coordinator.run([request], Shard.count_facets, facets, needs_scores=False)
        return facets.merge_counts(self.schema, counts, limit)

    @accepts_timeout
    def compute_statistics(
        self, query: str | Query, field: str, **options: Unpack[QueryOptions]
    ) -> FieldStatistics:
        """Summarize the values of `field` in the matches, as `Searcher.compute_statistics` does."""
        field_type, request = self.schema.resolve(field)[0].type, self._create_request(query, options)
        [summaries] = self._coordinator.run([request], Shard.summarize_values, field, needs_scores=False)
        return merge_summaries(field_type, summaries)

    @accepts_timeout
    def search_groups(
        self,
        query: str | Query,
        field: str,
        limit: int = 10,
        offset: int = 0,
        *,
        hits_per_group: int = 3,
        sort: str | Sequence[str] | None = None,
        sort_within_group: str | Sequence[str] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Groups:
        """Return the first hits of the first groups by `field`, as `Searcher.search_groups` does."""
        grouping = GroupingRequest.create(field, limit, offset, hits_per_group, sort, sort_within_group)
        request = self._create_request(query, options)
        terms, top_hits, totals, match_count = collect_groups(self._coordinator, request, grouping)
        pages = self._fetch_pages([request] * len(terms), grouping.hit_order, top_hits, totals)
        groups = [
            Group(grouping.decode_term(self.schema, term), hits)
            for term, hits in zip(terms, pages, strict=True)
        ]
        return Groups(groups, match_count, partial(count_groups, self._coordinator, request, field))

    @accepts_timeout
    def rerank(
        self,
        query: str | Query,
        rescore: Rescorer,
        limit: int = 10,
        *,
        window: int = 100,
        batch: bool = False,
        collapse: str | None = None,
        **options: Unpack[QueryOptions],
    ) -> Hits:
        """Rescore the best hits on the client, as `Searcher.rerank` does."""
        window = max(validate_count("window", window), validate_count("limit", limit))
        hits = self.search(query, window, collapse=collapse, **options)
        return cast(RemoteHits, hits).rescore(rescore, batch, limit)

    @accepts_timeout
    def explain(self, query: str | Query, id: Value, **options: Unpack[QueryOptions]) -> Explanation:
        """Explain the score of the document with this `id`, as `Searcher.explain` does."""
        request = self._create_request(query, options)
        self._coordinator.run([request], Shard.prepare_statistics)
        explanation: Explanation = self._coordinator.call_hit_method(
            request, *require_match(id, self._find_docs(id)), Hit.explain
        )
        return explanation

    @accepts_timeout
    def parse(self, query: str, **options: Unpack[QueryOptions]) -> Query:
        """Return the Query for the string `query`, as `Searcher.parse` does."""
        return build_query(self.schema, query, options)

    def get(self, id: Value) -> StoredDocument | None:
        """Return the stored fields of the document with this `id`, or None if there is none."""
        address = get_unique_match(id, self._find_docs(id))
        return address and self._fetch_documents([address])[address]

    def collection_statistics(self, field: str) -> CollectionStatistics:
        """Return the document and token counts of `field`, summed over the shards."""
        return CollectionStatistics(
            *sum_statistics(
                self._shards.call(Shard.call_searcher_method, Searcher.collection_statistics, field)
            )
        )

    def term_statistics(self, field: str, term: Value) -> TermStatistics:
        """Return the frequencies of `term` in `field`, summed over the shards."""
        return TermStatistics(
            *sum_statistics(
                self._shards.call(Shard.call_searcher_method, Searcher.term_statistics, field, term)
            )
        )

    def close(self) -> None:
        """Release the shards on the workers. The client stays open, and hits keep their short fields."""
        self._shards.close()

    def __contains__(self, id: Value) -> bool:
        return bool(self._find_docs(id))

    def __len__(self) -> int:
        return self._doc_number_bases[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<ClusterSearcher of {len(self):,} documents in {len(self.shard_directories)} shards>"

    def _create_request(self, query: str | Query, options: QueryOptions) -> ShardRequest:
        spec = options.get("similarity")
        similarity = self.similarity if spec is None else build_similarity(spec)
        query = build_query(self.schema, query, options)
        return ShardRequest(query, similarity, self._doc_number_bases, options.get("timeout"))

    def _search_pages(
        self, requests: list[ShardRequest], page: slice, sort_fields: list[SortField], after: Hit | str | None
    ) -> list[RemoteHits]:
        anchor, previous_terms = None, set[str]()
        if after is not None:  # only `search` has it, so there is one request
            scope = self._create_scope(requests[0], sort_fields)
            anchor = parse_after(after).validate_scope(scope, len(sort_fields))
            requests[0].first_page_statistics = anchor.statistics
            previous_terms = list_previous_terms(self._coordinator, requests[0], anchor)
        k = page.stop + len(previous_terms)
        top_hits = [
            select_heads(merge_hits(shard_hits, sort_fields), previous_terms)[page]
            for shard_hits in self._coordinator.run(requests, Shard.collect_hits, sort_fields, k, anchor)
        ]
        return self._fetch_pages(requests, sort_fields, top_hits, [None] * len(requests))

    def _create_scope(self, request: ShardRequest, sort_fields: Sequence[SortField]) -> CursorScope:
        index_name = ", ".join(map(str, self.shard_directories))
        return CursorScope.create(index_name, request.query, request.similarity, sort_fields)

    def _fetch_pages(
        self,
        requests: list[ShardRequest],
        sort_fields: Sequence[SortField],
        top_hits: list[list[ShardHit]],
        totals: Sequence[int | None],
    ) -> list[RemoteHits]:
        documents = self._fetch_documents(
            [(shard_hit.shard, shard_hit.doc_id) for shard_hit in chain(*top_hits)]
        )
        pages = []
        for request, candidates, total in zip(requests, top_hits, totals, strict=True):
            search = SearchState(ClientContext(self.schema, request.similarity), request.query, self)
            scope = self._create_scope(request, sort_fields)
            hits: list[Hit] = [
                RemoteHit(
                    search,
                    self._coordinator,
                    request,
                    shard_hit,
                    scope,
                    documents[shard_hit.shard, shard_hit.doc_id],
                )
                for shard_hit in candidates
            ]
            pages.append(RemoteHits(search, self._coordinator, request, hits, total))
        return pages

    def _find_docs(self, id: Value) -> list[DocAddress]:
        return list(chain(*self._shards.call(Shard.find_docs, id)))

    def _fetch_documents(self, addresses: Iterable[DocAddress]) -> dict[DocAddress, StoredDocument]:
        by_shard = defaultdict(list)
        for shard, doc_id in addresses:
            by_shard[shard].append(doc_id)
        short_fields = (
            self._shards.call(Shard.read_short_fields, by_shard, shard_numbers=by_shard) if by_shard else []
        )
        return {
            (shard, doc_id): StoredDocument(
                self.schema,
                fields,
                partial(self._fetch_large_fields, shard, doc_id),
                partial(self._fetch_vector, shard, doc_id),
            )
            for shard, shard_fields in zip(by_shard, short_fields, strict=True)
            for doc_id, fields in shard_fields.items()
        }

    def _fetch_large_fields(self, shard: int, doc_id: int) -> list[str]:
        return list(self._shards.call(Shard.read_large_fields, doc_id, shard_numbers=[shard])[0])

    def _fetch_vector(self, shard: int, doc_id: int, field_name: str) -> list[float] | None:
        [vector] = self._shards.call(Shard.read_vector, doc_id, field_name, shard_numbers=[shard])
        return cast(list[float] | None, vector)


def _list_shard_directories(client: Client, shards: DirectoryPath | Iterable[DirectoryPath]) -> list[Path]:
    if isinstance(shards, str | os.PathLike) or not isinstance(shards, Iterable):
        parent = make_absolute_path(shards)
        if not (count := count_shards(client, parent)):
            raise MissingShardError(
                f"no worker sees a shard in {parent}; pass other indexes as a list of directories"
            )
        return list_shard_directories(parent, count)
    shard_directories = list(map(make_absolute_path, shards))
    if not shard_directories or len(set(shard_directories)) < len(shard_directories):
        raise ArgumentError(
            f"shards must list one or more directories, each once, got {describe_value(shard_directories)}"
        )
    return shard_directories
