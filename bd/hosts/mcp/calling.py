"""A tool as a client sees it: its listing, and the text of a call's result."""

import inspect
import json
import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any

from pydantic import Field, ValidationError, create_model

from bd.api import opening, sessions
from bd.api.opening import Context
from bd.errors import BdError, InvalidInput, NoWorkspace
from bd.hosts.mcp import tools
from bd.text.jsonl import Json

INSTRUCTIONS = (
    "bd tracks this project's work as beads. Call `prime` first. The loop is `route` (with start) or `start`, then"
    " `step`, `note`, `verify` and `close`, `land` for a bead with a worktree, and `check` before you stop. Where a"
    " result names a command such as `bd note ID`, call the tool of that name; other commands need a shell."
)
# A server stays where it was started, while its agent may move to a worktree, whose files the gates must see.
_DIRECTORY = inspect.Parameter(
    "directory",
    inspect.Parameter.KEYWORD_ONLY,
    default=".",
    annotation=Annotated[str, Field(description="Your working directory, if in another worktree or project.")],
)


class Tool:
    """`open_tracker` is given a directory. A tracker belongs to one thread, so each call opens its own."""

    def __init__(self, function: Callable[..., Mapping[str, Any] | str], open_tracker: Callable[[str], Context]):
        self.name = function.__name__
        self.description = " ".join((function.__doc__ or "").split())
        # Codex cancels a write unless it is marked as confined. bd reaches only the project's own remote.
        self.annotations = {"readOnlyHint": function in tools.READING, "destructiveHint": False, "openWorldHint": False}
        self.parameters = [*list(inspect.signature(function).parameters.values())[1:], _DIRECTORY]
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default) for one in self.parameters
        }
        self._arguments = create_model(self.name, **fields)
        self._function = function
        self._open_tracker = open_tracker

    def listing(self) -> Json:
        schema = self._arguments.model_json_schema()
        for described in (schema, *schema["properties"].values()):
            del described["title"]  # it only repeats the name
        return {
            "name": self.name,
            "description": self.description,
            "inputSchema": schema,
            "annotations": self.annotations,
        }

    def call(self, given: object, session: str = "") -> str:
        """`session` is the host's id for it, if the call names one. Any failure that is not our bug is a `BdError`."""
        try:
            arguments = dict(self._arguments.model_validate(given))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, one['loc'])) or 'arguments'}: {one['msg']}" for one in error.errors())
            raise InvalidInput("; ".join(faults), hint="Correct that and call again.") from None
        try:
            with self._open_tracker(_reachable(arguments.pop("directory"))) as ctx:
                if session or not ctx.agent.session:
                    sessions.join(ctx, session, is_called_by_host=True)
                result = self._function(ctx, **arguments)
                # After the tool, so that a call which fails does not use up the one notice of a lost claim.
                news = [*opening.warnings(ctx), *opening.attend(ctx)]
        except OSError as error:
            raise BdError(str(error), hint="Check the path, its permissions and the free disk space.") from None
        if isinstance(result, str):
            return result
        news = [*result.get("notices", ()), *news]
        text = json.dumps({**result, "notices": news} if news else result, ensure_ascii=False, separators=(",", ":"))
        return text.encode(errors="backslashreplace").decode()


def offered(open_tracker: Callable[[str], Context], *, readonly: bool) -> list[Tool]:
    functions: tuple[Callable[..., Any], ...] = tools.READING if readonly else (*tools.READING, *tools.WRITING)
    return [Tool(function, open_tracker) for function in functions]


def refusal_text(error: BdError) -> str:
    return f"{error.message}\n{error.hint}".strip()


def _reachable(directory: str) -> str:
    """Landing a bead removes its worktree, which may be where the server was started."""
    directory = os.path.expanduser(directory)
    try:
        os.path.abspath(directory)
    except FileNotFoundError:
        raise NoWorkspace("the server's own folder is gone", "Give `directory` as an absolute path.") from None
    return directory
