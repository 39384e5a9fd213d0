"""Corpus: the statistics of a text field, or of a part of it, in some documents."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, Literal, get_args

import numpy as np

from lucenepy.corpus import measures, ngrams
from lucenepy.corpus.document_text import DocumentText
from lucenepy.corpus.groups import GroupBy, Grouping
from lucenepy.corpus.occurrences import OccurrenceFinder
from lucenepy.corpus.ranges import Ranges, get_positions
from lucenepy.corpus.rows import Collocate, Keyword, Ngram, OccurrenceCount, TokenCount
from lucenepy.corpus.table import StatisticsTable
from lucenepy.corpus.term_matrix import TermMatrix, build_term_matrix
from lucenepy.corpus.tokens import TermTotals, TokenReader
from lucenepy.display.frames import ColumnType
from lucenepy.display.text import format_count
from lucenepy.document.field_types import Value
from lucenepy.document.paragraphs import BOOK_FIELD
from lucenepy.document.schema import Schema
from lucenepy.errors import ArgumentError
from lucenepy.reader.annotations import list_annotation_names
from lucenepy.search.annotations.restriction import RestrictedContext, Within, read_span_set, restrict_context
from lucenepy.search.queries.boolean import BooleanQuery
from lucenepy.search.queries.match_all import MatchAllDocsQuery
from lucenepy.search.query import Query
from lucenepy.search.search_options import parse_query_argument
from lucenepy.search.search_state import accepts_timeout
from lucenepy.search.searcher import SearchMethods
from lucenepy.util.arrays import Int64Array
from lucenepy.util.cache import BoundedCache
from lucenepy.util.validation import make_argument_error, validate_count, validate_integer

type CollocateMeasure = Literal["log_likelihood", "log_dice", "mutual_information", "count"]

MAX_NGRAM_LENGTH = 64
MAX_WINDOW = 100  # a token is then in at most 200 windows, which fits in a byte

_MAX_CACHED_BYTES = 64 << 20
_CACHE_ENTRY_OVERHEAD_BYTES = 1000
_COLUMN_TYPES: dict[str, ColumnType] = {
    **dict.fromkeys(["term", "terms"], "string"),
    **dict.fromkeys(["count", "token_count", "document_count", "reference_count"], "integer"),
}


def get_main_field(schema: Schema) -> str:
    """Return the first default field that has subfields, or else the first default field."""
    names = [*schema.default_fields] or [*schema.fields]
    return next((name for name in names if schema.resolve(name)[0].subfields), names[0])


class Corpus:
    """The tokens of a text field or subfield in some documents, as of the commit at its creation.

    Terms are counted as they were indexed. A `limit` of None returns all rows. Every method raises
    SearchTimeoutError after `timeout` seconds.

    Args:
        index: An Index, Searcher or MultiSearcher.
        field: A text field or subfield, such as `body.dialogue`. Defaults to the main text field.
        filter: Queries that the documents must match.
        within: Annotations and the labels that the tokens must have, such as `{"speaker": "Ada"}`.

    Attributes:
        field: The name of the field.

    Raises:
        ArgumentError: If an argument is invalid, or `field` is not a text field.
        QueryError: If there is no such field, or `filter` is invalid.
    """

    def __init__(
        self,
        index: SearchMethods,
        field: str | None = None,
        *,
        filter: str | Query | Sequence[str | Query] | None = None,
        within: Within | None = None,
    ) -> None:
        if not isinstance(index, SearchMethods):
            raise make_argument_error("index", "an Index, Searcher or MultiSearcher", index)
        self._searcher = searcher = index.searcher()
        self._context = searcher.context.without_scores()
        self.field = get_main_field(searcher.schema) if field is None else field
        self._tokens = TokenReader(self._context, self.field)
        if not self._tokens.field.type.is_tokenized:
            raise ArgumentError(
                f"field must be a text field, but {self.field!r} is {self._tokens.field.type}"
            )
        clauses = [] if filter is None else filter if isinstance(filter, list | tuple | set) else [filter]
        filters = tuple(parse_query_argument(searcher.schema, clause, {}) for clause in clauses)
        self._doc_ids = searcher.find_matching_doc_ids(BooleanQuery(MatchAllDocsQuery(), filter=filters))
        self._query_context = restrict_context(self._context, within, filters)
        self._within = self._read_within_ranges()

    def __repr__(self) -> str:
        return f"<Corpus of {self.field} in {format_count(self.document_count, 'document')}>"

    @property
    def document_count(self) -> int:
        """The number of documents that match `filter` and have a span of `within`."""
        return len(self._doc_ids if self._within is None else np.unique(self._within.doc_ids))

    @property
    def annotations(self) -> list[str]:
        """The sorted names of the field's annotations, which `within` and `group_by` accept."""
        return list_annotation_names(self._context.snapshot, self._tokens.field)

    @cached_property
    def token_count(self) -> int:
        """The number of tokens."""
        if self._within is None:
            return int(self._tokens.reader.token_count_column.take(self._doc_ids).sum())
        return int(self._term_totals.counts.sum())

    @property
    def term_count(self) -> int:
        """The number of distinct terms."""
        return int(np.count_nonzero(self._term_totals.counts))

    @accepts_timeout
    def count_occurrences(
        self,
        query: str | Query,
        group_by: GroupBy = None,
        *,
        limit: int | None = None,
        timeout: float | None = None,
    ) -> StatisticsTable[OccurrenceCount]:
        """Count the occurrences of a query, which are the lines of its concordance.

        Args:
            query: A query string, whose default field is the corpus's, or a Query.
            group_by: A field, an annotation, `book`, or a list of them with at most one annotation. An
                occurrence belongs to the span in which it starts. None makes a single group.
            limit: The maximum number of rows.
            timeout: The maximum number of seconds.

        Returns:
            A row for each group that has tokens, by descending count and then in order of appearance.
        """
        limit, finder = _validate_limit(limit), self._create_finder(query)
        grouping = self._create_grouping(group_by)
        if not grouping.is_by_annotation:
            counts = finder.count_by_document(self._doc_ids)
        else:
            units, counts = grouping.ranges, np.zeros(len(grouping.ranges.starts), np.int64)
            for starts, _ in finder.iterate_ranges(self._doc_ids):
                if len(starts):
                    rows = slice(*units.starts.searchsorted([starts[0] >> 32 << 32, starts[-1] + 1]))
                    counts[rows] += starts.searchsorted(units.ends[rows]) - starts.searchsorted(
                        units.starts[rows]
                    )
        totals = grouping.sum_by_group(counts), grouping.sum_by_group(self._count_unit_tokens(grouping))
        results = [
            OccurrenceCount(key, count, token_count, 1e6 * count / token_count if token_count else 0.0)
            for key, count, token_count in zip(grouping.keys, *totals, strict=True)
            if token_count or count or group_by is None
        ]
        return _create_table(OccurrenceCount, sorted(results, key=lambda row: -row.count)[:limit], grouping)

    @accepts_timeout
    def count_tokens(
        self, group_by: GroupBy = None, *, limit: int | None = None, timeout: float | None = None
    ) -> StatisticsTable[TokenCount]:
        """Count the tokens of each group, and their share of the whole field, such as the share of dialogue.

        Args:
            group_by: As for `count_occurrences`.
            limit: The maximum number of rows.
            timeout: The maximum number of seconds.

        Returns:
            A row for each group that has tokens in the whole field, in order of appearance.
        """
        limit, grouping = _validate_limit(limit), self._create_grouping(group_by)
        counts = field_counts = self._count_unit_tokens(grouping)
        if self._tokens.subfield or self._within is not None:
            field_counts = _count_tokens(TokenReader(self._context, self._tokens.field.name), grouping, None)
        totals = grouping.sum_by_group(counts), grouping.sum_by_group(field_counts)
        results = [
            TokenCount(key, count, count / field_count if field_count else 0.0)
            for key, count, field_count in zip(grouping.keys, *totals, strict=True)
            if field_count or group_by is None
        ]
        return _create_table(TokenCount, results[:limit], grouping)

    @accepts_timeout
    def count_ngrams(
        self, n: int = 1, limit: int | None = 50, *, min_count: int = 1, timeout: float | None = None
    ) -> StatisticsTable[Ngram]:
        """Count the sequences of `n` terms at consecutive positions. With 1, this is a word list.

        No n-gram crosses the edge of a quotation or of a span of `within`, or a removed stop word.

        Args:
            n: The number of terms, from 1 to 64.
            limit: The maximum number of rows. Memory is bounded unless it is None.
            min_count: The minimum number of occurrences.
            timeout: The maximum number of seconds.

        Returns:
            The n-grams by descending count, and then by their terms.

        Raises:
            ArgumentError: If `n` exceeds 1 and the field has several tokens at one position.
        """
        n, limit = validate_integer("n", n, 1, MAX_NGRAM_LENGTH), _validate_limit(limit)
        min_count, terms = validate_integer("min_count", min_count, 1), self._tokens.vocabulary.terms
        if n == 1:
            term_ids = np.arange(len(terms), dtype=np.int32)[:, None]
            result = ngrams.NgramCounts(term_ids, *self._term_totals).select_top(limit, min_count)
        else:
            iterate_batches = partial(self._tokens.iterate_terms, self._doc_ids, self._within)
            result = ngrams.count_ngrams(iterate_batches, n, self.token_count, limit, min_count)
        term_columns = (map(terms.__getitem__, column.tolist()) for column in result.term_ids.T)
        columns = zip(*term_columns, strict=True), result.counts.tolist(), result.doc_counts.tolist()
        return _create_table(Ngram, list(map(Ngram, *columns, strict=True)))

    @accepts_timeout
    def find_collocates(
        self,
        query: str | Query,
        window: int | tuple[int, int] = 4,
        limit: int | None = 50,
        *,
        min_count: int = 1,
        sort: CollocateMeasure = "log_likelihood",
        timeout: float | None = None,
    ) -> StatisticsTable[Collocate]:
        """Find the terms that occur near the occurrences of a query.

        Args:
            query: As for `count_occurrences`.
            window: The number of positions on each side, or a pair for the left and the right, up to 100.
                Only the corpus's tokens at those positions count.
            limit: The maximum number of rows.
            min_count: The minimum number of occurrences in the windows.
            sort: `log_likelihood`, `log_dice`, `mutual_information` or `count`.
            timeout: The maximum number of seconds.

        Returns:
            The collocates by descending `sort`, and then by term.
        """
        sides = window if isinstance(window, tuple | list) and len(window) == 2 else (window, window)
        left, right = (validate_integer("window", side, 0, MAX_WINDOW) for side in sides)
        limit, min_count = _validate_limit(limit), validate_integer("min_count", min_count, 1)
        if sort not in (choices := get_args(CollocateMeasure.__value__)):
            raise make_argument_error("sort", f"one of {', '.join(choices)}", sort)
        counts, node_count = np.zeros(len(self._tokens.vocabulary.terms), np.int64), 0
        for starts, ends in self._create_finder(query).iterate_ranges(self._doc_ids):
            windows = Ranges.concatenate(
                [Ranges(starts - np.minimum(get_positions(starts), left), starts), Ranges(ends, ends + right)]
            )
            windows = windows.take(windows.starts.argsort(kind="stable"))
            counts += self._tokens.sum_coverage(windows, self._within).counts
            node_count += len(starts)
        term_ids = np.flatnonzero(counts >= min_count)
        scores = measures.compute_association(
            counts[term_ids],
            self._term_totals.counts[term_ids],
            node_count,
            int(counts.sum()),
            self.token_count,
        )
        return self._rank_terms(Collocate, term_ids, [counts[term_ids], *scores], sort, limit)

    @accepts_timeout
    def find_keywords(
        self, reference: Corpus, limit: int | None = 50, *, min_count: int = 1, timeout: float | None = None
    ) -> StatisticsTable[Keyword]:
        """Find the terms that are relatively more frequent in this corpus than in another.

        Args:
            reference: The other corpus, which may be of another field or index.
            limit: The maximum number of rows.
            min_count: The minimum number of occurrences in this corpus.
            timeout: The maximum number of seconds.

        Returns:
            The keywords by descending `log_likelihood`, and then by term.

        Raises:
            ArgumentError: If `reference` has no tokens.
        """
        if not isinstance(reference, Corpus):
            raise make_argument_error("reference", "a Corpus", reference)
        limit, min_count = _validate_limit(limit), validate_integer("min_count", min_count, 1)
        size, reference_size = self.token_count, reference.token_count
        if not reference_size:
            raise ArgumentError(f"reference must have tokens, but {reference!r} has none")
        term_ids = np.flatnonzero(self._term_totals.counts >= min_count)
        vocabulary, reference_vocabulary = self._tokens.vocabulary, reference._tokens.vocabulary
        reference_ids = term_ids
        if reference_vocabulary is not vocabulary:
            terms = map(vocabulary.terms.__getitem__, term_ids.tolist())
            reference_ids = np.array(
                [reference_vocabulary.ids_by_term.get(term, -1) for term in terms], np.int64
            )
        counts = self._term_totals.counts[term_ids]
        reference_counts = np.append(reference._term_totals.counts, 0)[reference_ids]
        is_key = counts * float(reference_size) > reference_counts * float(size)
        counts, reference_counts = counts[is_key], reference_counts[is_key]
        scores = measures.compute_keyness(counts, reference_counts, size, reference_size)
        return self._rank_terms(
            Keyword, term_ids[is_key], [counts, reference_counts, *scores], "log_likelihood", limit
        )

    @accepts_timeout
    def count_terms(
        self,
        group_by: str | Sequence[str] = BOOK_FIELD,
        *,
        min_token_count: int = 1,
        timeout: float | None = None,
    ) -> TermMatrix:
        """Count every term in every group, so that a model such as DeltaModel can compare the groups.

        Args:
            group_by: As for `count_occurrences`. Tokens without a value or label are omitted.
            min_token_count: The minimum number of tokens of a group.
            timeout: The maximum number of seconds.

        Returns:
            A matrix with a row for each group, in order of appearance.
        """
        if group_by is None:
            raise make_argument_error(
                "group_by", "the name of a field or annotation, or a list of them", None
            )
        min_token_count = validate_count("min_token_count", min_token_count)
        return build_term_matrix(self._tokens, self._create_grouping(group_by), self._within, min_token_count)

    @accepts_timeout
    def open_text(
        self, id: Value, query: str | Query | None = None, *, timeout: float | None = None
    ) -> DocumentText:
        """Open the stored text of a document, to read it by chapter with its speech, speakers and matches.

        The text is the whole field, whatever the corpus's subfield, `filter` and `within`.

        Args:
            id: The document's id. In an index of paragraphs, the id of a book or of one of its paragraphs
                opens the whole book.
            query: As for `count_occurrences`. Its occurrences in the corpus are the text's matches.
            timeout: The maximum number of seconds.

        Raises:
            NotFoundError: If no document has `id`, or the field is not stored.
        """
        finder = None if query is None else self._create_finder(query)
        return DocumentText(self._context, self.field, id, finder, self._doc_ids)

    @cached_property
    def _term_totals(self) -> TermTotals:
        return self._tokens.count_terms(self._doc_ids, self._within)

    def _create_finder(self, query: str | Query) -> OccurrenceFinder:
        query = parse_query_argument(self._context.schema, query, {"default_fields": [self.field]})
        return OccurrenceFinder(self._query_context, query, self.field)

    def _read_within_ranges(self) -> Ranges | None:
        if not isinstance(self._query_context, RestrictedContext):
            return None
        snapshot, field = self._context.snapshot, self._tokens.field
        conditions = self._query_context.restriction.conditions
        for name in dict(conditions).keys() - list_annotation_names(snapshot, field):
            raise ArgumentError(f"within: field {field.name!r} has no annotation {name!r}")
        spans = read_span_set(snapshot, field, conditions)
        ranges = Ranges(spans.first_keys, spans.last_keys + 1)
        return ranges.take(np.isin(ranges.doc_ids, self._doc_ids, kind="table"))

    def _create_grouping(self, group_by: GroupBy) -> Grouping:
        return Grouping(self._context, self._tokens.field, self._doc_ids, group_by)

    def _count_unit_tokens(self, grouping: Grouping) -> Int64Array:
        if self._within is not None or not grouping.is_by_annotation:
            return _count_tokens(self._tokens, grouping, self._within)
        # Counting the tokens of spans reads every position, and is the same for every query.
        snapshot, key = self._context.snapshot, (self.field, grouping.annotation, self._doc_ids.tobytes())
        cache: BoundedCache[object, Int64Array] = snapshot.get_bounded_cache(Corpus, _MAX_CACHED_BYTES)
        if (counts := cache.get(key)) is None:
            counts = _count_tokens(self._tokens, grouping, None)
            cache.store(key, counts, counts.nbytes + self._doc_ids.nbytes + _CACHE_ENTRY_OVERHEAD_BYTES)
        return counts

    def _rank_terms(
        self, row_type: Any, term_ids: Int64Array, columns: list[np.ndarray], sort: str, limit: int | None
    ) -> StatisticsTable[Any]:
        """Return rows of a term and its `columns`, by the descending values of the attribute `sort`."""
        rows = np.argsort(-columns[row_type._fields.index(sort) - 1], kind="stable")[:limit]
        terms = map(self._tokens.vocabulary.terms.__getitem__, term_ids[rows].tolist())
        values = (column[rows].tolist() for column in columns)
        return _create_table(row_type, list(map(row_type, terms, *values, strict=True)))


def _validate_limit(limit: int | None) -> int | None:
    return None if limit is None else validate_count("limit", limit)


def _count_tokens(tokens: TokenReader, grouping: Grouping, within: Ranges | None) -> Int64Array:
    """Return the number of `tokens` that lie in `within`, for each unit of `grouping`."""
    if within is not None:
        unit_rows, ranges = grouping.ranges.intersect(within)
        counts = np.zeros(len(grouping.ranges.starts), np.int64)
        np.add.at(counts, unit_rows, tokens.count_tokens(ranges))
        return counts
    if grouping.is_by_annotation:
        return tokens.count_tokens(grouping.ranges)
    return tokens.reader.token_count_column.take(grouping.ranges.doc_ids).astype(np.int64)


def _create_table(row_type: Any, rows: list[Any], grouping: Grouping | None = None) -> StatisticsTable[Any]:
    column_types = {name: _COLUMN_TYPES.get(name, "float") for name in row_type._fields if name != "group"}
    if grouping is None:
        return StatisticsTable(rows, column_types)
    # A field may have the name of a statistic.
    group_types = {
        "_" * (name in column_types) + name: value for name, value in grouping.column_types.items()
    }
    return StatisticsTable(rows, group_types | column_types, grouping.has_tuple_keys)
