"""Maps books and table rows to the fields of an index."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.annotated_text import (
    CHAPTER_ANNOTATION,
    SPEAKER_ANNOTATION,
    add_annotations,
    get_annotations,
)
from lucenepy.analysis.annotators.chapter import annotate_chapters
from lucenepy.analysis.presets import find_preset_path
from lucenepy.document.field_types import FIELD_TYPES
from lucenepy.document.schema import Schema
from lucenepy.errors import ArgumentError
from lucenepy.index.config import ConfigSource, load_config
from lucenepy.index.sync_state import SyncState
from lucenepy.index.writing.document_validator import Document
from lucenepy.sources.chunks import split_chunks
from lucenepy.sources.paragraphs import TextSplitter, iterate_annotated_parts, iterate_paragraphs
from lucenepy.sources.records import Book, Record
from lucenepy.sources.tables import RowError
from lucenepy.util.validation import describe_value

_BOOK_FIELDS = {"id": "keyword", "title": "text", "author": "text", "body": "text"}
PARAGRAPH_FIELDS = {"book": "keyword", "paragraph": "integer", "offset": "integer"}
CHUNK_FIELDS = {"book": "keyword", "chunk": "integer", "offset": "integer"}
LOCATION_FIELDS = PARAGRAPH_FIELDS | CHUNK_FIELDS
EMBEDDING_FIELD = "embedding"
_METADATA_FIELDS = ("title", "author")
_ID_ALIASES = ("id", "docid")
_BODY_ALIASES = ("body", "text", "content", "contents")
_SEPARATORS = re.compile(r"[\s_-]+")


def config_for_files(config: ConfigSource = "dialogue", *, paragraphs: bool = False) -> dict[str, Any]:
    """Add the fields that `index_files` requires to a configuration.

    Args:
        config: A preset name, the path of a YAML file, or a mapping.
        paragraphs: Whether to also add the fields `book`, `paragraph` and `offset`.

    Returns:
        A new configuration. If `config` has no `id_field`, it is a new keyword field named `id`.

    Raises:
        ConfigError: `config` is invalid.
        ArgumentError: `config` has a field named `id`, but no `id_field`.
    """
    data = load_config(config).data
    fields = dict(data["fields"])
    if data["id_field"] is None:
        if "id" in fields:
            raise ArgumentError(
                "config: to index files, the field 'id' must be a stored keyword and the id_field"
            )
        fields["id"] = "keyword"
    if paragraphs:
        fields |= {name: type_name for name, type_name in PARAGRAPH_FIELDS.items() if name not in fields}
    return data | {"fields": fields, "id_field": data["id_field"] or "id"}


def matches_file_config(stored_config: dict[str, Any], config: ConfigSource, state: SyncState) -> bool:
    """Return whether `config` describes an index that has `stored_config`.

    The index may have gained fields for paragraphs, chunks, embeddings and metadata, dynamic fields, and the
    speaker annotator. If an earlier release created it, it may also have that release's version of a preset,
    and no sortable text fields.
    """
    loaded_config = load_config(config_for_files(config))
    expected, dynamic_names = (
        loaded_config.data,
        list_dynamic_names(loaded_config.schema, stored_config["fields"]),
    )
    for name, chain in expected["analyzers"].items():
        if find_preset_path(name) and chain == Analyzer.from_config(name).config:
            expected["analyzers"][name] = stored_config["analyzers"].get(name)
    stored_fields = stored_config["fields"]
    if not any("sortable" in settings for settings in stored_fields.values()):
        for name in expected["fields"].keys() & _METADATA_FIELDS:
            expected["fields"][name].pop("sortable", None)
    added_names = [*LOCATION_FIELDS, *dynamic_names, *(state.metadata.added_fields if state.metadata else ())]
    if "embedder" in stored_fields.get(EMBEDDING_FIELD, ()):
        added_names.append(EMBEDDING_FIELD)
    for name in added_names:
        if name in stored_fields and name not in expected["fields"]:
            analyzer_name = stored_fields[name].get("analyzer")
            expected["fields"][name] = stored_fields[name]
            if analyzer_name:
                expected["analyzers"].setdefault(analyzer_name, stored_config["analyzers"][analyzer_name])
    return remove_speaker_annotator(expected) == remove_speaker_annotator(stored_config)


def remove_speaker_annotator(config: dict[str, Any]) -> dict[str, Any]:
    """Return the stored `config` without the entry that `speakers=True` adds."""
    fields = {name: dict(settings) for name, settings in config["fields"].items()}
    for settings in fields.values():
        if entries := [entry for entry in settings.pop("annotators", ()) if entry != SPEAKER_ANNOTATION]:
            settings["annotators"] = entries
    return config | {"fields": fields}


def find_field_without_speakers(schema: Schema) -> str | None:
    """Return the name of the field for the body of a book, or None if it has the speaker annotator."""
    if (name := _select_body_field(schema)) is None:
        raise ArgumentError("speakers=True requires a text field for the body of a book")
    has_speakers = any(annotator.name == SPEAKER_ANNOTATION for annotator in schema.fields[name].annotators)
    return None if has_speakers else name


def list_dynamic_names(schema: Schema, names: Iterable[str]) -> list[str]:
    """Return those of `names` that a document could add to `schema`, if it lacked them."""
    patterns = replace(schema, fields={})
    return [name for name in names if schema.unknown_fields == "infer" or patterns.find_field(name)]


class RecordMapper:
    """Converts records to documents that have only the fields of `schema`, or all columns if it is None."""

    def __init__(self, schema: Schema | None) -> None:
        self.ignored_columns: dict[str, None] = {}  # an ordered set of the columns that have no field
        self.id_field = (schema and schema.id_field) or "id"
        self.get_book_values: Callable[[str], Document] = lambda book_name: {}  # from a metadata table
        self._schema = schema
        self.body_field = _select_body_field(schema) if schema else "body"
        if schema:
            self._field_types = {name: field.type for name, field in schema.fields.items()}
        else:
            self._field_types = {name: FIELD_TYPES[type_name] for name, type_name in _BOOK_FIELDS.items()}
        self._fields_by_normalized_name = {normalize_name(name): name for name in self._field_types}
        self._fields_by_alias = {
            **dict.fromkeys(_ID_ALIASES, self.id_field),
            **dict.fromkeys(_BODY_ALIASES, self.body_field),
        }
        # Consecutive rows usually have the same columns.
        self._last_columns: tuple[str, ...] | None = None
        self._last_fields_by_column: dict[str, str] = {}

    def is_field(self, column: str) -> bool:
        normalized_name = normalize_name(column)
        return normalized_name in self._fields_by_normalized_name or normalized_name in self._fields_by_alias

    def create_document(self, record: Record) -> Document:
        """Return the document for `record`. Raise ValueError if no field can take its content."""
        content = record.content
        if isinstance(content, Book):
            if self.body_field is None:
                raise ValueError("the index has no text field for the body of a book; add one named 'body'")
            metadata = {name: value for name in _METADATA_FIELDS if (value := getattr(content, name))}
            metadata |= self.get_book_values(record.name)
            document = {
                self.id_field: record.name,
                **metadata,
                self.body_field: self._add_chapters(content.body),
            }
        else:
            fields_by_column = self.map_columns(tuple(content))
            document = {
                name: self.coerce_value(name, content[column]) for column, name in fields_by_column.items()
            }
            if document.get(self.id_field) in (None, ""):
                document[self.id_field] = record.name
        return self._drop_unknown_fields(document)

    def split_document(
        self, document: Document, paragraphs: bool, chunk_size: int, chunk_overlap: int
    ) -> Iterable[Document]:
        """Return the chunks of `document` if `chunk_size` is not 0, else its paragraphs, else itself."""
        if chunk_size:
            return self._split_body(
                document, "chunk", partial(split_chunks, size=chunk_size, overlap=chunk_overlap)
            )
        return self._split_body(document, "paragraph", iterate_paragraphs) if paragraphs else [document]

    def _split_body(self, document: Document, number_field: str, split: TextSplitter) -> Iterator[Document]:
        """Yield a document for each part of the body, or `document` itself if its body has no text."""
        body, book_id = document.get(self.body_field or ""), document[self.id_field]
        if not (self.body_field and isinstance(body, str) and body.strip()):
            yield document
            return
        field = self._schema.fields[self.body_field] if self._schema else None
        for number, (offset, text) in enumerate(iterate_annotated_parts(body, field, split), 1):
            location = self._drop_unknown_fields(
                {"book": str(book_id), number_field: number, "offset": offset}
            )
            yield {**location, **document, self.id_field: f"{book_id}#{number}", self.body_field: text}

    def normalize_id(self, value: Any) -> str:
        """Return the canonical string of an id, so that "007" and 7 are equal in an integer field."""
        return str(self._schema.fields[self.id_field].validate_value(value) if self._schema else value)

    def _add_chapters(self, body: str) -> str:
        """Return `body` with the chapters that its headings show, unless its reader has found some."""
        if self._schema is None or get_annotations(body).get(CHAPTER_ANNOTATION):
            return body
        spans = annotate_chapters(body)
        return add_annotations(body, {CHAPTER_ANNOTATION: spans}) if spans else body

    def _drop_unknown_fields(self, document: Document) -> Document:
        if self._schema is None:
            return document
        return {name: value for name, value in document.items() if self._schema.accepts_key(name)}

    def map_columns(self, columns: tuple[str, ...]) -> dict[str, str]:
        """Return each column's field, matched by exact name, then by normalized name, then by alias."""
        if columns == self._last_columns:
            return self._last_fields_by_column
        fields_by_column = {column: column for column in columns if column in self._field_types}
        for candidates in (self._fields_by_normalized_name, self._fields_by_alias):
            for column in columns:
                name = candidates.get(normalize_name(column))
                if name and column not in fields_by_column and name not in fields_by_column.values():
                    fields_by_column[column] = name
        fields_by_column |= {
            column: column
            for column in columns
            if column not in fields_by_column and (self._schema is None or self._schema.accepts_key(column))
        }
        unmapped_columns = [column for column in columns if column not in fields_by_column]
        if unmapped_columns and not set(fields_by_column.values()) - {self.id_field}:
            raise RowError(
                f"the columns {describe_value(unmapped_columns)} are not among the index's fields: "
                f"{', '.join(self._field_types)}"
            )
        self.ignored_columns |= dict.fromkeys(unmapped_columns)
        self._last_columns, self._last_fields_by_column = columns, fields_by_column
        return fields_by_column

    def coerce_value(self, field_name: str, value: Any) -> Any:
        """Convert JSON numbers and booleans for a string field, and a spreadsheet's "12.0" for an integer."""
        field_type, schema = self._field_types.get(field_name), self._schema
        if field_type is None and schema:
            if isinstance(value, dict) and field_name in schema.object_paths:
                return {key: self.coerce_value(f"{field_name}.{key}", item) for key, item in value.items()}
            if isinstance(value, list) and field_name in schema.object_paths:
                return [
                    self.coerce_value(field_name, item) if isinstance(item, dict) else item for item in value
                ]
            field_type = field.type if (field := schema.find_field(field_name)) else None
        if field_type is None or field_type.accepts_objects:
            return value
        if isinstance(value, str):
            return value.removesuffix(".0") if field_type.native_type is int else value
        if isinstance(value, list):
            items = [item for item in value if item is not None]
            return [item if isinstance(item, list) else self.coerce_value(field_name, item) for item in items]
        if not (isinstance(value, int | float) and field_type.has_string_terms):
            return value
        return str(value).lower() if isinstance(value, bool) else str(value)


def _select_body_field(schema: Schema) -> str | None:
    """Return the first text field among `body`, the default fields and all fields, except for metadata."""
    default_names = [schema.resolve(name)[0].name for name in schema.default_fields]
    for name in ["body", *default_names, *schema.fields]:
        if (
            name not in _METADATA_FIELDS
            and name in schema.fields
            and schema.fields[name].type.is_tokenized
            and schema.fields[name].indexed
        ):
            return name
    return None


def normalize_name(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()
