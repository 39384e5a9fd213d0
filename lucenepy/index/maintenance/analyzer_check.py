"""Detecting a changed analyzer by reanalyzing stored texts and comparing the tokens with the postings."""

from collections import Counter

import numpy as np

from lucenepy.document.schema import Field
from lucenepy.errors import LucenepyError
from lucenepy.search.searcher import Searcher
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.util.validation import describe_value

_MAX_SAMPLE_DOCUMENTS = 100
_TARGET_SAMPLE_TOKENS = 20_000  # the last document of the sample may exceed it
_MAX_DOCUMENT_TOKENS = 200_000  # longer documents would slow down opening the index


def find_token_mismatch(searcher: Searcher, field: Field) -> str | None:
    """Reanalyze a sample of the stored texts of `field`, and describe the first mismatch, if any."""
    if not (field.stored and field.analyzer) or searcher.schema.list_indexed_texts(field, {}) is None:
        return None
    reader = searcher.context.get_field_reader(field.name)
    token_counts = reader.token_counts
    candidates = np.flatnonzero((token_counts > 0) & (token_counts <= _MAX_DOCUMENT_TOKENS))
    candidates = candidates[:: len(candidates) // _MAX_SAMPLE_DOCUMENTS + 1]
    preceding_token_counts = np.cumsum(token_counts[candidates]) - token_counts[candidates]
    sample_doc_ids = candidates[preceding_token_counts < _TARGET_SAMPLE_TOKENS].astype(np.int32)
    expected_postings: dict[str, Counter[int]] = {}
    for doc_id in sample_doc_ids.tolist():
        stored_fields = read_stored_document(searcher.context, doc_id).get_flat_fields()
        try:
            batch = field.analyzer.analyze_batch(
                searcher.schema.list_indexed_texts(field, stored_fields) or []
            )
        except LucenepyError as error:
            return f"it rejects a stored text of field {field.name!r} ({error})"
        if (token_count := int(batch.term_frequencies.sum())) != token_counts[doc_id]:
            return (
                f"a stored text of field {field.name!r} had {token_counts[doc_id]} tokens "
                f"and now has {token_count}"
            )
        for term, freq in zip(
            batch.vocabulary.strings(batch.term_ids), batch.term_frequencies.tolist(), strict=True
        ):
            expected_postings.setdefault(term, Counter())[doc_id] += freq
    for term, expected_freqs in expected_postings.items():
        doc_ids, freqs = reader.term_field.get_postings(term).read(sample_doc_ids)
        if dict(zip(doc_ids.tolist(), freqs.tolist(), strict=True)) != expected_freqs and _is_encodable(term):
            return f"the postings of {describe_value(term)} in field {field.name!r} do not match its output"
    return None


def _is_encodable(term: str) -> bool:
    """Return whether `term` has no lone surrogate, which a filter can emit and is indexed as U+FFFD."""
    return not any("\ud800" <= character <= "\udfff" for character in term)
