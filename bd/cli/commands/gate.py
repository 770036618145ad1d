from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TypedDict

from bd.api import waiting
from bd.cli.app import App
from bd.cli.declaring import Group, argument, bead_argument, option, switch
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.model.wait import Outcome
from bd.text.display import counted
from bd.views.waits import finding_line, wait_line
from bd.views.words import row, titled

command = Group(
    "Make a bead wait for a merge, a CI run or a time.\n\nFor the commands that prove work done, see `bd gates`."
)


class GateFinding(TypedDict):
    id: str
    outcome: Outcome
    detail: str


class GatesChecked(TypedDict):
    checked: int
    resolved: int
    escalated: int
    errors: int
    dry_run: bool
    gates: list[GateFinding]
    unblocked: list[str]


@command.add(
    "create",
    option("--blocks", required=True, repeat="refuse", metavar="ID", help="The bead that waits.", names_beads=True),
    option("-t", "--type", "kind", default="human", help="gh:pr, gh:run, timer, or human (the default)."),
    option("--await-id", default="", metavar="NUMBER", help="The pull request or run. Its address works too."),
    option("--timeout", default="", metavar="SPAN", help="As in 30m or 2h: a timer's length, or when to give up."),
    option("-r", "--reason", default="", help="Why it waits."),
)
def create(app: App, blocks: str, kind: str, await_id: str, timeout: str, reason: str) -> Bead:
    """Keep a bead out of `bd ready` until something has happened."""
    wait = waiting.create(app.ctx, blocks, kind, await_id=await_id, timeout=timeout, reason=reason)
    ending = f"`bd gate resolve {wait.bead.id}` ends it." if wait.kind == "human" else "`bd gate check` ends it then."
    app.confirm([f"✓ Created gate {wait_line(wait, app.ctx.now())}", f"  {ending}"])
    return wait.bead


@command.add(
    "list",
    switch("-a", "--all", "closed", help="Include the resolved ones."),
    option("-n", "--limit", type=int, default=0, within=(0, None), help="At most this many."),
)
def list_gates(app: App, closed: bool, limit: int) -> list[Bead]:
    """List the open gates, and what each holds back."""
    waits = waiting.listed(app.ctx, closed=closed, limit=limit)
    app.show([wait_line(wait, app.ctx.now()) for wait in waits] or "No gate is open.")
    return [wait.bead for wait in waits]


@command.add("show", bead_argument(), hidden=True)
def show(app: App, bead_id: str) -> Bead:
    """Show one gate."""
    app.show(wait_line(wait := waiting.show(app.ctx, bead_id), app.ctx.now()))
    return wait.bead


@command.add("resolve", bead_argument(), option("-r", "--reason", default="", help="Why the wait is over."))
def resolve(app: App, bead_id: str, reason: str) -> Bead:
    """End a wait by hand."""
    resolved = waiting.resolve(app.ctx, bead_id, reason)
    app.confirm([titled("Resolved", resolved.gate), *_freed(resolved.unblocked)])
    return resolved.gate


@command.add("add-waiter", bead_argument(), argument("name"), hidden=True)
def add_waiter(app: App, bead_id: str, name: str) -> Bead:
    """Add a name to the gate's `waiters`, for an orchestrator to read."""
    gate = waiting.add_waiter(app.ctx, bead_id, name)
    app.confirm(titled("Added a waiter to", gate))
    return gate


@command.add(
    "check",
    option("-t", "--type", "kind", default="all", help="Only timer, gh, gh:pr or gh:run."),
    switch("--dry-run", help="Look, and close nothing."),
    switch("-e", "--escalate", help="Ask a person about each wait that will not end by itself."),
    option("-l", "--limit", type=int, default=0, within=(0, None), help="At most this many."),
)
def check(app: App, kind: str, dry_run: bool, escalate: bool, limit: int) -> GatesChecked:
    """Resolve the gates whose wait is over. It asks GitHub through `gh`.

    It exits 1 if a gate could not be looked up, after it has dealt with the others.
    """
    checked = waiting.check(app.ctx, kind, limit=limit, dry_run=dry_run, escalate=escalate)
    lines = [finding_line(found, dry_run=dry_run) for found in checked.findings]
    app.show([*lines, *_freed(checked.unblocked)] or "No gate waits for a time or for GitHub.")
    counts = Counter(found.outcome for found in checked.findings)
    if failures := [found.detail for found in checked.findings if found.outcome == "error"]:
        app.fail(InvalidInput(f"{counted(len(failures), 'gate')} could not be checked: {failures[0]}"), as_json=False)
    return {
        "checked": len(checked.findings),
        "resolved": counts["resolved"],
        "escalated": counts["escalated"],
        "errors": counts["error"],
        "dry_run": dry_run,
        "gates": [{"id": one.wait.bead.id, "outcome": one.outcome, "detail": one.detail} for one in checked.findings],
        "unblocked": [bead.id for bead in checked.unblocked],
    }


def _freed(beads: Sequence[Bead]) -> list[str]:
    return [f"  now ready: {row(bead)}" for bead in beads]
