"""A bead's history in words."""

from __future__ import annotations

from bd.model.shapes import HistoryEntry
from bd.text.display import one_line
from bd.text.jsonl import Json, compact
from bd.views.words import local_text

_TAIL_LINES = 3


def changes(entry: HistoryEntry, limit: int = 120) -> list[tuple[str, str | None, str]]:
    """Each name, with its old value if it had one, and its new value."""
    found = [
        (change["field"], None if change["old"] is None else _short(change["old"], limit), _short(change["new"], limit))
        for change in entry["changes"]
    ]
    named = {name for name, _, _ in found} | ({"reason"} if entry["action"] == "close" and found else set())
    details = _details(entry["action"], entry["detail"]).items()
    return found + [(name, None, _short(value, limit)) for name, value in details if value and name not in named]


def _details(action: str, detail: Json) -> Json:
    """Fingerprints and file lists mean nothing to a reader; `--json` has them."""
    if action == "gate":
        tail = [] if detail.get("status") == "pass" else str(detail.get("tail", "")).splitlines()[-_TAIL_LINES:]
        seconds = f" in {detail['seconds']} s" if "seconds" in detail else ""
        outcome = {str(detail.get("gate")): f"{detail.get('status')}{seconds}", "command": detail.get("command")}
        return outcome | {"changed": detail.get("changed"), "output": " / ".join(filter(str.strip, tail))}
    if action in ("route", "implied_route"):
        return {name: detail.get(name) for name in ("request", "category", "mode", "corrected_from")}
    proof = detail.get("proof") or {}
    shown = {name: value for name, value in detail.items() if name not in ("proof", "content", "files")}
    return shown | {name: proof.get(name) for name in ("verdict", "waiver")}


def action(entry: HistoryEntry) -> str:
    return one_line(entry["action"]) + ("" if entry["applied"] else " (no effect)")


def entry_line(entry: HistoryEntry) -> str:
    parts = [f"{name}: {'' if old is None else f'{old} → '}{new}" for name, old, new in changes(entry)]
    when = local_text(entry["at"], "seconds")
    return f"{when} {one_line(entry['actor'])}: {action(entry)}  {one_line('; '.join(parts))}".rstrip()


def _short(value: object, limit: int) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = ", ".join(value)
    return "(none)" if value is None else one_line(value if isinstance(value, str) else compact(value), limit)
