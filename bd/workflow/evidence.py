"""The kinds of evidence that a mode can ask for, besides its gates. A new kind is one row of `RULES`."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from bd.model.bead import Bead
from bd.model.facts import chosen_mode
from bd.model.vocabulary import WAITING_EDGES
from bd.tracker.context import Context

_RECENT_BEADS = 100


class Item(NamedTuple):
    """One piece of evidence. `kind` is record, gate or check, and `command` supplies it."""

    kind: str
    name: str
    state: Literal["ok", "missing", "failed", "n/a"]
    detail: str
    command: str = ""

    @property
    def is_owed(self) -> bool:
        return self.state in ("missing", "failed")

    def __str__(self) -> str:
        return f"{self.name}: {self.detail}" + (f" -> {self.command}" if self.is_owed and self.command else "")


class Finding(NamedTuple):
    """Whether the evidence is there, the command that would supply it, and any words besides the usual ones."""

    found: bool
    command: str = ""
    detail: str = ""


class Rule(NamedTuple):
    """`demand` says what is owed. A rule with a `prompt` is met by `bd note --kind`, and any other by `look`."""

    demand: str
    prompt: str = ""
    look: Callable[[Context, Bead], Finding] | None = None


def judge(ctx: Context, bead: Bead, kind: str) -> Item:
    rule = RULES[kind]
    finding = rule.look(ctx, bead) if rule.look else _noted(bead, kind)
    if finding.found:
        return Item("record", kind, "ok", finding.detail or "recorded")
    usual = f"needs {rule.demand} since it was reopened" if bead.was_reopened else f"needs {rule.demand}"
    return Item("record", kind, "missing", finding.detail or usual, finding.command)


def note_kinds() -> list[str]:
    return [kind for kind, rule in RULES.items() if rule.prompt]


def _noted(bead: Bead, kind: str) -> Finding:
    """A note that a close has used proves nothing once that close is undone."""
    found = any(note.kind == kind for note in bead.fresh_notes)
    return Finding(found, f'bd note {bead.id} --kind {kind} "{RULES[kind].prompt}"')


def _reopened_at(ctx: Context, bead: Bead) -> str:
    """Empty for a bead that was never done."""
    for entry in ctx.beads.history(bead.id) if bead.was_reopened else ():
        if any((change["field"], change["old"]) == ("status", "closed") for change in entry["changes"]):
            return entry["at"]
    return ""


def _decided(ctx: Context, bead: Bead) -> Finding:
    own, since = _noted(bead, "rationale"), _reopened_at(ctx, bead)
    decisions = (other for other, _ in ctx.beads.linked(bead.id, "up") if other.issue_type == "decision")
    made = (other for other in decisions if other.verdict not in (None, "not done") and other.closed_at > since)
    found = own.found or any(_noted(other, "rationale").found for other in made)
    if bead.issue_type == "decision":  # it is the record itself, so a second bead is allowed but not asked for
        return Finding(found, own.command)
    return Finding(found, f'bd decide "TITLE" --why "..." --for {bead.id}')


def _planned(ctx: Context, bead: Bead) -> Finding:
    if not (children := ctx.beads.children(bead.id)):
        return Finding(False, f"bd plan FILE --parent {bead.id}", f"needs {RULES['children'].demand}")
    ordered = any(edge["type"] in WAITING_EDGES for child in children for edge in child.edges)
    # An epic that was never put in PLAN, and whose work is all over, has nothing left to order.
    is_over = not chosen_mode(bead) and all(child.status == "closed" for child in children)
    if ordered or is_over or len(children) == 1 or _noted(bead, "rationale").found:
        return Finding(True, detail=f"{len(children)} recorded")
    command = f'bd dep add LATER_ID EARLIER_ID, or bd note {bead.id} --kind rationale "why they are independent"'
    return Finding(False, command, "no child has a dependency")


def _updated_a_status(ctx: Context, bead: Bead) -> Finding:
    """Whether its agent has changed any bead's status or priority since, and apart from, claiming or reopening it."""
    reopened = _reopened_at(ctx, bead)
    since = reopened or bead.record.get("started_at") or bead.created_at
    actors = (bead.assignee, ctx.actor)
    for other in ctx.select(updated_after=since).page(limit=_RECENT_BEADS, sort="updated"):
        ignored = ("create", "import", *(("claim", "takeover") if other.id == bead.id else ()))
        for entry in ctx.beads.history(other.id):
            is_news = entry["at"] >= since and entry["at"] != reopened and entry["action"] not in ignored
            is_theirs = is_news and entry["actor"] in actors
            if is_theirs and any(change["field"] in ("status", "priority") for change in entry["changes"]):
                return Finding(True)
    return Finding(False, "bd update OTHER_ID --status STATUS")


RULES = {
    "status-update": Rule("a status updated", look=_updated_a_status),
    "finding": Rule("findings noted", prompt="what you found"),
    "root-cause": Rule("the root cause noted", prompt="why it broke"),
    "fix": Rule("the fix noted", prompt="what changed"),
    "rationale": Rule("the rationale noted", prompt="why"),
    "decision": Rule("a decision with its rationale", look=_decided),
    "children": Rule("child beads with dependencies", look=_planned),
}
