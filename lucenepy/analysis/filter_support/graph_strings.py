"""Enumerates the concatenations of the paths through a token graph."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lucenepy.analysis.token import QueryTerm

type _Edge = tuple[str, int]  # the text that is still to be read, and the position that follows it


def iterate_graph_strings(
    terms: Sequence[QueryTerm], is_blocked: Sequence[bool], separator: str, suffix: str
) -> Iterator[str]:
    """Yield the distinct strings in Lucene's order: by code point, and each after its extensions.

    `separator` precedes each position but the first, and `suffix` ends each string. No path has a term that
    `is_blocked`. The work for a string does not depend on the number of paths, which can be exponential.
    """
    last_position = terms[-1].position
    end, accepted = last_position + 1, last_position + 2
    edges: dict[int, list[_Edge]] = defaultdict(list, {end: [(suffix, accepted)], accepted: []})
    arrivals = {position + length for _, position, length in terms}
    occupied = {term.position for term in terms}
    holes = [
        QueryTerm("", position)
        for position in range(last_position)
        if position not in occupied or position + 1 not in arrivals
    ]
    passable = [term for term, blocked in zip(terms, is_blocked, strict=True) if not blocked]
    for term, position, length in sorted([*passable, *holes], key=lambda term: -term.position):
        if edges[target := min(position + length, end)]:  # dead ends would be explored for every prefix
            edges[position].append((separator + term if position else term, target))

    def follow_completed_edges(pending: Iterable[_Edge]) -> tuple[list[_Edge], bool]:
        """Replace the edges that have been read by their successors. The flag is true at an end."""
        remaining, visited, queue = [], set(), list(pending)
        while queue:
            text, position = edge = queue.pop()
            if text:
                remaining.append(edge)
            elif position not in visited:
                visited.add(position)
                queue += edges[position]
        return remaining, accepted in visited

    # An entry has the length of its path, the next fragment, and the edges after it or None to emit the path.
    stack: list[tuple[int, str, list[_Edge] | None]] = [(0, "", [("", 0)])]
    path: list[str] = []
    while stack:
        depth, fragment, pending = stack.pop()
        path[depth:] = [fragment]
        if pending is None:
            yield "".join(path)
            continue
        remaining, is_accepted = follow_completed_edges(pending)
        if is_accepted:
            stack.append((depth + 1, "", None))
        branches: dict[str, list[_Edge]] = defaultdict(list)
        for edge in remaining:
            branches[edge[0][0]].append(edge)
        for _, branch in sorted(branches.items(), reverse=True):
            prefix = _find_common_prefix(min(branch)[0], max(branch)[0])
            stack.append((depth + 1, prefix, [(text[len(prefix) :], target) for text, target in branch]))


def _find_common_prefix(first: str, second: str) -> str:
    if second.startswith(first):
        return first
    return first[: next(index for index in itertools.count() if first[index] != second[index])]
