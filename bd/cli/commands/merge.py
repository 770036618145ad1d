from __future__ import annotations

from typing import TypedDict

from bd.api.exchange import merge_files
from bd.cli.app import App
from bd.cli.declaring import argument, declare, ignored


class Merged(TypedDict):
    path: str


@declare(argument("output"), argument("base"), argument("ours"), argument("theirs"), *ignored("--debug"), hidden=True)
def command(app: App, output: str, base: str, ours: str, theirs: str) -> Merged:
    """Git's merge driver for issues.jsonl: `bd merge %A %O %A %B`."""
    merge_files(output, base, ours, theirs)
    return {"path": output}
