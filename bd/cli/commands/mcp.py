from __future__ import annotations

import sys
from functools import partial

from bd.api.opening import open_tracker
from bd.cli.app import App
from bd.cli.declaring import declare


@declare(no_schema="it speaks the Model Context Protocol, which lists its tools")
def command(app: App) -> None:
    """Serve the loop as MCP tools, on standard input and output.

    `bd setup HOST --mcp` has a host start it. With --readonly it offers only the tools that read.
    """
    from bd.hosts.mcp.calling import offered
    from bd.hosts.mcp.stdio import serve

    tools = offered(partial(open_tracker, **app.opening), readonly=app.opening["readonly"])
    serve(tools, sys.stdin.buffer if sys.stdin else (), sys.stdout)
