"""What stands in the way of a close, apart from evidence, and what a close does to the beads around it."""

from __future__ import annotations

from typing import NamedTuple

from bd.errors import InvalidInput, Refused
from bd.model.bead import Bead
from bd.model.change import Authority
from bd.model.facts import mode_name
from bd.model.vocabulary import WAITING_EDGES
from bd.tracker import claims
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

_REPLACEMENT_EDGES = {"duplicate": "duplicates", "superseded": "supersedes"}


class Closing(NamedTuple):
    """A request to close. `not_done` is for work that is dropped: `wontfix`, `duplicate` or `superseded`.

    `force` lifts the guards here; only `waive` lifts evidence. `replacement` is the bead that takes its place.
    With `strict`, a doubt refuses the close.
    """

    reason: str = ""
    force: bool = False
    waive: str | None = None
    not_done: str = ""
    session: str = ""
    replacement: str | None = None
    strict: bool = False

    def check(self) -> None:
        if self.waive is not None and not self.waive.strip():
            raise InvalidInput("a waiver needs a reason", hint='For example: --waive "the test server is down".')
        if self.not_done and self.waive:
            hint = "Work that is dropped owes no evidence: leave the waiver out, and say why with --reason."
            raise InvalidInput(f"--waive and --{self.not_done} exclude each other", hint=hint)


def in_favour_of(replacement: str, *, duplicate: bool) -> Closing:
    if duplicate:
        return Closing(f"Duplicate of {replacement}", not_done="duplicate", replacement=replacement)
    return Closing(f"Superseded by {replacement}", not_done="superseded", replacement=replacement)


def nothing_was_done(ctx: Context, bead: Bead) -> bool:
    """Whether a bead stands only for its children, and every one of them was dropped."""
    children = ctx.beads.children(bead.id) if mode_name(bead) == "PLAN" else []
    return bool(children) and all(child.verdict == "not done" for child in children)


def guard(ctx: Context, bead: Bead, closing: Closing) -> Authority:
    authority = claims.authority(ctx, bead, force=closing.force)
    if closing.force or bead.status == "closed" or closing.replacement:
        return authority
    if bead.status == "pinned":
        raise Refused(f"cannot close {bead.id}: it is pinned", code="pinned", hint="Pass --force to close it anyway.")
    hint = "Close those first, or pass --force."
    if not closing.not_done and (blockers := ctx.beads.blockers(bead.id, inherited=False)):
        message = f"cannot close {bead.id}: it is blocked by {_some(blockers)}"
        raise Refused(message, code="blocked", hint=hint, blocked_by=blockers)
    if bead.issue_type == "epic" and (children := ctx.beads.open_children(bead.id)):
        message = f"cannot close epic {bead.id}: it has open children: {_some(children)}"
        raise Refused(message, code="open_children", hint=hint, children=children)
    return authority


def left_open(ctx: Context, bead: Bead) -> list[str]:
    """A warning, where a close that the guards allow leaves children behind."""
    children = ctx.beads.open_children(bead.id)
    return [f"{bead.id} is closed, and still has open children: {_some(children)}"] if children else []


def stage_replacement_link(tx: Transaction, bead: Bead, closing: Closing) -> None:
    if closing.replacement:
        tx.change.link(bead.id, closing.replacement, _REPLACEMENT_EDGES[closing.not_done])


def stage_replacement(tx: Transaction, bead: Bead, closing: Closing) -> list[str]:
    """Link the bead to its replacement, and have what waited for it wait for that. Returns warnings."""
    from bd.tracker.links import stage_edges

    if (replacement := closing.replacement) is None:
        return []
    stage_replacement_link(tx, bead, closing)
    if tx.beads.get(replacement).status == "closed":
        return []
    warnings = []
    for waiter, kind in tx.beads.linked(bead.id, "up"):
        if kind not in WAITING_EDGES or waiter.status == "closed" or waiter.id == replacement:
            continue
        try:
            stage_edges(tx, [(waiter.id, replacement, kind)])
            warnings.append(f"{waiter.id} waited for {bead.id}, and now waits for {replacement}")
        except Refused as error:
            warnings.append(f"{waiter.id} waited for {bead.id}, and cannot wait for {replacement}: {error.message}")
    return warnings


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:8]) + (f" and {len(ids) - 8} more" if len(ids) > 8 else "")
