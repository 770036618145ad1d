"""Folds all the ops on one bead into its present state."""

from __future__ import annotations

from bd.model.fold import versions
from bd.model.fold.ops import Op
from bd.model.fold.state import BeadState
from bd.model.fold.succession import Succession
from bd.model.origin import EVENT_PREFIX
from bd.model.upstream import FIELD_KINDS
from bd.text.jsonl import Json
from bd.text.times import format_time, parse_time

_NOT_SETTABLE = frozenset(("id", "created_at", "updated_at", "notes", "labels", "dependencies", "comments"))
_ALWAYS_PRESENT = frozenset(("title", "status", "priority", "issue_type"))
_TYPES: dict[str, type] = {"text": str, "time": str, "integer": int, "flag": bool}


def fold_bead(bead_id: str, ops: list[Op]) -> tuple[Json, Json] | None:
    """The upstream record and bd's own detail; None while the bead's creation has not arrived."""
    return BeadFold(bead_id, ops).result()


def _fits(name: str, value: object) -> bool:
    if name in _NOT_SETTABLE or (name == "status" and value == "tombstone"):
        return False
    if value is None:
        return name not in _ALWAYS_PRESENT
    kind = FIELD_KINDS.get(name, "any")
    if not isinstance(value, _TYPES.get(kind, object)):
        return False
    if kind == "time":
        try:
            parse_time(str(value))
        except ValueError:
            return False
    return kind != "integer" or len(str(value)) < 16


class BeadFold:
    """Applies ops in stamp order. `steps` lets history watch each one."""

    def __init__(self, bead_id: str, ops: list[Op]) -> None:
        ops = sorted(map(Op.within_reach, ops), key=Op.order)
        self._succession = Succession(ops)
        self._versions = {version.op.event: version for version in versions.changes(ops)}
        self._pending = [op for op in ops if op.do != "version"]
        if self._versions:
            self._pending = [version.op for version in self._versions.values()] + self._pending
            self._pending.sort(key=lambda op: op.stamp)
        self._pending.reverse()
        self.state = BeadState(bead_id)
        if any(op.do == "version" for op in self._pending[:-1]):
            from bd.model.fold.hearsay import Hearsay

            self.state.hearsay = Hearsay()
        self._line: list[str] = []  # the winning claims so far
        self._held = False
        self._lost: dict[str, str] = {}
        self._last_own = ""
        self._origin: list[str] = []

    def step(self) -> tuple[Op, bool] | None:
        """Apply the next op, and say whether it took effect."""
        if not self._pending:
            return None
        op = self._pending.pop()
        state = self.state
        if op.do in ("confirm", "renew"):
            return op, True
        if self._versions and op.event != self._last_own:
            state.checkpoint(self._last_own)
        was_closed = state.fields["status"] == "closed"
        if op.do == "version":
            version = self._versions[op.event]
            state.apply_version(version)
            self._origin = version.origin or ([op.event[:EVENT_PREFIX]] if self._last_own else [])
            applied = True
        else:
            applied = getattr(self, f"_{op.do}")(op, op.body) is not False
            if op.event != self._last_own:
                self._last_own = op.event
                state.updated = op.time if state.updated is None else max(op.time, min(state.updated + 1, op.stamp))
                state.fields.pop("updated_at", None)  # written once, at the end
        if self._held and not self._still_held():
            self._held = False
            if op.body.get("claim") != self._line[-1] or op.body.get("by"):
                self._lost[self._line[-1]] = "ended"
        elif was_closed and self._line and state.fields["status"] != "closed":
            self._tell_of_reopening(op)
        return op, applied

    def _tell_of_reopening(self, op: Op) -> None:
        """Whoever held the bead last is to hear of it, unless it was their own doing."""
        if op.actor != self._succession.claims[self._line[-1]].body["assignee"]:
            self._lost[self._line[-1]] = "reopened"

    def _still_held(self) -> bool:
        fields = self.state.fields
        holder = self._succession.claims[self._line[-1]].body["assignee"]
        return fields["status"] == "in_progress" and fields.get("assignee") == holder and not self.state.deleted

    def result(self) -> tuple[Json, Json] | None:
        while self.step():
            pass
        state = self.state
        if not state.exists:
            return None
        if "updated_at" not in state.fields:
            state.fields["updated_at"] = format_time(state.updated or 0)
        detail = {
            "notes": state.notes,
            "facts": state.facts,
            "proof": state.proof,
            "spent": state.spent,
            "origin": [self._last_own[:EVENT_PREFIX], *self._origin[-1:]] if self._last_own else self._origin,
        }
        if self._succession.claims:
            detail |= self._claim_detail()
        return state.record(), {name: value for name, value in detail.items() if value}

    def _claim_detail(self) -> Json:
        succession, line = self._succession, self._line
        return {
            "claim": self._describe(line[-1]) if self._held else None,
            "last_claim": self._describe(line[-1]) if line else None,
            "unconfirmed": [
                [claim, after]
                for after, claim in zip(["", *line], line, strict=False)
                if not succession.is_confirmed(claim)
            ],
            "lost": [self._describe(claim) | {"how": how} for claim, how in self._lost.items()],
        }

    def _describe(self, claim: str) -> Json:
        op = self._succession.claims[claim]
        return {
            "id": claim,
            "assignee": op.body["assignee"],
            "checkout": op.body.get("checkout", ""),
            "named": bool(op.body.get("named")),
            **({"session": op.body["session"]} if "session" in op.body else {}),
            "confirmed": self._succession.is_confirmed(claim),
            "since": op.time,
            "renewed": self._succession.last_sign[claim].stamp,
            "renewed_at": self._succession.last_sign[claim].time,
            "lease": min(max(op.body.get("lease", 60), 0), 1e7),
        }

    def _may_move(self, body: Json) -> bool:
        """False for a change of status or assignee made under a claim that lost, or in ignorance of the holder."""
        last = self._line[-1] if self._line else ""
        if claim := body.get("claim"):
            if claim not in self._succession.claims:  # not arrived yet, so nothing says that it lost
                return not self._held
            return claim == last and claim not in self._succession.taken_over
        return not self._held or body["do"] == "close"

    def _create(self, op: Op, body: Json) -> bool:
        state = self.state
        if state.exists:  # two clones chose one id: the first keeps it, and the other's words are not lost
            title, description = (str(body["fields"].get(name) or "") for name in ("title", "description"))
            if title != state.fields["title"]:
                state.add_note(f"Also created under this id: {title}\n{description}".strip(), op, "collision")
            return False
        state.exists = True
        state.fields |= {"created_at": format_time(op.time), "created_by": op.actor}
        return self._set(op, body)

    def _set(self, op: Op, body: Json) -> bool:
        moves = self._may_move(body)
        applied = False
        for name, value in body["fields"].items():
            if _fits(name, value) and (moves or name not in ("status", "assignee")):
                applied = True
                if name == "status":
                    self.state.move_to(value, op)
                else:
                    self.state.assign(name, value)
        return applied

    def _close(self, op: Op, body: Json) -> bool:
        state = self.state
        if not self._may_move(body):
            return False
        state.move_to("closed", op)
        state.assign("close_reason", body.get("reason") or "Closed")
        state.assign("closed_by_session", body.get("session") or None)
        state.proof = body.get("proof")
        return True

    def _claim(self, op: Op, body: Json) -> bool:
        claim, state, succession = body["claim"], self.state, self._succession
        if succession.claims[claim] is not op:
            return False
        if claim not in succession.winners or (self._held and succession.is_orphan(claim) and "takeover" not in body):
            self._lost[claim] = "outraced"
            return False
        if self._held:
            self._lost[self._line[-1]] = "taken over"
        self._line.append(claim)
        self._held = state.fields["status"] != "closed" and not state.deleted
        if not self._held:
            self._lost[claim] = "ended"
            return False
        state.move_to("in_progress", op)
        state.assign("assignee", body["assignee"])
        for earlier in [c for c in self._lost if self._same_holder(succession.claims[c].body, body)]:
            del self._lost[earlier]
        return True

    @staticmethod
    def _same_holder(one: Json, other: Json) -> bool:
        same_place = (one.get("named") and other.get("named")) or one.get("checkout") == other.get("checkout")
        sessions = {one.get("session"), other.get("session")} - {None}
        return bool(one["assignee"] == other["assignee"] and same_place and len(sessions) < 2)

    def _note(self, op: Op, body: Json) -> None:
        self.state.add_note(body["text"], op, body.get("kind", ""))

    def _replace_notes(self, op: Op, body: Json) -> None:
        # Only what its writer had seen is replaced; a note made elsewhere at the same time stays.
        replaced = body.get("remove", ())
        self.state.notes = [note for note in self.state.notes if note["at"] not in replaced]
        if body["text"]:
            self.state.add_note(body["text"], op)

    def _comment(self, op: Op, body: Json) -> None:
        comment = {"id": body.get("id", ""), "issue_id": self.state.id, "author": body.get("author") or op.actor}
        if not comment["id"] or all(other["id"] != comment["id"] for other in self.state.comments):
            self.state.add_comment(comment | {"text": body["text"], "created_at": format_time(op.time)})

    def _label(self, op: Op, body: Json) -> None:
        removed = set(map(str, body.get("remove", ())))
        if self.state.hearsay:
            self.state.hearsay.we_removed_labels(removed)
        self.state.labels.difference_update(removed)
        self.state.labels.update(map(str, body.get("add", ())))
        self.state.forget_aliases("labels")

    def _link(self, op: Op, body: Json) -> None:
        edge = {"issue_id": self.state.id, "depends_on_id": body["to"], "type": body["type"]}
        edge |= {"created_at": format_time(op.time), "created_by": op.actor}
        if body.get("metadata"):
            edge["metadata"] = body["metadata"]
        self.state.edges.setdefault((body["to"], body["type"]), edge)

    def _unlink(self, op: Op, body: Json) -> None:
        for target, kind in list(self.state.edges):
            if body.get("to", target) == target and body.get("type", kind) == kind:
                del self.state.edges[target, kind]
                if self.state.hearsay:
                    self.state.hearsay.we_removed_edge((target, kind), op.time)
        self.state.forget_aliases("dependencies")

    def _metadata(self, op: Op, body: Json) -> None:
        self.state.edit_metadata(body.get("fields", {}), body.get("remove", []))

    def _fact(self, op: Op, body: Json) -> None:
        self.state.facts.append(body["data"] | {"kind": body["kind"], "actor": op.actor, "at": format_time(op.time)})

    def _delete(self, op: Op, body: Json) -> None:
        state = self.state
        state.deleted = True
        state.assign("deleted_at", format_time(op.time))
        state.assign("deleted_by", body.get("by") or op.actor)
        state.assign("delete_reason", body.get("reason") or None)
        state.assign("original_type", state.fields["issue_type"])

    def _restore(self, op: Op, body: Json) -> None:
        self.state.revive()
