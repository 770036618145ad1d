"""Connected beads with their edges, layers and critical path, and upstream's JSON for them."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple, TypedDict

from bd.api.overview import Web
from bd.model import graph as ordering
from bd.model import shapes
from bd.model.bead import Bead
from bd.model.shapes import Issue
from bd.model.vocabulary import PARENT, WAITING_EDGES
from bd.text.display import counted
from bd.views.words import named_ids


class Node(TypedDict):
    Issue: Issue
    Layer: int
    Position: int
    DependsOn: list[str]


class Layout(TypedDict):
    Nodes: dict[str, Node]
    Layers: list[list[str]]
    MaxLayer: int
    RootID: str


class GraphJson(TypedDict):
    root: Issue
    issues: list[Issue]
    layout: Layout
    critical_path: list[str]


class Component(TypedDict):
    Root: Issue
    Issues: list[Issue]
    Dependencies: list[shapes.Edge]
    IssueMap: dict[str, Issue]
    critical_path: list[str]


class Edge(NamedTuple):
    """`source` waits for, is a child of, or otherwise points at `target`."""

    source: str
    target: str
    type: str


class Graph:
    """`beads` are in order of priority, then age. `progress` says of each parent how many children are closed.

    The critical path of a given `root` passes through it or one of its descendants. Without one, the path is the
    longest of all, and the root is the epic that it belongs to.
    """

    def __init__(self, web: Web, root: str | None = None) -> None:
        beads, held = web.beads, web.held
        counts = ((bead.id, web.progress.get(bead.id)) for bead in beads)
        self.progress = {parent: f"{count[0]:,}/{count[1]:,} closed" for parent, count in counts if count}
        self.beads = {bead.id: bead for bead in sorted(beads, key=lambda b: (b.priority, b.created_at, b.id))}
        self.edges = [edge for edge in _edges(list(self.beads.values())) if edge.target in self.beads]
        within = {bead: [other for other in held[bead] if other in self.beads] for bead in self.beads if bead in held}
        kin = [(edge.target, edge.source) for edge in self.edges if edge.type == PARENT]
        if root:
            self.critical_path = ordering.Chains(within).through(ordering.ends_first([root], ordering.links(kin)))
        else:
            self.critical_path = ordering.longest_path(list(within), within)
            owners = set(ordering.ends_first(self.critical_path, ordering.links(pair[::-1] for pair in kin)))
            epics = [bead.id for bead in self.beads.values() if bead.issue_type == "epic"]
            root = min(epics, key=lambda epic: epic not in owners, default=next(iter(self.beads)))
        self.root: str = root

    @cached_property
    def needs(self) -> dict[str, list[str]]:
        """From each bead to those that must come before it."""
        return ordering.links((edge.source, edge.target) for edge in self.edges if edge.type in WAITING_EDGES)

    @cached_property
    def critical(self) -> set[str]:
        return set(self.critical_path)

    @cached_property
    def _next_on_path(self) -> dict[str, str]:
        return dict(zip(self.critical_path, self.critical_path[1:], strict=False))

    def is_critical(self, edge: Edge) -> bool:
        return edge.type in (*WAITING_EDGES, PARENT) and self._next_on_path.get(edge.target) == edge.source

    def layers(self, needs: ordering.Links | None = None) -> list[list[str]]:
        """Layer 0 needs nothing; every other bead lies one layer beyond the last that it needs."""
        depth = ordering.depths(self.beads, self.needs if needs is None else needs)
        layers: list[list[str]] = [[] for _ in range(max(depth.values()) + 1)]
        for bead in self.beads:
            layers[depth[bead]].append(bead)
        return layers

    def relations(self, bead: str) -> list[str]:
        """The bead's edges in words."""
        edges = [edge for edge in _edges([self.beads[bead]]) if edge.target in self.beads]
        verbs = dict.fromkeys(WAITING_EDGES, "needs") | {PARENT: "in"}
        targets = ordering.links((verbs.get(edge.type, edge.type), edge.target) for edge in edges)
        words = [f"{verb} {named_ids(ids)}" for verb, ids in targets.items()]
        return words + ([f"children {self.progress[bead]}"] if bead in self.progress else [])

    @property
    def caption(self) -> str:
        path = self.critical_path
        return f"critical path: {counted(len(path), 'bead')}, {path[0]} to {path[-1]}" if path else ""

    def to_json(self) -> GraphJson:
        """Upstream's layout counts only `blocks` edges."""
        issues = {bead_id: bead.to_json() for bead_id, bead in self.beads.items()}
        needs = ordering.links((edge.source, edge.target) for edge in self.edges if edge.type == "blocks")
        layers = self.layers(needs)
        nodes: dict[str, Node] = {
            bead: {"Issue": issues[bead], "Layer": depth, "Position": position, "DependsOn": needs.get(bead, [])}
            for depth, layer in enumerate(layers)
            for position, bead in enumerate(layer)
        }
        layout: Layout = {"Nodes": nodes, "Layers": layers, "MaxLayer": len(layers) - 1, "RootID": self.root}
        return {
            "root": issues[self.root],
            "issues": list(issues.values()),
            "layout": layout,
            "critical_path": self.critical_path,
        }

    def to_component_json(self) -> Component:
        issues = {bead_id: bead.to_json() for bead_id, bead in self.beads.items()}
        edges = [edge for bead in self.beads.values() for edge in bead.edges if edge["depends_on_id"] in issues]
        return {
            "Root": issues[self.root],
            "Issues": list(issues.values()),
            "Dependencies": edges,
            "IssueMap": issues,
            "critical_path": self.critical_path,
        }


def _edges(beads: list[Bead]) -> list[Edge]:
    return [Edge(bead.id, edge["depends_on_id"], edge["type"]) for bead in beads for edge in bead.edges]


def graphs_of(web: Web) -> list[Graph]:
    """One graph for each connected group of beads, largest first."""
    by_id = {bead.id: bead for bead in web.beads}
    pairs = [(edge.source, edge.target) for edge in _edges(web.beads) if edge.target in by_id]
    # A closed parent that is left out may still join a bead to the children that it waits for.
    pairs += [(bead, other) for bead in by_id for other in web.held.get(bead, ()) if other in by_id]
    groups = ordering.groups(list(by_id), pairs)
    return [Graph(web._replace(beads=[by_id[bead] for bead in group])) for group in groups]
