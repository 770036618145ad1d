from __future__ import annotations

from typing import TYPE_CHECKING, Any, NotRequired, TypedDict, cast

from bd.api import writing
from bd.cli.app import App
from bd.cli.declaring import argument, commas, declare, option, switch
from bd.cli.fields import field_options, read_fields
from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.text.display import one_line
from bd.views.words import titled

if TYPE_CHECKING:
    from bd.api.planning import Planned
    from bd.model.arguments import Draft
    from bd.model.shapes import Row


class GraphCreated(TypedDict):
    ids: dict[str, str]


class GraphNode(TypedDict):
    key: str
    title: str
    type: str
    priority: int
    parent_key: NotRequired[str]


class GraphChecked(TypedDict):
    dry_run: bool
    node_count: int
    edge_count: int
    parent_deps: int
    nodes: list[GraphNode]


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
    option("--graph", repeat="refuse", metavar="PATH", hidden=True),
    switch("--validate", hidden=True),
)
def command(
    app: App, /, words: str | None, no_inherit_labels: bool, silent: bool, dry_run: bool, validate: bool, **given: Any
) -> Bead | list[Row] | GraphCreated | GraphChecked:
    """Create a bead."""
    file, graph = given.pop("file"), given.pop("graph")
    fields = read_fields(given)
    if file is not None or graph is not None:
        others = fields | {"title": words or fields.get("title"), "file": file if graph is not None else None}
        return _create_from_file(app, file if graph is None else graph, others, graph is not None, dry_run, validate)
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
    if validate or app.ctx.config.text("validation.on_create") == "error":
        from bd.model.sections import require_sections

        require_sections(writing.create_many(app.ctx, [draft], dry_run=True))
    (bead,) = writing.create_many(app.ctx, [draft], dry_run=dry_run)
    if not dry_run:
        app.touch(bead.id)
    if silent or app.switches.get("quiet"):
        app.show(bead.id)
    else:
        app.show(f"Would create: {one_line(bead.title)}" if dry_run else titled("Created issue:", bead))
    return bead


def _create_from_file(
    app: App, file: str, fields: dict[str, Any], is_graph: bool, dry_run: bool, validate: bool
) -> list[Row] | GraphCreated | GraphChecked:
    from bd.api.planning import create_from
    from bd.cli.commands.plan import named_text, show_planned

    parent = fields.pop("parent", None)
    if any(fields.values()):
        cause = f"{'--graph' if is_graph else '--file'} takes no title or other fields"
        raise InvalidInput(cause, code="usage", hint="Put them in the file.")
    source, text = named_text(file)
    planned = create_from(app.ctx, source, text=text, graph=is_graph, parent=parent, dry_run=dry_run, validate=validate)
    rows = show_planned(app, planned, source, dry_run=dry_run)
    if not is_graph:
        return rows
    return _checked(planned) if dry_run else GraphCreated(ids={one.key: one.bead.id for one in planned.beads})


def _checked(planned: Planned) -> GraphChecked:
    keys = {one.bead.id: one.key for one in planned.beads}
    nodes = []
    for bead, key, *_ in planned.beads:
        nodes.append(GraphNode(key=key, title=bead.title, type=bead.issue_type, priority=bead.priority))
        if parent_key := keys.get(bead.parent or ""):
            nodes[-1]["parent_key"] = parent_key
    parents = sum(one.bead.parent is not None for one in planned.beads)
    return GraphChecked(dry_run=True, node_count=len(nodes), edge_count=planned.edges, parent_deps=parents, nodes=nodes)
