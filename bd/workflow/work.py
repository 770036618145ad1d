"""What has changed in the working copy on a bead's account."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property

from bd.git import history
from bd.git.fingerprint import source_files
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Baseline
from bd.text.times import parse_time
from bd.workflow.checkout import WorkingCopy

_CLOCK_TICK = 20_000  # microseconds by which a file's time may trail the clock


class Work:
    """Outside git, only file times can tell."""

    def __init__(self, copy: WorkingCopy, bead: Bead, *, uncommitted_only: bool = False) -> None:
        self.copy = copy
        self._uncommitted_only = uncommitted_only
        self._baseline = next(iter(facts.fresh(bead, Baseline)), None)
        self._since = parse_time(self._baseline.at if self._baseline else bead.created_at)

    @cached_property
    def base(self) -> str | None:
        git = self.copy.git
        if self._baseline:
            return history.work_base(git, self._baseline.commit)
        # Nothing says when this work began, so take what is uncommitted, or else the last commit.
        if self._uncommitted_only or self._recently_edited:
            return self.copy.head()
        return git.line("rev-parse", "-q", "--verify", "HEAD^")

    @cached_property
    def _recently_edited(self) -> list[str]:
        """The uncommitted paths, less stray files that were lying about before the work began."""
        edits = ((path, self._written(path)) for path in history.uncommitted_paths(self.copy.git))
        return [path for path, written in edits if written is None or written > self._since - _CLOCK_TICK]

    def _written(self, path: str) -> int | None:
        try:
            return os.lstat(os.path.join(self.copy.git.directory, path)).st_mtime_ns // 1000
        except OSError:
            return None

    def code(self) -> history.Code:
        git = self.copy.git
        predates_claim = not self._recently_edited and self.base == self.copy.head()
        return history.locate_code(
            git, self.base, history.uncommitted_paths(git) if predates_claim else self._recently_edited
        )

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
        return max((self._written(path) or 0 for path in self.paths), default=0)
