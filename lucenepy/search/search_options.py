"""Validating the arguments that the search methods share."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from lucenepy.document.schema import Schema
from lucenepy.errors import ArgumentError
from lucenepy.search.annotations.restriction import Within, validate_within
from lucenepy.search.annotations.within_query import QueryString, WithinQuery
from lucenepy.search.cursor import Cursor
from lucenepy.search.hits import Hit
from lucenepy.search.queries.boolean import FilteredQuery
from lucenepy.search.queries.fusion import FusionQuery
from lucenepy.search.queries.top_docs import PrefilteredQuery, TopDocsQuery
from lucenepy.search.query import Query
from lucenepy.search.search_state import validate_query
from lucenepy.similarity.config import SimilaritySpec
from lucenepy.util.validation import make_argument_error
lazy from lucenepy.search.parser.options import resolve_default_fields
lazy from lucenepy.search.parser.parse import parse_query


class QueryOptions(TypedDict, total=False):
    """The keyword arguments of every method that takes a query.

    Attributes:
        filter: Queries that must also match, and do not affect scores.
        within: Labels by annotation, such as `{"speaker": "Ada"}`; only occurrences inside those spans
            match. A list of labels is a union, True is any span, and several annotations intersect.
        similarity: A similarity or its configuration, instead of the searcher's.
        default_fields: The fields of a query string's unqualified terms, optionally with boosts.
        default_operator: "OR" or "AND", between a query string's clauses.
        lenient: Whether to tolerate syntax errors in the query string. Filters are never lenient.
        timeout: The number of seconds after which SearchTimeoutError is raised. Each later operation on
            the hits, such as counting `total` or highlighting, has the same timeout again.
    """

    filter: str | Query | Sequence[str | Query] | None
    within: Within | None
    similarity: SimilaritySpec | None
    default_fields: str | Sequence[str] | Mapping[str, float] | None
    default_operator: str
    lenient: bool
    timeout: float | None


def build_query(schema: Schema, query: str | Query, options: QueryOptions) -> Query:
    """Parse `query` if it is a string, and combine it with the `filter` and `within` in `options`."""
    for name in options.keys() - QueryOptions.__optional_keys__:
        raise ArgumentError(
            f"there is no option {name!r}; the options are {', '.join(QueryOptions.__annotations__)}"
        )
    if (filters := options.get("filter")) is None:
        return _parse_restricted_query(schema, query, (), options)
    filter_clauses = filters if isinstance(filters, list | tuple | set) else [filters]
    # A filter is never lenient: dropping a clause would match additional documents.
    strict_options: QueryOptions = {**options, "lenient": False}
    clauses = tuple(parse_query_argument(schema, clause, strict_options) for clause in filter_clauses)
    restricted = _parse_restricted_query(schema, query, clauses, options)
    if not restricted._selects_top_docs:
        return FilteredQuery(must=restricted, filter=clauses)
    prefiltered = PrefilteredQuery(restricted, frozenset(clauses))
    return prefiltered if isinstance(query, TopDocsQuery) else FilteredQuery(must=prefiltered, filter=clauses)


def _parse_restricted_query(
    schema: Schema, source: str | Query, filters: tuple[Query, ...], options: QueryOptions
) -> Query:
    if isinstance(source, FusionQuery):
        source = source.parse_strings(lambda text: _parse_restricted_query(schema, text, filters, options))
    parsed = parse_query_argument(schema, source, options)
    if (within := options.get("within")) is None or not (conditions := validate_within(within)):
        return parsed
    query_string = None
    if isinstance(source, str):
        boosts = resolve_default_fields(schema, options.get("default_fields"))
        operator, lenient = options.get("default_operator", "OR"), options.get("lenient", False)
        query_string = QueryString(source, tuple(boosts.items()), operator, lenient)
    return WithinQuery(parsed, conditions, frozenset(filters), query_string)


def parse_query_argument(schema: Schema, query: object, options: QueryOptions) -> Query:
    if isinstance(query, str):
        return parse_query(
            query,
            schema,
            default_fields=options.get("default_fields"),
            default_operator=options.get("default_operator", "OR"),
            lenient=options.get("lenient", False),
        )
    return validate_query(query)


def parse_after(after: Hit | str) -> Cursor:
    """Validate the argument `after`, and return it as a cursor."""
    if not isinstance(after, Hit | str):
        raise make_argument_error("after", "the cursor or the last Hit of the previous page", after)
    return Cursor.decode(after) if isinstance(after, str) else after.create_cursor()
