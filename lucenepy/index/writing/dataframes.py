"""Conversion of pandas and Polars data frames and Arrow tables to columns of Python values."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal
from operator import length_hint
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import get_pandas, get_pyarrow, is_pandas_dataframe

from lucenepy.config.mappings import describe_unknown_name
from lucenepy.document.field_types import get_field_type
from lucenepy.document.nested_objects import is_sequence
from lucenepy.document.schema import Field, Schema
from lucenepy.errors import ArgumentError

_TARGET_SLICE_CHARACTERS = 1 << 22
_INITIAL_SLICE_ROWS = 16  # small, because a row may be a whole book
_MAX_SLICE_ROWS = 1 << 13
_EXACT_FLOAT_LIMIT = 1 << 53  # a float this large may be the rounding of another integer
_UNNAMED_INDEX_PREFIX = "__index_level_"  # of Arrow's columns for the index of a pandas frame
_TYPES_WITHOUT_NAN = {str, int, bool, type(None)}
_TYPES_WITH_NAN = (float, datetime, np.generic, Decimal)  # NaN and NaT are not equal to themselves


def read_table_slices(table: Any, schema: Schema) -> Iterator[dict[str, list[Any]]] | None:
    """Return an iterator over slices of a few megabytes of `table`, or None if it is not a table."""
    if is_pandas_dataframe(table):
        table = _move_index_to_columns(table, schema)
    elif (pyarrow := get_pyarrow()) and isinstance(table, pyarrow.RecordBatch):
        table = pyarrow.Table.from_batches([table])
    try:
        frame = nw.from_native(table, pass_through=True)
    except nw.exceptions.DuplicateError:
        [(name, _)] = Counter(getattr(table, "column_names", table.columns)).most_common(1)
        raise ArgumentError(f"the table has more than one column named {name!r}") from None
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        return None
    fields = _resolve_fields(frame.collect_schema().names(), schema)
    return _iterate_slices(frame.collect() if isinstance(frame, nw.LazyFrame) else frame, fields)


def _move_index_to_columns(frame: Any, schema: Schema) -> Any:
    levels = [name for name in frame.index.names if name in schema.fields and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _resolve_fields(column_names: list[Any], schema: Schema) -> list[Field]:
    names = [
        name
        for name in column_names
        if name in schema.fields or not str(name).startswith(_UNNAMED_INDEX_PREFIX)
    ]
    for name in names:
        if not (isinstance(name, str) and schema.accepts_key(name)):
            cause = describe_unknown_name("field", name, schema.fields)
            raise ArgumentError(f"rename or drop the table's column {name!r}: {cause}")
    if names and schema.id_field is not None and schema.id_field not in names:
        raise ArgumentError(f"the table needs a column {schema.id_field!r}, which is the id_field")
    json_type = get_field_type("json")  # its values are not converted
    return [schema.find_field(name) or Field(name, -1, json_type) for name in names]


def _iterate_slices(frame: nw.DataFrame[Any], fields: list[Field]) -> Iterator[dict[str, list[Any]]]:
    start, row_count = 0, _INITIAL_SLICE_ROWS
    while start < len(frame):
        rows = frame[start : start + row_count]
        columns = {field.name: _convert_column(rows.get_column(field.name), field, start) for field in fields}
        yield columns
        start += row_count
        character_count = sum(sum(map(length_hint, values)) for values in columns.values())
        target_row_count = row_count * _TARGET_SLICE_CHARACTERS // (character_count + 1) + 1
        row_count = min(target_row_count, 4 * row_count, _MAX_SLICE_ROWS)


def _convert_column(series: nw.Series[Any], field: Field, first_row: int) -> list[Any]:
    """Return the values of `series` for `field`, with None for every kind of missing value."""
    if field.vector:  # an array for each row, without a Python object for each number
        rows = zip(series.to_numpy(), series.is_null().to_list(), strict=True)
        return [None if is_null else vector for vector, is_null in rows]
    try:
        values = series.to_list()
    except (ValueError, OverflowError) as error:  # such as a date after the year 9999
        location = f"column {field.name!r}, rows {first_row:,} to {first_row + len(series) - 1:,}"
        raise ArgumentError(
            f"the table has a value that Python cannot represent in {location}: {error}"
        ) from None
    is_string_field = field.type.has_string_terms
    if set(map(type, values)) <= (_TYPES_WITHOUT_NAN - {int} if is_string_field else _TYPES_WITHOUT_NAN):
        return values
    pandas_na = getattr(get_pandas(), "NA", None)

    def convert_scalar(value: Any) -> Any:
        if value is pandas_na or (isinstance(value, _TYPES_WITH_NAN) and value != value):
            return None
        return _format_if_integer(value) if is_string_field else value

    return [
        [item for item in map(convert_scalar, value) if item is not None]
        if is_sequence(value) and not field.type.is_single_value(value)
        else convert_scalar(value)
        for value in values
    ]


def _format_if_integer(value: Any) -> Any:
    """Undo type inference: readers parse ids as integers, and pandas as floats if any is missing."""
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return str(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_FLOAT_LIMIT:
        return str(int(value))
    return value
