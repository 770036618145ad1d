"""What a run gives its front end: the makings of a prompt, news as it goes, and a report at the end."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from bd.api.briefing import Briefing
from bd.api.claiming import ClaimNews
from bd.api.reviewing import UnderReview
from bd.learning.memory import Memory

Kind = Literal[
    "started", "failed", "reviewing", "closed", "landed", "proposed", "set_aside", "unfinished", "waiting", "warning"
]  # fmt: skip
Outcome = Literal["done", "blocked", "stuck", "capped", "stopped", "interrupted"]


class Assignment(NamedTuple):
    """All that an attempt is told. `conflicts` are files of a merge under way; `lessons` come from this run."""

    briefing: Briefing
    news: ClaimNews
    attempt: int
    attempts: int
    seconds: float
    slot: int
    last_failure: str
    last_words: str
    conflicts: list[str]
    lessons: list[Memory]
    memories: list[Memory]


class Prompts(NamedTuple):
    work: Callable[[Assignment], str]
    review: Callable[[UnderReview], str]


class News(NamedTuple):
    kind: Kind
    id: str = ""
    title: str = ""
    text: str = ""


class Activity(NamedTuple):
    """`since` is by the monotonic clock, and `log` the file that its agent or gate is writing."""

    id: str
    title: str
    doing: str
    since: float
    log: str = ""


class Progress(NamedTuple):
    activities: list[Activity]
    total: int
    finished: int
    set_aside: int
    seconds: float
    known_cost: float
    waiting: str


class Entry(NamedTuple):
    """One bead of a report. `attempts` are those of this run, and `next` is the command for a person."""

    id: str
    title: str
    reason: str = ""
    attempts: int = 0
    commit: str | None = None
    branch: str | None = None
    log: str | None = None
    next: str | None = None


class Stop(NamedTuple):
    code: str
    reason: str
    hint: str


class Report(NamedTuple):
    """`ok`: all that it took has landed, and nothing waits for a person.

    `local`: no remote has what landed.
    `closed` needed no landing. `unfinished` were taken and given back, `blocked` cannot start, and `not_started`
    could have. `cost` is in dollars, and null unless every agent reported one; `known_cost` is what was reported.
    """

    ok: bool
    outcome: Outcome
    stopped: Stop | None
    run: str
    target: str
    local: bool
    landed: list[Entry]
    closed: list[Entry]
    proposed: list[Entry]
    set_aside: list[Entry]
    unfinished: list[Entry]
    blocked: list[Entry]
    not_started: list[Entry]
    seconds: float
    agent_seconds: float
    cost: float | None
    known_cost: float
    notices: list[str]


class Preview(NamedTuple):
    """`would_land` were closed by an earlier run. Each of the `rounds` could start once those before have landed."""

    dry_run: bool
    command: str
    reviewer: str | None
    jobs: int
    attempts: int
    timeout: float
    target: str
    would_land: list[Entry]
    rounds: list[list[Entry]]
    blocked: list[Entry]
    notices: list[str]
