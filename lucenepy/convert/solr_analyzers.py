"""Converts the `<analyzer>` elements of a Solr schema."""

import json
import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from lucenepy.config.parameters import fold_name, get_short_name
from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.solr_xml import get_class_name
from lucenepy.convert.source_directory import SourceDirectory
from lucenepy.convert.specs import ComponentSpec
from lucenepy.errors import ConfigError
from lucenepy.registry.component import Role

_ROLES: dict[str, Role] = {"charFilter": "char_filter", "tokenizer": "tokenizer", "filter": "filter"}
# Lucene now requires these parameters, which older schemas omit.
_LEGACY_DEFAULTS = {
    "ngram": {"minGramSize": 1, "maxGramSize": 2},
    "edgengram": {"minGramSize": 1, "maxGramSize": 1},
}
# Parameters that Lucene has removed, with the value that is now the only behavior.
_OBSOLETE_PARAMETERS = {("enablePositionIncrements", "true"), ("side", "front"), ("updateOffsets", "false")}
_REVERSE = ComponentSpec("filter", "reverseString")
_MANAGED_FILTERS = {"managedstop": "stop", "managedsynonym": "synonym", "managedsynonymgraph": "synonymGraph"}


def convert_analyzer(analyzer: Element, name: str, builder: ConfigBuilder) -> None:
    if java_class := get_class_name(analyzer):
        builder.analyzers.add_preset(name, java_class.removesuffix("Analyzer"))
    else:
        specs = _convert_components(analyzer, f"analyzer {name}", builder)
        builder.analyzers.add_chain(name, _upgrade_components(list(specs), f"analyzer {name}", builder))


def _upgrade_components(
    specs: list[ComponentSpec], context: str, builder: ConfigBuilder
) -> Iterator[ComponentSpec]:
    """Replace the constructs of Solr 3 and 4 that now take another tokenizer or several filters."""
    has_thai_filter = any(fold_name(spec.name) == "thaiword" for spec in specs)
    for spec in specs:
        if fold_name(spec.name) == "thaiword":
            builder.omissions.add(
                context, "the tokenizer thai replaces its tokenizer and the filter ThaiWord"
            )
        elif has_thai_filter and spec.role == "tokenizer":
            yield ComponentSpec("tokenizer", "thai")
        elif fold_name(spec.name) == "edgengram" and spec.parameters.get("side") == "back":
            parameters = {key: value for key, value in spec.parameters.items() if key != "side"}
            if spec.role == "tokenizer":
                yield ComponentSpec("tokenizer", "keyword")
            grams = ComponentSpec("filter", spec.name, _LEGACY_DEFAULTS["edgengram"] | parameters)
            yield from (_REVERSE, grams, _REVERSE)
        else:
            yield spec


def _convert_components(analyzer: Element, context: str, builder: ConfigBuilder) -> Iterator[ComponentSpec]:
    for element in analyzer:
        if (role := _ROLES.get(element.tag)) is None:
            if len(element) or element.attrib:
                builder.omissions.add(context, f"the element <{element.tag}> is left out")
            continue
        parameters: dict[str, Any] = dict(
            item for item in element.items() if item not in _OBSOLETE_PARAMETERS
        )
        name = get_short_name(parameters.pop("class", "")) or parameters.pop("name", "")
        if fold_name(name) == "icunormalizer2" and "name" in parameters:  # its name before Lucene 9
            parameters["form"] = parameters.pop("name")
        if role != "filter":
            yield ComponentSpec(role, name, parameters)
        elif filter_name := _MANAGED_FILTERS.get(fold_name(name)):
            try:
                yield _convert_managed_filter(filter_name, parameters.get("managed", ""), builder.directory)
            except ConfigError as error:
                builder.omissions.add(context, f"the filter {name} is left out: {error}")
        else:
            yield ComponentSpec(role, name, _LEGACY_DEFAULTS.get(fold_name(name), {}) | parameters)


def _convert_managed_filter(name: str, resource: str, directory: SourceDirectory) -> ComponentSpec:
    """Return the filter `name` with the list that Solr's REST API stores as JSON beside the schema."""
    file_name = f"_schema_analysis_{'stopwords' if name == 'stop' else 'synonyms'}_{resource}.json"
    text = directory.read_text(file_name)
    try:
        content = json.loads(text)
        parameters = {"ignoreCase": content.get("initArgs", {}).get("ignoreCase", False)}
        if name == "stop":
            return ComponentSpec("filter", name, {"words": list(content["managedList"]), **parameters})
        rules = [
            f"{_escape_synonym(phrase)} => {', '.join(map(_escape_synonym, synonyms))}"
            for phrase, synonyms in content["managedMap"].items()
            if synonyms
        ]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ConfigError(f"{file_name} is not a managed resource: {error!r}") from None
    return ComponentSpec("filter", name, {"synonyms": rules, **parameters})


def _escape_synonym(phrase: str) -> str:
    return re.sub(r"[\\,=#]", r"\\\g<0>", phrase)
