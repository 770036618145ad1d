"""The report of a run, from the tracker as the run leaves it."""

from __future__ import annotations

from collections import defaultdict

from bd.api import asking
from bd.api.running.results import Entry, Outcome, Report, Stop
from bd.api.running.scheduling import Scheduler
from bd.api.running.state import Run
from bd.delivery.running.backlog import Backlog
from bd.delivery.target import Target
from bd.model.attempts import HUMAN, last_attempt
from bd.model.bead import Bead
from bd.model.delivery import recorded
from bd.tracker.context import Context
from bd.workflow import reviews


def sum_up(
    run: Run, ctx: Context, target: Target, backlog: Backlog, scheduler: Scheduler, notices: list[str]
) -> Report:
    ctx.replica.refresh()
    lists: defaultdict[str, list[Entry]] = defaultdict(list)
    for bead in ctx.beads.load(dict.fromkeys([*scheduler.arrived, *scheduler.closed, *backlog.ids]), deleted=True):
        if placed := _place(run, ctx, backlog, scheduler, bead):
            lists[placed[0]].append(placed[1]._replace(attempts=run.attempts[bead.id]))
    halt, cap = run.brakes.halt, scheduler.cap
    is_capped = bool(cap and (lists["not_started"] or lists["unfinished"]))
    is_stuck = bool(lists["set_aside"] or lists["unfinished"])
    outcomes: dict[Outcome, object] = {
        "interrupted": run.stopping.is_set(),
        "stopped": halt,
        "capped": is_capped,
        "stuck": is_stuck,
        "blocked": lists["blocked"] or lists["not_started"],
        "done": True,
    }
    outcome = next(name for name, holds in outcomes.items() if holds)
    stop = Stop(*halt) if halt else Stop("capped", cap, "Run it again to go on.") if is_capped else None
    return Report(
        ok=not is_stuck and outcome not in ("interrupted", "stopped"),
        outcome=outcome,
        stopped=stop,
        run=run.name,
        target=str(target),
        local=not target.may_push,
        landed=lists["landed"],
        closed=lists["closed"],
        proposed=lists["proposed"],
        set_aside=lists["set_aside"],
        unfinished=lists["unfinished"],
        blocked=lists["blocked"],
        not_started=lists["not_started"],
        seconds=round(run.brakes.seconds, 1),
        agent_seconds=round(sum(run.agent_seconds), 1),
        cost=None if run.brakes.unpriced else round(run.brakes.spent, 4),
        known_cost=round(run.brakes.spent, 4),
        notices=notices,
    )


def _place(run: Run, ctx: Context, backlog: Backlog, scheduler: Scheduler, bead: Bead) -> tuple[str, Entry] | None:
    """The list that a bead belongs in. None for one that someone else has finished."""
    entry, was_taken = Entry(bead.id, bead.title), bead.id in run.attempts
    if outcome := scheduler.arrived.get(bead.id):
        if outcome.status == "proposed":
            return "proposed", entry._replace(reason=outcome.url or "")
        return "landed", entry._replace(commit=outcome.commit)
    if bead.id in scheduler.closed:
        return "closed", entry
    is_dropped = bead.status == "tombstone" or bead.verdict == "not done"
    if (is_dropped and not was_taken) or (not is_dropped and backlog.is_delivered(bead)):
        return None
    waiting, last = asking.described(ctx, bead), last_attempt(bead)
    entry = entry._replace(reason=last.reason if last else "", branch=waiting.branch, log=waiting.log)
    if is_dropped:
        return "unfinished", entry
    if proposal := recorded(bead, "proposed"):
        return "proposed", entry._replace(reason=proposal.url)
    if HUMAN in bead.labels and bead.status != "closed" and waiting.reason:
        return "set_aside", entry._replace(reason=waiting.reason, next=f'bd human respond {bead.id} -r "ANSWER"')
    if bead.status == "closed":
        return _place_closed(bead, entry, was_taken=was_taken, policy=ctx.config.choice("land.review"))
    if was_taken:
        return "unfinished", entry._replace(reason=backlog.why_left(bead) or entry.reason)
    why = backlog.why_left(bead) or scheduler.passed_over.get(bead.id, "")
    return "blocked" if why else "not_started", Entry(bead.id, bead.title, why)


def _place_closed(bead: Bead, entry: Entry, *, was_taken: bool, policy: str) -> tuple[str, Entry] | None:
    last = last_attempt(bead)
    is_stalled = last is not None and last.stage == "stalled"
    owed = reviews.owed(bead, policy)
    if is_stalled and (owed or "bd review" in entry.reason):
        return "set_aside", entry._replace(reason=entry.reason or owed, next=f"bd review {bead.id}")
    if was_taken:
        return "unfinished", entry._replace(next=f"bd land {bead.id}")
    return None
