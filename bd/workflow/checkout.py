"""The agent's own files: where gates run, and what content they ran on."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import TYPE_CHECKING

from bd.errors import BdError
from bd.git.layout import enclosing_checkout
from bd.git.run import Git
from bd.model.facts import Baseline
from bd.store.workspace import FOLDER, Workspace
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.git.fingerprint import Content

_TRACKER_FILE = re.compile(r"(|.*?/)(?:\.beads|\.agents/memoria)(?:/|$)")
_REWOUND = re.compile(rb"\t(?:reset|checkout): ")


class WorkingCopy:
    """Gates run in the project's folder, while the content is that of the whole checkout around it."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.directory = ctx.workspace.work_root
        checkout = enclosing_checkout(self.directory)
        self.in_git = checkout is not None
        self.git = Git(checkout.root if checkout else self.directory, ctx.env)
        self._checkout = checkout
        self._cache = ctx.home and os.path.join(ctx.home, "digests")
        self._own_folder = ctx.workspace.beads_dir.removeprefix(self.git.directory + os.sep).replace(os.sep, "/") + "/"
        self._has_tracker = {"": True}

    def content(self) -> Content:
        from bd.git.fingerprint import fingerprint

        return fingerprint(self.git, self._cache, self.is_trackers)

    def is_trackers(self, path: str) -> bool:
        """Whether a path belongs to a tracker that is in use. Any other `.beads`, such as a fixture, is content."""
        if path.startswith(self._own_folder):
            return True
        if not ((FOLDER in path or ".agents/" in path) and (found := _TRACKER_FILE.match(path))):
            return False
        if found[1] not in self._has_tracker:
            nested = Workspace(os.path.join(self.git.directory, found[1], FOLDER))
            is_ours = os.path.normpath(os.path.join(self.git.directory, found[1])) in (
                self.directory,
                self.ctx.workspace.root,
            )
            self._has_tracker[found[1]] = is_ours or any(
                map(os.path.isdir, (nested.usual_home or "", nested.local_dir))
            )
        return self._has_tracker[found[1]]

    def rewinds(self) -> int:
        """It grows when git stashes, resets or switches the files here."""
        try:
            with open(
                os.path.join(self._checkout.git_dir if self._checkout else os.devnull, "logs", "HEAD"), "rb"
            ) as log:
                return len(_REWOUND.findall(log.read()))
        except OSError:
            return 0

    def head(self) -> str | None:
        from bd.git.history import head_commit

        return head_commit(self.git) if self.in_git else None

    @cached_property
    def snapshot(self) -> Baseline:
        """The content when it is first asked for. A rehearsal asks, so that the files are not read under the lock."""
        from bd.text.secrets import redact

        config = self.ctx.config
        commands = {name: gate.run and redact(gate.run) for name, gate in config.all_gates.items()}
        rules = Baseline(strict=config.settings.get("proof") == "strict", gates=commands)
        try:
            return rules._replace(content=self.content().digest, commit=self.head())
        except BdError:  # no reason to refuse a claim
            return rules
