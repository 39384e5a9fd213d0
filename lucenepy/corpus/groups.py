"""Groups of tokens by the values of fields and the labels of an annotation."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lucenepy.corpus.ranges import Ranges
from lucenepy.display.frames import ColumnType
from lucenepy.document.paragraphs import BOOK_FIELD
from lucenepy.document.schema import Field
from lucenepy.errors import ArgumentError
from lucenepy.reader.annotations import get_annotation_reader, list_annotation_names
from lucenepy.reader.span_set import compute_keys
from lucenepy.search.context import SearchContext
from lucenepy.search.hits import read_document_id
from lucenepy.search.positional.spans import expand_ranges
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.util.arrays import DocIds, Int64Array
from lucenepy.util.deadline import poll_deadline
from lucenepy.util.validation import make_argument_error

type GroupBy = str | Sequence[str] | None


class _FieldValues(NamedTuple):
    """Pairs of a document and a value, sorted by doc id. A document without a value has the value None."""

    doc_ids: DocIds
    value_ids: Int64Array
    values: list[Any]
    column_type: ColumnType


class Grouping:
    """Assigns units, which are documents or parts of them, to groups.

    A document with several values belongs to several groups.

    Attributes:
        ranges: The positions of each unit.
        is_by_annotation: Whether the units are spans and the gaps between them, and not the documents.
        annotation: The name of that annotation, or None.
        keys: The value of each group, in order of first appearance.
        column_types: The name and type of the columns of `keys`.
        unit_rows: With `group_ids`, the pairs of a unit and its group.
    """

    def __init__(self, context: SearchContext, field: Field, doc_ids: DocIds, group_by: GroupBy) -> None:
        names = _validate_names(group_by)
        annotations = [name for name in names if _is_annotation(context, field, name)]
        if len(annotations) > 1:
            raise ArgumentError(f"group_by can have at most one annotation, got {annotations}")
        self.is_by_annotation = bool(annotations)
        self.annotation = annotations[0] if annotations else None
        self.has_tuple_keys = not (group_by is None or isinstance(group_by, str))
        self.ranges, label_ids, labels = (
            _split_by_annotation(context, field, annotations[0], doc_ids)
            if annotations
            else (Ranges.from_documents(doc_ids), np.empty(0, np.int64), [])
        )
        unit_doc_ids = self.ranges.doc_ids
        rows = context.snapshot.insertion_order.read_keys(unit_doc_ids).argsort(kind="stable")
        codes = np.zeros(len(rows), np.int64)
        keys: list[tuple[Any, ...]] = [()]
        self.column_types: dict[str, ColumnType] = {}
        for name in poll_deadline(names):
            if name in annotations:
                value_ids, values, self.column_types[name] = label_ids[rows], labels, "string"
            else:
                pairs = _read_field_values(context, name, doc_ids)
                starts = pairs.doc_ids.searchsorted(unit_doc_ids)[rows]
                counts = pairs.doc_ids.searchsorted(unit_doc_ids, "right")[rows] - starts
                rows, codes = rows.repeat(counts), codes.repeat(counts)
                value_ids, values = pairs.value_ids[expand_ranges(starts, counts)[1]], pairs.values
                self.column_types[name] = pairs.column_type
            distinct_codes, codes = _number_by_first_appearance(codes * len(values) + value_ids)
            keys = [(*keys[code // len(values)], values[code % len(values)]) for code in distinct_codes]
        self.unit_rows, self.group_ids = rows, codes
        self.keys: list[Any] = keys
        if not self.has_tuple_keys:
            self.keys = [key[0] if key else None for key in keys]
            self.column_types = {"group": next(iter(self.column_types.values()), "string")}

    def sum_by_group(self, unit_values: Int64Array) -> list[int]:
        sums = np.zeros(len(self.keys), np.int64)
        np.add.at(sums, self.group_ids, unit_values[self.unit_rows])
        return list(sums.tolist())


def _validate_names(group_by: GroupBy) -> list[str]:
    if group_by is None or isinstance(group_by, str):
        return [] if group_by is None else [group_by]
    is_list = isinstance(group_by, list | tuple) and all(isinstance(name, str) for name in group_by)
    if not is_list or not group_by or len(set(group_by)) < len(group_by):
        raise make_argument_error(
            "group_by", "the name of a field or annotation, or a list of them", group_by
        )
    return list(group_by)


def _is_annotation(context: SearchContext, field: Field, name: str) -> bool:
    annotation_names = list_annotation_names(context.snapshot, field)
    if name not in (BOOK_FIELD, *context.schema.fields, *annotation_names):
        raise ArgumentError(
            f"group_by: {name!r} is neither a field ({', '.join(context.schema.fields)}) nor an annotation "
            f"of {field.name!r} ({', '.join(annotation_names) or 'it has none'})"
            + ("; index the books with --speakers" if name == "speaker" else "")
        )
    return name in annotation_names and name not in context.schema.fields


def _number_by_first_appearance(codes: Int64Array) -> tuple[list[int], Int64Array]:
    """Return the distinct `codes` in order of first appearance, and the index of each code among them."""
    distinct_codes, first_rows, inverse = np.unique(codes, return_index=True, return_inverse=True)
    order = first_rows.argsort()
    return distinct_codes[order].tolist(), order.argsort()[inverse]


def _split_by_annotation(
    context: SearchContext, field: Field, annotation: str, doc_ids: DocIds
) -> tuple[Ranges, Int64Array, list[Any]]:
    """Return the spans and the gaps between them, sorted, with their label ids and the labels."""
    reader = get_annotation_reader(context.snapshot, field, annotation)
    span_doc_ids, first_positions, last_positions, label_ids = reader.read_spans(doc_ids)
    spans = Ranges(
        compute_keys(span_doc_ids, first_positions), compute_keys(span_doc_ids, last_positions) + 1
    )
    labels = reader.labels
    order = np.lexsort((spans.starts, label_ids))
    spans, label_ids = spans.take(order), label_ids[order]
    # A token counts once for a label, even if spans with that label overlap.
    has_overlap = (label_ids[1:] == label_ids[:-1]) & (spans.starts[1:] < spans.ends[:-1])
    overlapping_ids = np.unique(label_ids[1:][has_overlap])
    is_disjoint = ~np.isin(label_ids, overlapping_ids)
    parts, part_label_ids = [spans.take(is_disjoint)], [label_ids[is_disjoint]]
    for label_id in overlapping_ids.tolist():
        parts.append(spans.take(slice(*label_ids.searchsorted([label_id, label_id + 1]))).merge_overlapping())
        part_label_ids.append(np.full(len(parts[-1].starts), label_id))
    parts.append(spans.complement(doc_ids))
    part_label_ids.append(np.full(len(parts[-1].starts), len(labels)))
    ranges = Ranges.concatenate(parts)
    order = ranges.starts.argsort(kind="stable")
    return ranges.take(order), np.concatenate(part_label_ids).astype(np.int64)[order], [*labels, None]


def _read_field_values(context: SearchContext, name: str, doc_ids: DocIds) -> _FieldValues:
    schema = context.schema
    if name not in schema.fields:  # without BOOK_FIELD, each document is a book
        if schema.id_field is None:
            numbers = [read_document_id(context, doc_id) for doc_id in poll_deadline(doc_ids.tolist())]
            return _FieldValues(doc_ids, np.arange(len(doc_ids)), numbers, "integer")
        name = schema.id_field
    field = schema.fields[name]
    if field.indexed and (field.sortable or field.type.is_sortable):
        reader = context.get_field_reader(name)
        reader = reader.sort_reader or reader
        terms, value_ids, value_doc_ids, _ = reader.scan_postings()
        values = list(map(reader.field.type.decode_term, terms))
    else:
        values, value_ids, value_doc_ids = _read_stored_values(context, field, doc_ids)
    empty_doc_ids = doc_ids[np.isin(doc_ids, value_doc_ids, invert=True, kind="table")]
    value_doc_ids = np.concatenate([value_doc_ids, empty_doc_ids])
    all_value_ids = np.concatenate([value_ids, np.full(len(empty_doc_ids), len(values))])
    order = value_doc_ids.argsort(kind="stable")
    return _FieldValues(value_doc_ids[order], all_value_ids[order], [*values, None], field.type.column_type)


def _read_stored_values(
    context: SearchContext, field: Field, doc_ids: DocIds
) -> tuple[list[Any], DocIds, DocIds]:
    """Return the distinct values of a field without doc values, and pairs of value id and doc id."""
    if not (field.stored and (field.type.is_tokenized or field.type.is_sortable)):
        raise ArgumentError(f"cannot group by field {field.name!r}: it has no sortable or stored scalars")
    ids_by_value: dict[Any, int] = {}
    pairs = []
    for doc_id in poll_deadline(doc_ids.tolist()):
        stored_value = read_stored_document(context, doc_id).get(field.name, [])
        for value in dict.fromkeys(stored_value if isinstance(stored_value, list) else [stored_value]):
            pairs.append((ids_by_value.setdefault(value, len(ids_by_value)), doc_id))
    value_ids, value_doc_ids = np.array(pairs, np.int32).reshape(-1, 2).T
    return list(ids_by_value), value_ids, value_doc_ids
