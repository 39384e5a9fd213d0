"""The span query for the spans of an annotation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from lucenepy.errors import QueryError
from lucenepy.reader.annotations import AnnotationSpans, get_annotation_reader
from lucenepy.search.annotations.labels import find_annotated_fields, resolve_label
from lucenepy.search.annotations.restriction import format_conditions, validate_labels
from lucenepy.search.positional.positions_reader import Candidates, PositionsReader
from lucenepy.search.positional.spans import RowIndices, Spans, SpanTokens
from lucenepy.search.queries.spans import SpanQuery
from lucenepy.search.query import format_field_prefix
from lucenepy.util.arrays import DocIds
from lucenepy.util.validation import validate_string


@dataclass(frozen=True, init=False)
class AnnotationQuery(SpanQuery):
    """Matches the spans of an annotation, as a clause of SpanWithinQuery or another span query.

    It has no terms, so it adds nothing to the score or the highlights.

    Args:
        field: The name of the text field or subfield.
        name: The annotation's name, such as "speaker".
        label: A label, a list of labels, or True for any span, as in the argument `within` of a search.
    """

    field: str
    name: str
    labels: tuple[str, ...] | None

    def __init__(
        self, field: str, name: str, label: str | int | Literal[True] | Iterable[str | int] = True
    ) -> None:
        vars(self).update(
            field=validate_string("field", field),
            name=validate_string("name", name),
            labels=validate_labels("label", label),
        )

    def get_scored_terms(self) -> set[str]:
        return set()

    def estimate_cost(self, reader: PositionsReader) -> int:
        return len(self._get_spans(reader).doc_ids)

    def find_candidates(self, reader: PositionsReader, within: DocIds | None) -> Candidates:
        spans = self._get_spans(reader)
        span_doc_ids = (spans if within is None else spans.select_documents(within)).doc_ids
        starts = np.flatnonzero(np.diff(span_doc_ids, prepend=-1))
        counts = np.diff(starts, append=len(span_doc_ids)).astype(np.int32)
        return Candidates(span_doc_ids[starts], counts, counts)

    def find_spans(self, reader: PositionsReader, doc_ids: DocIds) -> Spans:
        span_doc_ids, first_positions, last_positions, _ = self._get_spans(reader).select_documents(doc_ids)
        offsets = np.append(span_doc_ids.searchsorted(doc_ids), len(span_doc_ids))
        return Spans(
            offsets,
            first_positions,
            last_positions,
            np.zeros(len(first_positions), np.int32),
            _load_no_tokens,
        )

    def to_string(self, default_field: str = "") -> str:
        conditions = format_conditions(((self.name, self.labels),))
        return f"{format_field_prefix(self.field, default_field)}annotation({conditions})"

    def _get_spans(self, reader: PositionsReader) -> AnnotationSpans:
        if self not in reader.annotation_spans:
            context, field = reader.context, reader.field_reader.field
            fields = find_annotated_fields(context, self.name)
            if fields is not None and field not in fields:
                raise QueryError(
                    f"field {field.name!r} has no annotation {self.name!r}, but {fields[0].name!r} has"
                )
            labels = self.labels and [
                indexed_label
                for label in self.labels
                for indexed_label in resolve_label(context, [field], self.name, label)
            ]
            annotation = get_annotation_reader(context.snapshot, field, self.name)
            reader.annotation_spans[self] = annotation.read_spans(None, labels)
        return reader.annotation_spans[self]


def _load_no_tokens(rows: RowIndices) -> SpanTokens:
    return SpanTokens(np.zeros(len(rows) + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.int32))
