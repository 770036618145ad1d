"""Commands that old hooks and instructions still run, and that have nothing left to do."""

from typing import Literal, TypedDict

from bd.cli.app import App
from bd.cli.declaring import Command, argument


class NotNeeded(TypedDict):
    status: Literal["not_needed"]
    message: str


def nothing_to_do(summary: str, notice: str = "") -> Command:
    """It takes any arguments and opens no tracker, so that it cannot fail inside a git hook."""

    def run(app: App, words: tuple[str, ...]) -> NotNeeded:
        if notice and not app.switches.get("quiet"):
            app.notice(notice)
        return {"status": "not_needed", "message": notice or summary}

    anything = argument("words", many=True, metavar="[ANYTHING]...")
    return Command(run, [anything], help=summary, hidden=True, takes_anything=True)
