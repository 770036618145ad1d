"""What has changed in the working copy on a bead's account."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from functools import cached_property

from bd.errors import BdError
from bd.git import history
from bd.git.fingerprint import source_files
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Baseline
from bd.text.times import parse_time
from bd.tracker.transaction import Transaction
from bd.workflow.checkout import WorkingCopy
from bd.workflow.origins import CLOCK_TICK, HANDED_COMMITS, Ancestry, Origin, commit_mark, written_at


class Work:
    """Outside git, only file times can tell."""

    def __init__(self, copy: WorkingCopy, bead: Bead, *, uncommitted_only: bool = False) -> None:
        self.copy = copy
        self._bead = bead
        self._uncommitted_only = uncommitted_only
        self._baseline = next(iter(facts.fresh(bead, Baseline)), None)
        self._since = parse_time(self._baseline.at if self._baseline else bead.created_at)

    @property
    def base(self) -> str | None:
        """The commit that the change is measured from; None before the first."""
        return self.origin.base

    @cached_property
    def origin(self) -> Origin:
        head = self._head
        if head is None or (self._uncommitted_only and not self._baseline):
            return Origin(head, [], [])
        return Ancestry(self.copy.ctx, self.copy.git, self._bead, head).origin(has_edits=bool(self._recently_edited))

    def has_begun(self) -> bool:
        """Whether anything was edited or committed on the bead's account."""
        if not self.copy.in_git:
            return bool(self.paths)
        return bool(self._recently_edited) or self.base != self._head

    def edited_since_filing(self) -> bool:
        return self.last_edit() > parse_time(self._bead.created_at)

    def hidden_edits(self) -> list[str]:
        """The files edited since the work began that git was told to overlook. The gates see them; no diff does."""
        git = self.copy.git
        entries = (entry.split(" ", 3) for entry in git.names("ls-files", "-z", "-v", "--stage"))
        overlooked = {rest.partition("\t")[2]: blob for tag, _, blob, rest in entries if tag == "S" or tag.islower()}
        recent = [path for path in overlooked if (written_at(git, path) or 0) > self._since - CLOCK_TICK]
        return [path for path, blob in history.blob_ids(git, recent).items() if blob != overlooked[path]]

    def are_strays(self, paths: list[str]) -> bool:
        """Whether these are all untracked files that are older than the bead."""
        if self.edited_since_filing():
            return False
        return set(paths) <= set(self.copy.git.names("ls-files", "-z", "--others", "--exclude-standard"))

    @cached_property
    def _uncommitted(self) -> list[str]:
        return history.uncommitted_paths(self.copy.git)

    def is_plainly_empty(self) -> bool:
        """A quick way to know that no file changed, which spares reading the change."""
        return not self._uncommitted and self.origin == Origin(self._head, [], [])

    @cached_property
    def _head(self) -> str | None:
        return self.copy.head()

    @cached_property
    def _recently_edited(self) -> list[str]:
        """The uncommitted paths, less stray files that were lying about before the work began."""
        edits = ((path, written_at(self.copy.git, path)) for path in self._uncommitted)
        return [path for path, written in edits if written is None or written > self._since - CLOCK_TICK]

    def code(self) -> history.Code:
        git = self.copy.git
        if self.has_begun():
            return history.locate_code(git, self.base, self._recently_edited)
        # The work may be older than its bead, so take what is uncommitted, or else the last commit.
        base = self.base if self._baseline else git.line("rev-parse", "-q", "--verify", "HEAD^")
        return history.locate_code(git, base, self._uncommitted)

    @cached_property
    def paths(self) -> list[str]:
        if self.copy.in_git:
            return history.changed_paths(self.copy.git, self.base)
        return [path for path, status in source_files(self.copy.git) if status.st_mtime_ns // 1000 > self._since]

    def files(self) -> Iterator[list[history.Line]]:
        """The lines of each changed file. Outside git all of them count as new."""
        if self.copy.in_git:
            yield from history.changed_files(self.copy.git, self.base)
            return
        for path in self.paths:
            lines = history.file_lines(os.path.join(self.copy.git.directory, path))
            yield [history.Line(path, number, text, True) for number, text in enumerate(lines, 1)]

    def last_edit(self) -> int:
        """When a changed file was last written, in microseconds; 0 if none was."""
        return max((written_at(self.copy.git, path) or 0 for path in self.paths), default=0)


def stage_handed_commits(tx: Transaction, copy: WorkingCopy, bead: Bead) -> None:
    """Tell the next holder which commits are the bead's, since to their git all that they pull looks alike."""
    with contextlib.suppress(BdError):  # no reason to refuse a handoff
        if bead.claim and (head := copy.head()):
            commits = Ancestry(tx, copy.git, bead, head).own_commits()
            tx.change.fact(bead.id, HANDED_COMMITS, marks=[commit_mark(commit) for commit in commits])
