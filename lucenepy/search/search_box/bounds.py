"""Upper bounds on the value of each node in each *range*, which is `1 << range_bits` consecutive doc ids."""

import numpy as np

from lucenepy.search.plan.probing import get_norm_tables, read_inverse_norm, score_bm25
from lucenepy.search.plan.state import get_term, read_scorer
from lucenepy.search.search_box.accumulator import add_value, clear_accumulator, finish_group
from lucenepy.search.search_box.encoding import BIT_SET, CLAUSE, COMBINED
from lucenepy.search.search_box.nodes import ABSENT, NODE_STATE_SIZE, get_node
from lucenepy.search.search_box.window import MAX_WINDOW_BITS
from lucenepy.storage.codec.intrinsics import make_record_reader, read_f32, read_i64, to_int64, to_uint64
from lucenepy.storage.codec.posting_blocks import (
    BLOCK_RECORD_BYTES,
    get_block,
    get_cursor,
    load_docs,
    load_freqs,
)
from lucenepy.util.arrays import Record
from lucenepy.util.deadline import has_expired
from lucenepy.util.jit import leaf

IMPACT_MARGIN = np.float32(1.0001)  # BM25F multiplies a sum of frequencies, and its bound sums the products

_MAX_RANGE_COUNT_BITS, _MIN_RANGE_COUNT_BITS, _MIN_RANGE_BITS = 10, 4, 10
_MAX_IMPACT = np.float32(1e20)  # it scores as infinity does, and its sums are finite
_SPARSE_BLOCK_SPAN = 1 << 15  # a block that spans more doc ids is decoded, since it has few in each range

_get_bounds = make_record_reader(np.dtype([("values", np.float32, 1 << _MAX_RANGE_COUNT_BITS)]))


def choose_range_bits(max_doc: int) -> int:
    """Return the size of a window if that gives a moderate number of ranges. Smaller ones prune sooner."""
    doc_bits = max_doc.bit_length()
    range_bits = min(doc_bits - _MIN_RANGE_COUNT_BITS, MAX_WINDOW_BITS)
    return max(range_bits, doc_bits - _MAX_RANGE_COUNT_BITS, _MIN_RANGE_BITS)


@leaf
def read_bound(node: Record, range_index: int) -> float:
    return np.float64(read_f32(node.bounds + 4 * range_index))


@leaf
def _write_max_impacts(state: Record, node: Record, range_bits: int) -> None:
    """Write the highest impacts of a clause's rarest term, which a phrase's cannot exceed."""
    scorer, bounds = read_scorer(node.scorer), _get_bounds(node.bounds)
    term = get_term(scorer, to_int64(0))
    cursor, address = get_cursor(term.cursors), term.block_table
    while get_block(address).count:
        block = get_block(address)
        first_range, last_range = max(block.base_doc, 0) >> range_bits, block.last_doc >> range_bits
        max_impact = np.float32(0) if scorer.is_constant else block.max_impact
        if block.last_doc - block.base_doc < _SPARSE_BLOCK_SPAN and max_impact < _MAX_IMPACT:
            for index in range(to_uint64(first_range), to_uint64(last_range + 1)):
                bounds.values[index] = max(bounds.values[index], max_impact)
        else:
            cursor.block, state.segment = address, block.segment
            load_docs(cursor)
            load_freqs(cursor)
            tables, impact = get_norm_tables(state, scorer), np.float32(0)
            for row in range(block.count):
                doc_id = to_int64(cursor.docs[row])
                if not scorer.is_constant:
                    impact = np.float32(cursor.freqs[row]) * read_inverse_norm(tables, doc_id)
                target = to_uint64(doc_id >> range_bits)
                bounds.values[target] = max(bounds.values[target], min(impact, _MAX_IMPACT))
        address += BLOCK_RECORD_BYTES


@leaf
def _write_leaf_bounds(state: Record, node: Record, range_bits: int, max_doc: int) -> None:
    bounds, range_count, weight = _get_bounds(node.bounds), (max_doc >> range_bits) + 1, node.weight
    for index in range(range_count):
        bounds.values[index] = ABSENT
    if node.kind == BIT_SET:
        for index in range(range_count):
            for word in range(
                index << range_bits >> 6, (min((index + 1 << range_bits) - 1, max_doc) >> 6) + 1
            ):
                if read_i64(node.argument + 8 * word):
                    bounds.values[index] = weight
                    break
        return
    _write_max_impacts(state, node, range_bits)
    is_constant, is_combined_term = read_scorer(node.scorer).is_constant, node.is_combined_term
    for index in range(range_count):
        impact = bounds.values[index]
        value = weight * impact if is_combined_term else score_bm25(weight, impact, np.float32(1))
        bounds.values[index] = impact if impact < 0 else weight if is_constant else value


@leaf
def _write_group_bounds(group: Record, accumulator: Record, range_count: int) -> None:
    clear_accumulator(accumulator, range_count)
    address = group.first_child
    while address:
        child = get_node(address)
        bounds, count = _get_bounds(child.bounds), 1 - child.is_optional
        for index in range(range_count):
            add_value(accumulator, to_uint64(index), bounds.values[index], count)
        address = child.next
    finish_group(accumulator, group, range_count)
    bounds = _get_bounds(group.bounds)
    for index in range(range_count):
        value = accumulator.values[index]
        if group.kind == COMBINED and value >= 0:
            value = score_bm25(group.weight, value, IMPACT_MARGIN)
        bounds.values[index] = value


@leaf
def write_bounds(
    state: Record, root: int, node_count: int, accumulator: Record, memory: int, range_bits: int, max_doc: int
) -> None:
    """Write each node's bounds at the address `memory`. They are incomplete after the deadline."""
    range_count = (max_doc >> range_bits) + 1
    for index in range(node_count - 1, -1, -1):
        node = get_node(root + index * NODE_STATE_SIZE)
        node.bounds = memory + 4 * index * range_count
        if node.kind not in (CLAUSE, BIT_SET):
            _write_group_bounds(node, accumulator, range_count)
        elif node.cost and not has_expired(state.deadline):
            _write_leaf_bounds(state, node, range_bits, max_doc)
