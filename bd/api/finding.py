"""The lists that people ask for, and what each hides unless a filter names it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from bd.errors import InvalidInput
from bd.model import values
from bd.model.bead import Bead, Page
from bd.model.vocabulary import BLOCKING_EDGES, INFRASTRUCTURE_TYPES
from bd.text.times import DAY
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.model.arguments import Filters
    from bd.model.wait import Wait
    from bd.store.selection import Selection

# These can only match, or plainly ask for, beads that are closed.
_NAMING_CLOSED = ("ids", "closed_after", "closed_before")
_READY_ORDERS = ("priority", "hybrid", "oldest")


def listed(
    ctx: Context,
    *,
    include: Sequence[str] = (),
    limit: int = 0,
    sort: str | None = None,
    reverse: bool = False,
    **filters: Unpack[Filters],
) -> Page:
    """`include` lifts what is hidden by default: any of `closed`, `templates`, `gates` and `infra`."""
    selection = ctx.select(**filters)
    if "closed" not in include and not selection.names("status", *_NAMING_CLOSED):
        selection.unfinished()
        if not selection.names("pinned"):
            selection.not_pinned()
        set_aside = [status for status, kind in ctx.config.custom_statuses.items() if kind in ("done", "frozen")]
        selection.not_in_statuses(set_aside)
    if "templates" not in include and not selection.names("ids"):
        selection.not_templates()
    hidden = [*(() if "gates" in include else ("gate",)), *(() if "infra" in include else INFRASTRUCTURE_TYPES)]
    return selection.not_of_types(hidden).page(limit=limit, sort=sort, reverse=reverse)


def ready(
    ctx: Context,
    *,
    limit: int = 0,
    sort: str | None = None,
    include_deferred: bool = False,
    include_ephemeral: bool = False,
    **filters: Unpack[Filters],
) -> Page:
    """Open work that nothing blocks."""
    selection = ctx.select(**filters).only_ready(deferred=include_deferred, ephemeral=include_ephemeral)
    return selection.page(limit=limit, order=_ready_order(selection, sort))


def best_ready(
    ctx: Context,
    *,
    sort: str | None = None,
    include_deferred: bool = False,
    include_ephemeral: bool = False,
    **filters: Unpack[Filters],
) -> str | None:
    """The id of the bead to take when none was named. An epic gives way to its open children."""
    selection = ctx.select(**filters).only_ready(deferred=include_deferred, ephemeral=include_ephemeral)
    return next(iter(selection.without_open_parts().ids(limit=1, order=_ready_order(selection, sort))), None)


def _ready_order(selection: Selection, sort: str | None) -> str:
    if sort and sort not in _READY_ORDERS:
        raise InvalidInput(f"cannot sort by {sort!r}", hint="Sort by priority, hybrid or oldest.")
    return selection.order(sort or "priority")


def listed_ready(
    ctx: Context, *, limit: int = 0, sort: str | None = None, reverse: bool = False, **filters: Unpack[Filters]
) -> Page:
    """Ready work, in the orders that `listed` has."""
    return ctx.select(**filters).only_ready().page(limit=limit, sort=sort, reverse=reverse)


def blocked(ctx: Context, *, limit: int = 0, **filters: Unpack[Filters]) -> Page:
    return ctx.select(**filters).blocked().page(limit=limit)


def waits(ctx: Context, gates: Sequence[Bead] | None = None) -> list[Wait]:
    """What each gate holds back. By default, each open gate."""
    ctx.replica.refresh()
    if not (gates := ctx.beads.open_gates() if gates is None else gates):
        return []
    from bd.model.wait import Wait

    def held_by(gate: Bead) -> list[str]:
        links = ctx.beads.linked(gate.id, "up")
        return [bead.id for bead, kind in links if kind in BLOCKING_EDGES and bead.status != "closed"]

    return [Wait(gate, held_by(gate)) for gate in gates]


def stale(ctx: Context, *, days: int = 30, status: str | Sequence[str] | None = None, limit: int = 0) -> Page:
    """Beads that nobody has changed for `days`, the longest first."""
    if days < 1:
        raise InvalidInput(f"invalid number of days {days}", hint="Give 1 or more.")
    selection = ctx.select(status="open,in_progress" if status is None else status).not_ephemeral()
    if not {"all", "closed"} & _statuses(status):
        selection.unfinished()
    selection.unchanged_since(ctx.now() - min(days, 10**6) * DAY)
    return selection.page(limit=limit, order=selection.order("stalest"))


def _statuses(given: str | Sequence[str] | None) -> set[str]:
    return set(map(values.status_name, values.words(given or ())))


def search(
    ctx: Context,
    text: str,
    *,
    limit: int = 0,
    sort: str | None = None,
    reverse: bool = False,
    **filters: Unpack[Filters],
) -> Page:
    """Beads that have `text` anywhere, best match first. Closed ones need a filter that asks for them."""
    from bd.store import search as index

    selection = ctx.select(**filters)
    with_closed = selection.names(*_NAMING_CLOSED) or bool({"all", "closed"} & _statuses(filters.get("status")))
    return index.search(selection, text, only_active=not with_closed, limit=limit, sort=sort, reverse=reverse)


def related(ctx: Context, text: str, *, limit: int = 5, exclude: Sequence[str] = ()) -> list[Bead]:
    """Beads, open or closed, that are about the same thing as `text`."""
    from bd.store import search as index

    return index.related(ctx.beads, text, limit, exclude)


def query(
    ctx: Context,
    expression: str,
    *,
    include_closed: bool = False,
    limit: int = 0,
    sort: str | None = None,
    reverse: bool = False,
) -> Page:
    """Beads that match an expression such as `status=open AND priority<2`."""
    from bd.store.query import select_matching

    return select_matching(ctx.select(), expression, include_closed).page(limit=limit, sort=sort, reverse=reverse)


def restate(expression: str) -> str:
    """The expression as it is understood, with its grouping spelled out."""
    from bd.store import query as compiler

    return compiler.restate(expression)


def count(ctx: Context, **filters: Unpack[Filters]) -> int:
    """Closed beads count too."""
    return ctx.select(**filters).count()


def count_by(ctx: Context, grouping: str, **filters: Unpack[Filters]) -> list[tuple[str, int]]:
    """`grouping` is status, priority, type, assignee or label."""
    return ctx.select(**filters).count_by(grouping)


def labels_in_use(ctx: Context) -> list[tuple[str, int]]:
    return ctx.select().labelled().count_by("label")
