"""Joins a table of metadata to books by file name."""

import hashlib
import itertools
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from lucenepy.document.schema import Schema
from lucenepy.errors import ArgumentError, SourceError
from lucenepy.index.sync_state import MetadataState
from lucenepy.sources.directories import FileListing, Source, validate_source
from lucenepy.sources.fields import LOCATION_FIELDS, RecordMapper, normalize_name
from lucenepy.sources.formats import FileReader, format_path, make_source_error
from lucenepy.sources.moves import compute_digest
from lucenepy.sources.records import Notice, NoticeHandler, raise_error

_FILE_COLUMNS = ("file", "filename", "path", "filepath")
_HEADER_COLUMNS = {*_FILE_COLUMNS, "id", "name", "book", "title", "author", "year"}
MAX_KEYWORD_CHARACTERS = 200
_PLACEHOLDER = re.compile(r"n/?a|nan|null|none|unknown|n\.d\.|[-–—?]+", re.IGNORECASE)
# Leading zeros mark a code, which stays a keyword.
TYPE_PATTERNS = {
    "integer": re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.0)?"),
    "float": re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?", re.IGNORECASE),
    "boolean": re.compile("true|false", re.IGNORECASE),
    "date": re.compile(r"[0-9]{4}(?:-(?:0[1-9]|1[0-2])(?:-[0-3][0-9](?:[T ][0-9:.]+(?:Z|[-+][0-9:]+)?)?)?)?"),
}
_NUMBER_OR_DATE = re.compile(r"\W*\d[\d\W]*(?:[^\W\d]{3,9}\W+\d+)?")


def load_metadata(
    source: Source | None, previous: MetadataState | None, listing: FileListing, on_notice: NoticeHandler
) -> MetadataState | None:
    """Read the table `source`, or else that of the `previous` run, and exclude it from `listing`."""
    if source is not None:
        path = Path(os.path.realpath(validate_source(source, "metadata")))
    elif previous is None:
        return None
    elif not (path := _find_table(previous, listing)).exists():
        on_notice(Notice(format_path(path), "the metadata table is missing; used the index's copy of it"))
        return previous
    listing.exclude_file(path)
    try:
        digest = compute_digest(path)
    except OSError as error:
        raise make_source_error(path, error) from None
    reader = FileReader(None, lambda name: normalize_name(name) in _HEADER_COLUMNS, raise_error)
    reader.on_notice = on_notice
    rows = [record.content for record in reader.read_file(path) if isinstance(record.content, dict)]
    if not (columns := _list_columns(rows)):
        raise SourceError(f"{format_path(path)}: metadata must be a CSV, TSV or JSON table with rows")
    if previous and source is None and previous.key_column in columns:
        key_column = previous.key_column
    else:
        key_column = _select_key_column(columns, rows, listing)
    return MetadataState(str(path), digest, key_column, rows, previous.added_fields if previous else [])


def infer_missing_fields(table: MetadataState, schema: Schema, on_notice: NoticeHandler) -> dict[str, str]:
    """Return the type of a new field for each column of `table` that has none in `schema`, by name."""
    types_by_name = {}
    for column, name in _map_columns(table, schema).items():
        if name in schema.fields:
            continue
        values = (str(item) for row in table.rows for item in _list_items(row.get(column)))
        texts = list(itertools.filterfalse(_PLACEHOLDER.fullmatch, values))
        types_by_name[name] = _infer_field_type(texts)
        if types_by_name[name] == "keyword" and 2 * len(list(filter(_NUMBER_OR_DATE.fullmatch, texts))) > len(
            texts
        ):
            example = next(itertools.filterfalse(TYPE_PATTERNS["float"].fullmatch, texts), texts[0])
            message = (
                f"the column {column!r} is a keyword and sorts as text, because it has values such as "
                f"{example!r}; write numbers as 1234.5 and dates as 1815-12-23"
            )
            on_notice(Notice(format_path(table.path), message))
    return types_by_name


class MetadataJoin:
    """Looks up the field values of books in a table. Invalid cells and rows are listed in `errors`."""

    def __init__(self, table: MetadataState, schema: Schema) -> None:
        self.errors: list[SourceError] = []
        self._table, self._schema, self._mapper = table, schema, RecordMapper(schema)
        self._values_by_key: dict[str, dict[str, Any]] = {}
        self._unmatched_names: dict[str, str] = {}  # as written in the table, by key
        fields_by_column = _map_columns(table, schema)
        for row_number, row in enumerate(table.rows, 1):
            name = str(row.get(table.key_column) or "")
            is_relative_to_table = name.startswith(("../", "..\\"))
            key = _normalize_key(f"{os.path.dirname(table.path)}/{name}" if is_relative_to_table else name)
            if not name:
                self._report_error(row_number, f"the column {table.key_column!r} has no file name")
            elif key in self._values_by_key:
                self._report_error(row_number, f"an earlier row also describes {name!r}")
            else:
                self._unmatched_names[key] = name
                self._values_by_key[key] = dict(self._convert_row(row_number, row, fields_by_column))

    @property
    def unmatched_rows(self) -> list[str]:
        """The file names of the rows that `find_values` has not returned."""
        return list(self._unmatched_names.values())

    def find_values(self, book_name: str, file_paths: Sequence[str]) -> dict[str, Any] | None:
        """Return the field values of a book, or None if no row matches.

        `file_paths` has the path of the book's file, which may be an archive, and then its former paths.
        """
        member_path = book_name.removeprefix(format_path(file_paths[0]))
        for path in map(format_path, file_paths):
            for name in (path + member_path, path) if member_path else (path,):
                for key in _iterate_keys(name):
                    if key in self._values_by_key:
                        self._unmatched_names.pop(key, None)
                        return self._values_by_key[key]
        return None

    def compute_row_digest(self, book_name: str, file_paths: Sequence[str]) -> str:
        """Return a hash of the result of `find_values`, or "" if no row matches."""
        if (values := self.find_values(book_name, file_paths)) is None:
            return ""
        return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]

    def _convert_row(
        self, row_number: int, row: dict[str, Any], fields_by_column: dict[str, str]
    ) -> Iterator[tuple[str, Any]]:
        for column, name in fields_by_column.items():
            field = self._schema.fields[name]
            items = [
                self._mapper.coerce_value(name, item)
                for item in _list_items(row.get(column))
                if field.type.has_string_terms or not _PLACEHOLDER.fullmatch(str(item))
            ]
            try:
                for item in items:
                    field.validate_value(item)
            except ArgumentError as error:
                self._report_error(row_number, str(error))
            else:
                if items:
                    yield name, items if isinstance(row[column], list) else items[0]

    def _report_error(self, row_number: int, message: str) -> None:
        self.errors.append(SourceError(f"{format_path(self._table.path)}: row {row_number}: {message}"))


def _find_table(previous: MetadataState, listing: FileListing) -> Path:
    """Return the path of the `previous` table, which may have moved into or beside the sources."""
    path = Path(previous.path)
    if path.exists():
        return path
    siblings = [directory.parent / path.name for directory in listing.directories]
    for candidate in [*listing.files, *listing.skipped_files, *siblings]:
        is_readable = (
            candidate.suffix == path.suffix and candidate.is_file() and os.access(candidate, os.R_OK)
        )
        if is_readable and (candidate.name == path.name or compute_digest(candidate) == previous.digest):
            return candidate
    return path


def _list_columns(rows: Iterable[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def _list_items(value: Any) -> list[Any]:
    """Return the values of a cell, with strings normalized so that equal-looking keywords are equal."""
    items = (
        unicodedata.normalize("NFC", item.replace("\xa0", " ")).strip() if isinstance(item, str) else item
        for item in (value if isinstance(value, list) else [value])
    )
    return [item for item in items if item not in (None, "")]


def _select_key_column(columns: list[str], rows: list[dict[str, Any]], listing: FileListing) -> str:
    """Prefer a column named like `file`, then the one that names the most files, then the first."""
    keys = {key for path in listing.files for key in _iterate_keys(format_path(path))}
    return max(
        columns,
        key=lambda column: (
            normalize_name(column) in _FILE_COLUMNS,
            len(keys.intersection(_normalize_key(str(row.get(column))) for row in rows)),
        ),
    )


def _map_columns(table: MetadataState, schema: Schema) -> dict[str, str]:
    """Return the field of each column. A column never replaces a book's id, text or location fields."""
    reserved_names = {schema.id_field, RecordMapper(schema).body_field, *LOCATION_FIELDS}
    existing_names = {normalize_name(name): name for name in schema.fields}
    fields_by_column: dict[str, str] = {}
    for column in _list_columns(table.rows):
        name = existing_names.get(normalize_name(column)) or re.sub(r"\W+", "_", column).strip("_").lower()
        if column == table.key_column and name != "title":
            continue
        while not name or name in reserved_names:
            name = f"metadata_{name}"
        reserved_names.add(name)
        fields_by_column[column] = name
    return fields_by_column


def _infer_field_type(texts: list[str]) -> str:
    for type_name, pattern in TYPE_PATTERNS.items():
        if texts and all(map(pattern.fullmatch, texts)):
            return type_name
    return "text" if any(len(text) > MAX_KEYWORD_CHARACTERS for text in texts) else "keyword"


def _normalize_key(name: str) -> str:
    path = os.path.normpath(name.strip().replace("\\", "/")).replace("\\", "/")
    return unicodedata.normalize("NFC", path).casefold().lstrip("/")


def _iterate_keys(name: str) -> Iterator[str]:
    """Yield each trailing part of the path `name`, longest first, with and without its suffixes."""
    parts = _normalize_key(name).split("/")
    for start in range(len(parts)):
        key = "/".join(parts[start:])
        stem, suffix = os.path.splitext(key)
        yield from (key, stem)
        if suffix in (".gz", ".bz2", ".xz"):
            yield os.path.splitext(stem)[0]
