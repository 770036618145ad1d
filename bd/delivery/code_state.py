"""Tells where a closed bead's code is, without the network. A merge by hand or on the host counts as a landing."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Sequence

from bd.delivery.target import Target
from bd.errors import BdError
from bd.git import history
from bd.git.changes import changes_between
from bd.git.objects import file_versions, files_in
from bd.git.run import Git
from bd.git.worktrees import is_ancestor, list_worktrees
from bd.model.bead import Bead
from bd.model.delivery import Code, close_mark, has_code, recorded
from bd.model.proof import Proof, proof_of
from bd.text.files import write_atomically
from bd.tracker import leases
from bd.tracker.context import Context

CHANGE_TRAILER = "Bead-Change"
_MOST_CANDIDATES = 20


def trailed(git: Git, tip: str, *excluded: str) -> dict[tuple[str, str], str]:
    """By bead and close, the last commit that `bd land` made of it."""
    form = "--format=%H%x00%B%x00"
    walk = (tip, *(f"^{commit}" for commit in excluded))
    words = (
        git.output("rev-list", form, f"--grep=^{CHANGE_TRAILER}: ", *walk, "--").decode(errors="replace").split("\0")
    )
    found: dict[tuple[str, str], str] = {}
    for heading, message in zip(words[0::2], words[1::2], strict=False):
        pairs = [line.strip().partition(": ")[::2] for line in message.splitlines()]
        beads, marks = ([value for name, value in pairs if name == key] for key in ("Bead", CHANGE_TRAILER))
        for bead_id in beads:
            for mark in marks:
                found.setdefault((bead_id, mark), heading.split()[-1])
    return found


def landed_as(git: Git, bead: Bead, tip: str) -> str | None:
    """The commit of `tip`'s history that has the bead's change."""
    proof = proof_of(bead) or Proof()
    known = history.known_commits(git, filter(None, (proof.commit, proof.base)))
    whole = proof.commit if proof.commit in known and not proof.uncommitted else None
    if whole and is_ancestor(git, whole, tip):
        return whole
    if commit := trailed(git, tip, *known).get((bead.id, close_mark(bead))):
        return commit
    since = [tip, *(f"^{commit}" for commit in known)]
    versions = list(file_versions(git, since, list(proof.files))) if proof.files else []
    if commit := _with_its_files(git, proof, tip, versions):
        return commit
    # The target had changed the same files, so only the patches can tell.
    touching = list(dict.fromkeys(commit for commit, *_ in reversed(versions)))[:_MOST_CANDIDATES]
    for commit in touching if proof.change else ():
        with contextlib.suppress(BdError):  # a first commit has no parent
            if changes_between(git, f"{commit}^", commit).digest == proof.change:
                return commit
    if whole and touching:
        own = [f"{tip}...{whole}", *([f"^{proof.base}"] if proof.base in known else [])]
        if not git.output("rev-list", "--cherry-pick", "--right-only", "--no-merges", *own, "--"):
            return touching[-1]
    return None


def _with_its_files(git: Git, proof: Proof, tip: str, versions: list[tuple[str, str, str, list[str]]]) -> str | None:
    """The proof names a few changed files. Each must have reached the target as it was closed."""
    written = {(path, blob): commit for commit, path, blob, _ in reversed(versions)}
    kept = [(path, blob) for path, blob in proof.files.items() if blob]
    removed = [path for path, blob in proof.files.items() if not blob]
    if not proof.files or not all(one in written for one in kept) or (removed and files_in(git, tip, *removed)):
        return None
    return next((commit for commit, path, blob, _ in versions if (path, blob) in kept), tip)


class CodeFinder:
    def __init__(self, ctx: Context, target: Target) -> None:
        self._ctx = ctx
        self._target = target
        self._git = target.git
        self._remote_tip, self._local_tip = target.tracked(target.name), target.local_tip()
        self._memo_path = os.path.join(ctx.home or os.devnull, "landed.json")

    def find(self, beads: Sequence[Bead]) -> dict[str, Code]:
        """By id, for those that have code. What has landed stays so, and is remembered."""
        memo = self._read_memo()
        before = len(memo)
        beads = [bead for bead in beads if has_code(bead)]
        merged = self._merged([bead for bead in beads if not recorded(bead, "landed")])
        found = {}
        for bead in beads:
            key, branch = f"{bead.id} {close_mark(bead)} {self._target.name}", bead.proof.get("branch")
            if (done := recorded(bead, "landed")) and not (done.local and self._target.may_push):
                found[bead.id] = Code("landed", branch, done.commit, done.target, done.local)
            elif commit := merged.get(bead.id) or memo.get(key):
                found[bead.id] = Code("landed", branch, commit, self._target.name, local=not self._remote_tip)
            else:
                found[bead.id] = code = self._look(bead)
                if code.state == "landed" and not (code.local and self._remote_tip):
                    memo[key] = code.commit or ""
        if len(memo) > before and not self._ctx.readonly:
            with contextlib.suppress(OSError):
                write_atomically(self._memo_path, json.dumps(memo))
        return found

    def _read_memo(self) -> dict[str, str]:
        with contextlib.suppress(OSError, ValueError, TypeError), open(self._memo_path, "rb") as file:
            return dict(json.load(file))
        return {}

    def _merged(self, beads: list[Bead]) -> dict[str, str]:
        """The usual case, for any number of beads at the cost of one."""
        commits = {
            bead.id: bead.proof["commit"]
            for bead in beads
            if bead.proof.get("commit") and not bead.proof.get("uncommitted")
        }
        if not (commits and (tip := self._remote_tip or self._local_tip)):
            return {}
        known = history.known_commits(self._git, commits.values())
        beyond = self._git.output("rev-list", "--stdin", stdin="\n".join([*known, f"^{tip}", ""]).encode())
        inside = known.difference(beyond.decode().split())
        return {bead_id: commit for bead_id, commit in commits.items() if commit in inside}

    def _look(self, bead: Bead) -> Code:
        git, name, proof = self._git, self._target.name, proof_of(bead) or Proof()
        tips = [(self._remote_tip, False)]
        # What was written on the local target, and not pushed, has gone nowhere yet.
        if self._local_tip != self._remote_tip and not (self._remote_tip and proof.branch == name):
            tips.append((self._local_tip, True))
        for tip, is_local in tips:
            if tip and (commit := landed_as(git, bead, tip)):
                return Code("landed", proof.branch, commit, name, is_local)
        proposed = recorded(bead, "proposed")
        code = Code("committed", proof.branch, proof.commit, name, pull_request=proposed.url if proposed else None)
        is_here = bool(proof.commit and history.known_commits(git, [proof.commit]))
        if not proof.uncommitted and (not is_here or self._is_reachable(str(proof.commit))):
            return code
        from bd.workflow.submission import find_change

        if proof.change and (
            place := find_change(self._target.copy, proof.base, proof.commit, proof.branch, proof.change)
        ):
            if place[2] is None:
                return code._replace(state="uncommitted")
            if self._is_reachable(place[2]):
                return code._replace(commit=place[2])
        return self._edited_since(bead, proof, code)

    def _is_reachable(self, commit: str) -> bool:
        if self._git.line("for-each-ref", "--count=1", "--contains", commit, "refs/heads", "refs/remotes", "refs/tags"):
            return True
        return any(
            tree.head and tree.exists and is_ancestor(self._git, commit, tree.head)
            for tree in list_worktrees(self._git)
        )

    def _edited_since(self, bead: Bead, proof: Proof, code: Code) -> Code:
        """The very content is nowhere here. It may have been touched up, or be in another clone."""
        git = self._git
        for tree in list_worktrees(git):
            if (
                tree.exists
                and tree.branch == proof.branch
                and proof.files.keys() & history.uncommitted_paths(Git(tree.path, git.env))
            ):
                return code._replace(state="uncommitted")
        known = history.known_commits(git, filter(None, [proof.commit if proof.uncommitted else proof.base]))
        for tip in history.branch_tips(git, proof.branch) if known and proof.files else ():
            written = list(file_versions(git, [tip, *(f"^{commit}" for commit in known)], list(proof.files)))
            if {path for _, path, *_ in written} >= {path for path, blob in proof.files.items() if blob} and written:
                target_tip = self._remote_tip or self._local_tip
                has_landed = target_tip is not None and is_ancestor(git, written[0][0], target_tip)
                return code._replace(state="landed" if has_landed else "committed", commit=written[0][0])
        claim = bead.last_claim
        was_made_here = leases.last_seen(self._ctx, claim.holder) is not None if claim else bool(known)
        if code.pull_request:
            return code
        return code._replace(state="uncommitted" if proof.uncommitted and not was_made_here else "lost")
