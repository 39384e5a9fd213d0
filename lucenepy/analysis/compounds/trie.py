"""A trie that kernels read. Its edges are in one open-addressing hash table."""

from collections.abc import Sequence

import numpy as np

from lucenepy.analysis.terms.packed_terms import CodePoints, PackedTerms
from lucenepy.util.arrays import Int64Array
from lucenepy.util.jit import kernel, leaf

# A slot packs the parent node (23 bits), a UTF-16 code unit (16 bits) and the child node (24 bits), or is 0.
type Edges = Int64Array

ROOT = 1
NO_NODE = 0
MAX_NODE_COUNT = 1 << 23
_CHILD_BITS = 24
_CHILD_MASK = (1 << _CHILD_BITS) - 1
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def build_trie(keys: Sequence[str]) -> tuple[Edges, Int64Array, int]:
    """Return the edges, the node of each of `keys` (strings of code units), and a bound on all nodes."""
    packed = PackedTerms.from_strings(keys)
    slot_count = 1 << (min(len(packed.characters) // 2, MAX_NODE_COUNT) + 8).bit_length()
    nodes = np.empty(len(keys), np.int64)
    while slot_count <= 2 * MAX_NODE_COUNT:
        edges = np.zeros(slot_count, np.int64)
        if node_count := _insert_keys(*packed, edges, nodes):
            return edges, nodes, node_count
        slot_count *= 2
    raise ValueError(f"the words or patterns have more than {MAX_NODE_COUNT:,} distinct prefixes")


@leaf
def _find_slot(edges: Edges, key: int) -> int:
    mask = len(edges) - 1
    slot = np.int64(np.uint64(key) * _MULTIPLIER >> np.uint64(32)) & mask
    while edges[slot] and edges[slot] >> _CHILD_BITS != key:
        slot = slot + 1 & mask
    return int(slot)


@leaf
def find_child(edges: Edges, node: int, character: int) -> int:
    return int(edges[_find_slot(edges, node << 16 | character)] & _CHILD_MASK)


@kernel
def _insert_keys(
    characters: CodePoints, starts: Int64Array, ends: Int64Array, edges: Edges, nodes: Int64Array
) -> int:
    """Fill `edges` and `nodes`. Return the next unused node, or 0 if `edges` would be over half full."""
    node_count = ROOT + 1
    for key_index in range(len(starts)):
        node = np.int64(ROOT)
        for index in range(starts[key_index], ends[key_index]):
            key = node << 16 | np.int64(characters[index])
            slot = _find_slot(edges, int(key))
            if not edges[slot]:
                if 2 * node_count >= len(edges):
                    return 0
                edges[slot] = key << _CHILD_BITS | node_count
                node_count += 1
            node = edges[slot] & _CHILD_MASK
        nodes[key_index] = node
    return node_count
