"""Finding the k nearest vectors of one snapshot, in each vector segment by the cheapest of three methods.

- Exact: score every vector that matches the filter.
- Post-filtering: take enough unfiltered candidates that k should match, and test only those.
- Pre-filtering: take the candidates by the codes of all the filter's matches.

Candidates are always scored exactly. They are accepted only if `vector_misses` expects few neighbours outside
them. Otherwise the search continues with more lists, more candidates, or the next method.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lucenepy.reader.vector_values import VectorValues
from lucenepy.search.top_k.hit_queue import select_top_k
from lucenepy.search.top_k.strategy import TopDocs
from lucenepy.search.vector_misses import (
    convert_metrics,
    convert_scores,
    count_required_lists,
    estimate_miss_probability,
)
from lucenepy.search.weight import Weight
from lucenepy.storage.codec.snapshot import Snapshot
from lucenepy.storage.codec.vector_search_index import ListRanking
from lucenepy.util.arrays import Float32Array, Float64Array, Int32Array, Int64Array, Scores
from lucenepy.util.deadline import check_deadline, poll_deadline

# Costs in nanoseconds, of which only the ratios matter.
_SCANNED_BYTE_COST = 0.08  # of a code in a list that Faiss scans
_SELECTED_BYTE_COST = 0.4  # of the code of a match of a pre-filter
_DIMENSION_COST = 0.3  # of an exact score
_SCORE_COST = 6  # of an exact score, in addition to its dimensions
_CANDIDATE_COST = 90  # of a code that ranks above the last candidate
_MATCH_COST = 6  # of a match of a pre-filter, in addition to its code
_ATTEMPT_COST = 300_000  # ranking the lists, and estimating the misses
_POST_FILTER_FACTOR = 2  # its mean cost over that of its first attempt, which may need more lists, or fail
_BUDGET_FRACTION = 0.7  # of the cost of exact search, which all attempts together may have

_MAX_EXACT_MATCHES = 4096  # so few that estimating the costs would take longer than it could save
_STANDARD_DEVIATIONS = 2.5  # of the number of matches among the candidates, so post-filtering rarely fails
_MAX_LIST_MISS_RATE = 0.01  # the expected share of the neighbours that is in lists that are not scanned
_MAX_CANDIDATE_MISS_RATE = 0.12  # the same for those below the last candidate, whose estimate is a bound
_MAX_LATE_FRACTION = 0.05
_MIN_GROWTH, _MAX_GROWTH = 3, 24  # of the number of candidates, from one attempt to the next
_DISTANT_MATCH_GROWTH = 12

type _ScoredDocs = tuple[Int32Array, Scores]


def find_nearest_docs(
    snapshot: Snapshot,
    values: VectorValues,
    target: Float32Array,
    k: int,
    oversample: float | None,
    filter: Weight | None,
) -> TopDocs:
    """Return the `k` matches of `filter` that score highest for `target`; exactly if `oversample` is None."""
    is_selective = filter is not None and filter.cost <= _MAX_EXACT_MATCHES
    if oversample is None or is_selective or not values.indexed_segment_numbers:
        candidates = values.score_docs(target, values.doc_ids if filter is None else filter.matches())
    else:
        depth = math.ceil(min(k, snapshot.max_doc) * oversample)
        candidates = _ApproximateSearch(values, target, depth, filter, snapshot.live_count).find_candidates()
    return select_top_k(snapshot, *candidates, k)


class _ApproximateSearch:
    """What the searches of all segments share. `depth` is the number of neighbours to find in each."""

    def __init__(
        self, values: VectorValues, target: Float32Array, depth: int, filter: Weight | None, doc_count: int
    ) -> None:
        self.values, self.target, self.depth, self.filter = values, target, depth, filter
        self.max_selectivity = 1.0 if filter is None else min(filter.cost / max(doc_count, 1), 1.0)

    def find_candidates(self) -> _ScoredDocs:
        """Return distinct matching documents and scores: at least `depth`, or all with a vector."""
        values, doc_ids = self.values, self.values.unindexed_doc_ids
        results = [
            _SegmentSearch(self, number).find_candidates()
            for number in poll_deadline(values.indexed_segment_numbers)
            if values.live_counts[number] and self.max_selectivity
        ]
        if len(doc_ids) or not results:
            results.append(self.score_docs(self.filter.matches(doc_ids) if self.filter else doc_ids))
        if len(results) == 1:
            return results[0]
        return np.concatenate([item[0] for item in results]), np.concatenate([item[1] for item in results])

    def score_docs(self, doc_ids: Int32Array) -> _ScoredDocs:
        return self.values.score_docs(self.target, doc_ids)

    @cached_property
    def matching_rows(self) -> Int32Array:
        return self.values.find_rows(self.values.doc_ids if self.filter is None else self.filter.matches())


class _Candidates(NamedTuple):
    """The candidates that are live and match the filter."""

    doc_ids: Int32Array
    scores: Scores
    errors: Float64Array  # exact minus approximate proximities
    threshold: float  # the proximity of the last neighbour among them
    late_count: int  # of the neighbours that are in the second half by approximate score


class _SegmentSearch:
    def __init__(self, search: _ApproximateSearch, number: int) -> None:
        segment = search.values.segments[number]
        self._search, self._number, self._depth = search, number, search.depth
        self._index, self._count, self._similarity = segment.search_index, segment.count, segment.similarity
        self._doc_ids_by_row = search.values.doc_ids_by_row[number]
        self._selectivity = search.max_selectivity * search.values.live_counts[number] / segment.count
        self._score_cost = _SCORE_COST + _DIMENSION_COST * segment.dimensions
        self._total_cost = 0.0
        self._match_count = self._selectivity * self._count  # an upper bound until the filter has run
        self._pre_filter_candidate_count = self._index.estimate_parameters(self._depth).candidate_count

    def find_candidates(self) -> _ScoredDocs:
        if candidates := self._search_with_post_filter():
            return candidates[:2]
        search = self._search
        if search.filter is None and self._selectivity == 1:
            return search.score_docs(self._doc_ids_by_row)
        rows = search.values.select_segment_rows(search.matching_rows, self._number)
        if candidates := self._search_with_pre_filter(rows):
            return candidates[:2]
        return search.score_docs(self._doc_ids_by_row.take(rows))

    def _search_with_post_filter(self) -> _Candidates | None:
        """Return the candidates, or None if another method is cheaper or needed."""
        margin = _STANDARD_DEVIATIONS * math.sqrt(self._depth * (1 - self._selectivity))
        scan_count, candidate_count = self._index.estimate_parameters(
            (self._depth + margin) / self._selectivity
        )
        while True:
            cost = self._estimate_cost(scan_count, candidate_count, candidate_count * self._selectivity)
            if (
                self._selectivity < 1 and _POST_FILTER_FACTOR * cost > self._estimate_pre_filter_cost()
            ) or not self._reserve_cost(cost):
                return None
            list_count = self._ranking.count_lists(scan_count)
            rows, metrics = self._index.scan_lists(self._ranking, range(list_count), candidate_count)
            candidates = self._score_candidates(rows, metrics, self._search.filter)
            if candidates and (ranks := self._find_missing_lists(list_count, candidates.threshold)):
                rows, metrics = self._add_lists(rows, metrics, ranks, candidate_count)
                list_count, candidates = (
                    ranks.stop,
                    self._score_candidates(rows, metrics, self._search.filter),
                )
            if (
                candidates is None
            ):  # the matches are far from the target, where more of them have a similar score
                self._pre_filter_candidate_count *= _DISTANT_MATCH_GROWTH
                return None
            scan_count = int(self._ranking.cumulative_sizes[list_count - 1])
            if len(rows) == scan_count or (growth := self._estimate_growth(candidates, metrics)) == 1:
                return candidates
            candidate_count *= growth
            self._pre_filter_candidate_count = growth * len(candidates.doc_ids)

    def _search_with_pre_filter(self, matching_rows: Int32Array) -> _Candidates | None:
        """Return the candidates among `matching_rows`, or None if scoring all of those is cheaper."""
        self._match_count, candidate_count = len(matching_rows), self._pre_filter_candidate_count
        if not self._reserve_cost(self._estimate_pre_filter_cost()):
            return None
        metrics = self._index.compute_metrics(self._ranking, matching_rows)
        while True:
            indices = self._select_best(metrics, candidate_count)
            candidates = self._score_candidates(matching_rows[indices], metrics[indices], None)
            if candidates is None or (growth := self._estimate_growth(candidates, metrics[indices])) == 1:
                return candidates
            candidate_count *= growth
            if not self._reserve_cost((_CANDIDATE_COST + self._score_cost) * candidate_count):
                return None

    def _select_best(self, metrics: Float32Array, count: int) -> Int64Array:
        """Return the indices of the `count` best `metrics`, in rank order."""
        keys = metrics if self._similarity == "euclidean" else -metrics
        indices = keys.argpartition(count)[:count] if count < len(keys) else np.arange(len(keys))
        best_indices: Int64Array = indices[keys[indices].argsort()]
        return best_indices

    def _estimate_cost(self, scan_count: int, ranked_count: float, scored_count: float) -> float:
        scan_cost = _SCANNED_BYTE_COST * self._index.code_size * scan_count + _CANDIDATE_COST * ranked_count
        return _ATTEMPT_COST + scan_cost + self._score_cost * scored_count

    def _estimate_pre_filter_cost(self) -> float:
        candidate_count = self._pre_filter_candidate_count
        match_cost = _MATCH_COST + _SELECTED_BYTE_COST * self._index.code_size
        return self._estimate_cost(0, candidate_count, candidate_count) + match_cost * self._match_count

    def _reserve_cost(self, cost: float) -> bool:
        """Add `cost` to that of the earlier attempts and return True, unless that would exceed the budget."""
        check_deadline()
        if self._total_cost + cost >= _BUDGET_FRACTION * self._score_cost * self._match_count:
            return False
        self._total_cost += cost
        return True

    @cached_property
    def _ranking(self) -> ListRanking:
        return self._index.rank_lists(self._search.target)

    @cached_property
    def _sample_errors(self) -> Float64Array:
        """The errors of the index's live sample: a row for its centroids, in radii, and one for its codes."""
        index, doc_ids = self._index, self._doc_ids_by_row[self._index.sample_rows]
        is_live = doc_ids >= 0
        metrics = np.array(
            [
                self._ranking.centroid_metrics[index.sample_list_numbers],
                index.compute_metrics(self._ranking, index.sample_rows),
            ]
        )
        proximities = convert_scores(self._similarity, self._search.score_docs(doc_ids[is_live])[1])
        errors = proximities - convert_metrics(self._similarity, metrics.compress(is_live, axis=1))
        errors[0] /= index.list_radii[index.sample_list_numbers[is_live]]
        return errors

    def _add_lists(
        self, rows: Int64Array, metrics: Float32Array, ranks: range, candidate_count: int
    ) -> tuple[Int64Array, Float32Array]:
        """Return the best candidates among `rows` and the lists at `ranks`."""
        sizes = self._ranking.cumulative_sizes
        self._total_cost += self._estimate_cost(
            sizes[ranks.stop - 1] - sizes[ranks.start - 1], candidate_count, 0
        )
        new_rows, new_metrics = self._index.scan_lists(self._ranking, ranks, candidate_count)
        rows, metrics = np.concatenate([rows, new_rows]), np.concatenate([metrics, new_metrics])
        indices = self._select_best(metrics, candidate_count)
        return rows[indices], metrics[indices]

    def _score_candidates(
        self, rows: Int32Array | Int64Array, metrics: Float32Array, filter: Weight | None
    ) -> _Candidates | None:
        """Return the live `rows` that match `filter`, or None if they are too few."""
        doc_ids = self._doc_ids_by_row[rows]
        indices = (doc_ids >= 0).nonzero()[0]
        if filter is not None:
            indices = indices[doc_ids[indices].argsort()]
            live_doc_ids = doc_ids[indices]
            indices = indices[live_doc_ids.searchsorted(filter.matches(live_doc_ids))]
        if len(indices) < self._depth:
            return None
        doc_ids, scores = self._search.score_docs(doc_ids[indices])
        proximities = convert_scores(self._similarity, scores)
        errors = proximities - convert_metrics(self._similarity, metrics[indices])
        threshold = np.partition(proximities, -self._depth).item(-self._depth)
        late_count = np.count_nonzero(indices[proximities > threshold] >= len(rows) // 2)
        return _Candidates(doc_ids, scores, errors, threshold, int(late_count))

    def _find_missing_lists(self, list_count: int, threshold: float) -> range:
        """Return the ranks, from `list_count`, of the lists whose vectors may reach `threshold`."""
        if not len(list_numbers := self._ranking.list_numbers[list_count:]):
            return range(0)
        gaps = threshold - convert_metrics(self._similarity, self._ranking.centroid_metrics[list_numbers])
        gaps /= self._index.list_radii[list_numbers]
        max_miss_count = _MAX_LIST_MISS_RATE * self._depth / self._selectivity
        sizes = self._index.list_sizes[list_numbers]
        missing_count = count_required_lists(self._sample_errors[0], gaps, sizes, max_miss_count)
        return range(list_count, list_count + missing_count)

    def _estimate_growth(self, candidates: _Candidates, metrics: Float32Array) -> int:
        """Return the factor by which the candidates must grow, or 1 if few others can be neighbours."""
        gap = candidates.threshold - convert_metrics(self._similarity, metrics[-1:]).item()
        probability = estimate_miss_probability(
            self._similarity, candidates.errors, self._sample_errors[1], gap
        )
        # As if as many matches again had the approximate score of the last candidate.
        excess = len(candidates.doc_ids) * probability / (_MAX_CANDIDATE_MISS_RATE * self._depth)
        if excess <= 1:  # outliers have larger errors than a normal distribution predicts
            return _MIN_GROWTH if candidates.late_count > _MAX_LATE_FRACTION * self._depth else 1
        return int(max(2 * math.sqrt(excess), _MIN_GROWTH)) if excess < _MAX_GROWTH**2 / 4 else _MAX_GROWTH
