"""Beads that wait for a person, a time, a pull request or a CI run: `bd gate`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from bd.api import finding
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.model.wait import KINDS, Finding, Wait
from bd.tracker.context import Context
from bd.tracker.transaction import transaction
from bd.workflow import waits


class Resolved(NamedTuple):
    gate: Bead
    unblocked: Sequence[Bead]


class Checked(NamedTuple):
    """`unblocked` are the beads that the resolved gates made ready."""

    findings: Sequence[Finding]
    unblocked: Sequence[Bead] = ()


def create(
    ctx: Context, bead_id: str, kind: str = "human", *, await_id: str = "", timeout: str = "", reason: str = ""
) -> Wait:
    """Hold a bead back. `kind` is human, timer (with `timeout`), or gh:pr or gh:run (with `await_id`)."""
    with transaction(ctx) as tx:
        gate_id = waits.stage_wait(tx, bead_id, kind, target=await_id, timeout=timeout, reason=reason)
    return show(ctx, gate_id)


def show(ctx: Context, gate_id: str) -> Wait:
    return finding.waits(ctx, [waits.gate(ctx, gate_id)])[0]


def listed(ctx: Context, *, closed: bool = False, limit: int = 0) -> list[Wait]:
    """The newest first. It uses no network."""
    selection = ctx.select(issue_type="gate")
    return finding.waits(ctx, (selection if closed else selection.unfinished()).page(limit=limit, sort="created"))


def resolve(ctx: Context, gate_id: str, reason: str = "") -> Resolved:
    """End a wait by hand, whatever it waits for."""
    with transaction(ctx) as tx:
        near = waits.stage_resolution(tx, gate_id, reason)
    return Resolved(ctx.beads.get(gate_id), _ready_among(ctx, near))


def add_waiter(ctx: Context, gate_id: str, name: str) -> Bead:
    with transaction(ctx) as tx:
        waits.stage_waiter(tx, gate_id, name)
    return ctx.beads.get(gate_id)


def check(ctx: Context, kind: str = "all", *, limit: int = 0, dry_run: bool = False, escalate: bool = False) -> Checked:
    """Resolve each open gate whose condition holds. One that cannot be looked up is a finding, and stops no other.

    `kind` is a kind of wait, `gh` or `all`; only those of `gh` use the network. `escalate` asks a person about the
    waits that will not end by themselves.
    """
    if kind not in (kinds := (*KINDS, "gh", "bead", "all")):
        raise InvalidInput(f"invalid gate type {kind[:40]!r}", hint=f"Use one of {', '.join(kinds)}.")
    if not dry_run:
        ctx.require_writable()
    chosen = [
        wait for wait in finding.waits(ctx) if (kind == "all" or wait.kind.startswith(kind)) and _can_change(wait)
    ]
    findings = [waits.look_at(ctx, wait) for wait in chosen[: limit or None]]
    if dry_run or not findings:
        return Checked(findings)
    near = []
    with transaction(ctx) as tx:
        for found in findings:
            if not tx.beads.load([found.wait.bead.id]):  # deleted while GitHub was asked
                continue
            if found.outcome == "resolved":
                near += waits.stage_resolution(tx, found.wait.bead.id, found.detail)
            elif found.outcome == "escalated" and escalate:
                waits.stage_escalation(tx, found)
    return Checked(findings, _ready_among(ctx, near))


def _can_change(wait: Wait) -> bool:
    """Whether a later look could find anything new."""
    return wait.kind.startswith(("timer", "gh:")) or wait.ends is not None


def _ready_among(ctx: Context, bead_ids: list[str]) -> list[Bead]:
    return list(finding.ready(ctx, ids=bead_ids)) if bead_ids else []
