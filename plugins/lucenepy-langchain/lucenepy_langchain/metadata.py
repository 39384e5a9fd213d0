"""Indexes any metadata as terms of one keyword field, and translates filters to queries on them.

A term is a key, a type tag and a value that sorts as the original does. So keys need no declaration, and
documents may disagree on a key's type.
"""

import hashlib
import json
import math
import struct
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime
from numbers import Integral, Real
from typing import Any

import numpy as np

import lucenepy as lp

TERMS_FIELD = "metadata_terms"

_MAX_STRING_BYTES = 256  # longer strings are ordered by this prefix, and are equal only if their hashes are
_RANGE_OPERATORS = ("$gt", "$gte", "$lt", "$lte")
_OPERATORS = ("$eq", "$ne", *_RANGE_OPERATORS, "$in", "$nin", "$exists")


def iterate_metadata_terms(metadata: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield a term for each key, and one for each of its values. A nested key has a dotted name."""
    for key, value in metadata.items():
        yield _encode_key(f"{prefix}{key}")
        yield from _iterate_value_terms(f"{prefix}{key}", value)


def _iterate_value_terms(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, Mapping):
        yield from iterate_metadata_terms(value, f"{key}.")
    elif isinstance(value, list | tuple | np.ndarray):
        for item in value:
            yield from _iterate_value_terms(key, item)
    else:
        yield _encode_key(key) + _encode_value(key, value)


def build_filter_query(filter: Mapping[str, Any]) -> lp.Query:
    """Return the query that matches the documents whose metadata satisfies every entry of `filter`."""
    if not isinstance(filter, Mapping):
        raise lp.ArgumentError(f"a metadata filter must be a mapping, not {filter!r:.80}")
    return _intersect_queries([_build_entry_query(key, condition) for key, condition in filter.items()])


def _build_entry_query(key: str, condition: Any) -> lp.Query:
    match key:
        case "$and":
            return _intersect_queries(list(map(build_filter_query, _validate_list(key, condition))))
        case "$or":
            return lp.BooleanQuery(should=list(map(build_filter_query, _validate_list(key, condition))))
        case "$not":
            return _negate_query(build_filter_query(condition))
    if not isinstance(key, str) or key.startswith("$"):
        raise lp.ArgumentError(f"a filter's key must be a metadata key, $and, $or or $not, not {key!r:.80}")
    if not isinstance(condition, Mapping):
        return _build_comparison_query(key, "$eq", condition)
    if not condition:
        raise lp.ArgumentError(f"the filter on {key!r} has no operator")
    return _intersect_queries([_build_comparison_query(key, *comparison) for comparison in condition.items()])


def _build_comparison_query(key: str, operator: str, operand: Any) -> lp.Query:
    prefix = _encode_key(key)
    if operator in _RANGE_OPERATORS:
        bound = _encode_value(key, operand)
        first, end = prefix + bound[0], prefix + chr(ord(bound[0]) + 1)  # the terms with the operand's type
        if operator.startswith("$gt"):
            return lp.TermRangeQuery(TERMS_FIELD, prefix + bound, end, operator == "$gte", False)
        return lp.TermRangeQuery(TERMS_FIELD, first, prefix + bound, True, operator == "$lte")
    match operator:
        case "$eq" | "$ne" | "$in" | "$nin":
            values = _validate_list(operator, operand) if operator.endswith("in") else [operand]
            query = lp.TermInSetQuery(TERMS_FIELD, [prefix + _encode_value(key, value) for value in values])
            return _negate_query(query) if operator.startswith("$n") else query
        case "$exists":
            if not isinstance(operand, bool):
                raise lp.ArgumentError(f"$exists on {key!r} takes True or False, not {operand!r:.80}")
            term_query = lp.TermQuery(TERMS_FIELD, prefix)
            return term_query if operand else _negate_query(term_query)
    raise lp.ArgumentError(
        f"unknown operator {operator!r:.80} in the filter on {key!r}; expected one of {', '.join(_OPERATORS)}"
    )


def _intersect_queries(queries: list[lp.Query]) -> lp.Query:
    return queries[0] if len(queries) == 1 else lp.BooleanQuery(filter=queries or lp.MatchAllDocsQuery())


def _negate_query(query: lp.Query) -> lp.Query:
    return lp.BooleanQuery(filter=lp.MatchAllDocsQuery(), must_not=query)


def _validate_list(operator: str, operand: Any) -> list[Any]:
    if not isinstance(operand, list | tuple | set | frozenset):
        raise lp.ArgumentError(f"{operator} takes a list, not {operand!r:.80}")
    return list(operand)


def _encode_key(key: str) -> str:
    return json.dumps(key)  # the closing quote keeps one key from being a prefix of another


def _encode_value(key: str, value: Any) -> str:
    """Return a letter for the type of `value`, followed by text that sorts as the values of that type do."""
    match value:
        case None:
            return "z"
        case bool() | np.bool_():
            return f"b{int(value)}"
        case str():
            content = value.encode("utf-8", "surrogatepass")
            digest = hashlib.sha256(content).digest() if len(content) > _MAX_STRING_BYTES else b""
            return "s" + (content[:_MAX_STRING_BYTES] + digest).hex()
        case datetime():
            moment = value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value
            return "d" + moment.isoformat(timespec="microseconds")
        case date():
            return _encode_value(key, datetime(value.year, value.month, value.day))
        case Real() if value != value:
            return "x"  # NaN is in no range
        case Real() if not isinstance(value, Integral) or abs(int(value)) < 2**1023:
            return "n" + _encode_number(value)
    raise lp.ArgumentError(
        f"metadata key {key!r} takes a string, number, boolean, date or None here, not {value!r:.80}"
    )


def _encode_number(value: Real) -> str:
    """Return the sortable bits of the nearest float, and what a large integer has in addition to it."""
    nearest = float(value) + 0.0  # -0.0 becomes 0.0
    [bits] = struct.unpack(">Q", struct.pack(">d", nearest))
    text = f"{bits ^ (2**64 - 1 if nearest < 0 else 2**63):016x}"
    if not 2**53 <= abs(nearest) < math.inf:
        return text
    spacing = int(math.ulp(nearest))
    return f"{text}{int(value) - int(nearest) + spacing:0{len(f'{2 * spacing:x}')}x}"
