"""Finds the change that a reviewer is asked about, wherever in this clone it is."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bd.errors import BdError, Refused
from bd.git import history
from bd.git.changes import Changes, changes_between
from bd.git.run import Git
from bd.model.bead import Bead
from bd.model.doubt import Doubt, parse_doubts
from bd.model.proof import Proof, proof_of
from bd.model.receipt import Receipt, parse_receipt
from bd.model.review import Review, reviews_of
from bd.text.secrets import redact
from bd.tracker.context import Context
from bd.tracker.identity import checkout_id
from bd.workflow.checkout import WorkingCopy
from bd.workflow.examining import Examination, joined_digest
from bd.workflow.runner import Watch
from bd.workflow.whereabouts import in_checkout, where_work_is
from bd.workflow.work import Work

_LATER_COMMITS = 10


class Submission(NamedTuple):
    """`diff` is None when the code is not in this clone, and `absent` then says how to get it."""

    change: str
    base: str | None
    commit: str | None
    branch: str | None
    receipt: Receipt
    doubts: Sequence[Doubt]
    diff: str | None = ""
    absent: str | None = None
    checkout: str = ""
    buried: Sequence[Sequence[str | None]] = ()


class Place(NamedTuple):
    """The arguments of `changes_between`. A `target` of None stands for the files of that worktree."""

    git: Git
    base: str | None
    target: str | None


def submission_of(ctx: Context, bead: Bead, watch: Watch | None = None) -> Submission:
    """What was closed; else the work as it stands, if it is in this clone; else what a review was last asked of."""
    if bead.verdict == "not done":
        raise Refused(f"{bead.id} was closed as not done, so it has nothing to review", hint="See `bd review`.")
    if bead.status == "closed":
        return _with_diff(ctx, _closed(bead.closed_change, proof_of(bead) or Proof()))
    requests = [review for review in reviews_of(bead, fresh=True) if review.action == "requested"]
    if copy := _copy_with_work(ctx, bead, requests[-1] if requests else None):
        return _as_it_stands(bead, copy, watch)
    if requests:
        asked = requests[-1]
        receipt, doubts = parse_receipt(asked.receipt or {}), parse_doubts(asked.doubts)
        known = Submission(asked.change, asked.base, asked.commit, asked.branch, receipt, doubts, buried=asked.buried)
        return _with_diff(ctx, known)
    raise Refused(
        f"{bead.id} is being worked on in another clone, and no review of it was requested",
        code="nothing_to_review",
        hint=f"Have its holder push the branch, run `bd review {bead.id} --request` and `bd sync`.",
    )


def _closed(change: str, proof: Proof) -> Submission:
    receipt = proof.receipt or Receipt(files=len(proof.files), unread="it was closed without a receipt")
    return Submission(change, proof.base, proof.commit, proof.branch, receipt, proof.doubts, buried=proof.buried)


def _copy_with_work(ctx: Context, bead: Bead, request: Review | None) -> WorkingCopy | None:
    """An author's own checkout may have the work. For anyone else, only the request or the claim can tell."""
    claim = bead.last_claim
    if claim and claim.holder.name == ctx.actor and bead.claim:
        return WorkingCopy(where_work_is(ctx, bead).ctx)
    wanted = request.checkout if request else claim.holder.checkout if claim else ""
    there = ctx if wanted in ("", ctx.checkout.id) else in_checkout(ctx, wanted)
    if there is None:
        return None
    copy = WorkingCopy(there)
    has_moved_on = request and copy.in_git and request.branch != history.current_branch(copy.git)
    return None if has_moved_on else copy


def _as_it_stands(bead: Bead, copy: WorkingCopy, watch: Watch | None) -> Submission:
    examination = Examination(copy.ctx, bead, Work(copy, bead))
    found = examination.result(tried=True, watch=watch)
    doubts = [*found.doubts, *examination.doubts_of_record(bead)]
    branch = history.current_branch(copy.git) if copy.in_git else None
    submission = Submission(found.change, found.base, copy.head(), branch, found.receipt, doubts)
    submission = submission._replace(checkout=checkout_id(copy.ctx.workspace).id, buried=found.buried)
    if found.receipt.unread:
        return submission._replace(diff=None, absent=found.receipt.unread)
    return submission._replace(diff=redact(examination.diff_text())) if found.receipt.files else submission


def _with_diff(ctx: Context, submission: Submission) -> Submission:
    """Only a diff with the very digest is shown, so that nobody approves one thing having read another."""
    if submission.receipt.unread:
        commit = f"; see commit {submission.commit}" if submission.commit else ""
        return submission._replace(diff=None, absent=submission.receipt.unread + commit)
    if not submission.receipt.files:
        return submission
    with contextlib.suppress(BdError):  # a commit is missing
        if parts := _parts(WorkingCopy(ctx), submission):
            return submission._replace(diff=redact("".join(changes.diff_text() for changes in parts)))
    place = f"branch {submission.branch}" if submission.branch else "a detached HEAD"
    at = f" at {submission.commit[:10]}" if submission.commit else ""
    absent = (
        f"the code is not in this clone. It was on {place}{at}: have its author commit and push it, then `git fetch`"
    )
    return submission._replace(diff=None, absent=absent)


def _parts(copy: WorkingCopy, submission: Submission) -> list[Changes]:
    """The whole change, the oldest part first; none if this clone lacks it."""
    buried = [changes_between(copy.git, base, tip) for base, tip in submission.buried]
    if buried and joined_digest(buried) == submission.change:
        return buried[::-1]
    found = find_change(copy, submission.base, submission.commit, submission.branch, submission.change)
    return [*reversed(buried), changes_between(*found)] if found else []


def find_change(
    copy: WorkingCopy, base: str | None, commit: str | None, branch: str | None, digest: str
) -> Place | None:
    """Where in this clone the change is that was made on `branch`, at or on top of `commit`."""
    for place in _places(copy, base, commit, branch) if copy.in_git else ():
        with contextlib.suppress(BdError):
            if changes_between(*place).digest == digest:
                return place
    return None


def _places(copy: WorkingCopy, base: str | None, commit: str | None, branch: str | None) -> Iterator[Place]:
    """A change may be in its commit, still uncommitted in a worktree, committed later, or rebased."""
    git = copy.git
    known = history.known_commits(git, filter(None, (base, commit)))
    has_base = base is None or base in known
    if has_base and commit in known:
        yield Place(git, base, commit)
    if has_base:
        yield from (Place(Git(folder, git.env), base, None) for folder in history.worktrees_at(git, commit))
    for tip in history.branch_tips(git, branch):
        later = history.commits_after(git, commit if commit in known else base, tip) if has_base else []
        yield from (Place(git, base, target) for target in later[:_LATER_COMMITS])
        if fork := history.fork_point(git, tip, copy.ctx.config.text("land.target")):
            yield Place(git, fork, tip)
