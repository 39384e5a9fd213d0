"""Strict, size-limited reading of YAML files and of the text files that they name."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

lazy import yaml  # opening an index does not need it

from lucenepy.config.location import ConfigLocation, KeyPath
from lucenepy.errors import ConfigError

MAX_FILE_BYTES = 64 << 20
MAX_YAML_BYTES = 16 << 20
MAX_DEPTH = 32
MAX_VALUES = 2_000_000

_NULL_SCALARS = "", "~", "null", "Null", "NULL"
_CHARACTERS_PER_VALUE = 64  # a long scalar counts as several values towards MAX_VALUES


def read_bytes(path: Path, location: ConfigLocation, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """Read a file of at most `max_bytes`. Errors are reported at `location`."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except (OSError, ValueError) as error:
        raise location.make_error(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(content) > max_bytes:
        raise location.make_error(f"{path} is larger than the limit of {max_bytes >> 20} MB")
    return content


def read_text(path: Path, location: ConfigLocation, max_bytes: int = MAX_FILE_BYTES) -> str:
    """Read a UTF-8 or UTF-16 file and normalize its line endings. Errors are reported at `location`."""
    content = read_bytes(path, location, max_bytes)
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line_number = content.count(b"\n", 0, error.start) + 1
        raise location.make_error(
            f"{path} is not in the UTF-8 encoding (line {line_number}); save it as UTF-8"
        ) from None
    if "\0" in text:
        raise location.make_error(f"{path} contains NUL bytes, so it is not a text file; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def load_yaml(path: str | os.PathLike[str]) -> tuple[Any, ConfigLocation]:
    """Return the content of a YAML file as dicts, lists, strings and None, and the location of its root.

    An empty value is None, and so is `null` or `~` outside a list. Other scalars remain strings, so that
    `no`, `null` and `007` in a word list are words; `convert_value` parses those that need another type.
    """
    file = Path(path)
    text = read_text(file, ConfigLocation(), MAX_YAML_BYTES)
    try:
        builder = _ValueBuilder(file, yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
        return builder.build_document(), ConfigLocation(file, (), builder.line_numbers)
    except yaml.MarkedYAMLError as error:
        line_number = error.problem_mark.line + 1 if error.problem_mark else 1
        problem = ", ".join(filter(None, [error.context, error.problem]))
        hint = "; put backslashes inside single quotes" if "unknown escape" in problem else ""
        line = "".join(text.split("\n")[line_number - 1 : line_number])  # repr shows tabs and no-break spaces
        raise ConfigError(
            f"{file}, line {line_number}: not valid YAML: {problem}, in {line!r:.80}{hint}"
        ) from None
    except yaml.reader.ReaderError as error:
        line_number = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise ConfigError(
            f"{file}, line {line_number}: YAML does not allow U+{error.character:04X}"
        ) from None


class _Anchor(NamedTuple):
    value: Any
    value_count: int
    depth: int


class _ValueBuilder:
    """Builds values from parser events, so that the limits apply before any YAML alias is expanded."""

    def __init__(self, file: Path, events: Iterator[Any]) -> None:
        self.line_numbers: dict[KeyPath, int] = {}
        self._file = file
        self._events = ((type(event).__name__, event) for event in events)
        self._anchors: dict[str, _Anchor] = {}
        self._max_depth = 0  # within the value being built
        self._value_count = 0

    def build_document(self) -> Any:
        documents: list[Any] = []
        for event_type, event in self._events:
            if event_type == "DocumentStartEvent":
                if documents:
                    raise self._make_event_error(event, "a configuration must be a single YAML document")
                documents.append(self._build_value(*next(self._events), ()))
        return documents[0] if documents else None

    def _build_value(self, event_type: str, event: Any, keys: KeyPath) -> Any:
        self.line_numbers.setdefault(keys, event.start_mark.line + 1)
        if event_type == "AliasEvent":
            if (anchor := self._anchors.get(event.anchor)) is None:
                message = f"the alias *{event.anchor} refers to no complete value before it"
                raise self._make_event_error(event, message)
            self._enforce_limits(event, anchor.value_count, len(keys) + anchor.depth)
            return anchor.value
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            message = f"the tag {event.tag} is not allowed; quote a value that starts with !"
            raise self._make_event_error(event, message)
        initial_count, outer_max_depth, self._max_depth = self._value_count, self._max_depth, 0
        self._enforce_limits(event, 1 + len(getattr(event, "value", "")) // _CHARACTERS_PER_VALUE, len(keys))
        if event_type == "ScalarEvent":
            is_in_list = bool(keys) and isinstance(keys[-1], int)
            is_null = event.implicit[0] and event.value in (("",) if is_in_list else _NULL_SCALARS)
            value = None if is_null else event.value
        elif event_type == "SequenceStartEvent":
            members = self._iterate_events_until("SequenceEndEvent")
            value = [self._build_value(*member, (*keys, index)) for index, member in enumerate(members)]
        else:
            value = self._build_mapping(keys)
        if event.anchor:
            value_count, depth = self._value_count - initial_count, self._max_depth - len(keys)
            self._anchors[event.anchor] = _Anchor(value, value_count, depth)
        self._max_depth = max(self._max_depth, outer_max_depth)
        return value

    def _build_mapping(self, keys: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event_type, event in self._iterate_events_until("MappingEndEvent"):
            if event_type != "ScalarEvent":
                raise self._make_event_error(event, "a key must be a scalar")
            key = event.value
            if key in mapping:
                message = f"the key {key!r} is repeated from line {self.line_numbers[(*keys, key)]}"
                raise self._make_event_error(event, message)
            self.line_numbers[(*keys, key)] = event.start_mark.line + 1
            mapping[key] = self._build_value(*next(self._events), (*keys, key))
        merge_sources = mapping.pop("<<", [])
        for defaults in merge_sources if isinstance(merge_sources, list) else [merge_sources]:
            if not isinstance(defaults, dict):
                location = ConfigLocation(self._file, (*keys, "<<"), self.line_numbers)
                raise location.make_error("only mappings can be merged")
            mapping = defaults | mapping
        return mapping

    def _iterate_events_until(self, end_event_type: str) -> Iterator[tuple[str, Any]]:
        while (typed_event := next(self._events))[0] != end_event_type:
            yield typed_event

    def _enforce_limits(self, event: Any, value_count: int, depth: int) -> None:
        """Account for `value_count` more values that reach `depth`, and raise if that exceeds a limit."""
        self._max_depth = max(self._max_depth, depth)
        if depth > MAX_DEPTH:
            raise self._make_event_error(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        self._value_count += value_count
        if self._value_count > MAX_VALUES:
            message = f"more than the limit of {MAX_VALUES:,} values once aliases are expanded"
            raise self._make_event_error(event, message)

    def _make_event_error(self, event: Any, message: str) -> ConfigError:
        return ConfigError(f"{self._file}, line {event.start_mark.line + 1}: {message}")
