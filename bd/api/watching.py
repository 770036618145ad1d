"""For a view that stays open: telling when it is out of date, and keeping its file out of the agents' way."""

from __future__ import annotations

import os
import re
import time

from bd.api import finding
from bd.api.holding import holdings
from bd.git.layout import enclosing_checkout
from bd.git.repository import exclude_locally
from bd.git.run import Git
from bd.text.files import signature
from bd.text.times import MINUTE
from bd.tracker.context import Context

_SLOW_SECONDS = 0.7


class Pulse:
    """`read` gives another value whenever there is an event, and when something changes without one."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._news: object = None
        self._state: object = None
        self._looked = 0.0

    def read(self) -> object:
        ctx = self._ctx
        ctx.replica.refresh()
        news = ctx.replica.events_seen(), ctx.replica.held(), ctx.config.settings, signature(ctx.workspace.config_path)
        if news != self._news or time.monotonic() - self._looked > _SLOW_SECONDS:
            self._news, self._state, self._looked = news, self._without_events(), time.monotonic()
        return self._news, self._state

    def _without_events(self) -> object:
        """An agent falls silent, a deferral or a timer ends, or a commit moves a bead's code."""
        ctx = self._ctx
        agents = [(one.condition, one.last_seen // MINUTE, one.attempt) for one in holdings(ctx).values()]
        refs = os.path.join(ctx.workspace.checkout.common_dir, "refs") if ctx.workspace.checkout else os.devnull
        folders = (folder for kind in ("heads", "remotes") for folder, _, _ in os.walk(os.path.join(refs, kind)))
        overdue = [wait.has_run_out(ctx.now()) for wait in finding.waits(ctx)]
        return agents, overdue, ctx.select().only_ready().count(), [*map(signature, folders)]


def hide_from_closes(ctx: Context, path: str) -> bool:
    """Have git ignore a page in this clone, with its drafts, so that it is no change to the code.

    False if that cannot be done, as for a file that git tracks.
    """
    path = os.path.realpath(path)
    checkout = enclosing_checkout(os.path.dirname(path))
    ours = enclosing_checkout(ctx.workspace.work_root)
    if path.startswith(os.path.realpath(ctx.workspace.beads_dir) + os.sep) and not ours:
        return True
    if not (checkout and ours and checkout.common_dir == ours.common_dir):
        return bool(ours) or not path.startswith(os.path.realpath(ctx.workspace.work_root) + os.sep)
    git = Git(checkout.root, ctx.env)
    name = git.relative(path)
    if git.names("ls-files", "-z", "--", name):
        return False
    pattern = "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?")
    for ending in ("", ".*.tmp", ".news.js"):
        exclude_locally(checkout, pattern + ending)
    return True
