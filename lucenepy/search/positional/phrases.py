"""Matching and explaining phrases."""

from collections.abc import Sequence
from functools import cached_property
from typing import cast

import numpy as np

from lucenepy.search.context import SearchContext
from lucenepy.search.positional import matchers
from lucenepy.search.positional.exact_phrase_kernel import read_phrase
from lucenepy.search.positional.positions_reader import (
    Candidates,
    intersect_candidates,
    union_candidates,
)
from lucenepy.search.positional.repeat_matcher import build_repeat_table, match_sloppy_repeats
from lucenepy.search.positional.required_terms import TermGroup
from lucenepy.search.positional.spans import Spans, merge_spans, run_matcher, sum_groups
from lucenepy.search.positional.weight import PositionalWeight
from lucenepy.search.query import Query
from lucenepy.search.weight import make_single_doc_array
from lucenepy.similarity.base import Norms, Scorer
from lucenepy.similarity.explanation import Explanation
from lucenepy.storage.codec.postings import Postings
from lucenepy.util.arrays import DocIds, Float32Array, Int64Array, Scores
from lucenepy.util.deadline import check_deadline, get_deadline

type Slot = tuple[str, ...]  # the alternative terms at one position of a phrase
type ExactTerm = tuple[Postings, int]  # a term's postings, and its offset in the phrase


class _UnitScorer(Scorer):
    """Lucene explains a phrase in a filter with a score of 1."""

    def score(self, freqs: Float32Array, norms: Norms) -> Float32Array:
        return np.ones(len(freqs), np.float32)


class PhraseWeight(PositionalWeight):
    def __init__(
        self,
        query: Query,
        context: SearchContext,
        boost: float,
        field: str,
        slots: Sequence[Slot],
        offsets: Sequence[int],
        slop: int,
        scored_terms: Sequence[str] | None = None,
    ) -> None:
        """`scored_terms` determine the idf. By default they are all the terms of `slots`."""
        if scored_terms is None:
            scored_terms = [term for slot in slots for term in slot]
        super().__init__(query, context, boost, field, scored_terms)
        self.term_count = sum(map(len, slots))
        self.slots, self.offsets, self.slop = slots, offsets, slop
        self._costs = [sum(map(self.positions_reader.get_cost, slot)) for slot in slots]
        self.cost = min(self._costs)
        if not context.needs_scores:
            self.scorer = _UnitScorer()

    def matches(self, within: DocIds | None = None) -> DocIds:
        terms = self._list_exact_terms()
        return self._read_exact_phrase(terms, within)[0] if terms else super().matches(within)

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        if not (terms := self._list_exact_terms()):
            return super().score_matches(within)
        doc_ids, freqs = self._read_exact_phrase(terms, within)
        return doc_ids, self.score_freqs(doc_ids, freqs)

    def find_candidates(self, within: DocIds | None) -> Candidates:
        slots = [self.slots[index] for index in self._exact_order]
        costs = dict(zip(self.slots, self._costs, strict=True))
        doc_ids, first_counts, min_later_counts, total_counts, work = intersect_candidates(
            slots, self._find_slot_candidates, costs.__getitem__, within
        )
        if self.slop:
            max_match_counts = total_counts - (len(slots) - 1)  # each later match advances a cursor
            if len(slots) == 2 and set(slots[0]).isdisjoint(slots[1]):
                # An occurrence ends at most one match, and begins at most one.
                min_counts = np.minimum(first_counts, min_later_counts)
                max_match_counts = np.minimum(max_match_counts, 2 * min_counts)
        elif self._may_repeat_positions:
            max_match_counts = first_counts
        else:
            max_match_counts = np.minimum(first_counts, min_later_counts)
        return Candidates(doc_ids, max_match_counts, work)

    def list_required_terms(self) -> Sequence[TermGroup]:
        terms = tuple(slot[0] for slot in self.slots if len(slot) == 1)
        return [TermGroup(terms, self.slop + max(self.offsets) - min(self.offsets))]

    def find_spans(self, doc_ids: DocIds) -> Spans:
        spans_by_slot = {
            slot: merge_spans([self.positions_reader.read_spans(term, doc_ids) for term in slot])
            for slot in set(self.slots)
        }
        if self.slop:
            clauses = [spans_by_slot[slot] for slot in self.slots]
            if self._repeats:
                table, has_uniform_groups = self._repeats
                return run_matcher(clauses, match_sloppy_repeats, table.copy(), has_uniform_groups, self.slop)
            return run_matcher(clauses, matchers.match_sloppy, np.array(self.offsets), self.slop)
        offsets = np.array([self.offsets[index] for index in self._exact_order])
        return run_matcher(
            [spans_by_slot[self.slots[index]] for index in self._exact_order], matchers.match_exact, offsets
        )

    def compute_freqs(self, spans: Spans) -> Float32Array:
        if not self.slop:
            return spans.counts.astype(np.float32)
        return sum_groups(spans.offsets, 1 / (1 + spans.widths.astype(np.float32)))

    def explain(self, doc_id: int) -> Explanation:
        if freq := self.compute_freq(doc_id):
            return self.explain_freq(self.query, doc_id, freq)
        reason = (
            "no matching phrase"
            if len(self.find_candidates(make_single_doc_array(doc_id)).doc_ids)
            else "no matching terms"
        )
        return self.context.scoring_model.explanation_format.explain_missing_term(reason)

    def _read_exact_phrase(
        self, terms: list[ExactTerm], within: DocIds | None
    ) -> tuple[DocIds, Float32Array]:
        """Return the matches and their frequencies."""
        for postings, _ in terms[:2]:
            within = postings.read(within)[0]
        assert within is not None
        tables = np.array([(postings.block_table_address, offset) for postings, offset in terms])
        matches = read_phrase(tables, within, get_deadline())
        check_deadline()
        return matches

    def _list_exact_terms(self) -> list[ExactTerm] | None:
        """Return the terms in ascending order of cost, or None if the exact phrase kernel does not apply."""
        if self.slop or not self.reader.supports_exact_phrase_kernel or max(map(len, self.slots)) > 1:
            return None
        return [
            (cast(Postings, self.reader.get_postings(term)), offset)
            for _, (term,), offset in sorted(zip(self._costs, self.slots, self.offsets, strict=True))
        ]

    def _find_slot_candidates(self, slot: Slot, within: DocIds | None) -> Candidates:
        return union_candidates(
            (self.positions_reader.find_candidates(term, within) for term in slot), self.context.max_doc
        )

    @cached_property
    def _may_repeat_positions(self) -> bool:
        return self.positions_reader.has_overlapping_tokens or any(
            len(set(slot)) < len(slot) for slot in self.slots
        )

    @cached_property
    def _exact_order(self) -> list[int]:
        """The slot indices by ascending cost. If a position can repeat, Lucene's first slot must lead."""
        order = range(len(self.slots))
        if self._may_repeat_positions:
            return sorted(order, key=lambda i: (self.offsets[i], len(self.slots[i]), sorted(self.slots[i])))
        return sorted(order, key=self._costs.__getitem__)

    @cached_property
    def _repeats(self) -> tuple[Int64Array, bool] | None:
        return build_repeat_table(self.slots, self.offsets)
