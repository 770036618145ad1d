"""Finds the records in a file given to `bd import`, which is JSON Lines, a JSON array or one spread-out object."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from bd.ledger.events import Damage
from bd.model.upstream import fold_names
from bd.store.snapshot import Report, objects
from bd.text.files import decode
from bd.text.jsonl import Json, numbered_lines, parse_json

# What `--json` works out for display. Imported, it would freeze into fields that never change.
_DISPLAYED = (
    *("schema_version", "claim", "verification", "waiver", "note_entries", "dependents", "blocked_by"),
    *("blocked_by_count", "epic_total_children", "epic_closed_children", "epic_closeable"),
)
_BETWEEN = re.compile(r"[\s,\[\]]*")


def records_in(data: bytes, source: str, report: Report) -> Iterator[tuple[int, Json]]:
    """Each object with the number of the line on which it starts."""
    _, first = next(numbered_lines(data), (0, b""))
    if first == b"{" or re.match(rb"\[\s*([{\]]|$)", first):
        return _spread_objects(decode(data, source), source, report)
    return objects(data, source, report)


def _spread_objects(text: str, source: str, report: Report) -> Iterator[tuple[int, Json]]:
    """Arrays may follow each other, as pages of one listing do."""
    scan = json.JSONDecoder().raw_decode
    start = end = depth = 0
    line = 1
    while gap := _BETWEEN.match(text, end):
        line += text.count("\n", start, gap.end())
        depth += gap[0].count("[") - gap[0].count("]")
        start = gap.end()
        if start == len(text):
            if depth:
                report(Damage(source, line, "the array is not closed; the file may be cut short"))
            return
        try:
            end = scan(text, start)[1]
            if not isinstance(value := parse_json(text[start:end]), dict):
                raise ValueError("not a JSON object")
        except json.JSONDecodeError as error:
            return report(Damage(source, error.lineno, f"not JSON ({error.msg.lower()}, column {error.colno})"))
        except (ValueError, RecursionError) as error:
            return report(Damage(source, line, str(error) if isinstance(error, ValueError) else "nested too deeply"))
        yield line, fold_names({name: item for name, item in value.items() if name not in _DISPLAYED})
