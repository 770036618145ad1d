from __future__ import annotations

from typing import Literal, TypedDict

from bd.api import finding, reading, writing
from bd.cli.app import App
from bd.cli.declaring import Group, bead_argument
from bd.errors import InvalidInput
from bd.text.display import one_line

command = Group("Add, remove and list labels.")


class Labelled(TypedDict):
    status: Literal["added", "removed"]
    issue_id: str
    label: str


class LabelCount(TypedDict):
    label: str
    count: int


@command.add("add", bead_argument("words", many=True, required=True, metavar="ID... LABEL"))
def add(app: App, words: tuple[str, ...]) -> list[Labelled]:
    """Add a label to beads."""
    ids, label = _split(words)
    beads = app.each(ids, lambda bead_id: writing.update(app.ctx, bead_id, add_labels=[label]).bead)
    app.confirm(f"✓ Added label '{one_line(label)}' to {bead.id}" for bead in beads)
    return [{"status": "added", "issue_id": bead.id, "label": label} for bead in beads]


@command.add("remove", bead_argument("words", many=True, required=True, metavar="ID... LABEL"))
def remove(app: App, words: tuple[str, ...]) -> list[Labelled]:
    """Remove a label from beads."""
    ids, label = _split(words)
    beads = app.each(ids, lambda bead_id: writing.update(app.ctx, bead_id, remove_labels=[label]).bead)
    app.confirm(f"✓ Removed label '{one_line(label)}' from {bead.id}" for bead in beads)
    return [{"status": "removed", "issue_id": bead.id, "label": label} for bead in beads]


def _split(words: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
    ids, label = words[:-1], words[-1].strip()
    if not ids or not label:
        raise InvalidInput("an id and a label are needed", code="usage", hint="The last word is the label.")
    return ids, label


@command.add("list", bead_argument())
def list_labels(app: App, bead_id: str) -> list[str]:
    """List a bead's labels."""
    bead = reading.get(app.ctx, bead_id)
    app.show([*map(one_line, bead.labels)] or f"{bead.id} has no labels.")
    return bead.labels


@command.add("list-all")
def list_all(app: App) -> list[LabelCount]:
    """List every label in use, with the number of its beads."""
    labels = finding.labels_in_use(app.ctx)
    app.show([f"{count:5}  {one_line(label)}" for label, count in labels] or "No bead has a label.")
    return [{"label": label, "count": count} for label, count in labels]
