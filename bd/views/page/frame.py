"""What every view of the page has around it, with all that needs a person."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from bd.text.display import counted, one_line
from bd.text.jsonl import Json
from bd.views.page.cards import filled, link, moment
from bd.views.page.prose import prose
from bd.views.trust import incoming_lines

if TYPE_CHECKING:
    from bd.api.attention import Need
    from bd.api.surveying import Heading

_FILTER_NAMES = {"issue_type": "type", "labels": "label", "labels_any": "any label", "under": "parent"}


def frame(heading: Heading, filters: Mapping[str, Any], most_needs: int | None, bead_id: str) -> Json:
    """The needs of that one bead are there beyond the limit too."""
    shown, beyond = heading.needs[:most_needs], heading.needs[most_needs:] if most_needs else []
    return {
        "project": one_line(heading.project),
        "actor": heading.actor,
        "writable": heading.is_writable,
        "now": moment(heading.now),
        "total": heading.total,
        "chosen": heading.chosen,
        "filter": "; ".join(_filter(name, value) for name, value in filters.items() if value),
        "types": heading.types,
        "warnings": heading.warnings,
        "needCount": len(heading.needs),
        "needs": [*map(_need, shown), *(_need(need) for need in beyond if need.bead and need.bead.id == bead_id)],
    }


def _filter(name: str, value: Any) -> str:
    values = (
        map("=".join, value.items()) if isinstance(value, Mapping) else [value] if isinstance(value, str) else value
    )
    return f"{_FILTER_NAMES.get(name, name.replace('_', ' '))} {', '.join(map(str, values))}"


def _opening(need: Need) -> str:
    """After its first line a failure goes on with output and advice, and each doubt has a line of its own."""
    first, *others = need.text.split("\n")
    if need.kind in ("landing", "stalled", "set_aside"):
        return first[:1].upper() + first[1:]
    return f"{first}, and {len(others):,} more" if need.kind == "doubts" and others else need.text


def _need(need: Need) -> Json:
    incoming = need.incoming
    return {"key": f"{need.kind}-{need.bead.id if need.bead else need.who}", "kind": need.kind} | filled(
        mark=need.mark,
        bead=need.bead and link(need.bead),
        who=need.who,
        at=moment(need.at),
        gist=counted(incoming.events, "event") if incoming else one_line(_opening(need), 200),
        body=need.text and prose(need.text),
        branch=need.branch,
        log=need.log,
        holds=[*map(link, need.holds)],
        preview=incoming and "\n".join([*incoming_lines(incoming)][:-1]),  # the last line names a command
    )
