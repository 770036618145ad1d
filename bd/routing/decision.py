"""A routing decision: how a request was read, the chain that goes with it, and the bead that it would make."""

from typing import Annotated, NamedTuple, TypedDict

from bd.model.arguments import Draft
from bd.model.bead import Bead
from bd.model.facts import Link, Route, last_route
from bd.routing.chain import Chain
from bd.routing.classifier.classify import Candidate
from bd.skills.skill import SkillBrief
from bd.text.display import one_line
from bd.text.jsonl import Json
from bd.text.secrets import redact
from bd.tracker.context import Context

_TITLE_CHARACTERS = 100
_PRIORITIES = {"critical": 0, "high": 1, "normal": 2, "low": 3}
_TYPES = {"bug": "bug", "debug": "bug", "new_feature": "feature", "new_project": "feature"}


class Antecedent(TypedDict):
    request: str
    bead: str | None


class Advice(TypedDict):
    """How to go about a request. An `uncertain` one has no mode, and a command in `confirm` for each candidate."""

    category: str
    mode: str | None
    confidence: float
    uncertain: bool
    question: str | None
    candidates: list[Annotated[Json, Candidate]]
    confirm: list[str]
    turn: str
    urgency: str
    complexity: str
    language: str
    follows: Antecedent | None
    composition: str | None
    chain: list[Link]
    budget: int
    tokens: int
    dropped: list[str]
    missing: list[str]
    quality_gates: list[str]
    first_action: str
    evidence: list[str]
    skills: list[SkillBrief]
    warnings: list[str]


class Decision(NamedTuple):
    advice: Advice
    request: str  # fit to store: clipped, and without secrets
    chain: Chain
    clarifications: int
    log_id: str | None
    resumes: bool = False  # it goes on with the work that it follows, and names none of its own

    def fact_for(self, bead: Bead) -> Route:
        advice, earlier = self.advice, last_route(bead) or Route()
        is_changed = earlier.category not in (None, advice["category"])
        return Route(
            request=self.request,
            category=advice["category"],
            mode=advice["mode"],
            confidence=advice["confidence"],
            composition=advice["composition"],
            chain=advice["chain"],
            budget=advice["budget"],
            tokens=advice["tokens"],
            # Routing a bead again must not be a way round a check.
            quality_gates=list(dict.fromkeys([*advice["quality_gates"], *earlier.quality_gates])),
            skills=[skill["name"] for skill in advice["skills"]],
            wanted=self.chain.wanted,
            compressions=self.chain.compressions,
            clarifications=max(self.clarifications, earlier.clarifications),
            corrected_from=earlier.category if is_changed else earlier.corrected_from,
        )

    def draft(self, ctx: Context, text: str) -> Draft:
        """The bead for the request, whose whole `text` becomes its description."""
        advice, title, description = self.advice, _title(self.request), redact(text).strip()
        deps = []
        if follows := advice["follows"]:
            description += f"\n\nFollows: {follows['request']}"
            if follows["bead"] and ctx.beads.find(follows["bead"]):
                deps.append(f"related:{follows['bead']}")
        if description == title and not ctx.config.flag("create.require_description"):
            description = ""
        return {
            "title": title,
            "description": description,
            "issue_type": "epic" if advice["mode"] == "PLAN" else _TYPES.get(advice["category"], "task"),
            "priority": _PRIORITIES[advice["urgency"]],
            "deps": deps,
        }


def _title(request: str) -> str:
    """The first line that says something. A Python traceback says it in its last."""
    lines = [line for line in request.splitlines() if any(map(str.isalnum, line)) and not line.startswith("```")]
    if lines and lines[0].startswith("Traceback (most recent call last)"):
        lines = [line for line in lines[1:] if not line[0].isspace()]
    return one_line(lines[0] if lines else request, _TITLE_CHARACTERS)
