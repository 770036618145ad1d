"""A wait is a bead of type `gate`. It holds others back until a person, a time, a pull request or a CI run lets go."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.text.times import DAY, HOUR, MINUTE, SECOND

KINDS = ("human", "timer", "gh:pr", "gh:run")
NANOSECONDS = 1000  # in a microsecond. Upstream stores `timeout` in them
_UNITS = {"ms": SECOND // 1000, "s": SECOND, "m": MINUTE, "h": HOUR, "d": DAY, "w": 7 * DAY}
_PART = r"(\d+(?:\.\d+)?)(ms|[smhdw])"
_LONGEST = 100 * 365 * DAY  # upstream's 64 bits hold 292 years

Outcome = Literal["resolved", "pending", "escalated", "error"]


class Wait(NamedTuple):
    """`holds` are the unfinished beads that wait for it."""

    bead: Bead
    holds: Sequence[str] = ()

    @property
    def kind(self) -> str:
        return str(self.bead.record.get("await_type") or "human")

    @property
    def target(self) -> str:
        """The pull request or the run."""
        return str(self.bead.record.get("await_id", ""))

    @property
    def reason(self) -> str:
        return self.bead.description.partition("\n\nReason: ")[2]

    @property
    def ends(self) -> int | None:
        """When a timer lets go, or any other wait is overdue."""
        timeout = self.bead.record.get("timeout")
        if type(timeout) is not int or timeout <= 0:
            return None
        return (self.bead.instant("created_at") or 0) + timeout // NANOSECONDS

    def has_run_out(self, now: int) -> bool:
        return self.ends is not None and self.ends <= now


class Finding(NamedTuple):
    """`escalated` is a wait that will not end by itself, such as one for a run that failed."""

    wait: Wait
    outcome: Outcome
    detail: str


def parse_timeout(text: str) -> int:
    """`90s`, `1h30m` or `2d`, in microseconds. Unlike in a date, `m` is minutes, as upstream has it."""
    compact = "".join(text.lower().split())
    if re.fullmatch(f"(?:{_PART})+", compact):
        length = sum(float(count) * _UNITS[unit] for count, unit in re.findall(_PART, compact))
        if 1 <= length <= _LONGEST:
            return int(length)
    raise InvalidInput(f"invalid timeout {text[:40]!r}", hint="Give a length of time, such as 90s, 30m, 2h or 3d.")
