from __future__ import annotations

from typing import TypedDict

from bd.api import writing
from bd.cli.app import App
from bd.cli.commands.dep import Dependency, dependency_json
from bd.cli.declaring import declare, switch
from bd.text.display import one_line


class Orphans(TypedDict):
    orphans_found: int
    orphans: list[Dependency]
    fixed: int


@declare(switch("--fix", help="Remove them."), hidden=True)
def command(app: App, fix: bool) -> Orphans:
    """List dependencies on beads that do not exist."""
    edges = writing.dangling_edges(app.ctx, remove=fix)
    app.show(f"{'Removed' if fix else 'Found'} {len(edges):,} with no target{':' if edges else '.'}")
    app.show(one_line(f"{source} -> {target} ({kind})") for source, target, kind in edges)
    return {"orphans_found": len(edges), "orphans": [*map(dependency_json, edges)], "fixed": len(edges) if fix else 0}
