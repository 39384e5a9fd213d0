"""Reading the current version of a document, and applying the changes of `IndexWriter.patch` to it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from lucenepy.document.patches import apply_patch
from lucenepy.document.stored_document import StoredDocument
from lucenepy.errors import ArgumentError, LimitError, NotFoundError
from lucenepy.index.writing.batch_builder import encode_stored_fields
from lucenepy.index.writing.document_buffer import DocumentBuffer
from lucenepy.index.writing.document_validator import make_document_error
from lucenepy.index.writing.transaction import Transaction
from lucenepy.search.context import SearchContext
from lucenepy.search.id_lookup import require_doc_by_id
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.util.validation import describe_value, make_argument_error


class _CurrentDocument(NamedTuple):
    stored: StoredDocument
    unstored_names: list[str]  # the fields that have a value but are not stored
    unstored_vectors: dict[str, Any]  # the values of the vector fields among them


def create_patched_document(
    transaction: Transaction, buffer: DocumentBuffer, id_value: object, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the document that replaces the one with `id_value`. See `IndexWriter.patch` for the errors."""
    if not isinstance(changes, Mapping):
        raise make_argument_error("changes", "a mapping from field names to values", changes)
    schema = transaction.config.schema
    assert schema.id_field is not None
    stored, unstored_names, unstored_vectors = _read_current_document(transaction, buffer, id_value)
    document = dict(stored) | unstored_vectors
    for name in schema.embedders:  # computed again from the patched text
        document.pop(name, None)
    try:
        changed_values = apply_patch(schema, document, changes)
        id_field = schema.fields[schema.id_field]
        if id_field.validate_value(changed_values.get(id_field.name, id_value)) != id_value:
            raise ArgumentError(f"a patch cannot change the id_field {id_field.name!r}")
        prefixes = tuple(f"{path}." for path in changed_values if path not in schema.fields)
        for name in unstored_names:
            if not (
                stored.is_derived(name)
                or name in unstored_vectors
                or name in changed_values
                or name.startswith(prefixes)
            ):
                raise ArgumentError(
                    f"the patch would lose the field {name!r}, which is not stored: "
                    "include its value in changes, or None to remove it"
                )
    except (ArgumentError, LimitError) as error:
        raise make_document_error(schema, {schema.id_field: id_value}, None, error) from None
    return document


def _read_current_document(
    transaction: Transaction, buffer: DocumentBuffer, id_value: Any
) -> _CurrentDocument:
    """Read the document with the id `id_value`, including uncommitted changes."""
    schema = transaction.config.schema
    unstored_names = [name for name, field in schema.fields.items() if not field.stored]
    if validated := buffer.get_open_document(id_value):  # this saves writing a segment for each patch
        [short_fields], large_texts = encode_stored_fields(schema, [validated])
        stored = StoredDocument(
            schema,
            short_fields,
            lambda: [text.decode() for text in large_texts[0]],
            lambda name: validated[name].to_array().tolist(),
        )
        names = [name for name in unstored_names if validated.get(name, []) != []]
        vectors = {name: validated[name] for name in names if schema.fields[name].vector}
        return _CurrentDocument(stored, names, vectors)
    if id_value in buffer:
        buffer.flush(transaction)
    if not (transaction.id_tracker and transaction.id_tracker.is_in_use(id_value)):
        raise NotFoundError(f"no document has the id {describe_value(id_value)}")
    context = SearchContext(transaction.open_snapshot_with(id_value), schema, schema.similarity)
    doc_id = require_doc_by_id(context, id_value)
    names = [name for name in unstored_names if context.get_field_reader(name).has_value(doc_id)]
    vectors = {
        name: context.snapshot.read_vector(doc_id, name) for name in names if schema.fields[name].vector
    }
    return _CurrentDocument(read_stored_document(context, doc_id), names, vectors)
