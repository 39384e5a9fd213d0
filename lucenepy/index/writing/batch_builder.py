"""Conversion of validated documents to a batch of tokens, terms and stored fields for the storage layer."""

import math
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from lucenepy.analysis.speech_breaks import find_speech_breaks
from lucenepy.analysis.token_batch import TokenBatch
from lucenepy.document import stored_document
from lucenepy.document.payloads import encode_payload
from lucenepy.document.schema import MAX_SORT_VALUE_CHARACTERS, Field, Schema
from lucenepy.document.subfields import FLAG_SUBFIELDS
from lucenepy.document.vectors import PackedVector
from lucenepy.errors import DocumentError, LimitError, LucenepyError
from lucenepy.index.writing.annotation_spans import annotate_values, locate_spans
from lucenepy.index.writing.deferrable_components import has_length_limited_tokenizer, is_deferrable
from lucenepy.index.writing.document_validator import COPIES_KEY, Document
from lucenepy.index.writing.embedding import add_embeddings
from lucenepy.storage.writing.document_batch import DocumentBatch, VectorColumn
from lucenepy.storage.writing.tantivy_schema import FieldLayout
from lucenepy.storage.writing.token_encoding import MAX_TERM_BYTES, FieldTokens, Utf8Terms
from lucenepy.util.arrays import Int32Array, Int64Array

MAX_POSITION = 2**31 - 129  # Lucene's limit


def create_field_layouts(schema: Schema) -> list[FieldLayout]:
    # Sort fields come last, so that the other fields have the same Tantivy ids without them.
    sort_fields = [hidden for field in schema.fields.values() for hidden in field.hidden_fields]
    return [
        FieldLayout(
            name, field.type.is_tokenized, tuple(subfield.annotation for subfield in field.indexed_subfields)
        )
        for name, field in schema.fields.items()
        if field.indexed
    ] + [FieldLayout(field.name, False, ()) for field in sort_fields]


def compute_max_deferrable_size(schema: Schema) -> float:
    """Return the size up to which `build_batch` cannot reject a validated document (-1 if none)."""
    if schema.embedders:
        return -1
    max_size = math.inf
    for field in schema.fields.values():
        if (analyzer := field.analyzer) is None or not field.indexed:
            continue
        max_size = min(max_size, MAX_POSITION // (field.position_increment_gap + 1))
        if not is_deferrable(analyzer) or not all(annotator.is_built_in for annotator in field.annotators):
            return -1
        if not has_length_limited_tokenizer(analyzer):
            max_size = min(max_size, MAX_TERM_BYTES // 8)
    return max_size


def build_batch(schema: Schema, documents: Sequence[Document]) -> DocumentBatch:
    """Analyze and encode `documents`. A DocumentError from here names the field but not the document."""
    add_embeddings(schema, documents)
    columns = _split_columns(schema, documents)
    batch = DocumentBatch(*encode_stored_fields(schema, documents, columns))
    if schema.copy_sources:
        _append_copies(columns, documents)
    for name, values in columns.items():
        if not (field := schema.fields[name]).indexed:
            continue
        if field.ignore_above is not None:
            values = [_remove_long_values(value, field.ignore_above) for value in values]
        try:
            if key_field := field.collation_field:
                batch.set_terms(
                    key_field.name, _encode_column(key_field, list(map(_truncate_sort_value, values)))
                )
            if field.type.is_tokenized:
                _add_text_column(batch, field, values)
                if field.sort_field:
                    batch.set_terms(field.sort_field.name, list(map(_truncate_sort_value, values)))
            else:
                batch.set_terms(
                    name, values if field.type.has_string_terms else _encode_column(field, values)
                )
            if field.vector:
                _add_vector_column(batch, field, values)
        except LucenepyError as error:
            raise DocumentError(f"field {name!r}: {error}") from error
    return batch


def encode_stored_fields(
    schema: Schema, documents: Sequence[Document], columns: dict[str, list[Any]] | None = None
) -> tuple[list[bytes], dict[int, list[bytes]]]:
    """Return the short fields and the large texts of `documents`, without the values of `copy_to`."""
    if schema.copy_sources:
        documents = [
            {name: value for name, value in document.items() if name != COPIES_KEY} for document in documents
        ]
    return stored_document.encode_stored_fields(
        schema, documents, columns or _split_columns(schema, documents)
    )


def _split_columns(schema: Schema, documents: Sequence[Document]) -> dict[str, list[Any]]:
    used_names = set().union(*documents)
    return {
        name: [document.get(name) for document in documents] for name in schema.fields if name in used_names
    }


def _append_copies(columns: dict[str, list[Any]], documents: Sequence[Document]) -> None:
    for row, document in enumerate(documents):
        for name, copies in document.get(COPIES_KEY, {}).items():
            if name not in columns:
                columns[name] = [None] * len(documents)
            columns[name][row] = _wrap_in_lists([columns[name][row]])[0] + copies


def _remove_long_values(value: str | list[str] | None, max_length: int) -> str | list[str] | None:
    if isinstance(value, list):
        return [item for item in value if len(item) <= max_length]
    return None if value is None or len(value) > max_length else value


def _truncate_sort_value(value: str | list[str] | None) -> str | list[str] | None:
    if isinstance(value, list):
        return [item[:MAX_SORT_VALUE_CHARACTERS] for item in value]
    return value and value[:MAX_SORT_VALUE_CHARACTERS]


def _encode_column(field: Field, values: list[Any]) -> Sequence[str | list[str] | None]:
    """Return the term, list of terms or None of each document, with one call to `encode_terms`."""
    if {list, type(None)}.isdisjoint(map(type, values)):
        return field.type.encode_terms(values)
    value_lists = _wrap_in_lists(values)
    terms = iter(field.type.encode_terms(list(chain.from_iterable(value_lists))))
    if list not in set(map(type, values)):
        return [next(terms) if doc_values else None for doc_values in value_lists]
    return [list(islice(terms, len(doc_values))) for doc_values in value_lists]


def _wrap_in_lists(values: list[Any]) -> list[list[Any]]:
    return [value if type(value) is list else [] if value is None else [value] for value in values]


def _add_vector_column(batch: DocumentBatch, field: Field, values: list[PackedVector | None]) -> None:
    assert field.vector is not None
    rows = np.flatnonzero([value is not None for value in values])
    vectors = np.frombuffer(b"".join(filter(None, values)), np.float32).reshape(len(rows), -1)
    batch.vector_columns.append(VectorColumn(field.name, field.vector.similarity, rows, vectors))


def _add_text_column(batch: DocumentBatch, field: Field, values: list[Any]) -> None:
    assert field.analyzer is not None
    if {list, type(None)}.isdisjoint(map(type, values)):
        texts = values
        token_batch = field.analyzer.analyze_batch(texts)
        doc_starts, positions = token_batch.doc_starts, token_batch.positions
        has_value = np.ones(len(values), np.bool_)
    else:
        value_lists = _wrap_in_lists(values)
        texts = list(chain.from_iterable(value_lists))
        token_batch = field.analyzer.analyze_batch(texts)
        value_offsets = np.cumsum([0, *map(len, value_lists)])
        doc_starts = token_batch.doc_starts[value_offsets]
        has_value = np.diff(value_offsets) > 0
        positions = _concatenate_positions(token_batch, value_offsets, field.position_increment_gap)
    frequencies = token_batch.term_frequencies if token_batch.has_column("term_frequencies") else None
    tokens = FieldTokens(
        Utf8Terms(*token_batch.vocabulary.encode_utf8()),
        doc_starts,
        token_batch.term_ids,
        positions,
        frequencies,
    )
    masks = {subfield.annotation: subfield.select_tokens(token_batch) for subfield in field.indexed_subfields}
    payloads, speech_breaks = _encode_payloads(token_batch, field), find_speech_breaks(token_batch)
    spans = locate_spans(annotate_values(field, texts), token_batch)
    batch.set_text(field.name, field.number, has_value, tokens, masks, payloads, speech_breaks, spans)


def _concatenate_positions(token_batch: TokenBatch, value_offsets: Int64Array, gap: int) -> Int32Array:
    """Return positions that continue across the values of each document, with `gap` after each value.

    Document `d` has the texts `value_offsets[d]:value_offsets[d + 1]` of `token_batch`.
    """
    bases = np.concatenate([[0], np.cumsum(token_batch.position_counts.astype(np.int64) + gap)])
    bases = bases[:-1] - bases[value_offsets[:-1]].repeat(np.diff(value_offsets))
    positions = token_batch.positions + bases.repeat(np.diff(token_batch.doc_starts))
    if positions.max(initial=0) > MAX_POSITION:
        raise LimitError(
            f"with position_increment_gap {gap:,}, its values exceed the limit of {MAX_POSITION:,} positions"
        )
    return np.asarray(positions, np.int32)


def _encode_payloads(token_batch: TokenBatch, field: Field) -> tuple[Int32Array, list[bytes]] | None:
    """Return each token's payload id or -1, and the encoded payloads; or None if there are none to index.

    A payload that only repeats the token's subfield flag is omitted, because the subfield implies it.
    """
    flag_subfield = FLAG_SUBFIELDS[1]
    if not token_batch.has_column("payload_ids") and (
        field.has_flag_payloads or not token_batch.has_column(flag_subfield.annotation)
    ):
        return None
    payload_ids = token_batch.payload_ids
    is_omitted = payload_ids == 0
    if field.has_flag_payloads:
        is_omitted |= payload_ids == flag_subfield.select_tokens(token_batch) + 1
    if is_omitted.all():
        return None
    return np.where(is_omitted, np.int32(-1), payload_ids), list(map(encode_payload, token_batch.payloads))
