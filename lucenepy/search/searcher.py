"""Searcher, and the search methods that it shares with Index and MultiSearcher."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self, Unpack

import numpy as np

from lucenepy.document.field_types import Value
from lucenepy.document.schema import Schema
from lucenepy.document.stored_document import StoredDocument
from lucenepy.errors import ArgumentError
from lucenepy.search.collectors import Collector, Matches, validate_collector
from lucenepy.search.concordance import Concordance
from lucenepy.search.context import SearchContext
from lucenepy.search.cursor import collect_next_page
from lucenepy.search.execution import collect_batch, collect_best_docs, count_matches
from lucenepy.search.facets.counts import Ranges, count_field_values
from lucenepy.search.grouping.collapse import collapse_search
from lucenepy.search.hits import Hit, Hits, read_document_id
from lucenepy.search.id_lookup import find_docs_by_id, get_unique_match, require_doc_by_id
from lucenepy.search.queries.match_all import MatchAllDocsQuery
from lucenepy.search.query import Query
from lucenepy.search.rerank import Rescorer, rescore_hits
from lucenepy.search.result_methods import ResultMethods
from lucenepy.search.search_options import QueryOptions, build_query, parse_after
from lucenepy.search.search_state import SearchState, accepts_timeout, enforce_timeout
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.search.suggest import Completion, Suggestion, complete, did_you_mean, suggest
from lucenepy.search.top_k.sort import RELEVANCE, parse_sort
from lucenepy.search.top_k.top_docs import collect_top_docs, score_unsorted_docs
from lucenepy.search.weight import Weight, make_single_doc_array
from lucenepy.similarity.base import CollectionStatistics, TermStatistics
from lucenepy.similarity.config import SimilaritySpec, build_similarity
from lucenepy.similarity.explanation import Explanation
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.util.arrays import DocIds, Scores
from lucenepy.util.deadline import enforce_deadline, get_deadline, poll_deadline
from lucenepy.util.validation import (
    validate_count,
    validate_flag,
    validate_list,
)

_MAX_QUERIES_PER_TASK = 32  # in search_many
_OPTIONS_WITHOUT_PARSING = {"similarity", "timeout"}


class Posting(NamedTuple):
    """The occurrences of a term in one document.

    Attributes:
        id: The document's id.
        freq: The number of occurrences.
        positions: Their positions. Empty unless the field is a text field.
    """

    id: Any
    freq: int
    positions: list[int]


class SearchMethods(ResultMethods):
    """The search methods of Index, Searcher and MultiSearcher.

    Every method raises ArgumentError for an invalid argument, QueryError for an unknown field or an invalid
    query, SearchTimeoutError after `timeout` seconds, and ClosedError once the index is closed.
    Terms are not analyzed unless they are in a query string.
    """

    @abstractmethod
    def searcher(self, similarity: SimilaritySpec | None = None) -> Searcher:
        """Return a searcher of the current commit, which later commits do not affect.

        Args:
            similarity: A similarity or its configuration, instead of the default.
        """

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
        """Return one page of hits, by descending score or in the order of `sort`.

        Args:
            query: A query string or a Query.
            limit: The maximum number of hits.
            offset: The number of hits to skip.
            sort: Field names or `_score`. A prefix `-` reverses the order.
            after: The `cursor` or the last hit of the previous page, to resume from.
            count_total: Whether to count `Hits.total` during the search, which is faster than afterwards.
            collapse: A field. Of the matches that have the same value in it, only the first is a hit.
            **options: Those of `QueryOptions`, such as `filter`, `similarity` and `timeout`.
        """
        if not options and collapse is None:
            return _search_page(
                SearchState(self.searcher().context, query, self), limit, offset, sort, after, count_total
            )
        with enforce_timeout(options.get("timeout")):
            search = self._prepare_search(query, options)
            if collapse is not None:
                search = collapse_search(search, collapse, sort)
            return _search_page(search, limit, offset, sort, after, count_total)

    @accepts_timeout
    def search_many(
        self,
        queries: Iterable[str | Query],
        limit: int = 10,
        *,
        threads: int | None = None,
        **options: Unpack[QueryOptions],
    ) -> list[Hits]:
        """Run queries in parallel on one commit, and return the hits of each.

        Args:
            queries: Query strings or Query objects.
            limit: The maximum number of hits per query.
            threads: The number of threads. The default is one per CPU core.
            **options: Those of `QueryOptions`, such as `filter`, `similarity` and `timeout`.
        """
        searcher, batch = self.searcher(options.pop("similarity", None)), validate_list("queries", queries)
        context = searcher.context
        k = min(validate_count("limit", limit), context.max_doc)
        thread_count = (threads is not None and validate_count("threads", threads)) or os.cpu_count() or 1
        chunk_size = max(1, min(_MAX_QUERIES_PER_TASK, len(batch) // (8 * thread_count)))

        deadline = get_deadline()

        def search_chunk(start: int) -> list[Hits]:
            with enforce_deadline(deadline):  # threads do not inherit it
                chunk = poll_deadline(batch[start : start + chunk_size])
                searches = [searcher._prepare_search(query, options) for query in chunk]
                results = collect_batch(context, searches, k)
            return [Hits(search, *top_docs) for search, top_docs in zip(searches, results, strict=True)]

        with ThreadPoolExecutor(thread_count) as executor:
            return [
                hits
                for chunk in executor.map(search_chunk, range(0, len(batch), chunk_size))
                for hits in chunk
            ]

    def count(self, query: str | Query, **options: Unpack[QueryOptions]) -> int:
        """Return the number of documents that match `query`. `options` are as for `search`."""
        if not options:
            return count_matches(SearchState(self.searcher().context, query, self))
        with enforce_timeout(options.get("timeout")):
            return count_matches(self._prepare_search(query, options))

    @accepts_timeout
    def collect[Result](
        self, query: str | Query, collector: Collector[Result], **options: Unpack[QueryOptions]
    ) -> Result:
        """Pass all matches of `query` and their scores to `collector`, and return its result."""
        search = self._prepare_search(query, options)
        matches = Matches(search, *search.context.create_weight(search.query).score_matches())
        return validate_collector(collector).collect(matches)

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
        """Count the matches by the values of a field.

        Args:
            query: A query string or a Query.
            field: A field that is not a text field.
            limit: The maximum number of values, or None for all.
            ranges: Pairs (lower, upper) to count instead of values, or a mapping from names to pairs. Only
                `lower` is inclusive, and None is unbounded.
            **options: Those of `QueryOptions`, such as `filter`, `similarity` and `timeout`.

        Returns:
            The count of each value in descending order, or of each range in the given order.
        """
        context, weight = self._create_unscored_weight(query, options)
        return count_field_values(context.get_field_reader(field), weight.matches(), limit, ranges)

    @accepts_timeout
    def concordance(
        self,
        query: str | Query,
        field: str | None = None,
        *,
        width: int = 40,
        text: Callable[[Hit], str | Sequence[str]] | None = None,
        sort: str | Sequence[str] | None = None,
        sample: int | None = None,
        seed: int = 0,
        show: str | Sequence[str] = (),
        **options: Unpack[QueryOptions],
    ) -> Concordance:
        """Return every occurrence of the query with its surrounding text, in document and text order.

        Args:
            query: A query string or a Query.
            field: The field whose occurrences are listed, or None for all.
            width: The maximum number of characters on each side of an occurrence, which are cut at words.
            text: A function that returns a hit's text, for a field that is not stored.
            sort: Keys to sort by instead, ignoring case: a neighbouring word from `L9` to `R9`, `match`, an
                annotation or a stored field.
            sample: The number of occurrences to select at random, before sorting.
            seed: The seed of `sample`.
            show: Stored fields to add to each line, its frames and its CSV.
            **options: Those of `QueryOptions`, such as `filter`, `similarity` and `timeout`.
        """
        return Concordance(self._prepare_search(query, options), field, width, text, sort, sample, seed, show)

    @accepts_timeout
    def explain(self, query: str | Query, id: Value, **options: Unpack[QueryOptions]) -> Explanation:
        """Return how the document with this `id` is scored by `query`, or why it does not match.

        Raises:
            NotFoundError: If no document has `id`.
        """
        search = self._prepare_search(query, options)
        return search.context.create_weight(search.query).explain(require_doc_by_id(search.context, id))

    @accepts_timeout
    def score(self, query: str | Query, ids: Iterable[Value], **options: Unpack[QueryOptions]) -> Scores:
        """Return the score under `query` of each document in `ids`; 0 if it does not match.

        Raises:
            NotFoundError: If no document has one of `ids`.
        """
        search = self._prepare_search(query, options)
        context, query = search.context, search.query
        doc_ids = np.array([require_doc_by_id(context, id) for id in validate_list("ids", ids)], np.int32)
        return score_unsorted_docs(context.create_weight(query), doc_ids)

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
        """Rescore the best hits with a function, and return them in the new order.

        Args:
            query: A query string or a Query.
            rescore: A function from a hit to a finite score.
            limit: The maximum number of hits returned.
            window: The number of hits to rescore.
            batch: Whether to call `rescore` once, with the Hits of the window, for a score for each.
            collapse: A field by which the window is collapsed, as for `search`.
            **options: Those of `QueryOptions`, such as `filter`, `similarity` and `timeout`.
        """
        window = max(validate_count("window", window), validate_count("limit", limit))
        hits = self.search(query, window, collapse=collapse, **options)
        search, rows, scores = rescore_hits(hits, rescore, batch, limit)
        return Hits(search, np.array([hit.doc_id for hit in hits], np.int32)[rows], scores)

    @accepts_timeout
    def parse(self, query: str, **options: Unpack[QueryOptions]) -> Query:
        """Return the Query that `search` would run for the string `query` and `options`.

        Raises:
            QuerySyntaxError: If `query` cannot be parsed.
        """
        return self._prepare_search(query, options).query

    @accepts_timeout
    def complete(
        self,
        prefix: str,
        field: str | None = None,
        limit: int = 10,
        *,
        filter: str | Query | Sequence[str | Query] | None = None,
        timeout: float | None = None,
    ) -> list[Completion]:
        """Return up to `limit` completions of the last word of `prefix`, by descending document frequency.

        Only the documents that contain the earlier words and match `filter` count. `field` defaults to the
        first default field that has text or keywords.
        """
        context = self.searcher().context
        query = (
            None if filter is None else build_query(context.schema, MatchAllDocsQuery(), {"filter": filter})
        )
        return complete(context, prefix, field, limit, query)

    @accepts_timeout
    def suggest(
        self, word: str, field: str | None = None, limit: int = 5, *, timeout: float | None = None
    ) -> list[Suggestion]:
        """Return up to `limit` words similar to `word`, as Lucene's DirectSpellChecker does.

        The list is empty if `word` occurs in `field`, whose default is as for `complete`.
        """
        return suggest(self.searcher().context, word, field, limit)

    @accepts_timeout
    def did_you_mean(
        self, query: str, field: str | None = None, *, timeout: float | None = None
    ) -> str | None:
        """Return the string `query` with misspelled words corrected, or None if there are none.

        `field` is the field of unqualified words, whose default is as for `complete`.
        """
        return did_you_mean(self.searcher().context, query, field)

    def get(self, id: Value) -> StoredDocument | None:
        """Return the stored fields of the document with this `id`, or None if there is none."""
        context = self.searcher().context
        doc_id = get_unique_match(id, find_docs_by_id(context, id))
        return None if doc_id is None else read_stored_document(context, doc_id)

    def __contains__(self, id: object) -> bool:
        try:
            return bool(find_docs_by_id(self.searcher().context, id))
        except ArgumentError:  # no document has an id of another type
            return False

    def __len__(self) -> int:
        return self.searcher().context.snapshot.documents.live_count

    def collection_statistics(self, field: str) -> CollectionStatistics:
        """Return the document and token counts of `field`."""
        return self.searcher().context.get_field_reader(field).statistics

    def term_statistics(self, field: str, term: Value) -> TermStatistics:
        """Return the document frequency and total frequency of `term` in `field`."""
        reader = self.searcher().context.get_field_reader(field)
        postings = reader.get_postings(reader.field.encode_term(term))
        return TermStatistics(str(term), postings.doc_freq, postings.total_freq)

    def postings(self, field: str, term: Value) -> list[Posting]:
        """Return a Posting for each document that contains `term` in `field`, in the order of addition."""
        context = self.searcher().context
        reader = context.get_field_reader(field)
        postings = reader.get_postings(reader.field.encode_term(term))
        doc_ids, freqs = postings.read()
        offsets, positions = postings.read_positions(doc_ids)
        return [
            Posting(
                read_document_id(context, int(doc_ids[row])),
                int(freqs[row]),
                positions[offsets[row] : offsets[row + 1]].tolist(),
            )
            for row in np.argsort(context.snapshot.insertion_order.read_keys(doc_ids))
        ]

    def term_vector(self, id: Value, field: str) -> dict[Any, int]:
        """Return the frequency of each term in `field` of the document with this `id`, in term order.

        Raises:
            NotFoundError: If no document has `id`.
        """
        context = self.searcher().context
        reader, doc_id = context.get_field_reader(field), require_doc_by_id(context, id)
        freqs = {
            term: reader.get_postings(term).read(make_single_doc_array(doc_id))[1]
            for term in reader.term_field.find_doc_terms(doc_id).terms
        }
        return {
            reader.field.type.decode_term(term): int(term_freqs[0])
            for term, term_freqs in freqs.items()
            if len(term_freqs)
        }

    def _create_unscored_weight(
        self, query: str | Query, options: QueryOptions
    ) -> tuple[SearchContext, Weight]:
        search = self._prepare_search(query, options)
        context = search.context.without_scores()
        return context, context.create_weight(search.query)

    def _prepare_search(self, query: str | Query, options: QueryOptions) -> SearchState:
        context = self.searcher(options.get("similarity")).context
        if not options.keys() <= _OPTIONS_WITHOUT_PARSING:
            query = build_query(context.schema, query, options)
        return SearchState(context, query, self, options.get("timeout"))


class Searcher(SearchMethods):
    """An immutable view of one commit of an index, from `index.searcher()`. It is thread-safe.

    Attributes:
        schema: The index's fields.
        similarity: The default similarity of its searches.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        schema: Schema,
        similarity: SimilaritySpec | None = None,
        owner: object = None,
    ) -> None:
        if similarity is None:
            similarity = schema.similarity
        else:
            similarity = build_similarity(similarity)
            for name in similarity.list_configured_fields():
                schema.resolve(name)
        self.snapshot, self.schema, self.similarity = snapshot, schema, similarity
        self.context = SearchContext(snapshot, schema, similarity)
        self._owner = owner  # keeps the index open while the searcher is referenced

    def searcher(self, similarity: SimilaritySpec | None = None) -> Searcher:
        return self if similarity is None else Searcher(self.snapshot, self.schema, similarity, self)

    def find_matching_doc_ids(self, query: Query) -> DocIds:
        """Return the doc ids of the matches of `query`, which are valid in this commit only."""
        return self._create_unscored_weight(query, {})[1].matches()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Do nothing: the index owns the files, and releases them when it is closed or unreferenced."""

    def __repr__(self) -> str:
        return f"<Searcher of {self.snapshot.name} with {self.similarity.name}>"

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        raise ArgumentError(
            "a Searcher cannot be pickled, because its commit may be deleted; pickle the Index instead"
        )


def _search_page(
    search: SearchState,
    limit: int,
    offset: int,
    sort: str | Sequence[str] | None,
    after: Hit | str | None,
    count_total: bool,
) -> Hits:
    if not (type(limit) is type(offset) is int and limit | offset >= 0 and type(count_total) is bool):
        limit, offset = validate_count("limit", limit), validate_count("offset", offset)
        count_total = validate_flag("count_total", count_total)
    context = search.context
    k, total = min(limit + offset, context.max_doc) if limit else 0, -1
    if sort is not None:
        search.sort_fields = parse_sort(sort)
    if after is not None:
        search.context, (doc_ids, scores) = collect_next_page(
            context, search.query, k, list(search.sort_fields), parse_after(after)
        )
    elif sort is None or search.sort_fields == RELEVANCE:
        doc_ids, scores, total = collect_best_docs(search, k, count_total)
    else:
        weight = context.create_weight(search.query)
        doc_ids, scores = collect_top_docs(context, weight, k, list(search.sort_fields), None)
    if count_total and total < 0:
        total = count_matches(search)
    if offset:
        doc_ids, scores = doc_ids[offset:], scores[offset:]
    return Hits(search, doc_ids, scores, None if total < 0 else total)
