"""What keeps a run from starting another agent: a cap, a host in trouble, or a fault that every bead would meet."""

from __future__ import annotations

import threading
import time
from typing import Literal, NamedTuple

from bd.delivery.running.hosts import Told
from bd.delivery.running.settings import Program, Settings

Sign = Literal["crashed", "idle", "red"]
_PAUSES = (15, 60, 240)  # seconds, where a host that has worked is over its limit and does not say until when
_LONGEST_PAUSE = 6 * 3600
# So many beads in a row that show a sign point to a cause outside them.
_ENOUGH: dict[Sign, int] = {"crashed": 3, "red": 3, "idle": 5}
_TROUBLES = {
    "missing": ("cannot be started", "Check the command, and that it is on the PATH."),
    "logged_out": ("is not logged in", "Log in, and run again."),
    "rate_limited": ("is over its usage limit", "Run again once the limit is lifted."),
    "misconfigured": ("refuses its flags or settings", "`bd run --dry-run` shows its command line."),
    "silent": ("printed nothing in all its time", "It may be waiting out a usage limit. Try it by hand."),
    "refused_tools": ("may not use its tools", "Allow what it needs, in its own settings or with flags after `--`."),
}


class Halt(NamedTuple):
    """Why a run stopped early. `code` is for programs."""

    code: str
    reason: str
    hint: str


class Brakes:
    """The threads of a run share one. `spent` is in dollars, and lacks the `unpriced` sessions."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()
        self._began = time.monotonic()
        self._paused_until = 0.0
        self._pauses = 0
        self._signs: dict[Sign, set[str]] = {sign: set() for sign in _ENOUGH}
        self.has_worked = False
        self.halt: Halt | None = None
        self.blameless: set[str] = set()
        self.spent = 0.0
        self.unpriced = 0

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def pause_left(self) -> float:
        return max(self._paused_until - time.time(), 0)

    @property
    def budget(self) -> float | None:
        return None if self._settings.max_cost is None else self._settings.max_cost - self.spent

    @property
    def cap(self) -> str:
        """The cap on time or money that is reached."""
        most_cost, most_time = self._settings.max_cost, self._settings.max_time
        if most_time and self.seconds >= most_time:
            return "--max-time is reached"
        if most_cost and self.spent >= most_cost:
            return f"--max-cost is reached: ${self.spent:.2f} of ${most_cost:.2f}"
        return "an agent reported no cost, so --max-cost may be reached" if most_cost and self.unpriced else ""

    @property
    def are_on(self) -> bool:
        return bool(self.halt or self.cap or self.pause_left)

    def stop(self, halt: Halt) -> None:
        """The first cause stands."""
        with self._lock:
            self.halt = self.halt or halt

    def pay(self, cost: float | None) -> None:
        with self._lock:
            self.spent += cost or 0
            self.unpriced += cost is None

    def succeeded(self) -> None:
        with self._lock:
            self.has_worked, self._pauses = True, 0
            for beads in self._signs.values():
                beads.clear()

    def trouble(self, program: Program, told: Told) -> str:
        """Pause or stop for a host that cannot work. Returns the cause in words."""
        assert told.trouble
        state, hint = _TROUBLES[told.trouble]
        reason = f"{program.label} {state}: {told.error or ', '.join(dict.fromkeys(told.refused))}".rstrip(": ")
        if told.trouble == "refused_tools" and program.host.allow:
            hint += f" For example: bd run --agent {program.name} -- {program.host.allow}"
        can_wait = told.resets or (self.has_worked and program is self._settings.agent)
        if not (told.trouble == "rate_limited" and can_wait and self._pause(told.resets)):
            self.stop(Halt(told.trouble, reason, hint))
        return reason

    def _pause(self, resets: float | None) -> bool:
        with self._lock:
            if self.pause_left:  # the agents that run side by side all meet the same limit
                return True
            if self._pauses == len(_PAUSES):
                return False
            seconds = max(resets - time.time(), 1) if resets else _PAUSES[self._pauses]
            if seconds > min(_LONGEST_PAUSE, (self._settings.max_time or float("inf")) - self.seconds):
                return False
            self._paused_until, self._pauses = time.time() + seconds, self._pauses + 1
            return True

    def suspect(self, sign: Sign, bead_id: str) -> bool:
        """Whether enough beads have shown this sign since the last success."""
        with self._lock:
            self._signs[sign].add(bead_id)
            return len(self._signs[sign]) >= _ENOUGH[sign]

    def acquit(self, sign: Sign, halt: Halt) -> None:
        """Stop, and note that the beads which showed this sign are to get their attempts back."""
        self.stop(halt)
        with self._lock:
            self.blameless |= self._signs[sign]
