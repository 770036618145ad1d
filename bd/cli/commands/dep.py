from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypedDict

from bd.api import reading, writing
from bd.cli.app import App
from bd.cli.declaring import Group, argument, bead_argument, ignored, option, switch
from bd.cli.input import read_source
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.text import limits
from bd.text.display import one_line
from bd.views.words import row

if TYPE_CHECKING:
    from bd.api.overview import Branch
    from bd.model.shapes import Edge, Linked

command = Group("Say what waits for what, and look at it.")


class Pair(TypedDict):
    issue_id: str
    depends_on_id: str


class Dependency(Pair):
    type: str


class LinkAdded(Dependency):
    status: Literal["added"]


class LinksAdded(TypedDict):
    status: Literal["added"]
    count: int
    dependencies: list[Dependency]


class BlockAdded(TypedDict):
    status: Literal["added"]
    blocker_id: str
    blocked_id: str
    type: str


class LinkRemoved(Pair):
    status: Literal["removed"]


class Related(TypedDict):
    id1: str
    id2: str
    related: Literal[True]


class Unrelated(TypedDict):
    id1: str
    id2: str
    unrelated: Literal[True]


def dependency_json(edge: tuple[str, str, str]) -> Dependency:
    return {"issue_id": edge[0], "depends_on_id": edge[1], "type": edge[2]}


def _confirm(app: App, edges: Sequence[tuple[str, str, str]]) -> None:
    app.confirm(
        one_line(f"✓ Added dependency: {source} depends on {target} ({kind})") for source, target, kind in edges
    )


@command.add(
    "add",
    bead_argument(required=False),
    bead_argument("target", required=False, metavar="[NEEDS]"),
    option("-t", "--type", "kind", default="blocks", help="blocks (the default), parent-child, related and others."),
    option("--blocked-by", "--depends-on", "named", repeat="refuse", metavar="ID", help="Another way to give NEEDS."),
    option(
        "--file",
        repeat="refuse",
        metavar="PATH",
        help='Add all or none of the lines {"from", "to", "type"}; - reads stdin.',
    ),
    *ignored("--no-cycle-check"),
)
def add(
    app: App, bead_id: str | None, target: str | None, kind: str, named: str | None, file: str | None
) -> LinkAdded | LinksAdded:
    """Make a bead wait for another: `bd dep add ID NEEDS`."""
    if file and not (bead_id or named):
        _confirm(app, edges := writing.add_dependencies_from(app.ctx, *read_source(file, limits.TEXT_FILE_BYTES), kind))
        return LinksAdded(status="added", count=len(edges), dependencies=[*map(dependency_json, edges)])
    if file or not bead_id or bool(target) == bool(named):
        raise InvalidInput("give two ids, or --file alone", code="usage", hint="`bd dep add A B` makes A wait for B.")
    _confirm(app, edges := writing.add_dependencies(app.ctx, [(bead_id, target or named or "", kind)]))
    return LinkAdded(status="added", **dependency_json(edges[0]))


@command.add(
    "default",
    bead_argument(required=False),
    argument("extra", many=True, metavar=""),
    option("-b", "--blocks", repeat="refuse", metavar="ID", help="The bead that is to wait for this one."),
    *ignored("--no-cycle-check"),
    hidden=True,
)
def blocks(app: App, bead_id: str | None, extra: tuple[str, ...], blocks: str | None) -> BlockAdded | None:
    """`bd dep A --blocks B` makes B wait for A."""
    if bead_id is None and not blocks:
        from bd.cli.clicking import help_text

        app.show_text(help_text("bd dep", command))
        return None
    if bead_id is None:
        raise InvalidInput("no id was given", code="usage", hint="`bd dep A --blocks B` makes B wait for A.")
    if extra or not blocks:
        from bd.cli.root import unknown_command

        raise unknown_command(bead_id, [name for name, found in command.commands.items() if not found.hidden], "bd dep")
    _confirm(app, edges := writing.add_dependencies(app.ctx, [(blocks, reading.resolve(app.ctx, bead_id), "blocks")]))
    blocked, blocker, kind = edges[0]
    return {"status": "added", "blocker_id": blocker, "blocked_id": blocked, "type": kind}


@command.add("remove", bead_argument(), bead_argument("target", metavar="NEEDS"))
def remove(app: App, bead_id: str, target: str) -> LinkRemoved:
    """Remove a dependency, of any type."""
    source, target = writing.remove_dependency(app.ctx, bead_id, target)
    app.confirm(one_line(f"✓ Removed dependency: {source} no longer depends on {target}"))
    return {"status": "removed", "issue_id": source, "depends_on_id": target}


command.commands["rm"] = remove.alias(hidden=True)


@command.add("relate", bead_argument(), bead_argument("other"), hidden=True)
def relate(app: App, bead_id: str, other: str) -> Related:
    """Link two beads both ways, blocking neither."""
    edges = writing.add_dependencies(app.ctx, [(bead_id, other, "relates-to"), (other, bead_id, "relates-to")])
    _confirm(app, edges)
    return {"id1": edges[0][0], "id2": edges[0][1], "related": True}


@command.add("unrelate", bead_argument(), bead_argument("other"), hidden=True)
def unrelate(app: App, bead_id: str, other: str) -> Unrelated:
    """Undo `bd dep relate`."""
    first, second = writing.unrelate(app.ctx, bead_id, other)
    app.confirm(f"✓ {first} and {second} are no longer related")
    return {"id1": first, "id2": second, "unrelated": True}


@command.add(
    "list",
    bead_argument("ids", many=True, required=True),
    option("--direction", default="down", help="up lists what waits for it.", choices=["down", "up"]),
    option("-t", "--type", "kind", repeat="list", help="Only this type of dependency."),
)
def list_links(
    app: App, ids: tuple[str, ...], direction: Literal["down", "up"], kind: tuple[str, ...] | None
) -> list[Linked] | list[Edge]:
    """List what beads wait for."""
    beads = app.each(ids, lambda bead_id: reading.get(app.ctx, bead_id))
    found = {bead: reading.links(app.ctx, bead.id, direction, kind) for bead in beads}
    for bead, links in found.items():
        heading = f"{bead.id} depends on" if direction == "down" else f"Depending on {bead.id}"
        app.show([f"{heading}:{'' if links else ' nothing'}", *(f"  {one_line(k)}: {row(b)}" for b, k in links)])
    if len(ids) == 1 or direction == "up":
        return reading.linked_json([link for links in found.values() for link in links])
    shown = {(bead.id, other.id, name) for bead, links in found.items() for other, name in links}
    return [edge for bead in found for edge in bead.edges if (bead.id, edge["depends_on_id"], edge["type"]) in shown]


@command.add(
    "tree",
    bead_argument(),
    option("--direction", default="down", help="down (what it waits for), up (what waits for it) or both."),
    switch("--reverse", help="The same as --direction up, which shows an epic's children."),
    option("-d", "--max-depth", type=int, default=50, help="Levels to show; 1 is the bead alone."),
    option("--status", repeat="list", help="Only beads in this status, and the paths to them."),
    option("--format", "form", help="mermaid prints a flowchart.", choices=["text", "mermaid"]),
    *ignored("--show-all-paths"),
)
def tree(
    app: App,
    bead_id: str,
    direction: str,
    reverse: bool,
    max_depth: int,
    status: tuple[str, ...] | None,
    form: str | None,
) -> list[Branch]:
    """Show a bead's dependencies at every depth."""
    from bd.api.overview import dependency_tree
    from bd.views.branches import mermaid_lines, tree_lines

    direction = "up" if reverse and direction == "down" else direction
    branches = dependency_tree(app.ctx, bead_id, direction=direction, max_depth=max_depth, status=status)
    app.show(mermaid_lines(branches) if form == "mermaid" else tree_lines(branches) or "No beads match.")
    return branches


@command.add("cycles")
def cycles(app: App) -> list[list[Bead]]:
    """List the loops of beads that wait for each other."""
    from bd.api import overview

    loops = overview.loops(app.ctx)
    lines = [one_line(" -> ".join(bead.id for bead in (*loop, loop[0]))) for loop in loops]
    app.show([*lines, "Break each with `bd dep remove A B`."] if loops else "No dependency cycles.")
    return loops
