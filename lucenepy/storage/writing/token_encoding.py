"""The encoding of analyzed tokens as input for Tantivy.

A document's tokens are joined into one space-separated string, with a placeholder at each empty position.
Tantivy's whitespace tokenizer and a stop filter for the placeholder restore the positions. Such a string
cannot represent two tokens at one position, or a term that equals the placeholder, so documents with those
use the slower pretokenized form, a JSON object with a list of tokens.
"""

import heapq
import io
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import orjson
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from lucenepy.errors import LimitError
from lucenepy.storage import layout
from lucenepy.util.arrays import BoolArray, Int32Array, Int64Array, UInt8Array
from lucenepy.util.jit import kernel

MAX_TERM_BYTES = 32_766  # Lucene's limit
_MAX_ESCAPED_TERM_BYTES = 65_530  # Tantivy silently drops a longer token

PLACEHOLDER = "\x7f"  # never indexed; the one control character that JSON does not escape

_VECTOR_BYTES = 16
_ONE = np.uint64(1)
_SPACE = ord(" ")
_NEWLINE = ord("\n")
_PLACEHOLDER_BYTE = ord(PLACEHOLDER)
_PLACEHOLDER_VECTOR = np.frombuffer(f"{PLACEHOLDER} ".encode() * (_VECTOR_BYTES // 2), np.uint8)
_MAX_PLACEHOLDERS_PER_TOKEN = 64  # above this, the pretokenized form is faster
# The backslash is first. The control characters are those that an escaped term may contain.
_JSON_ESCAPES = [
    (character.encode(), orjson.dumps(character)[1:-1])
    for character in ("\\", '"', layout.EMPTY_TERM, layout.escape_term(" ")[0], layout.PAYLOAD_SEPARATOR)
]


class Utf8Terms(NamedTuple):
    """Terms in UTF-8. Term `i` is `data[offsets[i] : offsets[i + 1]]`."""

    data: UInt8Array
    offsets: Int64Array

    @classmethod
    def from_terms(cls, terms: Sequence[str]) -> Utf8Terms:
        encoded_terms = [term.encode() for term in terms]
        offsets = np.cumsum([0, *map(len, encoded_terms)], dtype=np.int64)
        return cls(np.frombuffer(bytearray().join(encoded_terms), np.uint8), offsets)

    def get_term(self, term_id: int) -> str:
        return self.data[self.offsets[term_id] : self.offsets[term_id + 1]].tobytes().decode()


class FieldTokens(NamedTuple):
    """One field's tokens in a batch. Document `i` has the tokens `doc_starts[i] : doc_starts[i + 1]`."""

    terms: Utf8Terms
    doc_starts: Int64Array
    term_ids: Int32Array
    positions: Int32Array
    frequencies: Int32Array | None = None  # by default, each token is one occurrence

    def select(self, token_indices: NDArray[np.intp]) -> FieldTokens:
        """Return the tokens at the ascending `token_indices`."""
        doc_starts = np.searchsorted(token_indices, self.doc_starts).astype(np.int64, copy=False)
        frequencies = None if self.frequencies is None else self.frequencies[token_indices]
        return FieldTokens(
            self.terms, doc_starts, self.term_ids[token_indices], self.positions[token_indices], frequencies
        )


@dataclass
class EncodedTokens:
    """Tantivy's input for one field of a batch. Each document is either joined or pretokenized."""

    joined_texts: list[str]  # escaped for JSON; "" for a pretokenized document
    is_joined: BoolArray
    pretokenized_texts: dict[int, str]  # JSON objects, by row
    token_counts: Int64Array
    overlap_counts: Int64Array


def escape_json(escaped_terms: bytes) -> bytes:
    """Escape `escaped_terms` for a JSON string, except for newlines. Returns the argument if it is safe."""
    for character, escape_sequence in _JSON_ESCAPES:
        if character in escaped_terms:
            escaped_terms = escaped_terms.replace(character, escape_sequence)
    return escaped_terms


def validate_and_escape_term(term: str) -> str:
    """Return `term` escaped, or raise LimitError if it is too long."""
    if len(term) > MAX_TERM_BYTES // 4 and (size := len(term.encode())) > MAX_TERM_BYTES:
        raise LimitError(
            f"the term starting with {term[:30]!r} has {size:,} bytes, and the limit is {MAX_TERM_BYTES:,}"
        )
    return _validate_escaped_term(layout.escape_term(term), term)


def encode_tokens(tokens: FieldTokens) -> EncodedTokens:
    """Encode `tokens`, or raise LimitError if a term is too long."""
    if tokens.frequencies is not None:
        return _encode_repeated_tokens(tokens._replace(frequencies=None), tokens.frequencies)
    encoded, has_only_safe_terms = _join_documents(tokens)
    if not has_only_safe_terms:
        return _encode_with_escaped_terms(*_escape_used_terms(tokens), tokens)
    if not encoded.is_joined.all():
        unjoined_tokens = tokens.select(np.flatnonzero((~encoded.is_joined).repeat(encoded.token_counts)))
        _add_pretokenized_texts(encoded, *_escape_used_terms(unjoined_tokens), unjoined_tokens)
    return encoded


def _encode_repeated_tokens(tokens: FieldTokens, frequencies: Int32Array) -> EncodedTokens:
    """Repeat each token at its position, since Tantivy counts tokens. Repetitions add to the field length."""
    repetition_counts = np.diff(np.append(0, (frequencies - 1).cumsum(dtype=np.int64))[tokens.doc_starts])
    encoded = encode_tokens(tokens.select(np.arange(len(frequencies)).repeat(frequencies)))
    encoded.overlap_counts -= repetition_counts
    return encoded


class PayloadTerms(NamedTuple):
    """Terms of a payloads field: the token `token_indices[i]` has `escaped_terms[term_indices[i]]`."""

    escaped_terms: list[str]
    term_indices: NDArray[np.intp]
    token_indices: NDArray[np.intp]


def encode_payload_terms(tokens: FieldTokens, groups: Sequence[PayloadTerms]) -> EncodedTokens:
    """Encode the terms of all `groups` at the positions of their `tokens`."""
    escaped_terms: list[str] = []
    term_indices = []
    for group in groups:
        term_indices.append(group.term_indices + len(escaped_terms))
        escaped_terms += group.escaped_terms
    token_indices = np.concatenate([group.token_indices for group in groups])
    order = token_indices.argsort(kind="stable")
    return _encode_with_escaped_terms(
        escaped_terms, np.concatenate(term_indices)[order], tokens.select(token_indices[order])
    )


def list_speech_break_terms(breaks: Int64Array) -> PayloadTerms:
    """Return the marker term of each of `breaks`, the indices of the tokens that follow a break."""
    return PayloadTerms([layout.SPEECH_BREAK_TERM], np.zeros(len(breaks), np.intp), breaks)


class TokenSpans(NamedTuple):
    """Span `i` is from `first_tokens[i]` to `last_tokens[i]`, with the name and label `keys[key_ids[i]]`."""

    keys: list[tuple[str, str]]
    key_ids: Int64Array
    first_tokens: NDArray[np.intp]
    last_tokens: NDArray[np.intp]


def list_annotation_terms(spans: TokenSpans) -> PayloadTerms:
    """Return the annotation term of each of `spans`, at its first and at its last token."""
    limit = layout.MAX_LABEL_CHARACTERS
    truncated_keys = [(name[:limit], label[:limit]) for name, label in spans.keys]
    term_ids: dict[tuple[tuple[str, str], int], int] = {}
    # By key, a heap of the last token and the number of each layer.
    layer_heaps: dict[tuple[str, str], list[tuple[int, int]]] = {key: [] for key in truncated_keys}
    order = spans.first_tokens.argsort(kind="stable")
    first_tokens, last_tokens, term_indices = spans.first_tokens[order], spans.last_tokens[order], []
    for key_id, first, last in zip(
        spans.key_ids[order].tolist(), first_tokens.tolist(), last_tokens.tolist(), strict=True
    ):
        heap = layer_heaps[key := truncated_keys[key_id]]
        layer = heapq.heappop(heap)[1] if heap and heap[0][0] < first else len(heap)
        heapq.heappush(heap, (last, layer))
        term_indices.append(term_ids.setdefault((key, layer), len(term_ids)))
    terms = [layout.encode_annotation_term(*key, layer) for key, layer in term_ids]
    return PayloadTerms(terms, np.tile(term_indices, 2), np.concatenate([first_tokens, last_tokens]))


def list_payload_terms(
    tokens: FieldTokens, payload_ids: Int32Array, payloads: Sequence[bytes]
) -> PayloadTerms:
    """Return a payload term for each token whose element of `payload_ids` is not negative."""
    token_indices = np.flatnonzero(payload_ids >= 0)
    pair_keys = tokens.term_ids[token_indices].astype(np.int64) * len(payloads) + payload_ids[token_indices]
    unique_keys, pair_ids = np.unique(pair_keys, return_inverse=True)
    payload_terms = []
    for term_id, payload_id in map(divmod, unique_keys.tolist(), repeat(len(payloads))):
        term = tokens.terms.get_term(term_id)
        payload_term = layout.encode_payload_term(term, payloads[payload_id])
        payload_terms.append(_validate_escaped_term(payload_term, term))
    return PayloadTerms(payload_terms, pair_ids, token_indices)


def _validate_escaped_term(escaped_term: str, term: str) -> str:
    limit = _MAX_ESCAPED_TERM_BYTES
    if len(escaped_term) > limit // 4 and (size := len(escaped_term.encode())) > limit:
        raise LimitError(
            f"the term starting with {term[:30]!r} is too long: it has {size:,} bytes with its escapes and "
            f"payload, and the limit is {limit:,}"
        )
    return escaped_term


def _escape_used_terms(tokens: FieldTokens) -> tuple[list[str], NDArray[np.intp]]:
    """Return the validated and escaped terms that `tokens` use, and each token's index among them."""
    used_term_ids, term_indices = np.unique(tokens.term_ids, return_inverse=True)
    return [
        validate_and_escape_term(tokens.terms.get_term(term_id)) for term_id in used_term_ids.tolist()
    ], term_indices


def _encode_with_escaped_terms(
    escaped_terms: list[str], term_indices: NDArray[np.intp], tokens: FieldTokens
) -> EncodedTokens:
    """Encode `tokens`, with `escaped_terms[term_indices[i]]` as the term of token `i`."""
    terms = Utf8Terms.from_terms(escaped_terms)
    encoded, _ = _join_documents(tokens._replace(terms=terms, term_ids=term_indices.astype(np.int32)))
    _add_pretokenized_texts(encoded, escaped_terms, term_indices, tokens)
    return encoded


def _add_pretokenized_texts(
    encoded: EncodedTokens, escaped_terms: list[str], term_indices: NDArray[np.intp], tokens: FieldTokens
) -> None:
    """Add to `encoded` the pretokenized form of each document that is not joined."""
    for row in np.flatnonzero(~encoded.is_joined).tolist():
        token_slice = slice(tokens.doc_starts[row], tokens.doc_starts[row + 1])
        terms = map(escaped_terms.__getitem__, term_indices[token_slice].tolist())
        positions = tokens.positions[token_slice].tolist()
        # A token is its start offset, end offset, position, term and position length.
        tantivy_tokens = list(zip(repeat(0), repeat(0), positions, terms, repeat(1)))
        encoded.pretokenized_texts[row] = orjson.dumps({"text": "", "tokens": tantivy_tokens}).decode()


def _join_documents(tokens: FieldTokens) -> tuple[EncodedTokens, bool]:
    """Join the joinable documents. The flag is false if a term must be escaped or is too long."""
    (term_data, term_offsets), doc_starts, term_ids, positions, _ = tokens
    token_counts = doc_starts[1:] - doc_starts[:-1]
    overlap_counts = np.empty(len(token_counts), np.int64)
    is_joinable = np.empty(len(token_counts), np.bool_)
    size, separator_bytes, has_valid_lengths = _measure_documents(
        term_data, term_offsets, doc_starts, term_ids, positions, overlap_counts, is_joinable
    )
    output = np.empty(size + _VECTOR_BYTES, np.uint8)
    _write_joined_texts(term_data, term_offsets, doc_starts, term_ids, positions, is_joinable, output)
    # A reserved byte that is not a separator is in a term, which must then be escaped.
    is_safe = has_valid_lengths and int(np.count_nonzero(output[:size] <= _SPACE)) == separator_bytes
    lines = io.BytesIO(escape_json(output[:size].tobytes()))  # finds newlines faster than bytes.split
    joined_texts = [line[:-1].decode() for line in lines]
    return EncodedTokens(joined_texts, is_joinable, {}, token_counts, overlap_counts), is_safe


@kernel
def _measure_documents(
    term_data: UInt8Array,
    term_offsets: Int64Array,
    doc_starts: Int64Array,
    term_ids: Int32Array,
    positions: Int32Array,
    overlap_counts: Int64Array,
    is_joinable: BoolArray,
) -> tuple[int, int, bool]:
    """Fill `overlap_counts` and `is_joinable`.

    Returns the size of the joined texts, the part of it that is separators, and whether
    all terms have from 1 to MAX_TERM_BYTES bytes. Unsigned indices avoid Numba's wraparound check.
    """
    total_term_bytes = separator_bytes = 0
    has_term_data = len(term_data) > 0
    has_valid_lengths = True
    for row in range(len(is_joinable)):
        previous_position, overlap_count, term_bytes = -1, 0, 0
        has_placeholder_term = False
        for token_index in range(np.uint64(doc_starts[row]), np.uint64(doc_starts[row + 1])):
            overlap_count += positions[token_index] <= previous_position
            previous_position = positions[token_index]
            term_id = np.uint64(term_ids[token_index])
            length = term_offsets[term_id + _ONE] - term_offsets[term_id]
            term_bytes += length
            if has_term_data:
                first_byte = term_data[np.uint64(term_offsets[term_id] if length else 0)]
                has_placeholder_term |= (first_byte == _PLACEHOLDER_BYTE) & (length == 1)
            has_valid_lengths &= (length > 0) & (length <= MAX_TERM_BYTES)
        token_count = doc_starts[row + 1] - doc_starts[row]
        placeholder_count = previous_position + 1 - token_count
        max_placeholder_count = (token_count + 1) * _MAX_PLACEHOLDERS_PER_TOKEN
        overlap_counts[row] = overlap_count
        is_joinable[row] = (
            overlap_count == 0 and placeholder_count <= max_placeholder_count and not has_placeholder_term
        )
        total_term_bytes += term_bytes + placeholder_count if is_joinable[row] else 0
        separator_bytes += 1 + (token_count + placeholder_count if is_joinable[row] else 0)
    return total_term_bytes + separator_bytes, separator_bytes, has_valid_lengths


@kernel
def _write_joined_texts(
    term_data: UInt8Array,
    term_offsets: Int64Array,
    doc_starts: Int64Array,
    term_ids: Int32Array,
    positions: Int32Array,
    is_joinable: BoolArray,
    output: UInt8Array,
) -> None:
    """Write one line of terms and placeholders for each document. `output` has _VECTOR_BYTES of padding."""
    offset = np.uint64(0)
    for row in range(len(is_joinable)):
        if is_joinable[row]:
            next_position = 0
            for token_index in range(np.uint64(doc_starts[row]), np.uint64(doc_starts[row + 1])):
                # Copying a full vector is faster than a loop with an unpredictable iteration count.
                placeholders_end = offset + np.uint64(2 * (positions[token_index] - next_position))
                _copy_vector(_PLACEHOLDER_VECTOR, 0, output, offset)
                while offset + np.uint64(_VECTOR_BYTES) < placeholders_end:
                    offset += np.uint64(_VECTOR_BYTES)
                    _copy_vector(_PLACEHOLDER_VECTOR, 0, output, offset)
                offset, next_position = placeholders_end, positions[token_index] + 1
                term_id = np.uint64(term_ids[token_index])
                start, end = term_offsets[term_id], term_offsets[term_id + _ONE]
                if end - start <= _VECTOR_BYTES and start + _VECTOR_BYTES <= len(term_data):
                    _copy_vector(term_data, start, output, offset)
                else:
                    for index in range(end - start):
                        output[np.int64(offset) + index] = term_data[start + index]
                offset += np.uint64(end - start)
                output[offset] = _SPACE
                offset += _ONE
        output[offset] = _NEWLINE
        offset += _ONE


@intrinsic  # type: ignore[untyped-decorator]
def _copy_vector(
    typing_context: Any, source: Any, source_offset: Any, target: Any, target_offset: Any
) -> Any:
    """Copy _VECTOR_BYTES bytes from `source[source_offset:]` to `target[target_offset:]` as one vector."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def get_vector_pointer(array_type: Any, array: Any, index: Any) -> Any:
            pointer = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
            return builder.bitcast(pointer, ir.VectorType(ir.IntType(8), _VECTOR_BYTES).as_pointer())

        vector = builder.load(get_vector_pointer(source, *arguments[:2]), align=1)
        builder.store(vector, get_vector_pointer(target, *arguments[2:]), align=1)

    return types.none(source, source_offset, target, target_offset), generate
