"""The rules of review: who may give one, what it settles, and when one is owed."""

from __future__ import annotations

from collections.abc import Sequence

from bd.errors import InvalidInput, Refused
from bd.model.attempts import under_way
from bd.model.bead import Bead, beyond_the_change
from bd.model.doubt import Doubt
from bd.model.review import answer_to, reviews_of
from bd.tracker.context import Context

POLICIES = ("doubts", "always", "never")


def authors(ctx: Context, bead: Bead) -> list[str]:
    """Everyone who held or closed the bead. They go by name, so that a move to another checkout makes no reviewer."""
    withdrawn = {fact.get("claim") for fact in bead.facts("withdrawn")}
    names = []
    for op in ctx.beads.ops(bead.id):
        if op.do == "claim" and op.body["claim"] not in withdrawn:
            names.append(op.body["assignee"])
        elif op.do == "close" and op.body.get("proof", {}).get("verdict") != "not done":
            names.append(op.actor)
    return list(dict.fromkeys(names))


def require_reviewer(ctx: Context, bead: Bead) -> None:
    if ctx.actor.casefold() in map(str.casefold, authors(ctx, bead)):
        raise Refused(
            f"{ctx.actor} worked on {bead.id}, so its review is someone else's to give",
            code="own_work",
            hint=f"Ask for one with `bd review {bead.id} --request`. A person whose name the agent used gives "
            "their own with --actor.",
            id=bead.id,
        )
    if attempt := under_way(bead, ctx.now()):  # the answer may be its own agent's, under any name
        hint = "Answer once that attempt is over. If its run was killed, `bd run` clears up."
        raise Refused(f"{attempt.agent} is still at work on {bead.id}", code="own_work", hint=hint, id=bead.id)


def is_approved(bead: Bead, digest: str) -> bool:
    """Whether the last word on the change with this digest is an approval."""
    answer = answer_to(bead, digest)
    return answer is not None and answer.action == "approved"


def settles(ctx: Context, bead: Bead, digest: str, doubts: Sequence[Doubt]) -> bool:
    """Whether an approval covers a close that this agent is about to make, and so become an author of."""
    answer = answer_to(bead, digest)
    if answer is None or answer.action != "approved" or answer.actor == ctx.actor:
        return False
    return beyond_the_change(None, [doubt.to_json() for doubt in doubts]) <= set(answer.accepts)


def refuse_if_rejected(bead: Bead, digest: str) -> None:
    if (answer := answer_to(bead, digest)) and answer.action == "rejected":
        raise Refused(
            f"cannot close {bead.id}: {answer.actor} rejected this very change: {answer.text}",
            code="rejected",
            hint=f"Make the changes that were asked for, or ask again with `bd review {bead.id} --request`.",
            id=bead.id,
        )


def is_requested(bead: Bead) -> bool:
    """A request stands until the bead is approved, and after that for as long as the same work goes on."""
    if any(review.action == "requested" for review in reviews_of(bead, fresh=True)):
        return True
    actions = [review.action for review in reviews_of(bead) if review.action != "rejected"]
    return actions[-1:] == ["requested"]


def owed(bead: Bead, policy: str, extra_doubts: Sequence[Doubt] = ()) -> str:
    """Why a closed bead may not land under `land.review`; empty if it may.

    A waiver and a requested review need an approval under every policy.
    """
    if policy not in POLICIES:
        raise InvalidInput(f"there is no review policy {policy!r}", hint=f"Use one of {', '.join(POLICIES)}.")
    if bead.verdict in (None, "not done"):
        return "it was closed as not done" if bead.verdict else "it is not closed"
    if bead.approved_by:
        return ""
    if (answer := answer_to(bead, bead.closed_change)) and answer.action == "rejected":
        return f"{answer.actor} rejected this change"  # in another clone, while it was being closed here
    codes = dict.fromkeys([*(doubt["code"] for doubt in bead.doubts), *(doubt.code for doubt in extra_doubts)])
    if bead.verdict == "waived":
        return f"no reviewer has accepted its waiver ({bead.proof.get('waiver')})"
    if codes and policy != "never":
        return f"it has doubts that no reviewer has settled: {', '.join(codes)}"
    if is_requested(bead):
        return "a review was requested, and this change is not approved"
    return "every change needs an approval (land.review is always)" if policy == "always" else ""


def awaited(bead: Bead, policy: str) -> str:
    """Why a bead is in the list of what waits for review; empty if it is not."""
    if bead.status != "closed":
        last = reviews_of(bead, fresh=True)[-1:]
        return str(last[0]) if last and last[0].action == "requested" else ""
    if bead.verdict == "not done":
        return ""
    has_code = bead.proof.get("receipt", {}).get("files")
    return owed(bead, "always" if policy == "always" and has_code else "doubts")
