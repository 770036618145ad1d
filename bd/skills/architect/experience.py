"""What people report of their skills: what one report says, which reports bear on a request, and the sums."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from statistics import mean
from typing import TypedDict

from bd.skills.architect.architectures import ARCHITECTURES, Architecture
from bd.text.words import terms

FITS = ("good", "too-simple", "too-complex")
UPKEEP = ("low", "medium", "high")
_CITED_FROM = 0.35
_MOST_CITED = 5
_ASKING = frozenset(terms("create make build skill tool criar fazer ferramenta"))


class Answers(TypedDict):
    fit: str | None
    satisfaction: int | None
    changed_to: Architecture | None
    maintenance: str | None
    note: str | None


class Report(Answers):
    """All that one person has said of one skill."""

    skill: str
    architecture: Architecture  # the one that the skill started with
    request: str
    actor: str


class Precedent(Report):
    similarity: float


class Sums(TypedDict):
    skills: int
    reports: int
    fit: dict[str, int]
    satisfaction: float | None
    maintenance: dict[str, int]
    changed_to: dict[str, int]


class Statistics(TypedDict):
    architectures: dict[Architecture, Sums]


def preferred(report: Report) -> Architecture | None:
    """The architecture that this experience speaks for."""
    if report["changed_to"]:
        return report["changed_to"]
    if report["fit"] is None:
        return report["architecture"] if (report["satisfaction"] or 0) >= 4 else None
    position = ARCHITECTURES.index(report["architecture"]) + {"too-simple": 1, "too-complex": -1}.get(report["fit"], 0)
    return ARCHITECTURES[position] if 0 <= position < len(ARCHITECTURES) else None


def summary(report: Report) -> str:
    said = []
    if fit := report["fit"]:
        said.append("fitted well" if fit == "good" else f"was {fit.replace('-', ' ')}")
    if report["changed_to"]:
        said.append(f"was changed to {report['changed_to']}")
    if report["satisfaction"]:
        said.append(f"scored {report['satisfaction']}/5")
    if report["maintenance"]:
        said.append(f"took {report['maintenance']} maintenance")
    note = f" “{report['note']}”" if report["note"] else ""
    return f"{report['skill']} ({report['architecture']}) {', '.join(said) or 'has a note'}.{note}"


def find_precedents(request: str, reports: Iterable[Report]) -> list[Precedent]:
    """The reports on requests with enough words in common, closest first."""
    wanted = set(terms(request)) - _ASKING
    found: list[Precedent] = []
    for report in reports:
        earlier = set(terms(report["request"])) - _ASKING
        shared = len(wanted & earlier)
        if shared > 1 or (shared and wanted == earlier):
            found.append({**report, "similarity": round(shared / math.sqrt(len(wanted) * len(earlier)), 2)})
    similar = [each for each in found if each["similarity"] >= _CITED_FROM]
    return sorted(similar, key=lambda each: -each["similarity"])[:_MOST_CITED]


def sum_up(skills: Collection[str], reports: Collection[Report]) -> Sums:
    scores = [report["satisfaction"] for report in reports if report["satisfaction"]]
    # Two people who report one migration are still one migration.
    moves = {(report["skill"], report["changed_to"]) for report in reports if report["changed_to"]}
    return {
        "skills": len({*skills, *(report["skill"] for report in reports)}),
        "reports": len(reports),
        "fit": {fit: sum(report["fit"] == fit for report in reports) for fit in FITS},
        "satisfaction": round(mean(scores), 2) if scores else None,
        "maintenance": {level: sum(report["maintenance"] == level for report in reports) for level in UPKEEP},
        "changed_to": dict(sorted(Counter(target for _, target in moves).items())),
    }
