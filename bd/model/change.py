"""The ops of one event, each made by a method here. Nothing here checks a rule: callers do, under the lock."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from bd.model.claim import Agent
from bd.model.values import check_size, required_text
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.model.facts import Fact
    from bd.model.proof import Proof


class Authority(NamedTuple):
    """What an op that ends a claim carries: that claim, and who ends it, if not its holder."""

    claim: str | None = None
    by: str | None = None


NO_CLAIM = Authority()


class Change:
    """Lands whole or not at all. docs/format.md describes each op."""

    def __init__(self) -> None:
        self.ops: list[Json] = []

    def add(self, do: str, bead_id: str, **details: Any) -> None:
        given = {name: value for name, value in details.items() if value is not None}
        self.ops.append({"do": do, "bead": bead_id, **given})

    def create(self, bead_id: str, fields: Json) -> None:
        self.add("create", bead_id, fields=fields)

    def set(self, bead_id: str, fields: Json, authority: Authority = NO_CLAIM) -> None:
        """A field that is None is cleared."""
        self.add("set", bead_id, fields=fields, **authority._asdict())

    def note(self, bead_id: str, text: str, *, kind: str | None = None) -> None:
        self.add("note", bead_id, text=check_size("the note", text), kind=kind or None)

    def replace_notes(self, bead_id: str, text: str, seen: Sequence[str]) -> None:
        """`seen` are the times of the notes to replace, so that one made elsewhere meanwhile stays."""
        self.add("replace_notes", bead_id, text=check_size("the notes", text), remove=seen)

    def comment(self, bead_id: str, text: str, author: str | None = None) -> int:
        """Returns its id. Other tools need an integer that JavaScript can hold."""
        comment_id = int.from_bytes(os.urandom(8)) % (2**53 - 1) + 1
        self.add("comment", bead_id, id=comment_id, text=required_text("the comment", text), author=author or None)
        return comment_id

    def label(self, bead_id: str, add: Sequence[str], remove: Sequence[str] = ()) -> None:
        self.add("label", bead_id, add=list(add) or None, remove=list(remove) or None)

    def metadata(self, bead_id: str, fields: Json | None, remove: Sequence[str]) -> None:
        self.add("metadata", bead_id, fields=fields or None, remove=list(remove) or None)

    def link(self, bead_id: str, target: str, kind: str, metadata: str | None = None) -> None:
        self.add("link", bead_id, to=target, type=kind, metadata=metadata)

    def unlink(self, bead_id: str, *, target: str | None = None, kind: str | None = None) -> None:
        self.add("unlink", bead_id, to=target, type=kind)

    def close(
        self, bead_id: str, reason: str, proof: "Proof", authority: Authority = NO_CLAIM, session: str = ""
    ) -> None:
        given = {"reason": check_size("the reason", reason) or None, "session": session or None}
        self.add("close", bead_id, **given, proof=proof.stored(), **authority._asdict())

    def delete(self, bead_id: str, reason: str) -> None:
        self.add("delete", bead_id, reason=reason or None)

    def restore(self, bead_id: str) -> None:
        self.add("restore", bead_id)

    def claim(
        self,
        bead_id: str,
        holder: Agent,
        *,
        after: str | None,
        lease_minutes: float,
        takeover: str | None = None,
        seen: str | None = None,
    ) -> str:
        """Returns the claim's id. `seen` is the last sign of life of the holder whose name is `takeover`."""
        claim = os.urandom(8).hex()
        who = {"assignee": holder.name, "checkout": holder.checkout or None, "named": holder.named or None}
        who["session"] = holder.session or None
        self.add("claim", bead_id, claim=claim, after=after, **who, lease=lease_minutes, seen=seen, takeover=takeover)
        return claim

    def confirm(self, bead_id: str, claim: str, after: str, remote: str | None = None) -> None:
        self.add("confirm", bead_id, claim=claim, after=after, remote=remote)

    def renew(self, bead_id: str, claim: str) -> None:
        self.add("renew", bead_id, claim=claim)

    def record(self, bead_id: str, fact: "Fact") -> None:
        from bd.model.facts import KINDS, stored

        self.fact(bead_id, KINDS[type(fact)], **stored(fact))

    def fact(self, bead_id: str, kind: str, /, **data: Any) -> None:
        self.add("fact", bead_id, kind=kind, data=data)

    def put(
        self, space: str, key: str, fields: Mapping[str, Any], *, text: str | None = None, tag: str | None = None
    ) -> None:
        """Set a record's fields, removing those that are None. `text` is searchable, and `tag` can be listed by."""
        extras = {name: value for name, value in (("text", text), ("tag", tag)) if value is not None}
        self.ops.append({"do": "put", "space": space, "key": key, "fields": dict(fields), **extras})

    def add_entry(self, space: str, key: str, /, **data: Any) -> None:
        self.ops.append({"do": "entry", "space": space, "key": key, "data": data})

    def drop(self, space: str, key: str) -> None:
        self.ops.append({"do": "drop", "space": space, "key": key})
