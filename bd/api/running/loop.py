"""`bd run`: agents work through the ready beads, and bd proves and lands what they do."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from bd.api.running import recording, recovery
from bd.api.running.results import Entry, News, Preview, Progress, Prompts, Report
from bd.api.running.scheduling import Scheduler
from bd.api.running.state import Run
from bd.api.running.summing_up import sum_up
from bd.delivery.running import branches, processes
from bd.delivery.running.backlog import Backlog
from bd.delivery.running.settings import Asked as Asked
from bd.delivery.running.settings import Settings, settle
from bd.delivery.target import Target, require_own_clone
from bd.errors import BdError, Refused
from bd.model.bead import Bead
from bd.tracker import consent, network
from bd.tracker.context import Context
from bd.tracker.sync import sync
from bd.workflow import reviews

if TYPE_CHECKING:
    from bd.model.arguments import Filters


def run(
    caller: Context,
    asked: Asked,
    filters: Filters,
    prompts: Prompts,
    *,
    tell: Callable[[News], None] = lambda _: None,
    show: Callable[[Progress], None] = lambda _: None,
) -> Report:
    """`tell` hears of each step, and `show` is called a few times a second. Both are called in this thread."""
    settings = settle(asked, caller.config)
    require_own_clone(caller)
    if caller.env.get("BEADS_BEAD") and caller.env.get(processes.MARK):
        raise Refused("an agent of a run cannot start another run", hint="File the work with `bd create`.")
    for program in settings.programs:
        program.require_installed(caller.env)
    network.fetch_first(caller)
    _check_filters(caller, filters)
    target = Target(caller)
    notices = _check_target(caller, target, settings)
    branches.ignore_bytecode(target.git)
    state = Run(caller, target, settings, prompts)
    with state.register.entered(state.mark), _stopped_by_signals(state), state.open() as ctx:
        recovery.clear_up_dead_runs(state, ctx)
        for notice in notices:
            state.tell("warning", None, notice)
        backlog = Backlog(ctx, target, filters)
        recovery.take_over_lapsed(state, ctx, backlog.ids)
        scheduler = Scheduler(state, ctx, target, backlog)
        scheduler.go(tell, show)
        if state.stopping.is_set():
            processes.end(state.mark)
        if state.brakes.halt:
            recording.refund(state, ctx, state.brakes.halt.reason)
        notices += _share(ctx, state, tell)
        return sum_up(state, ctx, target, backlog, scheduler, notices)


def preview(ctx: Context, asked: Asked, filters: Filters) -> Preview:
    """What a run would do, as far as this clone knows. It uses no network, and writes nothing."""
    settings, target = settle(asked, ctx.config), Target(ctx)
    _check_filters(ctx, filters)
    notices = []
    for program in settings.programs:
        try:
            program.require_installed(ctx.env)
        except BdError as error:
            notices.append(error.message)
    backlog = Backlog(ctx, target, filters)
    unlanded = [bead for bead in backlog.to_take_up() if not reviews.owed(bead, "doubts")]
    rounds = backlog.in_rounds(bead.id for bead in unlanded)
    reached = {bead.id for beads in rounds for bead in beads}
    work = [bead for beads in rounds for bead in beads if bead.issue_type != "epic"]
    chosen = {bead.id for bead in work[: settings.max_beads]}
    entries = ([_entry(bead) for bead in beads if bead.id in chosen] for beads in rounds)
    return Preview(
        dry_run=True,
        command=str(settings.agent),
        reviewer=str(settings.reviewer) if settings.reviewer else None,
        jobs=settings.jobs,
        attempts=settings.attempts,
        timeout=settings.timeout,
        target=str(target),
        would_land=list(map(_entry, unlanded)),
        rounds=list(filter(None, entries)),
        blocked=[_entry(bead, backlog.why_left(bead)) for bead in backlog.unfinished() if bead.id not in reached],
        notices=notices,
    )


def _entry(bead: Bead, reason: str = "") -> Entry:
    return Entry(bead.id, bead.title, reason)


def _check_filters(ctx: Context, filters: Filters) -> None:
    """An id that names nothing is a mistake here, and must not pass for a finished run."""
    ctx.select(**filters)
    for name in filters.get("ids") or ():
        ctx.beads.resolve(name)


def _check_target(ctx: Context, target: Target, settings: Settings) -> list[str]:
    """Refuses a run that could not prove or land anything. Returns what the user should know of any other."""
    rules, notices = target.rules_at(target.newest()), []
    if not any(gate.run for gate in rules.all_gates.values()):
        if any(gate.run for gate in ctx.config.all_gates.values()):
            hint = f"Commit .beads/config.yaml and put it on {target}, so that it counts for every bead."
            raise Refused(f"the gates are only in this checkout, and {target} has none", code="no_gates", hint=hint)
        if not settings.reviewer:
            hint = f'Run `bd gates detect`, or `bd gates set test "COMMAND"`, and put the config on {target}.'
            raise Refused("the project has no gates, so no agent's work can be proved", code="no_gates", hint=hint)
        notices.append("the project has no gates, so only the reviewer checks what lands")
    elif rules.gates != ctx.config.gates:
        notices.append(f"this checkout's gates differ from those on {target}, which are the ones that count")
    if target.may_push and consent.could_share(ctx) and not consent.is_shared(ctx):
        notices.append("claims stay in this clone, so a run elsewhere may do the same beads. `bd sync` shares them")
    if settings.max_cost and settings.jobs > 1:
        notices.append(f"the {settings.jobs} attempts that are under way when --max-cost is reached will finish")
    return notices


def _share(ctx: Context, state: Run, tell: Callable[[News], None]) -> list[str]:
    """In full at the end, since the pushes along the way give way to the host's limits."""
    if state.stopping.is_set() or not consent.is_shared(ctx):
        network.publish(ctx)
        return []
    try:
        sync(ctx)
    except BdError as error:
        tell(News("warning", text=(notice := f"{error.message}. Run `bd sync`")))
        return [notice]
    return []


@contextlib.contextmanager
def _stopped_by_signals(state: Run) -> Iterator[None]:
    """Agents have sessions of their own, so they would outlive a closed terminal. A second signal ends git too."""

    def stop(*_: object) -> None:
        if state.stopping.is_set():
            threading.Thread(target=processes.end, args=(state.mark,), daemon=True).start()
        state.stopping.set()

    numbers = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as under nohup
        numbers.append(signal.SIGHUP)
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, stop) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
