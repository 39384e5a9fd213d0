"""Data frame columns for hits and concordances."""

from collections.abc import Iterable, Sequence
from typing import Any

from lucenepy.config.mappings import describe_unknown_name
from lucenepy.display.frames import Column, Columns, ColumnType
from lucenepy.document.schema import Field, Schema
from lucenepy.errors import ArgumentError
from lucenepy.search.views.protocols import SupportsHit
from lucenepy.util.validation import validate_list, validate_string

# The items of a ConcordanceLine after `id`, in order.
_CONCORDANCE_COLUMN_TYPES: dict[str, ColumnType] = {
    "field": "string",
    "start": "integer",
    "end": "integer",
    "left": "string",
    "match": "string",
    "right": "string",
    "spoken": "boolean",
}


def build_hit_columns(
    schema: Schema, hits: Sequence[SupportsHit], fields: Iterable[str] | None, snippet_field: str | None
) -> Columns:
    stored_fields = {name: field for name, field in schema.fields.items() if field.stored}
    names = stored_fields if fields is None else validate_stored_fields(schema, "fields", fields)
    # `hit.fields` is cached, whereas `hit.id` would read the stored document again.
    ids = [hit.id if schema.id_field is None else hit.fields[schema.id_field] for hit in hits]
    columns = {
        _make_unique_name("score", schema): Column("float", [hit.score for hit in hits]),
        schema.id_field or _make_unique_name("id", schema): _build_id_column(schema, ids),
    }
    flat_fields = [hit.fields.get_flat_fields() for hit in hits]
    for name in names:
        if name != schema.id_field:
            columns[name] = _build_field_column(
                stored_fields[name], [fields.get(name) for fields in flat_fields]
            )
    if snippet_field is not None:
        schema.resolve(snippet_field)  # rejects an unknown field even if there are no hits
        passages = [_select_best_passage(hit, snippet_field) for hit in hits]
        columns[_make_unique_name("snippet", schema)] = Column("string", passages)
    return columns


def validate_stored_fields(schema: Schema, parameter: str, names: Iterable[str]) -> list[str]:
    """Return the distinct `names`, each of which must be a stored field."""
    names = [validate_string(f"each name in {parameter}", name) for name in validate_list(parameter, names)]
    for name in names:
        if name not in schema.fields:
            stored_names = [field.name for field in schema.fields.values() if field.stored]
            raise ArgumentError(describe_unknown_name("field", name, stored_names))
        if not schema.fields[name].stored:
            raise ArgumentError(f"field {name!r} is not stored")
    return list(dict.fromkeys(names))


def build_concordance_columns(
    schema: Schema, names: Sequence[str], display_fields: Sequence[str], records: Iterable[Sequence[Any]]
) -> Columns:
    """`names` are those of a line's items, of `display_fields` and of annotations, in that order."""
    values: dict[str, list[Any]] = {name: [] for name in names}
    for record in records:
        for column_values, value in zip(values.values(), record, strict=True):
            column_values.append(value)
    columns = {name: Column(_CONCORDANCE_COLUMN_TYPES.get(name, "string"), values[name]) for name in names}
    columns["id"] = _build_id_column(schema, values["id"])
    for name, field_name in zip(names[1 + len(_CONCORDANCE_COLUMN_TYPES) :], display_fields, strict=False):
        columns[name] = _build_field_column(schema.fields[field_name], values[name])
    return columns


def _make_unique_name(name: str, schema: Schema) -> str:
    """Prefix `name` with underscores until it differs from every field name."""
    while name in schema.fields:
        name = "_" + name
    return name


def _build_id_column(schema: Schema, ids: Sequence[Any]) -> Column:
    if schema.id_field is None:
        return Column("integer", ids)
    return _build_field_column(schema.fields[schema.id_field], ids)


def _build_field_column(field: Field, values: Sequence[Any]) -> Column:
    normalize_value = field.type.normalize_stored_value

    def normalize_to_list(value: Any) -> list[Any]:
        return list(map(normalize_value, value if type(value) is list else [value]))

    is_multi_valued = field.type.can_be_indexed and list in map(type, values)  # a JSON array is one value
    normalize = normalize_to_list if is_multi_valued else normalize_value
    normalized_values = [None if value is None else normalize(value) for value in values]
    return Column(field.type.column_type, normalized_values, is_multi_valued)


def _select_best_passage(hit: SupportsHit, field: str) -> str | None:
    return next(map(str, hit.snippets(field, limit=1)), None)
