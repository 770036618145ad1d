from __future__ import annotations

from typing import Any, TypedDict

from bd.api import finding
from bd.cli.app import App
from bd.cli.declaring import declare, switch
from bd.cli.options import filters, read_filters
from bd.errors import InvalidInput
from bd.text.display import one_line

_GROUPINGS = ("status", "priority", "type", "assignee", "label")


class Count(TypedDict):
    count: int


class GroupCount(Count):
    group: str


class Counts(TypedDict):
    total: int
    groups: list[GroupCount]


@declare(*(switch(f"--by-{name}", help=f"Count each {name} apart.") for name in _GROUPINGS), *filters())
def command(app: App, /, **given: Any) -> Count | Counts:
    """Count beads, closed ones included."""
    groupings = [name for name in _GROUPINGS if given.pop(f"by_{name}")]
    if len(groupings) > 1:
        raise InvalidInput("only one --by- flag can be given", code="usage", hint="Run the command once for each.")
    total = finding.count(app.ctx, **read_filters(given))
    if not groupings:
        app.show(str(total))
        return Count(count=total)
    groups = finding.count_by(app.ctx, groupings[0], **read_filters(given))
    app.show([f"Total: {total}", *(f"  {one_line(group)}: {count}" for group, count in groups)])
    return Counts(total=total, groups=[{"group": group, "count": count} for group, count in groups])
