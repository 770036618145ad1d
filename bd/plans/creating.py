"""Creates the beads of a plan's new tasks, and says what is wrong with one in the plan's own terms."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from typing import Any

from bd.errors import BdError
from bd.model.facts import ModeChoice
from bd.model.vocabulary import PARENT
from bd.plans.tasks import Link, Plan, Task
from bd.tracker import ids as new_ids
from bd.tracker.creating import stage_drafts
from bd.tracker.links import Edge, new_edges
from bd.tracker.transaction import Transaction

_HANDLE = re.compile(r"'<entry (\d+)>'")
_SET_AFTERWARDS = ("metadata_refs",)


def given_fields(task: Task) -> dict[str, Any]:
    given = {name: value for name, value in task.fields.items() if value not in ("", None, [])}
    return {name: value for name, value in given.items() if name not in _SET_AFTERWARDS} | {"title": task.title}


def edge_of(link: Link, ids: dict[Task, str]) -> Edge:
    source, target = (end if isinstance(end, str) else ids[end] for end in link[:2])
    return source, target, link.kind


def stage_new(
    tx: Transaction, plan: Plan, links: Sequence[Link], ids: dict[Task, str], *, seed: str = "", prefix: str = ""
) -> None:
    """Create the tasks that `ids` lacks, with their parents, and add them to it.

    Ids follow from a `seed`, so that two clones which read one plan before they sync make one set of beads.
    """
    tasks = [task for task in plan.tasks if task not in ids]
    handles = {task: f"<entry {position}>" for position, task in enumerate(plan.tasks)}
    parents = {link.source: link.target for link in reversed(links) if link.kind == PARENT}
    taken: set[str] = set()
    drafts = []
    for task in tasks:
        draft = given_fields(task) | {"key": handles[task]}
        if parent := parents.get(task):
            draft["parent"] = parent if isinstance(parent, str) else ids.get(parent) or handles[parent]
        if not plan.has_child_ids:
            draft["id"] = _free_id(tx, prefix or tx.prefix, seed and f"{seed}\n{task.key}\n{task.title}", taken)
        drafts.append(draft)
    try:
        ids.update(zip(tasks, stage_drafts(tx, drafts), strict=True))
    except BdError as error:
        raise _located(plan, error, tasks[0]) from None
    for task in tasks:
        if task.mode:
            tx.change.record(ids[task], ModeChoice(task.mode))
        if references := task.fields.get("metadata_refs"):
            tx.change.metadata(ids[task], {name: ids[other] for name, other in references.items()}, ())


def stage_new_links(tx: Transaction, plan: Plan, links: Sequence[Link], ids: dict[Task, str]) -> None:
    """Add the edges that start at new beads, or at beads outside the plan. Any that breaks a rule refuses them all."""
    names = {ids[task]: f"'<entry {position}>'" for position, task in enumerate(plan.tasks)}
    made = {(op["bead"], op["to"], op["type"]) for op in tx.change.ops if op["do"] == "link"}
    try:
        edges = new_edges(tx, [edge_of(link, ids) for link in links], names)
    except BdError as error:
        raise _located(plan, error, plan.tasks[0]) from None
    for edge in edges:
        if edge not in made:
            tx.change.link(*edge)


def _free_id(tx: Transaction, prefix: str, seed: str, taken: set[str]) -> str:
    while True:
        entropy = hashlib.blake2b(seed.encode(errors="replace"), digest_size=8).digest() if seed else None
        bead_id = f"{prefix}-{new_ids.random_suffix(entropy)}"
        if bead_id not in taken and not tx.beads.is_id_taken(bead_id):
            taken.add(bead_id)
            return bead_id
        seed = seed and f"{seed}\n"


def _located(plan: Plan, error: BdError, default: Task) -> BdError:
    """The tracker knows tasks only by their handles."""

    def named(handle: re.Match[str]) -> str:
        task = plan.tasks[int(handle[1])]
        return repr((task.key or task.title)[:60])

    first = _HANDLE.search(error.message)
    task = plan.tasks[int(first[1])] if first else default
    cause = _HANDLE.sub(named, re.sub(rf"^{_HANDLE.pattern}: ", "", error.message))
    quoted = (name for name, value in task.fields.items() if value and repr(str(value).lower()) in cause.lower())
    field = "depends_on" if error.code in ("cycle", "edge_exists") else next(quoted, "title")
    fault = plan.fault(task, field, cause, "" if _HANDLE.search(error.hint) else error.hint)
    fault.code = error.code if error.code == "cycle" else fault.code
    return fault
