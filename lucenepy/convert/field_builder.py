"""Builds the fields of a conversion, keeping only the settings that a configuration accepts."""

import copy
import fnmatch
import functools
import re
from collections.abc import Mapping
from typing import Any

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.convert.omissions import OmissionLog
from lucenepy.errors import ConfigError, LucenepyError
from lucenepy.index.config import MAX_FIELDS, load_config

type FieldSettings = dict[str, Any]

UNANALYZED_SORT_MESSAGE = "sorts and facets use the original value instead of the analyzed one"

_OPTIONAL_KEYS = "default", "collation", "position_increment_gap", "ignore_above"


class FieldBuilder:
    """Holds explicit and dynamic fields alike in `definitions`. A name with a `*` is a pattern."""

    def __init__(self, omissions: OmissionLog) -> None:
        self.definitions: dict[str, FieldSettings] = {}
        self._omissions = omissions
        self._counts = {False: 0, True: 0}  # of the explicit fields and of the patterns
        self._sections: dict[str, Any] = {}

    def add_field(self, name: str, settings: Mapping[str, Any]) -> bool:
        """Add the field or pattern `name` without its invalid settings, and return whether it was added."""
        context, is_pattern = f"field {name}", "*" in name
        if name in self.definitions:
            self._omissions.add(context, "its second definition is left out")
            return False
        if self._counts[is_pattern] >= MAX_FIELDS - 1:  # the id field may still be needed
            self._omissions.add(context, f"left out, because an index has at most {MAX_FIELDS:,} fields")
            return False
        valid = {key: copy.deepcopy(value) for key, value in settings.items() if key not in _OPTIONAL_KEYS}
        if cause := _describe_invalid_field(name, valid):
            self._omissions.add(context, f"left out: {cause}")
            return False
        for key in filter(settings.__contains__, _OPTIONAL_KEYS):
            if cause := _describe_invalid_field(name, valid | {key: settings[key]}):
                self._omissions.add(context, f"the setting {key} is left out: {cause}")
            else:
                valid[key] = copy.deepcopy(settings[key])
        self.definitions[name] = valid
        self._counts[is_pattern] += 1
        return True

    def add_copy(self, source: str, target: str) -> None:
        """Index the values of the field or pattern `source` in the field `target` too, if that is valid."""
        settings = self.definitions.get(target)
        if source == target:
            return
        if settings is None:
            cause = "it is not a defined field"
        elif "*" in target and not source.count("*") == target.count("*") == 1:
            cause = "the source and the target must both have one *"
        elif not settings.get("indexed", True) or target == self._sections.get("id_field"):
            cause = "a target must be indexed, and cannot be the id field"
        elif not can_copy(self.definitions[source]["type"], settings["type"]):
            cause = "its type does not accept these values"
        else:
            targets = self.definitions[source].setdefault("copy_to", [])
            targets += [] if target in targets else [target]
            return
        self._omissions.add(f"field {source}", f"the copy to {target} is left out: {cause}")

    def set_id_field(self, name: str | None) -> None:
        """Make `name` the id field, and define it if necessary. Call this before `add_copy`."""
        if name is not None:
            if "*" in name or _describe_invalid_field(name, {"type": "keyword"}):
                self._omissions.add(f"field {name}", "left out as the id field, because the name is invalid")
                return
            type_name = self.definitions.get(name, {}).get("type", "keyword")
            if type_name not in ("keyword", "integer"):
                self._omissions.add(f"field {name}", f"the id field becomes a keyword instead of {type_name}")
            self.definitions[name] = {"type": "integer" if type_name == "integer" else "keyword"}
        self._sections["id_field"] = name

    def has_indexed_strings(self, name: str) -> bool:
        """Return whether the field `name`, or else its pattern, is an indexed text or keyword field."""
        if name not in self.definitions:
            patterns = [key for key in self.definitions if "*" in key and fnmatch.fnmatchcase(name, key)]
            name = max(patterns, key=len, default=name)
        settings = self.definitions.get(name, {"type": "json"})
        return settings["type"] in ("text", "keyword") and settings.get("indexed", True)

    def build_sections(self) -> dict[str, Any]:
        """Return the sections `fields`, `dynamic_fields` and `id_field`."""
        sections: dict[str, Any] = {"fields": {}, "dynamic_fields": {}}
        for name, settings in self.definitions.items():
            if _is_discarded(settings) and "copy_to" in settings:
                self._omissions.add(
                    f"field {name}", "it is indexed, because a field must be stored or indexed"
                )
                settings = {key: value for key, value in settings.items() if key != "indexed"}
            elif _is_discarded(settings):
                self._omissions.add(
                    f"field {name}", "it is stored, because a field must be stored or indexed"
                )
                settings = {"type": "json"}
            if settings.get("sortable") and f"{name}#sort" in self.definitions:
                self._omissions.add(
                    f"field {name}", f"sorting is left out, because it needs the name {name}#sort"
                )
                settings = {key: value for key, value in settings.items() if key != "sortable"}
            sections["dynamic_fields" if "*" in name else "fields"][name] = settings
        return sections | self._sections


@functools.cache
def can_copy(source_type: str, target_type: str) -> bool:
    fields = {"source": {"type": source_type, "copy_to": "target"}, "target": target_type}
    try:
        load_config({"fields": fields})
    except ConfigError:
        return False
    return True


def _is_discarded(settings: FieldSettings) -> bool:
    return not settings.get("stored", True) and not settings.get("indexed", settings["type"] != "json")


@functools.cache
def _get_placeholder_analyzer() -> Analyzer:
    return Analyzer.from_config("keyword")


def _describe_invalid_field(name: str, settings: FieldSettings) -> str | None:
    """Return the reason why a configuration rejects the field, if it does. Its analyzers are not built."""
    settings = {key: value for key, value in settings.items() if key not in ("search_analyzer", "stored")}
    settings.pop("copy_to", None)
    if settings["type"] == "text":
        settings["analyzer"] = _get_placeholder_analyzer()
    section = "dynamic_fields" if "*" in name else "fields"
    try:
        load_config({section: {name: settings}, "id_field": None})
    except LucenepyError as error:
        return re.sub(rf"^{section}(\.{re.escape(name)}[\w.]*)?: ", "", str(error))
    return None
