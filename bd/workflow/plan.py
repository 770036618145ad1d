"""Creates the beads of a plan and the edges between them, all or nothing."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING, Any

from bd.errors import BdError, InvalidInput, NotFound
from bd.model.facts import ModeChoice
from bd.model.values import did_you_mean
from bd.model.vocabulary import EDGE_TYPES
from bd.tracker.creating import stage_drafts
from bd.tracker.transaction import Transaction
from bd.workflow.modes import find_mode
from bd.workflow.plan_files import Entry, Plan

if TYPE_CHECKING:
    from bd.tracker.context import Context

_AS_WRITTEN = ("description", "design", "acceptance_criteria", "notes")
_TRIMMED = ("issue_type", "priority", "assignee", "external_ref")
_RENAMED = {"due": "due_at", "defer": "defer_until", "estimate": "estimated_minutes"}
_NOTHING = ("", "none", "n/a", "-", "—", "nothing", "nenhuma")


def stage_plan(tx: Transaction, plan: Plan, parent: str | None = None) -> list[str]:
    """Entries with no parent get `parent`. Returns the new ids."""
    top = parent or plan.parent
    return _Drafts(tx, plan, tx.beads.resolve(top) if top else None).stage(tx)


class _Drafts:
    """An entry is named by its key or its title, in any letter case. Any other name is the id of an existing bead."""

    def __init__(self, ctx: Context, plan: Plan, top: str | None) -> None:
        self._ctx = ctx
        self._plan = plan
        self._keys: dict[str, int] = {}
        self._titles: dict[str, list[int]] = {}
        for position, entry in enumerate(plan.entries):
            self._titles.setdefault(_folded(entry.fields.title), []).append(position)
            if (key := _folded(entry.fields.key)) and self._keys.setdefault(key, position) != position:
                raise plan.fault(entry, "key", f"the key {entry.fields.key!r} is used twice")
        self._modes: dict[str, str] = {}
        self._drafts = [self._draft(position, entry, top) for position, entry in enumerate(plan.entries)]

    def _draft(self, position: int, entry: Entry, top: str | None) -> dict[str, Any]:
        fields = entry.fields
        draft: dict[str, Any] = {name: getattr(fields, name).rstrip() or None for name in _AS_WRITTEN}
        draft |= {_RENAMED.get(name, name): getattr(fields, name).strip() or None for name in (*_TRIMMED, *_RENAMED)}
        draft |= {"key": _handle(position), "title": fields.title.strip()}
        for name in ("priority", "estimated_minutes"):  # spreadsheets export whole numbers with a point
            draft[name] = draft[name] and draft[name].removesuffix(".0")
        draft["labels"] = [label for listed in fields.labels for label in listed.split(",")]
        if fields.parent and entry.outer is not None:
            raise self._plan.fault(entry, "parent", "it is nested under one bead and names a parent too")
        draft["parent"] = top if entry.outer is None else _handle(entry.outer)
        for field in ("parent", "mode", "depends_on", "blocks"):
            try:
                self._resolve(draft, field, getattr(fields, field))
            except BdError as error:
                raise self._plan.fault(entry, field, error.message, error.hint) from None
        return draft

    def _resolve(self, draft: dict[str, Any], field: str, value: Any) -> None:
        if field == "mode":
            if value and value not in self._modes:
                self._modes[value] = find_mode(self._ctx, value).name
        elif field == "parent":
            if _folded(value) not in _NOTHING:
                draft["parent"] = self._target(value)
        else:
            names = [name for listed in value for name in self._split(listed)]
            edges = [f"blocks:{self._target(name)}" if field == "blocks" else self._edge(name) for name in names]
            draft.setdefault("deps", []).extend(edges)

    def _split(self, text: str, separators: tuple[str, ...] = (r"\n", r"[,;]", r"(?<![:\s])\s+")) -> list[str]:
        """Titles have spaces and commas, so a list is cut only as far as it takes to find names."""
        text = text.strip()
        if self._is_local(text) or self._is_local(text.partition(":")[2]):
            return [text]
        if _folded(text).rstrip(".") in _NOTHING:
            return []
        if not separators:
            return [text]
        parts = [name for part in re.split(separators[0], text) for name in self._split(part, separators[1:])]
        is_prose = len(separators) == 1 and not all(self._is_local(p) or "-" in p or ":" in p for p in parts)
        return [text] if is_prose else parts

    def _is_local(self, name: str) -> bool:
        return bool(folded := _folded(name)) and (folded in self._keys or folded in self._titles)

    def _edge(self, name: str) -> str:
        prefix, _, rest = name.partition(":")
        kind = re.sub(r"[\s_]+", "-", prefix.strip().lower())
        if self._is_local(name) or not rest or kind not in ("blocked-by", "depends-on", *EDGE_TYPES):
            return name if name.startswith("external:") else f"depends-on:{self._target(name)}"
        if kind == "blocks":  # in upstream's Markdown this bead would wait; in its --deps the other would
            raise InvalidInput(
                f"{name!r} does not say which bead waits",
                hint=f"Write {rest.strip()} alone if this bead waits; list it under `blocks` if the other does.",
            )
        return f"{kind}:{self._target(rest)}"

    def _target(self, name: str) -> str:
        folded = _folded(name)
        if folded in self._keys:
            return _handle(self._keys[folded])
        if len(titled := self._titles.get(folded, [])) > 1:
            raise InvalidInput(f"{len(titled)} entries have the title {name!r}", hint="Give them keys and use those.")
        if titled:
            return _handle(titled[0])
        # Whole ids only: a mistyped key must not pass for the start of some bead's id.
        if bead := self._ctx.beads.find(name.strip()) or self._ctx.beads.find(folded):
            return bead.id
        raise NotFound(
            f"{name.strip()[:80]!r} is no key or title in this plan, and no bead's id",
            hint=f"{did_you_mean(folded, [*self._keys, *self._titles][:2000])}Correct the name.",
        )

    def stage(self, tx: Transaction) -> list[str]:
        try:
            ids = stage_drafts(tx, self._drafts)
        except BdError as error:
            raise self._located(error) from None
        for bead_id, entry in zip(ids, self._plan.entries, strict=True):
            if entry.fields.mode:
                tx.change.record(bead_id, ModeChoice(self._modes[entry.fields.mode]))
        return ids

    def _located(self, error: BdError) -> BdError:
        """Say it in the plan's own terms: the tracker knows entries only by their handles."""
        entries = self._plan.entries

        def named(text: str) -> str:
            return _HANDLE.sub(lambda match: repr(_name(entries[int(match[1])])), text)

        first = _HANDLE.search(error.message)
        entry = entries[int(first[1]) if first else 0]
        cause = named(re.sub(rf"^{_HANDLE.pattern}: ", "", error.message))
        field = "depends_on" if error.code in ("cycle", "edge_exists") else _field_at_fault(entry, cause)
        fault = self._plan.fault(entry, field, cause, "" if _HANDLE.search(error.hint) else error.hint)
        fault.code = error.code if error.code == "cycle" else fault.code
        return fault


_HANDLE = re.compile(r"'<entry (\d+)>'")


def _handle(position: int) -> str:
    return f"<entry {position}>"


def _name(entry: Entry) -> str:
    return (entry.fields.key or entry.fields.title)[:60]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _field_at_fault(entry: Entry, cause: str) -> str:
    quoted = (
        name for name in (*_TRIMMED, *_RENAMED) if repr(getattr(entry.fields, name).strip().lower()) in cause.lower()
    )
    return next(quoted, "title")
