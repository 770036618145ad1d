"""The doubts that come from what is written on a bead: its acceptance criteria and its notes."""

from __future__ import annotations

from collections.abc import Sequence

from bd.model.bead import Bead
from bd.model.criteria import criteria_in, open_criteria
from bd.model.doubt import Doubt
from bd.text.display import one_line
from bd.text.words import terms
from bd.tracker.context import Context
from bd.workflow.evidence import RULES

_TELLING_WORDS = 2
# Words that would fit any bead, and so tell nothing of this one.
_FILLER = """
    above add address already apply bad because below better broke broken bug cause change check code commit complete
    correct correctly description detail diff done error everything expected fail failure find finding fine fix found
    good handle implement improve incorrect investigate issue just know later logic look made make minor mistake need
    none nothing now obvious ok okay pass problem proper properly reason research resolve review right root same see
    seem simple small solve some something stuff test thing title unclear unknown update various work wrong
    asdf bar baz blah dummy etc foo idk ipsum lgtm lorem na placeholder qwerty tbd todo wip
"""


def criteria_doubts(ctx: Context, bead: Bead) -> list[Doubt]:
    unmet = [
        f"criterion {criterion.number} is not ticked: {one_line(criterion.text, 80)}"
        for criterion in open_criteria(bead.acceptance_criteria)
    ]
    removed = [f"a criterion was removed, not met: {one_line(text, 80)}" for text in _removed_criteria(ctx, bead)]
    return [Doubt("criteria_open", detail) for detail in unmet + removed]


def _removed_criteria(ctx: Context, bead: Bead) -> list[str]:
    """The open boxes that someone took out after claiming the bead. Its planner may still change them."""
    holders: set[str] = set()
    removed: list[str] = []
    acceptance = ""
    for op in sorted(ctx.beads.ops(bead.id), key=lambda op: op.order()):
        fields = op.body.get("fields") or op.body.get("record") or {}
        if op.do == "claim":
            holders.add(op.body["assignee"])
        elif op.do in ("create", "set", "version") and "acceptance_criteria" in fields:
            before, acceptance = acceptance, str(fields["acceptance_criteria"] or "")
            removed += _dropped(before, acceptance) if op.actor in holders else []
    removed += _dropped(acceptance, bead.acceptance_criteria) if holders else []  # an edit that comes with the close
    return [text for text in dict.fromkeys(removed) if not _has_box(bead.acceptance_criteria, text)]


def _dropped(before: str, after: str) -> list[str]:
    return [criterion.text for criterion in open_criteria(before) if not _has_box(after, criterion.text)]


def _has_box(acceptance: str, text: str) -> bool:
    """Words may be added to a criterion, as when its box says what shows it."""
    return any(text.casefold() in criterion.text.casefold() for criterion in criteria_in(acceptance))


def evidence_doubts(bead: Bead, owed_kinds: Sequence[str]) -> list[Doubt]:
    """A note must say something that neither the title nor a note of another kind does."""
    doubts, said = [], [_telling_terms(bead.title)]
    for kind in ("rationale" if kind == "decision" else kind for kind in owed_kinds):
        if not (texts := [note.text for note in bead.fresh_notes if note.kind == kind]):
            continue
        own = _telling_terms(" ".join(text[:2000] for text in texts)) - _telling_terms(RULES[kind].prompt)
        if len(own) < _TELLING_WORDS or any(own <= earlier for earlier in said):
            lack = "says nothing" if len(own) < _TELLING_WORDS else "only repeats what the bead already says"
            doubts.append(Doubt("thin_evidence", f"the {kind} note {lack}: {one_line(texts[-1], 60)!r}"))
        said.append(own)
    return doubts


def _telling_terms(text: str) -> set[str]:
    return {term for term in terms(text) if len(set(term)) > 1} - set(terms(_FILLER))
