"""Turns what a plan says and implies about order into edges, and finds how much of it can run side by side.

An edge to a parent goes to the tasks in it. Otherwise nothing would be ready until someone had closed the epic.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from bd.model.graph import ends_first, shortest_path, tangles
from bd.model.vocabulary import PARENT, WAITING_EDGES
from bd.plans.tasks import FINISHED, Link, Plan, Task


def settle(plan: Plan) -> None:
    """Apply the rules that hold for tasks in any format: what is an epic, and what is finished."""
    children = plan.children()
    for task in plan.tasks:
        if task.state not in FINISHED and any(above.state == "dropped" for above in task.ancestors()):
            task.state = "dropped"
        if task.is_optional or any(above.is_optional for above in task.ancestors()):
            task.is_optional = True
            task.fields |= {"labels": [*task.fields.get("labels", ()), "optional"], "priority": 3}
    for task in (task for task in reversed(plan.tasks) if task in children):
        task.fields["issue_type"] = "epic"
        if task.is_group and all(child.state in FINISHED for child in _below(task, children)):
            task.state = "done"
    left = [task for task in plan.tasks if task.state not in FINISHED and task.parent and task.parent.state == "done"]
    plan.warn_of_all(
        [task for task in left if not task.is_optional], "these stay open, though their parent is finished"
    )


def _below(task: Task, children: Mapping[Task | None, list[Task]]) -> list[Task]:
    found = list(children.get(task, ()))
    for child in found:
        found += children.get(child, ())
    return found


def links_of(plan: Plan, is_over: Callable[[Task], bool]) -> list[Link]:
    """`is_over` is true of a task that holds nothing back, because it is finished or its bead was deleted."""
    if plan.is_literal:
        return plan.links
    order = _Order(plan, is_over)
    stated = [(task, other) for task in plan.tasks for other in order.stated(task)]
    implied = [(task, other) for task in plan.tasks for other in order.implied(task)]
    parents = [Link(task, task.parent, PARENT) for task in plan.tasks if task.parent]
    return parents + [Link(task, other, "blocks") for task, other in _without_loops(plan, stated, implied)]


class _Order:
    def __init__(self, plan: Plan, is_over: Callable[[Task], bool]) -> None:
        self._plan = plan
        self._is_over = is_over
        children = plan.children()
        self._leaves = {
            task: [one for one in (task, *_below(task, children)) if one not in children] for task in plan.tasks
        }

    def _carriers(self, task: Task) -> list[Task]:
        """A closed epic passes no block on, so its open tasks take over its waits."""
        found = [task]
        while not self._is_over(task) and (above := found[-1].parent) and self._is_over(above):
            found.append(above)
        return found

    def stated(self, task: Task) -> Iterable[Task]:
        for carrier in self._carriers(task):
            for other in dict.fromkeys(carrier.needs):
                if other is carrier or other in carrier.ancestors():
                    if carrier is task and not self._is_over(task):
                        self._plan.warn(task, f"cannot wait for {other.name}, which it is part of")
                elif carrier not in other.ancestors():
                    yield from [other] if other.state in FINISHED else self._leaves[other]

    def implied(self, task: Task) -> Iterable[Task]:
        step = [other for carrier in self._carriers(task) for other in carrier.after]
        required = self._required(step)
        yield from required
        # A task that was ticked out of turn must not let later ones pass those before it.
        seen = set(step)
        while step and not self._is_over(task) and all(map(self._is_over, required)):
            step = [other for other in dict.fromkeys(one for done in step for one in done.after) if other not in seen]
            seen.update(step)
            required = self._required(step)
            yield from (other for other in required if not self._is_over(other))

    def _required(self, tasks: list[Task]) -> list[Task]:
        return [leaf for task in tasks for leaf in self._leaves[task] if not leaf.is_optional]


def _without_loops(
    plan: Plan, stated: list[tuple[Task, Task]], implied: list[tuple[Task, Task]]
) -> list[tuple[Task, Task]]:
    """What is stated wins over what is implied, and within each an edge that points back up the file wins."""
    name = {task: str(position) for position, task in enumerate(plan.tasks)}
    pairs = list(dict.fromkeys([*sorted(stated, key=lambda pair: int(name[pair[1]]) > int(name[pair[0]])), *implied]))
    graph = {name[task]: [name[task.parent]] if task.parent else [] for task in plan.tasks}
    for task, other in pairs:
        graph[name[task]].append(name[other])
    tangle_of = {member: number for number, tangle in enumerate(tangles(graph, graph.__getitem__)) for member in tangle}
    suspects = [(one, other) for one, other in pairs if tangle_of.get(name[one], -1) == tangle_of.get(name[other])]
    for task, other in suspects:
        graph[name[task]].remove(name[other])
    left_out: dict[Task, list[Task]] = {}
    for task, other in suspects:
        if shortest_path([name[other]], name[task], graph.__getitem__):
            left_out.setdefault(task, []).append(other)
        else:
            graph[name[task]].append(name[other])
    for task, others in left_out.items():
        names = ", ".join(other.name for other in others[:5])
        plan.warn(task, f"does not wait for {names}: with the dependencies that the file states, that would be a cycle")
    return [(task, other) for task, other in pairs if other not in left_out.get(task, ())]


def waves(work: Sequence[str], edges: Iterable[tuple[str, str, str]]) -> list[list[str]]:
    """The beads of `work` that have no part in it, in the rounds in which they can be done."""
    live = set(work)
    # Each bead is two nodes, so that a child starts when its parent may, and a parent ends when its children have.
    linked = {f"end {bead}": [f"start {bead}"] for bead in work}
    parents = set()
    for source, target, kind in edges:
        if source in live and target in live and kind in (PARENT, *WAITING_EDGES):
            linked.setdefault(f"start {source}", []).append(f"{'start' if kind == PARENT else 'end'} {target}")
            if kind == PARENT:
                linked[f"end {target}"].append(f"end {source}")
                parents.add(target)
    rounds: dict[str, int] = {}
    for node in ends_first(linked, linked):
        is_step = node.startswith("end ") and node.removeprefix("end ") not in parents
        rounds[node] = is_step + max((rounds.get(other, 0) for other in linked.get(node, ())), default=0)
    found: dict[int, list[str]] = {}
    for bead in work:
        if bead not in parents:
            found.setdefault(rounds[f"end {bead}"], []).append(bead)
    return [found[number] for number in sorted(found)]
