"""Every part of the page at once, for a file that has no server behind it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bd.api import dossier, outlines, overview, surveying
from bd.api.opening import Context
from bd.model.delivery import has_code
from bd.text.jsonl import Json
from bd.views.page import graphs
from bd.views.page.parts import Parts
from bd.views.page.sheet import sheet
from bd.views.page.trends import trends

if TYPE_CHECKING:
    from bd.model.arguments import Filters
    from bd.model.bead import Bead
    from bd.views.drawing import Graph

_HISTORIES = 500
_DIFFS = 20


def board_snapshot(ctx: Context, filters: Filters) -> Json:
    parts, beads = Parts(ctx, filters), surveying.every_bead(ctx, **filters)
    return _contents(ctx, parts, beads, _outline_drawings(ctx, filters)) | {
        "columns": overview.column_ids(ctx, **filters),
        "holdups": parts.holdups(),
        "agents": parts.agents(),
        "trends": trends(beads, ctx.now()),
    }


def graph_snapshot(ctx: Context, graph: Graph | None) -> Json:
    """Of one graph, or else of all unfinished work."""
    drawings = [graphs.drawing(graph)] if graph else _outline_drawings(ctx, {})
    beads = [*graph.beads.values()] if graph else [bead for bead in surveying.every_bead(ctx) if not bead.verdict]
    found = _contents(ctx, Parts(ctx, {}), beads, drawings, most_diffs=0)
    found["frame"] |= {"needs": [], "needCount": 0}
    return found


def _outline_drawings(ctx: Context, filters: Filters) -> list[Json]:
    every = outlines.outlines(ctx, **filters)
    return [
        graphs.outline_drawing(outline, *parts) | {"members": outline.members}
        for outline, parts in zip(every, outlines.drawn(ctx, every), strict=True)
    ]


def _contents(
    ctx: Context, parts: Parts, beads: Sequence[Bead], drawings: list[Json], most_diffs: int = _DIFFS
) -> Json:
    """Histories and diffs cost most, so only the beads that were changed last have them."""
    latest = sorted(beads, key=lambda bead: -(bead.instant("updated_at") or 0))
    found = dossier.dossiers(ctx, beads, in_depth={bead.id for bead in latest[:_HISTORIES]})
    awaited = {one.card.bead.id for one in found if one.awaited}
    with_diff = sorted(filter(has_code, latest), key=lambda bead: bead.id not in awaited)[:most_diffs]
    return {
        "frame": parts.frame() | {"writable": False},
        "beads": [*map(sheet, found)],
        "changes": {bead.id: parts.change(bead.id) for bead in with_diff},
        "drawings": drawings,
    }
