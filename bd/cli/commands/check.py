from __future__ import annotations

from typing import TypedDict

from bd.api.duties import Duty, check
from bd.cli.app import App
from bd.cli.declaring import declare
from bd.errors import Refused


class Duties(TypedDict):
    duties: list[Duty]


@declare()
def command(app: App) -> Duties:
    """Say what must be done before you stop; exit 1 until then."""
    if duties := check(app.ctx):
        message = "\n  ".join(["not ready to stop", *map(str, duties)])
        raise Refused(message, code="unfinished", hint="Run those commands, then `bd check` again.", duties=duties)
    app.confirm("✓ Nothing is left to do before you stop.")
    return {"duties": []}
