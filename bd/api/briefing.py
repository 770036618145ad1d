"""Starts the loop on a bead: claims it, and gathers what its agent should read first."""

from __future__ import annotations

from typing import Annotated, NamedTuple, NotRequired, TypedDict, cast

from bd.agents.notices import bb_commands as bb_commands
from bd.agents.notices import notices
from bd.api import claiming, finding
from bd.api.shown_shapes import ShownJson
from bd.errors import InvalidFile, NotFound
from bd.learning.recall import Recalled, RecalledJson, recall_for_bead
from bd.model.bead import Bead
from bd.model.delivery import failed_landing, landings, work_branch
from bd.model.facts import ImpliedRoute, chosen_mode, last_route, mode_name, pending_skills, working_mode
from bd.model.handoff import Handoff, latest_handoff
from bd.model.review import standing_rejections
from bd.model.shapes import Detail
from bd.routing.catalog import Catalog
from bd.skills.skill import SkillBrief
from bd.text.jsonl import Json
from bd.tracker import describing, leases
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction, rehearsed
from bd.workflow.absent_code import Absent, absent_code
from bd.workflow.checkout import WorkingCopy
from bd.workflow.modes import Mode, find_mode, modes
from bd.workflow.standing import Standing, standing
from bd.workflow.standing import StandingJson as StandingJson
from bd.workflow.transitions import stage_mode

_RELATED = 3


class Neighbour(TypedDict):
    id: str
    title: str
    verification: str | None
    outcome: str


class Rejection(TypedDict):
    reviewer: str
    text: str


class BriefingJson(StandingJson):
    id: str
    bead: ShownJson
    first_action: str | None
    guide: str | None
    handoff: Handoff | None
    related: list[Neighbour]
    decisions: list[Neighbour]
    memories: list[RecalledJson]
    skills: list[SkillBrief]
    steps: list[str]
    absent_code: list[Annotated[Json, Absent]]
    did_not_land: NotRequired[str]
    also_held: list[str]
    rejections: list[Rejection]


class Briefing(NamedTuple):
    """`steps` are the skills of its chain that are still to do; `also_held`, the agent's other beads."""

    bead: Bead
    detail: Detail
    mode: Mode | None
    standing: Standing
    handoff: Handoff | None
    related: list[Bead]
    decisions: list[Bead]
    memories: list[Recalled]
    skills: list[SkillBrief]
    steps: list[str]
    absent_code: list[Absent]
    also_held: list[str]
    work_branch: str = ""  # if its code is on another branch than this checkout's
    warnings: tuple[str, ...] = ()

    def to_json(self) -> BriefingJson:
        found = {
            "id": self.bead.id,
            "bead": cast("ShownJson", self.detail),
            **self.standing.to_json(),
            "first_action": self.mode.first_action if self.mode else None,
            "guide": self.mode.guide if self.mode else None,
            "handoff": self.handoff,
            "related": [_summary(bead) for bead in self.related],
            "decisions": [_summary(bead) for bead in self.decisions],
            "memories": [memory.to_json() for memory in self.memories],
            "skills": self.skills,
            "steps": self.steps,
            "absent_code": [absent.to_json() for absent in self.absent_code],
            "also_held": self.also_held,
            "rejections": [{"reviewer": one.actor, "text": one.text} for one in standing_rejections(self.bead)],
        }
        if failure := failed_landing(self.bead):
            found["did_not_land"] = failure.reason
        return cast("BriefingJson", found)


def start(ctx: Context, bead_id: str | None = None, mode: str | None = None, reason: str = "") -> Briefing:
    """Claim a bead, by default the best ready one. Starting one's own bead again only repeats the briefing."""
    chosen, copy = None if mode is None else find_mode(ctx, mode), WorkingCopy(ctx)
    modes(ctx)  # a broken mode file must not leave a claim behind
    held = [bead.id for bead in leases.held(ctx)]

    warnings: dict[str, None] = {}

    def begin(tx: Transaction, bead: Bead) -> None:
        if chosen:
            stage_mode(tx, copy, bead, chosen, reason, starting=bead.id not in held)
        elif reason.strip():
            tx.change.note(bead.id, reason)
        try:
            _stage_chain(tx, bead, chosen)
        except InvalidFile as error:  # a chain is advice, and no reason to keep an agent from its work
            warnings[f"it got no chain: {error.message}"] = None

    bead_id = bead_id or finding.best_ready(ctx, assignee=[ctx.actor])
    if bead_id:
        bead = claiming.take(ctx, bead_id, claiming.Claiming(), then=begin, copy=copy)
    else:
        bead = _claim_best(ctx, begin, copy)
    return brief(ctx, bead)._replace(warnings=tuple(warnings))


def _stage_chain(tx: Transaction, bead: Bead, chosen: Mode | None) -> None:
    mode, route = chosen.name if chosen else chosen_mode(bead), last_route(bead)
    is_stale = isinstance(route, ImpliedRoute) and route.mode != (mode or working_mode(bead))
    if (route is None or is_stale) and (mode or mode_name(bead)) in modes(tx):
        from bd.routing.router import Router

        tx.change.record(bead.id, Router(tx).implied_route(bead, mode))


def _claim_best(ctx: Context, then: claiming.Then | None, copy: WorkingCopy) -> Bead:
    """Work that was handed to this agent comes first."""
    offered = [notice.bead for notice in notices(ctx) if notice.kind == "handoff"]
    if offered and (bead := claiming.claim_next(ctx, ids=offered, then=then, copy=copy)):
        return bead
    if bead := claiming.claim_next(ctx, then=then, copy=copy):
        return bead
    held = leases.in_hand(ctx)
    hint = f"You hold {held.id}: `bd start {held.id}` repeats its briefing." if held else "See `bd blocked`."
    raise NotFound("nothing is ready to start", code="nothing_ready", hint=hint)


def set_mode(ctx: Context, bead_id: str, name: str, reason: str = "") -> tuple[Bead, Mode]:
    mode, copy = find_mode(ctx, name), WorkingCopy(ctx)
    rehearsed(ctx, lambda tx: stage_mode(tx, copy, tx.editable(bead_id), mode, reason))
    return ctx.beads.get(bead_id), mode


def brief(ctx: Context, bead: Bead) -> Briefing:
    about = f"{bead.title}\n{bead.description[:1000]}"
    known = _closed_neighbours(ctx, bead) + finding.related(ctx, about, limit=4 * _RELATED, exclude=[bead.id])
    closed = list({other.id: other for other in known if other.status == "closed"}.values())
    decisions = [other for other in closed if other.issue_type == "decision" and _stands(other)][:_RELATED]
    shown = {decision.id for decision in decisions}
    return Briefing(
        bead=bead,
        detail=describing.detail(ctx, bead),
        mode=modes(ctx).get(working_mode(bead) or ""),
        standing=standing(ctx, bead),
        handoff=latest_handoff(bead),
        related=[other for other in closed if other.issue_type != "decision"][:_RELATED],
        decisions=decisions,
        memories=[found for found in recall_for_bead(ctx, bead) if found.memory.source not in shown],
        skills=[skill.brief() for skill in Catalog(ctx).registry.match(about)],
        steps=pending_skills(bead),
        absent_code=absent_code(ctx, [bead]).get(bead.id, []),
        also_held=[other.id for other in leases.held(ctx) if other.id != bead.id],
        work_branch=_other_branch(ctx, bead),
    )


def _other_branch(ctx: Context, bead: Bead) -> str:
    if not (work := work_branch(bead)):
        return ""
    from bd.git.history import current_branch

    has_landed = [one.outcome for one in landings(bead)][-1:] == ["landed"]
    return work.branch if not has_landed and work.branch != current_branch(WorkingCopy(ctx).git) else ""


def _closed_neighbours(ctx: Context, bead: Bead) -> list[Bead]:
    """What the bead builds on, and the decisions made for it or for its parent."""
    settled = [link for near in filter(None, (bead.id, bead.parent)) for link in ctx.beads.linked(near, "up")]
    decisions = [other for other, _ in settled if other.issue_type == "decision"]
    return decisions[::-1] + [other for other, _ in ctx.beads.linked(bead.id, "down")]


def _stands(decision: Bead) -> bool:
    return decision.verdict != "not done" and all(edge["type"] != "supersedes" for edge in decision.edges)


def outcome(bead: Bead) -> str:
    """What a closed bead has to tell: its rationale, fix or finding, or else why it was closed."""
    notes = [note.text for note in bead.note_entries if note.kind in ("rationale", "fix", "finding")]
    return notes[-1] if notes else "" if bead.close_reason == "Closed" else bead.close_reason


def _summary(bead: Bead) -> Neighbour:
    return {"id": bead.id, "title": bead.title, "verification": bead.verdict, "outcome": outcome(bead)}
