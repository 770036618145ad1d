from __future__ import annotations

from time import monotonic
from typing import Literal, TypedDict

from bd.api import finding
from bd.cli.app import App
from bd.cli.declaring import declare


class Pinged(TypedDict):
    """Milliseconds to find the tracker, to bring its index up to date, and to count its beads."""

    status: Literal["ok"]
    resolve_ms: int
    store_ms: int
    query_ms: int
    total_ms: int


@declare()
def command(app: App) -> Pinged:
    """Succeed if the tracker can be read."""
    started = monotonic()
    ctx, found = app.open_tracker(), monotonic()
    app.tell_news(ctx)
    opened = monotonic()
    finding.count(ctx)
    spans = (found - started, opened - found, monotonic() - opened)
    resolve, store, query = (round(1000 * span) for span in spans)
    app.show(f"✓ The tracker answered in {(total := resolve + store + query)} ms")
    return {"status": "ok", "resolve_ms": resolve, "store_ms": store, "query_ms": query, "total_ms": total}
