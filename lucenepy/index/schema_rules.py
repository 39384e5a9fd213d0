"""The rules of a configuration that involve several fields, and the validation of default values."""

import json
from collections.abc import Iterable, Mapping
from datetime import date
from typing import Any

from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import convert_value, describe_unknown_name
from lucenepy.document.field_types import format_as_string
from lucenepy.document.schema import CURRENT_TIME, Field, Schema
from lucenepy.errors import ArgumentError


def validate_field_names(fields: Mapping[str, Field], location: ConfigLocation) -> None:
    for name in fields:
        parent_name, _, subfield_name = name.rpartition(".")
        if name.startswith("-"):
            raise (location / name).make_error("a field name cannot start with '-', which reverses a sort")
        for hidden_field in fields[name].hidden_fields:
            if hidden_field.name in fields:
                raise (location / hidden_field.name).make_error(
                    f"the name is reserved for the values of the sortable field {name!r}"
                )
        if parent_name in fields and name in fields[parent_name].subfields:
            raise (location / name).make_error(
                f"the name conflicts with the {subfield_name} subfield of the field {parent_name!r}"
            )


def validate_copy_targets(schema: Schema, sources: Iterable[Field], location: ConfigLocation) -> None:
    for source in sources:
        for name in source.copy_to:
            if cause := _describe_invalid_target(schema, source, name):
                raise (location / source.name / "copy_to").make_error(cause)


def _describe_invalid_target(schema: Schema, source: Field, name: str) -> str | None:
    targets = schema.fields
    if source.pattern and "*" in name:
        if source.pattern.count("*") != 1 or name.count("*") != 1:
            return f"both {source.pattern!r} and its target {name!r} must have exactly one '*'"
        targets = schema.dynamic_fields
    if (target := targets.get(name)) is None:
        return describe_unknown_name("field", name, targets)
    if name == schema.id_field or not target.indexed:
        return f"the target {name!r} must be indexed, and cannot be the id_field"
    if name == source.name:
        return "a field cannot be copied to itself"
    if target.vector:
        return f"the target {name!r} is a vector field, which takes no copies"
    is_convertible = source.type.has_string_terms or target.type.has_string_terms
    is_convertible |= (source.type.name, target.type.name) == ("integer", "float")
    if target.type is not source.type and (source.type.accepts_objects or not is_convertible):
        return f"a value of type {source.type} cannot be copied to {name!r}, whose type is {target.type}"
    return None


def read_default_value(field: Field, value: Any, location: ConfigLocation) -> Any:
    """Validate the `default` of `field`, and return it in a form that JSON can represent."""
    if field.type.name == "date" and isinstance(value, str) and value == CURRENT_TIME:
        return value

    def read_item(item: Any) -> Any:
        if field.type.has_string_terms:
            return convert_value(item, str, location)
        validated = field.validate_value(item)
        if field.type.accepts_objects:
            return str(validated) if isinstance(item, tuple) and field.indexed else item
        return format_as_string(item) if isinstance(validated, date) else validated

    try:
        is_list = isinstance(value, list | tuple) and not field.type.is_single_value(value)
        return json.loads(json.dumps(list(map(read_item, value)) if is_list else read_item(value)))
    except (ArgumentError, TypeError) as error:
        raise location.make_error(str(error)) from None
