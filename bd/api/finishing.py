"""The one road to `closed`, and the checks along it. A failure brings back the fix that was recorded for it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from bd.api import finding
from bd.errors import Refused
from bd.learning.lessons import Learned, stage_lessons
from bd.learning.recall import Recalled, describe, recall, recall_for_bead
from bd.model.bead import Bead
from bd.model.change import Authority
from bd.model.proof import Proof, proof_of
from bd.tracker import claims, closing, leases, network
from bd.tracker.closing import Closing as Closing
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, rehearsal, transaction
from bd.workflow import verify as verifying
from bd.workflow.proving import CloseCheck, EvidenceMissing, verify_with_doubts
from bd.workflow.verify import RunReport, Watch
from bd.workflow.verify import Verification as Verification
from bd.workflow.verify import VerificationJson as VerificationJson

if TYPE_CHECKING:
    from bd.workflow.audit import Audit

Prove = Callable[[Bead, Bead | None], Proof]


class Closed:
    """`advice` is what the workflow has to say afterwards, and `warnings` what the close did to other beads."""

    __slots__ = ("advice", "already", "bead", "unblocked", "warnings")

    def __init__(self, bead: Bead, *, already: bool = False) -> None:
        self.bead = bead
        self.already = already
        self.unblocked: list[Bead] = []
        self.advice: list[str] = []
        self.warnings: list[str] = []


def close(
    ctx: Context,
    bead_id: str,
    request: Closing,
    *,
    claiming: claims.Claiming | None = None,
    evidence: Callable[[Transaction], None] | None = None,
    also: Callable[[Transaction], None] | None = None,
    watch: Watch | None = None,
) -> Closed:
    """Close on evidence. A claim, `evidence` and the edits of `also` land with the close or not at all."""
    request.check()
    ctx.require_writable()
    bead = ctx.beads.get(bead_id)
    if bead.claim or claiming:  # the claim may have been taken over from another clone
        network.fetch_first(ctx)

    def stage_request(tx: Transaction) -> tuple[Bead, Authority]:
        """Returns the bead as it is judged, which is before the edits."""
        if claiming:
            claims.stage_claim(tx, tx.editable(bead.id), claiming)
        if evidence:
            evidence(tx)
        judged = tx.editable(bead.id)
        authority = closing.guard(tx, judged, request)
        if also and judged.status != "closed":
            also(tx)
        return judged, authority

    bead, _ = stage_request(rehearsal(ctx))  # bad input is refused before any gate runs
    if bead.status == "closed":
        return _closed_already(ctx, bead, request)
    if not (request.not_done or request.waive) and closing.nothing_was_done(ctx, bead):
        request = request._replace(reason=request.reason or "All children were dropped", not_done="wontfix")
    prove = _gather_evidence(ctx, bead, request, watch)
    reminders = [] if request.not_done else recall_for_bead(ctx, bead)

    with transaction(ctx) as tx:
        bead, authority = stage_request(tx)
        if bead.status == "closed":
            return Closed(bead, already=True)
        waiting = tx.beads.held_back_near(bead)
        warnings = closing.stage_replacement(tx, bead, request) + closing.left_open(tx, bead)
        proof = prove(bead, tx.beads.get(bead.id))
        tx.change.close(bead.id, request.reason, proof, authority, request.session)
        learned = stage_lessons(tx, tx.beads.get(bead.id))

    _mirror(ctx, learned)
    closed = Closed(ctx.beads.get(bead.id))
    closed.unblocked = list(finding.ready(ctx, ids=waiting)) if waiting else []
    closed.advice = (proof_of(closed.bead) or Proof()).summary() + describe(reminders) + learned.lines()
    closed.warnings = warnings
    return closed


def _closed_already(ctx: Context, bead: Bead, request: Closing) -> Closed:
    if request.replacement:
        with transaction(ctx) as tx:
            closing.stage_replacement_link(tx, bead, request)
    return Closed(bead, already=True)


def _gather_evidence(ctx: Context, bead: Bead, request: Closing, watch: Watch | None) -> Prove:
    """Run the gates, with no lock held. What it returns judges once more, under the lock."""
    if request.not_done:
        return lambda *_: Proof("not done", dropped_as=request.not_done)
    try:
        return CloseCheck(ctx, bead, request, watch).prove
    except EvidenceMissing as refusal:
        found = _once_each(_recall_failures(ctx, bead.id, refusal.failed_runs) + recall_for_bead(ctx, bead))
        refusal.details["memories"] = [memory.to_json() for memory in found]
        refusal.message = "\n".join([refusal.message, *describe(found)])
        raise


def _mirror(ctx: Context, learned: Learned) -> None:
    if learned.memory:
        from bd.learning.remembering import mirror

        keys = [learned.memory.key]
        learned.warnings += mirror(ctx, [], recurred=keys) if learned.recurred else mirror(ctx, keys)


def close_epic(ctx: Context, bead_id: str) -> Closed:
    """Close an epic whose children are all closed."""
    was_dropped = closing.nothing_was_done(ctx, ctx.beads.get(bead_id))
    return close(ctx, bead_id, Closing("" if was_dropped else "All children completed"))


def close_in_favour_of(ctx: Context, bead_id: str, other_id: str, *, duplicate: bool) -> Closed:
    """Close as a duplicate of another bead, or as superseded by it. What waited for it then waits for that one."""
    other = ctx.beads.resolve(other_id)
    if other == ctx.beads.resolve(bead_id):
        raise Refused(f"{other} cannot stand in for itself", hint="Name another bead.")
    return close(ctx, bead_id, closing.in_favour_of(other, duplicate=duplicate))


def decide(ctx: Context, title: str, why: str, *, for_id: str | None = None, supersedes: str | None = None) -> Bead:
    """Record a decision already made, as a closed bead."""
    from bd.workflow.decisions import earlier_decision, stage_decision

    ctx.require_writable()
    earlier = earlier_decision(ctx, supersedes) if supersedes else None
    if earlier and earlier.claim:
        network.fetch_first(ctx)
    draft = rehearsal(ctx)
    decision = stage_decision(draft, title, why, for_id)

    def supersede(tx: Transaction) -> None:
        if earlier:
            _stage_superseded(tx, tx.editable(earlier.id), decision.id)

    return close_new(ctx, draft, decision.id, "Decided", supersede)


def close_new(
    ctx: Context, draft: Transaction, bead_id: str, reason: str, also: Callable[[Transaction], None] | None = None
) -> Bead:
    """Land a draft with one of its new beads closed. Any gate runs join the draft, since the bead is not there yet."""
    prove = _gather_evidence(draft, draft.beads.get(bead_id), Closing(reason), None)
    with transaction(ctx) as tx:
        tx.change.ops += draft.change.ops
        if also:
            also(tx)
        tx.change.close(bead_id, reason, prove(tx.beads.get(bead_id), None))
        learned = stage_lessons(tx, tx.beads.get(bead_id))
    _mirror(ctx, learned)
    return ctx.beads.get(bead_id)


def _stage_superseded(tx: Transaction, earlier: Bead, decision_id: str) -> None:
    request = closing.in_favour_of(decision_id, duplicate=False)
    closing.stage_replacement_link(tx, earlier, request)
    if earlier.status != "closed":
        proof = Proof("not done", dropped_as=request.not_done)
        tx.change.close(earlier.id, request.reason, proof, closing.guard(tx, earlier, request))
        stage_lessons(tx, tx.beads.get(earlier.id))


def next_step(ctx: Context, result: Verification) -> str:
    """The command that follows a verification. Under strict proof a doubt stands before the close."""
    command = result.next_command(ctx)
    if result.doubts and ctx.config.strict and command.startswith("bd close"):
        return f"mend each doubt, or bd review {result.bead} --request; then {command}"
    return command


def verify(
    ctx: Context, bead_id: str | None = None, *, fresh: bool = False, watch: Watch | None = None
) -> tuple[Verification, list[Recalled]]:
    """Run the gates that a bead owes, by default the one in hand; with none, every gate."""
    bead = ctx.beads.get(bead_id) if bead_id else leases.in_hand(ctx)
    if bead:
        result = verify_with_doubts(ctx, bead, fresh=fresh, watch=watch)
    else:
        result = verifying.verify(ctx, None, fresh=fresh, watch=watch)
    return result, _once_each(_recall_failures(ctx, result.bead, result.failed_runs))


def _recall_failures(ctx: Context, bead_id: str | None, runs: list[RunReport]) -> list[Recalled]:
    return [memory for run in runs if run["tail"] for memory in on_failure(ctx, bead_id, run["tail"])]


def on_failure(ctx: Context, bead_id: str | None, output: str) -> list[Recalled]:
    """Recall what fits a gate's output, and count it on the memories whose very error it is."""
    from bd.learning.library import Library
    from bd.learning.recurrence import came_back, stage_recurrences
    from bd.learning.remembering import mirror

    found = recall(ctx, output, of_failure=True)
    if ctx.readonly or not (keys := came_back(found, bead_id)):
        return found
    with transaction(ctx) as tx:
        counted = stage_recurrences(tx, keys, bead_id)
    mirror(ctx, [], recurred=counted)
    library = Library(ctx)
    return [item._replace(memory=library.get(item.memory.key) or item.memory) for item in found]


def _once_each(found: list[Recalled]) -> list[Recalled]:
    first: dict[str, Recalled] = {}
    for recalled in found:
        first.setdefault(recalled.memory.key, recalled)
    return list(first.values())


def audit(ctx: Context, since: str | None = None, *, strict: bool = False) -> Audit:
    """The closes that a team should look at: unproved, waived, proved by other gate commands, or doubted."""
    from bd.api.locating import codes
    from bd.store.commits import held_aside
    from bd.workflow import audit as auditing

    ctx.replica.refresh()
    with contextlib.ExitStack() as stack:
        if held_aside(ctx.replica):  # a fork's pull request is judged without being accepted
            ctx = stack.enter_context(ctx.with_held_events())
        result = auditing.audit(ctx, since, strict=strict)
        # A branch's own closes have not landed, of course.
        found = {} if since else codes(ctx, result.beads)
    waiting = [(bead, code) for bead in result.beads if (code := found.get(bead.id)) and code.state != "landed"]
    return result._replace(
        unlanded=[auditing.Unlanded(bead.id, bead.title, code.state, str(code)) for bead, code in waiting]
    )
