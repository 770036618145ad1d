"""Formulas, the beads that are poured from them, and how far the children of any parent have got."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any, NamedTuple

from bd.errors import BdError, Refused
from bd.model.bead import Bead
from bd.model.graph import links, tangles
from bd.model.vocabulary import WAITING_EDGES
from bd.tracker.context import Context
from bd.tracker.transaction import rehearsal, transaction


class ListedFormula(NamedTuple):
    name: str
    type: str
    description: str
    source: str
    steps: int
    vars: int


class Parts(NamedTuple):
    """A parent's children, each after those that it waits for. `blockers` has what holds each back, by its id."""

    parent: Bead
    children: list[Bead]
    blockers: dict[str, list[str]]

    def state(self, child: Bead) -> str:
        if child.status in ("closed", "in_progress"):
            return "completed" if child.status == "closed" else "active"
        return "ready" if child.status == "open" and not child.blocked else "blocked"

    def in_state(self, state: str) -> list[Bead]:
        return [child for child in self.children if self.state(child) == state]

    @property
    def percent(self) -> float:
        return 100 * len(self.in_state("completed")) / len(self.children) if self.children else 0

    @property
    def next(self) -> Bead | None:
        return next((child for child in self.in_state("ready") if child.issue_type != "gate"), None)


class Spread(NamedTuple):
    """`waves` holds the unfinished children."""

    parts: Parts
    waves: list[list[Bead]]
    warnings: list[str]
    errors: list[str]


def formulas(ctx: Context) -> tuple[list[ListedFormula], list[str]]:
    """Those that can be read, and what is wrong with the others."""
    from bd.plans.formulas import formula_files

    listed, problems = [], []
    for file in formula_files(ctx):
        try:
            one = file.formula()
            listed.append(ListedFormula(file.name, one.type, one.description, file.path, len(one.steps), len(one.vars)))
        except BdError as error:
            problems.append(f"{error.message}. {error.hint}")
    return listed, problems


def formula(ctx: Context, name: str) -> tuple[dict[str, Any], str]:
    """The file's content with its `source`, and its text."""
    from bd.plans.formulas import find_formula
    from bd.text.files import read_text

    file = find_formula(ctx, name)
    return file.content() | {"source": file.path}, read_text(file.path)


def pour(
    ctx: Context,
    name: str,
    values: Mapping[str, str],
    *,
    assignee: str = "",
    ephemeral: bool = False,
    root_only: bool = False,
    dry_run: bool = False,
) -> dict[str, Bead]:
    """Create a formula's beads, or none. They are keyed `NAME`, `NAME.STEP` and `NAME.gate-STEP`, the root first."""
    from bd.plans.formulas import find_formula, stage_pour

    file = find_formula(ctx, name)
    with contextlib.nullcontext(rehearsal(ctx)) if dry_run else transaction(ctx) as tx:
        ids = stage_pour(tx, file, values, assignee=assignee, ephemeral=ephemeral, root_only=root_only)
    return dict(zip(ids, (tx if dry_run else ctx).beads.load(ids.values()), strict=True))


def _waits(beads: list[Bead]) -> list[tuple[str, str, str]]:
    edges = ((bead.id, edge["depends_on_id"], edge["type"]) for bead in beads for edge in bead.edges)
    return [edge for edge in edges if edge[2] in WAITING_EDGES]


def parts(ctx: Context, bead_id: str) -> Parts:
    from bd.plans.ordering import waves

    parent = ctx.beads.get(bead_id)
    children = {child.id: child for child in ctx.beads.children(parent.id)}
    ordered = [children[one] for wave in waves(list(children), _waits([*children.values()])) for one in wave]
    return Parts(parent, ordered, ctx.beads.blockers_of(children))


def epic_parts(ctx: Context, bead_id: str) -> Parts:
    found = parts(ctx, bead_id)
    if found.parent.issue_type not in ("epic", "molecule"):
        cause = f"{found.parent.id} is no epic: its type is {found.parent.issue_type}"
        raise Refused(cause, hint="`bd list --type epic` shows the epics.")
    return found


def spread(ctx: Context, bead_id: str) -> Spread:
    """How much of an epic can run side by side."""
    from bd.plans.ordering import waves

    found = epic_parts(ctx, bead_id)
    inside = {child.id: child for child in found.children}
    unfinished = [child for child in found.children if child.status != "closed"]
    edges = _waits(unfinished)
    graph = links((source, target) for source, target, _ in edges)
    loops = tangles(graph, lambda one: graph.get(one, ()))
    return Spread(
        found,
        [[inside[one] for one in wave] for wave in waves([child.id for child in unfinished], edges)],
        [f"{source} waits for {target}, outside the epic" for source, target, _ in edges if target not in inside],
        [f"these wait for each other in a cycle: {', '.join(sorted(loop))}" for loop in loops],
    )
