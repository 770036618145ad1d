"""Serves the tools through the official SDK."""

import inspect
import json
import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from bd.api import opening
from bd.api.opening import Context
from bd.errors import BdError, NoWorkspace
from bd.hosts.mcp import tools
from bd.version import __version__

_INSTRUCTIONS = (
    "bd tracks this project's work as beads. Call `prime` first. The loop is `route` (with start) or `start`, then"
    " `step`, `note`, `verify` and `close`, `land` for a bead with a worktree, and `check` before you stop. Where a"
    " result names a command such as `bd note ID`, call the tool of that name; other commands need a shell."
)
# A server stays where it was started, while its agent may move to a worktree, whose files the gates must see.
_DIRECTORY = inspect.Parameter(
    "directory",
    inspect.Parameter.KEYWORD_ONLY,
    default=".",
    annotation=Annotated[str, Field(description="Your working directory, if you are in another worktree or project.")],
)


def build_server(open_tracker: Callable[[str], Context], *, readonly: bool = False) -> MCPServer:
    """`open_tracker` is given a directory. A `readonly` server offers only the tools that read."""
    server = MCPServer("bd", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    offered: tuple[Callable[..., Any], ...] = tools.READING if readonly else (*tools.READING, *tools.WRITING)
    for tool in offered:
        server.add_tool(
            _served(tool, open_tracker),
            name=tool.__name__,
            description=" ".join((tool.__doc__ or "").split()),
            annotations=ToolAnnotations(read_only_hint=tool in tools.READING, destructive_hint=False),
            structured_output=False,  # a second copy of each result would cost the model as much again
        )
    return server


def _served(tool: Callable[..., Mapping[str, Any] | str], open_tracker: Callable[[str], Context]) -> Callable[..., str]:
    """The SDK runs each call on some worker thread, and a tracker belongs to one thread, so each call opens its own."""

    def call(directory: str = ".", **arguments: object) -> str:
        try:
            with open_tracker(_reachable(directory)) as ctx:
                result = tool(ctx, **arguments)
                # After the tool, so that a call which fails does not use up the one notice of a lost claim.
                news = [*opening.warnings(ctx), *opening.attend(ctx)]
        except BdError as error:  # of all exceptions, only a ToolError's text reaches the client
            raise ToolError(f"{error.message}\n{error.hint}".strip()) from None
        except OSError as error:
            raise ToolError(f"{error}\nCheck the path, its permissions and the free disk space.") from None
        if isinstance(result, str):
            return result
        news = [*result.get("notices", ()), *news]
        text = json.dumps({**result, "notices": news} if news else result, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace").decode()

    _, *parameters = inspect.signature(tool).parameters.values()
    call.__name__ = tool.__name__
    call.__signature__ = inspect.Signature([*parameters, _DIRECTORY], return_annotation=str)  # type: ignore[attr-defined]
    return call


def _reachable(directory: str) -> str:
    """Landing a bead removes its worktree, which may be where the server was started."""
    directory = os.path.expanduser(directory)
    try:
        os.path.abspath(directory)
    except FileNotFoundError:
        raise NoWorkspace("the server's own folder is gone", "Give `directory` as an absolute path.") from None
    return directory
