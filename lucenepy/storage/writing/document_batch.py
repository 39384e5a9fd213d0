"""A batch of documents, which is filled column by column and then converted to JSON for Tantivy.

Tantivy parses a JSON document in one call without the GIL, whereas a tantivy.Document takes a call with the
GIL for each value. A document is the concatenation of one JSON fragment from each column.
"""

from binascii import b2a_base64
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import orjson

from lucenepy.storage import layout
from lucenepy.storage.writing.token_encoding import (
    EncodedTokens,
    FieldTokens,
    TokenSpans,
    encode_payload_terms,
    encode_tokens,
    escape_json,
    list_annotation_terms,
    list_payload_terms,
    list_speech_break_terms,
)
from lucenepy.util.arrays import BoolArray, Float32Array, Int32Array, Int64Array

_PRETOKENIZED_EXPANSION = 4


class VectorColumn(NamedTuple):
    """The vectors of one field in a batch."""

    field_name: str
    similarity: str
    rows: Int64Array  # the documents that have a vector
    vectors: Float32Array


class DocumentBatch:
    """Documents to be indexed. Each `set_` method sets one field of all documents."""

    def __init__(self, short_fields: Sequence[bytes], large_texts: Mapping[int, Sequence[bytes]]) -> None:
        """Start with the stored fields: `short_fields` of each document, and `large_texts` by row."""
        self._doc_count = len(short_fields)
        self._columns: list[Iterable[str]] = []  # the fragments of object members, each with a trailing comma
        self._number_columns: list[list[str]] = []
        self.vector_columns: list[VectorColumn] = []  # which Tantivy does not receive
        self.estimated_bytes = 0  # in Tantivy's queue
        self._set_strings(layout.SHORT_STORED_FIELD, _encode_base64(short_fields))
        arrays = {row: orjson.dumps(_encode_base64(texts)).decode() for row, texts in large_texts.items()}
        self._set_sparse_values(layout.LARGE_STORED_FIELD, arrays)

    def __len__(self) -> int:
        return self._doc_count

    def set_terms(self, field_name: str, terms: Sequence[str | list[str] | None]) -> None:
        """Set an untokenized field. `terms` has a term, a list of terms or None for each document."""
        self._set_strings(layout.get_terms_field_name(field_name), _escape_column(terms))

    def set_text(
        self,
        field_name: str,
        field_number: int,
        has_value: BoolArray,
        tokens: FieldTokens,
        annotation_masks: Mapping[str, BoolArray],
        payloads: tuple[Int32Array, Sequence[bytes]] | None,
        speech_breaks: Int64Array,
        spans: TokenSpans | None,
    ) -> None:
        """Set a tokenized field.

        Args:
            field_name: The field's name in the schema.
            field_number: The field's index in the schema.
            has_value: The mask of the documents with a value. Those without tokens get an explicit token
                count of 0, which records that the field exists.
            tokens: The tokens of all documents.
            annotation_masks: For each indexed annotation, the mask of the tokens that have it.
            payloads: Each token's index into the payloads, or -1, and the encoded payloads.
            speech_breaks: For each speech break, the index of the token after it.
            spans: The labelled spans.
        """
        encoded = encode_tokens(tokens)
        self._set_encoded_tokens(layout.get_terms_field_name(field_name), encoded)
        self._set_numbers(layout.get_token_count_column(field_number, None), encoded.token_counts, has_value)
        self._set_numbers(layout.get_overlap_count_column(field_number, None), encoded.overlap_counts)
        for annotation, mask in annotation_masks.items():
            encoded = encode_tokens(tokens.select(np.flatnonzero(mask)))
            self._set_encoded_tokens(layout.get_annotation_field_name(field_name, annotation), encoded)
            self._set_numbers(layout.get_token_count_column(field_number, annotation), encoded.token_counts)
            self._set_numbers(
                layout.get_overlap_count_column(field_number, annotation), encoded.overlap_counts
            )
        groups = [list_speech_break_terms(speech_breaks)] if len(speech_breaks) else []
        if payloads is not None:
            groups.append(list_payload_terms(tokens, *payloads))
        if spans is not None:
            groups.append(list_annotation_terms(spans))
        if groups:
            self._set_encoded_tokens(
                layout.get_payloads_field_name(field_name), encode_payload_terms(tokens, groups)
            )

    def set_insertion_keys(self, first_key: int) -> None:
        """Assign consecutive insertion keys to the documents, starting at `first_key`."""
        keys = np.arange(first_key, first_key + len(self))
        high_bits, low_bits = np.divmod(keys, 1 << layout.ORDER_LOW_BITS)
        self._set_numbers(layout.ORDER_HIGH_COLUMN, high_bits)
        self._set_numbers(layout.ORDER_LOW_COLUMN, low_bits)

    def iterate_json_documents(self) -> Iterator[str]:
        """Return the documents one at a time, so that each reuses the memory of the last."""
        numbers = repeat(f'{_format_key(layout.NUMBERS_FIELD)}"'), *self._number_columns, repeat('"}')
        return map("".join, zip(repeat("{", len(self)), *self._columns, *numbers, strict=False))

    def _set_encoded_tokens(self, tantivy_field: str, encoded_tokens: EncodedTokens) -> None:
        self._set_strings(tantivy_field, encoded_tokens.joined_texts)
        self._set_sparse_values(tantivy_field, encoded_tokens.pretokenized_texts, _PRETOKENIZED_EXPANSION)

    def _set_strings(self, tantivy_field: str, strings: Sequence[str]) -> None:
        """Set a field to `strings`, which are escaped for JSON. An empty string is no value."""
        prefix = f'{_format_key(tantivy_field)}"'
        if all(strings):
            self._columns += repeat(prefix), strings, repeat('",')
        else:
            self._columns.append([f'{prefix}{string}",' if string else "" for string in strings])
        self.estimated_bytes += sum(map(len, strings))

    def _set_sparse_values(self, tantivy_field: str, values: Mapping[int, str], expansion: int = 1) -> None:
        """Set a field to JSON `values` by row. In Tantivy's queue, they are `expansion` times as large."""
        if values:
            key, column = _format_key(tantivy_field), [""] * len(self)
            for row, value in values.items():
                column[row] = f"{key}{value},"
            self._columns.append(column)
            self.estimated_bytes += expansion * sum(map(len, column))

    def _set_numbers(self, column: str, values: Int64Array, mask: BoolArray | None = None) -> None:
        """Set `column` in the documents in `mask`, by default those with a nonzero value."""
        mask = values != 0 if mask is None else mask
        if mask.any():
            encode_number = _get_number_encoder(column)
            self._number_columns.append(list(map(encode_number, np.where(mask, values, -1).tolist())))


@cache
def _get_number_encoder(column: str) -> Callable[[int], str]:
    """Return a memoized function from a value of `column` to its term and a space, or "" if negative."""
    return lru_cache(4096)(lambda value: f"{layout.encode_number_term(column, value)} " if value >= 0 else "")


def _format_key(tantivy_field: str) -> str:
    return f"{orjson.dumps(tantivy_field).decode()}:"


def _encode_base64(values: Sequence[bytes]) -> list[str]:
    return b"".join(map(b2a_base64, values)).decode().split("\n")[:-1]


def _escape_column(column: Sequence[Any]) -> Sequence[str]:
    """Return each document's escaped terms, joined by spaces and escaped for JSON."""
    if list not in (types := set(map(type, column))) and "" not in column:
        terms = [term or "" for term in column] if type(None) in types else column
        content = "".join(terms).encode()
        # Fast paths: each document has at most one term, and no character but a space is reserved.
        if np.frombuffer(content, np.uint8).min(initial=0xFF) >= ord(" "):
            if b" " not in content and escape_json(content) is content:
                return terms
            lines = "\n".join(terms).replace(" ", layout.escape_term(" "))
            return escape_json(lines.encode()).decode().split("\n")
    term_lists = (value if isinstance(value, list) else [] if value is None else [value] for value in column)
    lines = "\n".join(" ".join(map(layout.escape_term, doc_terms)) for doc_terms in term_lists)
    return escape_json(lines.encode()).decode().split("\n")
