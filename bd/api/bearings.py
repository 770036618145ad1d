"""What an agent needs when it starts, or has lost its context."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bd.agents.notices import bb_commands, notices
from bd.api import finding, reading
from bd.errors import InvalidFile
from bd.learning.recall import relevant_memories
from bd.model.attempts import HUMAN
from bd.model.bead import Page
from bd.text.files import read_text
from bd.tracker import health, leases
from bd.tracker.consent import is_shared as is_shared
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.learning.memory import Memory
    from bd.workflow.standing import Standing

_READY = 8
_MEMORIES, _FEW_MEMORIES = 40, 5
_CLAIMS_READ = 50
_QUESTIONS = 3


class Bearings:
    """`short` leaves out the guide and the ready work. `own_text` is `.beads/PRIME.md`, which stands in for those."""

    def __init__(self, ctx: Context, *, short: bool = False, stealth: bool = False) -> None:
        short = short or bool(ctx.env.get("BEADS_BEAD"))  # an agent of `bd run` has one bead to do, and no other
        self.actor = ctx.actor
        self.held = leases.held(ctx)
        self.standing: Standing | None = None
        self.unreadable_mode = ""
        try:
            self.standing = reading.standing(ctx, self.held[0]) if self.held else None
        except InvalidFile as error:  # a broken mode file must not cost the agent its bearings
            self.unreadable_mode = error.message
        self.claimed_here = {} if self.held or ctx.agent.named else claimed_here_by_name(ctx)
        self.other_sessions = {} if self.held else _held_by_other_sessions(ctx)
        self.own_text, fault = _own_text(ctx)
        self.news = [*fault, *(notice.line for notice in notices(ctx)), *health.warnings(ctx), *bb_commands(ctx.env)]
        self.news += _questions(ctx)
        self.ready: Page | None = None if short or self.own_text else finding.ready(ctx, limit=_READY)
        self.waits, self.now = [wait for wait in finding.waits(ctx) if wait.holds], ctx.now()
        self.advise_sync = self.ready is not None and not stealth and is_shared(ctx)
        self.memories, self.memory_count = memories(ctx, _FEW_MEMORIES if short else _MEMORIES)


def memories(ctx: Context, limit: int) -> tuple[list[Memory], int]:
    """Those that fit the work in hand first, and how many there are."""
    return relevant_memories(ctx, "\n".join(bead.title for bead in leases.held(ctx)[:3]), limit=limit)


def claimed_here_by_name(ctx: Context) -> dict[str, str]:
    """Other names that hold a bead in this checkout, each with one. Any may be this agent's, without its --actor."""
    ctx.replica.refresh()
    holders = ((bead.claim.holder, bead.id) for bead in ctx.beads.held(_CLAIMS_READ) if bead.claim)
    here = ((holder, bead) for holder, bead in holders if holder.named and holder.checkout == ctx.agent.checkout)
    return {holder.name: bead for holder, bead in here if holder.name != ctx.actor}


def _held_by_other_sessions(ctx: Context) -> dict[str, bool]:
    """The beads that other sessions hold in this checkout, and whether each of those has ended."""
    beads = ctx.beads.held_under(ctx.actor) if ctx.agent.session else []
    holders = {bead.id: bead.claim.holder for bead in beads if bead.claim}
    near = {bead: holder for bead, holder in holders.items() if holder.checkout == ctx.agent.checkout}
    return {bead: leases.is_left_behind(ctx, holder) for bead, holder in near.items() if holder.session}


def _questions(ctx: Context) -> list[str]:
    if not (page := ctx.select().unfinished_with_rare_label(HUMAN).page(limit=_QUESTIONS)):
        return []
    named = ", ".join(bead.id for bead in page) + (
        f" and {page.total - len(page)} more" if page.total > len(page) else ""
    )
    return [f"Waiting for a person: {named}. Leave those, and tell the user; `bd human` shows the questions."]


def _own_text(ctx: Context) -> tuple[str, list[str]]:
    """The project's own text, or why it cannot be used."""
    folders = (ctx.workspace.redirected_from, os.path.dirname(ctx.workspace.config_path))
    for path in (os.path.join(folder, "PRIME.md") for folder in folders if folder):
        if os.path.isfile(path):
            try:
                return read_text(path).strip(), []
            except InvalidFile as error:
                return "", [f"PRIME.md is left out: {error.cause}. {error.hint}"]
    return "", []
