"""Choosing the documents of a window that may be competitive.

This generalizes MaxScore to a tree. Each leaf gets a *cap*, such that a document in which no leaf exceeds its
cap is not competitive. The candidates are the documents in which one does. The most frequent leaves get the
highest caps, and one whose cap is its bound supplies no candidates. A cap of ABSENT selects every document
of the leaf, as for the rarest word of a conjunction.
"""

import numpy as np

from lucenepy.search.plan.encoding import read_header
from lucenepy.search.plan.impacts import compute_min_impact
from lucenepy.search.plan.probing import get_norm_tables, read_inverse_norm, score_bm25
from lucenepy.search.plan.state import WINDOW_SIZE, get_term, read_scorer
from lucenepy.search.search_box.accumulator import combine_values
from lucenepy.search.search_box.bounds import IMPACT_MARGIN, read_bound
from lucenepy.search.search_box.encoding import BIT_SET, CLAUSE, COMBINED
from lucenepy.search.search_box.nodes import ABSENT, get_node
from lucenepy.search.search_box.window import SLOT_MASK, find_window_indices, seek_window
from lucenepy.storage.codec.intrinsics import count_bits, count_trailing_zeros, read_i64, to_int64, to_uint64
from lucenepy.storage.codec.posting_blocks import (
    BLOCK_RECORD_BYTES,
    CURSOR_BYTES,
    get_block,
    get_cursor,
    load_freqs,
)
from lucenepy.util.arrays import Record
from lucenepy.util.jit import leaf

_WORD_MASK = SLOT_MASK >> 6
_SELECTIVITY_RATIO = 256  # a selective filter accepts at most one of this many documents
_BATCH_SIZE = WINDOW_SIZE // 4  # a batch ends once it has more candidates


@leaf
def _mark_postings(state: Record, window: Record, node: Record, min_impact: np.float32) -> None:
    """Set `window.bits` for the documents of a clause's rarest term that have at least `min_impact`."""
    scorer = read_scorer(node.scorer)
    cursor = get_cursor(get_term(scorer, to_int64(0)).cursors + CURSOR_BYTES)
    cursor.block, tables = seek_window(window, node), get_norm_tables(state, scorer)
    while get_block(cursor.block).base_doc <= window.last_doc:
        if not (min_impact and get_block(cursor.block).max_impact < min_impact):
            start, end = find_window_indices(window, cursor)
            if min_impact:
                load_freqs(cursor)
                count = to_uint64(0)
                for index in range(start, end):
                    doc_id = to_int64(cursor.docs[index])
                    state.docs[count] = doc_id
                    impact = np.float32(cursor.freqs[index]) * read_inverse_norm(tables, doc_id)
                    count += to_uint64(impact >= min_impact)
                start, end = to_uint64(0), count
            for index in range(start, end):
                doc_id = to_int64(state.docs[index] if min_impact else cursor.docs[index])
                window.bits[to_uint64(doc_id >> 6 & _WORD_MASK)] |= 1 << (doc_id & 63)
        cursor.block += BLOCK_RECORD_BYTES


@leaf
def _mark_bit_set(window: Record, address: int) -> None:
    for word in range(window.first_doc >> 6, (window.last_doc >> 6) + 1):
        window.bits[to_uint64(word & _WORD_MASK)] |= read_i64(address + 8 * word)
    window.bits[window.first_doc >> 6 & _WORD_MASK] &= -1 << (window.first_doc & 63)
    window.bits[window.last_doc >> 6 & _WORD_MASK] &= ~(-2 << (window.last_doc & 63))


@leaf
def _has_selective_filter(state: Record, window: Record) -> bool:
    """Return whether the filter accepts so few documents of `window` that it is the best lead."""
    filter_bits, count = read_header(state.plan).filter_bits, 0
    if not filter_bits:
        return False
    for word in range(window.first_doc >> 6, (window.last_doc >> 6) + 1):
        count += count_bits(read_i64(filter_bits + 8 * word))
    return bool(count * _SELECTIVITY_RATIO <= window.last_doc - window.first_doc)


@leaf
def _mark_leaf(state: Record, window: Record, node: Record, limit: float) -> float:
    """Mark the documents in which the leaf `node` may exceed `limit`, and return its cap."""
    if node.kind == BIT_SET:
        _mark_bit_set(window, node.argument)
        return ABSENT
    min_impact = 0.0
    if limit > 0 and not read_scorer(node.scorer).is_constant:
        if node.is_combined_term:
            min_impact = limit / (node.weight * IMPACT_MARGIN)
        else:
            min_impact = compute_min_impact(limit, node.weight)
    _mark_postings(state, window, node, np.float32(min_impact))
    return limit if min_impact else ABSENT


@leaf
def _solve_limit(group: Record, child_count: int) -> float:
    """Return the highest value that `child_count` more children can each have within the limit of `group`."""
    tie_breaker = group.tie_breaker
    slack = group.limit - combine_values(group.cap_sum, group.max_cap, tie_breaker)
    if slack < 0:
        return ABSENT
    limit: float = (group.limit - tie_breaker * group.cap_sum) / (1 + tie_breaker * (child_count - 1))
    return min(limit, slack / (tie_breaker * child_count)) if tie_breaker else limit


@leaf
def _compute_limit(window: Record, node: Record) -> float:
    """Return the highest cap of `node` with which its parent stays within its own limit."""
    group = get_node(node.parent)
    if group.cap_count + 1 - node.is_optional < group.min_count:
        return np.inf  # the group still does not match
    limit = _solve_limit(group, to_int64(1))
    if 0 < group.tie_breaker < 1 and 0 < limit < read_bound(node, window.range_index):
        # It would leave nothing for the remaining children, although an equal share is nearly as high.
        child_count, address = to_int64(1), node.previous
        while address:
            child_count += read_bound(get_node(address), window.range_index) >= 0
            address = get_node(address).previous
        return _solve_limit(group, child_count)
    return limit


@leaf
def _compute_group_cap(group: Record) -> float:
    if group.cap_count < group.min_count:
        return ABSENT
    cap = combine_values(group.cap_sum, group.max_cap, group.tie_breaker)
    if group.kind == COMBINED:
        return np.float64(score_bm25(group.weight, np.float32(cap), IMPACT_MARGIN))
    return cap


@leaf
def mark_candidates(state: Record, window: Record) -> None:
    """Set `window.bits`, which must be clear. Caps are assigned depth first, in descending order of cost."""
    if _has_selective_filter(state, window):
        _mark_bit_set(window, read_header(state.plan).filter_bits)
        return
    node, limit = get_node(window.root), state.min_competitive_score
    while True:
        cap = read_bound(node, window.range_index)
        if cap >= 0 and cap > limit:
            if node.kind in (CLAUSE, BIT_SET):
                cap = _mark_leaf(state, window, node, limit)
            else:
                if node.kind == COMBINED and limit > 0:
                    limit = compute_min_impact(limit, node.weight) / IMPACT_MARGIN
                node.limit, node.cap_sum, node.max_cap, node.cap_count = limit, 0.0, 0.0, 0
                node = get_node(node.last_child)
                limit = _compute_limit(window, node)
                continue
        while True:
            if not node.parent:
                return
            group = get_node(node.parent)
            if cap >= 0:
                group.cap_sum, group.max_cap = group.cap_sum + cap, max(group.max_cap, cap)
                group.cap_count += 1 - node.is_optional
            if node.previous:
                break
            node, cap = group, _compute_group_cap(group)
        node = get_node(node.previous)
        limit = _compute_limit(window, node)


@leaf
def list_candidates(state: Record, window: Record, word: int, end_word: int) -> tuple[int, int]:
    """Move a batch of candidates from `window.bits` to `state.docs`, starting at the doc id `64 * word`.

    Returns their number, and the `word` of the next batch, which is at most `end_word`.
    """
    filter_bits, count = read_header(state.plan).filter_bits, to_int64(0)
    while word < end_word and count <= _BATCH_SIZE:
        first_slot, word_count, nonzero_words = word & _WORD_MASK, min(end_word - word, 16), 0
        for index in range(word_count):  # a mask avoids an unpredictable branch for each word
            nonzero_words |= (window.bits[to_uint64(first_slot + index)] != 0) << index
        while nonzero_words:
            index = count_trailing_zeros(nonzero_words)
            nonzero_words &= nonzero_words - 1
            bits, window.bits[to_uint64(first_slot + index)] = window.bits[to_uint64(first_slot + index)], 0
            if filter_bits:
                bits &= read_i64(filter_bits + 8 * (word + index))
            end = count + count_bits(bits)
            while count < end:  # unrolled; the next word overwrites the excess
                for step in range(4):
                    state.docs[to_uint64(count + step)] = 64 * (word + index) + count_trailing_zeros(bits)
                    bits &= bits - 1
                count += 4
            count = end
        word += word_count
    return count, word
