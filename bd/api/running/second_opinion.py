"""A second agent's review of a closed bead. Only an answer in the tracker, from one that edited nothing, counts."""

from __future__ import annotations

from bd.api import reviewing
from bd.api.running.recording import Verdict, record, worktree_of
from bd.api.running.state import Run
from bd.delivery.running import branches
from bd.delivery.running.launching import Session
from bd.delivery.worktrees import context_in
from bd.model.bead import Bead
from bd.model.review import Review, reviews_of
from bd.workflow.checkout import WorkingCopy


def review(run: Run, bead: Bead) -> Verdict | None:
    """None if the reviewer could not be heard, so that the bead still waits for it."""
    program = run.settings.reviewer
    assert program
    with run.open("reviewer") as ctx:
        # On record first, so that no other command lands it unreviewed if this run ends.
        shown = reviewing.request(ctx, bead.id)
        if not (path := worktree_of(ctx, bead.id)):
            return record(run, ctx, bead.id, Verdict("stalled", "it waits for review, and has no worktree here"))
        with run.seat(), context_in(ctx, path) as there:
            git, log = WorkingCopy(there).git, run.register.log_path(bead.id, ctx.actor)
            before = branches.edits(git)
            run.tell("reviewing", bead)
            run.show(bead, "review", log)
            session = run.launch(program, there, bead, run.prompts.review(shown), log, {"BEADS_ROLE": "reviewer"})
            edited = sorted({name for name, _ in branches.edits(git) ^ before})
        ctx.replica.refresh_all()
        earlier = {one.at for one in reviews_of(shown.bead)}
        given = reviews_of(ctx.beads.get(bead.id, deleted=True))
        answers = [one for one in given if one.at not in earlier and one.action != "requested"]
        if not answers and session.told.refused and not session.told.trouble:
            session.told.trouble = "refused_tools"
        if not answers and (run.stopping.is_set() or session.told.trouble):
            if not run.stopping.is_set():
                run.tell("unfinished", bead, run.brakes.trouble(program, session.told))
            return None
        return record(run, ctx, bead.id, _verdict(session, answers, edited), session)


def _verdict(session: Session, answers: list[Review], edited: list[str]) -> Verdict:
    approvals = [answer.at for answer in answers if answer.action == "approved"]
    if answers and answers[-1].action == "rejected":
        return Verdict("failed", f"its reviewer rejected it: {answers[-1].text}")
    if edited:
        return Verdict("stalled", f"its reviewer changed {', '.join(edited[:5])}, so that is no review", approvals)
    if session.code != 0:
        ending = "did not finish" if session.code is None else f"exited with {session.code}"
        return Verdict("stalled", f"its reviewer {ending}", approvals)
    if not answers:
        return Verdict("stalled", f"its reviewer gave no answer. It said: {session.told.said or 'nothing'}")
    return Verdict("closed")
