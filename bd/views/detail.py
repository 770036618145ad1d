"""All that `show` says of a bead. It is an everyday command, so parts load only when they have something to say."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bd.model.bead import Bead
from bd.model.vocabulary import HANDOFF_NOTE
from bd.text.display import one_line
from bd.views.words import MARKS, local_text, named_ids, row

if TYPE_CHECKING:
    from bd.api.reading import Shown

LOOP = ("read", "work", "write", "verify", "close")
_MOST_ENTRIES = 30
Entry = tuple[str, str, str]  # its time, who wrote it and as what, its text


def handoff_lines(bead: Bead) -> list[str]:
    if not (bead.note_entries or bead.facts(HANDOFF_NOTE)):
        return []
    from bd.model.handoff import handoff_text, latest_handoff

    handoff = latest_handoff(bead)
    return handoff_text(handoff, handoff["actor"]) if handoff else []


def proof_lines(bead: Bead) -> list[str]:
    if bead.status != "closed" or not bead.proof:
        return []
    from bd.model.proof import proof_of

    proof = proof_of(bead)
    approval = [f"approved by {bead.approved_by}"] if bead.approved_by else []
    return [one_line(line) for line in proof.summary() + approval] if proof else []


def review_history(bead: Bead) -> list[str]:
    return entry_lines(review_entries(bead), indent="")


def review_entries(bead: Bead) -> list[Entry]:
    if not bead.facts("review"):
        return []
    from bd.model.review import reviews_of

    return [(local_text(one.at), f"{one}, change {one.change[:12]}", one.text) for one in reviews_of(bead)]


def full_status(bead: Bead) -> str:
    return f"closed ({bead.verdict})" if bead.verdict else bead.status


def holder(bead: Bead) -> str:
    claim = f" ({bead.claim.state} claim)" if bead.claim else ""
    return f"@{bead.assignee}{claim}" if bead.assignee else ""


def short_fields(bead: Bead) -> dict[str, str]:
    fields = {
        "Labels": ", ".join(bead.labels),
        "Created": f"{local_text(bead.created_at)} {bead.record.get('created_by', '')}",
        "Updated": local_text(bead.updated_at),
        "Due": local_text(bead.record.get("due_at", "")),
        "Deferred until": local_text(bead.record.get("defer_until", "")),
        "External": bead.record.get("external_ref", ""),
    }
    return {name: one_line(value) for name, value in fields.items() if value.strip()}


def long_texts(bead: Bead) -> dict[str, str]:
    texts = {
        "Description": bead.description,
        "Design": bead.design,
        "Acceptance": bead.acceptance_criteria,
        "Close reason": bead.close_reason,
    }
    return {name: text for name, text in texts.items() if text}


def notes(bead: Bead, latest: int = 0) -> list[Entry]:
    """Without the note that repeats the handoff which is shown first. A `latest` of 0 gives all."""
    if not bead.note_entries:
        return []
    from bd.model.handoff import notes_beside_handoff

    entries = notes_beside_handoff(bead, latest)
    return [(local_text(note.at), f"{note.actor} {note.kind}".strip(), note.text) for note in entries]


def comments(bead: Bead, latest: int = 0) -> list[Entry]:
    return [(local_text(entry["created_at"]), entry["author"], entry["text"]) for entry in bead.comments[-latest:]]


def entry_lines(entries: list[Entry], indent: str = "  ") -> list[str]:
    """Dated entries, with their text indented so that it cannot pass for ours."""
    lines = []
    for time, heading, text in entries:
        first, *others = text.splitlines() or [""]
        lines += [f"{indent}[{one_line(f'{time} {heading}')}] {first}", *(f"{indent}  {line}" for line in others)]
    return lines


def commented_lines(beads: Sequence[Bead], *, long: bool) -> list[str]:
    lines = []
    for bead in beads:
        description = [f"    {line}" for line in bead.description.splitlines() if long]
        lines += [row(bead), *description, *(entry_lines(comments(bead)) or ["  No comments."])]
    return lines


class Sheet:
    """`links` has what the bead depends on, and what depends on it. Only a `long` sheet has all of a long history."""

    def __init__(
        self, shown: Shown, blockers: list[str], links: Sequence[list[tuple[Bead, str]]], *, long: bool = False
    ) -> None:
        self.bead = bead = shown.bead
        self.handoff = handoff_lines(bead)
        self.standing = shown.standing
        self.proof = proof_lines(bead)
        self.warnings = [one_line(str(absent)) for absent in shown.absent_code]
        self.status, self.holder, self.fields = full_status(bead), holder(bead), short_fields(bead)
        if shown.code:
            self.fields["Code"] = one_line(str(shown.code))
        if bead.blocked:
            self.fields["Blocked by"] = named_ids(blockers, 20)
        most = 0 if long else _MOST_ENTRIES
        self.entries = {"Notes": notes(bead, most), "Comments": comments(bead, most), "Reviews": review_entries(bead)}
        counts = {"note": len(bead.note_entries), "comment": len(bead.comments)}
        for noun, count in counts.items():
            if most and count > most:
                self.fields[f"Earlier {noun}s"] = f"{count - most:,} more; `bd show {bead.id} --long` has all"
        self.links = dict(zip(("Depends on", "Dependents"), links, strict=True))

    def lines(self) -> list[str]:
        bead = self.bead
        facts = filter(None, (self.status, f"P{bead.priority}", bead.issue_type, self.holder))
        lines = [one_line(bead.id) + f"  {one_line(bead.title)}", one_line(" · ".join(facts))]
        lines += ["", *self.handoff, ""] if self.handoff else []
        lines += [f"{name}: {value}" for name, value in self.fields.items()]
        lines += [f"Warning: {warning}" for warning in self.warnings]
        if standing := self.standing:
            loop = " > ".join(f"[{step}]" if step == standing.step else step for step in LOOP)
            lines += ["", one_line(f"{standing.mode or 'No mode'}: {loop}")]
            lines += [f"  {MARKS[item.state]} {one_line(str(item))}" for item in standing.items]
            lines.append(f"Next: {one_line(standing.next_command)}")
        sections = {"Evidence": [f"  {line}" for line in self.proof]}
        sections |= {name: [f"  {line}" for line in text.splitlines()] for name, text in long_texts(bead).items()}
        sections |= {name: entry_lines(entries) for name, entries in self.entries.items()}
        sections |= {
            name: [f"  {one_line(kind)}: {row(other)}" for other, kind in links] for name, links in self.links.items()
        }
        for name, body in sections.items():
            lines += ["", f"{name}:", *body] if body else []
        return lines
