"""The options that `create` and `update` share."""

from __future__ import annotations

from typing import Any

from bd.cli.declaring import Parameter, option, switch
from bd.cli.input import long_text, read_source
from bd.errors import InvalidInput
from bd.text import limits
from bd.text.files import decode
from bd.text.jsonl import parse_json

_LONG_TEXTS = ("description", "design", "acceptance_criteria", "notes", "append_notes")


def prose(*words: str, **settings: Any) -> Parameter:
    """Text that is never dropped: given twice, it makes two paragraphs."""
    return option(*words, repeat="join", **settings)


def _file(*words: str, help: str) -> Parameter:
    return option(*words, metavar="PATH", repeat="refuse", help=help)


def field_options() -> list[Parameter]:
    return [
        option("--title", repeat="refuse", help="The title."),
        prose("-d", "--description", "--body", "-m", "--message", help="The description; - reads stdin."),
        _file("--body-file", "--description-file", "description_file", help="The description, from a file."),
        switch("--stdin", help="The description, from standard input."),
        prose("--design", help="How it will be done."),
        _file("--design-file", help="The design, from a file."),
        prose("--acceptance", "--acceptance-criteria", "acceptance_criteria", help="What must hold when it is done."),
        _file("--acceptance-file", "acceptance_criteria_file", help="The criteria, from a file."),
        prose("--notes", help="Add a dated, attributed note."),
        _file("--notes-file", help="Add a note from a file."),
        prose("--append-notes", hidden=True),
        option("-p", "--priority", metavar="0-4", help="0 is the most urgent."),
        option("-t", "--type", "issue_type", help="task, bug, feature, epic, chore, decision, note or spike."),
        option("-a", "--assignee", help="Who it is for."),
        option("--parent", metavar="ID", help="The bead that this one is part of."),
        option("--external-ref", help="Its name in another system."),
        option("--spec-id", help="The specification that it belongs to."),
        option("-e", "--estimate", "estimated_minutes", metavar="MINUTES", help="The expected effort."),
        option("--due", "due_at", metavar="TIME", help="When it is due: 2026-03-31, +2d, tomorrow."),
        option("--defer", "defer_until", metavar="TIME", help="Keep it out of `ready` until then."),
        option("--metadata", metavar="JSON", help="A JSON object, or @FILE."),
        switch("--ephemeral", help="Keep it out of `ready` and exports."),
    ]


def read_fields(given: dict[str, Any]) -> dict[str, Any]:
    """Turn those options' values into the tracker's keyword arguments."""
    fields = dict(given)
    stdin = fields.pop("stdin")
    for name in _LONG_TEXTS:
        file = fields.pop(f"{name}_file", None)
        label = "the " + name.replace("_", " ")
        fields[name] = long_text(label, fields[name], file, stdin=stdin and name == "description")
    fields["ephemeral"] = fields["ephemeral"] or None
    if (metadata := fields["metadata"]) is not None:
        try:
            fields["metadata"] = parse_json(
                decode(*read_source(metadata[1:], limits.LINE_BYTES)) if metadata[:1] == "@" else metadata
            )
        except ValueError as error:
            raise InvalidInput(
                f"--metadata is {error}", hint="""For example: --metadata '{"team": "api"}'."""
            ) from None
    return {name: value for name, value in fields.items() if value is not None}
