"""Tells the closes of the present branch from those of other branches, which every sync brings along."""

from __future__ import annotations

from bd.git import history, spans
from bd.git.presence import have_code
from bd.git.revision import Revision
from bd.model.bead import Bead
from bd.model.proof import Proof, proof_of
from bd.text.times import SECOND
from bd.tracker.context import Context


class BranchCloses:
    """The closes that HEAD and the working tree have, and that `revision` lacks."""

    def __init__(self, ctx: Context, revision: Revision) -> None:
        self._ctx = ctx
        self._revision = revision
        self._logged_before = revision.closes_in(ctx.workspace.log_dir)
        self._logged_here = revision.closes_in(ctx.workspace.log_dir, here=True)
        self._commits = revision.commits_since()
        self._current = history.current_branch(ctx.git)
        # Every clone has a main line, so its name alone says nothing.
        self._branches = revision.branches_since() - {spans.find_mainline(ctx.git, ctx.config.text("land.target")).name}

    def __contains__(self, bead: Bead) -> bool:
        is_later = (bead.instant("closed_at") or 0) // SECOND >= self._revision.seconds
        if (proof := proof_of(bead)) is None:  # another tool closed it
            return is_later and self._revision.has_new_mention(self._ctx.workspace.beads_dir, bead.id)
        history_entries = self._ctx.beads.history(bead.id) if self._logged_before or self._logged_here else ()
        closes = (entry["event"] for entry in history_entries if entry["action"] == "close" and entry["applied"])
        event = next(closes, None)
        if event in self._logged_before:
            return False
        # A log file that was left uncommitted goes along to whichever branch is checked out next.
        if event in self._logged_here:
            return proof.branch in (self._current, *self._branches) or not proof.files or self._has_code(proof)
        # Under `--branch-only` no log is on a code branch, and a rebase puts closes before its base in time.
        if proof.commit in self._commits and not proof.uncommitted:
            return True
        if proof.branch in self._branches:
            return is_later or (bool(proof.files) and self._brings_code(proof))
        return bool(proof.files) and self._brings_code(proof)

    def _has_code(self, proof: Proof) -> bool:
        code = history.Code(
            branch=proof.branch, commit=proof.commit, uncommitted=proof.uncommitted, files=dict(proof.files)
        )
        return have_code(self._ctx.git, [code])[0]

    def _brings_code(self, proof: Proof) -> bool:
        return not self._revision.versions_since().isdisjoint(proof.files.items())
