"""Reading a document's stored fields by doc id."""

from functools import partial

from lucenepy.document.stored_document import StoredDocument
from lucenepy.search.context import SearchContext


def read_stored_document(context: SearchContext, doc_id: int) -> StoredDocument:
    snapshot = context.snapshot
    load_vector = partial(snapshot.read_vector, doc_id) if context.schema.vector_fields else None
    return StoredDocument(
        context.schema,
        snapshot.read_short_fields(doc_id),
        partial(snapshot.read_large_texts, doc_id),
        load_vector,
    )
