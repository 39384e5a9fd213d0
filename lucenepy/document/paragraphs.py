"""The fields that locate a paragraph in its book."""

from lucenepy.document.schema import Schema

BOOK_FIELD = "book"
OFFSET_FIELD = "offset"


def has_paragraphs(schema: Schema) -> bool:
    """Return whether `schema` has the fields of an index whose documents are paragraphs of books."""
    return {BOOK_FIELD, OFFSET_FIELD, "paragraph"} <= schema.fields.keys()


def get_book_field(schema: Schema) -> str | None:
    """Return the field that identifies a book: `book` in an index of paragraphs, or else the `id_field`."""
    return BOOK_FIELD if has_paragraphs(schema) else schema.id_field
