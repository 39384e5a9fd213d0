"""Scoring the candidates of a window: depth first through the tree, and each node for all candidates."""

import numpy as np

from lucenepy.search.plan.probing import (
    find_hits,
    get_norm_tables,
    read_hit_freqs,
    read_inverse_norm,
    score_bm25,
)
from lucenepy.search.plan.state import WINDOW_SIZE, get_term, read_scorer
from lucenepy.search.search_box.accumulator import (
    ACCUMULATOR_SIZE,
    add_value,
    clear_accumulator,
    combine_values,
    finish_group,
    get_accumulator,
)
from lucenepy.search.search_box.bounds import read_bound
from lucenepy.search.search_box.encoding import BIT_SET, CLAUSE, COMBINED
from lucenepy.search.search_box.nodes import ABSENT, get_node
from lucenepy.search.search_box.window import SLOT_MASK, find_window_indices, seek_window
from lucenepy.storage.codec.intrinsics import read_i64, to_int64, to_uint64
from lucenepy.storage.codec.posting_blocks import (
    BLOCK_RECORD_BYTES,
    CURSOR_BYTES,
    NO_MORE_DOCS,
    advance_exact,
    advance_shallow,
    get_block,
    get_cursor,
    read_freq,
)
from lucenepy.util.arrays import Record
from lucenepy.util.jit import leaf

_MAX_SCANNED_POSTINGS = 3  # for each candidate; with more, the candidates are looked up in the postings


@leaf
def _get_group_accumulator(window: Record, group: Record) -> Record:
    return get_accumulator(window.accumulators + group.depth * ACCUMULATOR_SIZE)


@leaf
def _scan_block(state: Record, window: Record, cursor: Record, candidate_count: int) -> int:
    """List the hits as `find_hits` does, by looking up each posting in the table of the candidates' rows."""
    start, end = find_window_indices(window, cursor)
    hit_count = to_uint64(0)
    for index in range(start, end):
        doc_id = cursor.docs[index]
        row = window.rows[to_uint64(doc_id & SLOT_MASK)] & (WINDOW_SIZE - 1)  # may be stale
        state.hit_rows[hit_count], state.hit_indices[hit_count] = row, index
        hit_count += to_uint64((row < candidate_count) & (state.docs[to_uint64(row)] == doc_id))
    return to_int64(hit_count)


@leaf
def _bound_phrase_freqs(state: Record, scorer: Record, cursor: Record, hit_count: int) -> int:
    """Set `state.hit_freqs` to the lowest frequency of a phrase's terms, and drop the hits that lack one."""
    output_count = to_uint64(0)
    for hit in range(hit_count):
        row, freq = state.hit_rows[hit], read_freq(cursor, to_int64(state.hit_indices[hit]))
        for term_index in range(1, scorer.term_count):
            other = get_cursor(get_term(scorer, term_index).cursors + CURSOR_BYTES)
            index = advance_exact(other, to_int64(state.docs[to_uint64(row)]))
            freq = min(freq, read_freq(other, index)) if index >= 0 else 0
        state.hit_rows[output_count], state.hit_freqs[output_count] = row, freq
        output_count += to_uint64(freq > 0)
    return to_int64(output_count)


@leaf
def _add_hits(state: Record, node: Record, accumulator: Record, hit_count: int) -> None:
    scorer, weight, count = read_scorer(node.scorer), node.weight, 1 - node.is_optional
    tables, is_constant, is_combined_term = (
        get_norm_tables(state, scorer),
        scorer.is_constant,
        node.is_combined_term,
    )
    for hit in range(hit_count):
        row, value = to_uint64(state.hit_rows[hit]), weight
        if is_combined_term:
            value = weight * np.float32(state.hit_freqs[hit])
        elif not is_constant:
            inverse_norm = read_inverse_norm(tables, to_int64(state.docs[row]))
            value = score_bm25(weight, np.float32(state.hit_freqs[hit]), inverse_norm)
        add_value(accumulator, row, value, count)


@leaf
def _add_clause(
    state: Record, window: Record, node: Record, accumulator: Record, candidate_count: int, is_exact: bool
) -> None:
    scorer, row = read_scorer(node.scorer), to_int64(0)
    # Bounding a phrase uses each term's second cursor, because one that reads positions cannot move back.
    is_bound = scorer.term_count > 1 and not is_exact
    cursor = get_cursor(get_term(scorer, to_int64(0)).cursors + CURSOR_BYTES * is_bound)
    cursor.block = seek_window(window, node)
    is_scanned = (
        scorer.cost * (window.last_doc - window.first_doc)
        < _MAX_SCANNED_POSTINGS * candidate_count * window.max_doc
    )
    while row < candidate_count:
        block = advance_shallow(cursor, to_int64(state.docs[to_uint64(row)]))
        if block.base_doc > window.last_doc:
            return
        address = cursor.block
        if is_scanned:
            hit_count = _scan_block(state, window, cursor, candidate_count)
        else:
            row, hit_count = find_hits(state, cursor, row, candidate_count)
        if is_bound:
            hit_count = _bound_phrase_freqs(state, scorer, cursor, hit_count)
        elif not scorer.is_constant or scorer.term_count > 1:
            hit_count = read_hit_freqs(state, scorer, cursor, hit_count, -np.inf)
        _add_hits(state, node, accumulator, hit_count)
        if get_block(address).last_doc >= window.last_doc:
            return
        cursor.block = address + BLOCK_RECORD_BYTES


@leaf
def _add_bit_set(state: Record, node: Record, accumulator: Record, candidate_count: int) -> None:
    bits, weight, count = node.argument, node.weight, 1 - node.is_optional
    for row in range(candidate_count):
        doc_id = to_int64(state.docs[row])
        is_match = read_i64(bits + 8 * (doc_id >> 6)) >> (doc_id & 63) & 1
        add_value(accumulator, to_uint64(row), weight if is_match else np.float32(ABSENT), count)


@leaf
def _add_group(state: Record, window: Record, group: Record, candidate_count: int) -> None:
    """Add the values of `group`, whose children are complete, to its parent."""
    source = _get_group_accumulator(window, group)
    finish_group(source, group, candidate_count)
    if group.kind == COMBINED:
        tables, weight = get_norm_tables(state, read_scorer(group.scorer)), group.weight
        for row in range(candidate_count):
            source.maxima[row] = read_inverse_norm(tables, to_int64(state.docs[row]))
        for row in range(candidate_count):
            freq = source.values[row]
            score = score_bm25(weight, freq, source.maxima[row])
            source.values[row] = freq if freq < 0 else score
    target, count = _get_group_accumulator(window, get_node(group.parent)), 1 - group.is_optional
    for row in range(candidate_count):
        add_value(target, to_uint64(row), source.values[row], count)


@leaf
def _drop_candidates(state: Record, window: Record, next_child: int, candidate_count: int) -> int:
    """Keep the candidates that are competitive if the root's children from `next_child` on match."""
    root, accumulator = get_node(window.root), get_accumulator(window.accumulators)
    bound_sum, max_bound, min_count = 0.0, np.float32(0), root.min_count
    while next_child:
        child = get_node(next_child)
        bound, next_child = read_bound(child, window.range_index), child.next
        if bound >= 0:
            bound_sum, max_bound = bound_sum + bound, max(max_bound, np.float32(bound))
            min_count -= 1 - child.is_optional
    min_score, tie_breaker, output_count = state.min_competitive_score, root.tie_breaker, to_uint64(0)
    if min_count <= 0 and combine_values(bound_sum, np.float64(max_bound), tie_breaker) >= min_score:
        return candidate_count
    for row in range(candidate_count):
        doc_id, total = state.docs[row], accumulator.sums[row]
        maximum, count = accumulator.maxima[row], accumulator.counts[row]
        state.docs[output_count], accumulator.sums[output_count] = doc_id, total
        accumulator.maxima[output_count], accumulator.counts[output_count] = maximum, count
        bound = combine_values(
            total + bound_sum, np.float64(maximum if maximum > max_bound else max_bound), tie_breaker
        )
        output_count += to_uint64((bound >= min_score) & (count >= min_count))
    _index_candidates(state, window, to_int64(output_count))
    return to_int64(output_count)


@leaf
def _index_candidates(state: Record, window: Record, candidate_count: int) -> None:
    state.docs[candidate_count] = NO_MORE_DOCS
    for row in range(candidate_count):
        window.rows[to_uint64(state.docs[row] & SLOT_MASK)] = row


@leaf
def score_candidates(state: Record, window: Record, candidate_count: int, is_exact: bool) -> int:
    """Drop the candidates that are not competitive, and return the number remaining.

    Their scores are the `values` of the first accumulator. Unless `is_exact`, no position is decoded, and a
    phrase is scored with an upper bound on its frequency. `window` is narrowed to the candidates.
    """
    root = get_node(window.root)
    window.first_doc, window.last_doc = state.docs[0], state.docs[candidate_count - 1]
    _index_candidates(state, window, candidate_count)
    clear_accumulator(get_accumulator(window.accumulators), candidate_count)
    node = get_node(root.first_child)
    while candidate_count:
        is_present = read_bound(node, window.range_index) >= 0
        if is_present:
            accumulator = _get_group_accumulator(window, get_node(node.parent))
            if node.kind == CLAUSE:
                _add_clause(state, window, node, accumulator, candidate_count, is_exact)
            elif node.kind == BIT_SET:
                _add_bit_set(state, node, accumulator, candidate_count)
            else:
                clear_accumulator(_get_group_accumulator(window, node), candidate_count)
                node = get_node(node.first_child)
                continue
        while node.depth > 1 and not node.next:
            node, is_present = get_node(node.parent), True
            _add_group(state, window, node, candidate_count)
        if node.depth == 1 and (is_present or not node.next):
            candidate_count = _drop_candidates(state, window, node.next, candidate_count)
        if not node.next:
            break
        node = get_node(node.next)
    finish_group(get_accumulator(window.accumulators), root, candidate_count)
    return candidate_count
