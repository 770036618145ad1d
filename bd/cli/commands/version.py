from __future__ import annotations

from typing import TypedDict

from bd.cli.app import App
from bd.cli.declaring import declare
from bd.version import __version__


class Version(TypedDict):
    version: str
    build: str


@declare()
def command(app: App) -> Version:
    """Print the version."""
    app.show(f"bd version {__version__} (bd-workflow)")
    return {"version": __version__, "build": "bd-workflow"}
