"""Converts Elasticsearch's mappings: fields, objects, multi-fields, copies and dynamic templates."""

import fnmatch
import re
from collections.abc import Mapping
from typing import Any

from lucenepy.convert.config_builder import ConfigBuilder
from lucenepy.convert.elasticsearch_components import get_definitions, parse_string_list, require_mapping
from lucenepy.convert.elasticsearch_fields import FieldConverter, is_disabled
from lucenepy.document.nested_objects import MAX_OBJECT_DEPTH
from lucenepy.errors import ConfigError

_UNKNOWN_FIELDS = {"true": "infer", "false": "store", "runtime": "store", "strict": "reject"}
_OBJECT_KEYS = {
    "type",
    "properties",
    "dynamic",
    "enabled",
    "subobjects",
    "include_in_parent",
    "include_in_root",
}
_TEMPLATE_KEYS = {"match", "path_match", "match_mapping_type", "mapping"}
_ROOT_KEYS = {"properties", "dynamic", "dynamic_templates", "_source"}
_DETECTION_DEFAULTS = {"date_detection": "true", "numeric_detection": "false"}
_IGNORED_ROOT_KEYS = {"_meta", "_routing", "_field_names", "_size", "subobjects"}


class MappingConverter:
    def __init__(
        self, builder: ConfigBuilder, normalizer_names: dict[str, str], similarities: Mapping[str, Any]
    ) -> None:
        self._builder = builder
        self._field_converter = FieldConverter(builder, normalizer_names, similarities)
        self._multi_fields: dict[str, list[str]] = {}
        self._copy_targets: dict[str, list[str]] = {}
        self._dynamic_objects: dict[str, str] = {}  # the objects that treat unknown keys unlike the root
        self._root_dynamic = "true"
        self._source: Mapping[str, Any] = {}

    def convert_mappings(self, mappings: Mapping[str, Any]) -> None:
        builder = self._builder
        if similarity := self._field_converter.find_default_similarity():
            builder.settings["similarity"] = similarity
        mappings = self._remove_type_name(mappings)
        if not mappings:
            return
        self._root_dynamic = _get_dynamic(mappings, "true")
        self._source = require_mapping(mappings.get("_source") or {}, "_source")
        self._convert_properties(mappings, "", self._root_dynamic)
        templates = mappings.get("dynamic_templates") or []
        for entry in templates if isinstance(templates, list) else [templates]:
            for name, template in get_definitions({"dynamic_templates": entry}, "dynamic_templates").items():
                self._convert_template(name, template)
        unknown_fields = self._convert_dynamic_objects()
        self._add_id_field()
        self._add_copies()
        if unknown_fields != "reject":
            builder.settings["unknown_fields"] = unknown_fields
        if unknown_fields == "infer" and "default" in builder.analyzers.configs:
            builder.omissions.add(
                "analyzer default", "fields that are not in the mapping use standard instead"
            )
        for key, value in mappings.items():
            is_off = isinstance(value, Mapping) and is_disabled(value, "enabled")
            if key in _DETECTION_DEFAULTS:
                is_off = unknown_fields != "infer" or str(value).lower() == _DETECTION_DEFAULTS[key]
            if key not in _ROOT_KEYS | _IGNORED_ROOT_KEYS and not is_off:
                builder.omissions.add(f"mappings {key}", "left out")

    def _remove_type_name(self, mappings: Mapping[str, Any]) -> Mapping[str, Any]:
        """Before Elasticsearch 7, each mapping was nested under the name of a document type."""
        types = {
            name: value
            for name, value in mappings.items()
            if isinstance(value, Mapping)
            and not _ROOT_KEYS.isdisjoint(value)
            and name not in _IGNORED_ROOT_KEYS
        }
        if not (types and _ROOT_KEYS.isdisjoint(mappings)):
            return mappings
        first_name, *other_names = sorted(types, key=lambda name: name == "_default_")
        for name in other_names:
            self._builder.omissions.add(f"type {name}", f"left out; only the type {first_name} is converted")
        return types[first_name]

    def _convert_properties(self, parent: Mapping[str, Any], prefix: str, dynamic: str) -> None:
        if prefix.count(".") > MAX_OBJECT_DEPTH:
            raise ConfigError(f"{prefix:.200} is nested deeper than the limit of {MAX_OBJECT_DEPTH} objects")
        for name, field in get_definitions(parent, "properties").items():
            if field.get("type", "object") in ("object", "nested", "passthrough"):
                self._convert_object(prefix + name, field, _get_dynamic(field, dynamic))
            else:
                self._convert_field(prefix + name, field)

    def _convert_object(self, path: str, field: Mapping[str, Any], dynamic: str) -> None:
        omissions = self._builder.omissions
        if is_disabled(field, "enabled"):
            self._builder.fields.add_field(path, {"type": "json"})
            return
        if field.get("type") == "nested":
            omissions.add(f"field {path}", "nested becomes object, so clauses can match in different objects")
        for key in field:
            if key not in _OBJECT_KEYS:
                omissions.add(f"field {path}", f"the setting {key} is left out")
        if dynamic != self._root_dynamic:
            self._dynamic_objects[path] = dynamic
        self._convert_properties(field, f"{path}.", dynamic)

    def _convert_field(self, name: str, field: Mapping[str, Any]) -> None:
        own_settings = {key: value for key, value in field.items() if key not in ("fields", "copy_to")}
        settings = self._field_converter.convert_field(name, own_settings, self._is_in_source(name))
        if settings is None or not self._builder.fields.add_field(name, settings):
            return
        self._copy_targets[name] = parse_string_list(field.get("copy_to"))
        self._multi_fields[name] = []
        for suffix, multi_field in get_definitions(field, "fields").items():
            full_name = f"{name}.{suffix}"
            if name.count("*") > 1:
                self._builder.omissions.add(
                    f"field {full_name}", "left out; a pattern with several * cannot have multi-fields"
                )
                continue
            settings = self._field_converter.convert_field(full_name, multi_field, is_multi_field=True)
            if settings and self._builder.fields.add_field(full_name, settings):
                self._multi_fields[name].append(full_name)

    def _is_in_source(self, path: str) -> bool:
        def is_listed(key: str) -> bool:
            return any(_match_path(pattern, path) for pattern in parse_string_list(self._source.get(key)))

        is_included = not self._source.get("includes") or is_listed("includes")
        return is_included and not is_listed("excludes") and not is_disabled(self._source, "enabled")

    def _convert_template(self, name: str, template: Mapping[str, Any]) -> None:
        context, omissions = f"template {name}", self._builder.omissions
        mapping = require_mapping(template.get("mapping", {}), f"the mapping of {context}")
        names, paths = (parse_string_list(template.get(key)) for key in ("match", "path_match"))
        value_type = template.get("match_mapping_type", "*")
        is_object = mapping.get("type", "object") in ("object", "nested")
        if names == ["*"] and paths:
            names = []
        if unsupported_keys := [str(key) for key in template if key not in _TEMPLATE_KEYS]:
            omissions.add(context, f"left out, because {unsupported_keys[0]} has no equivalent")
        elif names and paths:
            omissions.add(context, "left out, because match cannot be combined with path_match")
        elif value_type != "*" and names + paths in ([], ["*"]):
            omissions.add(context, "left out, because dynamic fields are selected by name, not by type")
        elif (is_object and "properties" not in mapping) or re.search(r"\{\w+\}", str(mapping)):
            omissions.add(context, "left out, because its mapping is not that of one type of field")
        else:
            # `match` applies to the last segment of a path.
            nested_names = [f"*.{name}" for name in names if not name.startswith("*")]
            for pattern in paths + names + nested_names or ["*"]:
                if is_object:
                    self._convert_properties(mapping, f"{pattern}.", self._root_dynamic)
                elif pattern not in self._builder.fields.definitions:
                    self._convert_field(pattern, mapping)

    def _convert_dynamic_objects(self) -> str:
        """Add patterns for the objects that have their own `dynamic`, and return `unknown_fields`."""
        fields, unknown_fields = self._builder.fields, _UNKNOWN_FIELDS[self._root_dynamic]
        patterns = [name for name in fields.definitions if "*" in name]
        unindexed_prefixes = tuple(
            f"{path}." for path, dynamic in self._dynamic_objects.items() if dynamic in ("false", "runtime")
        )
        for path, dynamic in self._dynamic_objects.items():
            if dynamic == "strict":
                self._builder.omissions.add(
                    f"field {path}", "dynamic: strict is left out; the root's applies"
                )
            elif dynamic == "true" and any(fnmatch.fnmatchcase(f"{path}.*", name) for name in patterns):
                continue  # a template maps all of its keys
            elif (self._root_dynamic, dynamic) == ("strict", "true") and not path.startswith(
                unindexed_prefixes
            ):
                unknown_fields = "infer"
                self._builder.omissions.add(
                    f"field {path}",
                    "dynamic: true applies to the whole document, so no unknown key is rejected",
                )
            elif not any(name.startswith(f"{path}.") and "*" in name for name in fields.definitions):
                fields.add_field(f"{path}.*", {"type": "json"})
                if dynamic == "true":
                    self._builder.omissions.add(
                        f"field {path}", "its unknown keys are stored but not indexed"
                    )
        return unknown_fields

    def _add_id_field(self) -> None:
        """Elasticsearch's `_id` is not in the mapping, so `id` stands for it, unless that cannot be an id."""
        fields = self._builder.fields
        settings = fields.definitions.get("id", {"type": "keyword"})
        is_object = (
            any(name.startswith("id.") for name in fields.definitions) and "id" not in fields.definitions
        )
        fields.set_id_field("id" if settings["type"] in ("keyword", "integer") and not is_object else "_id")

    def _add_copies(self) -> None:
        fields = self._builder.fields
        for source, targets in self._copy_targets.items():
            for target in self._multi_fields[source]:
                fields.add_copy(source, target)
            for target in targets:
                if target not in fields.definitions and "*" not in target and self._root_dynamic == "true":
                    self._convert_implicit_target(target)
                for name in target, *self._multi_fields.get(target, ()):
                    fields.add_copy(source, name)

    def _convert_implicit_target(self, name: str) -> None:
        if settings := self._field_converter.convert_field(name, {"type": "text"}):
            self._builder.fields.add_field(name, settings)


def _get_dynamic(mapping: Mapping[str, Any], default: str) -> str:
    value = str(mapping.get("dynamic", default)).lower().removesuffix("_allow_templates")
    if value not in _UNKNOWN_FIELDS:
        raise ConfigError(f"dynamic must be one of {', '.join(_UNKNOWN_FIELDS)}, not {value!r:.80}")
    return value


def _match_path(pattern: str, path: str) -> bool:
    """Return whether `pattern` matches `path` or an object that contains it."""
    return fnmatch.fnmatchcase(path, pattern) or fnmatch.fnmatchcase(path, f"{pattern}.*")
