"""Which of a run's beads may start now, and what each of the others waits for."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import TYPE_CHECKING

from bd.delivery.code_state import CodeFinder
from bd.delivery.running.register import run_of
from bd.delivery.target import Target
from bd.model.attempts import HUMAN, last_attempt, under_way, was_refunded
from bd.model.bead import Bead
from bd.model.delivery import Code, has_code, recorded
from bd.model.vocabulary import AGENT_LABEL, NOT_WORK_TYPES, WAITING_EDGES
from bd.text.times import MINUTE, parse_time
from bd.tracker import leases
from bd.tracker.context import Context
from bd.workflow import reviews

if TYPE_CHECKING:
    from bd.model.arguments import Filters


class Backlog:
    """Its beads are those that were unfinished when it was made, so agents who file more cannot keep a run going."""

    def __init__(self, ctx: Context, target: Target, filters: Filters) -> None:
        self._ctx = ctx
        self._target = target
        self._delivered: set[tuple[str, str]] = set()
        found = ctx.select(**filters).unfinished().not_pinned().not_templates().not_ephemeral()
        beads = [bead for bead in found.not_of_types(NOT_WORK_TYPES).page() if AGENT_LABEL not in bead.labels]
        self.ids = [bead.id for bead in beads]
        unlanded = list(filter(self._is_left_by_a_run, ctx.select(**filters).closed().page()))
        under = filters.get("under") or ()
        named = [ctx.beads.get(name) for name in ([under] if isinstance(under, str) else under)]
        lineages = (self._lineage(bead) for bead in (*named, *beads, *unlanded))
        epics = (above.id for lineage in lineages for above in lineage if above.issue_type == "epic")
        self._epics = list(dict.fromkeys(epics))
        self.ids += [bead.id for bead in unlanded]

    def _is_left_by_a_run(self, bead: Bead) -> bool:
        """One that reached the target with no record of it still needs a landing, to tidy up."""
        if (last := last_attempt(bead)) is None:
            return False
        is_unrecorded = last.stage == "stalled" and has_code(bead) and not recorded(bead, "landed")
        return is_unrecorded or not self.is_delivered(bead)

    def to_take_up(self) -> list[Bead]:
        """The closed beads that a run has given up on. One whose pull request is open only waits."""
        closed = self._ctx.select(ids=self.ids).closed().page() if self.ids else ()
        stalled = [bead for bead in closed if (last := last_attempt(bead)) and last.stage == "stalled"]
        return [
            bead
            for bead in stalled
            if self._is_left_by_a_run(bead) and (self.is_delivered(bead) or not recorded(bead, "proposed"))
        ]

    def _lineage(self, bead: Bead) -> Iterator[Bead]:
        """The bead, then its ancestors."""
        seen: set[str] = set()
        step: Bead | None = bead
        while step and step.id not in seen:
            seen.add(step.id)
            yield step
            step = self._ctx.beads.find(step.parent) if step.parent else None

    def unfinished(self) -> list[Bead]:
        return list(self._ctx.select(ids=self.ids).unfinished().page()) if self.ids else []

    def startable(self, busy: Collection[str]) -> Iterator[Bead]:
        """The most urgent first, but last those that a run has stopped at."""
        last = []
        for bead in self._free(self.ids, busy):
            if was_refunded(bead):
                last.append(bead)
            elif bead.issue_type != "epic":
                yield bead
        yield from last

    def finished_epic(self, busy: Collection[str]) -> Bead | None:
        """One whose children have all landed."""
        return next(self._free(self._epics, busy), None)

    def _free(self, ids: list[str], busy: Collection[str]) -> Iterator[Bead]:
        """What is `busy` is in this run's hands, and is not delivered whatever its status."""
        for bead_id in self._ctx.select(ids=ids).only_ready().ids() if ids else ():
            bead = None if bead_id in busy else self._ctx.beads.find(bead_id)
            if bead and not self.why_not_ours(bead) and not self.awaited(bead, busy):
                yield bead

    def why_not_ours(self, bead: Bead) -> str:
        """Empty if an agent may be given it, once it is ready."""
        if HUMAN in bead.labels:
            return "it waits for a person"
        if bead.claim:
            return f"{bead.claim.holder.name} holds it"
        if bead.assignee:
            return f"it is assigned to {bead.assignee}"
        if bead.issue_type == "epic" and not self._ctx.beads.children(bead.id):
            return "it is an epic with no children"
        if self._ctx.records.get("proposal", bead.id):
            return "it is a proposal, for `bd evolve`"
        return ""

    def why_left(self, bead: Bead) -> str:
        """Why an unfinished bead cannot start; empty if it can."""
        if why := self.why_not_ours(bead):
            return why
        if awaited := self.awaited(bead):
            named = [f"{one.id} (its code is {self.code_of(one)})" if has_code(one) else one.id for one in awaited[:5]]
            return f"it waits for {', '.join(named)}" + (f" and {len(awaited) - 5} more" if len(awaited) > 5 else "")
        if not self._is_due(bead):
            return "it is deferred" if bead.status == "open" else f"its status is {bead.status}"
        return f"it waits for {', '.join(self._ctx.beads.blockers(bead.id))}" if bead.blocked else ""

    def needs(self, bead: Bead) -> list[Bead]:
        """Its children, its blockers, and those of its ancestors."""
        beads = self._ctx.beads
        found = beads.children(bead.id)
        for edge in (edge for step in self._lineage(bead) for edge in step.edges if edge["type"] in WAITING_EDGES):
            other = edge["depends_on_id"]
            if edge["type"] != "waits-for":
                found += beads.load([other])
            elif beads.find(other):  # the tracker knows whether it waits for all or for any
                found += [child for child in beads.children(other) if child.status == "closed"]
        return found

    def awaited(self, bead: Bead, busy: Collection[str] = ()) -> list[Bead]:
        return [other for other in self.needs(bead) if other.id in busy or not self.is_delivered(other)]

    def is_delivered(self, bead: Bead) -> bool:
        """Closed, with its code on the branch that new worktrees start from."""
        if bead.status != "closed":
            return bead.status == "pinned"
        if (bead.id, bead.closed_at) not in self._delivered and self._has_arrived(bead):
            self._delivered.add((bead.id, bead.closed_at))
        return (bead.id, bead.closed_at) in self._delivered

    def _has_arrived(self, bead: Bead) -> bool:
        if bead.issue_type == "epic":
            return all(self.is_delivered(child) for child in self._ctx.beads.children(bead.id))
        if (done := recorded(bead, "landed")) and not (done.local and self._target.may_push):
            return True
        if under_way(bead, self._ctx.now()):  # its agent closed it, and the run has yet to judge that
            return False
        if has_code(bead):
            code = self.code_of(bead)
            return code.state == "landed" and not (code.local and self._target.may_push)
        return bead.verdict == "not done" or not (last_attempt(bead) and reviews.owed(bead, "doubts"))

    def code_of(self, bead: Bead) -> Code:
        return CodeFinder(self._ctx, self._target).find([bead])[bead.id]

    def hoped_for(self, taken: Collection[str], own_run: str) -> list[str]:
        """The beads in other runs' hands that this run's own wait for, directly or through others."""
        wanted = [bead for bead in self.unfinished() if not self.why_not_ours(bead)]
        wanted += self._ctx.beads.load(taken)
        seen, found = {bead.id for bead in wanted}, []
        while wanted:
            bead = wanted.pop()
            if self._is_with_another_run(bead, own_run):
                found.append(bead.id)
            elif bead.status != "closed" and not self.why_not_ours(bead):
                wanted += [other for other in self.awaited(bead) if other.id not in seen]
                seen.update(other.id for other in wanted)
        return found

    def _is_with_another_run(self, bead: Bead, own_run: str) -> bool:
        now = self._ctx.now()
        if claim := bead.claim:
            return run_of(claim.holder.name) not in (None, own_run) and leases.lease_end(self._ctx, claim) > now
        last = last_attempt(bead)
        if bead.status != "closed" or last is None or last.run == own_run or self.is_delivered(bead):
            return False
        is_recent = now < parse_time(last.at) + self._ctx.config.lease_minutes * MINUTE
        return under_way(bead, now) is not None or (last.stage == "closed" and is_recent)

    def in_rounds(self, landing: Iterable[str]) -> list[list[Bead]]:
        """The order in which the beads could start, if those that are `landing` and all the others landed."""
        waiting = [bead for bead in self.unfinished() if not self.why_not_ours(bead) and self._is_due(bead)]
        needs = {bead.id: {other.id for other in self.awaited(bead)} for bead in waiting}
        waiting = [bead for bead in waiting if needs[bead.id] or not bead.blocked]
        done, rounds = set(landing), []
        while ready := [bead for bead in waiting if bead.id not in done and needs[bead.id] <= done]:
            rounds.append(ready)
            done.update(bead.id for bead in ready)
        return rounds

    def _is_due(self, bead: Bead) -> bool:
        until = bead.instant("defer_until")
        if until is None:
            return bead.status == "open"
        return bead.status in ("open", "deferred") and until <= self._ctx.now()
