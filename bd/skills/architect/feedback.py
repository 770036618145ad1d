"""Keeps skills and the feedback on them as shared records, so that what one clone learns the others lean on."""

import os
from collections.abc import Callable
from typing import cast

from bd.errors import InvalidInput
from bd.model.change import Change
from bd.skills.architect.architectures import ARCHITECTURES, SUFFIX, Architecture, architecture_of
from bd.skills.architect.experience import FITS, UPKEEP, Answers, Report, Statistics, Sums, sum_up
from bd.skills.architect.reading import as_text
from bd.skills.registry import Registry
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

_SPACE = "skill"
_ALLOWED = {"fit": FITS, "satisfaction": range(1, 6), "changed_to": ARCHITECTURES, "maintenance": UPKEEP}


def remember(change: Change, name: str, architecture: Architecture, request: str) -> None:
    change.put(_SPACE, name, {"architecture": architecture, "request": request})


def stage_feedback(
    tx: Transaction, name: str, answers: Answers, was: Architecture | None, registry: Callable[[], Registry]
) -> Report:
    """Record feedback, and return all that its author has now said of the skill."""
    skill, architecture, request = _identify(tx, name, registry)
    architecture = was or architecture
    note = " ".join(as_text(answers["note"] or "").split()) or None
    given = {key: value for key, value in {**answers, "note": note}.items() if value is not None}
    if not given:
        raise InvalidInput(
            "there is no feedback to record", hint="Pass --fit, --satisfaction, --changed-to, --maintenance or --note."
        )
    for key, allowed in _ALLOWED.items():
        if key in given and given[key] not in allowed:
            raise InvalidInput(f"invalid {key} {given[key]!r}", hint=f"Use one of {', '.join(map(str, allowed))}.")
    if answers["changed_to"] == architecture:
        raise InvalidInput(
            f"{skill} is on record as {architecture} already",
            hint="Name the architecture that it moved to, or give the one that it started with as --was.",
        )
    if _origin(tx, skill) != (architecture, request):
        remember(tx.change, skill, architecture, request)
    # An entry carries its own request and architecture, because a name can be used again for another design.
    tx.change.add_entry(_SPACE, skill, architecture=architecture, request=request, **given)
    own = (skill, architecture, tx.actor)
    return next(each for each in reports(tx) if (each["skill"], each["architecture"], each["actor"]) == own)


def reports(ctx: Context) -> list[Report]:
    """One for each skill and person, whose later answers replace their earlier ones. Unknown values are passed over."""
    merged: dict[tuple[str, str, str], dict[str, object]] = {}
    for record in ctx.records.latest(_SPACE, 0):
        for entry in record.entries:
            if entry.get("architecture") in ARCHITECTURES:
                whose = {"skill": record.key, "architecture": entry["architecture"], "actor": entry["actor"]}
                unanswered = {**whose, "request": "", **dict.fromkeys(Answers.__annotations__)}
                report = merged.setdefault((record.key, entry["architecture"], entry["actor"]), unanswered)
                report |= {key: entry[key] for key, allowed in _ALLOWED.items() if entry.get(key) in allowed}
                report |= {key: entry[key] for key in ("request", "note") if isinstance(entry.get(key), str)}
    return cast(list[Report], list(merged.values()))


def statistics(ctx: Context) -> Statistics:
    """Sums by the architecture that each skill started with."""
    records, found = ctx.records.list(_SPACE), reports(ctx)
    sums: dict[Architecture, Sums] = {}
    for architecture in ARCHITECTURES:
        skills = [record.key for record in records if record.fields.get("architecture") == architecture]
        sums[architecture] = sum_up(skills, [report for report in found if report["architecture"] == architecture])
    return {"architectures": sums}


def _origin(ctx: Context, name: str) -> tuple[Architecture, str] | None:
    """The architecture that a skill started with and the request behind it, if they are on record."""
    record = ctx.records.get(_SPACE, name)
    if record is None or record.fields.get("architecture") not in ARCHITECTURES:
        return None
    return record.fields["architecture"], str(record.fields.get("request", ""))


def _identify(ctx: Context, name: str, registry: Callable[[], Registry]) -> tuple[str, Architecture, str]:
    """A skill's whole name, architecture and request. For one written by hand, its folder and description serve."""
    name = os.path.basename(name.strip().rstrip("/\\")).lower()
    for spelling in (name, name + SUFFIX):
        if known := _origin(ctx, spelling):
            return spelling, *known
    skills = registry()
    skill = skills.get(name) or skills.get(name + SUFFIX) or skills.require(name)
    return skill.name, architecture_of(os.path.dirname(skill.path)), as_text(skill.description[:2000])
