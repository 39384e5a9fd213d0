"""The top-k kernel for a tree of sums and maxima, such as each word's best field.

The tree's terms and phrases are the optional clauses of a flat plan, whose stages look them up. The kernel
bounds every node in every range of doc ids, and visits the best ranges first. In each window of a competitive
range, it lists the candidates and scores them together.
"""

import numpy as np

from lucenepy.search.plan.loading import (
    build_block_tables,
    compute_record_bytes,
    compute_weights,
    count_blocks,
    look_up_clauses,
    measure_plan,
)
from lucenepy.search.plan.state import STATE, get_segment, get_term, read_scorer
from lucenepy.search.plan.traversal import is_stopped, loses_all_ties, rewind_cursors
from lucenepy.search.search_box.accumulator import ACCUMULATOR_SIZE, get_accumulator
from lucenepy.search.search_box.bounds import read_bound, write_bounds
from lucenepy.search.search_box.candidates import list_candidates, mark_candidates
from lucenepy.search.search_box.nodes import ABSENT, NODE_SIZE, NODE_STATE_SIZE, get_node, load_nodes
from lucenepy.search.search_box.scoring import score_candidates
from lucenepy.search.search_box.window import SLOT_MASK, WINDOW
from lucenepy.search.top_k.hit_queue import (
    HIT_SIZE,
    drain_queue,
    get_min_competitive_score,
    insert_hit,
    reset_queue,
)
from lucenepy.storage.codec.insertion_order import is_live, read_insertion_key
from lucenepy.storage.codec.intrinsics import get_buffer_address, keep_alive, to_int64
from lucenepy.storage.codec.posting_blocks import BLOCK_RECORD_BYTES
from lucenepy.util.arrays import DocIds, Record, Scores
from lucenepy.util.jit import kernel, leaf

_BEST_RANGE_COUNT = 4  # that are visited first, to raise the minimum competitive score early
_INITIAL_POSITIONS = 1 << 12
_ROUNDING_FACTOR = 1 - 1e-5  # caps and partial bounds are not rounded as scores are
_MIN_MARGIN = 1e-30  # keeps a score of 0 competitive when it may win a tie


@leaf
def _collect_batch(state: Record, window: Record, count: int) -> None:
    if count and state.positions_capacity:
        count = score_candidates(state, window, count, np.bool_(False))  # type: ignore[arg-type]
    if not count:
        return
    count = score_candidates(state, window, count, np.bool_(True))  # type: ignore[arg-type]
    segment, scores = get_segment(state, state.segment), get_accumulator(window.accumulators).values
    for row in range(count):
        doc_id = to_int64(state.docs[row])
        if not segment.live_bits_address or is_live(segment, doc_id - segment.doc_base):
            insert_hit(
                state.queue, scores[row], doc_id, read_insertion_key(segment, doc_id - segment.doc_base)
            )
    min_score = get_min_competitive_score(state.queue) * _ROUNDING_FACTOR - _MIN_MARGIN
    state.min_competitive_score = max(min_score, ABSENT)


@leaf
def _collect_window(state: Record, window: Record) -> None:
    mark_candidates(state, window)
    word, end_word = window.first_doc >> 6, (window.last_doc >> 6) + 1
    while word < end_word:
        count, word = list_candidates(state, window, word, end_word)
        _collect_batch(state, window, count)


@leaf
def _collect_range(state: Record, window: Record, range_bits: int) -> None:
    """Collect the windows of the range `window.range_index`. `state.segment` must not be after them."""
    bound, first_doc = read_bound(get_node(window.root), window.range_index), window.range_index << range_bits
    end_doc = min(first_doc + (1 << range_bits), window.max_doc)
    while first_doc < end_doc and bound >= get_min_competitive_score(state.queue) and not is_stopped(state):
        segment = get_segment(state, state.segment)
        last_doc = min(first_doc | SLOT_MASK, end_doc - 1, segment.doc_base + segment.max_doc - 1)
        if last_doc < first_doc:
            state.segment += 1
            continue
        if bound > get_min_competitive_score(state.queue) or not loses_all_ties(state, first_doc, last_doc):
            window.first_doc, window.last_doc = first_doc, last_doc
            _collect_window(state, window)
        first_doc = last_doc + 1


@leaf
def _collect_ranges(state: Record, window: Record, range_bits: int) -> None:
    root, range_count = get_node(window.root), (window.max_doc >> range_bits) + 1
    state.best_blocks.size, state.queue.size, state.min_competitive_score = 0, 0, ABSENT
    for index in range(range_count):
        insert_hit(state.best_blocks, np.float32(read_bound(root, index)), to_int64(0), to_int64(0))
    cutoff = get_min_competitive_score(state.best_blocks)
    for word in range(len(window.bits)):
        window.bits[word] = 0
    for pass_index in range(2):
        rewind_cursors(state)
        state.segment = 0
        for index in range(window.node_count):
            node = get_node(window.root + index * NODE_STATE_SIZE)
            if node.scorer:
                node.block = get_term(read_scorer(node.scorer), to_int64(0)).block_table
        for index in range(range_count):
            if read_bound(root, index) >= 0 and (read_bound(root, index) < cutoff) == pass_index:
                window.range_index = index
                _collect_range(state, window, range_bits)


@kernel
def run_tree(
    plan: bytes,
    nodes: bytes,
    segments: int,
    segment_count: int,
    max_doc: int,
    range_bits: int,
    k: int,
    deadline: int,
) -> tuple[DocIds, Scores]:
    """Return the `k` best doc ids and scores, for `k` >= 1. After `deadline` they are incomplete.

    The first of `nodes` must be a GROUP. `range_bits` is from `choose_range_bits`.
    """
    states, windows = np.empty(1, STATE), np.empty(1, WINDOW)
    state, window = states[0], windows[0]
    state.segments, state.segment_count, state.deadline = segments, segment_count, deadline
    state.plan, state.is_counting = get_buffer_address(plan), False
    clause_count, term_count, _ = measure_plan(state.plan)
    scorers, terms = np.empty(clause_count, np.int64), np.empty(term_count, np.int64)
    records = np.empty(compute_record_bytes(clause_count, term_count, segment_count), np.uint8)
    look_up_clauses(state, scorers, terms, get_buffer_address(records))

    node_count = len(nodes) // NODE_SIZE
    best_ranges_offset = (k + 1) * HIT_SIZE
    nodes_offset = best_ranges_offset + (_BEST_RANGE_COUNT + 1) * HIT_SIZE
    tables_offset = nodes_offset + node_count * NODE_STATE_SIZE
    bounds_offset = tables_offset + count_blocks(state)[0] * BLOCK_RECORD_BYTES
    buffer = np.empty(bounds_offset + 4 * node_count * ((max_doc >> range_bits) + 1), np.uint8)
    address = get_buffer_address(buffer)
    reset_queue(state.queue, address, k)
    reset_queue(state.best_blocks, address + best_ranges_offset, to_int64(_BEST_RANGE_COUNT))
    build_block_tables(state, address + tables_offset)
    compute_weights(state)
    window.root, window.node_count, window.max_doc = address + nodes_offset, node_count, max_doc
    depth = load_nodes(state, get_buffer_address(nodes), window.root, node_count, max_doc)
    accumulators = np.empty((depth + 1) * ACCUMULATOR_SIZE, np.uint8)
    window.accumulators = get_buffer_address(accumulators)
    accumulator = get_accumulator(window.accumulators)
    write_bounds(state, window.root, node_count, accumulator, address + bounds_offset, range_bits, max_doc)

    state.positions_capacity = _INITIAL_POSITIONS if term_count > clause_count else 0
    while True:
        positions = np.empty(state.positions_capacity, np.int32)
        state.positions, state.required_capacity = get_buffer_address(positions), 0
        _collect_ranges(state, window, range_bits)
        keep_alive(positions)
        if state.required_capacity <= state.positions_capacity:
            break
        state.positions_capacity = 4 * state.required_capacity
    doc_ids, scores = np.empty(k, np.int32), np.empty(k, np.float32)
    hit_count = drain_queue(state.queue, doc_ids, scores, to_int64(0))
    keep_alive(accumulators)
    keep_alive(buffer)
    keep_alive(records)
    keep_alive(scorers)
    keep_alive(terms)
    keep_alive(states)
    keep_alive(windows)
    keep_alive(plan)
    keep_alive(nodes)
    return doc_ids[:hit_count], scores[:hit_count]
