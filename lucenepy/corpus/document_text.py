"""DocumentText: the stored text of a document, or of a book of paragraphs, with its annotations."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from lucenepy.analysis.annotated_text import (
    ALIAS_SUFFIX,
    CHAPTER_ANNOTATION,
    DIALOGUE_ANNOTATION,
    AnnotatedText,
    Span,
    add_annotations,
    get_annotations,
)
from lucenepy.analysis.slicing import slice_text
from lucenepy.corpus.occurrences import OccurrenceFinder
from lucenepy.corpus.sections import Section, iterate_sections
from lucenepy.document.field_types import Value
from lucenepy.document.paragraphs import BOOK_FIELD, OFFSET_FIELD, has_paragraphs
from lucenepy.errors import NotFoundError
from lucenepy.reader.annotations import get_annotation_reader, list_annotation_names
from lucenepy.reader.doc_values import get_doc_values
from lucenepy.search.context import SearchContext
from lucenepy.search.highlight.annotation_offsets import locate_spans, locate_speech
from lucenepy.search.highlight.highlighter import Highlighter
from lucenepy.search.highlight.reanalysis import analyze_values
from lucenepy.search.hits import read_document_id
from lucenepy.search.id_lookup import find_docs_by_id, require_match
from lucenepy.search.search_state import accepts_timeout
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.util.arrays import DocIds
from lucenepy.util.deadline import poll_deadline
from lucenepy.util.validation import validate_count

MATCH_ANNOTATION = "match"

_MAX_BREAK_DISTANCE = 5000
_MAX_PARAGRAPH_GAP = 20_000  # a longer gap, as deleted paragraphs leave, is shortened to this


class DocumentText:
    """The text of a document, from `Corpus.open_text`. Several values are joined by newlines.

    In an index of paragraphs it is a whole book. Each paragraph is at its `offset`, with newlines between
    them, and is read only when it is requested.

    Attributes:
        id: The id of the document, or of the book.
        fields: The stored fields of the document, or of the requested or first paragraph.
        length: The number of characters.
        origin: The offset of the paragraph whose id was requested, or else 0.
    """

    def __init__(
        self,
        context: SearchContext,
        field_name: str,
        id: Value,
        finder: OccurrenceFinder | None,
        corpus_doc_ids: DocIds,
    ) -> None:
        self._context, self._field_name, self._finder = context, field_name, finder
        self._field = context.schema.resolve(field_name)[0]
        self._values_by_row: dict[int, list[str]] = {}  # a row is an index into `_doc_ids`
        self._texts_by_row: dict[int, AnnotatedText] = {}
        requested_doc_ids = find_docs_by_id(context, id)
        book = _find_book_id(context, id, requested_doc_ids)
        doc_ids, offsets = ([], []) if book is None else _list_paragraphs(context, book)
        self._is_book = bool(doc_ids)
        self._doc_ids = doc_ids or [require_match(id, requested_doc_ids)]
        self._offsets = offsets or [0]
        if self._is_book:
            self._limit_paragraph_gaps()
        row = self._doc_ids.index(requested_doc_ids[0]) if requested_doc_ids else 0
        self.id = book if self._is_book else read_document_id(context, self._doc_ids[0])
        self.fields = read_stored_document(context, self._doc_ids[row])
        self.origin: int = self._offsets[row] if requested_doc_ids else 0
        self.length: int = self._offsets[-1] + self._get_row_length(len(self._offsets) - 1)
        self._match_counts = self._count_matches(corpus_doc_ids)

    def __repr__(self) -> str:
        return f"<DocumentText of {self.id!r} with {self.length:,} characters>"

    @cached_property
    def match_offsets(self) -> list[int]:
        """The ascending start offset of each match. In an index of paragraphs, that of its paragraph."""
        if self._is_book:
            return list(np.repeat(self._offsets, self._match_counts).tolist())
        return [start for start, _, _ in self._find_matches(0)]

    @cached_property
    def sections(self) -> list[Section]:
        """Consecutive sections: the chapters, divided between paragraphs if over 60,000 characters long."""
        offsets = self.match_offsets
        return list(
            iterate_sections(
                self._list_chapters(),
                self.length,
                self._find_break,
                lambda start, end: bisect_left(offsets, end) - bisect_left(offsets, start),
            )
        )

    @accepts_timeout
    def read(self, start: int = 0, end: int | None = None, *, timeout: float | None = None) -> AnnotatedText:
        """Return the characters from `start` to `end`, with spans relative to `start`.

        The annotations are `dialogue`, `match` and those of the field, such as `speaker` and `chapter`.
        One that has no spans in the range is omitted.

        Raises:
            ArgumentError: If `start` or `end` is not an integer >= 0.
            SearchTimeoutError: After `timeout` seconds.
        """
        end = self.length if end is None else min(validate_count("end", end), self.length)
        start = offset = min(validate_count("start", start), end)
        fragments, annotations = [], defaultdict[str, list[Span]](list)
        rows = range(max(bisect_right(self._offsets, start) - 1, 0), bisect_left(self._offsets, end))
        for row in poll_deadline(rows):
            base = self._offsets[row]
            fragments.append("\n" * (base - offset))
            offset = max(offset, base)
            fragments.append(fragment := slice_text(self._read_row(row), offset - base, end - base))
            shift = offset - start
            for name, spans in get_annotations(fragment).items():
                annotations[name] += [(low + shift, high + shift, label) for low, high, label in spans]
            offset += len(fragment)
        text = "".join(fragments).ljust(end - start, "\n")
        return add_annotations(text, {name: spans for name, spans in annotations.items() if spans})

    def _count_matches(self, corpus_doc_ids: DocIds) -> list[int]:
        """Return the number of matches in each row. A row that is not in `corpus_doc_ids` has none."""
        if self._finder is None:
            return [0] * len(self._doc_ids)
        doc_ids = np.intersect1d(np.array(self._doc_ids, np.int32), corpus_doc_ids, assume_unique=True)
        counts = dict(zip(doc_ids.tolist(), self._finder.count_by_document(doc_ids).tolist(), strict=True))
        return [counts.get(doc_id, 0) for doc_id in self._doc_ids]

    def _limit_paragraph_gaps(self) -> None:
        """Shift the offsets so that no gap between paragraphs exceeds _MAX_PARAGRAPH_GAP."""
        distances = np.diff(self._offsets, prepend=0)
        for row in poll_deadline(np.flatnonzero(distances > _MAX_PARAGRAPH_GAP).tolist()):
            previous_length = self._get_row_length(row - 1) if row else 0
            distances[row] = min(distances[row], previous_length + _MAX_PARAGRAPH_GAP)
        self._offsets = distances.cumsum().tolist()

    def _get_row_length(self, row: int) -> int:
        return max(sum(len(value) + 1 for value in self._get_values(row)) - 1, 0)

    def _get_values(self, row: int) -> list[str]:
        if row not in self._values_by_row:
            fields = read_stored_document(self._context, self._doc_ids[row]).get_flat_fields()
            if (values := self._context.schema.list_indexed_texts(self._field, fields)) is None:
                raise NotFoundError(f"field {self._field.name!r} is not stored, so its text cannot be read")
            self._values_by_row[row] = values
        return self._values_by_row[row]

    def _find_matches(self, row: int) -> list[Span]:
        if self._finder is None or not self._match_counts[row]:
            return []
        doc_id = self._doc_ids[row]
        highlighter = Highlighter(self._context, doc_id, self._finder.find_occurrences(doc_id), dict)
        matches = highlighter.find_matches(self._field_name, self._get_values(row))
        return [(match.start, match.end, "") for match in matches]

    def _read_row(self, row: int) -> AnnotatedText:
        """Return a document's text. Annotations that are not stored with it are read from the index."""
        if row in self._texts_by_row:
            return self._texts_by_row[row]
        context, field, values = self._context, self._field, self._get_values(row)
        stored = get_annotations(values[0]) if len(values) == 1 else {}
        annotations = {name: list(stored[name]) for name in stored if not name.endswith(ALIAS_SUFFIX)}
        names = [name for name in self._annotation_names if name not in stored]
        needs_speech = bool(field.subfields) and DIALOGUE_ANNOTATION not in stored
        if values and (names or needs_speech):
            tokens = analyze_values(field, values, annotate=needs_speech)
            for name in names:
                annotations[name] = locate_spans(context, self._doc_ids[row], field, name, tokens)
            if needs_speech:
                annotations[DIALOGUE_ANNOTATION] = locate_speech(tokens)
        annotations[MATCH_ANNOTATION] = self._find_matches(row)
        text = self._texts_by_row[row] = add_annotations("\n".join(map(str.__str__, values)), annotations)
        return text

    @cached_property
    def _annotation_names(self) -> list[str]:
        return list_annotation_names(self._context.snapshot, self._field)

    def _list_chapters(self) -> list[tuple[int, str]]:
        if not self._is_book:
            spans = self._read_row(0).annotations.get(CHAPTER_ANNOTATION, ())
            return [(start, label) for start, end, label in spans if start < end]
        reader = get_annotation_reader(self._context.snapshot, self._field, CHAPTER_ANNOTATION)
        doc_ids, _, _, label_ids = reader.read_spans(np.sort(np.array(self._doc_ids, np.int32)))
        label_ids_by_doc = dict(zip(doc_ids.tolist(), label_ids.tolist(), strict=True))
        chapters: list[tuple[int, str]] = []
        for doc_id, offset in zip(self._doc_ids, self._offsets, strict=True):
            if doc_id in label_ids_by_doc and offset < self.length:
                label = reader.labels[label_ids_by_doc[doc_id]]
                if not chapters or chapters[-1][1] != label:
                    chapters.append((offset, label))
        return chapters

    def _find_break(self, offset: int) -> int:
        """Return the start of the next paragraph from `offset`, or else of the next line or word."""
        if self._is_book:
            row = bisect_left(self._offsets, offset)
            return self._offsets[row] if row < len(self._offsets) else self.length
        for separator in "\n\n", "\n", " ":
            if (index := self._read_row(0).find(separator, offset, offset + _MAX_BREAK_DISTANCE)) >= 0:
                return index + len(separator)
        return offset


def _can_join_paragraphs(context: SearchContext) -> bool:
    if not has_paragraphs(context.schema):
        return False
    book, offset = context.schema.fields[BOOK_FIELD], context.schema.fields[OFFSET_FIELD]
    return book.indexed and offset.indexed and (book.type.name, offset.type.name) == ("keyword", "integer")


def _find_book_id(context: SearchContext, id: Value, doc_ids: Sequence[int]) -> Any:
    """Return the book that `id` refers to, or None if it is not a paragraph's. `doc_ids` have that id."""
    if not _can_join_paragraphs(context):
        return None
    if not doc_ids:
        return id  # no document has the id of a book of paragraphs
    fields = read_stored_document(context, doc_ids[0])
    return fields.get(BOOK_FIELD) if OFFSET_FIELD in fields else None


def _list_paragraphs(context: SearchContext, book: Any) -> tuple[list[int], list[int]]:
    """Return the doc ids and the offsets of the paragraphs of `book`, by ascending offset."""
    doc_ids = context.get_field_reader(BOOK_FIELD).get_postings(str(book)).read()[0]
    offsets = get_doc_values(context.get_field_reader(OFFSET_FIELD), "read by").read_floats(doc_ids)
    rows = offsets.argsort(kind="stable")[: np.count_nonzero(~np.isnan(offsets))]
    return doc_ids[rows].tolist(), offsets[rows].clip(0, 1 << 53).astype(np.int64).tolist()
