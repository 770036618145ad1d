"""What `bd plan` read, what it made of it, and how much of that can run side by side."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from bd.model.vocabulary import WAITING_EDGES
from bd.text.display import counted, one_line
from bd.views.words import named_ids, row

if TYPE_CHECKING:
    from bd.api.planning import Planned

_SHOWN = 200
_SHOWN_WAVES = 40


def planned_lines(planned: Planned, source: str, *, dry_run: bool) -> list[str]:
    """A dry run shows the whole graph. A real one lists what it changed."""
    lines = [f"Read {source} as {planned.format_title}. {planned.order}".rstrip(), _outcome(planned, source, dry_run)]
    shown = [one for one in planned.beads if dry_run or one.effect != "unchanged"]
    names = {one.bead.id: one_line(one.key or one.bead.title, 24) for one in planned.beads}
    unfinished = {one.bead.id for one in planned.beads if one.bead.status != "closed"}
    is_first = all(one.effect == "created" for one in planned.beads)
    parents = {one.bead.id: one.bead.parent for one in planned.beads}
    sizes = Counter(parents[bead_id] for bead_id in unfinished)
    for one in shown[:_SHOWN]:
        # A dry run's ids may never be issued, so its rows leave them out.
        text = row(one.bead).partition(" ")[2] if dry_run else row(one.bead)
        targets = (edge["depends_on_id"] for edge in one.bead.edges if edge["type"] in WAITING_EDGES)
        awaited = [target for target in targets if target in unfinished or target not in names]
        waits = [names.get(target, target) for target in _by_epic(awaited, parents, sizes)]
        remarks = [
            one_line(one.key, 40),
            "" if is_first or one.effect == "unchanged" else one.effect,
            f"after {named_ids(waits)}" if dry_run and waits and one.bead.id in unfinished else "",
        ]
        remark = "; ".join(filter(None, remarks))
        lines.append("  " * _depth(one.bead.id, parents) + text + (f"  ({remark})" if remark else ""))
    if len(shown) > _SHOWN:
        lines.append(f"  and {len(shown) - _SHOWN:,} more; --json lists them all")
    return lines + _wave_lines(planned, names, each=dry_run)


def _by_epic(ids: list[str], parents: dict[str, str | None], sizes: Counter[str | None]) -> list[str]:
    """An epic of the plan stands for its unfinished tasks where all of them are meant."""
    meant = Counter(parents.get(bead_id) for bead_id in ids)
    whole = {parent for parent, count in meant.items() if parent in parents and 1 < count == sizes[parent]}
    return list(dict.fromkeys(str(parents[one]) if parents.get(one) in whole else one for one in ids))


def _depth(bead_id: str, parents: dict[str, str | None]) -> int:
    depth = 1
    while depth < 8 and (bead_id := parents[bead_id] or "") in parents:
        depth += 1
    return depth


def _outcome(planned: Planned, source: str, dry_run: bool) -> str:
    effects = Counter(one.effect for one in planned.beads)
    new = [one.bead for one in planned.beads if one.effect == "created"]
    epics, finished = sum(bead.issue_type == "epic" for bead in new), sum(bead.status == "closed" for bead in new)
    counts = {
        counted(epics, "epic"): epics,
        f"{finished:,} already finished": finished,
        f"{effects['updated']:,} updated": effects["updated"],
        f"{effects['unchanged']:,} unchanged": effects["unchanged"],
        f"{planned.deleted:,} deleted in bd and left so": planned.deleted,
    }
    details = ", ".join(text for text, count in counts.items() if count)
    if effects["unchanged"] == len(planned.beads) and not planned.deleted:
        return f"Nothing is new for its {counted(len(planned.beads), 'bead')}{':' if dry_run else '.'}"
    opening = f"{'Would create' if dry_run else '✓ Created'} {counted(len(new), 'bead')} from {source}"
    ending = ":" if dry_run or new or effects["updated"] else "."
    return f"{opening} ({details}){ending}" if details else opening + ending


def _wave_lines(planned: Planned, names: dict[str, str], *, each: bool) -> list[str]:
    waves: dict[int, list[str]] = {}
    for one in planned.beads:
        if one.wave:
            waves.setdefault(one.wave, []).append(names[one.bead.id])
    if not waves:
        return ["Nothing is left to do."]
    sizes = [len(wave) for wave in waves.values()]
    summary = f"{counted(sum(sizes), 'task')} to do in {counted(len(waves), 'wave')}"
    lines = [f"{summary}: {len(waves[1]):,} in the first, and at most {max(sizes):,} side by side."]
    if each:
        lines += [f"  {number}. {named_ids(waves[number], 12)}" for number in sorted(waves)[:_SHOWN_WAVES]]
        lines += [f"  and {len(waves) - _SHOWN_WAVES:,} more"] if len(waves) > _SHOWN_WAVES else []
    return lines
