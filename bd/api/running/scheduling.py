"""The loop of a run: it starts what may start, lands what is closed, and ends when nothing more can move."""

from __future__ import annotations

import gc
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from bd.api import finding, finishing, waiting
from bd.api.running import recording, recovery, second_opinion, shipping, working
from bd.api.running.paths import PathsInUse
from bd.api.running.recording import Verdict
from bd.api.running.results import News, Progress
from bd.api.running.shipping import Shipped
from bd.api.running.state import Run
from bd.delivery.parcels import Outcome
from bd.delivery.running import processes
from bd.delivery.running.backlog import Backlog
from bd.delivery.running.brakes import Halt
from bd.delivery.target import Target
from bd.errors import BdError, Refused
from bd.model.bead import Bead
from bd.model.delivery import has_code, recorded
from bd.tracker import network
from bd.tracker.context import Context
from bd.workflow import reviews

T = TypeVar("T")
_TICK = 0.25
_SHORTEST_WAIT, _LONGEST_WAIT = 1.0, 15.0  # seconds between looks at the remote, while there is room for more work
_BETWEEN_REQUESTS = 60
_MOST_LOST_RACES = 20
_LANDING_TRIES = 3


class Scheduler:
    """It runs in the caller's thread. Each agent has a thread, and one more lands, so landing holds no agent up."""

    def __init__(self, run: Run, ctx: Context, target: Target, backlog: Backlog) -> None:
        self._run = run
        self._ctx = ctx
        self._target = target
        self._backlog = backlog
        self._pool = ThreadPoolExecutor(2 * run.settings.jobs + 1)
        self._jobs: dict[Future[Verdict | None], Bead] = {}
        self._reviews: set[str] = set()  # the jobs that are reviews
        self._landing: tuple[Future[Shipped], list[Bead]] | None = None
        self._to_review: list[Bead] = []
        self._to_land: list[Bead] = []
        self._lost_races: Counter[str] = Counter()
        self._landings: Counter[str] = Counter()
        self._looked, self._pause = time.monotonic(), _SHORTEST_WAIT
        self._set_aside: set[str] = set()
        self._waiting = ""
        self._next_request = 0.0
        self._is_target_red = False
        self.held: dict[str, str] = {}
        self.arrived: dict[str, Outcome] = {}
        self.closed: list[str] = []
        self.passed_over: dict[str, str] = {}

    def go(self, tell: Callable[[News], None], show: Callable[[Progress], None]) -> None:
        def report() -> None:
            while not self._run.news.empty():
                news = self._run.news.get()
                if news.kind == "set_aside":
                    self._set_aside.add(news.id)
                elif news.kind == "started":
                    self._set_aside.discard(news.id)
                tell(news)
            show(self._progress())

        try:
            self._take_up_unlanded()
            self._loop(report)
        except BaseException:
            self._run.stopping.set()
            raise
        finally:
            while pending := [future for future in self._futures() if not future.done()]:
                processes.end_gates(self._run.mark)
                wait(pending, _TICK)
                report()
            self._pool.shutdown()
        self._collect()
        self._leave_unlanded()
        report()

    def _loop(self, report: Callable[[], None]) -> None:
        run, has_news = self._run, True
        while not run.stopping.is_set():
            if has_news:
                self._start_all()
            is_due = self._has_room() and time.monotonic() > self._looked + self._pause
            if is_due or (has_news and not self._futures()):
                self._hear_from_others()
                self._start_all()
                if not self._futures() and not self._has_cause_to_wait():
                    return
            had_room = self._has_room()
            report()
            if futures := self._futures():
                wait(futures, _TICK, FIRST_COMPLETED)
            else:
                time.sleep(_TICK)
            is_over = bool(run.brakes.halt or run.brakes.cap) and not self._futures()
            has_news = self._collect() or is_over or (self._has_room() and not had_room)

    def _start_all(self) -> None:
        self._start_landing()
        if self._start_jobs():
            self._pause, self._waiting = _SHORTEST_WAIT, ""

    def _futures(self) -> list[Future[Any]]:
        return [*self._jobs, *(self._landing[:1] if self._landing else ())]

    def _busy(self) -> list[Bead]:
        return [*self._jobs.values(), *self._to_review, *self._to_land, *(self._landing[1] if self._landing else ())]

    def _has_room(self) -> bool:
        """With one job, each bead starts from the one before, so none can conflict. With more, checks hold none up."""
        jobs = self._run.settings.jobs
        if self._run.brakes.are_on:
            return False
        if jobs == 1:
            return not (self._jobs or self._landing or self._to_land)
        return len(self._jobs) - min(len(self._run.checking), jobs) < jobs

    @property
    def cap(self) -> str:
        most = self._run.settings.max_beads
        return self._run.brakes.cap or (f"--max-beads is reached: {most}" if self._is_full() else "")

    def _is_full(self) -> bool:
        begun = {bead_id for bead_id, count in self._run.attempts.copy().items() if count}
        begun |= {bead.id for bead in self._jobs.values() if bead.id not in self._reviews}
        return self._run.settings.max_beads is not None and len(begun) >= self._run.settings.max_beads

    def _hear_from_others(self) -> None:
        if not network.publish(self._ctx):
            network.fetch_first(self._ctx)
        if recovery.clear_up_dead_runs(self._run, self._ctx):
            self._take_up_unlanded()
        recovery.take_over_lapsed(self._run, self._ctx, self._backlog.ids)
        self._open_waits()
        self._looked, self._pause = time.monotonic(), min(self._pause * 1.5, _LONGEST_WAIT)

    def _open_waits(self) -> None:
        """The timers and pull requests of `bd gate`. Asking about the latter costs a request each."""
        is_due = time.monotonic() > self._next_request
        if finding.waits(self._ctx):
            waiting.check(self._ctx, "all" if is_due else "timer", escalate=is_due)
        if is_due:
            self._next_request = time.monotonic() + _BETWEEN_REQUESTS

    def _has_cause_to_wait(self) -> bool:
        """Called when nothing is under way, and nothing can start."""
        run = self._run
        if run.brakes.halt or run.brakes.cap:
            return False
        if left := run.brakes.pause_left:
            until = time.localtime(time.time() + left)
            return self._wait_for("the usage limit to be lifted", time.strftime(", at %X", until))
        if not self._is_target_red:
            self._retry([bead_id for bead_id in self.held if self._landings[bead_id] < _LANDING_TRIES])
        if not self._is_full() and (hoped := self._backlog.hoped_for(list(run.attempts), run.name)):
            self._wait_for("other runs", f", which have {', '.join(sorted(hoped)[:5])}")
            self._start_landing()
            return True
        self._start_all()  # what was hoped for may have arrived just now
        return bool(self._futures())

    def _wait_for(self, what: str, detail: str) -> bool:
        if not self._waiting.startswith(what):
            self._run.tell("waiting", None, what + detail)
        self._waiting = what + detail
        return True

    def _take_up_unlanded(self) -> None:
        policy, busy = self._ctx.config.choice("land.review"), {*(bead.id for bead in self._busy()), *self.held}
        for bead in self._backlog.to_take_up():
            if bead.id not in busy and (self._run.settings.reviewer or not reviews.owed(bead, policy)):
                self._run.attempts[bead.id] += 0
                self._pass_on(bead)

    def _pass_on(self, bead: Bead) -> None:
        """A closed bead goes to the reviewer, then to land."""
        if self._run.settings.reviewer and not bead.approved_by:
            self._to_review.append(bead)
            self._run.show(bead, "waits for review")
        elif has_code(bead):
            self._to_land.append(bead)
            self._run.show(bead, "waits to land")
        else:
            self.closed.append(bead.id)
            self._run.tell("closed", bead, "it has no code to land")
            shipping.tidy(self._run, self._ctx, bead)

    def _start_landing(self) -> None:
        if self._to_land and not self._landing:
            batch, self._to_land = self._to_land, []
            self._landings.update(bead.id for bead in batch)
            self._landing = self._pool.submit(shipping.ship, self._run, batch), batch

    def _retry(self, bead_ids: list[str]) -> None:
        self._to_land += self._ctx.beads.load(bead_ids)
        for bead_id in bead_ids:
            del self.held[bead_id]

    def _start_jobs(self) -> bool:
        """Returns whether it started any."""
        run, before = self._run, len(self._jobs)
        while epic := self._backlog.finished_epic({bead.id for bead in self._busy()}):
            self._close_epic(epic)
        while self._to_review and self._has_room():
            bead = self._to_review.pop(0)
            self._reviews.add(bead.id)
            self._jobs[self._pool.submit(second_opinion.review, run, bead)] = bead
        if self._has_room():
            self._start_agents()
        return len(self._jobs) > before

    def _start_agents(self) -> None:
        run, ctx, busy = self._run, self._ctx, self._busy()
        ctx.replica.refresh()
        paths = PathsInUse(ctx, [*busy, *ctx.beads.held()])
        for bead in self._backlog.startable({bead.id for bead in busy}):
            if not self._has_room():
                return
            is_allowed = self._lost_races[bead.id] < _MOST_LOST_RACES and (run.attempts[bead.id] or not self._is_full())
            if not is_allowed or recording.set_aside_if_spent(run, ctx, bead):
                continue
            self.passed_over[bead.id] = paths.clash(bead)
            if not self.passed_over[bead.id]:
                paths.take(bead)
                self._jobs[self._pool.submit(working.work, run, bead)] = bead

    def _close_epic(self, epic: Bead) -> None:
        try:
            closed = finishing.close_epic(self._ctx, epic.id)
        except Refused as error:
            recording.set_aside(self._run, self._ctx, epic, f"its children have landed, but {error.message}")
            return
        if not closed.already:
            self.closed.append(epic.id)
            self._run.tell("closed", epic, "its children are done")

    def _collect(self) -> bool:
        """Returns whether anything had finished."""
        done = [future for future in self._jobs if future.done()]
        for future in done:
            self._after_job(self._jobs.pop(future), self._result(future))
        if not (self._landing and self._landing[0].done()):
            return bool(done)
        (landing, batch), self._landing = self._landing, None
        for bead in batch:
            self._run.activities.pop(bead.id, None)
        self._after_landing(batch, self._result(landing))
        gc.collect()  # bd tunes the collector for short commands, and a run may last all night
        return True

    def _result(self, future: Future[T]) -> T | None:
        """A failure that is no bead's own stops the run, once the others have finished."""
        try:
            return future.result()
        except KeyboardInterrupt:
            return None
        except BdError as error:
            self._run.brakes.stop(Halt(error.code, error.message, error.hint))
            return None

    def _after_job(self, bead: Bead, verdict: Verdict | None) -> None:
        was_review = bead.id in self._reviews
        self._reviews.discard(bead.id)
        self._run.checking.discard(bead.id)
        self._run.activities.pop(bead.id, None)
        if verdict is None and was_review:
            self._to_review.append(bead)
        elif verdict is None:
            self._lost_races[bead.id] += 1
        elif verdict.kind == "stalled":
            recording.push_branch(self._run, self._ctx, bead)
        elif verdict.kind == "closed":
            self._ctx.replica.refresh()
            bead = self._ctx.beads.get(bead.id)
            if was_review and not bead.approved_by:
                recording.record(self._run, self._ctx, bead.id, Verdict("stalled", "its approval does not count"))
            else:
                self._pass_on(bead)

    def _after_landing(self, batch: list[Bead], shipped: Shipped | None) -> None:
        if shipped is None:
            self.held |= {bead.id: "the landing was broken off" for bead in batch}
            return
        self.arrived |= {outcome.id: outcome for outcome in shipped.arrived}
        if shipped.arrived and not self._run.brakes.halt:  # that may have mended the target
            self._retry(list(self.held))
        self.held |= shipped.held
        if shipped.red_target and not self._is_target_red:
            warning = f"{self._target.name} is red by itself. A bead that mends it can land:"
            self._run.tell("warning", None, f"{warning}\n{shipped.red_target}")
        self._is_target_red = bool(shipped.red_target)

    def _leave_unlanded(self) -> None:
        """On record, so that no other run waits for this one to land them."""
        left = self.held | {bead.id: "its run ended before its review" for bead in self._to_review}
        left |= {bead.id: "its run ended before it landed" for bead in self._to_land}
        left |= {one.id: "" for one in self.arrived.values() if one.status == "proposed"}
        self._ctx.replica.refresh()
        for bead in self._ctx.beads.load(left):
            if bead.status == "closed" and not recorded(bead, "landed"):
                if left[bead.id] and not self._run.brakes.halt:
                    recording.push_branch(self._run, self._ctx, bead)
                recording.record(self._run, self._ctx, bead.id, Verdict("stalled", left[bead.id]))

    def _progress(self) -> Progress:
        run = self._run
        return Progress(
            activities=list(run.activities.copy().values()),
            total=len(self._backlog.ids),
            finished=len(self.arrived) + len(self.closed),
            set_aside=len(self._set_aside),
            seconds=run.brakes.seconds,
            known_cost=run.brakes.spent,
            waiting="the agents to stop" if run.stopping.is_set() else self._waiting,
        )
