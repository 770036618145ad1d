"""What bd keeps of each task as it was last read, and how it knows the task again in a file that has changed."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import asdict, dataclass, field
from difflib import SequenceMatcher

from bd.model.bead import Bead
from bd.plans.tasks import Plan, Task, folded
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

_TASKS = "plan-task"  # by bead id, and tagged with the plan
_PLANS = "plan"
_SAME_KEY_LIKENESS = 0.6
_NO_KEY_LIKENESS = 0.75
_MOST_COMPARED = 250_000


@dataclass
class Reading:
    """`digests` has one for each field that the file gave, and `links` each edge's target and type."""

    key: str = ""
    title: str = ""
    under: str = ""  # its parent's title
    state: str = "open"
    digests: dict[str, str] = field(default_factory=dict)
    labels: list[str] = field(default_factory=list)
    links: list[list[str]] = field(default_factory=list)
    was_unticked: bool = False


@dataclass(eq=False)
class Known:
    """A bead, perhaps deleted, that an earlier reading made."""

    bead: Bead
    reading: Reading
    tag: str = ""


def digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=8).hexdigest()


def project_path(ctx: Context, path: str) -> str:
    """The same in every clone and worktree, for a file that is in the project."""
    real = os.path.realpath(path)
    for root in (ctx.workspace.work_root, ctx.workspace.root):
        if (real + os.sep).startswith(inside := os.path.join(os.path.realpath(root), "")):
            return real[len(inside) :].replace(os.sep, "/") or "."
    return real


class Shelf:
    """The readings of one plan. `path` is as the project knows it."""

    def __init__(self, tx: Transaction, plan: Plan, path: str, parent: str | None) -> None:
        self._tx = tx
        self._plan = plan
        self.path = path
        # One file of beads may serve as a pattern for several parents. A tool's tasks are the same work anywhere.
        self._place = {"path": path, "name": plan.name, "parent": (parent or "") if plan.is_literal else ""}
        self.tag = digest(self._place)

    def known(self) -> list[Known]:
        return self._tagged(self.tag) or self._imported() or self._moved()

    def _tagged(self, tag: str) -> list[Known]:
        records = {record.key: record.fields for record in self._tx.records.list(_TASKS, tag=tag)}
        names = Reading.__dataclass_fields__
        return [
            Known(bead, Reading(**{name: value for name, value in records[bead.id].items() if name in names}), tag)
            for bead in sorted(self._tx.beads.load(records, deleted=True), key=lambda bead: records[bead.id]["line"])
        ]

    def _imported(self) -> list[Known]:
        """An export holds no readings, so beads that came by one are known by their file and title."""
        beads = [] if self._plan.is_literal else self._tx.select(spec=self.path, status="all").page(limit=0)
        return [
            Known(bead, Reading(title=bead.title, links=[[e["depends_on_id"], e["type"]] for e in bead.edges]))
            for bead in beads
            if bead.record.get("spec_id") == self.path and not self._tx.records.get(_TASKS, bead.id)
        ]

    def _moved(self) -> list[Known]:
        """Those of a file that is gone, if this is plainly that file, as after OpenSpec has archived it."""
        for record in self._tx.records.list(_PLANS):
            is_gone = not os.path.exists(os.path.join(self._tx.workspace.work_root, record.fields["path"]))
            if is_gone and not self._plan.is_literal and record.fields["name"] == self._plan.name:
                earlier = self._tagged(record.key)
                titles = {folded(one.reading.title) for one in earlier}
                shared = sum(folded(task.title) in titles for task in self._plan.tasks)
                if 4 * shared > 3 * max(len(earlier), len(self._plan.tasks)):
                    self._plan.warn_at(None, f"taken for {record.fields['path']}, which is gone and had these tasks")
                    return earlier
        return []

    def keep(self, bead_id: str, reading: Reading, position: int, earlier: Known | None) -> None:
        if not earlier or (earlier.reading, earlier.tag) != (reading, self.tag):
            self._tx.change.put(_TASKS, bead_id, asdict(reading) | {"line": position}, tag=self.tag)
        if not position and not self._tx.records.get(_PLANS, self.tag):
            self._tx.change.put(_PLANS, self.tag, self._place)

    def forget(self, known: Known) -> None:
        self._tx.change.drop(_TASKS, known.bead.id)


def _under(task: Task) -> str:
    return task.parent.title if task.parent else ""


def _likeness(task: Task, known: Known) -> float:
    new, old = folded(task.title), folded(known.reading.title)
    matcher = SequenceMatcher(None, new, old, autojunk=False)
    if old and (new.startswith(f"{old} ") or old.startswith(f"{new} ")):  # a remark was added or taken off
        return max(matcher.ratio(), _NO_KEY_LIKENESS)
    return matcher.ratio() if matcher.quick_ratio() >= _SAME_KEY_LIKENESS else 0.0


def match(plan: Plan, known: list[Known], *, may_be_another: bool) -> dict[Task, Known]:
    """Pair tasks with their beads, the surest signs first. Tools renumber tasks, so a title outweighs most ids.

    Where the text `may_be_another` plan under the same name, most of the earlier one must still be there.
    """
    found: dict[Task, Known] = {}

    def pair(sign: Callable[[str, str, str], Hashable], allows: Callable[[Task, Known], bool] | None = None) -> None:
        taken = set(found.values())
        waiting: dict[Hashable, list[Known]] = {}
        for one in (one for one in known if one not in taken):
            waiting.setdefault(sign(one.reading.key, folded(one.reading.title), one.reading.under), []).append(one)
        for task in (task for task in plan.tasks if task not in found):
            signed = sign(task.key, folded(task.title), _under(task))
            if signed and waiting.get(signed) and (not allows or allows(task, waiting[signed][0])):
                found[task] = waiting[signed].pop(0)

    pair(lambda key, title, under: (key, title, under))
    pair(lambda key, title, under: (title, under), lambda task, one: not plan.is_partial)
    pair(lambda key, title, under: (key, title))
    repeats = Counter(folded(task.title) for task in plan.tasks)
    pair(lambda key, title, under: title, lambda task, one: repeats[folded(task.title)] == 1 and not plan.is_partial)
    pair(lambda key, title, under: key, lambda task, one: _likeness(task, one) >= _SAME_KEY_LIKENESS)
    if may_be_another and 2 * len(found) <= len(known):
        return {}
    # Other words under an old id may be another task, which must not pass for work that is done or under way.
    is_retitled = plan.lasting_keys and (plan.is_partial or 2 * len(found) >= len(known))
    if found or plan.lasting_keys:
        pair(lambda key, title, under: key, lambda task, one: is_retitled or one.bead.status == "open")
    _pair_groups(plan, known, found)
    _pair_reworded(plan, known, found)
    return found


def _pair_groups(plan: Plan, known: list[Known], found: dict[Task, Known]) -> None:
    """A heading that was renamed still holds its tasks."""
    free = {one.bead.id: one for one in set(known) - set(found.values())}
    children = plan.children()
    for group in (task for task in reversed(plan.tasks) if task.is_group and task not in found):
        former = Counter(found[child].bead.parent for child in children[group] if child in found)
        if former and (parent := former.most_common(1)[0][0]) in free:
            found[group] = free.pop(parent or "")


def _pair_reworded(plan: Plan, known: list[Known], found: dict[Task, Known]) -> None:
    taken = set(found.values())
    tasks = [task for task in plan.tasks if task not in found]
    free = [one for one in known if one not in taken]
    if plan.lasting_keys or len(tasks) * len(free) > _MOST_COMPARED:
        return
    pairs = [(task, one) for task in tasks for one in free if _under(task) == one.reading.under]
    for likeness, task, one in sorted(((_likeness(*pair), *pair) for pair in pairs), key=lambda scored: -scored[0]):
        is_other_key = plan.is_literal and task.key != one.reading.key
        if likeness >= _NO_KEY_LIKENESS and task not in found and one not in taken and not is_other_key:
            found[task] = one
            taken.add(one)
            plan.warn(task, f"is taken for a new wording of {one.bead.id}, {one.reading.title[:60]!r}")
