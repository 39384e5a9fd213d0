"""Validation of documents against the schema."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from lucenepy.analysis.annotated_text import AnnotatedText
from lucenepy.document.field_types import format_as_string
from lucenepy.document.geo import GeoPoint
from lucenepy.document.json_values import decode_json, encode_json
from lucenepy.document.nested_objects import WHOLE_VALUE, FlattenedDocument, is_sequence
from lucenepy.document.schema import CURRENT_TIME, Field, Schema
from lucenepy.document.stored_document import EXTRAS_KEY, measure_string
from lucenepy.errors import ArgumentError, DocumentError, LimitError
from lucenepy.storage.writing.token_encoding import MAX_TERM_BYTES, validate_and_escape_term
from lucenepy.util.validation import describe_value

type Document = dict[str, Any]

MAX_DOCUMENT_CHARACTERS = 500_000_000
COPIES_KEY = "\0"  # in a validated document, the values that `copy_to` adds, by target
_INT64_LIMIT = 2**63
_VALUE_OVERHEAD = 16  # the size of a value, in addition to its characters


class MissingFieldsError(Exception):
    """A document needs fields that the schema allows it to add. `fields` is as in `FlattenedDocument`."""

    def __init__(self, fields: Mapping[str, str | dict[str, Any]]) -> None:
        self.fields = fields


class DocumentValidator:
    """Validates documents and copies them, so that the caller may modify the originals afterwards."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._safe_lengths = {name: _get_safe_length(field) for name, field in schema.fields.items()}
        self._native_types: dict[str, Any] = {
            name: field.type.native_type for name, field in schema.fields.items()
        }
        self._fields_with_defaults = [field for field in schema.fields.values() if field.default is not None]
        self._derives_values = bool(self._fields_with_defaults or schema.copy_sources or schema.embedders)

    def validate_document(
        self, document: Mapping[str, Any], flattened: FlattenedDocument | None = None
    ) -> tuple[Document, object, int]:
        """Return a copy of `document`, its id, and its approximate size in characters.

        The copy has built-in types only, except for the AnnotatedText values of text fields. It omits
        fields whose value is None, and has dotted fields instead of nested objects. `flattened` is set
        if `document` is the result of that conversion.

        Raises:
            MissingFieldsError: The schema must be extended first.
        """
        try:
            items = document.items()
        except AttributeError:
            raise ArgumentError(
                f"a document must be a mapping from field names to values, not a {type(document).__name__}"
            ) from None
        validated: Document = {}
        size = 0
        safe_lengths = self._safe_lengths
        for name, value in items:
            if type(value) is str and len(value) <= safe_lengths.get(name, -1):
                if "\0" in value or not value.isascii():
                    _validate_characters(name, value)
                validated[name] = value
                size += len(value)
            elif type(value) is self._native_types.get(name) and -_INT64_LIMIT < value < _INT64_LIMIT:
                validated[name] = value
            elif (field := self._schema.fields.get(name)) is None or (
                not flattened and name in self._schema.object_paths
            ):
                flattened = FlattenedDocument(self._schema, document)
                if flattened.new_fields:
                    raise MissingFieldsError(flattened.new_fields)
                return self.validate_document(flattened.values, flattened)
            elif type(value) is AnnotatedText and field.type.is_tokenized:
                _validate_characters(name, value)
                validated[name] = value
                size += _measure_value(name, value)
            elif is_sequence(value) and not field.type.is_single_value(value):
                validated[name] = values = [_validate_value(field, item) for item in value]
                size += sum(_measure_value(name, item) for item in values) + _VALUE_OVERHEAD * len(values)
            elif value is not None:
                validated[name] = value = _validate_value(field, value)
                size += _measure_value(name, value) or _VALUE_OVERHEAD
        if flattened and flattened.shape is not None:
            validated[EXTRAS_KEY] = {"shape": flattened.shape}
            size += flattened.shape_size
        if self._derives_values:
            size += self._add_derived_values(validated)
        if size > MAX_DOCUMENT_CHARACTERS:
            raise LimitError(f"it has {size:,} characters, and the limit is {MAX_DOCUMENT_CHARACTERS:,}")
        if (id_field := self._schema.id_field) is None:
            return validated, None, size
        id_value = validated.get(id_field)
        if id_value is None or type(id_value) is list:
            raise ArgumentError(
                f"id_field {id_field!r} must have exactly one value, got {describe_value(id_value)}"
            )
        return validated, id_value, size

    def _add_derived_values(self, validated: Document) -> int:
        """Add the default values and the copies to `validated`, and return their size."""
        extras, size = validated.get(EXTRAS_KEY, {}), 0
        derived_names = []
        for field in self._fields_with_defaults:
            if field.name not in validated:
                is_current_time = field.default == CURRENT_TIME and field.type.name == "date"
                default: Any = datetime.now(UTC) if is_current_time else field.default
                is_list = type(default) is list and not field.type.is_single_value(default)
                values = [_validate_value(field, item) for item in (default if is_list else [default])]
                validated[field.name] = values if is_list else values[0]
                size += sum(map(measure_string, values))
                if not field.stored:
                    derived_names.append(field.name)
                elif "shape" in extras:
                    extras["shape"][field.name] = WHOLE_VALUE
        for name, embedder in self._schema.embedders.items():
            if name in validated:  # it could be of another model, or of an earlier version of the text
                raise ArgumentError(
                    f"field {name!r} is computed from {embedder.source!r}, so it takes no value"
                )
            size += 4 * (embedder.dimensions or 0)
        for name, sources in self._schema.copy_sources.items():
            target = self._schema.fields[name]
            if copies := [item for source in sources for item in _copy_values(validated, source, target)]:
                validated.setdefault(COPIES_KEY, {})[name] = copies
                size += sum(map(measure_string, copies)) + _VALUE_OVERHEAD * len(copies)
                if not (target.stored or name in validated):
                    derived_names.append(name)
        if derived_names:
            validated[EXTRAS_KEY] = extras | {"derived": derived_names}
        return size


def _copy_values(validated: Document, source: Field, target: Field) -> list[Any]:
    if (value := validated.get(source.name)) is None:
        return []
    values = value if type(value) is list else [value]
    if source.type is target.type or (source.type.has_string_terms and target.type.is_tokenized):
        return values
    try:
        return [
            _validate_value(target, item)
            for item in (format_as_string(values) if target.type.has_string_terms else values)
        ]
    except (ArgumentError, LimitError) as error:
        raise ArgumentError(f"copy_to of field {source.name!r}: {error}") from None


def make_document_error(
    schema: Schema, document: Any, input_number: int | None, cause: object
) -> DocumentError:
    """Return an error that identifies `document` by its id, or by its content if it has none.

    `input_number` is its 1-based index in the input of `add_all`, if known.
    """
    suffix = "" if input_number is None else f" (number {input_number})"
    content = dict(document) if isinstance(document, Mapping) else document
    if isinstance(content, dict):
        content = {name: value for name, value in content.items() if name not in (EXTRAS_KEY, COPIES_KEY)}
    id_value = content.get(schema.id_field) if isinstance(content, dict) else None
    description = describe_value(content if id_value is None else id_value)
    error = DocumentError(f"document {description}{suffix} is rejected: {cause}")
    error.id = id_value
    return error


def _get_safe_length(field: Field) -> int:
    """Return the length up to which a string cannot exceed a size limit of `field`, or -1."""
    if field.type.is_tokenized or (field.type.has_string_terms and not field.indexed):
        return MAX_DOCUMENT_CHARACTERS
    return MAX_TERM_BYTES // 4 if field.type.has_string_terms else -1


def _validate_value(field: Field, value: Any) -> Any:
    validated = field.validate_value(value)
    if type(validated) is GeoPoint and not isinstance(value, tuple):
        return decode_json(encode_json(value))  # a copy in the form that was given
    if isinstance(validated, str):
        _validate_characters(field.name, validated)
        if isinstance(value, AnnotatedText) and field.type.is_tokenized:
            return value
        is_ignored = field.ignore_above is not None and len(validated) > field.ignore_above
        if field.indexed and not (field.type.is_tokenized or is_ignored):
            try:
                validate_and_escape_term(validated)
            except LimitError as error:
                raise LimitError(f"field {field.name!r}: {error}") from None
    return str.__str__(value) if field.type.stores_input_string and isinstance(value, str) else validated


def _measure_value(field_name: str, value: Any) -> int:
    try:
        return measure_string(value)
    except TypeError:
        raise ArgumentError(
            f"field {field_name!r} has a lone surrogate in the name or a label of an annotation"
        ) from None


def _validate_characters(field_name: str, text: str) -> None:
    if "\0" in text:
        raise ArgumentError(f"field {field_name!r} has a NUL character at offset {text.index('\0')}")
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError as error:
        raise ArgumentError(f"field {field_name!r} has a lone surrogate at offset {error.start}") from None
