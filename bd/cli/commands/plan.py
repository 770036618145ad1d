from __future__ import annotations

from typing import TYPE_CHECKING

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import argument, declare, option, switch
from bd.cli.input import read_source
from bd.cli.listing import rows
from bd.text import limits
from bd.text.display import counted
from bd.text.files import decode
from bd.views.words import row

if TYPE_CHECKING:
    from bd.model.shapes import Row

_SHOWN = 200


@declare(
    argument("file"),
    option("--parent", metavar="ID", help="Put the plan's top beads under this one.", names_beads=True),
    switch("--dry-run", help="Check everything, and create nothing."),
)
def command(app: App, file: str, parent: str | None, dry_run: bool) -> list[Row]:
    """Create a graph of beads from YAML, JSON or Markdown."""
    return create_from_file(app, file, parent=parent, dry_run=dry_run)


def create_from_file(app: App, file: str, *, parent: str | None = None, dry_run: bool = False) -> list[Row]:
    """Also serves `bd create --file`."""
    ctx, (data, source) = app.ctx, read_source(file, limits.YAML_BYTES, as_text=True)
    beads = writing.plan(ctx, decode(data, source), source, parent=parent, dry_run=dry_run)
    app.confirm(f"{'Would create' if dry_run else '✓ Created'} {counted(len(beads), 'bead')} from {source}:")
    # A dry run's ids are never issued, so its rows leave them out.
    app.confirm(f"  {row(bead).partition(' ')[2] if dry_run else row(bead)}" for bead in beads[:_SHOWN])
    if len(beads) > _SHOWN:
        app.confirm(f"  and {len(beads) - _SHOWN:,} more; --json lists them all")
    return rows(app, beads)
