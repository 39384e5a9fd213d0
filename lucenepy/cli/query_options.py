"""Resolves the options that select fields and filters against an index's schema."""

from lucenepy.cli.options import SubfieldName
from lucenepy.errors import QueryError
lazy from lucenepy.corpus.corpus import get_main_field
lazy from lucenepy.document.schema import Schema
lazy from lucenepy.search.search_options import QueryOptions


def build_query_options(
    schema: Schema,
    subfield: SubfieldName | None,
    fields: list[str] | None,
    filters: list[str] | None,
    all_words: bool,
    lenient: bool,
) -> QueryOptions:
    """Return the search options for the values of --in, --field, --filter, --all and --lenient."""
    field_specs = fields or [f"{name}^{boost}" for name, boost in schema.default_fields.items()]
    if subfield:
        boosted_fields = [
            (schema.resolve(name)[0], "".join(boost))
            for name, *boost in (field_spec.partition("^") for field_spec in field_specs)
        ]
        field_specs = [
            f"{field.name}.{subfield}{boost}"
            for field, boost in boosted_fields
            if f"{field.name}.{subfield}" in field.subfields
        ]
        if not field_specs:
            names = " or ".join(repr(field.name) for field, _ in boosted_fields)
            raise QueryError(f"cannot search in {subfield}: the analyzer of {names} marks no dialogue")
    return {
        "default_fields": field_specs,
        "filter": filters or None,
        "default_operator": "AND" if all_words else "OR",
        "lenient": lenient,
    }


def select_field(schema: Schema, field: str | None, subfield: str | None) -> str:
    """Return the name of the field that --field and --in select."""
    name = field or get_main_field(schema)
    return f"{schema.resolve(name)[0].name}.{subfield}" if subfield else name
