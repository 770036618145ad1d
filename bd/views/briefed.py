"""The briefing that an agent reads as it starts on a bead."""

from __future__ import annotations

from collections.abc import Mapping

from bd.api.briefing import Briefing, bb_commands, outcome
from bd.api.claiming import ClaimNews
from bd.learning.recall import describe
from bd.model.bead import Bead
from bd.model.delivery import NOT_LANDED, failed_landing
from bd.model.facts import mode_name
from bd.model.handoff import notes_beside_handoff
from bd.model.review import standing_rejections
from bd.model.vocabulary import MODE_NOTE
from bd.text.display import one_line
from bd.views.claimed import claim_lines
from bd.views.detail import handoff_lines
from bd.views.loop import guide_lines, item_line

_TEXT_CHARACTERS = 1500
_NOTES = 3


def briefing_lines(briefing: Briefing, news: ClaimNews, env: Mapping[str, str], *, whole: bool = False) -> list[str]:
    """With `whole`, long texts are not cut, and a failed landing is left for the caller to explain."""
    bead = briefing.bead
    notes = [note for note in notes_beside_handoff(bead) if note.kind != MODE_NOTE][-_NOTES:]
    comments = [c for c in bead.comments[-1:] if not c["text"].startswith(NOT_LANDED)]
    warnings = [*briefing.warnings, *map(str, briefing.absent_code)]
    if blockers := news.blockers:
        warnings.append(f"it is blocked by {', '.join(blockers)}")
    if briefing.work_branch:
        warnings.append(
            f"its code is on branch {one_line(briefing.work_branch)}; `bd start {bead.id} --worktree` takes it up"
        )
    if briefing.also_held:
        warnings.append(f"you also hold {', '.join(briefing.also_held)}")
    sections = {
        "Rejected in review": [
            line for one in standing_rejections(bead) for line in f"[{one_line(one.actor)}] {one.text}".splitlines()
        ],
        "Did not land": failure.reason.splitlines() if (failure := failed_landing(bead)) and not whole else [],
        "Source": [one_line(source)] if (source := _source(bead)) else [],
        "Description": _clipped(bead, bead.description, whole),
        "Design": _clipped(bead, bead.design, whole),
        "Acceptance": _clipped(bead, bead.acceptance_criteria, whole),
        "Last notes": [f"[{one_line(f'{note.actor} {note.kind}')}] {one_line(note.text, 400)}" for note in notes],
        "Last comment": [f"[{one_line(c['author'])}] {one_line(c['text'], 400)}" for c in comments],
        "Related, closed": [_closed_row(other) for other in briefing.related],
        "Decisions": [_closed_row(other) for other in briefing.decisions],
        "From memory": describe(briefing.memories),
        "Skills": [
            f"{s['name']}: {one_line(s['description'], 100)} (bd skill show {s['name']})" for s in briefing.skills
        ],
        "Other agents": bb_commands(env),
        "Chain": [f"{' -> '.join(briefing.steps)} (bd step {bead.id})"] if briefing.steps else [],
    }
    lines = [f"✓ Started {bead.id} — {one_line(bead.title)} [P{bead.priority} {one_line(bead.issue_type)}]"]
    lines += claim_lines(news) + [f"Warning: {warning}" for warning in warnings] + handoff_lines(bead)
    for heading, body in sections.items():
        lines += [f"{heading}:", *(f"  {line}" for line in body)] if body else []
    lines += ["", *guide_lines(briefing.mode)] if briefing.mode else []
    if briefing.standing.enforced and (working := briefing.standing.mode) != (judged := mode_name(bead)):
        lines.append(
            f"{working} was read from the title. The close needs what {judged} does, "
            f'unless you run `bd mode {bead.id} {working} --reason "..."`.'
        )
    evidence = [f"  {item_line(item)}" for item in briefing.standing.items]
    none_owed = "Evidence: none is owed" + ("" if briefing.standing.enforced else ", as the project has no gates")
    return [
        *lines,
        "",
        *(["Evidence:", *evidence] if evidence else [none_owed]),
        f"Next: {briefing.standing.next_command}",
    ]


def _source(bead: Bead) -> str:
    """The plan or specification that it came from, with its id there if it has one."""
    spec, reference = bead.record.get("spec_id", ""), bead.record.get("external_ref", "")
    return str(reference if spec and reference.startswith(spec) else spec)


def _clipped(bead: Bead, text: str, whole: bool) -> list[str]:
    if whole:
        return text.splitlines()
    lines = text[:_TEXT_CHARACTERS].splitlines()
    return [*lines, f"… (the rest: bd show {bead.id})"] if len(text) > _TEXT_CHARACTERS else lines


def _closed_row(bead: Bead) -> str:
    told = one_line(outcome(bead), 160)
    mark = f" [{bead.verdict}]" if bead.verdict in ("waived", "not done") else ""
    return f"{bead.id}{mark} {one_line(bead.title, 70)}" + (f": {told}" if told else "")
