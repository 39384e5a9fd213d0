"""Narrowing a positional query's candidates by the terms that every match contains."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lucenepy.reader.field_reader import FieldReader
from lucenepy.storage.codec.postings import Postings
from lucenepy.storage.codec.postings_intersection import intersect_postings, retain_near_docs
from lucenepy.util.arrays import DocIds, Int32Array

_MAX_TERMS = 8  # each keeps an array of frequencies
_MIN_FILTERED_DOCS = 32  # on fewer, the proximity filter costs more than it saves
_MAX_FILTERED_FREQ = 3  # above this mean frequency, most documents would pass the filter


class TermGroup(NamedTuple):
    """Terms that every matching document contains, with occurrences at most `max_distance` apart."""

    terms: tuple[str, ...]
    max_distance: int


class TermIntersection:
    """The documents that contain every term of `postings`, which is in ascending order of cost."""

    def __init__(
        self, reader: FieldReader, postings: dict[str, Postings], groups: Sequence[TermGroup]
    ) -> None:
        self.postings, self._groups = postings, groups
        addresses = np.array([item.block_table_address for item in postings.values()])
        first_cost = next(iter(postings.values())).cost
        self._rows, self.position_count = intersect_postings(
            addresses, first_cost, reader.documents.live_docs_or_empty
        )
        self.doc_ids: DocIds = self._rows[0]

    def get_freqs(self, term: str) -> Int32Array:
        freqs: Int32Array = self._rows[1 + list(self.postings).index(term)]
        return freqs

    def drop_distant_docs(self, doc_ids: DocIds) -> DocIds:
        """Drop the `doc_ids` in which two terms of a group are too distant, if that saves reading a third."""
        term_count = len(self.postings)
        if (
            term_count < 3
            or len(doc_ids) < _MIN_FILTERED_DOCS
            or self.position_count > _MAX_FILTERED_FREQ * term_count * len(self.doc_ids)
        ):
            return doc_ids
        for terms, max_distance in self._groups:
            tables = [item.block_table_address for term, item in self.postings.items() if term in terms]
            if len(tables) > 1:
                return retain_near_docs(tables[0], tables[1], max_distance, doc_ids)
        return doc_ids


def intersect_terms(
    reader: FieldReader, groups: Sequence[TermGroup], max_cost: int
) -> TermIntersection | None:
    """Intersect the lowest-cost terms of `groups`, or return None if no stored one has cost <= `max_cost`."""
    all_postings = {term: reader.get_postings(term) for group in groups for term in group.terms}
    stored = {term: postings for term, postings in all_postings.items() if type(postings) is Postings}
    terms = sorted(stored, key=lambda term: stored[term].cost)[:_MAX_TERMS]
    if not terms or stored[terms[0]].cost > max_cost:
        return None
    return TermIntersection(reader, {term: stored[term] for term in terms}, groups)
