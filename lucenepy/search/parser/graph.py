"""The paths through a token graph, such as the one that multi-word synonyms produce.

Nodes are positions, and a token is an edge from its position to its position plus its position length.
A filter that removes tokens, such as `stop`, leaves holes, which are bridged by edges without a term.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lucenepy.analysis.analyzer import Analyzer
from lucenepy.analysis.token import QueryTerm, Token, boost_query_term
from lucenepy.errors import LimitError
from lucenepy.search.query import MAX_CLAUSES


class Edge(NamedTuple):
    start: int
    end: int
    term: str | None  # None for a hole
    width: int = 1  # the number of positions that the edge occupies in a phrase
    boost: float = 1.0


class TokenGraph:
    def __init__(self, analyzer: Analyzer, text: str) -> None:
        terms = analyzer.terms(text)
        if len(terms) > MAX_CLAUSES:
            raise LimitError(f"the text is analyzed into {len(terms):,} terms; the limit is {MAX_CLAUSES:,}")
        term_edges = [
            Edge(term.position, term.position + term.position_length, term.term, 1, term.boost)
            for term in terms
        ]
        self.end = max(edge.end for edge in term_edges)
        edges = _remove_dead_edges(_bridge_holes(term_edges), self.end)
        if not set(term_edges).issubset(edges):  # Lucene uses `edges` as it is, and so drops some synonyms
            tokens = list(analyzer.analyze(text))
            if any(token.type == "SYNONYM" for token in tokens):
                edges = term_edges + list(_iterate_hole_edges(tokens))
        self._outgoing_edges: dict[int, list[Edge]] = defaultdict(list)
        for edge in edges:
            self._outgoing_edges[edge.start].append(edge)

    def iterate_sections(self) -> Iterator[tuple[int, int]]:
        """Yield each pair of consecutive articulation points, the nodes that are on every path."""
        start = max_end = 0
        for node in sorted(self._outgoing_edges):
            if start < node >= max_end:
                yield start, node
                start = node
            max_end = max(max_end, *(edge.end for edge in self._outgoing_edges[node]))
        yield start, self.end

    def has_side_path(self, node: int) -> bool:
        """Return whether the edges from `node` lead to more than one node."""
        return len({edge.end for edge in self._outgoing_edges[node]}) > 1

    def get_terms(self, node: int) -> list[QueryTerm]:
        edges = self._outgoing_edges[node]
        return [
            boost_query_term(QueryTerm(edge.term, node), edge.boost)
            for edge in edges
            if edge.term is not None
        ]

    def iterate_paths(self, start: int, end: int) -> Iterator[list[QueryTerm]]:
        """Yield the terms of each path from `start` to `end`. The number of paths can be exponential."""
        path: list[QueryTerm] = []
        stack = [(edge, 0, 0) for edge in reversed(self._outgoing_edges[start])]
        while stack:
            edge, position, prefix_length = stack.pop()
            del path[prefix_length:]
            if edge.term is not None:
                path.append(boost_query_term(QueryTerm(edge.term, position), edge.boost))
            if edge.end < end:
                successors = reversed(self._outgoing_edges[edge.end])
                stack.extend((successor, position + edge.width, len(path)) for successor in successors)
            else:
                yield path.copy()


def _bridge_holes(term_edges: Sequence[Edge]) -> list[Edge]:
    """Return Lucene's graph, in which the node after a hole is reachable only through the hole's edge."""
    holes = [
        Edge(previous + 1, current, None, current - previous - 1)
        for previous, current in pairwise([-1, *(edge.start for edge in term_edges)])
        if current > previous + 1
    ]
    hole_nodes = {node for hole in holes for node in range(hole.start + 1, hole.end + 1)}
    edges = [edge for edge in term_edges if edge.end not in hole_nodes] + holes
    return sorted(edges, key=lambda edge: edge.start)


def _remove_dead_edges(edges: Sequence[Edge], end: int) -> list[Edge]:
    """Return the edges that are on a path from node 0 to `end`. `edges` must be sorted by start."""
    reachable_from_start, reaching_end = {0}, {end}
    for edge in edges:
        if edge.start in reachable_from_start:
            reachable_from_start.add(edge.end)
    for edge in reversed(edges):
        if edge.end in reaching_end:
            reaching_end.add(edge.start)
    return [edge for edge in edges if edge.start in reachable_from_start and edge.end in reaching_end]


def _iterate_hole_edges(tokens: Sequence[Token]) -> Iterator[Edge]:
    """Yield edges that reconnect every broken path. Paths with overlapping offsets are alternatives."""

    def find_alternatives(token: Token) -> list[Token]:
        return [token, *(other for other in tokens if other.start < token.end and token.start < other.end)]

    incoming = {token.position + token.position_length: token for token in tokens}
    outgoing = {token.position: token for token in tokens}
    hole_starts = {}  # by the node at which the hole ends
    for node, next_node in pairwise(sorted({0, *incoming, *outgoing})):
        width = next_node - node
        if node not in outgoing and next_node not in incoming:  # a hole inside a path
            hole_starts[next_node] = node
            yield Edge(node, next_node, None, width)
        elif node not in outgoing:  # a hole at the end of a path
            ends = [token.position + token.position_length for token in find_alternatives(incoming[node])]
            yield Edge(node, max(next_node, *ends), None, width)
        elif next_node not in incoming:  # a hole at the start of a path
            start = min(node, *(token.position for token in find_alternatives(outgoing[next_node])))
            yield Edge(hole_starts.get(start, start), next_node, None, width)
