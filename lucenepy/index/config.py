"""Loading and validation of an index configuration, from YAML, a mapping or a preset name."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.annotating import read_annotators
from lucenepy.analysis.presets import find_preset_path, list_preset_names
from lucenepy.config.location import ConfigLocation
from lucenepy.config.mappings import convert_value, describe_unknown_name, read_mapping
from lucenepy.config.parameters import Range
from lucenepy.config.yaml_loader import load_yaml
from lucenepy.document.field_types import FieldTypeName, get_field_type
from lucenepy.document.schema import Field, Schema, UnknownFields
from lucenepy.errors import ArgumentError, QueryError
from lucenepy.index.collation_config import read_collation, serialize_collation
from lucenepy.index.embedder_config import describe_models, validate_embedder_sources
from lucenepy.index.schema_rules import read_default_value, validate_copy_targets, validate_field_names
from lucenepy.index.vector_config import VECTOR_FIELD_KEYS, read_vector_settings, serialize_vector_settings
from lucenepy.registry import configure_component
from lucenepy.similarity.base import Similarity
from lucenepy.similarity.config import build_similarity
from lucenepy.similarity.per_field import PerFieldSimilarityWrapper

MAX_FIELDS = 1000

type ConfigSource = Mapping[str, Any] | str | os.PathLike[str]
type PositionIncrementGap = Annotated[int, Range(0, 1_000_000)]
type IgnoreAbove = Annotated[int, Range(0, 2**31 - 1)]
type _Boost = Annotated[float, Range(0, 1e9)]

_TOP_LEVEL_KEYS = [
    "analyzers",
    "fields",
    "id_field",
    "default_fields",
    "similarity",
    "dynamic_fields",
    "unknown_fields",
]
_TEXT_FIELD_KEYS = [
    "analyzer",
    "search_analyzer",
    "position_increment_gap",
    "similarity",
    "sortable",
    "auto_generate_phrase_queries",
    "annotators",
]
_FIELD_KEYS = [
    "type",
    "stored",
    "indexed",
    "norms",
    "copy_to",
    "default",
    "ignore_above",
    "collation",
    *_TEXT_FIELD_KEYS,
    *VECTOR_FIELD_KEYS,
]


@dataclass(frozen=True)
class Config:
    """A validated configuration. `data` is its JSON-serializable form, with presets and files inlined."""

    schema: Schema
    analyzers: Mapping[str, Analyzer]
    data: dict[str, Any]


def load_config(source: ConfigSource | Config) -> Config:
    """Load a YAML file or a mapping. A preset name or a single chain is applied to the default fields."""
    if isinstance(source, Config):
        return source
    data: object = source
    location = ConfigLocation()
    if isinstance(source, str) and find_preset_path(source):
        data = _create_default_config(source)
    elif isinstance(source, str | os.PathLike):
        if isinstance(source, str) and not Path(source).suffix and not os.path.isfile(source):
            cause = describe_unknown_name("preset", source, list_preset_names())
            raise location.make_error(f"there is no such file, and {cause}")
        data, location = load_yaml(source)
    if isinstance(data, Mapping) and "tokenizer" in data:
        data = _create_default_config(Analyzer.from_config(data, location))
    return _read_config(read_mapping(data, _TOP_LEVEL_KEYS, location), location)


def _create_default_config(analyzer: str | Analyzer) -> dict[str, Any]:
    text_fields = {
        name: {"type": "text", "analyzer": analyzer, "sortable": name != "body"}
        for name in ("title", "author", "body")
    }
    return {
        "fields": {"id": {"type": "keyword"}, **text_fields},
        "id_field": "id",
        "default_fields": ["body"],
    }


class _AnalyzerTable:
    """The analyzers under the `analyzers` key, and the presets and inline chains that fields use."""

    def __init__(self, definitions: object, location: ConfigLocation) -> None:
        chains = _validate_definitions({} if definitions is None else definitions, "analyzer", location)
        self.by_name = {name: _build_analyzer(chain, location / name) for name, chain in chains.items()}

    def resolve_analyzer(self, entry: object, location: ConfigLocation) -> Analyzer:
        """Return the analyzer for a field's `entry`. An inline chain is added under its key path."""
        if isinstance(entry, str):
            if entry not in self.by_name and not find_preset_path(entry):
                valid_names = [*self.by_name, *list_preset_names()]
                raise location.make_error(describe_unknown_name("analyzer", entry, valid_names))
            name = entry
        elif any(entry is analyzer for analyzer in self.by_name.values()):
            return _build_analyzer(entry, location)
        else:
            name = ".".join(map(str, location.keys))
        if name not in self.by_name:
            self.by_name[name] = _build_analyzer(entry, location)
        return self.by_name[name]

    def get_name(self, analyzer: Analyzer | None) -> str:
        return next(name for name, candidate in self.by_name.items() if candidate is analyzer)


def _build_analyzer(chain: Any, location: ConfigLocation) -> Analyzer:
    return chain if isinstance(chain, Analyzer) else Analyzer.from_config(chain, location)


def _read_config(sections: dict[str, Any], location: ConfigLocation) -> Config:
    analyzers = _AnalyzerTable(sections.get("analyzers"), location / "analyzers")
    unknown_fields = convert_value(
        sections.get("unknown_fields") or "reject", UnknownFields, location / "unknown_fields"
    )
    can_grow = unknown_fields == "infer" or bool(sections.get("dynamic_fields"))
    if "fields" not in sections and can_grow:
        sections = {"fields": {"id": "keyword"}} | sections
    elif "fields" not in sections and len(analyzers.by_name) <= 1:
        sections = _create_default_config(next(iter(analyzers.by_name), "dialogue")) | sections
    fields, field_similarities = _read_fields(sections.get("fields") or {}, analyzers, location / "fields")
    templates, template_data = _read_dynamic_fields(
        sections.get("dynamic_fields"), analyzers, location / "dynamic_fields"
    )
    similarity_entry = _read_similarity(sections.get("similarity") or "bm25", location / "similarity")
    id_field = _read_id_field(sections, fields, location / "id_field")
    default_fields = _read_default_fields(sections.get("default_fields"), fields, location / "default_fields")
    has_growing_default_fields = can_grow and sections.get("default_fields") is None
    similarity = _combine_similarities(similarity_entry, field_similarities, location)
    schema = Schema(
        fields, id_field, default_fields, similarity, templates, unknown_fields, has_growing_default_fields
    )
    _validate_schema(schema, location)
    validate_copy_targets(schema, templates.values(), location / "dynamic_fields")

    data = {
        "analyzers": {name: analyzer.config for name, analyzer in analyzers.by_name.items()},
        "fields": {
            name: _serialize_field(field, analyzers, field_similarities.get(name))
            for name, field in fields.items()
        },
        "id_field": id_field,
        "default_fields": None if has_growing_default_fields else default_fields,
        "similarity": similarity_entry,
    }
    # Keys with their default values are omitted, so that older stored configurations serialize unchanged.
    data |= {"dynamic_fields": template_data} if template_data else {}
    data |= {"unknown_fields": unknown_fields} if unknown_fields != "reject" else {}
    return Config(schema, analyzers.by_name, data)


def extend_config(config: Config, raw_fields: object) -> Config:
    """Return `config` with the fields of `raw_fields`. An existing field must be defined as it already is."""
    root, schema = ConfigLocation(), config.schema
    analyzers, location = _AnalyzerTable(config.analyzers, root), root / "fields"
    fields, fields_data = dict(schema.fields), dict(config.data["fields"])
    new_fields, new_similarities = _read_fields(raw_fields, analyzers, location)
    for name, field in new_fields.items():
        field_data = _serialize_field(field, analyzers, new_similarities.get(name))
        if fields_data.setdefault(name, field_data) != field_data:
            raise (location / name).make_error(
                f"the field exists with other settings, which only reindex can change: {fields_data[name]}"
            )
        fields.setdefault(name, replace(field, number=len(fields)))
    if len(fields) == len(schema.fields):
        return config
    if len(fields) > MAX_FIELDS:
        raise location.make_error(
            f"adding {', '.join(new_fields):.200} would exceed the limit of {MAX_FIELDS:,} fields"
        )
    schema = replace(schema, fields=fields)
    if schema.has_growing_default_fields:
        schema = replace(schema, default_fields=list_default_fields(fields))
    if new_similarities:
        entries = {
            name: entry["similarity"]
            for name, entry in fields_data.items()
            if "similarity" in entry and not fields[name].vector
        }
        schema = replace(schema, similarity=_combine_similarities(config.data["similarity"], entries, root))
    _validate_schema(schema, root)
    describe_models(schema)  # a model that cannot be loaded must fail now, and not the commit
    chains = {
        name: config.data["analyzers"].get(name) or analyzer.config
        for name, analyzer in analyzers.by_name.items()
    }
    return Config(schema, analyzers.by_name, config.data | {"analyzers": chains, "fields": fields_data})


def _combine_similarities(
    entry: Any, entries_by_field: dict[str, Any], location: ConfigLocation
) -> Similarity:
    try:
        return (
            PerFieldSimilarityWrapper(entry, entries_by_field)
            if entries_by_field
            else build_similarity(entry)
        )
    except ArgumentError as error:
        raise (location / "fields").make_error(str(error)) from None


def _validate_schema(schema: Schema, location: ConfigLocation) -> None:
    validate_field_names(schema.fields, location / "fields")
    validate_copy_targets(schema, schema.fields.values(), location / "fields")
    validate_embedder_sources(schema, location)
    if schema.id_field and schema.fields[schema.id_field].default is not None:
        raise (location / "fields" / schema.id_field / "default").make_error(
            "the id_field cannot have a default"
        )
    if schema.id_field and schema.fields[schema.id_field].ignore_above is not None:
        raise (location / "fields" / schema.id_field / "ignore_above").make_error(
            "the id_field cannot have ignore_above"
        )
    for key, field_names in (
        ("default_fields", schema.default_fields),
        ("similarity", schema.similarity.list_configured_fields()),
    ):
        try:
            for name in field_names:
                schema.resolve(name)
        except QueryError as error:
            raise (location / key).make_error(str(error)) from None


def _read_dynamic_fields(
    raw_fields: object, analyzers: _AnalyzerTable, location: ConfigLocation
) -> tuple[dict[str, Field], dict[str, Any]]:
    """Return the definition of each pattern, and its serialized form."""
    if raw_fields is None or raw_fields == {}:
        return {}, {}
    fields, similarities = _read_fields(raw_fields, analyzers, location)
    for pattern, field in fields.items():
        if "*" not in pattern:
            raise (location / pattern).make_error("a pattern needs a '*'; define a single field under fields")
        if field.default is not None:
            raise (location / pattern / "default").make_error("a dynamic field cannot have a default")
    return (
        {pattern: replace(field, number=-1, pattern=pattern) for pattern, field in fields.items()},
        {
            pattern: _serialize_field(field, analyzers, similarities.get(pattern))
            for pattern, field in fields.items()
        },
    )


def _validate_definitions(value: object, category: str, location: ConfigLocation) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise location.make_error(
            f"expected a mapping from {category} names to definitions, not {value!r:.80}"
        )
    for name in value:
        if not (isinstance(name, str) and name and name.isprintable()):
            raise location.make_error(
                f"{category} names must be non-empty printable strings, not {name!r:.80}"
            )
    return value


def _read_fields(
    raw_fields: object, analyzers: _AnalyzerTable, location: ConfigLocation
) -> tuple[dict[str, Field], dict[str, Any]]:
    """Return the fields, and the similarity entries of those that have one."""
    entries = _validate_definitions(raw_fields, "field", location)
    if not 0 < len(entries) <= MAX_FIELDS:
        raise location.make_error(f"an index must have from 1 to {MAX_FIELDS:,} fields, not {len(entries)}")
    fields, similarities = {}, {}
    for number, (name, entry) in enumerate(entries.items()):
        settings = read_mapping(
            {"type": entry} if isinstance(entry, str) else entry, _FIELD_KEYS, location / name
        )
        field = _read_field(name, number, settings, analyzers, location / name)
        fields[name] = _read_document_settings(field, settings, location / name)
        if settings.get("similarity") is not None and not field.vector:
            similarities[name] = _read_similarity(settings["similarity"], location / name / "similarity")
    return fields, similarities


def _read_field(
    name: str, number: int, settings: dict[str, Any], analyzers: _AnalyzerTable, location: ConfigLocation
) -> Field:
    if "type" not in settings and "analyzer" not in settings:
        raise location.make_error("a field requires a type, such as text or keyword")
    field_type = get_field_type(convert_value(settings.get("type", "text"), FieldTypeName, location / "type"))
    is_stored_by_default = settings.get("embedder") is None
    stored = convert_value(settings.get("stored", is_stored_by_default), bool, location / "stored")
    if field_type.name == "vector":
        return Field(name, number, field_type, stored, vector=read_vector_settings(settings, location))
    for key in VECTOR_FIELD_KEYS:
        if key in settings:
            raise (location / key).make_error(f"only a vector field has {key!r}; this type is {field_type}")
    if not field_type.is_tokenized:
        for key in _TEXT_FIELD_KEYS:
            if key in settings:
                raise (location / key).make_error(f"only a text field has {key!r}; this type is {field_type}")
        return Field(name, number, field_type, stored)
    analyzer = analyzers.resolve_analyzer(settings.get("analyzer", "standard"), location / "analyzer")
    search_analyzer = analyzer
    if settings.get("search_analyzer") is not None:
        search_analyzer = analyzers.resolve_analyzer(
            settings["search_analyzer"], location / "search_analyzer"
        )
    gap = settings.get("position_increment_gap", Field.position_increment_gap)
    gap = convert_value(gap, PositionIncrementGap, location / "position_increment_gap")
    sortable = convert_value(settings.get("sortable", False), bool, location / "sortable")
    annotators = read_annotators(settings.get("annotators"), location / "annotators")
    field = Field(name, number, field_type, stored, analyzer, search_analyzer, gap, sortable, annotators)
    key = "auto_generate_phrase_queries"
    return replace(field, **{key: convert_value(settings.get(key, False), bool, location / key)})


def _read_document_settings(field: Field, settings: dict[str, Any], location: ConfigLocation) -> Field:
    """Return `field` with `indexed`, `norms`, `copy_to`, `collation`, `ignore_above` and `default`."""
    indexed = convert_value(settings.get("indexed", field.type.can_be_indexed), bool, location / "indexed")
    if indexed and not field.type.can_be_indexed:
        raise (location / "indexed").make_error(f"a {field.type} field cannot be indexed")
    if not (indexed or field.stored):
        raise location.make_error(
            "a field must be stored or indexed; `unknown_fields: ignore` discards values"
        )
    if field.sortable and not indexed:
        raise (location / "sortable").make_error("a field that is not indexed cannot be sortable")
    if "norms" in settings and not field.type.is_tokenized:
        raise (location / "norms").make_error(f"only a text field has 'norms'; this type is {field.type}")
    targets = settings.get("copy_to") or []
    targets = (
        [targets] if isinstance(targets, str) else convert_value(targets, list[str], location / "copy_to")
    )
    norms = convert_value(settings.get("norms", True), bool, location / "norms")
    field = replace(field, indexed=indexed, norms=norms, copy_to=tuple(dict.fromkeys(targets)))
    field = read_collation(field, settings.get("collation"), location / "collation")
    if (limit := settings.get("ignore_above")) is not None:
        if field.type.name != "keyword":
            raise (location / "ignore_above").make_error(
                f"only a keyword field has 'ignore_above'; this type is {field.type}"
            )
        field = replace(field, ignore_above=convert_value(limit, IgnoreAbove, location / "ignore_above"))
    if settings.get("default") is None:
        return field
    return replace(field, default=read_default_value(field, settings["default"], location / "default"))


def _serialize_field(field: Field, analyzers: _AnalyzerTable, similarity_entry: object) -> dict[str, Any]:
    data: dict[str, Any] = {"type": field.type.name, "stored": field.stored}
    if field.type.is_tokenized:
        data["analyzer"] = analyzers.get_name(field.analyzer)
        data["search_analyzer"] = analyzers.get_name(field.search_analyzer)
        data["position_increment_gap"] = field.position_increment_gap
    if field.sortable:  # omitted otherwise, so that older stored configurations serialize unchanged
        data["sortable"] = True
    if field.auto_generate_phrase_queries:
        data["auto_generate_phrase_queries"] = True
    if field.vector:
        data |= serialize_vector_settings(field.vector)
    if field.annotators:
        data["annotators"] = [annotator.config for annotator in field.annotators]
    data |= {} if field.indexed == field.type.can_be_indexed else {"indexed": False}
    data |= {"collation": serialize_collation(field.collation)} if field.collation else {}
    data |= {} if field.norms else {"norms": False}
    data |= {"copy_to": list(field.copy_to)} if field.copy_to else {}
    data |= {} if field.ignore_above is None else {"ignore_above": field.ignore_above}
    data |= {} if field.default is None else {"default": field.default}
    return data | {"similarity": similarity_entry} if similarity_entry else data


def _read_similarity(entry: object, location: ConfigLocation) -> str | dict[str, Any]:
    """Validate a similarity `entry` by building it, and return its serialized form."""
    serialized_entry = configure_component("similarity", entry, location).config
    build_similarity(serialized_entry, location)
    return serialized_entry


def _read_id_field(
    sections: dict[str, Any], fields: Mapping[str, Field], location: ConfigLocation
) -> str | None:
    """Return the name of the id field. It defaults to "id" if that field is a valid id field."""
    if "id_field" not in sections:
        return "id" if "id" in fields and _is_valid_id_field(fields["id"]) else None
    if sections["id_field"] is None:
        return None
    name: str = convert_value(sections["id_field"], str, location)
    if name not in fields:
        raise location.make_error(describe_unknown_name("field", name, fields))
    if not _is_valid_id_field(fields[name]):
        raise location.make_error(f"the id field {name!r} must be a stored keyword or integer field")
    return name


def _is_valid_id_field(field: Field) -> bool:
    return field.type.can_be_id and field.stored and field.indexed


def list_default_fields(fields: Mapping[str, Field]) -> dict[str, float]:
    """Return the boosts of the fields that are searched if a configuration has no `default_fields`."""
    names = [name for name, field in fields.items() if field.indexed and not field.type.accepts_objects]
    return dict.fromkeys([name for name in names if fields[name].type.is_tokenized] or names, 1.0)


def _read_default_fields(
    raw_value: object, fields: Mapping[str, Field], location: ConfigLocation
) -> dict[str, float]:
    """Read a list of names, each with an optional `^boost`, or a mapping from names to boosts."""
    if raw_value is None:
        return list_default_fields(fields)
    if not isinstance(raw_value, Mapping):
        raw_value = dict(
            entry.rsplit("^", 1) if "^" in entry and entry not in fields else (entry, 1)
            for entry in convert_value(raw_value, list[str], location)
        )
    if not raw_value:
        raise location.make_error("expected at least one field; omit the key to use every text field")
    return {
        str(name): convert_value(boost, _Boost, location / str(name)) for name, boost in raw_value.items()
    }
