"""Turns each pattern into one proposal bead, however many clones see it and however often they look."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from bd.learning import reflection
from bd.learning.memory import digest
from bd.learning.patterns import Pattern, detect
from bd.learning.remedies import remedy, summarise
from bd.learning.sameness import gist, same_point
from bd.model.proof import Proof
from bd.text.display import one_line
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.model.bead import Bead
    from bd.tracker.context import Context
    from bd.tracker.transaction import Transaction

SPACE = "proposal"
LABEL = "evolution"
_TITLE_CHARACTERS = 160
_MOST_EVIDENCE = 20


class Proposal(NamedTuple):
    bead: Bead
    type: str
    subject: str
    detail: str
    beads: list[str]
    change: Json

    @property
    def summary(self) -> str:
        return summarise(self.change)

    @property
    def is_open(self) -> bool:
        return self.bead.status not in ("closed", "tombstone")


def filed(ctx: Context, *, deleted: bool = False) -> list[Proposal]:
    """Every proposal, oldest first."""
    records = sorted(ctx.records.list(SPACE), key=lambda record: (record.created_stamp, record.key))
    beads = {bead.id: bead for bead in ctx.beads.load([record.key for record in records], deleted=deleted)}
    names = ("type", "subject", "detail", "beads", "change")
    return [Proposal(beads[r.key], *(r.fields[name] for name in names)) for r in records if r.key in beads]


def stage_proposals(tx: Transaction) -> list[Bead]:
    """Bring the proposals up to date with the window, and return the beads of those that this opened."""
    opened = []
    window, known = reflection.latest(tx), filed(tx, deleted=True)
    for pattern in detect(window):
        same = [proposal for proposal in known if _answers(proposal, pattern)]
        if not same:
            opened.append(_stage_new(tx, pattern))
            continue
        first, *twins = same
        if first.is_open:
            _stage_update(tx, first, pattern)
        elif _may_return(first) and (again := _since_closing(first, window)):
            tx.change.set(first.bead.id, {"status": "open"})
            _stage_update(tx, first, again)
            opened.append(first.bead.id)
        # Clones that were apart can each word the same mistake their own way.
        for twin in twins:
            if twin.bead.status == "open":
                tx.change.close(twin.bead.id, f"Duplicate of {first.bead.id}", Proof("not done"))
                tx.change.link(twin.bead.id, first.bead.id, "duplicates")
    return tx.beads.load(opened)


def _answers(proposal: Proposal, pattern: Pattern) -> bool:
    if proposal.type != pattern.type:
        return False
    own = gist(proposal.subject)
    reworded = pattern.worded and any(same_point(own, gist(text)) for _, text in pattern.evidence)
    return reworded or proposal.subject == pattern.subject


def _may_return(proposal: Proposal) -> bool:
    """Declining a proposal is final, except that a security gap in a new task is always raised."""
    return proposal.bead.status == "closed" and (proposal.bead.verdict != "not done" or proposal.type == "security_gap")


def _since_closing(proposal: Proposal, window: list[reflection.Reflection]) -> Pattern | None:
    """The pattern, if tasks that the proposal did not yet know show it all over again."""
    later = [r for r in window if r.last_change > proposal.bead.closed_at and r.bead not in proposal.beads]
    return next((pattern for pattern in detect(later) if _answers(proposal, pattern)), None)


def _stage_new(tx: Transaction, pattern: Pattern) -> str:
    # The id comes from the pattern, so the same proposal made in two clones folds into one bead.
    subject = " ".join(sorted(gist(pattern.subject))) if pattern.worded else pattern.subject
    bead_id = f"{tx.prefix}-{digest(f'{pattern.type} {subject}')[:8]}"
    planned = remedy(tx, pattern)
    fields = {"issue_type": "decision", "priority": 0 if pattern.type == "security_gap" else 2}
    tx.change.create(bead_id, fields | _wording(bead_id, pattern, planned))
    tx.change.label(bead_id, [LABEL, pattern.type])
    tx.change.put(SPACE, bead_id, {"type": pattern.type, "subject": pattern.subject} | _findings(pattern, planned))
    return bead_id


def _stage_update(tx: Transaction, proposal: Proposal, pattern: Pattern) -> None:
    """New evidence is a note, so that nothing a person wrote on the bead is replaced."""
    if fresh := [(r, text) for r, text in pattern.evidence if r.bead not in proposal.beads]:
        keeps = proposal.is_open and proposal.change["do"] == "lesson"
        planned = proposal.change if keeps else remedy(tx, pattern)
        if proposal.bead.title == one_line(proposal.summary, _TITLE_CHARACTERS) and planned != proposal.change:
            tx.change.set(proposal.bead.id, {"title": one_line(summarise(planned), _TITLE_CHARACTERS)})
        tx.change.note(proposal.bead.id, f"Seen again:\n{_listed(fresh)}")
        beads = [*proposal.beads, *dict.fromkeys(r.bead for r, _ in fresh)]
        tx.change.put(SPACE, proposal.bead.id, _findings(pattern, planned) | {"beads": beads[-2 * reflection.WINDOW :]})


def _findings(pattern: Pattern, planned: Json) -> Json:
    return {"detail": pattern.detail, "beads": pattern.beads, "change": planned}


def _wording(bead_id: str, pattern: Pattern, planned: Json) -> Json:
    description = (
        f"Pattern {pattern.type}: {pattern.detail}\n\nEvidence:\n{_listed(pattern.evidence)}\n\n"
        f"`bd evolve {bead_id}` shows the change, `bd evolve --apply {bead_id}` makes it, "
        f"and `bd close {bead_id} --wontfix` declines it."
    )
    return {"title": one_line(summarise(planned), _TITLE_CHARACTERS), "description": description}


def _listed(evidence: list[tuple[reflection.Reflection, str]]) -> str:
    return "\n".join(f"- {found.bead}: {one_line(text, 300)}" for found, text in evidence[-_MOST_EVIDENCE:])
