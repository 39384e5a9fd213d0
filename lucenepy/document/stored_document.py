"""The encoding of a document's stored fields.

The short fields form one JSON object. Large texts are stored separately and referenced by index, so
reading a title does not decompress the body. A value that JSON cannot represent is a tagged object with
one key: {"long": 0} for a large text, {"date": "1815-12-23"}, {"datetime": "..."}, {"float": "inf"}, or
{"term:<field type>": "<term>"} for any other value. Tags make values readable under a changed schema.

An AnnotatedText is {"annotated": [text, annotations]}. Both parts are inline, or both are large texts. The
annotations are the JSON object {name: [[start, end, label], ...]}.

A value of a `json` field is {"json": text}, with the text of `json_values`, inline or large. A geo point that
was given as a tuple is {"point": [latitude, longitude]}, and as a mapping, {"json": text}.

A vector is {"vector": field name}, which refers to the field's vector segments.

Nested objects are stored as their dotted fields. EXTRAS_KEY, which is no field's name, then has an object
whose "shape" is described in `nested_objects`. Its "derived" lists the fields that are not stored and that
had only copied or default values.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from datetime import date
from typing import Any

import orjson

from lucenepy.analysis.annotated_text import AnnotatedText
from lucenepy.document.field_types import FieldType, get_field_type
from lucenepy.document.geo import GeoPoint
from lucenepy.document.json_values import DECODERS_BY_TAG, JsonText, decode_json, encode_json, tag_scalar
from lucenepy.document.nested_objects import WHOLE_VALUE, ValueConverter, rebuild_document
from lucenepy.document.schema import Schema
from lucenepy.document.vectors import PackedVector
from lucenepy.errors import CorruptIndexError, NotFoundError

MAX_SHORT_FIELD_CHARACTERS = 1000
EXTRAS_KEY = ""

_LARGE_TEXT_TAG = "long"
_ANNOTATED_TEXT_TAG = "annotated"
_TERM_TAG_PREFIX = "term:"
_JSON_TAG = "json"
_POINT_TAG = "point"
_VECTOR_TAG = "vector"
_NO_EXTRAS: dict[str, Any] = {}


def encode_stored_fields(
    schema: Schema, documents: Sequence[dict[str, Any]], columns: Mapping[str, Sequence[Any]]
) -> tuple[list[bytes], dict[int, list[bytes]]]:
    """Return the short fields of each validated document, and the large texts by row, all in UTF-8.

    `columns` contains the values of `documents` by field name, with None for a missing value.
    """
    short_fields = list(map(dict.copy, documents))
    large_texts: defaultdict[int, list[bytes]] = defaultdict(list)
    for name, values in columns.items():
        field = schema.fields[name]
        field_type = field.type
        if not field.stored:
            for document in short_fields:
                document.pop(name, None)
        elif field.vector:
            reference = {_VECTOR_TAG: name}
            for document in short_fields:
                if name in document:
                    document[name] = reference
        elif not field_type.is_json_native and not _are_short_strings(values):
            for row, value in enumerate(values):
                if type(value) is str and len(value) <= MAX_SHORT_FIELD_CHARACTERS:
                    continue
                if type(value) is float and math.isfinite(value):
                    continue
                if isinstance(value, AnnotatedText):
                    short_fields[row][name] = _encode_annotated_text(value, large_texts, row)
                elif type(value) is list:
                    is_large = sum(map(measure_string, value)) > MAX_SHORT_FIELD_CHARACTERS
                    texts = large_texts[row] if is_large else None
                    short_fields[row][name] = [_encode_value(field_type, item, texts) for item in value]
                elif value is not None:
                    texts = large_texts[row] if measure_string(value) > MAX_SHORT_FIELD_CHARACTERS else None
                    short_fields[row][name] = _encode_value(field_type, value, texts)
    return list(map(orjson.dumps, short_fields)), large_texts


def measure_string(value: Any) -> int:
    """Return the length of `value` and of its encoded annotations, or 0 if it is not a string.

    The length of a vector is its size in bytes.

    Raises:
        TypeError: An annotation's name or label has a lone surrogate.
    """
    if isinstance(value, AnnotatedText):
        return len(value) + len(_encode_annotations(value))
    if isinstance(value, (str, PackedVector)):
        return len(value)
    return len(value.text) if type(value) is JsonText else 0


def _encode_annotations(text: AnnotatedText) -> bytes:
    return orjson.dumps({**text.annotations}, option=orjson.OPT_NON_STR_KEYS)  # accepts subclasses of str


def _encode_annotated_text(text: AnnotatedText, large_texts: Mapping[int, list[bytes]], row: int) -> Any:
    """Return the JSON form of a field's only value. If it is large, append to `large_texts[row]`."""
    if len(text) <= MAX_SHORT_FIELD_CHARACTERS:
        annotations = _encode_annotations(text)
        if len(annotations) <= MAX_SHORT_FIELD_CHARACTERS:
            return {_ANNOTATED_TEXT_TAG: (text, orjson.Fragment(annotations))}
    return _encode_string(text, large_texts[row])


def _encode_string(text: str, large_texts: list[bytes] | None) -> Any:
    if large_texts is None:
        if isinstance(text, AnnotatedText):
            return {_ANNOTATED_TEXT_TAG: (text, orjson.Fragment(_encode_annotations(text)))}
        return text
    large_texts.append(text.encode())
    reference = {_LARGE_TEXT_TAG: len(large_texts) - 1}
    if isinstance(text, AnnotatedText):
        large_texts.append(_encode_annotations(text))
        return {_ANNOTATED_TEXT_TAG: (reference, {_LARGE_TEXT_TAG: len(large_texts) - 1})}
    return reference


def _are_short_strings(values: Sequence[Any]) -> bool:
    return set(map(type, values)) == {str} and max(map(len, values)) <= MAX_SHORT_FIELD_CHARACTERS


def _encode_value(field_type: FieldType, value: Any, large_texts: list[bytes] | None) -> Any:
    """Return the JSON form of `value`. A string is appended to `large_texts`, unless that is None."""
    if isinstance(value, str):
        return _encode_string(value, large_texts)
    if isinstance(value, (date, float)):
        return tag_scalar(value)
    if type(value) is JsonText:
        return {_JSON_TAG: _encode_string(value.text, large_texts)}
    if type(value) is GeoPoint:
        return {_POINT_TAG: list(value)}
    if type(value) is dict:
        return {_JSON_TAG: encode_json(value)}
    return {_TERM_TAG_PREFIX + field_type.name: field_type.encode_term(value)}


def _is_large(encoded_value: Any) -> bool:
    if type(encoded_value) is list:
        return any(map(_is_large, encoded_value))
    if type(encoded_value) is not dict:
        return False
    if parts := encoded_value.get(_ANNOTATED_TEXT_TAG):
        return _is_large(parts[0])
    return (
        _LARGE_TEXT_TAG in encoded_value
        or _VECTOR_TAG in encoded_value
        or _is_large(encoded_value.get(_JSON_TAG))
    )


class StoredDocument(Mapping[str, Any]):
    """A read-only mapping from the names of a document's stored fields to their values.

    Vectors and fields of more than 1,000 characters are read from the index on access, which requires it
    to be open. Looking up a field that is unknown, not stored or without a value raises `NotFoundError`.
    A text that was added as an `AnnotatedText` is returned as one. The keys are those that the document had;
    a field in a nested object can also be looked up by its dotted name, such as `seller.name`.
    Pickling produces a `dict`.
    """

    __slots__ = (
        "_encoded_fields",
        "_extras",
        "_large_texts",
        "_load_large_texts",
        "_load_vector",
        "_schema",
        "_shape",
    )

    def __init__(
        self,
        schema: Schema,
        short_fields: str | bytes,
        load_large_texts: Callable[[], list[str]],
        load_vector: Callable[[str], list[float] | None] | None = None,
    ) -> None:
        self._schema = schema
        self._encoded_fields: dict[str, Any] = orjson.loads(short_fields)
        self._extras: dict[str, Any] = self._encoded_fields.pop(EXTRAS_KEY, _NO_EXTRAS)
        self._shape: dict[str, Any] | None = self._extras.get("shape")
        self._load_large_texts = load_large_texts
        self._load_vector = load_vector
        self._large_texts: list[str] | None = None

    def __getitem__(self, name: str) -> Any:
        if self._shape and self._shape.get(name, WHOLE_VALUE) != WHOLE_VALUE:
            return rebuild_document(self._shape, [name], self.get_flat_fields())[name]
        try:
            encoded_value = self._encoded_fields[name]
        except KeyError:
            raise NotFoundError(self._describe_missing_field(name)) from None
        return encoded_value if type(encoded_value) is str else self._decode_value(encoded_value)

    def __contains__(self, name: object) -> bool:
        return name in self._encoded_fields or name in self._get_keys()

    def __iter__(self) -> Iterator[str]:
        return iter(self._get_keys())

    def __len__(self) -> int:
        return len(self._get_keys())

    def __repr__(self) -> str:
        formatted_items = (
            f"{name!r}: {'...' if self._has_large_value(name) else repr(self[name])}" for name in self
        )
        return f"{{{', '.join(formatted_items)}}}"

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def get_short_fields(self) -> dict[str, Any]:
        """Return the fields of at most 1,000 characters, without reading the larger ones from the index."""
        return {name: self[name] for name in self if not self._has_large_value(name)}

    def get_flat_fields(self, *, short_only: bool = False) -> Mapping[str, Any]:
        """Return the values by dotted field name, without any stored unknown keys.

        Args:
            short_only: Omit the fields of more than 1,000 characters.
        """
        flat_document = self
        if self._shape is not None:
            flat_document = StoredDocument(self._schema, "{}", self._get_large_texts, self._load_vector)
            flat_document._encoded_fields = self._encoded_fields
        return flat_document.get_short_fields() if short_only else flat_document

    def is_derived(self, name: str) -> bool:
        """Return whether the unstored field `name` had only copied or default values in this document."""
        return name in self._extras.get("derived", ())

    def convert_values(self, convert: ValueConverter) -> dict[str, Any]:
        """Return a copy with `convert(dotted_name, value)` for each value, omitting it if that is None."""
        if self._shape is None:
            return {name: value for name in self if (value := convert(name, self[name])) is not None}
        return rebuild_document(self._shape, self._shape, self.get_flat_fields(), convert)

    def _get_large_texts(self) -> list[str]:
        if self._large_texts is None:
            self._large_texts = self._load_large_texts()
        return self._large_texts

    def _get_keys(self) -> Collection[str]:
        return self._encoded_fields if self._shape is None else self._shape

    def _has_large_value(self, name: str) -> bool:
        if name in self._encoded_fields:
            return _is_large(self._encoded_fields[name])
        prefix = f"{name}."
        return any(
            _is_large(value) for path, value in self._encoded_fields.items() if path.startswith(prefix)
        )

    def _decode_value(self, encoded_value: Any) -> Any:
        if type(encoded_value) is list:
            return [self._decode_value(item) for item in encoded_value]
        if type(encoded_value) is not dict:
            return encoded_value
        ((tag, content),) = encoded_value.items()
        if tag == _LARGE_TEXT_TAG:
            return self._get_large_texts()[content]
        if tag == _ANNOTATED_TEXT_TAG:
            text, annotations = content
            if type(text) is not str:
                text, annotations = self._decode_value(text), orjson.loads(self._decode_value(annotations))
            return AnnotatedText(text, annotations)
        if tag == _JSON_TAG:
            return decode_json(self._decode_value(content))
        if tag == _POINT_TAG:
            return GeoPoint(*content)
        if tag == _VECTOR_TAG:
            if not (vector := self._load_vector and self._load_vector(content)):
                raise CorruptIndexError(f"the vector of a document is missing from field {content!r}")
            return vector
        if decode := DECODERS_BY_TAG.get(tag):
            return decode(content)
        return get_field_type(tag.removeprefix(_TERM_TAG_PREFIX)).decode_term(content)

    def _describe_missing_field(self, name: str) -> str:
        field = self._schema.fields.get(name)
        if field is None:
            return f"there is no field {name!r}; the fields are {', '.join(self._schema.fields)}"
        if not field.stored:
            return f"field {name!r} is not stored"
        return f"this document has no value in field {name!r}"
