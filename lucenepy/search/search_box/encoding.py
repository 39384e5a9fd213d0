"""The byte format of a query tree: NODE records in preorder, and a plan's clause for each CLAUSE node."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lucenepy.search.plan.encoding import make_packer

# Values of NODE's `kind`. The first two are leaves.
CLAUSE = 0  # a term or an exact phrase
BIT_SET = 1  # the documents in the bit set at the address `argument`, which score `weight`
GROUP = 2  # its highest child score, plus `tie_breaker` times the others
BLENDED = 3  # a GROUP of terms that are all scored with their highest doc freq
COMBINED = 4  # BM25F, with the boost `weight` and the doc count `argument`. A term's weight is its field's

NODE = np.dtype(
    [
        ("is_optional", np.uint8),  # if true, it does not count toward its parent's `min_count`
        ("kind", np.uint8),
        ("child_count", np.int32),
        ("min_count", np.int32),  # of the children that must match; at least 1
        ("tie_breaker", np.float32),
        ("weight", np.float32),
        ("argument", np.int64),
    ]
)
pack_node = make_packer(NODE)
_CLAUSE_NODE = pack_node(False, CLAUSE, 0, 0, 0, 0, 0)


class Tree(NamedTuple):
    """An encoded query. Its root is the first of `nodes`."""

    nodes: bytes
    clauses: bytes


def create_clause_leaf(clause: bytes) -> Tree:
    return Tree(_CLAUSE_NODE, clause)


def create_bit_set_leaf(address: int, score: float) -> Tree:
    return Tree(pack_node(False, BIT_SET, 0, 0, 0, score, address), b"")


def create_term_group(
    kind: int, clauses: Sequence[bytes], tie_breaker: float, weight: float = 0, argument: int = 0
) -> Tree:
    root = pack_node(False, kind, len(clauses), 1, tie_breaker, weight, argument)
    return Tree(root + _CLAUSE_NODE * len(clauses), b"".join(clauses))


def join_trees(children: Sequence[Tree], tie_breaker: float = 1, min_count: int = 1) -> Tree:
    """Return the GROUP of `children`, which by default is their sum."""
    if len(children) == 1 == min_count:
        return children[0]
    root = pack_node(False, GROUP, len(children), min_count, tie_breaker, 0, 0)
    nodes, clauses = [child.nodes for child in children], [child.clauses for child in children]
    return Tree(root + b"".join(nodes), b"".join(clauses))


def ensure_group_root(tree: Tree) -> Tree:
    """Return `tree`, inside a GROUP unless it is one."""
    if tree.nodes[1] == GROUP:
        return tree
    return Tree(pack_node(False, GROUP, 1, 1, 1, 0, 0) + tree.nodes, tree.clauses)


def add_optional_trees(required: Tree, optional: Sequence[Tree]) -> Tree:
    """Return `required` plus the sum of `optional`, which Lucene rounds separately."""
    if not optional:
        return required
    nodes, clauses = join_trees(optional)
    return join_trees([required, Tree(b"\1" + nodes[1:], clauses)])
