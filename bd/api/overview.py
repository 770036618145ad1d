"""Many beads at once: the board, the graph, the tracker in figures, and why work is ready or blocked."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict, Unpack

from bd.api import finding, reading
from bd.model import graph
from bd.model.bead import Bead, Page
from bd.model.vocabulary import NOT_WORK_TYPES, WAITING_EDGES
from bd.store import edges
from bd.store.selection import Selection
from bd.text.times import DAY, HOUR
from bd.tracker.context import Context
from bd.tracker.links import cycles as cycles
from bd.tracker.trees import Branch as Branch
from bd.tracker.trees import EpicStatus as EpicStatus
from bd.tracker.trees import dependency_tree as dependency_tree
from bd.tracker.trees import epic_statuses as epic_statuses

if TYPE_CHECKING:
    from bd.api.holding import Holding
    from bd.model.arguments import Filters
    from bd.workflow.standing import Standing

_NAMED_HOLDUPS = 5


class Card(NamedTuple):
    """`standing` is there for work in progress, and `holding` while it is claimed."""

    bead: Bead
    standing: Standing | None
    holding: Holding | None
    blockers: list[Bead]

    @property
    def lease_end(self) -> int | None:
        return self.holding.lease_end if self.holding else None

    @property
    def blocked_by(self) -> list[str]:
        return [blocker.id for blocker in self.blockers]


class Column(NamedTuple):
    name: str
    total: int
    cards: list[Card]


class Board(NamedTuple):
    """`others` counts the unfinished beads that belong in no column, such as deferred ones."""

    columns: list[Column]
    others: int
    now: int


class Holdup(NamedTuple):
    """`waiting` counts the beads that it blocks, directly or through others."""

    bead: Bead
    waiting: int


class Web(NamedTuple):
    """Beads to draw. `held` leads from each to those that it blocks directly, the most urgent first.

    `progress` has, for each parent, its closed children and all of them, counting those that are left out.
    """

    beads: list[Bead]
    held: dict[str, list[str]]
    progress: dict[str, tuple[int, int]]


class Summary(TypedDict):
    """Upstream's figures. `ready_issues` and `blocked_issues` are the lengths of those two lists."""

    total_issues: int
    open_issues: int
    in_progress_issues: int
    closed_issues: int
    blocked_issues: int
    deferred_issues: int
    ready_issues: int
    pinned_issues: int
    epics_eligible_for_closure: int
    average_lead_time_hours: float


class Activity(NamedTuple):
    created: int
    closed: int


class Status(NamedTuple):
    summary: Summary
    holdups: list[Holdup]
    critical_path: list[str]
    last_day: Activity | None


class Explanation(NamedTuple):
    """`resolved` has the blockers that each ready bead no longer waits for."""

    ready: Page
    blocked: Page
    resolved: dict[str, list[str]]
    blockers: dict[str, list[Bead]]
    cycles: list[list[str]]


def _work(ctx: Context, filters: Filters) -> Selection:
    return ctx.select(**filters).not_templates().not_of_types(NOT_WORK_TYPES)


def _statuses_in_progress(ctx: Context) -> list[str]:
    return ["in_progress", "hooked", *(name for name, kind in ctx.config.custom_statuses.items() if kind == "wip")]


def _columns(ctx: Context, filters: Filters) -> dict[str, Selection]:
    """No bead is in two: one that is being worked on stays so even when blocked."""
    wip = _statuses_in_progress(ctx)
    return {
        "ready": ctx.select(**filters).only_ready(),
        "in_progress": _work(ctx, filters).in_statuses(wip),
        "blocked": _work(ctx, filters).blocked(by_hand_too=True).not_in_statuses(wip),
        "done": _work(ctx, filters).closed(),
    }


def cards(ctx: Context, beads: Sequence[Bead]) -> list[Card]:
    blocked_by = ctx.beads.blockers_of(bead.id for bead in beads if bead.blocked)
    blockers = {bead.id: bead for bead in ctx.beads.load({name for names in blocked_by.values() for name in names})}
    wip, held = _statuses_in_progress(ctx), {}
    if any(bead.claim for bead in beads):
        from bd.api.holding import holdings

        held = holdings(ctx)
    return [
        Card(
            bead,
            reading.standing_of(ctx, bead) if bead.status in wip else None,
            held.get(bead.id),
            [blockers[name] for name in blocked_by.get(bead.id, ()) if name in blockers],
        )
        for bead in beads
    ]


def board(ctx: Context, *, limit: int = 0, **filters: Unpack[Filters]) -> Board:
    """Up to `limit` cards in each column."""
    columns = []
    for name, selection in _columns(ctx, filters).items():
        page = selection.page(limit=limit, sort="closed" if name == "done" else None)
        columns.append(Column(name, page.total, cards(ctx, page)))
    placed = sum(column.total for column in columns if column.name != "done")
    return Board(columns, max(_work(ctx, filters).unfinished().count() - placed, 0), ctx.now())


def _other_ids(ctx: Context, filters: Filters) -> list[str]:
    placed = {bead_id for name, one in _columns(ctx, filters).items() if name != "done" for bead_id in one.ids()}
    return [bead_id for bead_id in _work(ctx, filters).unfinished().ids() if bead_id not in placed]


def others(ctx: Context, *, limit: int = 0, **filters: Unpack[Filters]) -> Column:
    """The unfinished work that is in no column."""
    ids = _other_ids(ctx, filters)
    return Column("other", len(ids), cards(ctx, ctx.beads.load(ids[: limit or None])))


def column_ids(ctx: Context, **filters: Unpack[Filters]) -> dict[str, list[str]]:
    """Every bead of each column, in order, and the `other` ones."""
    found = {name: one.ids(sort="closed" if name == "done" else None) for name, one in _columns(ctx, filters).items()}
    return found | {"other": _other_ids(ctx, filters)}


def web_of(ctx: Context, beads: list[Bead], held: dict[str, list[str]] | None = None) -> Web:
    progress = edges.child_counts(ctx.replica, (bead.id for bead in beads))
    return Web(beads, graph.links(edges.holding_back(ctx.replica)) if held is None else held, progress)


def web_around(ctx: Context, bead_id: str) -> Web:
    """Everything that is joined to the bead by edges of any type, closed or not."""
    found = {ctx.beads.resolve(bead_id)}
    frontier = set(found)
    while frontier := edges.neighbours(ctx.replica, frontier) - found:
        found |= frontier
    return web_of(ctx, ctx.beads.load(found))


def unfinished_web(ctx: Context) -> Web:
    return web_of(ctx, ctx.select().unfinished().not_templates().beads())


def holdups(ctx: Context, **filters: Unpack[Filters]) -> list[Holdup]:
    """Of the beads that pass the filters, those that most work waits for, whether or not that passes them."""
    among = set(ctx.select(**filters).unfinished().ids())
    return _worst_holdups(ctx, graph.links(edges.holding_back(ctx.replica)), among)


def _worst_holdups(ctx: Context, held: graph.Links, among: Container[str] | None) -> list[Holdup]:
    """Only beads that are not blocked themselves, since only those can be worked on."""
    blocked = {bead for beads in held.values() for bead in beads}
    counts = graph.reach(held)
    free = [bead for bead in held if bead not in blocked and (among is None or bead in among)]
    worst = sorted(free, key=lambda bead: -counts[bead])[:_NAMED_HOLDUPS]
    return [Holdup(bead, counts[bead.id]) for bead in ctx.beads.load(worst)]


def status(ctx: Context, *, assignee: str | None = None, activity: bool = True) -> Status:
    """With an `assignee`, the figures and the holdups are of that person's beads."""

    def theirs() -> Selection:
        return ctx.select(assignee=assignee)

    by_status, among = dict(theirs().count_by("status")), None if assignee is None else set(theirs().ids())
    finished = [one for one in epic_statuses(ctx) if one.eligible and (among is None or one.epic.id in among)]
    summary: Summary = {
        "total_issues": sum(by_status.values()),
        "open_issues": by_status.get("open", 0),
        "in_progress_issues": by_status.get("in_progress", 0),
        "closed_issues": by_status.get("closed", 0),
        "blocked_issues": theirs().blocked().count(),
        "deferred_issues": by_status.get("deferred", 0),
        "ready_issues": theirs().only_ready().count(),
        "pinned_issues": ctx.select(assignee=assignee, pinned=True).count(),
        "epics_eligible_for_closure": len(finished),
        "average_lead_time_hours": round(theirs().mean_lead_time() / HOUR, 2),
    }
    since, last_day = ctx.now() - DAY, None
    if activity:
        last_day = Activity(theirs().since("created", since).count(), theirs().since("closed", since).count())
    held = graph.links(edges.holding_back(ctx.replica))
    return Status(summary, _worst_holdups(ctx, held, among), graph.longest_path(list(held), held), last_day)


def explain(ctx: Context, ready: Page, *, limit: int = 0, **filters: Unpack[Filters]) -> Explanation:
    """Why each of `ready` is so, and what the blocked beads that pass the same filters wait for."""
    blocked, resolved = finding.blocked(ctx, limit=limit, **filters), {}
    for bead in ready:
        targets = ctx.beads.load(edge["depends_on_id"] for edge in bead.edges if edge["type"] in WAITING_EDGES)
        resolved[bead.id] = [other.id for other in targets]
    blockers = {bead_id: ctx.beads.load(ids) for bead_id, ids in reading.blockers_of(ctx, blocked).items()}
    return Explanation(ready, blocked, resolved, blockers, cycles(ctx))


def loops(ctx: Context) -> list[list[Bead]]:
    return [ctx.beads.load(loop) for loop in cycles(ctx)]
