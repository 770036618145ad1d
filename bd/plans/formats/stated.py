"""The dependencies that a checklist states in words, beside a task or in a section of their own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, product

from bd.plans.outline import Node
from bd.plans.tasks import Plan, Task

_WAITS = r"depends? (?:up)?on|dependent on|blocked by|waits? for"
# After these, a number may be a version or a requirement, so it counts only where it is plainly a task's.
_MAY_WAIT = r"requires?|needs?|after"
_LABEL = r"(?:depends(?: on)?|dependenc(?:y|ies)|deps|blocked by|prerequisites?|after|依赖|依存)[*_]*+[:：]"
_STATEMENT = re.compile(rf"(?i)(?<![a-z])(?:(?P<label>{_LABEL})|(?P<sure>{_WAITS})|{_MAY_WAIT}|(?P<blocks>blocks))")
_BETWEEN = re.compile(r"(?i)(?:[\s,&+/*_`:#\[(]|and\b|tasks?\b)*+")
_RANGE = re.compile(r"\s*(?:[-–—~]|\.\.+|to\b|through\b)\s*")
_DENIAL = re.compile(r"(?i)\b(?:no|not|never|none|nothing|independent|without)\b|n't")
_CLAUSE_VERB = re.compile(rf"(?i)\b(?:({_WAITS}|{_MAY_WAIT})|blocks?|before)\b")


def add_stated_needs(plan: Plan, outline: Node, key: str, nodes: Mapping[Task, Node]) -> None:
    names = _Names(plan, key)
    for task in plan.tasks:
        for text in (nodes[task].text, *nodes[task].body.values()):
            _read_beside(plan, task, text, names)
        task.title = _without_statement(task.title, names)
    for section in outline.walk():
        if section.kind == "heading" and re.search(r"(?i)dependenc|execution order", section.text):
            for line in (
                line for node in (section, *section.walk()) if node.mark is None for line in node.body.values()
            ):
                for waiting, needed in _pairs_in(line, names):
                    waiting.needs.append(needed)


class _Names:
    def __init__(self, plan: Plan, key: str) -> None:
        self.pattern = re.compile(rf"(?<![\w.])(?:{key}|\d+)(?!\w|\.\d)")
        self.position = {task: position for position, task in enumerate(plan.tasks)}
        self._tasks = plan.tasks
        self.by_key: dict[str, list[Task]] = {}
        self.by_title: dict[str, list[Task]] = {}
        for task in plan.tasks:
            number = re.match(r"(?i)\W*+(?:task )?(\d+(?:\.\d+)*)", task.title) if not task.key else None
            self.by_key.setdefault(task.key or (number[1] if number else ""), []).append(task)
            self.by_title.setdefault(re.sub(r"\s*\([^()]*\)$", "", task.title).casefold(), []).append(task)

    def listed(self, text: str, start: int) -> tuple[list[Task], list[str], int]:
        """The tasks that are named from `start` on, the names that fit none or several, and where the list ends."""
        found: list[Task] = []
        unclear: list[str] = []
        while True:
            span = _RANGE.match(text, start) if found else None
            gap = span or _BETWEEN.match(text, start)
            if not gap or not (name := self.pattern.match(text, gap.end())):
                return found, unclear, start
            start = name.end()
            if len(fitting := self.by_key.get(name[0], [])) != 1:
                unclear.append(name[0])
            elif span:
                between = self._tasks[self.position[found[-1]] + 1 : self.position[fitting[0]]]
                found += [*(task for task in between if task.key and task not in fitting[0].ancestors()), *fitting]
            else:
                found += fitting

    def anywhere(self, text: str) -> list[Task]:
        """A bare number in prose is more often a phase's or a count, so only ids with a letter or a dot count."""
        found: list[Task] = []
        end = 0
        for name in self.pattern.finditer(text):
            if (
                name.start() >= end
                and not name[0].isdecimal()
                and not re.search(r"(?i)phases? $", text[: name.start()])
            ):
                tasks, _, end = self.listed(text, name.start())
                found += tasks
        return found


def _read_beside(plan: Plan, task: Task, text: str, names: _Names) -> None:
    for said in _STATEMENT.finditer(text):
        if _DENIAL.search(" ".join(text[: said.start()].split()[-2:])):
            continue
        found, unclear, end = names.listed(text, said.end())
        is_sure = said["label"] or said["sure"]
        if not is_sure and not re.match(r"(?i)[\s:*_]*+(?:tasks?\b|[a-z])", text[said.end() : end]):
            continue
        if is_sure and said["label"]:
            found += names.anywhere(re.split(r"(?i)[;|]|\bblocks\b|\bparallel\b", text[end:])[0])
        if is_sure and not found and not unclear:
            _read_title(plan, task, text, said, names)
        for other in found:
            waiting, needed = (other, task) if said["blocks"] else (task, other)
            waiting.needs.append(needed)
        for name in unclear if is_sure else ():
            problem = "several tasks have" if names.by_key.get(name) else "no task has"
            plan.warn(task, f"depends on {name}, an id that {problem}, so that edge is left out")


def _without_statement(title: str, names: _Names) -> str:
    """The edges say all that a closing `(depends on T1, T2)` does, and the title becomes a commit's subject."""
    if opening := re.search(rf"(?i)\s+\((?:{_WAITS})(?=[^()]*\)$)", title):
        found, unclear, end = names.listed(title, opening.end())
        if found and not unclear and end == len(title) - 1:
            return title[: opening.start()]
    return title


def _read_title(plan: Plan, task: Task, text: str, said: re.Match[str], names: _Names) -> None:
    """A checklist without ids names a task by its title."""
    words = text[said.end() :].partition(")")[0].strip(" *_`\"'.:")
    if len(fitting := names.by_title.get(words.casefold(), [])) == 1:
        task.needs += fitting
    elif text[: said.start()].endswith("(") and not task.key and not _DENIAL.match(words):
        plan.warn(task, f"depends on {words[:60]!r}, which is not the title of one task, so that edge is left out")


def _pairs_in(line: str, names: _Names) -> Iterator[tuple[Task, Task]]:
    """Who waits for whom in `T8 blocks T9, T15`, `T4-T7 before T8`, `T9 depends on T8` or `T1 → T2 → T3`."""
    for clause in re.split(r";|\.\s", line):
        if _DENIAL.search(clause):
            continue
        if len(parts := _CLAUSE_VERB.split(clause)) == 3:
            left, right = names.anywhere(parts[0]), names.anywhere(parts[2])
            waiting, needed = (left, right) if parts[1] else (right, left)
            # Only plain words overrule the file's order: `T4, T6 (after T3 and T5)` does not put T4 after T5.
            is_plain = re.search(rf"(?i)\b(?:{_WAITS}|blocks?)\b", clause) or len(left) == len(right) == 1
            for one, other in product(waiting, needed) if not set(left) & set(right) else ():
                if is_plain or names.position[other] < names.position[one]:
                    yield one, other
        elif len(parts) == 1:
            # Arrows are drawn both ways round, so the file's order says which comes first.
            for left, right in pairwise(map(names.anywhere, re.split(r"→|-+>", clause))):
                pairs = (sorted((one, other), key=names.position.__getitem__) for one in left for other in right)
                yield from ((later, earlier) for earlier, later in pairs if not set(left) & set(right))
