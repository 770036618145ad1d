"""What lies above and below a bead: its tree of dependencies, and the progress of an epic's children."""

from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict, cast

from bd.errors import InvalidInput
from bd.model import values
from bd.model.bead import Bead
from bd.model.shapes import Issue
from bd.store.beads import Direction
from bd.store.edges import child_counts
from bd.tracker.context import Context

_WAYS: tuple[Direction, ...] = ("down", "up")


class TreeNode(Issue):
    depth: int
    parent_id: str
    edge_from_parent: NotRequired[str]
    truncated: bool


class Branch(NamedTuple):
    """A bead, and the edge by which the walk reached it. `truncated` says that more lies beyond the depth limit."""

    bead: Bead
    depth: int
    parent: str
    edge: str
    direction: str
    truncated: bool = False

    def to_json(self) -> TreeNode:
        node = cast("TreeNode", self.bead.to_json())
        node["depth"], node["parent_id"], node["truncated"] = self.depth, self.parent, self.truncated
        if self.edge:
            node["edge_from_parent"] = self.edge
        return node


def dependency_tree(
    ctx: Context, bead_id: str, *, direction: str = "down", max_depth: int = 50, status: Sequence[str] | None = None
) -> list[Branch]:
    """Each bead once. `down` is what the root waits for, `up` what waits for it; `status` keeps ancestors too."""
    if direction not in (*_WAYS, "both"):
        raise InvalidInput(f"invalid direction {direction!r}", hint="Use down, up or both.")
    if max_depth < 1:
        raise InvalidInput(f"invalid depth {max_depth}", hint="Give 1 for the root alone, or more.")
    root = ctx.beads.get(bead_id)
    tree: list[Branch] = []
    seen: set[str] = set()
    stack = [Branch(root, 0, "", "", direction)]
    while stack:
        branch = stack.pop()
        if branch.bead.id in seen:
            continue
        seen.add(branch.bead.id)
        beyond = [
            Branch(other, branch.depth + 1, branch.bead.id, kind, way)
            for way in _WAYS
            if branch.direction in (way, "both")
            for other, kind in ctx.beads.linked(branch.bead.id, way)
            if kind != "relates-to" and other.id not in seen
        ]
        at_limit = branch.depth + 1 >= max_depth
        tree.append(branch._replace(truncated=at_limit and bool(beyond)))
        stack += [] if at_limit else reversed(beyond)
    return tree if status is None else _with_status(tree, values.words(values.not_blank("status", status)))


def _with_status(tree: list[Branch], statuses: list[str]) -> list[Branch]:
    wanted = set(map(values.status_name, statuses))
    kept: set[str] = set()
    for branch in reversed(tree):
        if branch.bead.status.lower() in wanted or branch.bead.id in kept:
            kept |= {branch.bead.id, branch.parent}
    return [branch for branch in tree if branch.bead.id in kept]


class EpicJson(TypedDict):
    epic: Issue
    total_children: int
    closed_children: int
    eligible_for_close: bool


class EpicStatus(NamedTuple):
    epic: Bead
    closed: int
    total: int

    @property
    def eligible(self) -> bool:
        return self.closed == self.total

    def to_json(self) -> EpicJson:
        return {
            "epic": self.epic.to_json(),
            "total_children": self.total,
            "closed_children": self.closed,
            "eligible_for_close": self.eligible,
        }


def epic_statuses(ctx: Context) -> list[EpicStatus]:
    """The epics that are not closed and have children."""
    epics = ctx.select(issue_type="epic").unfinished().beads()
    counts = child_counts(ctx.replica, (epic.id for epic in epics))
    return [EpicStatus(epic, *counts[epic.id]) for epic in epics if epic.id in counts]
