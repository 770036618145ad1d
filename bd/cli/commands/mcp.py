from __future__ import annotations

from functools import partial

from bd.api.opening import open_tracker
from bd.cli.app import App
from bd.cli.declaring import declare
from bd.errors import BdError


@declare(no_schema="it speaks the Model Context Protocol, which lists its tools")
def command(app: App) -> None:
    """Serve the loop as MCP tools, on standard input and output.

    It needs the `mcp` extra. With --readonly it offers only the tools that read.
    """
    try:
        from bd.hosts.mcp.server import build_server
    except ImportError as error:
        if (error.name or "").partition(".")[0] != "mcp":
            raise
        raise BdError(
            "the MCP server needs version 2 of the `mcp` package, which is not installed",
            code="missing_extra",
            hint="Add it where bd is installed: pip install 'mcp>=2,<3', or pipx inject bd-workflow 'mcp>=2,<3'.",
        ) from None
    build_server(partial(open_tracker, **app.opening), readonly=app.opening["readonly"]).run()
