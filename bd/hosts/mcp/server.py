"""The tools as a server of the official SDK, for a program that wants another transport or tools of its own."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING

from bd.api.opening import Context
from bd.errors import BdError
from bd.hosts.mcp.calling import INSTRUCTIONS, Tool, offered, refusal_text
from bd.version import __version__

if TYPE_CHECKING:
    from mcp.server import MCPServer


def build_server(open_tracker: Callable[[str], Context], *, readonly: bool = False) -> MCPServer:
    """`open_tracker` is given a directory. A `readonly` server offers only the tools that read."""
    try:
        from mcp.server import MCPServer
        from mcp.types import ToolAnnotations
    except ImportError:
        hint = "Add it where bd is installed: pip install 'mcp>=2,<3'. `bd mcp` needs no such package."
        raise BdError("this needs version 2 of the `mcp` package", code="missing_extra", hint=hint) from None
    server = MCPServer("bd", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    for tool in offered(open_tracker, readonly=readonly):
        server.add_tool(
            _as_function(tool),
            name=tool.name,
            description=tool.description,
            annotations=ToolAnnotations.model_validate(tool.annotations),
            structured_output=False,  # a second copy of each result would cost the model as much again
        )
    return server


def _as_function(tool: Tool) -> Callable[..., str]:
    from mcp.server.mcpserver.exceptions import ToolError

    def call(**arguments: object) -> str:
        try:
            return tool.call(arguments)
        except BdError as error:  # of all exceptions, only a ToolError's text reaches the client
            raise ToolError(refusal_text(error)) from None

    call.__name__ = tool.name
    call.__signature__ = inspect.Signature(tool.parameters, return_annotation=str)  # type: ignore[attr-defined]
    return call
