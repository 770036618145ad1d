"""Finding beads, and all that there is to know about one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bd.errors import InvalidFile
from bd.model.bead import Bead
from bd.model.vocabulary import BLOCKING_EDGES
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.agents.notices import Notice
    from bd.model.delivery import Code
    from bd.model.shapes import Detail, HistoryEntry, Linked, Row
    from bd.store.beads import Direction
    from bd.workflow.absent_code import Absent
    from bd.workflow.standing import Standing


class Shown:
    """A bead with what it owes, the closed blockers whose code this checkout lacks, and where its own code is."""

    def __init__(self, ctx: Context, bead: Bead) -> None:
        self.bead = bead
        self.standing = standing_of(ctx, bead)
        self.absent_code = absent_code(ctx, [bead]).get(bead.id, []) if bead.status != "closed" else []
        self.code: Code | None = None
        if bead.status == "closed" and bead.proof:
            from bd.api.locating import codes

            self.code = codes(ctx, [bead]).get(bead.id)


def get(ctx: Context, bead_id: str, *, deleted: bool = False) -> Bead:
    return ctx.beads.get(bead_id, deleted=deleted)


def resolve(ctx: Context, text: str) -> str:
    """The whole id that `text` stands for."""
    return ctx.beads.resolve(text)


def links(
    ctx: Context, bead_id: str, direction: Direction, kinds: Sequence[str] | None = None
) -> list[tuple[Bead, str]]:
    """What a bead points at (`down`), or what points at it (`up`), each with the edge's type."""
    found = ctx.beads.linked(ctx.beads.resolve(bead_id), direction)
    if kinds is None:
        return found
    from bd.tracker.links import edge_type

    wanted = {edge_type(kind) for entry in kinds for kind in entry.split(",")}
    return [link for link in found if link[1] in wanted]


def blockers_of(ctx: Context, beads: Sequence[Bead]) -> dict[str, list[str]]:
    """What each waits for; failing that, the parent that it inherits a block from."""
    return ctx.beads.blockers_of(bead.id for bead in beads)


def history(ctx: Context, bead_id: str) -> list[HistoryEntry]:
    return ctx.beads.history(bead_id)


def rows(ctx: Context, beads: Sequence[Bead], *, edges: bool = True) -> list[Row]:
    from bd.tracker import describing

    return describing.rows(ctx, beads, edges=edges)


def linked_json(found: Sequence[tuple[Bead, str]]) -> list[Linked]:
    from bd.tracker import describing

    return describing.linked(found)


def detail(ctx: Context, bead: Bead) -> Detail:
    from bd.tracker import describing

    return describing.detail(ctx, bead)


def standing_of(ctx: Context, bead: Bead) -> Standing | None:
    """None where nothing is owed: the bead is closed, or has no mode in a tracker without gates."""
    if bead.status in ("closed", "tombstone") or (ctx.config.gates is None and not bead.facts("mode")):
        return None
    from bd.workflow.evidence import Item
    from bd.workflow.standing import Standing

    try:
        return standing(ctx, bead)
    except InvalidFile as error:  # a mistake in a mode's file must not make every bead unreadable
        return Standing(None, "read", True, [Item("record", "mode", "failed", error.message)], "bd workflow list")


def standing(ctx: Context, bead: Bead) -> Standing:
    """Where the bead is in the loop, and what it owes."""
    from bd.workflow import standing as judging

    return judging.standing(ctx, bead)


def absent_code(ctx: Context, beads: Sequence[Bead]) -> dict[str, list[Absent]]:
    """By bead, the closed blockers whose code this checkout lacks."""
    targets = {edge["depends_on_id"] for bead in beads for edge in bead.edges if edge["type"] in BLOCKING_EDGES}
    if not (targets and any(other.proof.get("files") for other in ctx.beads.load(targets))):
        return {}
    from bd.workflow import absent_code as looking

    return looking.absent_code(ctx, beads)


def notices(ctx: Context) -> list[Notice]:
    """What an agent should hear before it picks work."""
    from bd.agents import notices as news

    return news.notices(ctx)


def completions(ctx: Context, typed: str) -> list[Bead]:
    """Beads whose id starts so, unfinished ones first."""
    selection = ctx.select().starting_with(typed)
    return list(selection.page(limit=100, order=selection.order("unfinished")))
