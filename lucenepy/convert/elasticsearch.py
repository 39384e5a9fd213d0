"""Converts the analysis settings and the mappings of Elasticsearch or OpenSearch."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lucenepy.config.location import ConfigLocation
from lucenepy.config.yaml_loader import MAX_DEPTH, MAX_YAML_BYTES, load_yaml, read_text
from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.conversion import Conversion
from lucenepy.convert.default_fields import convert_default_fields
from lucenepy.convert.elasticsearch_analyzers import convert_analysis
from lucenepy.convert.elasticsearch_components import parse_string_list, require_mapping
from lucenepy.convert.elasticsearch_mappings import MappingConverter
from lucenepy.errors import ConfigError

_REQUEST_LINE = re.compile(r"\A\s*(?:PUT|POST) [^\n{]*")
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*"?)|(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_SECTION_NAMES = {
    *("analysis", "mappings", "similarity", "properties", "analyzer", "normalizer"),
    *("char_filter", "tokenizer", "filter", "_meta", "runtime"),
}


def convert_elasticsearch(source: Mapping[str, Any] | str | os.PathLike[str]) -> Conversion:
    """Convert the analysis settings and the mappings of an Elasticsearch or OpenSearch index.

    Args:
        source: A mapping, or the path of a JSON or YAML file, with an index definition, its settings or only
            their `analysis` section. Word lists are read from the file's directory, or the current one.

    Returns:
        The configuration and its omissions.

    Raises:
        ConfigError: If `source` is unreadable or malformed, defines several indexes, or has neither analysis
            settings nor mappings.
    """
    definition = source if isinstance(source, Mapping) else _load_definition(Path(source))
    builder = ConfigBuilder(Path() if isinstance(source, Mapping) else Path(source).parent)
    analysis, mappings = _find_section(definition, "analysis"), _find_section(definition, "mappings")
    if not analysis and isinstance(definition, Mapping) and {"analyzer", "normalizer"} & definition.keys():
        analysis = definition
    if not mappings and isinstance(definition, Mapping) and "properties" in definition:
        mappings = definition
    if not analysis and not mappings:
        source_name = "the mapping" if isinstance(source, Mapping) else source
        raise ConfigError(f"{source_name} has neither Elasticsearch's analysis settings nor its mappings")
    normalizer_names = convert_analysis(analysis, builder)
    converter = MappingConverter(builder, normalizer_names, _find_section(definition, "similarity"))
    converter.convert_mappings(mappings)
    default_fields = parse_string_list(_find_section(definition, "query").get("default_field"))
    if mappings and default_fields != ["*"]:
        convert_default_fields(default_fields, "default_field", builder)
    return builder.build_conversion()


def _load_definition(path: Path) -> object:
    """Read YAML, or JSON as Elasticsearch's console accepts it: with comments and a request line."""
    text = _STRING_OR_COMMENT.sub(r"\1", read_text(path, ConfigLocation(), MAX_YAML_BYTES))
    text = _REQUEST_LINE.sub("", text)
    if not text.lstrip().startswith("{"):
        return load_yaml(path)[0]
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid JSON: {error}") from None


def _find_section(settings: object, name: str, depth: int = 0) -> Mapping[str, Any]:
    """Return the section `name`, which may be nested, or flattened to keys such as index.analysis.x.y."""
    if not isinstance(settings, Mapping) or depth > 4:
        return {}
    unflattened: dict[str, Any] = {}
    for key, value in settings.items():
        key_path = str(key).removeprefix("index.").split(".", 2 if name == "similarity" else MAX_DEPTH)
        if key_path[0] == name:
            parent = unflattened
            for segment in key_path[:-1]:
                parent[segment] = parent = dict(require_mapping(parent.get(segment, {}), segment))
            parent[key_path[-1]] = value
    if unflattened:
        return require_mapping(unflattened[name], name)
    nested_values = (value for key, value in settings.items() if key not in _SECTION_NAMES)
    matches = [match for value in nested_values if (match := _find_section(value, name, depth + 1))]
    if matches[1:] and depth == 0:
        raise ConfigError(f"{name} is defined {len(matches)} times; convert one index at a time")
    return matches[0] if matches else {}
