"""What every reader returns: a plan's tasks, in the terms of no format in particular."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from bd.errors import InvalidFile
from bd.text.display import one_line

State = Literal["open", "deferred", "blocked", "done", "dropped"]
FINISHED = ("done", "dropped")

_LONGEST_TITLE = 200


class Tick(NamedTuple):
    """What marks a task as done: `text` in place of the characters from `start` to `end` of a line, counted from 1."""

    path: str
    line: int
    start: int
    end: int
    text: str


@dataclass(eq=False)
class Task:
    """`key` is its id in the file, and `fields` are the bead's, under the names that `Draft` has.

    It waits for what it `needs`, which the file states, and for what it comes `after`, which the file's order implies.
    A heading `is_group`: it has no state of its own, and is finished when its tasks are.
    """

    title: str
    key: str = ""
    fields: dict[str, Any] = field(default_factory=dict)
    state: State = "open"
    parent: Task | None = field(default=None, repr=False)
    needs: list[Task] = field(default_factory=list, repr=False)
    after: list[Task] = field(default_factory=list, repr=False)
    is_group: bool = False
    is_optional: bool = False
    mode: str = ""
    ticks: list[Tick] = field(default_factory=list)
    line: int | None = None
    path: str = ""  # in a plan of several files

    @property
    def name(self) -> str:
        return self.key or repr(one_line(self.title, 40))

    def ancestors(self) -> Iterator[Task]:
        above = self.parent
        while above:
            yield above
            above = above.parent


class Link(NamedTuple):
    """An edge exactly as the file gives it. An end that is text is the id of an existing bead."""

    source: Task | str
    target: Task | str
    kind: str


@dataclass
class Plan:
    """`order` says in a sentence how the edges came about. `name` tells apart the plans that take turns at one path.

    A plan that `is_literal` describes beads and not tasks: it has `links`, nothing is inferred, and any fault refuses
    it. With `lasting_keys` a key always means one task, while other formats number their tasks afresh.
    One that `is_partial` is a single file out of the folder `path`. With `has_child_ids`, ids extend the parent's.
    """

    path: str
    tasks: list[Task] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    order: str = ""
    name: str = ""
    lasting_keys: bool = False
    is_partial: bool = False
    is_literal: bool = False
    has_child_ids: bool = False
    links: list[Link] = field(default_factory=list)
    parent: str = ""
    line_of: Callable[[Task, str], int | None] = lambda task, _: task.line

    def add(self, task: Task) -> Task:
        """A title of several sentences is cut short, and kept whole in the description."""
        whole = " ".join(task.title.split())
        if len(whole) > _LONGEST_TITLE:
            task.fields["description"] = paragraphs(task.title, task.fields.get("description"))
        task.title = one_line(whole, _LONGEST_TITLE)
        self.tasks.append(task)
        return task

    def warn(self, task: Task, text: str) -> None:
        self.warn_at(task.line, f"{task.name} {text}", task.path)

    def warn_at(self, line: int | None, text: str, path: str = "") -> None:
        self.warnings.append(f"{path or self.path}{f':{line}' if line else ''}: {text}")

    def warn_of_all(self, tasks: Sequence[Task], text: str) -> None:
        """One line for a thing that is true of many tasks."""
        if tasks:
            more = f" and {len(tasks) - 6:,} more" if len(tasks) > 6 else ""
            self.warn_at(None, f"{text}: {', '.join(task.name for task in tasks[:6])}{more}")

    def fault(self, task: Task, field_name: str, cause: str, hint: str = "") -> InvalidFile:
        return InvalidFile(
            task.path or self.path,
            f"{task.title.strip()[:60]!r}: {cause}",
            line=self.line_of(task, field_name),
            hint=f"{hint or 'Correct the plan.'} Nothing was created.",
        )

    def children(self) -> dict[Task | None, list[Task]]:
        """The tasks under each parent, and under None those at the top."""
        found: dict[Task | None, list[Task]] = {}
        for task in self.tasks:
            found.setdefault(task.parent, []).append(task)
        return found


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def paragraphs(*texts: str | None) -> str:
    return "\n\n".join(text.strip("\n").rstrip() for text in texts if text and text.strip())


def in_sequence(tasks: Sequence[Task], is_parallel: Callable[[Task], bool] = lambda _: False) -> None:
    """Have each task come after the one before. Neighbours that are parallel count as one step."""
    before: list[Task] = []
    step: list[Task] = []
    for task in tasks:
        if not (step and is_parallel(task) and is_parallel(step[-1])):
            before, step = step, []
        task.after += before
        step.append(task)
