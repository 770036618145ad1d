"""For a view that stays open: telling when it is out of date, and keeping its file out of the agents' way."""

from __future__ import annotations

import contextlib
import os
import re
import time
from pathlib import Path
from typing import Literal

from bd.agents.liveness import ACTIVE_FOR
from bd.api import finding
from bd.api.holding import Holding, holdings
from bd.git.layout import enclosing_checkout, worktree_roots
from bd.git.repository import exclude_locally
from bd.git.run import Git, GitError
from bd.text.files import signature
from bd.text.times import MINUTE, SECOND
from bd.tracker.context import Context
from bd.tracker.leases import last_seen

_GLANCE_SECONDS = 0.6
_ROLL_CALL = 5 * SECOND


class Pulse:
    """`read` gives another value whenever there is an event, and when something changes without one."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._news: object = None
        self._state: object = None
        self._glanced = 0.0
        self._held: list[Holding] = []
        self._roll_call_due = 0

    def read(self) -> object:
        ctx = self._ctx
        ctx.replica.refresh()
        news = ctx.replica.events_seen(), ctx.replica.held(), ctx.config.settings, signature(ctx.workspace.config_path)
        if news != self._news:
            self._glanced = self._roll_call_due = 0
        if time.monotonic() - self._glanced > _GLANCE_SECONDS:
            self._news, self._state, self._glanced = news, self._without_events(), time.monotonic()
        return self._news, self._state

    def _without_events(self) -> object:
        """An agent falls silent or comes back, a deferral or a timer ends, or a commit moves a bead's code."""
        ctx = self._ctx
        agents = [(one.condition, one.last_seen // MINUTE, one.attempt) for one in self._holdings()]
        refs = os.path.join(ctx.workspace.checkout.common_dir, "refs") if ctx.workspace.checkout else os.devnull
        folders = (folder for kind in ("heads", "remotes") for folder, _, _ in os.walk(os.path.join(refs, kind)))
        overdue = [wait.has_run_out(ctx.now()) for wait in finding.waits(ctx)]
        return agents, overdue, ctx.select().only_ready().count(), [*map(signature, folders)]

    def _holdings(self) -> list[Holding]:
        """A roll call costs most, so it waits until an agent could have fallen silent, or a silent one has spoken."""
        ctx, now = self._ctx, self._ctx.now()
        silent = ((one, one.bead.claim) for one in self._held if one.condition == "silent" and one.bead.claim)
        if now >= self._roll_call_due or any(
            (last_seen(ctx, claim.holder) or 0) > one.last_seen for one, claim in silent
        ):
            self._held = list(holdings(ctx).values())
            ends = (min(one.last_seen + ACTIVE_FOR, one.lease_end) for one in self._held if one.condition != "silent")
            self._roll_call_due = min([now + _ROLL_CALL, *ends])
        return self._held


def hide_from_closes(ctx: Context, path: str) -> Literal["outside", "ignored", "exposed"]:
    """Have git ignore a page in this clone, with its drafts and its news, so that it is no change to the code.

    It stays `exposed` if git tracks it, or cannot be told.
    """
    path, ours = os.path.realpath(path), enclosing_checkout(ctx.workspace.work_root)
    roots = worktree_roots(ours) if ours else [ctx.workspace.work_root]
    if not any(Path(path).is_relative_to(os.path.realpath(root)) for root in roots):
        return "outside"
    if not (checkout := enclosing_checkout(os.path.dirname(path))):
        return "outside" if Path(path).is_relative_to(os.path.realpath(ctx.workspace.beads_dir)) else "exposed"
    git = Git(checkout.root, ctx.env)
    name = git.relative(path)
    pattern = "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?")
    with contextlib.suppress(OSError, GitError):  # as in a sandbox that guards git's directory
        if not git.names("ls-files", "-z", "--", name):
            for ending in ("", ".*.tmp", ".news.js"):
                exclude_locally(checkout, pattern + ending)
            return "ignored"
    return "exposed"
