"""What the page can ask to have done. Each returns the words that confirm it."""

from __future__ import annotations

from typing import Literal, cast

from bd.api import deciding, teamwork, writing
from bd.api.opening import Context
from bd.model.arguments import Draft, Edits
from bd.model.vocabulary import PARENT
from bd.text.display import counted, one_line
from bd.text.jsonl import Json

Field = Literal["title", "description", "design", "acceptance_criteria", "priority", "issue_type", "assignee"]


def _done(words: str, bead_id: str = "") -> Json:
    return {"done": words, "bead": bead_id}


class Actions:
    """`seen` is the mark of what the person looked at."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx

    def create(self, fields: dict[Field, str], labels: list[str], parent: str) -> Json:
        draft: Json = {"title": "", **cast("Json", fields), "labels": labels, "parent": parent.strip() or None}
        (bead,) = writing.create_many(self._ctx, [cast("Draft", draft)])
        return _done(f"Created {bead.id}.", bead.id)

    def edit(
        self, bead: str, changes: dict[Field, tuple[str | int, str | int]], add: list[str], remove: list[str]
    ) -> Json:
        """Each change has the value that the person saw, and the new one."""
        expected: dict[str, object] = {name: old for name, (old, _) in changes.items()}
        edits = {name: new if name == "priority" else str(new) for name, (_, new) in changes.items()}
        labels = {"add_labels": add, "remove_labels": remove}
        return _done(
            f"Saved {writing.update(self._ctx, bead, expected=expected, **cast('Edits', edits | labels)).bead.id}."
        )

    def comment(self, bead: str, text: str) -> Json:
        writing.comment(self._ctx, bead, text)
        return _done("Added your comment.")

    def link(self, bead: str, how: Literal["needs", "blocks", "parent", "related"], other: str) -> Json:
        edges = {"needs": (bead, other, "blocks"), "blocks": (other, bead, "blocks"), "parent": (bead, other, PARENT)}
        source, target, _ = writing.add_dependencies(self._ctx, [edges.get(how, (bead, other, how))])[0]
        return _done(f"Linked {source} to {target}.")

    def unlink(self, bead: str, other: str) -> Json:
        source, target = writing.remove_dependency(self._ctx, bead, other)
        return _done(f"Removed the link from {source} to {target}.")

    def reopen(self, bead: str, seen: str, text: str) -> Json:
        return _done(f"{deciding.reopen(self._ctx, bead, seen, text).id} is open, and free for anyone.")

    def defer(self, bead: str, seen: str, text: str) -> Json:
        return _done(f"Deferred {deciding.defer(self._ctx, bead, seen, text).id}.")

    def drop(self, bead: str, seen: str, text: str) -> Json:
        return _done(f"Closed {deciding.drop(self._ctx, bead, seen, text).id} as not done.")

    def answer(self, bead: str, seen: str, text: str) -> Json:
        return _done(f"Answered {deciding.answer(self._ctx, bead, seen, text).id}.")

    def advise(self, bead: str, seen: str, text: str) -> Json:
        return _done(f"Left a note for whoever takes {deciding.advise(self._ctx, bead, seen, text).id}.")

    def resolve(self, bead: str, seen: str, text: str) -> Json:
        return _done(f"Resolved {deciding.resolve(self._ctx, bead, seen, text).gate.id}.")

    def approve(self, bead: str, seen: str, text: str) -> Json:
        approved = deciding.review(self._ctx, bead, seen, rejection=None)
        if text.strip():
            writing.comment(self._ctx, approved.id, text)
        return _done(f"Approved {approved.id}.")

    def reject(self, bead: str, seen: str, text: str) -> Json:
        return _done(f"Rejected {deciding.review(self._ctx, bead, seen, rejection=text).id}, and told its author.")

    def message(self, bead: str, agent: str, text: str) -> Json:
        teamwork.send(self._ctx, agent, bead, "DECISION", one_line(text, 80), text)
        return _done(f"Sent to {agent}.")

    def settle(self, agent: str) -> Json:
        return _done(f"Marked {teamwork.set_state(self._ctx, agent, 'stopped').name} as stopped.")

    def accept(self, seen: str) -> Json:
        return _done(f"Accepted {counted(deciding.accept_held(self._ctx, seen), 'event')}.")
