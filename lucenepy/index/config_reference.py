"""The component reference and the JSON Schema of configurations, generated from the registry."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any, TypeAliasType

from lucenepy.analysis.presets import list_preset_names
from lucenepy.config.annotations import expand_alias, get_alias
from lucenepy.config.parameters import (
    Parameter,
    Range,
    describe_type,
    get_mapping_types,
    get_member_type,
    get_options,
    get_tuple_types,
    is_string_type,
    parse_annotation,
)
from lucenepy.document.field_types import FieldTypeName
from lucenepy.document.schema import UnknownFields
from lucenepy.document.vectors import VectorSimilarity
from lucenepy.index.collation_config import COLLATION_SETTINGS
from lucenepy.index.config import IgnoreAbove, PositionIncrementGap
from lucenepy.index.vector_config import Dimensions
from lucenepy.registry import Component, registry
from lucenepy.registry.plugins import PROJECT_NAME

type JsonSchema = dict[str, Any]

_HEADINGS = {
    "char_filter": "Char filters",
    "tokenizer": "Tokenizers",
    "filter": "Token filters",
    "annotator": "Annotators",
    "embedder": "Embedders",
    "similarity": "Similarities",
}
_INTRODUCTION = """\
# Components

Every component that a [configuration](analysis.md) can name. Names and parameters are case-insensitive.
[Token filters](token-filters.md) lists the filters by purpose, and [Languages](languages.md) by language.
This page is generated from the components' docstrings.
"""
_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def format_component_reference(*, plugins: bool = True) -> str:
    """Return a Markdown page of the built-in components and, if `plugins` is true, of all others."""
    components = _select_components(plugins)
    contents = ["| kind | components |", "|---|---|"]
    sections = []
    name_counts: Counter[str] = Counter()
    for role, heading in _HEADINGS.items():
        links, entries = [], []
        for component in components:
            if component.role == role:
                # Components of different roles can share a name. GitHub numbers the repeated anchors.
                slug = component.name.lower()
                anchor = f"{slug}-{name_counts[slug]}" if name_counts[slug] else slug
                name_counts[slug] += 1
                links.append(f"[{component.name}](#{anchor})")
                entries.append(format_component_help(component))
        if entries:
            contents.append(f"| {heading} | {', '.join(links)} |")
            sections += [f"## {heading}\n", *entries]
    return "\n".join([_INTRODUCTION, *contents, "", *sections])


def format_component_help(component: Component) -> str:
    """Return the section of the reference for `component`."""
    notes = [f"A {component.kind.replace('_', ' ')}."] if component.role == "filter" else []
    if component.plugin != PROJECT_NAME:
        notes.append(f"From the plugin {component.plugin}.")
    if component.skip_keywords:
        notes.append("Skips keywords.")
    if component.normalizes or component.normalize:
        notes.append("Applies to wildcard and fuzzy queries too.")
    rows = [
        f"| `{parameter.name}` | {describe_type(parameter.annotation)} | {_format_default(parameter)} |"
        for parameter in component.parameters
    ]
    table = ["| parameter | value | default |", "|---|---|---|", *rows] if rows else []
    paragraphs = [f"### {component.name}", component.help, " ".join(notes), "\n".join(table)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def build_configuration_schema(*, plugins: bool = True) -> JsonSchema:
    """Return a JSON Schema for editors that accepts an index configuration or a single chain."""
    components = _select_components(plugins)
    converter = _TypeConverter()
    chain_properties = {
        "char_filters": {"type": "array", "items": _make_reference("char_filter")},
        "tokenizer": _make_reference("tokenizer"),
        "filters": {"type": "array", "items": _make_reference("filter")},
    }
    field_type = converter.convert_annotation(FieldTypeName)
    collation_properties = {
        name: converter.convert_annotation(annotation) for name, annotation in COLLATION_SETTINGS.items()
    }
    field_properties = {
        "type": field_type,
        "stored": converter.convert_annotation(bool),
        "indexed": converter.convert_annotation(bool),
        "norms": converter.convert_annotation(bool),
        "auto_generate_phrase_queries": converter.convert_annotation(bool),
        "copy_to": converter.convert_annotation(list[str]),
        "default": {},
        "ignore_above": converter.convert_annotation(IgnoreAbove),
        "collation": {"anyOf": [{"type": "string"}, _make_object_schema(collation_properties)]},
        "analyzer": _make_reference("analyzer"),
        "search_analyzer": _make_reference("analyzer"),
        "position_increment_gap": converter.convert_annotation(PositionIncrementGap),
        "similarity": {
            "anyOf": [_make_reference("similarity"), converter.convert_annotation(VectorSimilarity)]
        },
        "dimensions": converter.convert_annotation(Dimensions),
        "embedder": _make_reference("embedder"),
        "source": converter.convert_annotation(str),
        "sortable": converter.convert_annotation(bool),
        "annotators": {"type": "array", "items": _make_reference("annotator")},
    }
    fields = _make_mapping_schema({"anyOf": [field_type, _make_object_schema(field_properties)]})
    index_properties = {
        "analyzers": _make_mapping_schema(_make_reference("analyzer")),
        "fields": fields,
        "dynamic_fields": fields,
        "unknown_fields": converter.convert_annotation(UnknownFields),
        "id_field": {"type": ["string", "null"]},
        "default_fields": converter.convert_annotation(list[str] | dict[str, float]),
        "similarity": _make_reference("similarity"),
    }
    analyzer_name = {"type": "string", "examples": list_preset_names()}
    definitions = {
        "analyzer": {"anyOf": [analyzer_name, _make_object_schema(chain_properties, ["tokenizer"])]}
    }
    definitions |= {role: {"anyOf": []} for role in _HEADINGS}
    for component in components:
        definitions[component.role]["anyOf"] += _make_entry_schemas(component, converter)
    if not definitions["embedder"]["anyOf"]:  # none is built in, and an empty anyOf is invalid
        definitions["embedder"]["anyOf"] = [{"type": ["string", "object"]}]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "lucenepy configuration",
        **_make_object_schema(index_properties | chain_properties),
        "definitions": definitions | converter.definitions,
    }


class _TypeConverter:
    """Converts annotations to JSON Schemas. Each recursive alias becomes an entry in `definitions`."""

    def __init__(self) -> None:
        self.definitions: JsonSchema = {}
        self._defined_annotations: list[Any] = []
        self._enclosing_aliases: list[TypeAliasType] = []

    def convert_annotation(self, annotation: Any) -> JsonSchema:
        parameter_type = parse_annotation(annotation, expand_recursive=False)
        schemas = [self._convert_choice(choice) for choice in parameter_type.choices]
        bounds = vars(parameter_type.bounds or Range())
        schema = schemas[0] if len(schemas) == 1 else {"anyOf": schemas}
        return schema | {name: bound for name, bound in bounds.items() if bound is not None}

    def _convert_choice(self, choice: Any) -> JsonSchema:
        if alias := get_alias(choice):
            return self._define_alias(alias, choice)
        if options := get_options(choice):
            return {"enum": list(options)}
        if tuple_types := get_tuple_types(choice):
            items = list(map(self._convert_member, tuple_types))
            return {
                "type": ["array", "string"],
                "items": items,
                "minItems": len(items),
                "maxItems": len(items),
            }
        if member_type := get_member_type(choice):
            return {"type": ["array", "string"], "items": self._convert_member(member_type)}
        if mapping_types := get_mapping_types(choice):
            value_schema = self._convert_member(mapping_types[1])
            return _make_mapping_schema(value_schema) if value_schema else {"type": "object"}
        return {"type": _JSON_TYPES[choice]} if choice in _JSON_TYPES else {}

    def _convert_member(self, annotation: Any) -> JsonSchema:
        # An editor parses an unquoted 007 in a word list as a number, whereas the loader keeps the string.
        return {} if is_string_type(annotation) else self.convert_annotation(annotation)

    def _define_alias(self, alias: TypeAliasType, annotation: Any) -> JsonSchema:
        """Return a reference to the definition of `annotation`, which is `alias` with any type arguments."""
        is_new = annotation not in self._defined_annotations
        if is_new and alias in self._enclosing_aliases:
            return {}  # its type arguments change at each level, which no finite schema expresses
        if is_new:
            self._defined_annotations.append(annotation)
        name = f"{alias.__name__}-{self._defined_annotations.index(annotation)}"
        if is_new:
            self._enclosing_aliases.append(alias)
            self.definitions[name] = self.convert_annotation(expand_alias(annotation))
            self._enclosing_aliases.pop()
        return {"allOf": [_make_reference(name)]}  # draft 7 ignores the siblings of $ref, such as bounds


def _select_components(include_plugins: bool) -> list[Component]:
    components = registry.list_components()
    return [component for component in components if include_plugins or component.plugin == PROJECT_NAME]


def _format_default(parameter: Parameter) -> str:
    if parameter.required:
        return "required"
    if parameter.default is None or parameter.default == ():
        return ""
    return f"`{json.dumps(parameter.default, ensure_ascii=False, default=str)}`".replace("|", "\\|")


def _make_entry_schemas(component: Component, converter: _TypeConverter) -> list[JsonSchema]:
    """Return the schemas of `{name: {parameters}}` and, if no parameter is required, of the name alone."""
    summary = component.help.partition("\n\n")[0].replace("\n", " ")
    properties = {}
    for parameter in component.parameters:
        properties[parameter.name] = converter.convert_annotation(parameter.annotation)
        if isinstance(parameter.default, bool | int | float | str):
            properties[parameter.name]["default"] = parameter.default
    required_names = [parameter.name for parameter in component.parameters if parameter.required]
    arguments = _make_object_schema(properties, required_names) | {"description": summary}
    entry = _make_object_schema({component.name: arguments}, [component.name])
    return [entry] if required_names else [{"const": component.name, "description": summary}, entry]


def _make_object_schema(properties: JsonSchema, required_names: Iterable[str] = ()) -> JsonSchema:
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"required": list(required_names)} if required_names else {})


def _make_mapping_schema(value_schema: JsonSchema) -> JsonSchema:
    return {"type": "object", "additionalProperties": value_schema}


def _make_reference(name: str) -> JsonSchema:
    return {"$ref": f"#/definitions/{name}"}
