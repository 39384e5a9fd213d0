"""Computes the vectors of the fields that have an embedder, for a batch of validated documents."""

from collections.abc import Sequence

from lucenepy.document.embedders import EmbeddingInputError, FieldEmbedder
from lucenepy.document.nested_objects import WHOLE_VALUE
from lucenepy.document.schema import Field, Schema
from lucenepy.document.stored_document import EXTRAS_KEY
from lucenepy.errors import ArgumentError, DocumentError
from lucenepy.index.writing.document_validator import COPIES_KEY, Document


def add_embeddings(schema: Schema, documents: Sequence[Document]) -> None:
    """Set the vectors that `documents` lack, so that bisecting a failed batch embeds none of them again.

    Raises:
        DocumentError: The model fails, or returns an invalid vector, for some of `documents`.
        PluginError: The model cannot be loaded, has changed, or fails for any text.
    """
    for name, embedder in schema.embedders.items():
        _embed_field(schema.fields[name], embedder, [item for item in documents if name not in item])


def _embed_field(field: Field, embedder: FieldEmbedder, documents: list[Document]) -> None:
    texts_by_row = {
        row: text
        for row, document in enumerate(documents)
        if (text := _join_source_values(document, embedder.source)).strip()
    }
    if not texts_by_row:
        return
    try:
        vectors = embedder.embed_documents(list(texts_by_row.values()))
    except EmbeddingInputError as error:
        raise DocumentError(f"field {field.name!r}: {error}") from error
    invalid_vector_error = None
    for row, vector in zip(texts_by_row, vectors, strict=True):
        if not vector.any():  # the model knows no token of the text
            continue
        try:
            documents[row][field.name] = field.validate_value(vector)
        except ArgumentError as error:
            invalid_vector_error = error
            continue
        if field.stored and "shape" in (extras := documents[row].get(EXTRAS_KEY, {})):
            extras["shape"][field.name] = WHOLE_VALUE
    if invalid_vector_error:
        raise DocumentError(
            f"{embedder.component.component} returned an invalid vector: {invalid_vector_error}"
        )


def _join_source_values(document: Document, source: str) -> str:
    """Return the values of `source` and those that are copied to it, one on each line."""
    value = document.get(source, [])
    values = [*(value if type(value) is list else [value]), *document.get(COPIES_KEY, {}).get(source, ())]
    return "\n".join(map(str.__str__, values))
