"""The `collation` setting of a field, and the check that its keys are still valid."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import convert_value, read_mapping
from lucenepy.document.collation import Collation
from lucenepy.document.schema import Field, Schema

COLLATION_SETTINGS = {setting.name: setting.type for setting in dataclasses.fields(Collation)}


def read_collation(field: Field, entry: object, location: ConfigLocation) -> Field:
    """Return `field` with the collation `entry`, which is a locale or a mapping of settings."""
    if entry is None:
        return field
    if not (field.type.has_string_terms and field.indexed):
        raise location.make_error("only an indexed keyword or text field has a collation")
    if entry is False:  # as YAML reads the locale `no`
        raise location.make_error("expected a locale or a mapping; write Norwegian as 'no', in quotes")
    settings = read_mapping(
        {"locale": entry} if isinstance(entry, str) else entry, COLLATION_SETTINGS, location
    )
    collation = Collation(
        **{
            name: convert_value(value, COLLATION_SETTINGS[name], location / name)
            for name, value in settings.items()
        }
    )
    try:
        version = collation.read_version()
    except ValueError as error:
        raise location.make_error(str(error)) from None
    return dataclasses.replace(field, collation=collation, collation_version=version)


def serialize_collation(collation: Collation) -> dict[str, Any]:
    return {name: value for name, value in dataclasses.asdict(collation).items() if value is not None}


def list_collation_versions(schema: Schema) -> dict[str, str]:
    """Return the version of each field's collator, by field name."""
    return {name: field.collation_version for name, field in schema.fields.items() if field.collation}


def describe_collation_change(schema: Schema, stored_versions: Mapping[str, str]) -> str | None:
    """Describe the first field whose keys were computed by another version of its collator, if any."""
    for name, version in list_collation_versions(schema).items():
        if (stored_version := stored_versions.get(name)) != version:
            return f"the collator of the field {name!r} had version {stored_version}, and now has {version}"
    return None
