"""The first stage of the tree kernel: linking the nodes of a query tree, and computing their weights."""

import numpy as np

from lucenepy.search.plan.encoding import CLAUSE_SIZE, HEADER_SIZE, read_clause, read_field
from lucenepy.search.plan.loading import compute_doc_freq, compute_idf
from lucenepy.search.plan.state import get_scorer, get_term, read_scorer
from lucenepy.search.search_box.encoding import BIT_SET, BLENDED, CLAUSE, COMBINED, GROUP, NODE
from lucenepy.storage.codec.intrinsics import make_record_reader, read_i64, read_u8, to_int64
from lucenepy.util.arrays import Record
from lucenepy.util.jit import leaf

ABSENT = -1.0  # the value of a node that does not match

# The *value* of a node is its score. That of a COMBINED node's term is its weighted frequency, and in a bound
# its weighted impact. Nodes refer to each other by address, and 0 is no node.
NODE_STATE = np.dtype(
    [
        ("kind", np.int64),
        ("is_optional", np.int64),
        ("min_count", np.int64),
        ("tie_breaker", np.float64),
        ("argument", np.int64),
        ("weight", np.float32),
        ("is_combined_term", np.int32),
        ("scorer", np.int64),  # of a CLAUSE; of a COMBINED node, that of any of its terms
        ("cost", np.int64),  # an estimate of its number of matches; if 0, it is not linked
        ("depth", np.int64),
        ("parent", np.int64),
        ("first_child", np.int64),  # children are linked in ascending order of cost
        ("last_child", np.int64),
        ("next", np.int64),
        ("previous", np.int64),
        ("bounds", np.int64),  # the address of a float32 upper bound on its value in each range of doc ids
        ("block", np.int64),  # the address of a CLAUSE's first block that may be in the current window
        # The state of `candidates`: the highest permitted value, and the caps of the children so far.
        ("limit", np.float64),
        ("cap_sum", np.float64),
        ("max_cap", np.float64),
        ("cap_count", np.int64),
        ("unread_count", np.int64),  # of its children, while the tree is read
    ]
)
NODE_STATE_SIZE, NODE_SIZE = NODE_STATE.itemsize, NODE.itemsize
get_node = make_record_reader(NODE_STATE)

_read_encoded_node = make_record_reader(NODE)
_NEWLINE = 0x0A


@leaf
def _read_nodes(state: Record, source: int, root: int, node_count: int) -> int:
    """Copy the NODE records at `source` to `root`, and find their scorers. Return the greatest depth."""
    clause, scorer_index, parent, max_depth = state.plan + HEADER_SIZE, to_int64(0), to_int64(0), 0
    for index in range(node_count):
        address = root + index * NODE_STATE_SIZE
        node, encoded = get_node(address), _read_encoded_node(source + index * NODE_SIZE)
        node.kind, node.is_optional, node.min_count = encoded.kind, encoded.is_optional, encoded.min_count
        node.tie_breaker, node.weight, node.argument = encoded.tie_breaker, encoded.weight, encoded.argument
        node.parent, node.unread_count = parent, encoded.child_count
        node.first_child = node.last_child = node.scorer = node.cost = node.depth = node.is_combined_term = 0
        if parent:
            node.depth = get_node(parent).depth + 1
            node.is_combined_term = get_node(parent).kind == COMBINED
            get_node(parent).unread_count -= 1
        if node.kind == CLAUSE:
            if scorer_index < state.scorer_count and get_scorer(state, scorer_index).clause == clause:
                node.scorer = read_i64(state.scorers + 8 * scorer_index)
                node.cost, node.weight = read_scorer(node.scorer).cost, read_scorer(node.scorer).weight
                scorer_index += 1
            clause += CLAUSE_SIZE
            while read_u8(clause) != _NEWLINE:
                clause += 1
            clause += 1
        parent, max_depth = address, max(max_depth, node.depth)
        while parent and not get_node(parent).unread_count:
            parent = get_node(parent).parent
    return max_depth


@leaf
def _blend_weights(state: Record, group: Record) -> None:
    """Give the terms of a BLENDED or COMBINED `group` their highest doc freq."""
    doc_freq, address = to_int64(0), group.first_child
    while address:
        scorer = read_scorer(get_node(address).scorer)
        doc_freq = max(doc_freq, compute_doc_freq(state, scorer, get_term(scorer, to_int64(0))))
        address = get_node(address).next
    address = group.first_child
    while address:
        node = get_node(address)
        scorer = read_scorer(node.scorer)
        clause = read_clause(scorer.clause)
        node.weight, group.scorer, address = clause.weight, node.scorer, node.next
        if group.kind == BLENDED:
            doc_count = read_field(clause.field).doc_count
            node.weight *= compute_idf(min(doc_freq, doc_count), doc_count)
    if group.kind == COMBINED:
        group.weight *= compute_idf(min(doc_freq, group.argument), group.argument)


@leaf
def _compute_group_cost(group: Record) -> int:
    """Sum the costs of the children without the `min_count - 1` highest: every match has one of those."""
    cost, count, address = 0, 0, group.last_child
    while address:
        node = get_node(address)
        if not node.is_optional:
            count += 1
            cost += node.cost if count >= group.min_count else 0
        address = node.previous
    return cost


@leaf
def _link_child(address: int) -> None:
    node = get_node(address)
    parent = get_node(node.parent)
    node.previous, node.next = 0, parent.first_child
    # Of equal costs, an optional node is first: a phrase is a better lead than the conjunction of its terms.
    while node.next and get_node(node.next).cost < node.cost + get_node(node.next).is_optional:
        node.previous, node.next = node.next, get_node(node.next).next
    if node.previous:
        get_node(node.previous).next = address
    else:
        parent.first_child = address
    if node.next:
        get_node(node.next).previous = address
    else:
        parent.last_child = address


@leaf
def load_nodes(state: Record, source: int, root: int, node_count: int, max_doc: int) -> int:
    """Create at `root` a NODE_STATE for each NODE record at `source`. Return the greatest depth."""
    max_depth = _read_nodes(state, source, root, node_count)
    for index in range(node_count - 1, -1, -1):
        address = root + index * NODE_STATE_SIZE
        node = get_node(address)
        if node.kind == BIT_SET:
            node.cost = max_doc // 16 + 1
        elif node.kind >= GROUP:
            node.cost = _compute_group_cost(node)
            if node.kind != GROUP:
                _blend_weights(state, node)
        if node.cost and node.parent:
            _link_child(address)
    return max_depth
