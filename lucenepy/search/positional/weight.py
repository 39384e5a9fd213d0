"""The base of phrase and span weights: matching candidates in batches, and skipping non-competitive ones."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from lucenepy.reader.doc_id_sets import NO_DOCS, NO_SCORES
from lucenepy.search.context import SearchContext
from lucenepy.search.positional.positions_reader import Candidates, PositionsReader
from lucenepy.search.positional.required_terms import TermGroup, intersect_terms
from lucenepy.search.positional.spans import Spans
from lucenepy.search.query import Query
from lucenepy.search.top_k.hit_queue import select_top_k
from lucenepy.search.top_k.strategy import TopDocs, TopKStrategy
from lucenepy.search.weight import Occurrences, Weight, make_single_doc_array
from lucenepy.similarity.explanation import Explanation, format_java_float
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.util.arrays import DocIds, Float32Array, Scores
from lucenepy.util.deadline import check_deadline

# Work is counted in positions decoded and matched.
_BATCH_WORK = 1 << 17  # bounds memory, and keeps a batch in the CPU cache
_BATCH_CELLS = 1 << 21  # bounds a batch's documents times the query's terms
_FIRST_ROUND_WORK = 1 << 15  # about the fixed cost of one round
_MAX_EXHAUSTIVE_WORK = 1 << 17  # up to this, matching all candidates is faster than bounding scores
_MAX_UNCONDITIONAL_LEAD_COST = 512  # up to this cost, a term leads even if another clause costs less
_SEEK_WORK = 32  # the cost of advancing to a distant document
_GROWTH_FACTOR = 8


class PositionalWeight(Weight):
    def __init__(
        self, query: Query, context: SearchContext, boost: float, field: str, terms: Sequence[str]
    ) -> None:
        """`terms` are the terms whose statistics determine the score."""
        self.query, self.context = query, context
        self.term_count = max(len(terms), query._clause_count)  # each has an array as long as a batch
        self.positions_reader = PositionsReader(context, field)
        self.reader = reader = self.positions_reader.field_reader
        self.scorer = context.create_scorer(
            reader, boost, [context.get_term_statistics(reader, term) for term in terms]
        )

    @abstractmethod
    def find_candidates(self, within: DocIds | None) -> Candidates: ...

    @abstractmethod
    def find_spans(self, doc_ids: DocIds) -> Spans: ...

    @abstractmethod
    def compute_freqs(self, spans: Spans) -> Float32Array:
        """Return each document's frequency, which is 0 if it has no match."""

    @abstractmethod
    def list_required_terms(self) -> Sequence[TermGroup]:
        """Return groups of terms of `reader` that every matching document contains."""

    def compute_max_scores(self, candidates: Candidates) -> Scores | None:
        """Return an upper bound on each candidate's score, or None if the scorer provides none."""
        return (
            self.score_freqs(candidates.doc_ids, self.compute_max_freqs(candidates))
            if self.scorer.monotonic
            else None
        )

    def compute_max_freqs(self, candidates: Candidates) -> Float32Array:
        return candidates.max_match_counts.astype(np.float32)

    def score_freqs(self, doc_ids: DocIds, freqs: Float32Array) -> Scores:
        return self.scorer.score(freqs, self.context.read_norms(self.reader, doc_ids))

    def score_batch(self, doc_ids: DocIds) -> tuple[DocIds, Scores]:
        freqs = self.compute_freqs(self.find_spans(doc_ids))
        rows = freqs.nonzero()[0]
        return doc_ids[rows], self.score_freqs(doc_ids[rows], freqs[rows])

    def score_competitive_batch(self, doc_ids: DocIds, min_score: float) -> tuple[DocIds, Scores]:
        """Like `score_batch`, but it may omit documents that score less than `min_score`."""
        return self.score_batch(doc_ids)

    def matches(self, within: DocIds | None = None) -> DocIds:
        results = [
            doc_ids[self.find_spans(doc_ids).counts > 0]
            for doc_ids in self.iterate_batches(self.find_candidates(within))
        ]
        return np.concatenate([NO_DOCS, *results])

    def score_matches(self, within: DocIds | None = None) -> tuple[DocIds, Scores]:
        return self.score_candidates(self.find_candidates(within))

    def create_top_k_strategy(self) -> TopKStrategy:
        return PositionalStrategy(self)

    def find_occurrences(self, doc_id: int) -> Iterator[Occurrences]:
        tokens = self.find_spans(make_single_doc_array(doc_id)).load_all_tokens()
        sizes = np.diff(tokens.offsets)
        start_indices, sizes = tokens.offsets[:-1][sizes > 0], sizes[sizes > 0]  # annotations have no tokens
        match_bounds = [
            reducer.reduceat(tokens.positions, start_indices).repeat(sizes)
            for reducer in (np.minimum, np.maximum)
        ]
        for source in self.positions_reader.iterate_readers():
            for term, rows in source.group_rows_by_term(tokens):
                bounds = match_bounds[0][rows], match_bounds[1][rows]
                yield Occurrences(source.field_reader.name, term, tokens.positions[rows], *bounds)

    def compute_freq(self, doc_id: int) -> float:
        return float(self.compute_freqs(self.find_spans(make_single_doc_array(doc_id)))[0])

    def explain_freq(self, query: Query, doc_id: int, freq: float) -> Explanation:
        freq_explanation = Explanation(freq, f"phraseFreq={format_java_float(freq)}")
        return self.context.explain_score(query, self.reader, self.scorer, doc_id, freq_explanation)

    def score_candidates(self, candidates: Candidates, min_score: float = 0.0) -> tuple[DocIds, Scores]:
        results = [
            self.score_competitive_batch(doc_ids, min_score) for doc_ids in self.iterate_batches(candidates)
        ] or [(NO_DOCS, NO_SCORES)]
        if len(results) == 1:
            return results[0]
        return np.concatenate([doc_ids for doc_ids, _ in results]), np.concatenate(
            [scores for _, scores in results]
        )

    def iterate_batches(self, candidates: Candidates) -> Iterator[DocIds]:
        max_size = max(_BATCH_CELLS // self.term_count, 1)
        intersection = self.positions_reader.intersection
        for doc_ids in _split_batches(candidates):
            for start in range(0, len(doc_ids), max_size):
                check_deadline()
                batch = doc_ids[start : start + max_size]
                yield intersection.drop_distant_docs(batch) if intersection else batch


class PositionalStrategy(TopKStrategy):
    """Matches growing batches of the candidates with the highest score bounds, while any is competitive."""

    def __init__(self, weight: PositionalWeight) -> None:
        self._weight = weight

    def collect(self, snapshot: Snapshot, k: int) -> TopDocs:
        weight = self._weight
        # There is no intersection if a clause that is not a term has a lower cost, and so should lead.
        intersection = weight.positions_reader.intersection = intersect_terms(
            weight.reader, weight.list_required_terms(), max(weight.cost, _MAX_UNCONDITIONAL_LEAD_COST)
        )
        if intersection:
            work = intersection.position_count + _SEEK_WORK * len(intersection.doc_ids)
            if work * weight.term_count <= _MAX_EXHAUSTIVE_WORK:
                doc_ids = intersection.drop_distant_docs(intersection.doc_ids)
                return select_top_k(snapshot, *weight.score_batch(doc_ids), k)
        pending = weight.find_candidates(intersection.doc_ids if intersection else None)
        work = int(pending.position_counts.sum()) + _SEEK_WORK * len(pending.doc_ids)
        size = max(2 * k, _FIRST_ROUND_WORK * len(pending.doc_ids) // max(work, 1))
        max_scores = weight.compute_max_scores(pending) if len(pending.doc_ids) > 2 * size else None
        if max_scores is None:
            return select_top_k(snapshot, *weight.score_candidates(pending), k)
        top_docs, top_scores = NO_DOCS, NO_SCORES
        while len(max_scores):
            cutoff = np.partition(max_scores, -size)[-size] if len(max_scores) > 2 * size else -np.inf
            min_score = float(top_scores[-1]) if len(top_scores) == k else 0.0
            doc_ids, scores = weight.score_candidates(
                pending.take((max_scores >= cutoff).nonzero()[0]), min_score
            )
            top_docs, top_scores = select_top_k(
                snapshot, np.concatenate([top_docs, doc_ids]), np.concatenate([top_scores, scores]), k
            )
            is_competitive = max_scores < cutoff
            if len(top_scores) == k:
                is_competitive &= max_scores >= top_scores[-1]
            rows = is_competitive.nonzero()[0]
            pending, max_scores, size = pending.take(rows), max_scores[rows], size * _GROWTH_FACTOR
        return top_docs, top_scores


def _split_batches(candidates: Candidates) -> list[DocIds]:
    doc_ids = candidates.doc_ids
    if not len(doc_ids):
        return []
    work = candidates.position_counts.cumsum()
    if work[-1] <= _BATCH_WORK:
        return [doc_ids]
    boundaries = work.searchsorted(np.arange(_BATCH_WORK, work[-1], _BATCH_WORK)).tolist()
    return [doc_ids[start:end] for start, end in pairwise([0, *boundaries, len(doc_ids)]) if start < end]
