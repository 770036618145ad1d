"""Review: what waits for one, all that a reviewer needs to see, and the answers."""

from __future__ import annotations

import contextlib
import hashlib
import os
from typing import NamedTuple, TypedDict

from bd.agents import messages
from bd.errors import Refused
from bd.model.bead import Bead, beyond_the_change
from bd.model.review import KIND, Action, Review, reviews_of
from bd.model.shapes import DoubtJson, Issue
from bd.model.values import required_text
from bd.store import sieves
from bd.text.display import one_line
from bd.text.files import write_atomically
from bd.text.jsonl import Json
from bd.tracker import editing
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, transaction
from bd.workflow import reviews
from bd.workflow.runner import Watch
from bd.workflow.submission import Submission, submission_of


class Waiting(NamedTuple):
    id: str
    title: str
    why: str


class ReviewJson(TypedDict):
    action: Action
    change: str
    text: str
    actor: str
    at: str


class UnderReviewJson(TypedDict):
    """`diff` is null when the code is not in this clone, and `absent` then says how to get it."""

    id: str
    bead: Issue
    change: str
    base: str | None
    commit: str | None
    branch: str | None
    receipt: Json
    doubts: list[DoubtJson]
    diff: str | None
    absent: str | None
    approved: bool
    reviews: list[ReviewJson]


class UnderReview(NamedTuple):
    """A bead with the change that an answer would bind to."""

    bead: Bead
    submission: Submission

    @property
    def approved(self) -> bool:
        if self.bead.status == "closed":
            return self.bead.approved_by is not None
        return reviews.is_approved(self.bead, self.submission.change)

    def to_json(self) -> UnderReviewJson:
        submission = self.submission
        return {
            "id": self.bead.id,
            "bead": self.bead.to_json(),
            "change": submission.change,
            "base": submission.base,
            "commit": submission.commit,
            "branch": submission.branch,
            "receipt": submission.receipt._asdict(),
            "doubts": [doubt.to_json() for doubt in submission.doubts],
            "diff": submission.diff,
            "absent": submission.absent,
            "approved": self.approved,
            "reviews": [
                {"action": one.action, "change": one.change, "text": one.text, "actor": one.actor, "at": one.at}
                for one in reviews_of(self.bead)
            ],
        }


def waiting(ctx: Context) -> list[Waiting]:
    """Requests come first, then the closes that need an approval, the latest first."""
    policy = ctx.config.choice("land.review")
    candidates = sieves.perhaps_awaiting_review(ctx.select(), every_change=policy == "always").beads()
    found = [(bead, why) for bead in candidates if (why := reviews.awaited(bead, policy))]
    found.sort(key=lambda pair: (not reviews.is_requested(pair[0]), -(pair[0].instant("updated_at") or 0)))
    return [Waiting(bead.id, bead.title, why) for bead, why in found]


def awaited(ctx: Context, bead: Bead) -> str:
    """Why this bead waits for review; empty if it does not."""
    return reviews.awaited(bead, ctx.config.choice("land.review"))


def review(ctx: Context, bead_id: str, *, watch: Watch | None = None) -> UnderReview:
    bead = ctx.beads.get(bead_id)
    submission = submission_of(ctx, bead, watch)
    if (path := _seen_file(ctx, bead)) and not ctx.readonly:
        with contextlib.suppress(OSError):  # it only guards against a race
            write_atomically(path, submission.change)
    return UnderReview(bead, submission)


def request(ctx: Context, bead_id: str, *, watch: Watch | None = None) -> UnderReview:
    """Ask for a review. The bead then needs an approval to land, whatever the policy."""
    ctx.require_writable()
    bead = ctx.beads.get(bead_id)
    submission = submission_of(ctx, bead, watch)
    asked = Review(
        "requested",
        submission.change,
        base=submission.base,
        commit=submission.commit,
        branch=submission.branch,
        buried=[list(span) for span in submission.buried],
        checkout=submission.checkout,
        receipt=submission.receipt._asdict(),
        doubts=[doubt.to_json() for doubt in submission.doubts],
    )
    with transaction(ctx) as tx:
        tx.change.fact(tx.editable(bead.id).id, KIND, **asked.stored())
    return UnderReview(ctx.beads.get(bead.id), submission)


def approve(ctx: Context, bead_id: str, *, watch: Watch | None = None) -> UnderReview:
    """Settle the doubts of the bead's present change, and accept its waiver if it has one."""
    return _answer(ctx, bead_id, "approved", "", watch)


def reject(ctx: Context, bead_id: str, text: str, *, watch: Watch | None = None) -> UnderReview:
    """Send the bead back with `text`. The same change cannot close it again."""
    return _answer(ctx, bead_id, "rejected", required_text("the reason for the rejection", text), watch)


def _answer(ctx: Context, bead_id: str, action: Action, text: str, watch: Watch | None) -> UnderReview:
    ctx.require_writable()
    bead = ctx.beads.get(bead_id)
    reviews.require_reviewer(ctx, bead)
    submission = submission_of(ctx, bead, watch)
    _require_seen(ctx, bead, submission.change)
    doubts = [doubt.to_json() for doubt in submission.doubts]
    accepts = sorted(beyond_the_change(bead.proof.get("waiver"), doubts)) if action == "approved" else []
    with transaction(ctx) as tx:
        current = tx.editable(bead.id)
        if (current.status == "closed", current.proof) != (bead.status == "closed", bead.proof):
            raise _moved(bead)
        reviews.require_reviewer(tx, current)
        tx.change.fact(bead.id, KIND, **Review(action, submission.change, text, accepts).stored())
        if action == "rejected" and current.status == "closed":
            editing.stage_fields(tx, current, {"status": "open", "defer_until": None})
        _stage_telling(tx, current, action, text)
    return UnderReview(ctx.beads.get(bead.id), submission)


def _stage_telling(tx: Transaction, bead: Bead, action: Action, text: str) -> None:
    askers = [one.actor for one in reviews_of(bead) if one.action == "requested"]
    if told := [name for name in dict.fromkeys(reviews.authors(tx, bead) + askers) if name != tx.actor]:
        subject = f"{action.capitalize()}: {one_line(bead.title, 100)}"
        body = text or f"{tx.actor} approved the change of {bead.id}."
        messages.stage_copies(tx, told, {"bead": bead.id, "category": "DECISION", "subject": subject, "body": body})


def _seen_file(ctx: Context, bead: Bead) -> str | None:
    """Where this clone keeps the digest of the change that this agent last looked at."""
    name = hashlib.sha256(f"{ctx.actor}\0{bead.id}".encode(errors="replace")).hexdigest()[:16]
    return os.path.join(ctx.home, "reviewed", name) if ctx.home else None


def _require_seen(ctx: Context, bead: Bead, change: str) -> None:
    """An answer must not land on edits that were made after its reviewer looked."""
    if path := _seen_file(ctx, bead):
        with contextlib.suppress(OSError):
            with open(path, encoding="utf-8") as file:
                if file.read() != change:
                    raise _moved(bead)
            os.unlink(path)


def _moved(bead: Bead) -> Refused:
    hint = f"Look again with `bd review {bead.id}`, then answer."
    return Refused(f"the change of {bead.id} is not what it was when you looked", code="change_moved", hint=hint)
