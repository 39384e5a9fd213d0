"""Two-phase reading of a positional query's terms: candidate documents, then positions and payloads."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lucenepy.document.payloads import Payload, get_payload_factor
from lucenepy.document.subfields import FLAG_SUBFIELDS
from lucenepy.errors import QueryError
from lucenepy.reader import doc_id_sets
from lucenepy.reader.annotations import AnnotationSpans
from lucenepy.reader.field_reader import TermPostings
from lucenepy.search.context import SearchContext
from lucenepy.search.positional.payload_cache import PayloadCache, TermPayloads
from lucenepy.search.positional.required_terms import TermIntersection
from lucenepy.search.positional.spans import RowIndices, Spans, SpanTokens, compute_position_keys
from lucenepy.search.statistics import Expandable
from lucenepy.util.arrays import DocIds, Float32Array, Int32Array, Int64Array
from lucenepy.util.deadline import check_deadline

_BUILT_IN_PAYLOADS = (None, 0, 1)  # payload ids 0 to 2: no payload, and the values of the dialogue flag


class Candidates(NamedTuple):
    """The documents that contain the terms required for a match, found without reading positions."""

    doc_ids: DocIds
    max_match_counts: Int32Array  # upper bound on the number of matches in each document
    position_counts: Int32Array  # estimated number of positions to decode in each document

    def take(self, rows: NDArray[np.integer] | slice) -> Candidates:
        counts = self.max_match_counts[rows]
        return Candidates(
            self.doc_ids[rows],
            counts,
            counts if self.position_counts is self.max_match_counts else self.position_counts[rows],
        )


class Intersection(NamedTuple):
    """The candidates that all clauses share, with aggregates of the clauses' maximum match counts."""

    doc_ids: DocIds
    first_counts: Int32Array  # of the first clause
    min_later_counts: Int32Array  # the minimum over the other clauses
    total_counts: Int32Array
    position_counts: Int32Array


def intersect_candidates[Clause: Hashable](
    clauses: Sequence[Clause],
    find_candidates: Callable[[Clause, DocIds | None], Candidates],
    get_cost: Callable[[Clause], int],
    within: DocIds | None,
) -> Intersection:
    """Intersect the candidates of two or more `clauses`, in ascending order of cost.

    Only aggregates are kept, so memory does not grow with the number of clauses.
    """
    columns: dict[str, Int32Array] = {}
    for clause in sorted(dict.fromkeys(clauses), key=get_cost):
        check_deadline()
        doc_ids, counts, position_counts = find_candidates(clause, within)
        if within is not None and columns and len(doc_ids) < len(within):
            rows = doc_id_sets.find_doc_indices(within, doc_ids)
            arrays = {id(column): column for column in columns.values()}  # columns often share an array
            arrays = {key: array[rows] for key, array in arrays.items()}
            columns = {name: arrays[id(column)] for name, column in columns.items()}
        within, repeat_count, is_first = doc_ids, clauses.count(clause), clause == clauses[0]
        if is_first:
            columns["first_counts"] = counts
        if repeat_count > is_first:
            _fold_column(columns, "min_later_counts", np.minimum, counts)
        if repeat_count > 1:  # widened, since the products can exceed int32
            factor: Any = np.int64(repeat_count)
            counts, position_counts = counts * factor, position_counts * factor
        _fold_column(columns, "total_counts", np.add, counts)
        _fold_column(columns, "position_counts", np.add, position_counts)
    assert within is not None
    return Intersection(within, **columns)


def _fold_column(columns: dict[str, Int32Array], name: str, combine: np.ufunc, values: Int32Array) -> None:
    columns[name] = combine(columns[name], values) if name in columns else values


def union_candidates(clauses: Iterable[Candidates], max_doc: int) -> Candidates:
    """Return the union of the candidates of `clauses`, with their counts summed.

    Clauses are merged whenever they have more entries than the index has documents, which bounds memory.
    """
    pending: list[Candidates] = []
    entry_count = 0
    for clause in clauses:
        check_deadline()
        if entry_count > 2 * max_doc:
            pending, entry_count = [_merge_candidates(pending, max_doc)], 0
        pending.append(clause)
        entry_count += len(clause.doc_ids)
    return _merge_candidates(pending, max_doc)


def _merge_candidates(clauses: Sequence[Candidates], max_doc: int) -> Candidates:
    if len(clauses) == 1:
        return clauses[0]
    doc_ids = doc_id_sets.union_doc_ids([clause.doc_ids for clause in clauses], max_doc)
    match_counts = np.zeros(len(doc_ids), np.int32)
    shares_counts = all(clause.position_counts is clause.max_match_counts for clause in clauses)
    position_counts = match_counts if shares_counts else np.zeros_like(match_counts)
    for clause in clauses:
        rows = doc_id_sets.find_doc_indices(doc_ids, clause.doc_ids)
        match_counts[rows] += clause.max_match_counts
        if not shares_counts:
            position_counts[rows] += clause.position_counts
    return Candidates(doc_ids, match_counts, position_counts)


class SpanPayloads(NamedTuple):
    """The payloads of the tokens of some spans: span `s` has `ids[offsets[s]:offsets[s + 1]]`."""

    offsets: Int64Array
    ids: Int64Array  # 0 means no payload
    custom_payloads: list[TermPayloads]  # their values have the ids after those of _BUILT_IN_PAYLOADS

    def get_values(self) -> list[Payload]:
        """Return the payloads, indexed by payload id."""
        return [*_BUILT_IN_PAYLOADS, *(value for entry in self.custom_payloads for value in entry.values)]

    def get_factors(self) -> Float32Array:
        """Return the score factors, indexed by payload id."""
        built_in_factors = np.array(list(map(get_payload_factor, _BUILT_IN_PAYLOADS)), np.float32)
        return np.concatenate([built_in_factors, *(entry.factors for entry in self.custom_payloads)])


class PositionsReader:
    """Reads one field for one positional query, and assigns an id to each term whose spans it reads."""

    def __init__(self, context: SearchContext, field_name: str) -> None:
        reader = context.get_field_reader(field_name)
        if not reader.field.type.is_tokenized:
            raise QueryError(
                f"phrases and spans require a text field, and {field_name!r} is of type {reader.field.type}"
            )
        self.context, self.field_reader = context, reader
        self._term_ids: dict[str, int] = {}
        self.annotation_spans: dict[object, AnnotationSpans] = {}  # by AnnotationQuery
        self._unused_term_ids = count()
        self._other_readers: dict[str, PositionsReader] = {}
        self._expansions: dict[tuple[Expandable, int], list[str]] = {}
        self.intersection: TermIntersection | None = None  # `find_candidates` reuses its frequencies

    def get_other_reader(self, field_name: str) -> PositionsReader:
        """Return the reader of a clause on `field_name`. Its term ids differ from this reader's."""
        if field_name not in self._other_readers:
            other = self._other_readers[field_name] = PositionsReader(self.context, field_name)
            other._unused_term_ids = self._unused_term_ids
        return self._other_readers[field_name]

    def iterate_readers(self) -> Iterator[PositionsReader]:
        """Yield this reader, and all that `get_other_reader` has derived from it."""
        yield self
        for other in self._other_readers.values():
            yield from other.iterate_readers()

    def expand_pattern(self, pattern: Expandable, limit: int) -> list[str]:
        """Return the first `limit` terms of `pattern`, which are the same on every shard."""
        if (terms := self._expansions.get((pattern, limit))) is None:
            expansions = self.context.statistics.get_expansions(self.field_reader, pattern, limit)
            terms = self._expansions[pattern, limit] = [term for term, _ in expansions]
        return terms

    @property
    def has_overlapping_tokens(self) -> bool:
        """Whether any document has several tokens at one position."""
        reader = self.field_reader
        return reader.has_overlaps

    def get_cost(self, term: str) -> int:
        return self.field_reader.get_postings(term).cost

    def find_candidates(
        self, term: str, within: DocIds | None, postings: TermPostings | None = None
    ) -> Candidates:
        """Return the documents in `within` that contain `term`. `postings` overrides the term's postings."""
        cached = self.intersection
        if cached and within is cached.doc_ids and term in cached.postings and postings is None:
            doc_ids, freqs = cached.doc_ids, cached.get_freqs(term)
        else:
            doc_ids, freqs = (postings or self.field_reader.get_postings(term)).read(within)
        return Candidates(doc_ids, freqs, freqs)

    def read_spans(self, term: str, doc_ids: DocIds, postings: TermPostings | None = None) -> Spans:
        """Return the occurrences of `term` in `doc_ids`. `postings` overrides the term's postings."""
        check_deadline()
        offsets, positions = (postings or self.field_reader.get_postings(term)).read_positions(doc_ids)
        return Spans.from_term(self.assign_term_id(term), offsets, positions)

    def assign_term_id(self, term: str) -> int:
        """Return the id of `term` in the tokens of spans, which is new on the first call."""
        if (term_id := self._term_ids.get(term)) is None:
            term_id = self._term_ids[term] = next(self._unused_term_ids)
        return term_id

    def get_flag_postings(self, term: str, flag: int) -> TermPostings | None:
        """Return the postings of the tokens of `term` whose dialogue flag is `flag`.

        Return None if the field is a subfield, or if the flag is not the payload of every token of `term`.
        """
        reader = self.field_reader
        if reader.subfield or not reader.field.has_flag_payloads or self.has_custom_payloads(term):
            return None
        return self.context.get_subfield_postings(reader, FLAG_SUBFIELDS[flag], term)

    def group_rows_by_term(self, tokens: SpanTokens) -> Iterator[tuple[str, RowIndices]]:
        """Yield each term that occurs in `tokens`, with its rows."""
        for term, term_id in self._term_ids.items():
            if len(rows := (tokens.term_ids == term_id).nonzero()[0]):
                yield term, rows

    def has_custom_payloads(self, term: str) -> bool:
        """Return whether `term` has any payload other than the dialogue flag."""
        return self._get_custom_payloads(term) is not None

    def read_payloads(self, doc_ids: DocIds, spans: Spans) -> SpanPayloads:
        """Return the payloads of the tokens of `spans`, which were read for `doc_ids`."""
        tokens, flag_subfield = spans.load_all_tokens(), FLAG_SUBFIELDS[1]
        keys = compute_position_keys(tokens.offsets[spans.offsets], tokens.positions, doc_ids)
        payload_ids = np.zeros(len(keys), np.int64)
        custom_payloads: list[TermPayloads] = []
        matched_doc_ids = doc_ids[spans.counts > 0]
        term_rows = (
            (source, *group)
            for source in self.iterate_readers()
            for group in source.group_rows_by_term(tokens)
        )
        for source, term, rows in term_rows:
            reader = source.field_reader
            default = 1 if reader.subfield == flag_subfield else 0 if reader.field.has_flag_payloads else None
            payload_ids[rows] = _BUILT_IN_PAYLOADS.index(default)
            if not reader.subfield and (
                flag_postings := self.context.get_subfield_postings(reader, flag_subfield, term)
            ):
                offsets, positions = flag_postings.read_positions(matched_doc_ids)
                indices, _ = _find_keys(
                    compute_position_keys(offsets, positions, matched_doc_ids), keys[rows]
                )
                payload_ids[rows[indices]] = _BUILT_IN_PAYLOADS.index(1)
            if term_payloads := source._get_custom_payloads(term):
                indices, key_indices = _find_keys(term_payloads.keys, keys[rows])
                first_id = len(_BUILT_IN_PAYLOADS) + sum(len(entry.values) for entry in custom_payloads)
                payload_ids[rows[indices]] = term_payloads.ids[key_indices] + first_id
                custom_payloads.append(term_payloads)
        return SpanPayloads(tokens.offsets, payload_ids, custom_payloads)

    def _get_custom_payloads(self, term: str) -> TermPayloads | None:
        return PayloadCache.for_field(self.context.snapshot, self.field_reader.field.name).get(term)


def _find_keys(sorted_keys: Int64Array, targets: Int64Array) -> tuple[RowIndices, RowIndices]:
    """Return the indices of the `targets` that are in `sorted_keys`, and their indices in `sorted_keys`."""
    if not len(sorted_keys):
        return sorted_keys, sorted_keys
    key_indices = sorted_keys.searchsorted(targets)
    target_indices = (sorted_keys.take(key_indices, mode="clip") == targets).nonzero()[0]
    return target_indices, key_indices[target_indices]
