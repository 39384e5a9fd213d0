"""The words of the stored text from which a term was made, so that a suggestion need not show a stem."""

from collections import Counter
from typing import cast

import numpy as np

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.reader.field_reader import FieldReader
from lucenepy.search.context import SearchContext
from lucenepy.search.stored_documents import read_stored_document
from lucenepy.util.arrays import DocIds
from lucenepy.util.cache import BoundedCache
from lucenepy.util.deadline import poll_deadline

_MAX_SAMPLED_DOCS = 12
_MAX_SAMPLED_CHARACTERS = 20_000  # no further document is read beyond it
_MAX_CACHED_TERMS = 10_000


def may_have_stems(reader: FieldReader) -> bool:
    """Return whether a term of the field can differ from its normalized word."""
    return reader.field.analyzer is not None and reader.field.analyzer.may_stem


def list_surface_forms(
    context: SearchContext, reader: FieldReader, term: str, within: DocIds | None = None
) -> list[str]:
    """Return the normalized words for `term` in a sample of the documents `within`, the most frequent first.

    The result is `[term]` if the field does not stem, or if its text is not stored.
    """
    if not (may_have_stems(reader) and reader.field.stored):
        return [term]
    cache = cast(
        BoundedCache[str, list[str]],
        reader.cache.setdefault(list_surface_forms, BoundedCache(_MAX_CACHED_TERMS)),
    )
    if within is None and (forms := cache.get(term)):
        return forms
    assert reader.field.analyzer is not None
    texts = _sample_texts(context, reader, reader.get_postings(term).read(within)[0])
    forms = _count_forms(reader.field.analyzer, texts, term) or [term]
    return cache.store(term, forms) if within is None else forms


def _sample_texts(context: SearchContext, reader: FieldReader, doc_ids: DocIds) -> list[str]:
    """Read evenly spaced documents in order of addition, which does not depend on the segments."""
    doc_ids = doc_ids[np.argsort(context.snapshot.insertion_order.read_keys(doc_ids))]
    texts: list[str] = []
    for doc_id in poll_deadline(doc_ids[:: len(doc_ids) // _MAX_SAMPLED_DOCS + 1].tolist()):
        value = read_stored_document(context, doc_id).get(reader.field.name, [])
        texts += [text for text in (value if isinstance(value, list) else [value]) if isinstance(text, str)]
        if sum(map(len, texts)) > _MAX_SAMPLED_CHARACTERS:
            break
    return texts


def _count_forms(analyzer: Analyzer, texts: list[str], term: str) -> list[str]:
    batch = analyzer.analyze_batch(texts, annotate=analyzer.terms_may_depend_on_annotations)
    term_ids = np.unique(batch.term_ids)
    is_term = [candidate == term for candidate in batch.vocabulary.list_indexed_terms(term_ids)]
    rows = np.flatnonzero(np.isin(batch.term_ids, term_ids[np.array(is_term, np.bool_)]))
    text_indices = batch.doc_starts.searchsorted(rows, side="right") - 1
    spans = zip(text_indices.tolist(), batch.starts[rows].tolist(), batch.ends[rows].tolist(), strict=True)
    counts = Counter(analyzer.normalize(texts[index][start:end]) for index, start, end in spans)
    # A synonym, a shingle or an n-gram has the offsets of other text, which is not a form of the term.
    forms = [form for form in counts if _is_form_of(analyzer, form, term)]
    return sorted(forms, key=lambda form: (-counts[form], len(form), form))


def _is_form_of(analyzer: Analyzer, form: str, term: str) -> bool:
    terms = {query_term.term for query_term in analyzer.terms(form)}
    return term in terms and terms <= {term, form} and form[:1] == term[:1]
