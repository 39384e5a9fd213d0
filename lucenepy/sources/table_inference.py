"""Infers the configuration of a new index from all rows of its JSON and CSV files."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from lucenepy.document.field_inference import infer_type_name, is_geo_object, is_valid_value
from lucenepy.document.nested_objects import MAX_OBJECT_DEPTH
from lucenepy.sources.directories import FileListing, Sources
from lucenepy.sources.fields import RecordMapper, config_for_files
from lucenepy.sources.formats import FileReader
from lucenepy.sources.metadata import MAX_KEYWORD_CHARACTERS, TYPE_PATTERNS

_TABLE_NAME = re.compile(r".*\.(?:([ct]sv)|jsonl?|ndjson)(?:\.(?:gz|bz2|xz|zst))?", re.IGNORECASE | re.DOTALL)
_CELL_PATTERNS = TYPE_PATTERNS | {"geo_point": re.compile(r"-?[0-9]+\.[0-9]+, ?-?[0-9]+\.[0-9]+")}
_CODE = re.compile(r"(?=.*[\d_/@])[!-~]+")  # such as a part number or a URL
_MAX_OBJECT_KEYS = 200  # an object with more uses its keys as data
_TYPES_BY_VALUE_TYPE = {"integer": {"integer", "float"}, "text": set[str]()}


class _Column:
    """A summary of the values at one path."""

    def __init__(self) -> None:
        self.members: dict[str, _Column] = {}
        self._type_names: set[str] | None = None  # those that accept every value; None before the first
        self._has_objects = self._has_points = self._needs_json = False
        self._has_long_text = self._has_words = False

    def add_value(self, value: Any, is_cell: bool, depth: int = 0) -> None:
        """Add a JSON value, or if `is_cell`, the text of a CSV cell."""
        for item in value if isinstance(value, list) else [value]:
            if item is None or self._needs_json:
                continue
            if isinstance(item, list) or depth == MAX_OBJECT_DEPTH:
                self._needs_json = True
            elif isinstance(item, dict) and not is_geo_object(item):
                self._has_objects = True
                for key, member in item.items():
                    self.members.setdefault(key, _Column()).add_value(member, is_cell, depth + 1)
                    self._needs_json |= (
                        not (key and key.isprintable()) or len(self.members) > _MAX_OBJECT_KEYS
                    )
            else:
                self._add_scalar(item, is_cell)

    def iterate_fields(self, path: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the name and the settings of each field that is needed at `path`."""
        type_names = self._type_names
        has_mixed_points = self._has_points and not type_names
        if self._needs_json or has_mixed_points or (self._has_objects and type_names is not None):
            yield path, {"type": "json"}
        elif type_names is None:
            if self._has_objects and not self.members:
                yield path, {"type": "json"}
            for key, member in self.members.items():
                yield from member.iterate_fields(f"{path}.{key}")
        elif type_name := next((name for name in _CELL_PATTERNS if name in type_names), None):
            yield path, {"type": type_name}
        elif self._has_words or self._has_long_text:
            yield path, {"type": "text", "sortable": not self._has_long_text}
        else:
            yield path, {"type": "keyword"}

    def _add_scalar(self, value: Any, is_cell: bool) -> None:
        previous = self._type_names
        if is_cell:
            type_names = {
                name
                for name in (_CELL_PATTERNS if previous is None else previous)
                if _CELL_PATTERNS[name].fullmatch(value) and is_valid_value(name, value.removesuffix(".0"))
            }
        else:
            type_name = infer_type_name(value)
            type_names = _TYPES_BY_VALUE_TYPE.get(type_name, {type_name})
        self._type_names = type_names if previous is None else previous & type_names
        if isinstance(value, str):
            self._has_long_text |= len(value) > MAX_KEYWORD_CHARACTERS
            self._has_words = self._has_words or not _CODE.fullmatch(value)
        self._has_points |= isinstance(value, dict)


def infer_config(
    sources: Sources, encoding: str | None, metadata: Path | None, paragraphs: bool
) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the configuration for `sources`, and the type of each inferred field by name.

    With books, or with rows that have a body, it is the default configuration and a field for each other
    column. Unreadable files and rows are skipped here, and reported by the indexing run.
    """
    listing, book_mapper = FileListing(sources, lambda error: None), RecordMapper(None)
    if metadata:
        listing.exclude_file(metadata.expanduser().resolve())
    columns: dict[str, _Column] = {}
    has_books = paragraphs
    for path in listing.files:
        if not ((match := _TABLE_NAME.fullmatch(path.name)) and path.is_file()):
            has_books = True
            continue
        for record in FileReader(encoding, book_mapper.is_field, lambda error: None).read_file(path):
            for name, value in record.content.items() if isinstance(record.content, Mapping) else ():
                if name not in columns:
                    columns[name] = _Column()
                columns[name].add_value(value, is_cell=bool(match[1]))
    book_fields = book_mapper.map_columns(tuple(columns))
    has_books |= not columns or "body" in book_fields.values()
    config = config_for_files(paragraphs=paragraphs)
    if not has_books:
        config = {"fields": {"id": "keyword"}, "unknown_fields": "infer"}
    inferred: dict[str, dict[str, Any]] = {}
    for name, column in columns.items():
        if book_fields[name] not in config["fields"] and name.isprintable():
            # The mapper ignores spaces and hyphens, and a query would have to escape them.
            normalized_name = name if column.members else re.sub(r"[\s-]+", "_", name)
            inferred |= dict(
                column.iterate_fields(name if normalized_name in {*columns, *inferred} else normalized_name)
            )
    config["fields"] |= inferred
    return config, {name: settings["type"] for name, settings in inferred.items()}
