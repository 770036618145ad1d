"""Puts beads' changes on top of the target in a scratch copy, as commits that the user might have made."""

from __future__ import annotations

import os

from bd.delivery.code_state import CHANGE_TRAILER
from bd.delivery.parcels import Held, Parcel
from bd.git import spans
from bd.git.fingerprint import is_tracker_file
from bd.git.layout import children
from bd.git.run import Git, complaint
from bd.git.worktrees import commit_with, is_ancestor
from bd.model.delivery import close_mark
from bd.text.display import one_line

_COMMIT_HOOKS = {"pre-commit", "prepare-commit-msg", "commit-msg"}
# The user's settings must not pick a side, or move a new file to where git guesses that it belongs.
_NO_GUESSES = ("-c", "rerere.enabled=false", "-c", "merge.directoryRenames=conflict")


class Conflict(Exception):
    def __init__(self, paths: list[str]) -> None:
        self.paths = paths


class Applier:
    """`user` is git in the user's checkout, whose hooks the scratch copy does not have."""

    def __init__(self, scratch: Git, user: Git, method: str) -> None:
        self._git = scratch
        self._method = method
        self._hooks = os.path.join(
            user.directory, user.attempt("rev-parse", "--git-path", "hooks", hooks=True).stdout.decode().strip()
        )

    @property
    def has_hooks(self) -> bool:
        return not _COMMIT_HOOKS.isdisjoint(children(self._hooks))

    def head(self) -> str:
        return self._git.output("rev-parse", "HEAD").decode().strip()

    def apply(self, parcel: Parcel) -> str:
        """The new head. Raises `Conflict` or `Held`, and leaves the copy as it was."""
        start = self.head()
        try:
            self._apply(parcel, start)
            if not self._code_differs(start, head := self.head()):
                raise Held("already_landed", commit=start)
        except (Conflict, Held):
            self._reset(start)
            raise
        return head

    def _apply(self, parcel: Parcel, start: str) -> None:
        if self._method == "merge" and not parcel.is_draft and is_ancestor(self._git, parcel.base, start):
            return self._merge(parcel, parcel.commit)
        if self._method == "squash" or not self._replay(parcel):
            self._reset(start)
            whole = commit_with(self._git, f"{parcel.commit}^{{tree}}", parcel.base, "whole")
            self._pick(parcel, whole, own_message(parcel), keep_author=False)
        if self._method == "merge" and (side := self.head()) != start:
            self._reset(start)
            self._merge(parcel, side)
        return None

    def _replay(self, parcel: Parcel) -> bool:
        """Commit by commit. False where only the whole can be applied: a merge holds how its conflicts were settled."""
        commits = spans.commits(self._git, parcel.commit, f"^{parcel.base}")[::-1]
        if any(len(commit.parents) != 1 for commit in commits):
            return False
        try:
            for commit in commits:
                is_draft = parcel.is_draft and commit.id == parcel.commit
                self._pick(
                    parcel, commit.id, own_message(parcel) if is_draft else commit.message, keep_author=not is_draft
                )
        except Conflict:
            if len(commits) == 1:
                raise
            return False
        return True

    def _pick(self, parcel: Parcel, commit: str, message: str, *, keep_author: bool) -> None:
        self._combine("cherry-pick", "--no-commit", commit)
        if self._git.attempt("diff-index", "--cached", "--quiet", "HEAD").code:
            author = self._git.output("log", "-1", "--no-show-signature", "--format=%an%n%ae%n%aI", commit).decode(
                errors="replace"
            )
            names = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
            self._commit(parcel, message, dict(zip(names, author.splitlines(), strict=False)) if keep_author else {})

    def _merge(self, parcel: Parcel, commit: str) -> None:
        self._combine("merge", "--no-ff", "--no-commit", "--no-squash", "--no-autostash", commit)
        self._commit(parcel, f"Merge {parcel.bead.id}: {own_message(parcel)}", {})

    def _combine(self, *words: str) -> None:
        if (result := self._git.attempt(*_NO_GUESSES, *words)).code:
            if paths := self._git.names("diff-files", "-z", "--name-only", "--diff-filter=U"):
                raise Conflict(list(dict.fromkeys(paths)))
            raise Held("refused", f"git cannot apply it: {complaint(result)}")

    def _commit(self, parcel: Parcel, message: str, author: dict[str, str]) -> None:
        """With the user's identity, signing and hooks."""
        trailers = (
            f"--trailer=Bead: {one_line(parcel.bead.id)}",
            f"--trailer={CHANGE_TRAILER}: {close_mark(parcel.bead)}",
        )
        adding = ("interpret-trailers", "--no-divider", "--if-exists=addIfDifferent", *trailers)
        text = self._git.output(*adding, stdin=f"{message.strip()}\n".encode())
        tree = self._git.output("write-tree").decode().strip()
        committing = ("-c", f"core.hooksPath={self._hooks}", "commit", "--quiet", "--cleanup=whitespace", "--file=-")
        if (result := self._git.attempt(*committing, stdin=text, env=author, hooks=True)).code:
            said = complaint(result._replace(stderr=result.stdout + result.stderr))
            raise Held("refused", f"git, or one of the project's hooks, refused the commit: {said}")
        if self.has_hooks and (paths := self._code_differs(tree, "HEAD")):
            raise Held(
                "refused",
                f"a commit hook changed {', '.join(paths[:5])}, so it is not what was proved. Commit it on its branch",
            )

    def _code_differs(self, one: str, other: str) -> list[str]:
        return [
            path
            for path in self._git.names("diff-tree", "-r", "-z", "--name-only", one, other)
            if not is_tracker_file(path)
        ]

    def _reset(self, commit: str) -> None:
        self._git.output("reset", "--quiet", "--hard", commit)


def own_message(parcel: Parcel) -> str:
    bead = parcel.bead
    return one_line(bead.title) + (
        "" if bead.close_reason in ("", "Closed") else f"\n\n{bead.close_reason}".replace("\0", "")
    )
