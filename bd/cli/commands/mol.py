from __future__ import annotations

from typing import Any, NotRequired, TypedDict

from bd.api import molecules
from bd.cli.app import App
from bd.cli.declaring import Group, argument, bead_argument, option, switch
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.text.display import counted
from bd.views.words import row

command = Group("Make beads from a formula, and follow them.")

_POURING = (
    argument("name"),
    option("--var", "pairs", repeat="list", metavar="NAME=VALUE", help="A value for one of its variables."),
    option("--assignee", default="", help="Assign the root bead."),
    switch("--dry-run", help="Check everything, and create nothing."),
)
_STEP_STATUSES = {"completed": "done", "active": "current", "ready": "ready", "blocked": "pending"}


class Poured(TypedDict):
    new_epic_id: str
    created: int
    id_mapping: dict[str, str]
    phase: str
    attached: NotRequired[int]
    dry_run: NotRequired[bool]


class MoleculeProgress(TypedDict):
    molecule_id: str
    molecule_title: str
    total: int
    completed: int
    in_progress: int
    percent: float
    current_step_id: str


class MoleculeStep(TypedDict):
    issue: Bead
    status: str
    is_current: bool


class MoleculeSteps(TypedDict):
    molecule_id: str
    molecule_title: str
    next_step: NotRequired[Bead]
    steps: list[MoleculeStep]
    completed: int
    total: int


@command.add("pour", *_POURING)
def pour(app: App, /, **given: Any) -> Poured:
    """Create a root bead, and under it one for each step of the formula."""
    return {**_poured(app, ephemeral=False, **given), "attached": 0}


@command.add("wisp", *_POURING, switch("--root-only", help="Leave the steps out."))
def wisp(app: App, /, **given: Any) -> Poured:
    """Pour a formula as ephemeral beads."""
    return _poured(app, ephemeral=True, **given)


def _poured(app: App, name: str, pairs: tuple[str, ...] | None, ephemeral: bool, dry_run: bool, **how: Any) -> Poured:
    if bare := [pair for pair in pairs or () if "=" not in pair]:
        raise InvalidInput(f"--var {bare[0][:60]!r} gives no value", code="usage", hint="Write --var NAME=VALUE.")
    values = dict(pair.split("=", 1) for pair in pairs or ())
    beads = molecules.pour(app.ctx, name, values, ephemeral=ephemeral, dry_run=dry_run, **how)
    app.confirm(f"{'Would create' if dry_run else '✓ Created'} {counted(len(beads), 'bead')} from {name}:")
    app.confirm(f"  {row(bead).partition(' ')[2] if dry_run else row(bead)}" for bead in beads.values())
    ids = {key: bead.id for key, bead in beads.items()}
    phase = "vapor" if ephemeral else "liquid"
    poured = Poured(new_epic_id=next(iter(ids.values())), created=len(ids), id_mapping=ids, phase=phase)
    return {**poured, "dry_run": True} if dry_run else poured


@command.add("progress", bead_argument())
def progress(app: App, bead_id: str) -> MoleculeProgress:
    """Count the steps that are done."""
    parts = molecules.parts(app.ctx, bead_id)
    done, active = parts.in_state("completed"), parts.in_state("active")
    app.show(f"{row(parts.parent)}  ({len(done):,} of {counted(len(parts.children), 'step')} done)")
    return MoleculeProgress(
        molecule_id=parts.parent.id,
        molecule_title=parts.parent.title,
        total=len(parts.children),
        completed=len(done),
        in_progress=len(active),
        percent=parts.percent,
        current_step_id=active[0].id if active else "",
    )


@command.add("current", bead_argument())
def current(app: App, bead_id: str) -> list[MoleculeSteps]:
    """List the steps in order, and name the next."""
    parts = molecules.parts(app.ctx, bead_id)
    steps = [
        MoleculeStep(issue=bead, status=_STEP_STATUSES[parts.state(bead)], is_current=parts.state(bead) == "active")
        for bead in parts.children
    ]
    app.show([row(parts.parent), *(f"  {step['status']:<8}{row(step['issue'])}" for step in steps)])
    shown = MoleculeSteps(
        molecule_id=parts.parent.id,
        molecule_title=parts.parent.title,
        steps=steps,
        completed=len(parts.in_state("completed")),
        total=len(steps),
    )
    if parts.next:
        shown["next_step"] = parts.next
        app.show(f"Next: bd start {parts.next.id}")
    return [shown]
