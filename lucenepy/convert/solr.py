"""Converts a Solr schema."""

import os
from pathlib import Path
from xml.etree.ElementTree import Element

from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.conversion import Conversion
from lucenepy.convert.default_fields import convert_default_fields
from lucenepy.convert.solr_config import read_query_parameters
from lucenepy.convert.solr_copy_fields import convert_copy_fields
from lucenepy.convert.solr_types import (
    FieldType,
    convert_field_type,
    convert_similarity_element,
    resolve_field,
)
from lucenepy.convert.solr_xml import SchemaReader, get_class_name, get_text
from lucenepy.errors import ConfigError

_INTERNAL_FIELDS = {"_version_", "_root_", "_nest_path_", "_nest_parent_"}
_LATEST_VERSION = 1.7


def convert_solr(path: str | os.PathLike[str]) -> Conversion:
    """Convert the field types and fields of a Solr schema.

    Args:
        path: A schema.xml or managed-schema file, or a file with only `<fieldType>` elements. Word lists,
            entities, XIncludes and solrconfig.xml are read from its directory.

    Returns:
        The configuration and its omissions.

    Raises:
        ConfigError: If the file is unreadable, too large or not a Solr schema.
    """
    builder = ConfigBuilder(Path(path).parent)
    schema = SchemaReader(Path(path), builder.directory, builder.omissions).read_schema()
    type_elements = [element for element in schema.iter() if element.tag.lower() == "fieldtype"]
    if not type_elements:
        causes = "".join(f"; {line}" for line in builder.omissions.format_lines())
        raise ConfigError(f"{path} has no <fieldType> element, so it is not a Solr schema{causes}")
    field_types = _convert_field_types(type_elements, _read_version(schema, path), builder)
    field_elements = [element for element in schema.iter() if element.tag in ("field", "dynamicField")]
    for element in field_elements:
        _convert_field(element, field_types, builder)
    for name, field_type in field_types.items() if not field_elements else ():
        if field_type.difference:
            builder.omissions.add(f"fieldType {name}", field_type.difference)
    unique_key = get_text(schema.find(".//uniqueKey"))
    if unique_key and unique_key not in builder.fields.definitions:
        builder.omissions.add(f"uniqueKey {unique_key}", "no <field> defines it, so it becomes a keyword")
    if unique_key or "id" in builder.fields.definitions:  # without a uniqueKey, id is not unique
        builder.fields.set_id_field(unique_key or None)
    convert_copy_fields(list(schema.iter("copyField")), builder)
    if field_elements:
        _convert_query_defaults(schema, unique_key, builder)
    _convert_default_similarity(schema, field_types, builder)
    return builder.build_conversion()


def _read_version(schema: Element, path: str | os.PathLike[str]) -> float:
    """Return the schema version. Solr's default is 1.0, but a fragment of a schema is taken as current."""
    try:
        return float(schema.get("version", 1.0)) if schema.tag == "schema" else _LATEST_VERSION
    except ValueError:
        raise ConfigError(
            f"{path}: the version must be a number, not {schema.get('version')!r:.80}"
        ) from None


def _convert_field_types(
    elements: list[Element], version: float, builder: ConfigBuilder
) -> dict[str, FieldType]:
    used_names = {element.get("name") for element in elements}
    field_types = {}
    for element in elements:
        name = element.get("name", "")
        if not (name and name.isprintable()):
            builder.omissions.add(f"fieldType {name}", "left out, because its name is empty or unprintable")
            continue
        query_name = f"{name}_query"
        while query_name in used_names:
            query_name += "_"
        used_names.add(query_name)
        field_types[name] = convert_field_type(element, query_name, version, builder)
    return field_types


def _convert_field(element: Element, field_types: dict[str, FieldType], builder: ConfigBuilder) -> None:
    name, type_name = element.get("name", ""), element.get("type", "")
    if name in _INTERNAL_FIELDS:
        return
    if type_name not in field_types:
        builder.omissions.add(f"field {name}", f"left out, because its type {type_name} is undefined")
    elif (settings := resolve_field(element, field_types[type_name], builder)) is None:
        return
    elif name == "*" and settings.get("indexed") is settings.get("stored") is False:
        builder.settings["unknown_fields"] = "ignore"
    else:
        builder.fields.add_field(name, settings)


def _convert_query_defaults(schema: Element, unique_key: str, builder: ConfigBuilder) -> None:
    parameters = read_query_parameters(builder)
    if parameters.get("qf") and parameters.get("defType") in ("dismax", "edismax"):
        convert_default_fields(parameters["qf"].split(), "qf", builder)
    elif parameters.get("df", unique_key) != unique_key:  # the id is a placeholder, where clients send qf
        convert_default_fields(parameters["df"].split(), "df", builder)
    else:
        default_field = get_text(schema.find("defaultSearchField"))
        convert_default_fields(default_field.split(), "defaultSearchField", builder)
    operators = [
        ("solrQueryParser", parser.get("defaultOperator")) for parser in schema.iter("solrQueryParser")
    ]
    for setting, operator in *operators, ("q.op", parameters.get("q.op")):
        if operator not in (None, "OR"):
            builder.omissions.add(f"{setting} {operator}", "left out; pass the operator when searching")


def _convert_default_similarity(
    schema: Element, field_types: dict[str, FieldType], builder: ConfigBuilder
) -> None:
    if (element := schema.find("similarity")) is None:
        return
    if get_class_name(element) == "SchemaSimilarityFactory":
        field_type = field_types.get(get_text(element.find("*[@name='defaultSimFromFieldType']")))
        entry = field_type and field_type.similarity
    else:
        entry = convert_similarity_element(element, "schema", builder)
    if entry:
        builder.settings["similarity"] = entry
