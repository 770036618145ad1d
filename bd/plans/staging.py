"""Makes the tracker hold a plan, in one transaction: new tasks are created, and those read before are updated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bd.model import values
from bd.model.vocabulary import PARENT
from bd.plans import ordering, updating
from bd.plans.creating import edge_of, stage_new, stage_new_links
from bd.plans.readings import Known, Reading, Shelf, match
from bd.plans.tasks import FINISHED, Link, Plan, Task
from bd.plans.write_back import take_as_done
from bd.tracker import editing
from bd.tracker.links import Edge
from bd.tracker.transaction import Transaction

Effect = Literal["created", "updated", "unchanged", "deleted"]


class Staged(NamedTuple):
    """Each task's bead, and what became of it. One that was `deleted` in bd stays so."""

    ids: dict[Task, str]
    effects: dict[Task, Effect]
    ticked: Sequence[Task] = ()


def stage_once(tx: Transaction, plan: Plan, parent: str | None = None, *, prefix: str = "") -> Staged:
    """Create every task, and keep no note of where it came from."""
    if not plan.is_literal:
        ordering.settle(plan)
    ids: dict[Task, str] = {}
    links = _with_top(plan, ordering.links_of(plan, lambda task: task.state in FINISHED), _top(tx, plan, parent))
    stage_new(tx, plan, links, ids, prefix=prefix)
    stage_new_links(tx, plan, links, ids)
    for task in plan.tasks:
        updating.stage_first_state(tx, task, ids[task])
    return Staged(ids, dict.fromkeys(plan.tasks, "created"))


def stage_plan(tx: Transaction, plan: Plan, path: str, parent: str | None, *, on_disk: bool, ticks: bool) -> Staged:
    """`path` is as the project knows it. With `ticks`, the file is about to be marked for the beads that are done."""
    top = _top(tx, plan, parent)
    shelf = Shelf(tx, plan, path, top)
    known = shelf.known()
    found = match(plan, known, may_be_another=plan.is_literal or not on_disk)
    ticked = take_as_done(plan, {task: one.bead for task, one in found.items()}) if ticks else []
    if not plan.is_literal:
        ordering.settle(plan)
        _add_origins(plan, path)
    _leave_behind(tx, plan, shelf, known, found)
    deleted = {task for task, one in found.items() if one.bead.status == "tombstone"}
    first_op = len(tx.change.ops)

    over = {task for task in plan.tasks if _is_over(task, found.get(task))}
    links = ordering.links_of(plan, over.__contains__)
    links = _with_top(plan, [link for link in links if not {link.source, link.target} & deleted], top)
    ids = {task: one.bead.id for task, one in found.items()}
    stage_new(tx, plan, links, ids, seed=shelf.tag)
    is_first = {link: link.source not in found for link in links}
    if found:  # an edge between two beads that were both there is the user's to remove
        is_first |= {link: link.target not in found for link in links if isinstance(link.source, str)}
    stage_new_links(tx, plan, [link for link in links if is_first[link]], ids)
    readings = _readings(plan, links, ids)
    if not plan.is_partial:
        _relink(tx, plan, found, readings, ids, over, keeps_top=top is None)

    for task in reversed(plan.tasks):  # an epic closes after its tasks
        if task not in found:
            updating.stage_first_state(tx, task, ids[task])
        elif task not in deleted:
            if plan.is_partial:
                _keep_surroundings(found[task], readings[task])
            updating.stage_fields(tx, plan, task, found[task], readings[task])
            updating.stage_state(tx, plan, task, found[task], readings[task])
    _reopen_for_new_work(tx, plan, found)

    touched = {op.get("bead") for op in tx.change.ops[first_op:]}
    effects: dict[Task, Effect] = {}
    for position, task in enumerate(plan.tasks):
        shelf.keep(ids[task], readings[task], position, found.get(task))
        effects[task] = "created" if task not in found else "updated" if ids[task] in touched else "unchanged"
    return Staged(ids, effects | dict.fromkeys(deleted, "deleted"), ticked)


def _is_over(task: Task, known: Known | None) -> bool:
    """The file decides where it has just changed, and otherwise the bead."""
    if known is None or (known.bead.status != "tombstone" and task.state != known.reading.state):
        return task.state in FINISHED
    return known.bead.status in ("closed", "tombstone")


def _top(tx: Transaction, plan: Plan, parent: str | None) -> str | None:
    return tx.beads.resolve(parent or plan.parent) if parent or plan.parent else None


def _with_top(plan: Plan, links: list[Link], top: str | None) -> list[Link]:
    placed = {link.source for link in links if link.kind == PARENT}
    return [Link(task, top, PARENT) for task in plan.tasks if top and task not in placed] + links


def _add_origins(plan: Plan, path: str) -> None:
    """Upstream's programs refuse two beads with one external reference, so a repeated id is numbered."""
    seen: Counter[str] = Counter()
    for task in plan.tasks:
        task.fields["spec_id"] = path
        if task.key:
            seen[task.key] += 1
            repeat = f"~{seen[task.key]}" if seen[task.key] > 1 else ""
            task.fields["external_ref"] = f"{path}#{plan.name}{'/' if plan.name else ''}{task.key}{repeat}"


def _leave_behind(tx: Transaction, plan: Plan, shelf: Shelf, known: list[Known], found: dict[Task, Known]) -> None:
    """A bead whose task has left the file is the user's to close, since the task may only have been archived."""
    taken = set(found.values())
    gone = [] if plan.is_partial else [one for one in known if one not in taken]
    references = {task.fields.get("external_ref"): task for task in plan.tasks}
    for one in gone:
        if (reference := one.bead.record.get("external_ref")) and reference in references and not plan.is_literal:
            tx.change.set(one.bead.id, {"external_ref": None})
            plan.warn(references[reference], f"is taken for another task than {one.bead.id}, which had that id")
        if not found and one.tag:
            shelf.forget(one)
    if still_open := [one.bead.id for one in gone if one.bead.status not in ("closed", "tombstone")]:
        listed = " ".join(still_open[:8]) + (f" and {len(still_open) - 8:,} more" if len(still_open) > 8 else "")
        plan.warn_at(None, f"no longer has the tasks of {listed}; they stay, and `bd close ID --wontfix` drops one")


def _readings(plan: Plan, links: list[Link], ids: dict[Task, str]) -> dict[Task, Reading]:
    readings = {
        task: Reading(
            task.key,
            task.title,
            task.parent.title if task.parent else "",
            task.state,
            updating.digests_of(task),
            values.labels(task.fields.get("labels", ())),
        )
        for task in plan.tasks
    }
    for link in dict.fromkeys(links):
        if isinstance(link.source, Task):
            readings[link.source].links.append(list(edge_of(link, ids)[1:]))
    return readings


def _relink(
    tx: Transaction,
    plan: Plan,
    found: dict[Task, Known],
    readings: dict[Task, Reading],
    ids: dict[Task, str],
    over: set[Task],
    *,
    keeps_top: bool,
) -> None:
    position = {ids[task]: number for number, task in enumerate(plan.tasks)}
    finished = {ids[task] for task in over}
    removed: list[Edge] = []
    added: list[tuple[Task, Edge]] = []
    for task, known in found.items():
        if known.bead.status == "tombstone":
            continue
        before, now = known.reading.links, readings[task].links
        added += [(task, (ids[task], target, kind)) for target, kind in now if [target, kind] not in before]
        has_parent = any(kind == PARENT for _, kind in now)
        for target, kind in (link for link in before if link not in now):
            if kind == PARENT:  # --parent need not be given again
                stays = keeps_top and not has_parent and target not in position
            else:  # ticking a box must not rewrite the edges of its neighbours
                stays = target in finished and position[target] < position[ids[task]]
            if stays:
                now.append([target, kind])
            elif known.tag:
                removed.append((ids[task], target, kind))
        if sorted(now) == sorted(before):
            readings[task].links = before
    updating.stage_links(tx, plan, removed, added)


def _keep_surroundings(known: Known, reading: Reading) -> None:
    """One file out of a folder does not show a task's place among the others."""
    reading.links, reading.under = known.reading.links, known.reading.under
    before = known.reading.digests
    if known.bead.issue_type == "epic" and "issue_type" in before:
        reading.digests["issue_type"] = before["issue_type"]
    if known.bead.parent and "priority" in before:
        reading.digests.setdefault("priority", before["priority"])


def _reopen_for_new_work(tx: Transaction, plan: Plan, found: dict[Task, Known]) -> None:
    new_work = (task for task in plan.tasks if task not in found and task.state not in FINISHED)
    for above in {above for task in new_work for above in task.ancestors() if above.state not in FINISHED}:
        for bead in tx.beads.load([found[above].bead.id] if above in found else []):
            if bead.status == "closed":
                editing.stage_fields(tx, bead, {"status": "open"})
