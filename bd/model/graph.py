"""Loops, layers and paths among edges, found without recursion, so that depth is no limit."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

Successors = Callable[[str], Sequence[str]]
Links = Mapping[str, Sequence[str]]


def tangles(starts: Iterable[str], successors: Successors) -> list[set[str]]:
    """The groups of beads that can all reach each other (Tarjan's strongly connected components)."""
    order: dict[str, int] = {}
    low: dict[str, int] = {}
    pending: list[str] = []
    found = []
    for start in starts:
        if start in order:
            continue
        order[start] = low[start] = len(order)
        pending.append(start)
        stack = [(start, iter(successors(start)))]
        while stack:
            node, remaining = stack[-1]
            if (following := next(remaining, None)) is None:
                stack.pop()
                if stack:
                    low[stack[-1][0]] = min(low[stack[-1][0]], low[node])
                if low[node] == order[node]:
                    group = set()
                    while node not in group:
                        group.add(pending.pop())
                    for member in group:
                        del low[member]
                    if len(group) > 1 or node in successors(node):
                        found.append(group)
            elif following not in order:
                order[following] = low[following] = len(order)
                pending.append(following)
                stack.append((following, iter(successors(following))))
            elif following in low:
                low[node] = min(low[node], order[following])
    return found


def shortest_path(starts: Iterable[str], goal: str, successors: Successors) -> list[str]:
    """From one of `starts` to `goal`, both included; empty if there is none."""
    came_from: dict[str, str | None] = dict.fromkeys(starts)
    queue = list(came_from)
    for node in queue:
        if node == goal:
            path = [node]
            while (earlier := came_from[path[-1]]) is not None:
                path.append(earlier)
            return path[::-1]
        for following in successors(node):
            if following not in came_from:
                came_from[following] = node
                queue.append(following)
    return []


def links(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for start, end in dict.fromkeys(pairs):
        found.setdefault(start, []).append(end)
    return found


def ends_first(nodes: Iterable[str], linked: Links) -> list[str]:
    """Each node after all that it links to, except for the one link that closes each loop."""
    seen: set[str] = set()
    order = []
    for start in nodes:
        if start in seen:
            continue
        seen.add(start)
        stack = [(start, iter(linked.get(start, ())))]
        while stack:
            node, remaining = stack[-1]
            if (following := next((other for other in remaining if other not in seen), None)) is None:
                order.append(node)
                stack.pop()
            else:
                seen.add(following)
                stack.append((following, iter(linked.get(following, ()))))
    return order


def depths(nodes: Iterable[str], linked: Links) -> dict[str, int]:
    """The number of links on the longest way out of each node."""
    depth: dict[str, int] = {}
    for node in ends_first(nodes, linked):
        depth[node] = max((depth[other] + 1 for other in linked.get(node, ()) if other in depth), default=0)
    return depth


def longest_path(nodes: Sequence[str], linked: Links) -> list[str]:
    """Earlier nodes and links win ties. Empty when nothing is linked."""
    depth = depths(nodes, linked)
    if not any(depth.values()):
        return []
    return _descent(max(nodes, key=depth.__getitem__), linked, depth)


def _descent(start: str, linked: Links, depth: Mapping[str, int], favoured: Container[str] = ()) -> list[str]:
    path = [start]
    while remaining := depth.get(path[-1]):
        onward = (other for other in linked[path[-1]] if depth[other] == remaining - 1)
        path.append(min(onward, key=lambda other: other not in favoured))
    return path


class Chains:
    """Finds the longest path that passes through any of some nodes."""

    def __init__(self, linked: Links) -> None:
        self._after = linked
        self._before = links((end, start) for start, ends in linked.items() for end in ends)
        self._ahead, self._behind = depths(linked, linked), depths(self._before, self._before)

    def through(self, nodes: Sequence[str]) -> list[str]:
        """Of equally long ones, a path that keeps to these nodes. Empty when none of them is linked."""
        own = set(nodes)
        best = max(nodes, key=lambda node: self._ahead.get(node, 0) + self._behind.get(node, 0))
        back, onward = _descent(best, self._before, self._behind, own), _descent(best, self._after, self._ahead, own)
        path = list(dict.fromkeys([*reversed(back), *onward]))  # in a loop, the two halves meet again
        return path if len(path) > 1 else []


def reach(linked: Links) -> dict[str, int]:
    """How many other nodes each node leads to."""
    loops = tangles(linked, lambda node: linked.get(node, ()))
    leader = {member: first for loop in loops for first in [min(loop)] for member in loop}
    size = Counter(leader.values())
    pairs = ((leader.get(start, start), leader.get(end, end)) for start, ends in linked.items() for end in ends)
    merged = links(pair for pair in pairs if pair[0] != pair[1])
    readers = Counter(end for ends in merged.values() for end in ends)
    # One bit for each node reached, so that a node which is reached in two ways counts once.
    reached: dict[str, int] = {}
    counts: dict[str, int] = {}
    position = 0
    for node in ends_first([*merged, *size], merged):
        members = size[node] or 1
        bits = ((1 << members) - 1) << position
        position += members
        for other in merged.get(node, ()):
            readers[other] -= 1
            bits |= reached[other] if readers[other] else reached.pop(other)
        counts[node] = bits.bit_count() - 1
        if readers[node]:
            reached[node] = bits
    return counts | {member: counts[first] for member, first in leader.items()}


def groups(nodes: Sequence[str], pairs: Iterable[tuple[str, str]]) -> list[list[str]]:
    """The sets of nodes that are joined in either direction, largest first, each in the order of `nodes`."""
    neighbours = links(both for start, end in pairs for both in ((start, end), (end, start)))
    group_of: dict[str, str] = {}
    for start in nodes:
        queue = [] if start in group_of else [start]
        group_of.setdefault(start, start)
        for node in queue:
            fresh = [other for other in neighbours.get(node, ()) if other not in group_of]
            group_of.update(dict.fromkeys(fresh, start))
            queue += fresh
    return sorted(links((group_of[node], node) for node in nodes).values(), key=len, reverse=True)
