"""What a page says of the tracker as a whole: its heading, its agents, and the beads behind its plots."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple, Unpack

from bd.agents import roster
from bd.agents.roster import Profile
from bd.api import opening
from bd.api.attention import Need, needs
from bd.api.holding import Holding, holdings
from bd.model.bead import Bead
from bd.model.facts import KINDS, GateRun, recorded
from bd.store import sieves
from bd.text.times import DAY, parse_time
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.model.arguments import Filters

_LATELY = 30 * DAY
_EVERYDAY_TYPES = ("task", "bug", "feature", "epic", "chore", "spike", "decision")


class Heading(NamedTuple):
    """`chosen` of the `total` beads pass the filters. `types` are those to offer for a new bead."""

    project: str
    actor: str
    is_writable: bool
    now: int
    total: int
    chosen: int
    types: list[str]
    warnings: list[str]
    needs: list[Need]


class Worker(NamedTuple):
    """The counts are of the last 30 days. A close is credited to the bead's assignee."""

    profile: Profile
    holds: list[Holding]
    closed: int
    runs: int
    passed: int


def heading(ctx: Context, **filters: Unpack[Filters]) -> Heading:
    total, chosen = (selection.not_templates().count() for selection in (ctx.select(), ctx.select(**filters)))
    types = list(dict.fromkeys([*_EVERYDAY_TYPES, *ctx.config.words("types.custom")]))
    warnings = [warning for warning in opening.warnings(ctx) if not warning.startswith("held aside")]  # it is a need
    return Heading(
        ctx.prefix, ctx.actor, not ctx.readonly, ctx.now(), total, chosen, types, warnings, needs(ctx, **filters)
    )


def workers(ctx: Context) -> list[Worker]:
    """Of the whole tracker, since a filter does not change what an agent holds or has done."""
    since = ctx.now() - _LATELY
    closed = Counter(bead.assignee for bead in ctx.select().closed().since("closed", since).beads() if bead.assignee)
    gated = sieves.with_detail(ctx.select(), "kind", KINDS[GateRun]).beads()
    runs = [run for bead in gated for run in recorded(bead, GateRun) if not run.reused and parse_time(run.at) > since]
    ran, passed = Counter(run.actor for run in runs), Counter(run.actor for run in runs if run.status == "pass")
    known = roster.everyone(ctx)
    held = holdings(ctx, known)
    profiles = {name: Profile(name) for name in (*closed, *ran)} | {one.name: one for one in known}
    return [
        Worker(profile, [held[bead.id] for bead in profile.held], closed[name], ran[name], passed[name])
        for name, profile in sorted(profiles.items())
    ]


def every_bead(ctx: Context, **filters: Unpack[Filters]) -> list[Bead]:
    """Closed ones included, the most urgent first."""
    return ctx.select(**filters).not_templates().beads()
