"""Walks a bead's chain, handing each skill what the earlier ones found."""

from typing import Annotated, NotRequired, TypedDict

from bd.errors import AlreadyClaimed, InvalidInput, Refused
from bd.model.bead import Bead
from bd.model.facts import Route, Step, last_route, pending_skills, recorded
from bd.routing.chain import build_chain
from bd.skills.registry import Registry
from bd.text.jsonl import Json
from bd.tracker.claims import authority
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction


class NextStep(TypedDict):
    """Once the chain is finished, `skill` and `text` are null. `done` is the skill that this call finished."""

    bead: str
    skill: str | None
    position: int | None
    steps: int
    form: str | None
    text: str | None
    path: str | None
    earlier: list[Annotated[Json, Step]]
    pending: list[str]
    done: NotRequired[str]


def next_step(registry: Registry, bead: Bead, skill: str | None = None, reason: str | None = None) -> NextStep:
    """The next step, or that of `skill`."""
    route, name = _route_of(bead), _chosen(registry, bead, skill, reason)
    names = [link["skill"] for link in route.chain]
    found = registry.get(name) if name else None
    # Fitted again, because a skill may have grown since the bead was routed, or differ in this clone.
    forms = {step.skill: step.form for step in build_chain(names, route.budget, registry.get).steps}
    form = (forms.get(found.name) if name in names else "full") if found else None
    return {
        "bead": bead.id,
        "skill": name,
        "position": names.index(name) + 1 if name in names else None,
        "steps": len(names),
        "form": form,
        "text": found.text(form) if found and form else None,
        "path": found.path if found else None,
        "earlier": [step._asdict() for step in recorded(bead, Step)],
        "pending": pending_skills(bead),
    }


def stage_step(
    tx: Transaction, registry: Registry, bead: Bead, note: str, skill: str | None, reason: str | None
) -> str:
    """Record a step with what it found, and return its skill."""
    if not note.strip():
        raise InvalidInput("the note is empty", hint="Say what the step found or decided, or why it does not apply.")
    if bead.status == "closed":
        raise Refused(f"{bead.id} is closed", hint=f"Run `bd reopen {bead.id}` first.")
    require_holder(tx, bead)
    if (name := _chosen(registry, bead, skill, reason)) is None:
        raise Refused(f"the chain of {bead.id} is finished", code="chain_finished", hint=f"Run `bd verify {bead.id}`.")
    reason = (reason or "").strip() or None
    tx.change.note(bead.id, f"{name} ({reason}): {note}" if reason else f"{name}: {note}")
    tx.change.record(bead.id, Step(name, note, reason))
    return name


def require_holder(ctx: Context, bead: Bead) -> None:
    try:
        authority(ctx, bead)
    except AlreadyClaimed as refusal:
        refusal.hint = f"Only its holder walks or changes its chain. Tell them with `bd note {bead.id} TEXT`."
        raise


def _route_of(bead: Bead) -> Route:
    if route := last_route(bead):
        return route
    raise Refused(f"{bead.id} has no chain", code="no_chain", hint=f"Give it one: bd route --start --bead {bead.id}")


def _chosen(registry: Registry, bead: Bead, skill: str | None, reason: str | None) -> str | None:
    route, due = _route_of(bead), next(iter(pending_skills(bead)), None)
    if skill is None or skill == due:
        return due
    name = registry.require(skill).name
    if name == due or name in route.skills or (reason and reason.strip()):
        return name
    in_chain = any(link["skill"] == name for link in route.chain)
    raise Refused(
        f"{name} is {'not the next step' if in_chain else 'outside the chain'} of {bead.id}, so it needs a reason",
        code="reason_required",
        hint='Add --reason "..."' + (f", or go on with {due}: bd step {bead.id}" if due else "."),
    )
