"""The terms of one Tantivy field and their postings, over all segments of a snapshot."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple

import numpy as np

from lucenepy.automata.automaton import Automaton
from lucenepy.storage import layout
from lucenepy.storage.codec import posting_blocks, postings_difference, postings_union, term_dictionary
from lucenepy.storage.codec.doc_id_space import NO_DELETIONS, DocIdSpace
from lucenepy.storage.codec.postings_union import BitSet
from lucenepy.storage.codec.segment import Segment
from lucenepy.storage.codec.term_dictionary import TermEntries
from lucenepy.storage.directory.mapped_file import get_array_address
from lucenepy.util.arrays import BoolArray, DocIds, Float32Array, Int32Array, Int64Array, UInt8Array

_ACCEPT_ALL = Automaton(np.zeros(1, np.int32), np.zeros((1, 1), np.int32), np.ones(1, np.bool_))
_NO_DOCS = np.empty(0, np.int32)
# The field length that each of Tantivy's one-byte norms decodes to, and the parameters of Tantivy's BM25.
_TANTIVY_LENGTHS = np.array(
    [*range(32), *(24 + (mantissa << shift) for shift in range(28) for mantissa in range(8, 16))]
)
_TANTIVY_K1, _TANTIVY_B = 1.2, 0.75
_FREQUENT_TERM_DOCS = 1 << 15  # from this many documents, a term's counts are kept across commits


class Postings:
    """The stored postings of a term in the live documents. Doc ids, passed or returned, are ascending."""

    __slots__ = ("_doc_freq", "_field", "_term", "_total_freq", "block_table", "block_table_address", "cost")

    def __init__(self, field: TermField, entries: TermEntries, term: str | None = None) -> None:
        self._field = field  # keeps the files mapped
        self._term = term  # None if `entries` belong to several terms
        self.block_table, self.block_table_address, self.cost = posting_blocks.build_block_table(
            field.segment_terms, entries
        )
        self._doc_freq = self._total_freq = -1

    @property
    def doc_freq(self) -> int:
        if self._doc_freq < 0:
            self._doc_freq = self._count_live_docs()
        return self._doc_freq

    @property
    def total_freq(self) -> int:
        if self._total_freq < 0:
            self._total_freq = int(self.read()[1].sum(dtype=np.int64))
        return self._total_freq

    @property
    def estimated_bytes(self) -> int:
        return self.block_table.nbytes

    def read(self, within: DocIds | None = None) -> tuple[DocIds, Int32Array]:
        """Return the doc ids that contain the term, restricted to `within`, and their frequencies."""
        if within is None:
            live_docs = self._field.documents.live_docs_or_empty
            return posting_blocks.read_all_postings(self.block_table_address, self.cost, live_docs)
        return posting_blocks.read_postings_within(self.block_table_address, within)

    def read_positions(self, doc_ids: DocIds) -> tuple[Int64Array, Int32Array]:
        """Return `(offsets, positions)`, where `doc_ids[i]` has `positions[offsets[i] : offsets[i + 1]]`."""
        if not self._field.has_positions:
            return np.zeros(len(doc_ids) + 1, np.int64), np.empty(0, np.int32)
        return posting_blocks.read_positions(self.block_table_address, doc_ids)

    def _count_live_docs(self) -> int:
        documents = self._field.documents
        if not documents.deleted_count:
            return self.cost
        if self.cost >= _FREQUENT_TERM_DOCS and self._term is not None:
            return self.cost - sum(
                int(
                    segment.deletions.sum_values(
                        (Postings, number, self._term), partial(self._count_within, doc_base)
                    )
                )
                for segment, doc_base, number in zip(
                    documents.segments, documents.doc_bases, self._field.numbers, strict=False
                )
                if segment.deletions
            )
        if documents.deleted_count > self.cost // 8:
            return posting_blocks.count_live_docs(self.block_table_address, documents.live_docs)
        return self.cost - self._count_within(0, documents.deleted_doc_ids)

    def _count_within(self, doc_base: int, local_doc_ids: DocIds) -> int:
        return len(self.read(local_doc_ids + doc_base)[0])


class PostingsUnion:
    """The live documents in any of several postings lists. Only the blocks that a call needs are decoded."""

    def __init__(self, documents: DocIdSpace, postings_lists: Sequence[Postings]) -> None:
        self._documents = documents
        self._postings_lists = postings_lists  # keeps the block tables alive
        self._table_addresses = np.array(
            [postings.block_table_address for postings in postings_lists], np.int64
        )
        self.cost = min(sum(postings.cost for postings in postings_lists), documents.live_count)

    @property
    def estimated_bytes(self) -> int:
        return sum(postings.block_table.nbytes for postings in self._postings_lists)

    def count(self) -> int:
        return self._collect_docs(_NO_DOCS, self._documents.deleted_doc_ids)[1]

    def matches(self, within: DocIds | None = None) -> DocIds:
        if within is None:
            return postings_union.to_doc_ids(*self._collect_docs(_NO_DOCS, self._documents.deleted_doc_ids))
        if not len(within):
            return within
        return postings_union.filter_doc_ids(self._collect_docs(within, _NO_DOCS)[0], within)

    def _collect_docs(self, targets: DocIds, deleted_doc_ids: DocIds) -> tuple[BitSet, int]:
        max_doc = self._documents.max_doc
        return postings_union.collect_docs(self._table_addresses, max_doc, targets, deleted_doc_ids)


class PostingsScan(NamedTuple):
    """The live postings of many terms as parallel arrays, in unspecified order."""

    terms: list[str]  # in code point order, without the terms that occur only in deleted documents
    term_ids: Int32Array  # indices into `terms`
    doc_ids: Int32Array
    freqs: Int32Array

    def select(self, keep_mask: BoolArray) -> PostingsScan:
        """Return the postings in `keep_mask`, dropping the terms that have none left."""
        term_ids = self.term_ids[keep_mask]
        is_used = np.zeros(len(self.terms), np.bool_)
        is_used[term_ids] = True
        new_term_ids = np.cumsum(is_used, dtype=np.int32) - np.int32(1)
        terms = list(compress(self.terms, is_used))
        return PostingsScan(terms, new_term_ids[term_ids], self.doc_ids[keep_mask], self.freqs[keep_mask])


class DocTerms(NamedTuple):
    """Some terms of one document."""

    terms: list[str]
    freqs: Int64Array
    positions: Int32Array  # of one term after another; empty if the field has no positions


class _TermsLocation(NamedTuple):
    addresses: tuple[int, ...]  # the fields of a SEGMENT_TERMS record that follow `last_doc`
    length_factors: Float32Array
    term_count: int


class TermField:
    """An indexed Tantivy field.

    The *matching terms* of a method with `automaton` and `prefix` are those that consist of `prefix` and
    a suffix that `automaton` accepts. An `automaton` of None accepts every suffix.
    """

    def __init__(self, documents: DocIdSpace, field_number: int | Sequence[int], has_positions: bool) -> None:
        """`field_number` may differ by segment. A segment that lacks that number has no terms."""
        self.documents = documents
        self.has_positions = has_positions
        self.numbers = (
            [field_number] * len(documents.segments) if isinstance(field_number, int) else field_number
        )
        self._locations = [
            segment.get_cached((TermField, number), self._locate_terms, segment, number)
            for segment, number in zip(documents.segments, self.numbers, strict=True)
        ]
        self.segment_terms = np.array(
            [
                (doc_base, doc_base + segment.max_doc - 1, *location.addresses)
                for segment, doc_base, location in zip(
                    documents.segments, documents.doc_bases, self._locations, strict=False
                )
            ],
            term_dictionary.SEGMENT_TERMS,
        )
        self._table_address = get_array_address(self.segment_terms)

    @property
    def entry_count(self) -> int:
        """The sum of the segments' numbers of terms."""
        return sum(location.term_count for location in self._locations)

    @cached_property
    def length_factors(self) -> Float32Array:
        """By segment, Tantivy's BM25 length factor for each of its 256 norms."""
        return np.array([location.length_factors for location in self._locations], np.float32)

    def select_segment(self, segment_index: int) -> TermField:
        """Return this field in one segment, with local doc ids, and with its deleted documents live."""
        segment = self.documents.segments[segment_index].without_deletions()
        return TermField(DocIdSpace([segment]), self.numbers[segment_index], self.has_positions)

    def get_postings(self, term: str) -> Postings:
        return Postings(self, self.find_terms([term]), term)

    def find_terms(self, terms: Sequence[str]) -> TermEntries:
        """Return the entry of each of `terms` in each segment that contains it."""
        encoded_terms = b" ".join(map(encode_term, terms)) + b" "
        return term_dictionary.find_terms(
            self._table_address, len(self._locations), encoded_terms, len(terms)
        )

    def subtract_postings(
        self, subset: TermField, term: str, norm_addresses: Int64Array, inverse_norms: Float32Array
    ) -> postings_difference.Difference:
        """Return the postings of `term` without those in `subset`. See `postings_difference`."""
        return postings_difference.subtract_postings(
            self._table_address,
            subset._table_address,
            len(self._locations),
            encode_term(term),
            self.documents.live_docs_or_empty,
            norm_addresses,
            inverse_norms,
        )

    def read_doc_freq(self, term: str) -> int:
        """Return the doc freq of `term`, including deleted documents."""
        return term_dictionary.read_doc_freq(self._table_address, len(self._locations), encode_term(term))

    def list_terms(self, automaton: Automaton | None = None, prefix: str = "") -> list[str]:
        """Return the matching terms in code point order, including those of deleted documents."""
        escaped_terms = self.read_escaped_terms(self.find_entries(_encode_prefix(prefix), automaton))
        return _unescape_terms(sorted(set(escaped_terms)))

    def create_union(self, automaton: Automaton | None = None, prefix: str = "") -> PostingsUnion:
        """Return the set of the documents that contain any matching term."""
        entries = self.find_entries(_encode_prefix(prefix), automaton)
        return PostingsUnion(self.documents, [Postings(self, entries)])

    def find_doc_terms(self, doc_id: int, automaton: Automaton | None = None, prefix: str = "") -> DocTerms:
        """Return the matching terms that the document `doc_id` contains."""
        return self.read_doc_terms(doc_id, self.find_entries(_encode_prefix(prefix), automaton))

    def read_doc_terms(self, doc_id: int, entries: TermEntries) -> DocTerms:
        """Return the terms of `entries` that the document `doc_id` contains."""
        segment_index = bisect_right(self.documents.doc_bases, doc_id) - 1
        entries = entries[entries[:, 0] == segment_index]
        postings = Postings(self, entries)
        doc_freqs = term_dictionary.read_doc_freqs(self.segment_terms, entries)
        block_ends = np.cumsum(-(-doc_freqs // posting_blocks.DOCS_PER_BLOCK))
        block_freqs, positions = posting_blocks.read_doc_positions(
            postings.block_table_address, len(postings.block_table) - 1, doc_id
        )
        blocks = np.flatnonzero(block_freqs)
        terms = self.read_terms(entries[np.searchsorted(block_ends, blocks, "right")])
        return DocTerms(terms, block_freqs[blocks], positions)

    def read_doc_freqs(self, prefix: str) -> dict[str, int]:
        """Return the doc freq of each term that starts with `prefix`, including deleted documents."""
        entries = self.find_entries(_encode_prefix(prefix))
        terms = _unescape_terms(self.read_escaped_terms(entries))
        entry_doc_freqs = term_dictionary.read_doc_freqs(self.segment_terms, entries).tolist()
        doc_freqs: dict[str, int] = defaultdict(int)
        for term, doc_freq in zip(terms, entry_doc_freqs, strict=True):
            doc_freqs[term] += doc_freq
        return doc_freqs

    def read_postings(
        self, automaton: Automaton | None = None, prefix: str = ""
    ) -> tuple[Int32Array, Int32Array]:
        """Return the concatenated doc ids and frequencies of the matching terms."""
        return Postings(self, self.find_entries(_encode_prefix(prefix), automaton)).read()

    def scan_postings(self, automaton: Automaton | None = None, prefix: str = "") -> PostingsScan:
        """Return the matching terms with all their live postings."""
        entries = self.find_entries(_encode_prefix(prefix), automaton)
        escaped_terms = self.read_escaped_terms(entries)
        unique_terms = sorted(set(escaped_terms))
        ids_by_term = dict(zip(unique_terms, range(len(unique_terms)), strict=True))
        postings = Postings(self, entries)
        doc_ids, freqs = posting_blocks.read_all_postings(
            postings.block_table_address, postings.cost, NO_DELETIONS
        )
        entry_term_ids = np.fromiter(map(ids_by_term.__getitem__, escaped_terms), np.int32, len(entries))
        term_ids = np.repeat(entry_term_ids, term_dictionary.read_doc_freqs(self.segment_terms, entries))
        scan = PostingsScan(_unescape_terms(unique_terms), term_ids, doc_ids, freqs)
        return scan.select(self.documents.live_docs[doc_ids]) if self.documents.deleted_count else scan

    def read_number_column(self, column: str) -> Int64Array:
        """Return each document's value in a `column` of `layout.NUMBERS_FIELD`, or 0 if it is deleted."""
        scan = self.scan_postings(prefix=f"{column}:")
        term_values = np.array([int(term[len(column) + 1 :], 16) for term in scan.terms], np.int64)
        doc_values = np.zeros(self.documents.max_doc, np.int64)
        doc_values[scan.doc_ids] = term_values[scan.term_ids]
        return doc_values

    def get_tantivy_norms(self, segment_index: int) -> UInt8Array:
        """Return Tantivy's norm of each document of a segment, an index into its `length_factors`."""
        segment = self.documents.segments[segment_index]
        norms = segment.norms_file.field_slices.get(self.numbers[segment_index])
        return np.zeros(segment.max_doc, np.uint8) if norms is None else norms

    def find_entries(self, encoded_prefix: bytes, automaton: Automaton | None = None) -> TermEntries:
        """Return the dictionary entries of the matching terms. `encoded_prefix` is escaped UTF-8."""
        automaton = automaton or _ACCEPT_ALL
        automaton_arrays = automaton.boundaries, automaton.table, automaton.accept
        entry_capacity, stack_capacity = 1 << 15, 1 << 10
        while True:
            entries = np.empty((entry_capacity, 2), np.int64)
            stack = np.empty(stack_capacity, term_dictionary.STACK_FRAME)
            entry_count = term_dictionary.intersect_automaton(
                self.segment_terms, encoded_prefix, *automaton_arrays, entries, stack
            )
            if entry_count < 0:
                stack_capacity *= 8
            elif entry_count > entry_capacity:
                entry_capacity = entry_count
            else:
                return entries[:entry_count]

    def read_escaped_terms(self, entries: TermEntries) -> list[str]:
        buffer = np.empty(20 * len(entries), np.uint8)
        while (size := term_dictionary.copy_terms(self.segment_terms, entries, buffer)) > len(buffer):
            buffer = np.empty(size, np.uint8)
        return str(buffer[:size].data, "utf-8").split(" ")[:-1]

    def read_terms(self, entries: TermEntries) -> list[str]:
        return _unescape_terms(self.read_escaped_terms(entries))

    def _locate_terms(self, segment: Segment, number: int) -> _TermsLocation:
        if number not in segment.terms_file.field_slices:
            return _TermsLocation((0, -1, 0, 0, 0, 0, 0), np.ones(256, np.float32), 0)
        dictionary = segment.terms_file.field_slices[number]
        postings = segment.postings_file.field_slices[number]
        # A dictionary consists of the FST, the term infos, their size, and two 4-byte version numbers.
        fst_size = len(dictionary) - 16 - _read_u64(dictionary, len(dictionary) - 16)
        average_length = max(_read_u64(postings, 0), 1) / segment.max_doc
        relative_lengths = 1 - _TANTIVY_B + _TANTIVY_B * _TANTIVY_LENGTHS / average_length
        length_factors = (_TANTIVY_K1 * relative_lengths).astype(np.float32)
        groups_address = get_array_address(dictionary) + fst_size + 16
        addresses = (
            get_array_address(dictionary),
            _read_u64(dictionary, fst_size - 8),
            groups_address,
            groups_address + _read_u64(dictionary, fst_size),
            get_array_address(postings) + 8,
            get_array_address(segment.positions_file.field_slices[number]) if self.has_positions else 0,
            get_array_address(length_factors),
        )
        return _TermsLocation(addresses, length_factors, _read_u64(dictionary, fst_size + 8))


def encode_term(term: str) -> bytes:
    """Return `term` as the term dictionary stores it."""
    return term.encode() if term.isalnum() else _encode_prefix(term) or b"\0"


def _read_u64(data: UInt8Array, offset: int) -> int:
    return int.from_bytes(data[offset : offset + 8].data, "little")


def _encode_prefix(prefix: str) -> bytes:
    # No indexed term contains a lone surrogate, so a query with one matches nothing.
    return (layout.escape_term(prefix) if prefix else "").encode("utf-8", "surrogatepass")


def _unescape_terms(escaped_terms: list[str]) -> list[str]:
    return [
        layout.unescape_term(term) if "\x01" in term or term == layout.EMPTY_TERM else term
        for term in escaped_terms
    ]
