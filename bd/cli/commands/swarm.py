from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.api import molecules
from bd.cli.app import App
from bd.cli.declaring import Group, bead_argument
from bd.text.display import counted
from bd.views.words import row

command = Group("See how much of an epic can run side by side.")


class Front(TypedDict):
    wave: int
    issues: list[str]
    titles: list[str]


class SwarmAnalysis(TypedDict):
    epic_id: str
    epic_title: str
    total_issues: int
    closed_issues: int
    ready_fronts: list[Front]
    max_parallelism: int
    estimated_sessions: int
    swarmable: bool
    warnings: list[str]
    errors: list[str]


class SwarmMember(TypedDict):
    id: str
    title: str
    blocked_by: NotRequired[list[str]]


class SwarmStatus(TypedDict):
    epic_id: str
    epic_title: str
    total_issues: int
    completed: list[SwarmMember]
    active: list[SwarmMember]
    ready: list[SwarmMember]
    blocked: list[SwarmMember]
    active_count: int
    ready_count: int
    blocked_count: int
    progress_percent: float


@command.add("validate", bead_argument())
def validate(app: App, bead_id: str) -> SwarmAnalysis:
    """List an epic's unfinished children in waves, each of which waits only for earlier ones."""
    parts, waves, warnings, errors = molecules.spread(app.ctx, bead_id)
    widest, left = max(map(len, waves), default=0), sum(map(len, waves))
    app.show([row(parts.parent), f"{left:,} to do in {counted(len(waves), 'wave')}, at most {widest:,} side by side."])
    app.show(f"  {number}. {row(bead)}" for number, wave in enumerate(waves) for bead in wave)
    app.show([*(f"Warning: {text}" for text in warnings), *(f"Error: {text}" for text in errors)])
    app.exit_code = int(bool(errors) and not app.json)
    return SwarmAnalysis(
        epic_id=parts.parent.id,
        epic_title=parts.parent.title,
        total_issues=len(parts.children),
        closed_issues=len(parts.children) - left,
        ready_fronts=[
            Front(wave=number, issues=[bead.id for bead in wave], titles=[bead.title for bead in wave])
            for number, wave in enumerate(waves)
        ],
        max_parallelism=widest,
        estimated_sessions=left,
        swarmable=not errors,
        warnings=warnings,
        errors=errors,
    )


@command.add("status", bead_argument())
def status(app: App, bead_id: str) -> SwarmStatus:
    """Sort an epic's children into completed, active, ready and blocked."""
    parts = molecules.epic_parts(app.ctx, bead_id)
    app.show(f"{row(parts.parent)}  ({parts.percent:.0f}% done)")
    members: dict[str, list[SwarmMember]] = {}
    for state in ("completed", "active", "ready", "blocked"):
        app.show(f"  {state:<10}{row(bead)}" for bead in parts.in_state(state))
        members[state] = [SwarmMember(id=bead.id, title=bead.title) for bead in parts.in_state(state)]
    for member in members["blocked"]:
        member["blocked_by"] = parts.blockers[member["id"]]
    return SwarmStatus(
        epic_id=parts.parent.id,
        epic_title=parts.parent.title,
        total_issues=len(parts.children),
        completed=members["completed"],
        active=members["active"],
        ready=members["ready"],
        blocked=members["blocked"],
        active_count=len(members["active"]),
        ready_count=len(members["ready"]),
        blocked_count=len(members["blocked"]),
        progress_percent=parts.percent,
    )
