"""The encoding of an index's fields, terms and numbers in Tantivy. These strings are part of the format."""

import re
from typing import Protocol

# Tantivy fields that every index has.
NUMBERS_FIELD = "#numbers"  # per-document integers, indexed without frequencies; see encode_number_term
SHORT_STORED_FIELD = "#head"  # stored first; its single value contains the document's short fields
LARGE_STORED_FIELD = "#long"  # stored second, with one value for each large text

# Columns of NUMBERS_FIELD. The insertion order is split in two, so that it needs few distinct terms.
ORDER_HIGH_COLUMN = "h"
ORDER_LOW_COLUMN = "l"
ORDER_LOW_BITS = 10

_COUNT_COLUMN_PREFIXES = {None: "t", "spoken": "s"}  # by annotation

EMPTY_TERM = "\x00"
VECTOR_TERM = "v"  # the only term of a vector field; the vectors are in files of their own
PAYLOAD_SEPARATOR = "\x03"
# In a payloads field, at the position of each token that starts a speech directly after another speech.
SPEECH_BREAK_TERM = "break"

MAX_LABEL_CHARACTERS = 1024  # longer annotation names and labels are truncated in the index

_RESERVED_CHARACTER = re.compile("[\x00-\x20]")
_ESCAPE_SEQUENCE = re.compile("\x01(.)")


def get_terms_field_name(field_name: str) -> str:
    """Return the Tantivy field with all terms of a field. Only a tokenized field has positions."""
    return f"{field_name}#terms"


def get_annotation_field_name(field_name: str, annotation: str) -> str:
    """Return the Tantivy field with the tokens that have `annotation`, at their original positions."""
    return f"{field_name}#{annotation}"


def get_payloads_field_name(field_name: str) -> str:
    """Return the Tantivy field with the terms of custom payloads, speech breaks and annotations."""
    return f"{field_name}#payloads"


class ColumnNameGetter(Protocol):
    def __call__(self, field_number: int, annotation: str | None) -> str: ...


def get_token_count_column(field_number: int, annotation: str | None) -> str:
    """Return the column that counts a field's tokens with `annotation`, or all tokens if that is None."""
    return f"{_COUNT_COLUMN_PREFIXES[annotation]}{field_number}"


def get_overlap_count_column(field_number: int, annotation: str | None) -> str:
    """Return the column that counts the tokens with a position increment of 0, which norms discount."""
    return f"{_COUNT_COLUMN_PREFIXES[annotation].upper()}{field_number}"


def encode_number_term(column: str, value: int) -> str:
    """Return the term of NUMBERS_FIELD that sets `column` to `value`. The default value is 0."""
    return f"{column}:{value:x}"


def escape_term(term: str) -> str:
    """Escape the spaces and control characters in `term`. Escaping preserves the sort order."""
    if term and term.isprintable():  # only spaces are reserved, and a callback for each is slow
        return term.replace(" ", "\x01`")
    return _RESERVED_CHARACTER.sub(lambda match: "\x01" + chr(ord(match[0]) + 0x40), term) or EMPTY_TERM


def unescape_term(escaped_term: str) -> str:
    if escaped_term == EMPTY_TERM:
        return ""
    return _ESCAPE_SEQUENCE.sub(lambda match: chr(ord(match[1]) - 0x40), escaped_term)


def encode_payload_term(term: str, payload: bytes) -> str:
    return escape_term(term) + PAYLOAD_SEPARATOR + payload.hex()


def encode_annotation_prefix(name: str) -> str:
    """Return the prefix of an annotation's terms. No payload term starts with PAYLOAD_SEPARATOR."""
    return PAYLOAD_SEPARATOR + escape_term(name[:MAX_LABEL_CHARACTERS]) + PAYLOAD_SEPARATOR


def encode_annotation_term(name: str, label: str, layer: int) -> str:
    """Return the term of a payloads field that is at the first and at the last position of a span.

    The positions of a term pair up in order, so overlapping spans of one label are in different layers.
    """
    escaped_label = escape_term(label[:MAX_LABEL_CHARACTERS])
    return f"{encode_annotation_prefix(name)}{escaped_label}{PAYLOAD_SEPARATOR}{layer:x}"


def decode_annotation_term(term: str) -> tuple[str, str]:
    """Return the name and the label in a result of `encode_annotation_term`."""
    _, name, label, _ = term.split(PAYLOAD_SEPARATOR)
    return unescape_term(name), unescape_term(label)
