"""Marks finished tasks in the plan's own files, and changes no other byte of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from bd.errors import InvalidFile
from bd.model.bead import Bead
from bd.plans.tasks import FINISHED, Plan, Task, Tick
from bd.text.files import decode, encoding_of, read_bytes, write_atomically


def take_as_done(plan: Plan, beads: Mapping[Task, Bead]) -> list[Task]:
    """The tasks to mark, which from now on count as marked. Work that was dropped is not done, so it is not one."""
    unmarked = [task for task in plan.tasks if task in beads and not task.is_group and task.state not in FINISHED]
    dropped = [task for task in unmarked if beads[task].verdict == "not done"]
    done = [task for task in unmarked if beads[task].verdict not in (None, "not done")]
    plan.warn_of_all(dropped, "these were closed without being done, so they are not marked")
    plan.warn_of_all([task for task in done if not task.ticks], "these are done, and have no box or status to mark")
    for task in (markable := [task for task in done if task.ticks]):
        task.state = "done"
    return markable


def write_ticks(ticks: Iterable[Tick], as_read: Mapping[str, str]) -> None:
    """`as_read` has the text of each file that the ticks were found in."""
    by_path: dict[str, list[Tick]] = {}
    for tick in ticks:
        by_path.setdefault(tick.path, []).append(tick)
    for path, own in by_path.items():
        data = read_bytes(path)
        if decode(data, path) != as_read[path]:
            raise InvalidFile(path, "changed while it was being read, so it is left alone", hint="Try again.")
        try:
            write_atomically(path, _ticked(data, decode(data, path, keep_line_ends=True), own))
        except OSError as error:
            hint = "The beads are up to date. Check the permissions, and run the command again."
            raise InvalidFile(path, f"cannot be written ({error.strerror})", hint=hint) from None


def _ticked(data: bytes, text: str, ticks: list[Tick]) -> bytes:
    encoding = encoding_of(data)
    byte_order_mark = data[: len(data) - len(text.encode(encoding))]
    parts = re.split(r"(\r\n|\r|\n)", text)  # each line, and then its end
    for tick in sorted(ticks, reverse=True):
        line = parts[2 * (tick.line - 1)]
        parts[2 * (tick.line - 1)] = line[: tick.start] + tick.text + line[tick.end :]
    return byte_order_mark + "".join(parts).encode(encoding)
