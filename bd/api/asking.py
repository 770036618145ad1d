"""Beads that wait for a person: asking, and the answers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import NamedTuple

from bd.agents import messages
from bd.api import finding
from bd.errors import Refused
from bd.model.attempts import HUMAN, LOG_FOLDER, QUESTION, RESPONSE, SET_ASIDE, last_log, why_set_aside
from bd.model.bead import Bead, Page
from bd.model.delivery import work_branch
from bd.model.values import required_text
from bd.text.display import one_line
from bd.tracker import editing, network
from bd.tracker.closing import Closing
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, transaction

_RESPONDED, _DISMISSED = "Responded", "Dismissed"


class Counts(NamedTuple):
    total: int
    pending: int
    responded: int
    dismissed: int


class Waiting(NamedTuple):
    """`reason` is a question, or why a run gave up; it is empty for a bead that is itself the question.

    `log` is the file with its last agent's output, if that is in this clone.
    """

    bead: Bead
    reason: str
    branch: str | None
    log: str | None


def waiting(ctx: Context) -> list[Waiting]:
    """The unfinished beads that wait for a person, the most urgent first."""
    return [described(ctx, bead) for bead in ctx.select().unfinished_with_rare_label(HUMAN).page()]


def described(ctx: Context, bead: Bead) -> Waiting:
    work = work_branch(bead)
    # Anyone can write a bead, so its log's name must not lead out of the folder.
    log = os.path.join(ctx.workspace.usual_home or os.devnull, LOG_FOLDER, os.path.basename(last_log(bead)))
    return Waiting(bead, why_set_aside(bead), work.branch if work else None, log if os.path.isfile(log) else None)


def ask(ctx: Context, bead_id: str, question: str = "") -> Bead:
    """With a `question`, the bead is work that goes on after the answer. Without, it is itself the question."""
    with transaction(ctx) as tx:
        bead = _unfinished(tx, bead_id)
        if question.strip():
            stage_setting_aside(tx, bead, question, QUESTION + question)
        elif HUMAN not in bead.labels:
            tx.change.label(bead.id, [HUMAN])
    network.publish(ctx)
    return ctx.beads.get(bead.id)


def stage_setting_aside(tx: Transaction, bead: Bead, reason: str, comment: str) -> None:
    if HUMAN not in bead.labels:
        tx.change.label(bead.id, [HUMAN])
    tx.change.fact(bead.id, SET_ASIDE, reason=reason)
    tx.change.comment(bead.id, comment)


def listed(ctx: Context, status: Sequence[str] | None = None) -> Page:
    return finding.listed(ctx, include=["closed"], labels=[HUMAN], status=status)


def respond(ctx: Context, bead_id: str, response: str) -> Bead:
    """Work that was set aside is freed, with all its attempts. A bead that is only a question is closed."""
    _require_person(ctx)
    comment = RESPONSE + required_text("the response", response)
    with transaction(ctx) as tx:
        bead = _unfinished(tx, bead_id)
        if is_work := bool(bead.facts(SET_ASIDE)):
            tx.change.comment(bead.id, comment)
            editing.stage_parts(tx, bead, {"remove_labels": [HUMAN]})
            if bead.claim and bead.claim.holder.name != tx.actor:
                told = {"bead": bead.id, "category": "DECISION", "subject": f"Answered: {one_line(bead.title, 100)}"}
                messages.stage_copies(tx, [bead.claim.holder.name], told | {"body": response})
    if not is_work:
        _close(ctx, bead, _RESPONDED, comment)
    network.publish(ctx)
    return ctx.beads.get(bead.id)


def dismiss(ctx: Context, bead_id: str, reason: str = "") -> Bead:
    _require_person(ctx)
    bead = _unfinished(ctx, bead_id)
    _close(ctx, bead, f"{_DISMISSED}: {reason}" if reason.strip() else _DISMISSED)
    network.publish(ctx)
    return ctx.beads.get(bead.id)


def _close(ctx: Context, bead: Bead, reason: str, comment: str = "") -> None:
    """As not done, since an answer proves no work."""
    from bd.api import finishing

    def add_comment(tx: Transaction) -> None:
        if comment:
            tx.change.comment(bead.id, comment)

    finishing.close(ctx, bead.id, Closing(reason, not_done="wontfix"), also=add_comment)


def counts(ctx: Context) -> Counts:
    beads = listed(ctx)
    closed = [bead for bead in beads if bead.status == "closed"]
    dismissed = sum(bead.close_reason.startswith(_DISMISSED) for bead in closed)
    return Counts(len(beads), len(beads) - len(closed), len(closed) - dismissed, dismissed)


def _require_person(ctx: Context) -> None:
    if ctx.env.get("BEADS_BEAD"):
        raise Refused("an agent of `bd run` cannot answer for a person", hint="Leave the question, and exit.")


def _unfinished(ctx: Context, bead_id: str) -> Bead:
    if (bead := ctx.beads.get(bead_id)).status == "closed":
        hint = f"Add to it with `bd comment {bead.id} TEXT`, or run `bd reopen {bead.id}` first."
        raise Refused(f"{bead.id} is already closed", code="closed", hint=hint)
    return bead
