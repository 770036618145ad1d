"""The rules for edges."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from bd.errors import InvalidInput, NotFound, Refused
from bd.model.graph import Successors, links, shortest_path, tangles
from bd.model.vocabulary import BLOCKING_EDGES, ORDERING_EDGES, PARENT
from bd.store import edges as stored
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

Edge = tuple[str, str, str]  # the bead that waits, its target, the type


class Cycle(Refused):
    code = "cycle"

    def __init__(self, path: list[str]) -> None:
        shown = path if len(path) <= 12 else [*path[:6], "...", *path[-5:]]
        super().__init__(
            f"that would create a cycle: {' -> '.join(shown)}", hint="Remove one of those dependencies first."
        )
        self.path = path


def edge_type(name: str) -> str:
    kind = name.strip()
    if not 0 < len(kind) <= 50:
        raise InvalidInput(
            "a dependency type has 1 to 50 characters", hint="For example: blocks, related, parent-child."
        )
    folded = kind.lower().replace("_", "-")
    if folded in ("blocked-by", "depends-on"):
        return "blocks"
    return folded if folded in (*ORDERING_EDGES, "waits-for") else kind


def resolve_target(ctx: Context, source: str, text: str) -> str:
    """A target in another project cannot be checked, so it is stored as typed."""
    if text.startswith("external:"):
        parts = text.split(":", 2)
        if len(parts) < 3 or not all(parts):
            raise InvalidInput(f"invalid external target {text!r}", hint="Write external:<project>:<capability>.")
        return text
    try:
        return ctx.beads.resolve(text)
    except NotFound:
        prefix, dash, rest = text.partition("-")
        if dash and prefix and rest and prefix != source.partition("-")[0] and not ctx.beads.load([text], deleted=True):
            return text
        raise


def stage_edges(tx: Transaction, edges: Sequence[Edge]) -> list[Edge]:
    """Add every edge or none, and return them with whole ids."""
    resolved = []
    for source, target, kind in edges:
        source = tx.beads.resolve(source)
        resolved.append((source, resolve_target(tx, source, target), edge_type(kind)))
    for edge in new_edges(tx, resolved):
        tx.change.link(*edge)
    return resolved


def stage_removal(tx: Transaction, bead_id: str, depends_on: str) -> tuple[str, str]:
    """Remove edges of any type between the two. It is no error if there are none."""
    bead = tx.beads.get(bead_id)
    targets = {edge["depends_on_id"] for edge in bead.edges}
    target = depends_on if depends_on in targets else resolve_target(tx, bead.id, depends_on)
    if target in targets:
        tx.change.unlink(bead.id, target=target)
    return bead.id, target


def new_edges(ctx: Context, edges: Sequence[Edge], names: dict[str, str] | None = None) -> list[Edge]:
    """Those of `edges` that are not there yet, if all obey the rules. `names` are what errors call new beads."""
    label = (names or {}).get
    fresh: dict[tuple[str, str], str] = {}
    for source, target, kind in edges:
        if source == target:
            raise Refused(f"{label(source, source)} cannot depend on itself", code="cycle", hint="Name another bead.")
        present = stored.types_between(ctx.replica, source, target)
        present += [fresh[source, target]] if (source, target) in fresh else []
        if present and kind not in present:
            source, target = label(source, source), label(target, target)
            raise Refused(
                f"{source} already has a {present[0]} dependency on {target}",
                code="edge_exists",
                hint=f"Remove it first: bd dep remove {source} {target}",
            )
        if not present:
            fresh[source, target] = kind
    added = [(source, target, kind) for (source, target), kind in fresh.items()]
    _refuse_loops(ctx, added, names or {})
    _refuse_waiting_on_ancestors(ctx, added, names or {})
    return added


def _successors(ctx: Context, added: Sequence[Edge], kinds: tuple[str, ...]) -> Successors:
    pending: dict[str, list[str]] = {}
    for source, target, kind in added:
        if kind in kinds:
            pending.setdefault(source, []).append(target)

    @cache
    def successors(bead: str) -> Sequence[str]:
        return stored.targets_of(ctx.replica, bead, kinds) + pending.get(bead, [])

    return successors


def _refuse_loops(ctx: Context, added: list[Edge], names: dict[str, str]) -> None:
    ordering = [(source, target) for source, target, kind in added if kind in ORDERING_EDGES]
    targets = {target for _, target in ordering}
    # Nothing can lead back to a bead that nothing points at, which spares most edges the walk.
    suspects = [edge for edge in ordering if edge[0] in targets or stored.is_pointed_at(ctx.replica, edge[0])]
    successors = _successors(ctx, added, ORDERING_EDGES)
    for group in tangles((source for source, _ in suspects), successors):
        for source, target in reversed(suspects):
            if source in group and target in group:
                raise Cycle([names.get(bead, bead) for bead in (source, *shortest_path([target], source, successors))])


def _refuse_waiting_on_ancestors(ctx: Context, added: list[Edge], names: dict[str, str]) -> None:
    parents = _successors(ctx, added, (PARENT,))
    for source, target, kind in added:
        if kind in BLOCKING_EDGES and (
            shortest_path(parents(source), target, parents) or (not parents(source) and source.startswith(f"{target}."))
        ):
            raise Refused(
                f"{names.get(source, source)} cannot wait for its ancestor {names.get(target, target)}:"
                " that is a cycle, since the ancestor is finished last",
                code="cycle",
                hint="Depend on a sibling instead.",
            )


def cycles(ctx: Context, kinds: tuple[str, ...] = BLOCKING_EDGES) -> list[list[str]]:
    """One loop from each tangle of edges. Only a merge or an import can bring them in."""
    graph = links(stored.all_of(ctx.replica, kinds))

    def successors(bead: str) -> list[str]:
        return graph.get(bead, [])

    starts = sorted(min(group) for group in tangles(graph, successors))
    return [[start, *shortest_path(successors(start), start, successors)[:-1]] for start in starts]


def dangling(ctx: Context) -> list[Edge]:
    """Edges to beads that should be in this tracker. Other projects' cannot be checked."""
    own = ctx.prefix.partition("-")[0]
    return [
        (source, target, kind)
        for source, target, kind in stored.without_target(ctx.replica)
        if not target.startswith("external:")
        and ("-" not in target or target.partition("-")[0] in (own, source.partition("-")[0]))
    ]
