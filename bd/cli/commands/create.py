from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import argument, commas, declare, ignored, option, switch
from bd.cli.fields import field_options, read_fields
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.text.display import one_line
from bd.views.words import titled

if TYPE_CHECKING:
    from bd.model.arguments import Draft
    from bd.model.shapes import Row


@declare(
    argument("words", metavar="[TITLE]", required=False),
    *field_options(),
    commas("-l", "--labels", "--label", "labels", help="Labels. A child also gets its parent's."),
    commas("--deps", help="ID to wait for, blocks:ID, discovered-from:ID or another TYPE:ID."),
    option("--id", help="Use this id instead of a random one."),
    switch("--force", help="Allow an id with another prefix."),
    switch("--no-inherit-labels", help="Do not copy the parent's labels."),
    option("--waits-for", repeat="refuse", metavar="ID", help="Wait for the children of this bead."),
    option("--waits-for-gate", metavar="GATE", help="all-children (the default) or any-children."),
    option("--context", repeat="join", hidden=True),
    option("--skills", repeat="join", hidden=True),
    option("-f", "--file", repeat="refuse", metavar="PATH", help="Create every bead of a Markdown, YAML or JSON plan."),
    switch("--silent", help="Print only the id."),
    switch("--dry-run", help="Check everything, and create nothing."),
    *ignored("--validate"),
)
def command(
    app: App, /, words: str | None, no_inherit_labels: bool, silent: bool, dry_run: bool, **given: Any
) -> Bead | list[Row]:
    """Create a bead."""
    file = given.pop("file")
    fields = read_fields(given)
    if file is not None:
        return _create_from_file(app, file, fields | {"title": words or fields.get("title")}, dry_run)
    if words and words.startswith("-"):
        raise InvalidInput(
            f"the title {words[:60]!r} looks like a flag", code="usage", hint="If it is the title, pass it as --title."
        )
    if words is not None and fields.setdefault("title", words) != words:
        raise InvalidInput("two different titles were given", hint="Pass the title once.")
    if fields.get("id") and fields.get("parent"):
        raise InvalidInput("--id and --parent exclude each other", hint="Set the parent afterwards with `bd update`.")
    for name, heading in (("skills", "Required Skills"), ("context", "Context")):
        if section := fields.pop(name, None):
            fields["description"] = f"{fields.get('description', '')}\n\n## {heading}\n{section}".lstrip("\n")
    if appended := fields.pop("append_notes", None):
        fields["notes"] = "\n".join(filter(None, (fields.get("notes"), appended)))
    draft = cast("Draft", {"title": "", "inherit_labels": not no_inherit_labels} | fields)
    (bead,) = writing.create_many(app.ctx, [draft], dry_run=dry_run)
    if not dry_run:
        app.touch(bead.id)
    if silent or app.switches.get("quiet"):
        app.show(bead.id)
    else:
        app.show(f"Would create: {one_line(bead.title)}" if dry_run else titled("Created issue:", bead))
    return bead


def _create_from_file(app: App, file: str, fields: dict[str, Any], dry_run: bool) -> list[Row]:
    from bd.api.planning import create_from
    from bd.cli.commands.plan import named_text, show_planned

    parent = fields.pop("parent", None)
    if any(fields.values()):
        raise InvalidInput("--file takes no title or other fields", code="usage", hint="Put them in the file.")
    source, text = named_text(file)
    planned = create_from(app.ctx, source, text=text, parent=parent, dry_run=dry_run)
    return show_planned(app, planned, source, dry_run=dry_run)
