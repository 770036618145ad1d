"""What each clone's rules allow, but a merge or an import can still bring together."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.doctor.report import Finding
from bd.model.fold import versions
from bd.model.vocabulary import ORDERING_EDGES
from bd.store import integrity
from bd.text.display import counted, one_line
from bd.text.times import SECOND, parse_time
from bd.tracker.links import cycles, dangling

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.tracker.context import Context


def check_edges(ctx: Context) -> Finding:
    if not (edges := dangling(ctx)):
        return Finding("ok", "every edge has its target")
    # No repair: the target may only be on its way, and then the edge is right.
    return Finding(
        "warning",
        f"{counted(len(edges), 'edge')} to a bead that is not here; such an edge blocks nothing",
        [f"{source} -> {target} ({kind})" for source, target, kind in edges],
        f"Run `bd sync`, or merge the branch that has it. If it is gone: `bd dep remove {edges[0][0]} {edges[0][1]}`.",
    )


def check_cycles(ctx: Context) -> Finding:
    if not (loops := cycles(ctx, ORDERING_EDGES)):
        return Finding("ok", "no bead waits for itself")
    stuck = [loop for loop in loops if all(bead.status != "closed" for bead in ctx.beads.load(loop))]
    first = (stuck or loops)[0]
    return Finding(
        "error" if stuck else "warning",
        f"{counted(len(loops), 'cycle')} of dependencies" + ("" if stuck else ", broken for now by a closed bead"),
        [" -> ".join([*loop, loop[0]]) for loop in loops],
        f"Remove the edge of each that is wrong, as with `bd dep remove {first[0]} {first[1 % len(first)]}`.",
    )


def _titles_given(ctx: Context, bead: Bead) -> set[str]:
    """The titles under which the id was created, here or upstream. A later version keeps its `created_at`."""
    ops = ctx.beads.ops(bead.id)
    created = [(op.time, str(op.body["fields"].get("title"))) for op in ops if op.do == "create"]
    adopted: dict[int, str] = {}
    for version in versions.changes(ops):
        born = parse_time(version.record["created_at"])
        if all(abs(born - time) > SECOND for time, _ in created):  # upstream rounds to seconds
            adopted[next((time for time in adopted if abs(born - time) <= SECOND), born)] = version.record["title"]
    return {*(title for _, title in created), *adopted.values()}


def check_collisions(ctx: Context) -> Finding:
    found = []
    for bead in ctx.beads.load(integrity.created_more_than_once(ctx.replica)):
        titles = _titles_given(ctx, bead)
        if len([t for t in titles if not integrity.is_title_of_another(ctx.replica, t, bead.id)]) > 1:
            found.append(f"{bead.id}: " + " and ".join(repr(one_line(title, 60)) for title in sorted(titles)))
    if not found:
        return Finding("ok", "no id was given to two beads")
    fix = "`bd history ID` shows both. Give the one that lost its own bead, with `bd create` and the same title."
    return Finding("warning", f"{counted(len(found), 'id')} given to two beads", found, fix)


def check_waiting(ctx: Context) -> Finding:
    if not (rows := integrity.awaiting_creation(ctx.replica)):
        return Finding("ok", "every event's bead is here")
    return Finding(
        "warning",
        f"events wait for the creation of {counted(len(rows), 'bead')}",
        [f"{bead}: {counted(count, 'event')} by {actors}" for bead, count, actors in rows],
        "Run `bd sync` here and where the bead was made, or merge the branch that has it. The events then apply.",
    )
