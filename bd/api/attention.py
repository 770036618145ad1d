"""All that waits for a person."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple, Unpack

from bd.agents import roster
from bd.api import asking, deciding, exchange, finding, locating, reviewing
from bd.api.holding import holdings
from bd.model.attempts import HUMAN, QUESTION, SET_ASIDE, last_attempt
from bd.model.bead import Bead
from bd.model.delivery import LANDING, failed_landing
from bd.model.review import reviews_of
from bd.store import sieves
from bd.text.files import decode_leniently
from bd.text.secrets import redact
from bd.text.times import parse_time
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.model.arguments import Filters
    from bd.tracker.incoming import Incoming

Kind = Literal[
    "question", "set_aside", "gate", "stuck", "silent", "landing", "stalled", "review", "doubts", "waiver", "held"
]
_LOG_TAIL = 4000


class Need(NamedTuple):
    """`text` is the question, or the reason. `log` ends its last agent's output. A gate `holds` beads back."""

    kind: Kind
    bead: Bead | None
    who: str = ""
    at: int | None = None
    text: str = ""
    branch: str | None = None
    log: str = ""
    holds: Sequence[Bead] = ()
    incoming: Incoming | None = None

    @property
    def mark(self) -> str:
        """What a decision on it gives as `seen`."""
        return deciding.mark_of(self.bead) if self.bead else deciding.digest(self.incoming)


def needs(ctx: Context, **filters: Unpack[Filters]) -> list[Need]:
    """What holds up an agent comes first. The filters choose among those that are about a bead."""
    asked = [need for need in _asked(ctx) if need.bead and need.bead.issue_type != "gate"]
    set_aside = {need.bead for need in asked}
    landings = (need for need in _landings(ctx) if need.bead not in set_aside)
    found = [*asked, *_gates(ctx), *_agents(ctx), *landings, *_stalled(ctx), *_reviews(ctx)]
    ids = [bead_id for need in found for bead_id in _ids(need)]
    wanted = set(ctx.select(**filters | {"ids": ids}).ids()) if ids else set()
    return [*(need for need in found if need.bead is None or wanted.intersection(_ids(need))), *_held(ctx)]


def _ids(need: Need) -> list[str]:
    return [bead.id for bead in (need.bead, *need.holds) if bead]


def _asked(ctx: Context) -> Iterator[Need]:
    for bead, reason, branch, log in asking.waiting(ctx):
        if not (facts := bead.facts(SET_ASIDE)):
            asker = str(bead.record.get("created_by", ""))
            yield Need("question", bead, asker, bead.instant("created_at"), bead.description)
            continue
        is_question = any(comment["text"].startswith(QUESTION + reason) for comment in bead.comments)
        who, at = facts[-1]["actor"], parse_time(facts[-1]["at"])
        yield Need("question" if is_question else "set_aside", bead, who, at, reason, branch, _tail(log) if log else "")


def _tail(path: str) -> str:
    with open(path, "rb") as file:
        file.seek(max(os.fstat(file.fileno()).st_size - 2 * _LOG_TAIL, 0))
        return redact(decode_leniently(file.read()))[-_LOG_TAIL:]


def _gates(ctx: Context) -> Iterator[Need]:
    """Those that wait for a person, that will not end by themselves, or whose time is up."""
    for wait in finding.waits(ctx):
        gate = wait.bead
        if wait.kind == "human" or HUMAN in gate.labels or wait.has_run_out(ctx.now()):
            text = gate.comments[-1]["text"] if HUMAN in gate.labels and gate.comments else wait.reason
            asker, holds = str(gate.record.get("created_by", "")), ctx.beads.load(wait.holds)
            yield Need("gate", gate, asker, gate.instant("created_at"), text, holds=holds)


def _agents(ctx: Context) -> Iterator[Need]:
    profiles = roster.everyone(ctx)
    for held in holdings(ctx, profiles).values():
        if held.condition != "working":
            yield Need(held.condition, held.bead, held.name, held.last_seen)
    yield from (
        Need("stuck", None, one.name, one.last_seen) for one in profiles if one.state == "stuck" and not one.held
    )


def _landings(ctx: Context) -> Iterator[Need]:
    """A failure waits until someone takes the bead again, or leaves a note for whoever will."""
    for bead in sieves.with_detail(ctx.select(status="open"), "kind", LANDING).beads():
        if failure := failed_landing(bead):
            at = parse_time(bead.facts(LANDING)[-1]["at"])
            if not any(parse_time(note.at) > at for note in bead.note_entries):
                yield Need("landing", bead, bead.last_claim.holder.name if bead.last_claim else "", at, failure.reason)


def _stalled(ctx: Context) -> Iterator[Need]:
    """Closed beads that a run could not land. Only landing knows that a change to the gates needs an approval."""
    found = sieves.with_detail(ctx.select().maybe_unlanded(), "stage", "stalled").beads()
    unlisted = [bead for bead in found if not (bead.approved_by or reviewing.awaited(ctx, bead))]
    for bead, code in locating.unlanded(ctx, unlisted) if unlisted else ():
        if (last := last_attempt(bead)) and last.stage == "stalled":
            kind: Kind = "review" if "bd review" in last.reason else "stalled"
            yield Need(kind, bead, last.agent, parse_time(last.at), last.reason, code.branch)


def _reviews(ctx: Context) -> Iterator[Need]:
    waiting = reviewing.waiting(ctx)
    for bead, (_, _, why) in zip(ctx.beads.load(one.id for one in waiting), waiting, strict=False):
        if bead.status != "closed":
            request = reviews_of(bead)[-1]
            yield Need("review", bead, request.actor, parse_time(request.at), why)
            continue
        kind: Kind = "waiver" if bead.verdict == "waived" else "doubts" if bead.doubts else "review"
        texts = {"waiver": bead.proof.get("waiver"), "doubts": "\n".join(doubt["detail"] for doubt in bead.doubts)}
        yield Need(kind, bead, bead.proof.get("closed_by", ""), bead.instant("closed_at"), texts.get(kind) or why)


def _held(ctx: Context) -> Iterator[Need]:
    if ctx.replica.held() and (incoming := exchange.incoming(ctx)).events:
        yield Need("held", None, ", ".join(incoming.actors), incoming=incoming)
