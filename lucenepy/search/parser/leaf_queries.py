"""The query for one word, phrase, pattern or range on one field."""

import calendar
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from typing import cast

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.document.field_types import GeoPointType, Value
from lucenepy.document.geo import GeoPoint
from lucenepy.document.schema import Field
from lucenepy.errors import ArgumentError, QueryError
from lucenepy.search.parser.analyzed_queries import create_phrase_query, create_terms_query
from lucenepy.search.parser.syntax import Fuzzy, Leaf, Phrase, Prefix, Range, Regexp, Wildcard, Word
from lucenepy.search.parser.wildcard_phrases import create_wildcard_phrase_query
from lucenepy.search.queries.boolean import Occur
from lucenepy.search.queries.date_math import DateMathRangeQuery, get_current_time, is_date_math
from lucenepy.search.queries.fuzzy import MAX_EDITS, FuzzyQuery
from lucenepy.search.queries.geo import LatLonPointBoxQuery, LatLonPointDistanceQuery
from lucenepy.search.queries.match_all import FieldExistsQuery
from lucenepy.search.queries.multi_term import (
    PrefixQuery,
    RegexpQuery,
    TermRangeQuery,
    WildcardQuery,
)
from lucenepy.search.queries.point_range import PointRangeQuery
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.query import Query

_ESCAPE_OR_LITERAL = re.compile(r"\\.|([^\\*?]+)", re.DOTALL)
_DATE_WITHOUT_TIME = re.compile(r"\d{4}(-\d\d)?(-\d\d)?")


def create_leaf_query(field_name: str, field: Field, leaf: Leaf, occur: Occur) -> Query | None:
    """Return the query for `leaf`, or None if analysis yields no term.

    `field_name` is the name of `field` or of one of its subfields. `occur` joins the terms of a word.
    """
    if not field.type.has_string_terms:
        return _create_point_query(field, leaf)
    analyzer = field.query_analyzer
    if analyzer and type(leaf) is Word:
        if field.auto_generate_phrase_queries:
            return create_phrase_query(field_name, analyzer, leaf.text, 0)
        return create_terms_query(field_name, analyzer, leaf.text, occur)
    normalize = analyzer.normalize if analyzer else str

    def create_pattern_query(pattern: str) -> WildcardQuery:
        pattern = _ESCAPE_OR_LITERAL.sub(lambda match: normalize(match[1]) if match[1] else match[0], pattern)
        return WildcardQuery(field_name, pattern)

    match leaf:
        case Phrase(parts=parts) if analyzer and parts and not _keeps_wildcards(analyzer, leaf.text):
            return create_wildcard_phrase_query(field_name, analyzer, parts, leaf.slop, create_pattern_query)
        case Phrase() if analyzer:
            return create_phrase_query(field_name, analyzer, leaf.text, leaf.slop)
        case Word() | Phrase():
            return TermQuery(field_name, leaf.text)
        case Prefix(text):
            return PrefixQuery(field_name, normalize(text))
        case Wildcard(pattern):
            return create_pattern_query(pattern)
        case Regexp(pattern):
            return RegexpQuery(field_name, normalize(pattern))
        case Fuzzy(text, distance):
            term = normalize(text)
            return FuzzyQuery(field_name, term, _compute_max_edits(distance, len(term)))
        case Range(lower, upper, include_lower, include_upper):
            lower, upper = (None if bound is None else normalize(bound) for bound in (lower, upper))
            return TermRangeQuery(field_name, lower, upper, include_lower, include_upper)


def is_valid_value(text: str, fields: Iterable[Field]) -> bool:
    """Return whether `text` is a valid value for at least one of `fields`."""
    for field in fields:
        with suppress(ArgumentError):
            field.validate_value(text)
            return True
    return False


def _keeps_wildcards(analyzer: Analyzer, text: str) -> bool:
    """Return whether `*` and `?` are characters of terms, as under the whitespace tokenizer."""
    return any("*" in token.term or "?" in token.term for token in analyzer.terms(text))


def _compute_max_edits(distance: float, term_length: int) -> int:
    """A `distance` between 0 and 1 is the fraction of the term's characters that must be unchanged."""
    edits = (1 - distance) * term_length if 0 < distance < 1 else distance
    return min(int(edits), MAX_EDITS)


def _create_point_query(field: Field, leaf: Leaf) -> Query:
    match leaf:
        case Word() | Phrase() if isinstance(point := field.validate_value(leaf.text), GeoPoint):
            return LatLonPointDistanceQuery(field.name, *point, leaf.slop if isinstance(leaf, Phrase) else 0)
        case Range(lower, upper) if isinstance(field.type, GeoPointType):
            south, west = (-90, -180) if lower is None else cast(GeoPoint, field.validate_value(lower))
            north, east = (90, 180) if upper is None else cast(GeoPoint, field.validate_value(upper))
            return LatLonPointBoxQuery(field.name, south, north, west, east)
        case Word() | Phrase():
            return PointRangeQuery(
                field.name, field.validate_value(leaf.text), _parse_max_value(field, leaf.text)
            )
        case Range(lower, upper, include_lower, include_upper):
            parse_lower = Field.validate_value if include_lower else _parse_max_value
            parse_upper = _parse_max_value if include_upper else Field.validate_value
            expressions = [
                bound for bound in (lower, upper) if field.type.name == "date" and is_date_math(bound)
            ]
            lower_value = lower if lower is None or lower in expressions else parse_lower(field, lower)
            upper_value = upper if upper is None or upper in expressions else parse_upper(field, upper)
            query = PointRangeQuery(field.name, lower_value, upper_value, include_lower, include_upper)
            return DateMathRangeQuery(query, get_current_time()) if expressions else query
        case Wildcard("*"):
            return FieldExistsQuery(field.name)
    raise QueryError(f"the {field.type} field {field.name!r} takes values and ranges, not patterns or ~")


def _parse_max_value(field: Field, text: str) -> Value:
    """Return the largest value that `text` denotes: for a year, month or day, its last microsecond."""
    value = field.validate_value(text)
    if not (isinstance(value, date) and (match := _DATE_WITHOUT_TIME.fullmatch(text))):
        return value
    month = value.month if match[1] else 12
    day = value.day if match[2] else calendar.monthrange(value.year, month)[1]
    return datetime.combine(date(value.year, month, day), time.max)
