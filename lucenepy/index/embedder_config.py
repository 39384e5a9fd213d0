"""The settings `embedder` and `source` of a vector field, and the record of its model in the manifest."""

from collections.abc import Mapping
from typing import Any

from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import convert_value, describe_unknown_name
from lucenepy.document.embedders import FieldEmbedder
from lucenepy.document.schema import Schema
from lucenepy.registry import configure_component


def read_embedder(
    settings: dict[str, Any], dimensions: int, location: ConfigLocation
) -> FieldEmbedder | None:
    """Return the embedder that a field's `settings` name, without loading its model."""
    entry, source = settings.get("embedder"), settings.get("source")
    if entry is None and source is None:
        return None
    if entry is None:
        raise (location / "source").make_error("a field with 'source' requires an 'embedder'")
    if source is None:
        raise (location / "embedder").make_error(
            "an embedder requires 'source', the field whose text it embeds"
        )
    component = configure_component("embedder", entry, location / "embedder")
    return FieldEmbedder(component, convert_value(source, str, location / "source"), dimensions)


def validate_embedder_sources(schema: Schema, location: ConfigLocation) -> None:
    for name, embedder in schema.embedders.items():
        source_location = location / "fields" / name / "source"
        if (source := schema.fields.get(embedder.source)) is None:
            raise source_location.make_error(describe_unknown_name("field", embedder.source, schema.fields))
        if not source.type.has_string_terms:
            raise source_location.make_error(
                f"the source must be a text or keyword field, but {source.name!r} has type {source.type}"
            )
    for pattern, field in schema.dynamic_fields.items():
        if field.vector and field.vector.embedder:
            raise (location / "dynamic_fields" / pattern / "embedder").make_error(
                "a dynamic field cannot have an embedder"
            )


def describe_models(schema: Schema) -> dict[str, dict[str, Any]]:
    """Return the manifest's record of each field's embedder. This loads the models of new fields."""
    return {
        name: embedder.component.info._asdict() | {"fingerprint": embedder.require_fingerprint()}
        for name, embedder in schema.embedders.items()
    }


def assign_fingerprints(schema: Schema, records: Mapping[str, dict[str, Any]]) -> None:
    """Make each embedder accept only the model in `records`, or any model if its field has no record."""
    for name, embedder in schema.embedders.items():
        embedder.fingerprint = records[name]["fingerprint"] if name in records else None
