"""Converts the field types of a Solr schema, and resolves the properties that fields inherit from them."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.field_builder import UNANALYZED_SORT_MESSAGE, FieldSettings
from lucenepy.convert.similarities import convert_similarity
from lucenepy.convert.solr_analyzers import convert_analyzer
from lucenepy.convert.solr_xml import get_class_name, get_text
from lucenepy.errors import ConfigError

_NUMERIC_CLASS = re.compile(r"(?:Trie|Sortable|BCD)?(Int|Long|Short|Byte|Float|Double|Date)(?:Point)?Field")
_NUMERIC_TYPES = {"Float": "float", "Double": "float", "Date": "date"}
_VALUE_TYPES = {
    **dict.fromkeys(["StrField", "UUIDField", "TextField"], "keyword"),  # a TextField without an analyzer
    **dict.fromkeys(["LatLonPointSpatialField", "LatLonType", "GeoHashField"], "geo_point"),
    "BoolField": "boolean",
}
_POINTS_ONLY = "geo_point", "the type becomes geo_point, which rejects shapes other than points"
_ENUM = "keyword", "the enum becomes a keyword, which sorts alphabetically"
_APPROXIMATE_TYPES = {
    "SpatialRecursivePrefixTreeFieldType": _POINTS_ONLY,
    "RptWithGeometrySpatialField": _POINTS_ONLY,
    "EnumField": _ENUM,
    "EnumFieldType": _ENUM,
    "RankField": ("float", "the type RankField becomes float"),
}
_COMPUTED_CLASSES = "RandomSortField", "ExternalFileField"  # documents have no values for them
_COLLATION_KEYS = {
    "strength": "strength",
    "decomposition": "decomposition",
    "alternate": "alternate",
    "caseLevel": "case_level",
    "caseFirst": "case_first",
    "numeric": "numeric",
    "variableTop": "variable_top",
}
# Settings of text fields that affect results, each with the only value that lucenepy supports.
_FIXED_SETTINGS = {
    "enableGraphQueries": "true",
    "synonymQueryStyle": "as_same_term",
    "omitPositions": "false",
    "omitTermFreqAndPositions": "false",
}


class FieldType(NamedTuple):
    """A converted `<fieldType>`. `settings` is None if its fields are left out."""

    settings: FieldSettings | None
    properties: Mapping[str, str]  # its attributes, and the defaults of the schema version
    difference: str = ""  # the omission to report for each of its fields
    similarity: object = None


def convert_field_type(
    element: Element, query_name: str, version: float, builder: ConfigBuilder
) -> FieldType:
    """Convert `element`, and add its analyzers. A separate query analyzer is named `query_name`."""
    field_type = _convert_type_class(element, query_name, version, builder)
    if (similarity := element.find("similarity")) is None:
        return field_type
    context = f"fieldType {element.get('name')}"
    return field_type._replace(similarity=convert_similarity_element(similarity, context, builder))


def _convert_type_class(
    element: Element, query_name: str, version: float, builder: ConfigBuilder
) -> FieldType:
    java_class = get_class_name(element)
    is_text = element.find("analyzer") is not None
    is_sortable_text = java_class == "SortableTextField"
    has_doc_values = is_sortable_text or (version >= 1.7 and not is_text and java_class != "TextField")
    defaults = {
        "autoGeneratePhraseQueries": version < 1.4,
        "useDocValuesAsStored": version >= 1.6 and not is_sortable_text and "Collation" not in java_class,
        "docValues": has_doc_values,
    }
    properties = {key: str(value) for key, value in defaults.items()} | element.attrib
    if is_text:
        return _convert_text_type(element, query_name, properties, builder)
    if numeric := _NUMERIC_CLASS.fullmatch(java_class):
        return FieldType({"type": _NUMERIC_TYPES.get(numeric[1], "integer")}, properties)
    if java_class in _VALUE_TYPES:
        return FieldType({"type": _VALUE_TYPES[java_class]}, properties)
    if java_class in _APPROXIMATE_TYPES:
        type_name, difference = _APPROXIMATE_TYPES[java_class]
        return FieldType({"type": type_name}, properties, difference)
    if java_class in ("ICUCollationField", "CollationField"):
        return _convert_collation_type(element, properties, builder)
    if java_class.endswith("DenseVectorField"):
        similarity = element.get("similarityFunction", "euclidean").lower()
        settings = {"type": "vector", "dimensions": parse_integer(element.get("vectorDimension", ""))}
        return FieldType(settings | {"similarity": similarity}, properties)
    if java_class in _COMPUTED_CLASSES:
        return FieldType(None, properties, f"left out; the type {java_class} has no equivalent")
    if java_class == "BinaryField":
        return FieldType({"type": "json"}, properties)
    difference = f"the type {java_class} has no equivalent, so values are stored and indexing is left out"
    return FieldType({"type": "json"}, properties, difference)


def resolve_field(field: Element, field_type: FieldType, builder: ConfigBuilder) -> FieldSettings | None:
    """Return the settings of a `<field>` or `<dynamicField>`, or None if it is left out."""
    context, properties = f"field {field.get('name')}", {**field_type.properties, **field.attrib}

    def get_flag(key: str, default: bool = False) -> bool:
        return properties.get(key, str(default)).strip().lower() == "true"

    if field_type.difference:
        builder.omissions.add(context, field_type.difference)
    if field_type.settings is None or field_type.settings["type"] == "json":
        return field_type.settings
    settings = dict(field_type.settings)
    has_doc_values = get_flag("docValues") and settings["type"] != "vector"
    if not (get_flag("stored", True) or (has_doc_values and get_flag("useDocValuesAsStored"))):
        settings["stored"] = False
    if not (get_flag("indexed", True) or has_doc_values or settings["type"] == "vector"):
        settings["indexed"] = False
        settings = {key: value for key, value in settings.items() if key not in ("sortable", "collation")}
    if settings["type"] == "text":
        settings |= {"similarity": field_type.similarity} if field_type.similarity else {}
        settings |= {"norms": False} if get_flag("omitNorms") else {}
        settings |= {"auto_generate_phrase_queries": True} if get_flag("autoGeneratePhraseQueries") else {}
        for key, supported_value in _FIXED_SETTINGS.items():
            if properties.get(key, supported_value).lower() != supported_value:
                builder.omissions.add(context, f"the setting {key} is left out")
    if (default := field.get("default")) is not None:
        is_new_uuid = default == "NEW" and properties.get("class", "").endswith("UUIDField")
        if is_new_uuid or (settings["type"] == "date" and default.startswith("NOW") and default != "NOW"):
            builder.omissions.add(context, f"the default {default} is left out; it must be a constant or NOW")
        else:
            settings["default"] = default
    return settings


def convert_similarity_element(element: Element, context: str, builder: ConfigBuilder) -> object | None:
    name = get_class_name(element).removesuffix("Factory").removesuffix("Similarity")
    parameters = {child.get("name", ""): get_text(child) for child in element}
    if name == "LMJelinekMercer":
        parameters.setdefault("lambda", "0.7")
    return convert_similarity(name, parameters, context, builder.omissions)


def parse_integer(text: str) -> int | str:
    """Return `text` as an integer if it is one. Otherwise the field's validation reports it."""
    return int(text) if text.isascii() and text.isdecimal() and len(text) < 20 else text


def _convert_text_type(
    element: Element, query_name: str, properties: Mapping[str, str], builder: ConfigBuilder
) -> FieldType:
    name = element.get("name", "")
    analyzers: dict[str, Element] = {}
    for analyzer in element.findall("analyzer"):
        if analyzers.setdefault(purpose := analyzer.get("type", "index"), analyzer) is not analyzer:
            builder.omissions.add(
                f"fieldType {name}", f"its second {purpose} analyzer is left out, as in Solr"
            )
    if "multiterm" in analyzers:
        builder.omissions.add(
            f"fieldType {name}", "its multiterm analyzer is left out; wildcards use the query analyzer"
        )
    index_analyzer = analyzers.get("index", analyzers.get("query", next(iter(analyzers.values()))))
    convert_analyzer(index_analyzer, name, builder)
    settings: FieldSettings = {"type": "text", "analyzer": name}
    if analyzers.get("query", index_analyzer) is not index_analyzer:
        convert_analyzer(analyzers["query"], query_name, builder)
        settings["search_analyzer"] = query_name
    if (gap := parse_integer(element.get("positionIncrementGap", "0"))) != 100:
        settings["position_increment_gap"] = gap
    if get_class_name(element) == "SortableTextField":
        return FieldType(settings | {"sortable": True}, properties)
    if builder.analyzers.is_normalizer(name):
        return FieldType(settings | {"sortable": True}, properties, UNANALYZED_SORT_MESSAGE)
    return FieldType(settings, properties)


def _convert_collation_type(
    element: Element, properties: Mapping[str, str], builder: ConfigBuilder
) -> FieldType:
    locale = "_".join(filter(None, map(element.get, ["locale", "language", "country", "variant"])))
    collation: dict[str, Any] = {"locale": locale}
    collation |= {
        key: element.attrib[name] for name, key in _COLLATION_KEYS.items() if name in element.attrib
    }
    if collation.get("decomposition") == "full":
        collation["decomposition"] = "canonical"
    if rules_name := element.get("custom"):
        try:
            collation["rules"] = "\n".join(builder.directory.read_lines(rules_name))
        except ConfigError as error:
            builder.omissions.add(f"fieldType {element.get('name')}", f"its rules are left out: {error}")
    is_jdk = get_class_name(element) == "CollationField"
    difference = "the JDK's collator is replaced by ICU's, whose order can differ" if is_jdk else ""
    return FieldType({"type": "keyword", "collation": collation}, properties, difference)
