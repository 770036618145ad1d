"""Removes worktrees and branches, and never work that exists nowhere else."""

from __future__ import annotations

import contextlib
import os
from typing import NamedTuple

from bd.delivery.code_state import CodeFinder
from bd.delivery.target import Target
from bd.delivery.worktrees import forget_made, made_here
from bd.errors import BdError
from bd.git.changes import changes_between
from bd.git.history import known_commits
from bd.git.run import Git, GitError, complaint
from bd.git.worktrees import Worktree, commit_of, draft_commit, list_worktrees, unsaved_paths
from bd.model.bead import Bead
from bd.model.delivery import work_branch
from bd.text.display import counted
from bd.text.times import SECOND
from bd.tracker.context import Context


class Tidied(NamedTuple):
    """`kept` says why a worktree is still there. `saved` is the ref that has what --force would have discarded."""

    path: str
    kept: str = ""
    saved: str = ""


class Tidier:
    def __init__(self, ctx: Context, target: Target) -> None:
        self._ctx = ctx
        self._target = target
        self._git = target.git
        self._made = made_here(ctx)

    def bead_of(self, tree: Worktree) -> Bead | None:
        made = self._made.get(tree.path)
        return next(iter(self._ctx.beads.load([made.bead])), None) if made else None

    def why_keep(self, tree: Worktree, *, pushed_will_do: bool = False) -> str:
        """Empty if removing it loses nothing. Age, or a closed bead, is never a reason to remove."""
        if tree.is_main or tree.is_locked:
            return "it is the main checkout" if tree.is_main else "it is locked"
        if not tree.exists:
            return ""
        bead = self.bead_of(tree)
        if bead and bead.claim:
            return f"{bead.claim.holder.name} holds {bead.id}"
        if tree.under_way:
            return f"a {tree.under_way} is under way"
        there = Git(tree.path, self._git.env)
        has_landed = self._has_landed(bead)
        if (paths := unsaved_paths(there)) and not (bead and has_landed and self._is_all_landed(there, bead, paths)):
            return f"it has uncommitted files: {', '.join(paths[:3])}" + (", ..." if len(paths) > 3 else "")
        ahead = self._commits_ahead(tree.head, bead if has_landed else None, pushed_will_do) if tree.head else 0
        return f"it has {counted(ahead, 'commit')} that {self._target.name} lacks" if ahead else ""

    def _has_landed(self, bead: Bead | None) -> bool:
        code = CodeFinder(self._ctx, self._target).find([bead]).get(bead.id) if bead else None
        return code is not None and code.state == "landed"

    def _is_all_landed(self, there: Git, bead: Bead, paths: list[str]) -> bool:
        """The agent could not commit, and `bd land` has done so with these very files."""
        with contextlib.suppress(BdError):
            changes = changes_between(there, bead.proof.get("base"))
            return changes.digest == bead.proof.get("change") and set(paths) <= set(changes.paths)
        return False

    def _commits_ahead(self, head: str, landed: Bead | None, pushed_will_do: bool) -> int:
        target, git = self._target, self._git
        elsewhere = [tip for tip in (target.tracked(target.name), target.local_tip()) if tip]
        if landed:
            elsewhere += known_commits(git, [landed.proof.get("commit") or ""])
            for base in filter(None, (landed.proof.get("base"), git.line("merge-base", head, *elsewhere[:1]))):
                with contextlib.suppress(BdError):  # it was committed, or rebased, after its close
                    if changes_between(git, base, head).digest == landed.proof.get("change"):
                        elsewhere.append(head)
        # A commit of the tracker's log alone holds nothing that the journal lacks.
        walk = (head, "--not", *elsewhere, *(["--remotes"] if pushed_will_do else []))
        return int(
            git.output(
                "rev-list", "--count", "--full-history", *walk, "--", ":/", ":(top,exclude,glob)**/.beads/log/**"
            )
        )

    def remove(self, tree: Worktree, *, force: bool = False, pushed_will_do: bool = False) -> Tidied:
        """The branch stays. With `force`, what would be lost is first saved under a ref."""
        why = self.why_keep(tree, pushed_will_do=pushed_will_do)
        if why and (not force or tree.is_main or tree.is_locked):
            return Tidied(tree.path, kept=why)
        self._ctx.replica.refresh_all()  # a sandboxed agent's events are in the worktree until they are taken in
        try:
            saved = self._save(tree) if why else ""
            # Forced, since git also objects to submodules and to log files, which were weighed above.
            if (result := self._git.attempt("worktree", "remove", "--force", tree.path)).code:
                raise GitError(complaint(result))
        except GitError as error:
            return Tidied(tree.path, kept=f"git could not remove it: {error.message}")
        forget_made(self._ctx, tree.path)
        if os.path.dirname(tree.path).endswith(".worktrees"):
            with contextlib.suppress(OSError):
                os.rmdir(os.path.dirname(tree.path))
        return Tidied(tree.path, saved=saved)

    def _save(self, tree: Worktree) -> str:
        there = Git(tree.path, self._git.env)
        if tree.branch and not tree.under_way and not unsaved_paths(there):
            return ""
        commit = draft_commit(there, f"Save the worktree {os.path.basename(tree.path)}", self._ctx.now() // SECOND)
        self._git.output("update-ref", ref := f"refs/bd-saved/{commit[:12]}", commit)
        return ref

    def after_landing(self, bead: Bead) -> list[Tidied]:
        """Remove the worktree and the branch that bd made for a bead, unless either has more than has landed."""
        git, work = self._git, work_branch(bead)
        trees = list_worktrees(git)
        done = [self.remove(tree) for tree in trees if (made := self._made.get(tree.path)) and made.bead == bead.id]
        gone = {one.path for one in done if not one.kept}
        if not (work and work.made) or any(tree.branch == work.branch and tree.path not in gone for tree in trees):
            return done
        if (ours := commit_of(git, f"refs/heads/{work.branch}")) and not self._commits_ahead(ours, bead, False):
            git.attempt("update-ref", "-d", f"refs/heads/{work.branch}", ours)
        if (theirs := self._target.tracked(work.branch)) and not self._commits_ahead(theirs, bead, False):
            self._target.delete_pushed(work.branch, theirs)
        return done
