"""The terms that a pattern matches, read together as one clause of a positional query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np

from lucenepy.automata.levenshtein import compile_levenshtein
from lucenepy.automata.ranges import compile_range
from lucenepy.reader.doc_id_sets import NO_DOCS, sort_unique
from lucenepy.reader.field_reader import FieldReader, TermPostings
from lucenepy.search.positional.positions_reader import Candidates, PositionsReader, union_candidates
from lucenepy.search.positional.spans import RowIndices, Spans, SpanTokens, compute_base_keys
from lucenepy.search.queries.fuzzy import FuzzyQuery
from lucenepy.search.queries.multi_term import PrefixQuery, RegexpQuery, TermRangeQuery, WildcardQuery
from lucenepy.search.statistics import SimilarTerm
from lucenepy.storage.codec.intrinsics import to_int64, to_uint64
from lucenepy.storage.codec.postings import Postings
from lucenepy.storage.codec.postings_batch import read_batch_positions, read_batch_postings
from lucenepy.util.arrays import DocIds, Int32Array
from lucenepy.util.deadline import check_deadline, poll_deadline
from lucenepy.util.jit import kernel

_MAX_BATCH_POSTINGS = 1 << 20  # bounds the memory for a pattern that matches many terms

type PatternQuery = PrefixQuery | WildcardQuery | RegexpQuery | TermRangeQuery | FuzzyQuery


@dataclass(frozen=True)
class TermPattern:
    """All terms that `query` accepts, in any field. `StatisticsProvider` expands it over all shards."""

    query: PatternQuery

    def iterate_similar_terms(self, reader: FieldReader) -> Iterator[SimilarTerm]:
        """Yield the matching terms of live documents in term order."""
        for term in self._list_terms(reader):
            check_deadline()
            if reader.get_postings(term).doc_freq:
                yield SimilarTerm(term, 1.0)

    def _list_terms(self, reader: FieldReader) -> list[str]:
        match query := self.query:
            case PrefixQuery():
                return reader.list_terms(None, query.prefix)
            case FuzzyQuery():
                prefix, suffix = query.term[: query.prefix_length], query.term[query.prefix_length :]
                return reader.list_terms(
                    compile_levenshtein(suffix, query.max_edits, query.transpositions), prefix
                )
            case TermRangeQuery():
                bounds = query.lower, query.upper, query.include_lower, query.include_upper
                return reader.list_terms(compile_range(*bounds))
            case _:
                return reader.list_terms(query.automaton)


class _PostingsBatch:
    """The postings of several terms in `within`, concatenated. Stored ones are read in one kernel call."""

    def __init__(
        self, reader: FieldReader, postings_lists: list[TermPostings], within: DocIds | None
    ) -> None:
        check_deadline()
        self._postings_lists, self._table_addresses = postings_lists, None
        if reader.is_derived:
            pairs = [postings.read(within) for postings in poll_deadline(postings_lists)]
            self.counts = np.array([len(doc_ids) for doc_ids, _ in pairs], np.int64)
            self.doc_ids, self.freqs = map(np.concatenate, zip(*pairs, strict=True))
            return
        stored_lists = cast(list[Postings], postings_lists)
        self._table_addresses = np.array([postings.block_table_address for postings in stored_lists])
        costs = np.array([postings.cost for postings in stored_lists])
        self.counts, self.doc_ids, self.freqs = read_batch_postings(
            self._table_addresses,
            costs if within is None else np.minimum(costs, len(within)),
            NO_DOCS if within is None else within,
            reader.documents.live_docs_or_empty,
        )

    def read_positions(self) -> Int32Array:
        if self._table_addresses is not None:
            total_freq = int(self.freqs.sum(dtype=np.int64))
            return read_batch_positions(self._table_addresses, self.counts, self.doc_ids, total_freq)
        pairs = zip(self._postings_lists, np.split(self.doc_ids, self.counts.cumsum()[:-1]), strict=True)
        arrays = [
            postings.read_positions(doc_ids)[1] for postings, doc_ids in poll_deadline(pairs) if len(doc_ids)
        ]
        return np.concatenate([NO_DOCS, *arrays])


def _iterate_batches(
    reader: FieldReader, terms: Sequence[str], within: DocIds | None
) -> Iterator[_PostingsBatch]:
    """Yield the postings of all `terms` in order. Neither `terms` nor `within` may be empty."""
    max_count = reader.documents.max_doc if within is None else len(within)
    postings_lists: list[TermPostings] = []
    posting_count = 0
    for postings in map(reader.get_postings, poll_deadline(terms)):
        if posting_count > _MAX_BATCH_POSTINGS:
            yield _PostingsBatch(reader, postings_lists, within)
            postings_lists, posting_count = [], 0
        postings_lists.append(postings)
        posting_count += min(postings.cost, max_count)
    yield _PostingsBatch(reader, postings_lists, within)


def find_term_set_candidates(
    reader: PositionsReader, terms: Sequence[str], within: DocIds | None
) -> Candidates:
    """Return the documents in `within` that contain any of `terms`."""
    if not terms or (within is not None and not len(within)):
        return Candidates(NO_DOCS, NO_DOCS, NO_DOCS)
    if len(terms) == 1:
        return reader.find_candidates(terms[0], within)
    max_doc = reader.field_reader.documents.max_doc
    batches = _iterate_batches(reader.field_reader, terms, within)
    return union_candidates((_merge_postings(batch, max_doc) for batch in batches), max_doc)


def _merge_postings(batch: _PostingsBatch, max_doc: int) -> Candidates:
    doc_ids = sort_unique(batch.doc_ids, max_doc)
    counts = np.zeros(len(doc_ids), np.int32)
    _accumulate_freqs(doc_ids, batch.doc_ids, batch.freqs, counts)
    return Candidates(doc_ids, counts, counts)


@kernel
def _accumulate_freqs(
    doc_ids: DocIds, posting_doc_ids: Int32Array, freqs: Int32Array, counts: Int32Array
) -> None:
    """Add each of `freqs` to the count of its document. `posting_doc_ids` consists of ascending runs."""
    row = to_int64(0)
    for posting in range(len(posting_doc_ids)):
        target = posting_doc_ids[posting]
        if doc_ids[to_uint64(row)] > target:
            row = to_int64(0)
        for step in (1024, 32, 1):
            while row + step < len(doc_ids) and doc_ids[to_uint64(row + step)] <= target:
                row += step
        counts[to_uint64(row)] += freqs[posting]


def read_term_set_spans(reader: PositionsReader, terms: Sequence[str], doc_ids: DocIds) -> Spans:
    """Return the occurrences of `terms` in `doc_ids`.

    Each term is read only in its own documents, so memory does not grow with terms times documents.
    """
    if len(terms) == 1:
        return reader.read_spans(terms[0], doc_ids)
    if not (terms and len(doc_ids)):
        return Spans.from_term(0, np.zeros(len(doc_ids) + 1, np.int64), np.empty(0, np.int32))
    columns = [
        (batch.counts, batch.doc_ids, batch.freqs, batch.read_positions())
        for batch in _iterate_batches(reader.field_reader, terms, doc_ids)
    ]
    counts, posting_doc_ids, freqs, positions = map(np.concatenate, zip(*columns, strict=True))
    keys = compute_base_keys(posting_doc_ids).repeat(freqs) + positions
    order = keys.argsort(kind="stable")
    offsets = np.append(keys[order].searchsorted(compute_base_keys(doc_ids)), len(keys))
    starts = positions[order]

    def load_tokens(rows: RowIndices) -> SpanTokens:
        term_indices = counts.nonzero()[0]
        term_ids = np.array([reader.assign_term_id(terms[index]) for index in term_indices], np.int32)
        position_term_ids = term_ids.repeat(counts[term_indices]).repeat(freqs)
        return SpanTokens(np.arange(len(rows) + 1), position_term_ids[order[rows]], starts[rows])

    return Spans(offsets, starts, starts, np.zeros(len(starts), np.int32), load_tokens)
