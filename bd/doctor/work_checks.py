"""Checks on who holds what, and on work that has come to rest."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.doctor.report import Finding
from bd.model.facts import Withdrawal, recorded
from bd.model.vocabulary import NOT_WORK_TYPES
from bd.text.display import counted, one_line
from bd.text.times import DAY, describe_span
from bd.tracker import leases
from bd.tracker.trees import epic_statuses

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.tracker.context import Context

_STALE_DAYS = 30


def check_double_claims(ctx: Context) -> Finding:
    found, both_confirmed = [], False
    for bead in ctx.beads.held():
        withdrawn = {fact.claim for fact in recorded(bead, Withdrawal)}
        for lost in bead.lost_claims:
            if lost.how_lost == "outraced" and lost.id not in withdrawn and bead.claim:
                both_confirmed |= lost.confirmed
                told = ", though it was confirmed too" if lost.confirmed else ""
                found.append(
                    f"{bead.id}: {bead.claim.holder.name} holds it; the claim of {lost.holder.name} lost{told}"
                )
    if not found:
        return Finding("ok", "no bead is claimed twice")
    fix = "The holder goes on. A loser that had begun should pass on what it did with `bd note ID TEXT`."
    if both_confirmed:
        fix += " Two confirmations mean that clones sync to different remotes, or that the shared branch was rewritten."
    return Finding("error" if both_confirmed else "warning", counted(len(found), "double claim"), found, fix)


def check_leases(ctx: Context) -> Finding:
    lapsed = [
        (bead.id, claim.holder.name, overdue)
        for bead in ctx.beads.held()
        if (claim := bead.claim) and (overdue := ctx.now() - leases.lease_end(ctx, claim)) >= 0
    ]
    if not lapsed:
        return Finding("ok", "every holder is within its lease")
    return Finding(
        "warning",
        f"{counted(len(lapsed), 'claim')} whose lease ran out",
        [f"{bead}: {holder}, {describe_span(overdue)} ago" for bead, holder, overdue in lapsed],
        f"Run `bd sync` for renewals; then take each over, as with `bd update {lapsed[0][0]} --claim --takeover`.",
    )


def _listed(beads: list[Bead]) -> list[str]:
    return [f"{bead.id}: {one_line(bead.title, 70)}" for bead in beads]


def check_finished_epics(ctx: Context) -> Finding:
    if not (epics := sorted((one.epic for one in epic_statuses(ctx) if one.eligible), key=lambda epic: epic.id)):
        return Finding("ok", "no open epic has only closed children")
    message = f"{counted(len(epics), 'open epic')} with only closed children"
    return Finding("warning", message, _listed(epics), "Close each with `bd close ID`, or add what remains.")


def check_stale(ctx: Context) -> Finding:
    work = ctx.select(status="open,in_progress").not_pinned().not_of_types(NOT_WORK_TYPES)
    if not (beads := work.unchanged_since(ctx.now() - _STALE_DAYS * DAY).page(sort="id")):
        return Finding("ok", f"all open work has changed within {_STALE_DAYS} days")
    message = f"{counted(len(beads), 'bead')} untouched for {_STALE_DAYS} days"
    fix = "Put each off with `bd update ID --defer WHEN`, or drop it with `bd close ID --wontfix`."
    return Finding("warning", message, _listed(beads), fix)
