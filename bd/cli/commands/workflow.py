from __future__ import annotations

from bd.api import project
from bd.api.project import Mode
from bd.cli.app import App
from bd.cli.declaring import argument, declare
from bd.views.loop import mode_lines, modes_lines


@declare(argument("name", metavar="[MODE]", required=False))
def command(app: App, name: str | None) -> list[Mode] | Mode:
    """List the modes of work, or print the guide to one."""
    if name is None:
        app.show(modes_lines(modes := project.list_modes(app.optional_ctx)))
        return modes
    app.show(mode_lines(mode := project.mode(app.optional_ctx, name)))
    return mode
