from __future__ import annotations

from typing import Any

from bd.api import molecules
from bd.cli.app import App
from bd.cli.declaring import Group, argument, option
from bd.text.display import counted, one_line

command = Group("Look at the plans with variables that `bd mol pour` makes beads of.")


@command.add("list", option("--type", "kind", help="Only formulas of this type."))
def list_formulas(app: App, kind: str | None) -> list[molecules.ListedFormula]:
    """List the formulas of the project and of the user."""
    found, problems = molecules.formulas(app.ctx)
    listed = [one for one in found if kind in (None, one.type)]
    app.warn(*problems)
    lines = [f"{one.name}  {one_line(one.description, 70)}  ({counted(one.steps, 'step')})" for one in listed]
    app.show(lines or "No formulas. One is a file .beads/formulas/NAME.formula.toml.")
    return listed


@command.add("show", argument("name"), no_schema="it prints the formula's own content")
def show(app: App, name: str) -> dict[str, Any]:
    """Show a formula."""
    content, text = molecules.formula(app.ctx, name)
    app.show([f"# {content['source']}", text.rstrip()])
    return content
