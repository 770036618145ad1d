"""Edits to a bead's fields, notes, labels and place, and putting a closed one back to work."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bd.errors import InvalidInput, Refused
from bd.model import values
from bd.model.bead import Bead
from bd.model.change import NO_CLAIM
from bd.model.vocabulary import PARENT
from bd.text.jsonl import Json
from bd.text.times import parse_time
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction

_KEYS = values.COMMON_FIELDS | {
    *("status", "append_notes", "set_notes", "unset_metadata", "add_labels", "remove_labels", "set_labels", "needs"),
}


def checked_fields(ctx: Context, edits: Mapping[str, Any]) -> Json:
    """The plain fields among the edits, ready to store."""
    if unknown := edits.keys() - _KEYS:
        raise TypeError(f"unknown field {min(unknown)!r}")
    if sum(edits.get(name) is not None for name in ("notes", "append_notes", "set_notes")) > 1:
        raise InvalidInput("--notes, --append-notes and --set-notes exclude each other", hint="Pass one of them.")
    return values.fields(edits, ctx.config, ctx.now())


def require_unchanged(bead: Bead, expected: Mapping[str, object], edits: Mapping[str, Any]) -> None:
    """Someone else who made the very same edit is no rival."""
    present = {name: bead.record.get(name, "") for name in expected}
    if newer := {name: value for name, value in present.items() if value not in (expected[name], edits.get(name))}:
        names = " and ".join(name.replace("_", " ") for name in newer)
        hint = "Compare your edit with the newer one, then save it again to replace that."
        raise Refused(f"someone changed the {names} of {bead.id} meanwhile", code="stale", hint=hint, newer=newer)


def stage_fields(tx: Transaction, bead: Bead, fields: Json, *, force: bool = False, closes: bool = False) -> None:
    """`closes` says that a close follows in the same event, which then decides the status."""
    fields = dict(fields)
    if "defer_until" in fields and "status" not in fields and not closes and bead.status != "closed":
        if fields["defer_until"] and parse_time(fields["defer_until"]) > tx.now():
            fields["status"] = "deferred"
        elif bead.status == "deferred":
            fields["status"] = "open"
    for name in ("status", "assignee"):
        if name in fields and fields[name] == bead.record.get(name):
            del fields[name]

    authority = NO_CLAIM
    if bead.claim and ("status" in fields or "assignee" in fields):
        from bd.tracker import claims

        authority = claims.authority(tx, bead, force=force)
        if "status" not in fields and not closes:
            fields["status"] = "open"
    if bead.assignee and _frees(tx, bead, fields.get("status")):
        fields.setdefault("assignee", None)
    if fields:
        tx.change.set(bead.id, fields, authority)


def _frees(ctx: Context, bead: Bead, status: str | None) -> bool:
    """A bead that comes back into `ready` must be anyone's to claim, so the name that a claim left on it goes.

    A deferral can end with no further edit, so it frees the bead at once.
    """
    is_from_claim = bead.last_claim is not None and bead.last_claim.holder.name == bead.assignee
    return status in (*ctx.config.open_statuses, "deferred") and (is_from_claim or bead.status == "closed")


def stage_parts(tx: Transaction, bead: Bead, edits: Mapping[str, Any]) -> None:
    """The edits that are no plain fields."""
    _stage_notes(tx, bead, edits)
    _stage_labels(tx, bead, edits)
    given, removed = edits.get("metadata"), list(edits.get("unset_metadata") or ())
    if (merged := None if given is None else values.metadata(given)) or removed:
        tx.change.metadata(bead.id, merged, removed)
    if edits.get("parent") is not None or edits.get("needs"):
        _stage_links(tx, bead, edits.get("parent"), values.listed(edits.get("needs") or ()))


def _stage_notes(tx: Transaction, bead: Bead, edits: Mapping[str, Any]) -> None:
    notes, appended, replacement = (edits.get(name) for name in ("notes", "append_notes", "set_notes"))
    if notes is not None and tx.config.text("notes").lower() == "replace":
        replacement = notes
    elif notes is not None:
        appended = _beyond(bead.notes, notes)
    if replacement is not None and replacement != bead.notes:
        tx.change.replace_notes(bead.id, replacement, sorted({note.at for note in bead.note_entries}))
    if appended and appended.strip():
        tx.change.note(bead.id, appended)


def _beyond(current: str, given: str) -> str:
    """Upstream's `--notes` replaces, so its users send the old notes and then their own. Only their own is added.

    Their own must start a line or a sentence: otherwise the note merely begins with the same words.
    """
    rest = given.removeprefix(current)
    if rest == given:
        return given
    if rest[:1] in ("", "\r", "\n") or current.endswith("\n"):
        return rest.lstrip("\r\n")
    return rest.lstrip(" ") if current.endswith((".", "!", "?")) and rest.startswith(" ") else given


def _stage_labels(tx: Transaction, bead: Bead, edits: Mapping[str, Any]) -> None:
    present = set(bead.labels)
    wanted = set(present if edits.get("set_labels") is None else values.labels(edits["set_labels"]))
    wanted.update(values.labels(edits.get("add_labels") or ()))
    wanted.difference_update(values.labels(edits.get("remove_labels") or ()))
    if wanted != present:
        tx.change.label(bead.id, sorted(wanted - present), sorted(present - wanted))


def _stage_links(tx: Transaction, bead: Bead, parent_text: str | None, needs: list[str]) -> None:
    from bd.tracker.links import new_edges, resolve_target

    parents = [edge["depends_on_id"] for edge in bead.edges if edge["type"] == PARENT]
    wanted = parents if parent_text is None else [tx.beads.resolve(parent_text)] if parent_text else []
    moved = [(bead.id, parent, PARENT) for parent in wanted] if wanted != parents else []
    waits = [(bead.id, resolve_target(tx, bead.id, other), "blocks") for other in needs]
    added = new_edges(tx, [*moved, *waits])
    if wanted != parents:
        tx.change.unlink(bead.id, kind=PARENT)
    for edge in dict.fromkeys([*moved, *added]):
        tx.change.link(*edge)
