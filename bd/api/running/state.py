"""What the threads of one run share."""

from __future__ import annotations

import contextlib
import itertools
import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator

from bd.api.running.results import Activity, Kind, News, Prompts
from bd.delivery.running import branches, processes
from bd.delivery.running.brakes import Brakes
from bd.delivery.running.launching import Launcher, Session, Task
from bd.delivery.running.register import Register, new_mark, run_name
from bd.delivery.running.settings import Program, Settings
from bd.delivery.target import Target
from bd.learning.memory import Memory
from bd.model.attempts import failures
from bd.model.bead import Bead
from bd.tracker.context import Context
from bd.workflow.runner import Watch

AT_ONCE = 60  # seconds, within which an agent that fails has hardly begun


class Run:
    """A context serves one thread, so each thread opens its own. Only the main one talks to the front end."""

    def __init__(self, ctx: Context, target: Target, settings: Settings, prompts: Prompts) -> None:
        assert ctx.home
        self.settings = settings
        self.prompts = prompts
        self.mark = new_mark()
        self.name = run_name(self.mark)
        self.register = Register(ctx.home)
        self.brakes = Brakes(settings)
        self.stopping = threading.Event()
        self.news: queue.SimpleQueue[News] = queue.SimpleQueue()
        self.activities: dict[str, Activity] = {}
        self.attempts: Counter[str] = Counter()  # by bead; a bead that is a key was taken
        self.failed: Counter[str] = Counter()
        self.agent_seconds: list[float] = []
        self.lessons: list[Memory] = []
        self.checking: set[str] = set()  # the beads whose agents are done, and whose gates are running
        self._seats = threading.Semaphore(settings.jobs)
        self.green_tips: set[str] = set()
        self._workspace, self._clock = ctx.workspace, ctx.now
        self._env = {**ctx.env, processes.MARK: self.mark}
        self._launcher = Launcher(self.register, self.mark, settings.timeout, self.stopping)
        self._numbers = itertools.count(1)
        self._checkout = target.git
        self._edits, self._edits_lock = branches.edits(target.git), threading.Lock()

    def open(self, role: str = "run") -> Context:
        """Under a name that no other agent has, in any clone."""
        actor = f"{role}-{self.name}-{next(self._numbers)}"
        return Context(self._workspace, env=self._env, actor=actor, clock=self._clock)

    def tell(self, kind: Kind, bead: Bead | None, text: str = "") -> None:
        self.news.put(News(kind, bead.id, bead.title, text) if bead else News(kind, text=text))

    def show(self, bead: Bead, doing: str, log: str = "") -> None:
        self.activities[bead.id] = Activity(bead.id, bead.title, doing, time.monotonic(), log)

    def watch(self, *beads: Bead, doing: str) -> Watch:
        """A gate that is ended for an interruption has not failed, so its result must never be seen."""

        @contextlib.contextmanager
        def watching(gate: str, command: str, log: str) -> Iterator[None]:
            self.raise_if_stopping()
            for bead in beads:
                self.show(bead, f"{doing}: {gate.split()[0]}", log)
            yield
            self.raise_if_stopping()

        return watching

    def raise_if_stopping(self) -> None:
        if self.stopping.is_set():
            raise KeyboardInterrupt

    @contextlib.contextmanager
    def seat(self) -> Iterator[None]:
        """One for each agent. A retry may have to wait, since its seat was given away while its gates ran."""
        with self._seats:
            self.raise_if_stopping()
            yield

    def launch(
        self,
        program: Program,
        there: Context,
        bead: Bead,
        prompt: str,
        log: str,
        variables: dict[str, str],
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> Session:
        task = Task(program, bead.id, prompt, log, variables, self.brakes.budget, is_wanted)
        session = self._launcher.run(task, there)
        was_turned_away = session.told.trouble and session.told.cost is None and session.seconds < AT_ONCE
        self.brakes.pay(0 if was_turned_away else session.told.cost)
        self.agent_seconds.append(session.seconds)
        return session

    def failures(self, bead: Bead) -> int:
        """The run keeps a count of its own, since an agent can reset the one on its bead."""
        return max(len(failures(bead)), self.failed[bead.id])

    def strays(self) -> str:
        """In words, what has changed in the run's own checkout since the last look."""
        with self._edits_lock:
            before, self._edits = self._edits, branches.edits(self._checkout)
            names = sorted({name for name, _ in self._edits - before})
        listed = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
        return f"{self._checkout.directory} changed meanwhile ({listed}); none of that lands" if names else ""
