"""The terms, postings, lengths and statistics of one field, over the live documents of a snapshot."""

import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from heapq import heapify, heappop, heappush
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from lucenepy.automata.automaton import Automaton
from lucenepy.document.schema import Field
from lucenepy.document.subfields import Subfield
from lucenepy.reader import doc_id_sets
from lucenepy.reader.doc_id_sets import ArrayDocIdSet, DocIdSet
from lucenepy.similarity.base import CollectionStatistics, Norms, Similarity
from lucenepy.storage import layout
from lucenepy.storage.codec.columns import Column, PackedArray
from lucenepy.storage.codec.doc_id_space import DocIdSpace
from lucenepy.storage.codec.postings import Postings, PostingsScan, PostingsUnion
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.util.arrays import BoolArray, DocIds, Int32Array, Int64Array
from lucenepy.util.cache import BoundedCache
from lucenepy.util.deadline import check_deadline

_POSTINGS_CACHE_BYTES = 64 << 20  # for each field
_CACHE_ENTRY_OVERHEAD_BYTES = 1000


class TermPostings(Protocol):
    """The postings of a term in the live documents, stored or derived. Doc ids are ascending."""

    cost: int  # an upper bound on `doc_freq` that needs no decoding

    @property
    def doc_freq(self) -> int: ...

    @property
    def total_freq(self) -> int: ...

    @property
    def estimated_bytes(self) -> int:
        """The approximate size of the block table and of any decoded data."""

    def read(self, within: DocIds | None = None) -> tuple[DocIds, Int32Array]:
        """Return the doc ids that contain the term, restricted to `within`, and their frequencies."""

    def read_positions(self, doc_ids: DocIds) -> tuple[Int64Array, Int32Array]:
        """Return `(offsets, positions)`, where `doc_ids[i]` has `positions[offsets[i] : offsets[i + 1]]`."""


def create_postings_union(documents: DocIdSpace, postings_lists: Sequence[TermPostings]) -> DocIdSet:
    """Return the set of the documents that are in any of `postings_lists`."""
    stored_lists = [postings for postings in postings_lists if isinstance(postings, Postings)]
    if len(stored_lists) == len(postings_lists):
        return PostingsUnion(documents, stored_lists)
    return ArrayDocIdSet(
        doc_id_sets.union_doc_ids([postings.read()[0] for postings in postings_lists], documents.max_doc)
    )


class FieldReader:
    """The reader of a field or of an indexed subfield.

    The snapshot caches its readers, so a reader does not reference the snapshot. The *matching terms* of a
    method with `automaton` and `prefix` consist of `prefix` and a suffix that `automaton` accepts.
    """

    is_derived = False  # whether its postings differ from those of `term_field`

    def __init__(self, snapshot: Snapshot, name: str, field: Field, subfield: Subfield | None) -> None:
        self.name, self.field, self.subfield = name, field, subfield
        self._annotation = subfield.annotation if subfield and not subfield.is_complement else None
        self._key = FieldReader, name  # the first element of its keys in the caches of segments
        self.documents = snapshot.documents
        self.term_field = snapshot.get_field(
            layout.get_annotation_field_name(field.name, self._annotation)
            if self._annotation
            else layout.get_terms_field_name(field.name)
        )
        self._field_numbers = snapshot.list_schema_numbers(field.name, field.number)  # by segment
        self._numbers_field = snapshot.get_field(layout.NUMBERS_FIELD)
        self._postings_cache = BoundedCache[str, TermPostings](_POSTINGS_CACHE_BYTES)
        self._columns: dict[Hashable, Column] = {}
        self._norms_by_encoding: dict[Hashable, Norms] = {}
        self.cache: dict[Hashable, object] = {}  # other values computed from this field, such as doc values
        sort_field = None if subfield else field.sort_field
        self.sort_reader = FieldReader(snapshot, name, sort_field, None) if sort_field else None
        key_field = None if subfield else field.collation_field
        self.collation_reader = FieldReader(snapshot, key_field.name, key_field, None) if key_field else None

    def get_postings(self, term: str) -> TermPostings:
        return self._postings_cache.get(term) or self._load_and_cache_postings(term)

    def get_doc_freq(self, term: str) -> int:
        """Return the number of live documents with `term`. It loads the postings only to count deletions."""
        if self.is_derived or self.documents.deleted_count or term in self._postings_cache:
            return self.get_postings(term).doc_freq
        return self.term_field.read_doc_freq(term)

    def list_terms(self, automaton: Automaton | None = None, prefix: str = "") -> list[str]:
        """Return the matching terms in code point order. Some may have no live postings."""
        return self.term_field.list_terms(automaton, prefix)

    def find_docs_with_any_term(self, automaton: Automaton | None = None, prefix: str = "") -> DocIdSet:
        """Return the set of the documents that contain any matching term."""
        return self.term_field.create_union(automaton, prefix)

    def find_docs_with_terms(self, terms: Sequence[str]) -> DocIdSet:
        """Return the set of the documents that contain any of `terms`."""
        if self.is_derived:
            return create_postings_union(self.documents, list(map(self.get_postings, terms)))
        return PostingsUnion(self.documents, [Postings(self.term_field, self.term_field.find_terms(terms))])

    def iterate_most_frequent_terms(self, prefix: str) -> Iterator[tuple[str, int]]:
        """Yield each term with `prefix` and its doc freq, by descending doc freq and then by term."""
        # Stored doc freqs are upper bounds: they include deletions and, for a complement, excluded tokens.
        upper_bounds = self.term_field.read_doc_freqs(prefix)
        heap = [(-max_doc_freq, term, False) for term, max_doc_freq in upper_bounds.items()]
        heapify(heap)
        while heap:
            check_deadline()
            negated_doc_freq, term, is_exact = heappop(heap)
            if is_exact:
                yield term, -negated_doc_freq
            elif doc_freq := self.get_postings(term).doc_freq:
                heappush(heap, (-doc_freq, term, True))

    def scan_postings(self, automaton: Automaton | None = None, prefix: str = "") -> PostingsScan:
        """Return the matching terms with all their live postings."""
        return self.term_field.scan_postings(automaton, prefix)

    @property
    def token_count_column(self) -> Column:
        """The number of tokens of each document, or of distinct values if the field is not tokenized."""
        return self._get_column("token_counts", self._read_token_counts)

    @cached_property
    def token_counts(self) -> Int32Array:
        """`token_count_column` as one array, with 0 for deleted documents."""
        token_counts = self.token_count_column.concatenate(np.int32)
        token_counts[self.documents.deleted_doc_ids] = 0
        return token_counts

    @cached_property
    def docs_with_value(self) -> DocIds:
        """The doc ids that have a value in this field, even a text without tokens."""
        has_value = self._get_column("has_value", self._read_has_value).concatenate(np.uint8)
        has_value[self.documents.deleted_doc_ids] = 0
        return np.flatnonzero(has_value.view(np.bool_)).astype(np.int32)

    def has_value(self, doc_id: int) -> bool:
        """Return whether `doc_id` is in `docs_with_value`, without building that array."""
        column = self._get_column("has_value", self._read_has_value)
        return bool(column.take(np.array([doc_id], np.int32), np.uint8)[0])

    @cached_property
    def has_overlaps(self) -> bool:
        """Whether any document, even a deleted one, has a token with a position increment of 0."""
        return self.field.type.is_tokenized and any(
            segment.get_cached((self._key, "has_overlaps"), self._has_overlaps, index)
            for index, segment in enumerate(self.documents.segments)
        )

    @cached_property
    def supports_exact_phrase_kernel(self) -> bool:
        """Whether the postings are stored with their positions, and no term can repeat at one position."""
        return self.field.type.is_tokenized and not self.is_derived and not self.has_overlaps

    @cached_property
    def statistics(self) -> CollectionStatistics:
        key, totals = (self._key, "statistics"), np.zeros(2, np.int64)
        for segment, token_counts in zip(
            self.documents.segments, self.token_count_column.arrays, strict=True
        ):
            sum_counts = partial(_sum_token_counts, token_counts.values)
            totals += segment.get_cached(key, sum_counts, slice(None))
            if segment.deletions:
                totals -= segment.deletions.sum_values(key, sum_counts)
        return CollectionStatistics(self.name, self.documents.live_count, *totals.tolist())

    def get_norms_column(self, similarity: Similarity) -> Column:
        """Return the norms, as `similarity` encodes the field lengths. Each takes one byte."""
        key = "norms", similarity.norm_encoding
        return self._columns.get(key) or self._get_column(key, partial(self._compute_norms, similarity))

    def get_norms(self, similarity: Similarity) -> Norms:
        """Return `get_norms_column` as one array, indexed by doc id."""
        norms = self._norms_by_encoding.get(similarity.norm_encoding)
        if norms is None:
            norms = self.get_norms_column(similarity).concatenate(np.uint8)
            norms = self._norms_by_encoding.setdefault(similarity.norm_encoding, norms)
        return norms

    def _load_postings(self, term: str) -> TermPostings:
        return self.term_field.get_postings(term)

    def _load_and_cache_postings(self, term: str) -> TermPostings:
        postings = self._load_postings(term)
        # Oversized postings are the most expensive to load, so they are cached too, as the only entry.
        term_bytes = sys.getsizeof(term)
        size = min(_CACHE_ENTRY_OVERHEAD_BYTES + term_bytes + postings.estimated_bytes, _POSTINGS_CACHE_BYTES)
        return self._postings_cache.store(term, postings, size)

    def _get_column(self, name: Hashable, read_segment: Callable[[int], NDArray[Any]]) -> Column:
        """Return the column `name`, calling `read_segment` with the index of each segment that lacks it."""

        def pack_segment(segment_index: int) -> PackedArray:
            check_deadline()
            return PackedArray(read_segment(segment_index))

        if (column := self._columns.get(name)) is None:
            arrays = [
                segment.get_cached((self._key, name), pack_segment, index)
                for index, segment in enumerate(self.documents.segments)
            ]
            column = self._columns[name] = Column(self.documents.doc_bases, arrays)
        return column

    def _read_token_counts(self, segment_index: int) -> Int64Array:
        if self.field.type.is_tokenized:
            return self._read_counts(segment_index, layout.get_token_count_column)
        term_field = self.term_field.select_segment(segment_index)
        return np.bincount(term_field.read_postings()[0], minlength=term_field.documents.max_doc)

    def _read_has_value(self, segment_index: int) -> BoolArray:
        if not self.field.type.is_tokenized:
            return self.token_count_column.arrays[segment_index].values.astype(np.bool_)
        numbers_field = self._numbers_field.select_segment(segment_index)
        column = layout.get_token_count_column(self._field_numbers[segment_index], None)
        doc_ids, _ = numbers_field.read_postings(prefix=f"{column}:")
        return doc_id_sets.to_mask(doc_ids, numbers_field.documents.max_doc)

    def _has_overlaps(self, segment_index: int) -> bool:
        return bool(self._read_counts(segment_index, layout.get_overlap_count_column).any())

    def _compute_norms(self, similarity: Similarity, segment_index: int) -> Norms:
        if not (self.field.type.is_tokenized and self.field.norms):
            lengths = np.ones(self.documents.segments[segment_index].max_doc, np.int32)
        else:
            lengths = self.token_count_column.arrays[segment_index].values.astype(np.int32)
            if similarity.discount_overlaps:
                lengths -= self._read_counts(segment_index, layout.get_overlap_count_column)
        return np.full(len(lengths), similarity.norms(lengths), np.uint8)

    def _read_counts(self, segment_index: int, get_column_name: layout.ColumnNameGetter) -> Int64Array:
        column = get_column_name(self._field_numbers[segment_index], self._annotation)
        return self._numbers_field.select_segment(segment_index).read_number_column(column)


def _sum_token_counts(token_counts: NDArray[Any], doc_ids: DocIds | slice) -> Int64Array:
    """Return the number of `doc_ids` that have a token, and their total number of tokens."""
    counts = token_counts[doc_ids]
    return np.array([np.count_nonzero(counts), counts.sum(dtype=np.int64)], np.int64)
