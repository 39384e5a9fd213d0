"""CommitContext: the field lists and cached results of one commit of the index."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from lucenepy.corpus.corpus import Corpus
from lucenepy.display.text import format_cell_text
from lucenepy.document.paragraphs import BOOK_FIELD, OFFSET_FIELD, get_book_field, has_paragraphs
from lucenepy.errors import ArgumentError
from lucenepy.explorer.errors import NotApplicableError
from lucenepy.search.queries.term import TermQuery
from lucenepy.search.searcher import Searcher
from lucenepy.util.cache import BoundedCache
from lucenepy.util.deadline import check_deadline

_MAX_CACHED_ROWS = 200_000
_ENTRY_OVERHEAD_ROWS = 500
_MAX_FACETS = 12
_TITLE_FIELDS = "title", "name"
_LABEL_FIELDS = "author", *_TITLE_FIELDS


class CommitContext:
    """One commit of an index. It is thread-safe.

    Attributes:
        text_fields: The names of the indexed text fields, with the main one first.
        sort_fields: The names of the fields that hits can be sorted by.
        facet_fields: Those of them whose values are counted beside the hits.
        book_field: The field whose value identifies a whole text, or None if there is none.
        groups_by_book: Whether the group `book` is a whole text, and not an ordinary field of that name.
        locator_fields: The fields that identify a document or its offset, and are not sorted or counted.
        label_fields: The stored fields that name a document or its author.
        group_fields: The fields that frequencies are grouped by, with the default first.
    """

    def __init__(self, searcher: Searcher, path: Path) -> None:
        self.searcher, self.path, self.schema = searcher, path, searcher.schema
        schema = searcher.schema
        fields = {name: field for name, field in schema.fields.items() if field.indexed}
        default_names = [schema.resolve(name)[0].name for name in schema.default_fields]
        self.text_fields = sorted(
            (name for name, field in fields.items() if field.type.is_tokenized),
            key=lambda name: (name not in default_names, not fields[name].subfields, name in _TITLE_FIELDS),
        )
        self.book_field = get_book_field(schema)
        self.locator_fields = {schema.id_field, self.book_field}
        if has_paragraphs(schema):
            self.locator_fields |= {OFFSET_FIELD, "paragraph"}
        self.sort_fields = [
            name
            for name, field in fields.items()
            if (field.sortable or field.type.is_sortable) and name not in self.locator_fields
        ]
        self.facet_fields = sorted(
            (name for name in self.sort_fields if fields[name].type.column_type != "float"),
            key=lambda name: name in _TITLE_FIELDS,
        )[:_MAX_FACETS]
        self.groups_by_book = self.book_field == BOOK_FIELD or BOOK_FIELD not in schema.fields
        self.label_fields = [name for name in _LABEL_FIELDS if name in fields and fields[name].stored]
        self.group_fields = list(dict.fromkeys([*self.facet_fields, *self.label_fields, BOOK_FIELD]))
        self._cache = BoundedCache[Hashable, Any](_MAX_CACHED_ROWS)

    @cached_property
    def annotations(self) -> dict[str, list[str]]:
        """The names of each text field's annotations."""
        return {name: Corpus(self.searcher, name).annotations for name in self.text_fields}

    def resolve_text_field(self, name: str) -> str:
        """Return the text field `name`, or the main one if `name` is empty."""
        if not self.text_fields:
            raise NotApplicableError("This view needs a text field, and the index has none.")
        if name and name not in self.text_fields:
            raise NotApplicableError(
                f"{name!r} is not a text field. The text fields are {', '.join(self.text_fields)}."
            )
        return name or self.text_fields[0]

    def has_stored_text(self, name: str) -> bool:
        return self.schema.list_indexed_texts(self.schema.fields[name], {}) is not None

    def require_stored_text(self, name: str) -> None:
        if not self.has_stored_text(name):
            raise NotApplicableError(
                f"This view needs the text of field {name!r}, which is indexed but not stored. "
                "Frequencies, collocates, keywords and word lists work without it."
            )

    def reject_long_texts(self, parameter: str, names: Iterable[str]) -> None:
        """Raise ArgumentError for `parameter` if one of `names` is a text field that may be very long."""
        for name in set(names) - {*self.sort_fields, *self.label_fields}:
            if name in self.schema.fields and self.schema.fields[name].type.is_tokenized:
                raise ArgumentError(f"{parameter}: {name!r} is a text field that is not sortable")

    def read_book_fields(self, book: Any) -> dict[str, Any]:
        """Return the short stored fields of a document, or of a paragraph of the book `book`."""
        if has_paragraphs(self.schema):
            hits = self.searcher.search(TermQuery(BOOK_FIELD, book), 1)
            return hits[0].fields.get_short_fields() if hits else {}
        document = self.searcher.get(book)
        return {} if document is None else document.get_short_fields()

    def get_cached[Value](
        self, key: Hashable, compute: Callable[[], Value], count_rows: Callable[[Value], int]
    ) -> Value:
        """Return the result of `compute`, which is cached so that paging does not repeat it."""
        value: Value | None = self._cache.get(key)
        if value is None:
            value = compute()
            check_deadline()  # a result is partial if the deadline has passed
            self._cache.store(key, value, count_rows(value) + _ENTRY_OVERHEAD_ROWS)
        return value


def get_title(fields: Mapping[str, Any], id: Any) -> str:
    """Return the title or the name in a document's `fields`, or else its `id`."""
    titles = (format_cell_text(fields.get(name)).strip() for name in _TITLE_FIELDS)
    return next(filter(None, titles), str(id))
