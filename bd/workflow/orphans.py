"""Finds work that was committed and never closed."""

from __future__ import annotations

import re
from typing import NamedTuple, Unpack

from bd.model.arguments import Filters
from bd.model.bead import Bead
from bd.tracker.context import Context


class Orphan(NamedTuple):
    """`commit` is the short hash of the latest commit that names it."""

    bead: Bead
    commit: str
    subject: str


def orphans(ctx: Context, **filters: Unpack[Filters]) -> list[Orphan]:
    """Open beads whose id stands in round brackets in a commit's subject, on any ref. That is upstream's convention."""
    selection = ctx.select(**filters).in_statuses(["open", "in_progress"])
    if not (ctx.workspace.checkout and (ids := selection.ids())):
        return []
    log = ctx.git.output("log", "--exclude=refs/stash", "--all", "--no-show-signature", "-z", "--format=%h %s")
    latest: dict[str, tuple[str, str]] = {}
    for entry in log.decode(errors="replace").split("\0"):
        commit, _, subject = entry.partition(" ")
        for bead_id in re.findall(r"\(([^()\s]+)\)", subject):
            latest.setdefault(bead_id, (commit, subject))
    return [Orphan(bead, *latest[bead.id]) for bead in ctx.beads.load(one for one in ids if one in latest)]
