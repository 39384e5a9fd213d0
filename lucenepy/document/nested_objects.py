"""Conversion between documents with nested objects and their dotted fields.

A document's *shape* is its structure without the values of its fields. An object is an object, a list of
objects is a list, and null is null. A stored unknown value is a string from `encode_json`. A field's value
is an integer:

- WHOLE_VALUE if the field is a vector, or occurs once, outside any list of objects;
- otherwise `start << 32 | count + 1` for a list of its values, or `start << 32` for one of them.
"""

from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import Any

import numpy as np

from lucenepy.config.mappings import describe_unknown_name
from lucenepy.document.field_inference import infer_value_settings, is_geo_object
from lucenepy.document.json_values import JsonText, decode_json, encode_json, validate_key
from lucenepy.document.schema import Field, Schema
from lucenepy.errors import ArgumentError, LimitError, LucenepyError
from lucenepy.util.validation import describe_value

type ValueConverter = Callable[[str, Any], Any]

MAX_OBJECT_DEPTH = 20
WHOLE_VALUE = -1
_OMITTED: Any = object()


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def contains_objects(value: Any) -> bool:
    """Return whether `value` is a mapping, or a list with a mapping."""
    return isinstance(value, Mapping) or (
        is_sequence(value) and any(isinstance(item, Mapping) for item in value)
    )


def is_object_path(schema: Schema, path: str) -> bool:
    """Return whether a mapping at `path` contains fields, rather than being the value of a field."""
    if field := schema.fields.get(path):
        return path in schema.object_paths and not field.type.accepts_objects
    field = schema.find_field(path)
    return path in schema.object_paths or not (field and field.type.accepts_objects)


class FlattenedDocument:
    """A document as dotted fields. The values are not validated.

    Attributes:
        values: The value, or list of values, of each field.
        shape: The shape, or None if `values` has the same keys as the document.
        shape_size: The approximate size of the shape, in characters.
        new_fields: For each field that the schema lacks, its dynamic pattern or else its inferred settings.
    """

    def __init__(self, schema: Schema, document: Mapping[str, Any]) -> None:
        self.values: dict[str, Any] = {}
        self.new_fields: dict[str, str | dict[str, Any]] = {}
        self.shape_size = 0
        self._schema = schema
        self._object_paths: set[str] = set()
        self._needs_shape = False
        self._whole_values: dict[str, tuple[dict[str, Any], str]] = {}  # where the shape has WHOLE_VALUE
        shape = self._visit_object(document, "", 0, is_in_list=False)
        for path in self._object_paths.intersection(self.values):
            raise ArgumentError(f"{path!r} has both objects and other values")
        if schema.unknown_fields == "infer":
            self._infer_fields()
        self.shape = shape if self._needs_shape else None

    def _visit_object(
        self, members: Mapping[str, Any], prefix: str, depth: int, is_in_list: bool
    ) -> dict[str, Any]:
        if depth > MAX_OBJECT_DEPTH:
            raise LimitError(f"its objects are nested more than {MAX_OBJECT_DEPTH} deep, which is the limit")
        shape: dict[str, Any] = {}
        for raw_key, value in members.items():
            key = validate_key(raw_key)
            node = self._visit_value(prefix + key, value, depth, None if is_in_list else (shape, key))
            if node is not _OMITTED and (depth or node is not None):
                shape[key] = node
                self.shape_size += len(key) + (len(node) if type(node) is str else 4)
        return shape

    def _visit_value(self, path: str, value: Any, depth: int, slot: tuple[dict[str, Any], str] | None) -> Any:
        """Return the shape of `value`. `slot` is its object and key in the shape, or None inside a list."""
        schema = self._schema
        field = schema.find_field(path)
        is_vector = field and field.vector and path not in schema.object_paths  # so its items are not scanned
        if (
            not is_vector
            and contains_objects(value)
            and is_object_path(schema, path)
            and self._may_contain_fields(path, value)
        ):
            return self._visit_objects(path, value, depth, is_in_list=slot is None)
        is_empty = value is None or (is_sequence(value) and not len(value))
        if path in schema.fields or (not is_empty and (field or schema.unknown_fields == "infer")):
            if field and field.pattern:
                self.new_fields[path] = field.pattern
            return None if value is None else self._add_value(path, field, value, slot)
        if is_empty and (field or path in schema.object_paths or schema.unknown_fields == "infer"):
            self._needs_shape |= value is not None
            return None if value is None else []
        return self._visit_unknown_value(path, value)

    def _may_contain_fields(self, path: str, value: Any) -> bool:
        schema = self._schema
        if path in schema.object_paths:
            return True
        if schema.unknown_fields == "infer":
            items = [value] if isinstance(value, Mapping) else value
            return all(item is None or isinstance(item, Mapping) for item in items) and not all(
                map(is_geo_object, items)
            )
        return bool(schema.dynamic_fields)

    def _visit_objects(self, path: str, value: Any, depth: int, is_in_list: bool) -> Any:
        value_count = len(self.values)
        self._needs_shape = True
        self._object_paths.add(path)
        shape: Any
        if isinstance(value, Mapping):
            shape = self._visit_object(value, f"{path}.", depth + 1, is_in_list)
        elif all(item is None or isinstance(item, Mapping) for item in value):
            shape = [
                None if item is None else self._visit_object(item, f"{path}.", depth + 1, True)
                for item in value
            ]
        elif path in self._schema.object_paths:
            raise ArgumentError(f"{path!r} has both objects and other values")
        else:
            return self._visit_unknown_value(path, value)
        is_unknown = path not in self._schema.object_paths and len(self.values) == value_count
        if (
            is_unknown
            and self._schema.unknown_fields == "ignore"
            and not any(name.startswith(f"{path}.") for name in self.new_fields)
        ):
            return _OMITTED
        return shape

    def _visit_unknown_value(self, path: str, value: Any) -> Any:
        schema = self._schema
        if schema.unknown_fields == "ignore":
            return _OMITTED
        if schema.unknown_fields == "store":
            self._needs_shape = True
            try:
                return None if value is None else encode_json(value)
            except LucenepyError as error:
                raise ArgumentError(f"the unknown field {path!r} cannot be stored: {error}") from None
        if path in schema.object_paths:
            raise ArgumentError(f"{path!r} takes an object or a list of objects, not {describe_value(value)}")
        raise ArgumentError(describe_unknown_name("field", path, schema.fields))

    def _add_value(
        self, path: str, field: Field | None, value: Any, slot: tuple[dict[str, Any], str] | None
    ) -> Any:
        if field and (field.vector or not field.type.can_be_indexed):
            value = field.validate_value(value)  # so that an array is not taken for several values
        if (slot or (field and field.vector)) and path not in self.values:
            self.values[path] = value
            if slot:
                self._whole_values[path] = slot
            reference = WHOLE_VALUE
        else:
            if field and field.vector:
                raise ArgumentError(f"field {path!r} takes one vector for each document, not several")
            if path in self._whole_values:  # the document has the field under two spellings
                shape, key = self._whole_values.pop(path)
                first_reference = self._append_values(path, field, self.values.pop(path))
                if key in shape:
                    shape[key] = first_reference
            reference = self._append_values(path, field, value)
        return reference if field is None or field.stored else _OMITTED

    def _append_values(self, path: str, field: Field | None, value: Any) -> int:
        values = self.values.setdefault(path, [])
        start = len(values)
        if type(value) is JsonText or not is_sequence(value) or (field and field.type.is_single_value(value)):
            values.append(value)
            return start << 32
        values.extend(value)
        return start << 32 | len(value) + 1

    def _infer_fields(self) -> None:
        for path, value in self.values.items():
            if path not in self._schema.fields and path not in self.new_fields:
                self.new_fields[path] = infer_value_settings(value if is_sequence(value) else [value])


def rebuild_document(
    shape: Mapping[str, Any],
    keys: Collection[str],
    flat_fields: Mapping[str, Any],
    convert: ValueConverter | None = None,
) -> dict[str, Any]:
    """Return the `keys` of a document. Each value passes through `convert`, whose None omits it."""
    get_values = cache(flat_fields.get)  # each lookup decodes all values of the field

    def rebuild_node(path: str, node: Any) -> Any:
        match node:
            case None:
                return None
            case dict():
                return rebuild_members(f"{path}.", node, node)
            case list():
                return [rebuild_node(path, item) for item in node]
            case str():
                value = decode_json(node)
            case _ if (value := get_values(path)) is None:  # a field that is not stored
                return _OMITTED
            case _ if node != WHOLE_VALUE:
                start, count = divmod(node, 1 << 32)
                value = value[start : start + count - 1] if count else value[start]
        value = convert(path, value) if convert else value
        return _OMITTED if value is None else value

    def rebuild_members(prefix: str, members: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
        values = {name: rebuild_node(prefix + name, members[name]) for name in names}
        return {name: value for name, value in values.items() if value is not _OMITTED}

    return rebuild_members("", shape, keys)
