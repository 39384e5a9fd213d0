"""Converts the type and the settings of one field of an Elasticsearch mapping."""

import re
from collections.abc import Mapping
from typing import Any

from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.elasticsearch_analyzers import add_normalizer, convert_analyzer, is_preset
from lucenepy.convert.elasticsearch_components import require_mapping
from lucenepy.convert.field_builder import UNANALYZED_SORT_MESSAGE, FieldSettings
from lucenepy.convert.similarities import convert_similarity

_TYPES = {
    **dict.fromkeys(["text", "string"], "text"),
    **dict.fromkeys(["keyword", "constant_keyword", "wildcard", "icu_collation_keyword"], "keyword"),
    **dict.fromkeys(["long", "integer", "short", "byte"], "integer"),
    **dict.fromkeys(["double", "float", "half_float", "scaled_float"], "float"),
    **dict.fromkeys(["dense_vector", "knn_vector"], "vector"),
    "date": "date",
    "boolean": "boolean",
    "geo_point": "geo_point",
    "binary": "json",
}
_APPROXIMATE_TYPES = {
    "match_only_text": ("text", "frequencies affect scores"),
    "search_as_you_type": ("text", "it has no n-gram subfields"),
    "annotated_text": ("text", "annotations are indexed as text"),
    "semantic_text": ("text", "it is searched by its words"),
    "unsigned_long": ("integer", "values are signed"),
    "date_nanos": ("date", "it has microseconds"),
    "ip": ("keyword", "addresses are compared as strings"),
    "version": ("keyword", "versions are compared as strings"),
    "rank_feature": ("float", "it has no query of its own"),
}
_VECTOR_SIMILARITIES = {
    **dict.fromkeys(["l2_norm", "l2"], "euclidean"),
    **dict.fromkeys(["max_inner_product", "innerproduct"], "maximum_inner_product"),
    "cosinesimil": "cosine",
}
_COLLATION_KEYS = (
    *("rules", "strength", "decomposition", "alternate"),
    *("case_level", "case_first", "numeric", "variable_top"),
)
# These settings affect only speed, size or validation.
_IGNORED_SETTINGS = {
    *("store", "doc_values", "term_vector", "fielddata", "eager_global_ordinals", "meta", "coerce"),
    *("index_phrases", "index_prefixes", "scaling_factor", "method", "time_series_dimension"),
    *("time_series_metric", "norms", "similarity", "include_in_all"),
}
_ISO_DATE_FORMAT = re.compile(
    r"(strict_)?(date(_optional_time|_time|_hour.*|OptionalTime).*|date|year(_month(_day)?)?)"
    r"|(yyyy|uuuu)(-MM(-dd(('T'| )HH:mm.*)?)?)?"
)


class FieldConverter:
    def __init__(
        self, builder: ConfigBuilder, normalizer_names: dict[str, str], similarities: Mapping[str, Any]
    ) -> None:
        self._builder = builder
        self._normalizer_names = normalizer_names
        self._similarities = similarities

    def find_default_similarity(self) -> object | None:
        return self._convert_similarity("default") if "default" in self._similarities else None

    def convert_field(
        self, name: str, field: Mapping[str, Any], is_in_source: bool = True, is_multi_field: bool = False
    ) -> FieldSettings | None:
        """Return the settings of the field `name`, or None if it is left out."""
        context, raw_settings = f"field {name}", dict(field)
        source_type = str(raw_settings.pop("type", "object"))
        index = str(raw_settings.pop("index", True)).lower()
        type_name = self._convert_type(source_type, context, is_multi_field)
        if type_name in (None, "json"):
            return None if type_name is None else {"type": "json"}
        settings: FieldSettings = {"type": "keyword" if index == "not_analyzed" else type_name}
        if settings["type"] == "text":
            settings |= self._convert_text_settings(raw_settings)
        elif type_name == "vector":
            settings |= _convert_vector_settings(source_type, raw_settings)
        elif source_type == "icu_collation_keyword":
            locale = "_".join(
                str(raw_settings.pop(key)) for key in ("language", "country", "variant") if key in field
            )
            collation = {key: raw_settings.pop(key) for key in _COLLATION_KEYS if key in field}
            settings["collation"] = {"locale": locale, **collation}
        elif type_name == "keyword" and (normalizer := raw_settings.pop("normalizer", None)):
            analyzer = self._resolve_normalizer(str(normalizer), context)
            settings = {"type": "text", "analyzer": analyzer, "norms": False, "sortable": True}
            self._builder.omissions.add(context, UNANALYZED_SORT_MESSAGE)
        is_stored = is_in_source or str(field.get("store")).lower() in ("true", "yes")
        if is_multi_field or not is_stored:
            settings["stored"] = False
        has_doc_values = str(field.get("doc_values")).lower() == "true" or "collation" in settings
        if index in ("false", "no") and not (has_doc_values or is_multi_field or type_name == "vector"):
            settings["indexed"] = False
            settings.pop("sortable", None)
        return settings | self._convert_other_settings(raw_settings, source_type, settings["type"], context)

    def _convert_type(self, source_type: str, context: str, is_multi_field: bool) -> str | None:
        if source_type in _TYPES:
            return _TYPES[source_type]
        if source_type in _APPROXIMATE_TYPES:
            type_name, difference = _APPROXIMATE_TYPES[source_type]
            self._builder.omissions.add(context, f"the type {source_type} becomes {type_name}: {difference}")
            return type_name
        if is_multi_field or source_type == "alias":
            self._builder.omissions.add(context, f"left out; the type {source_type} has no equivalent")
            return None
        self._builder.omissions.add(
            context,
            f"the type {source_type} has no equivalent, so values are stored and indexing is left out",
        )
        return "json"

    def _convert_text_settings(self, raw_settings: dict[str, Any]) -> FieldSettings:
        """Return the settings that only text fields have, and remove them from `raw_settings`."""
        configs = self._builder.analyzers.configs
        if "index_analyzer" in raw_settings:
            raw_settings["analyzer"] = raw_settings.pop("index_analyzer")
        if raw_settings.get("analyzer", "default") == "default" and "default_search" in configs:
            raw_settings.setdefault("search_analyzer", "default_search")
        raw_settings.setdefault("analyzer", "default")
        settings: FieldSettings = {
            key: self._resolve_analyzer(str(raw_settings.pop(key)))
            for key in ("analyzer", "search_analyzer")
            if key in raw_settings
        }
        if "position_increment_gap" in raw_settings:
            settings["position_increment_gap"] = raw_settings.pop("position_increment_gap")
        norms = raw_settings.get("norms")
        if (
            is_disabled(norms, "enabled")
            if isinstance(norms, Mapping)
            else is_disabled(raw_settings, "norms")
        ):
            settings["norms"] = False
        if "similarity" in raw_settings and (
            entry := self._convert_similarity(str(raw_settings["similarity"]))
        ):
            settings["similarity"] = entry
        return settings

    def _convert_other_settings(
        self, raw_settings: dict[str, Any], source_type: str, type_name: str, context: str
    ) -> FieldSettings:
        settings, omissions = {}, self._builder.omissions
        for key, value in raw_settings.items():
            if key == "value" and source_type == "constant_keyword":
                settings["default"] = value
            elif key == "null_value" and value is not None:
                settings["default"] = value
                omissions.add(
                    context, "null_value becomes default, which also applies if the field is absent"
                )
            elif key == "ignore_above" and type_name == "keyword":
                settings[key] = value
            elif key == "format":
                if not all(map(_ISO_DATE_FORMAT.fullmatch, str(value).split("||"))):
                    omissions.add(context, "the setting format is left out; dates must be in ISO 8601")
            elif key == "index_options" and (
                _TYPES.get(source_type) != "text" or value in ("positions", "offsets")
            ):
                continue
            elif key not in _IGNORED_SETTINGS and value is not None:
                omissions.add(context, f"the setting {key} is left out")
        return settings

    def _resolve_analyzer(self, name: str) -> str:
        """Return the name to use for the analyzer `name`, and add that analyzer if it is not a preset."""
        configs = self._builder.analyzers.configs
        name = "standard" if name == "default" and name not in configs else name
        if name not in configs and not is_preset(name):
            convert_analyzer(name, {"type": name}, {}, self._builder)
        return name if name in configs or is_preset(name) else "standard"

    def _resolve_normalizer(self, name: str, context: str) -> str:
        if name == "lowercase" and name not in self._normalizer_names:
            self._normalizer_names[name] = add_normalizer(name, {"type": name}, {}, self._builder)
        if self._normalizer_names.get(name) in self._builder.analyzers.configs:
            return self._normalizer_names[name]
        self._builder.omissions.add(context, f"the normalizer {name} is left out, because it is undefined")
        return "keyword"

    def _convert_similarity(self, name: str) -> object | None:
        definition = require_mapping(self._similarities.get(name, {"type": name}), f"similarity {name}")
        # The last segment of a key such as normalization.h2.c is the parameter's name.
        parameters = {str(key).rpartition(".")[2]: value for key, value in definition.items()}
        type_name = str(parameters.pop("type", "BM25"))
        if parameters.get("normalization") == "no":
            parameters["normalization"] = "none"
        return convert_similarity(type_name, parameters, f"similarity {name}", self._builder.omissions)


def is_disabled(settings: Mapping[str, Any], key: str) -> bool:
    return str(settings.get(key)).lower() == "false"


def _convert_vector_settings(source_type: str, raw_settings: dict[str, Any]) -> FieldSettings:
    """Return the settings of a vector field, and remove them from `raw_settings`."""
    method = require_mapping(raw_settings.get("method") or {}, "method")
    default = method.get("space_type", "l2") if source_type == "knn_vector" else "cosine"
    similarity = str(raw_settings.pop("similarity", raw_settings.pop("space_type", default)))
    if raw_settings.get("element_type") == "float":
        del raw_settings["element_type"]
    dimensions = raw_settings.pop("dims", raw_settings.pop("dimension", None))
    return {"dimensions": dimensions, "similarity": _VECTOR_SIMILARITIES.get(similarity, similarity)}
