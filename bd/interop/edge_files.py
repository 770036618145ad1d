"""Reads the file of `bd dep add --file`."""

from __future__ import annotations

from bd.errors import InvalidFile
from bd.interop.exports import records_in
from bd.ledger.events import Damage

_HINT = 'Nothing was added. Write each line as {"from": "ID", "to": "ID", "type": "blocks"}.'


def read_edges(data: bytes, source: str, default_type: str) -> list[tuple[str, str, str]]:
    """Each (waiting bead, target, type), or InvalidFile."""

    def refuse(damage: Damage) -> None:
        raise InvalidFile(source, damage.cause, line=damage.line, hint=_HINT)

    edges = []
    for number, raw in records_in(data, source, refuse):
        entry = {key.lower(): value for key, value in raw.items()}
        waiting, target = entry.get("from") or entry.get("issue_id"), entry.get("to") or entry.get("depends_on_id")
        kind = entry.get("type") or default_type
        if not (isinstance(waiting, str) and isinstance(target, str) and isinstance(kind, str)):
            raise InvalidFile(source, "needs `from` and `to`, as text", line=number, hint=_HINT)
        edges.append((waiting, target, kind))
    if not edges:
        raise InvalidFile(source, "holds no dependency", hint=_HINT)
    return edges
