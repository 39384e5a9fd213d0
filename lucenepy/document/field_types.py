"""Field types: the values that each accepts, and the terms that encode them.

Numbers, dates and booleans have a sortable key: an unsigned 64-bit integer that sorts as the values do.
Their term is the key in 16 hexadecimal digits, so the terms sort in the same order.
"""

import json
import math
import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Any, ClassVar, Literal

import numpy as np

from lucenepy.document import geo
from lucenepy.document.geo import GeoPoint
from lucenepy.document.json_values import JsonText, encode_json
from lucenepy.document.vectors import PackedVector, convert_vector
from lucenepy.storage.layout import VECTOR_TERM
from lucenepy.util.arrays import Float64Array, Int64Array, UInt64Array
from lucenepy.util.validation import make_argument_error

type Value = str | int | float | bool | date | datetime | GeoPoint | JsonText

_SIGN_BIT = 1 << 63
_ALL_BITS = (1 << 64) - 1
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_MAX_UTC_OFFSET = timedelta(days=1) - _MICROSECOND
_YEAR_OR_MONTH = re.compile(r"(\d{4})(?:-(\d\d))?")
_NUMBER_TYPES = (int, float, str, Decimal)
_BUILT_IN_SCALAR_TYPES = (str, int, float, date, Decimal, np.generic)
_DOUBLE = struct.Struct(">d")


class FieldType(ABC):
    """The behaviour of one type of field. A new type is a subclass with an instance in FIELD_TYPES.

    A sortable type's terms must sort as its values do; SortableKeyType provides such terms. A value that
    JSON cannot represent is stored as its term, so `decode_term` must invert `encode_term`.
    """

    name: ClassVar[str]  # as written in a configuration
    description: ClassVar[str]  # of the accepted values, for error messages
    column_type: ClassVar[Literal["string", "integer", "float", "date", "boolean"]]  # in a data frame
    native_type: ClassVar[type | None] = None  # a Python number type that is valid within 64 bits
    custom_value_type: ClassVar[type | None] = None  # of validated values, if it is not a built-in scalar

    is_tokenized: ClassVar[bool] = False  # it has an analyzer, positions and norms
    has_string_terms: ClassVar[bool] = False  # its terms are its text, so patterns and highlighting apply
    is_sortable: ClassVar[bool] = True  # it has doc values, for sorting, ranges and facets
    is_numeric: ClassVar[bool] = False  # its values are numbers
    can_score: ClassVar[bool] = False  # it implements decode_floats
    can_be_id: ClassVar[bool] = False
    is_json_native: ClassVar[bool] = False  # every value is stored as it is
    stores_input_string: ClassVar[bool] = False  # a value given as a string is stored as that string
    accepts_objects: ClassVar[bool] = False  # a mapping is one value, and values are stored as they are given
    can_be_indexed: ClassVar[bool] = True

    def __str__(self) -> str:
        return self.name

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        return get_field_type, (self.name,)

    @abstractmethod
    def validate_value(self, value: Any) -> Value:
        """Return `value` converted to this type, or raise TypeError, ValueError or OverflowError."""

    @abstractmethod
    def encode_term(self, value: Any) -> str:
        """Return the term of a validated value, before the storage layer escapes it."""

    @abstractmethod
    def decode_term(self, term: str) -> Value:
        """Return the value that `term` encodes."""

    def encode_terms(self, values: Sequence[Any]) -> Sequence[str]:
        """Return the term of each value of validated documents."""
        terms = {value: self.encode_term(self.validate_value(value)) for value in set(values)}
        return list(map(terms.__getitem__, values))

    def decode_floats(self, terms: Sequence[str]) -> Float64Array:
        """Return the value of each term as a float. Requires `can_score`."""
        raise NotImplementedError

    def normalize_stored_value(self, value: Any) -> Any:
        """Return a stored value converted to the Python type of `column_type`."""
        return value

    def is_single_value(self, sequence: Any) -> bool:
        """Return whether a list, tuple or array is one value, rather than several."""
        return False


class _StringType(FieldType):
    description = "a string"
    column_type = "string"
    has_string_terms = True

    def validate_value(self, value: Any) -> str:
        if not isinstance(value, str):
            raise TypeError
        return str.__str__(value)  # the text of a str subclass, where str() would give an Enum's name

    def encode_term(self, value: str) -> str:
        return value

    def decode_term(self, term: str) -> str:
        return term

    def encode_terms(self, values: Sequence[str]) -> Sequence[str]:
        return values


class TextType(_StringType):
    name = "text"
    is_tokenized = True
    is_sortable = False


class KeywordType(_StringType):
    name = "keyword"
    can_be_id = True


class SortableKeyType(FieldType):
    """A type whose terms are sortable keys."""

    @abstractmethod
    def encode_key(self, value: Any) -> int:
        """Return the unsigned 64-bit key of a validated `value`."""

    @abstractmethod
    def decode_key(self, key: int) -> Value:
        """Return the value that `key` encodes."""

    def encode_term(self, value: Any) -> str:
        return f"{self.encode_key(value):016x}"

    def decode_term(self, term: str) -> Value:
        return self.decode_key(int(term, 16))


class IntegerType(SortableKeyType):
    name = column_type = "integer"
    description = "an integer of at most 64 bits"
    native_type = int
    is_numeric = can_score = can_be_id = is_json_native = True

    def validate_value(self, value: Any) -> int:
        if isinstance(value, bool) or not isinstance(value, _NUMBER_TYPES):
            raise TypeError
        number = int(value)
        if not -_SIGN_BIT <= number < _SIGN_BIT or (number != value and not isinstance(value, str)):
            raise ValueError
        return number

    def encode_key(self, value: int) -> int:
        return value + _SIGN_BIT

    def decode_key(self, key: int) -> int:
        return key - _SIGN_BIT

    def encode_terms(self, values: Sequence[int]) -> list[str]:
        return _format_keys(np.array(values, np.int64).view(np.uint64) ^ np.uint64(_SIGN_BIT))

    def decode_floats(self, terms: Sequence[str]) -> Float64Array:
        return self.decode_integers(terms).astype(np.float64)

    @staticmethod
    def decode_integers(terms: Sequence[str]) -> Int64Array:
        return (parse_keys(terms) ^ np.uint64(_SIGN_BIT)).view(np.int64)


class FloatType(SortableKeyType):
    name = column_type = "float"
    description = "a number"
    native_type = float
    is_numeric = can_score = True

    def validate_value(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, _NUMBER_TYPES):
            raise TypeError
        if math.isnan(number := float(value)):
            raise ValueError
        return number

    def encode_key(self, value: float) -> int:
        bits = int.from_bytes(_DOUBLE.pack(value))
        return bits ^ (_ALL_BITS if bits & _SIGN_BIT else _SIGN_BIT)

    def decode_key(self, key: int) -> float:
        return float(_DOUBLE.unpack((key ^ (_SIGN_BIT if key & _SIGN_BIT else _ALL_BITS)).to_bytes(8))[0])

    def encode_terms(self, values: Sequence[float]) -> list[str]:
        bits = np.array(values, np.float64).view(np.uint64)
        return _format_keys(bits ^ np.where(bits >= _SIGN_BIT, np.uint64(_ALL_BITS), np.uint64(_SIGN_BIT)))

    def decode_floats(self, terms: Sequence[str]) -> Float64Array:
        keys = parse_keys(terms)
        masks = np.where(keys >= _SIGN_BIT, np.uint64(_SIGN_BIT), np.uint64(_ALL_BITS))
        return (keys ^ masks).view(np.float64)


class DateType(SortableKeyType):
    """Dates and times to the microsecond. A value without a time zone is in UTC."""

    name = column_type = "date"
    description = "a date, a datetime or an ISO 8601 string"
    stores_input_string = True

    def validate_value(self, value: Any) -> date:
        if isinstance(value, str):
            if period := _YEAR_OR_MONTH.fullmatch(value):
                return date(int(period[1]), int(period[2] or 1), 1)
            return datetime.fromisoformat(value.upper())
        if not isinstance(value, date):
            raise TypeError
        if isinstance(value, datetime) and type(value) is not datetime:  # pandas' Timestamp or NaT
            return datetime.fromisoformat(value.isoformat())
        return value

    def encode_key(self, value: date) -> int:
        if not isinstance(value, datetime):
            return (value - _EPOCH.date()) // _MICROSECOND + _SIGN_BIT
        aware_value = value.replace(tzinfo=UTC) if value.utcoffset() is None else value
        return (aware_value - _EPOCH) // _MICROSECOND + _SIGN_BIT

    def decode_key(self, key: int) -> datetime:
        since_epoch = (key - _SIGN_BIT) * _MICROSECOND
        try:
            return _EPOCH + since_epoch
        except OverflowError:  # within a day of datetime's range, only another time zone can represent it
            zone = timezone(_MAX_UTC_OFFSET if since_epoch.days < 0 else -_MAX_UTC_OFFSET)
            return _EPOCH.astimezone(zone) + since_epoch

    def normalize_stored_value(self, value: Any) -> datetime:
        return self.decode_key(self.encode_key(self.validate_value(value)))


class BooleanType(SortableKeyType):
    name = column_type = "boolean"
    description = "true or false"
    native_type = bool
    can_score = is_json_native = True

    def validate_value(self, value: Any) -> bool:
        if isinstance(value, str) and value.lower() in ("true", "false"):
            return value.lower() == "true"
        if not isinstance(value, bool):
            raise TypeError
        return value

    def encode_key(self, value: bool) -> int:
        return int(value)

    def decode_key(self, key: int) -> bool:
        return bool(key)

    def decode_floats(self, terms: Sequence[str]) -> Float64Array:
        return parse_keys(terms).astype(np.float64)


class GeoPointType(FieldType):
    """Terms are Morton codes. `reader/geo_points.py` searches them."""

    name = "geo_point"
    description = (
        "{'lat': ..., 'lon': ...}, 'lat,lon', a tuple (lat, lon) or a GeoJSON Point, within ±90 and ±180"
    )
    column_type = "string"
    custom_value_type = GeoPoint
    is_sortable = False
    accepts_objects = True

    def validate_value(self, value: Any) -> GeoPoint:
        return geo.parse_point(value)

    def encode_term(self, value: GeoPoint) -> str:
        return self.encode_terms([value])[0]

    def decode_term(self, term: str) -> GeoPoint:
        return GeoPoint(*(geo.decode_units(parse_keys([term])) * geo.DEGREES_PER_UNIT)[0].tolist())

    def encode_terms(self, values: Sequence[Any]) -> list[str]:
        points = np.array(list(map(geo.parse_point, values))).reshape(-1, 2)
        return _format_keys(geo.encode_points(points))

    def normalize_stored_value(self, value: Any) -> str:
        return str(geo.parse_point(value))

    def is_single_value(self, sequence: Any) -> bool:
        return len(sequence) > 0 and isinstance(sequence[0], int | float | np.number)


class JsonType(FieldType):
    """Any JSON value, which is stored but not indexed."""

    name = "json"
    description = "a JSON value"
    column_type = "string"
    is_sortable = can_be_indexed = False
    accepts_objects = True

    def validate_value(self, value: Any) -> JsonText:
        return value if type(value) is JsonText else JsonText(encode_json(value))

    def encode_term(self, value: JsonText) -> str:
        return value.text

    def decode_term(self, term: str) -> JsonText:
        return JsonText(term)

    def normalize_stored_value(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, default=lambda moment: moment.isoformat())

    def is_single_value(self, sequence: Any) -> bool:
        return not (len(sequence) and type(sequence[0]) is JsonText)  # which a list of objects produces


class VectorType(FieldType):
    """One vector for each document. Its term only records that the document has one."""

    name = "vector"
    description = "a list or an array of numbers"
    column_type = "float"
    is_sortable = False
    accepts_objects = True

    def validate_value(self, value: Any) -> Any:  # no Value, since no query, id or facet has a vector
        return PackedVector(convert_vector(value).data)

    def encode_term(self, value: PackedVector) -> str:
        return VECTOR_TERM

    def decode_term(self, term: str) -> str:
        return term

    def encode_terms(self, values: Sequence[PackedVector]) -> list[str]:
        return [VECTOR_TERM] * len(values)

    def is_single_value(self, sequence: Any) -> bool:
        return True


FIELD_TYPES: dict[str, FieldType] = {
    field_type.name: field_type
    for field_type in (
        *(TextType(), KeywordType(), IntegerType(), FloatType(), DateType(), BooleanType()),
        *(GeoPointType(), JsonType(), VectorType()),
    )
}
FieldTypeName: Any = Literal[*FIELD_TYPES]  # the annotation of `type` in a configuration


def get_field_type(name: str) -> FieldType:
    return FIELD_TYPES[name]


def format_as_string(value: Any) -> Any:
    """Format `value`, or each of its items, as in a query, for a text or keyword field."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return [format_as_string(item) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    return str(value).lower() if isinstance(value, bool) else str(value)


def validate_scalar(name: str, value: object) -> object:
    """Accept a value of any field type, since a query is created before its field's type is known."""
    if isinstance(value, _BUILT_IN_SCALAR_TYPES) or any(
        field_type.custom_value_type and isinstance(value, field_type.custom_value_type)
        for field_type in FIELD_TYPES.values()
    ):
        return value
    raise make_argument_error(name, "a string, a number, a date or a boolean", value)


def _format_keys(keys: UInt64Array) -> list[str]:
    return keys.astype(">u8").tobytes().hex(" ", 8).split()


def parse_keys(terms: Sequence[str]) -> UInt64Array:
    return np.frombuffer(bytes.fromhex("".join(terms)), ">u8").astype(np.uint64)
