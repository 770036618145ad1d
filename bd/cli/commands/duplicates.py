from __future__ import annotations

from typing import NotRequired, TypedDict

from bd.api import tidiness
from bd.api.tidiness import Twin
from bd.cli.app import App
from bd.cli.declaring import declare, switch
from bd.errors import BdError
from bd.text.display import one_line


class TwinJson(TypedDict):
    id: str
    title: str
    status: str
    priority: int
    references: int
    dependents: int
    dependencies: int
    weight: int
    is_merge_target: bool


class TwinGroup(TypedDict):
    title: str
    suggested_target: str
    suggested_sources: list[str]
    suggested_action: str
    note: str
    issues: list[TwinJson]


class TwinsMerged(TypedDict):
    target: str
    sources: list[str]
    closed: list[str]
    linked: list[str]
    reparented: list[str]
    errors: list[str]


class Duplicates(TypedDict):
    duplicate_groups: int
    groups: list[TwinGroup]
    merge_results: NotRequired[list[TwinsMerged]]


@declare(
    switch("--auto-merge", help="Close each copy as a duplicate of the most linked."),
    switch("--dry-run", help="Only list them."),
)
def command(app: App, auto_merge: bool, dry_run: bool) -> Duplicates:
    """List unfinished beads that say exactly the same."""
    groups = [*map(_group, tidiness.duplicates(app.ctx))]
    app.show([f"{one_line(one['title'], 80)}\n  {one['suggested_action']}" for one in groups] or "No two are the same.")
    found = Duplicates(duplicate_groups=len(groups), groups=groups)
    if auto_merge and not dry_run:
        found["merge_results"] = [_merge(app, one["suggested_target"], one["suggested_sources"]) for one in groups]
    return found


def _group(twins: list[Twin]) -> TwinGroup:
    kept, *copies = (twin.bead.id for twin in twins)
    return {
        "title": twins[0].bead.title,
        "suggested_target": kept,
        "suggested_sources": copies,
        "suggested_action": " && ".join(f"bd duplicate {copy} --of {kept}" for copy in copies),
        "note": f"{kept} has the most links, or is the oldest",
        "issues": [
            {
                "id": twin.bead.id,
                "title": twin.bead.title,
                "status": twin.bead.status,
                "priority": twin.bead.priority,
                "references": twin.references,
                "dependents": twin.dependents,
                "dependencies": len(twin.bead.edges),
                "weight": twin.weight,
                "is_merge_target": twin.bead.id == kept,
            }
            for twin in twins
        ],
    }


def _merge(app: App, kept: str, copies: list[str]) -> TwinsMerged:
    closed, moved, errors = [], [], []
    for copy in copies:
        try:
            moved += tidiness.merge_duplicate(app.ctx, copy, kept)
        except BdError as error:
            app.fail(error, as_json=False)
            errors.append(error.message)
        else:
            closed.append(copy)
            app.confirm(f"✓ Closed {copy} as a duplicate of {kept}")
    return TwinsMerged(target=kept, sources=copies, closed=closed, linked=closed, reparented=moved, errors=errors)
