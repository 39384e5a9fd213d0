"""Counting documents by the values or ranges of one field."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, cast

import numpy as np

from lucenepy.document.field_types import validate_scalar
from lucenepy.document.schema import Field
from lucenepy.reader.doc_values import get_doc_values, get_ordering_values
from lucenepy.reader.field_reader import FieldReader
from lucenepy.reader.numeric_values import DATE_TYPE
from lucenepy.search.queries.date_math import evaluate_date_math, get_current_time, is_date_math
from lucenepy.util.arrays import DocIds, Int64Array
from lucenepy.util.validation import make_argument_error, validate_count, validate_list

type Ranges = Sequence[tuple[Any, Any]] | Mapping[Any, tuple[Any, Any]]


def count_field_values(
    reader: FieldReader, doc_ids: DocIds, limit: int | None, ranges: Ranges | None
) -> dict[Any, int]:
    """Count `doc_ids` by each of `ranges` or, without them, by each of the `limit` most frequent values."""
    if ranges is None:
        doc_values = get_doc_values(reader, "count the values of")
        totals, slots = doc_values.count_docs_by_rank(doc_ids)
        top = _select_top_ranks(totals, limit)
        terms = cast(list[str], doc_values.read_terms(slots[top]))
        return dict(zip(map(reader.field.type.decode_term, terms), totals[top].tolist(), strict=True))
    doc_values = get_ordering_values(reader, "count the values of")
    counts, now = {}, get_current_time()
    for key, bounds in validate_ranges(ranges).items():
        lower, upper = (evaluate_bound(reader.field, bound, now) for bound in bounds)
        counts[key] = len(doc_values.find_doc_ids(doc_values.get_range(lower, upper, True, False), doc_ids))
    return counts


def evaluate_bound(field: Field, bound: Any, now: datetime) -> Any:
    """Return the instant that `bound` denotes if it is date math for a date field, and otherwise `bound`."""
    return evaluate_date_math(bound, now) if field.type is DATE_TYPE and is_date_math(bound) else bound


def validate_ranges(ranges: Ranges) -> dict[Any, tuple[Any, Any]]:
    """Return the bounds of each of `ranges` by its name, which for a plain pair is the pair."""
    bounds_by_name = {}
    for key in validate_list("ranges", ranges):
        bounds = ranges[key] if isinstance(ranges, Mapping) else key
        if not isinstance(bounds, tuple | list) or len(bounds) != 2:
            raise make_argument_error("an element of ranges", "a pair (lower, upper)", bounds)
        lower, upper = (bound if bound is None else validate_scalar("a bound", bound) for bound in bounds)
        bounds_by_name[key if isinstance(ranges, Mapping) else (lower, upper)] = lower, upper
    return bounds_by_name


def merge_value_counts(
    field: Field, shard_counts: Iterable[dict[Any, int]], limit: int | None, ranges: Ranges | None
) -> dict[Any, int]:
    """Combine the results of `count_field_values` without a limit on several shards."""
    totals: Counter[Any] = Counter()
    for counts in shard_counts:
        totals.update(counts)
    if ranges is not None:
        return dict(totals)
    values = sorted(totals, key=field.encode_term)
    top = _select_top_ranks(np.array([totals[value] for value in values], np.int64), limit)
    return {values[rank]: totals[values[rank]] for rank in top.tolist()}


def _select_top_ranks(counts: Int64Array, limit: int | None) -> Int64Array:
    """Return the indices of the `limit` highest `counts` that are not 0, by count and then by index."""
    ranks = counts.nonzero()[0]
    order = (-counts[ranks]).argsort(kind="stable")
    return ranks[order[: None if limit is None else validate_count("limit", limit)]]
