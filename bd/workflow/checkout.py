"""The agent's own files: where gates run, and what content they ran on."""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING

from bd.errors import BdError
from bd.git.layout import enclosing_checkout
from bd.git.run import Git
from bd.model.facts import Baseline
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.git.fingerprint import Content


class WorkingCopy:
    """Gates run in the project's folder, while the content is that of the whole checkout around it."""

    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.directory = ctx.workspace.work_root
        checkout = enclosing_checkout(self.directory)
        self.in_git = checkout is not None
        self.git = Git(checkout.root if checkout else self.directory, ctx.env)
        self._cache = ctx.home and os.path.join(ctx.home, "digests")

    def content(self) -> Content:
        from bd.git.fingerprint import fingerprint

        return fingerprint(self.git, self._cache)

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
