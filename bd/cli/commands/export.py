from __future__ import annotations

import sys
from typing import Any, TypedDict

from bd.api import exchange
from bd.cli.app import App
from bd.cli.declaring import commas, declare, ignored, option, switch
from bd.cli.options import filters, read_filters
from bd.text.display import counted, plain


class Exported(TypedDict):
    path: str
    exported: int


@declare(
    option("-o", "--output", metavar="PATH", help="Write to this file instead of standard output."),
    commas("--for", "programs", metavar="PROGRAM", help="Fit it to beads-0.49, beads-1.0 or br, which are strict."),
    switch("--all", "everything", help="Include templates, ephemeral beads, agents and memories."),
    switch("--include-infra", help="Include beads of type agent, role, rig and message."),
    switch("--include-memories", help="Include memories."),
    option("--format", hidden=True, choices=["jsonl"]),
    *filters(),
    *ignored("--force", "--no-memories"),
)
def command(
    app: App,
    /,
    output: str | None,
    programs: list[str] | None,
    everything: bool,
    include_infra: bool,
    include_memories: bool,
    format: str | None,
    **given: Any,
) -> Exported | None:
    """Write the beads as upstream's JSON Lines."""
    kinds = exchange.Export(include_infra, include_memories, everything, programs or ())
    if not output or output == "-":
        lines = exchange.export_lines(app.ctx, kinds, **read_filters(given))
        sys.stdout.writelines(map(plain, lines) if sys.stdout.isatty() else lines)
        return None
    count = exchange.export_to(app.ctx, output, kinds, **read_filters(given))
    app.confirm(f"✓ Exported {counted(count, 'record')} to {output}")
    return {"path": output, "exported": count}
