from __future__ import annotations

import os
from typing import NotRequired, TypedDict

from bd.api.project import root_of
from bd.cli.app import App, Text
from bd.cli.declaring import argument, declare, option, switch
from bd.errors import InvalidInput, Refused
from bd.hosts.instructions import INSTRUCTIONS
from bd.hosts.setup.installer import Plan
from bd.hosts.setup.recipes import Recipe, Scope, instructions, recipe
from bd.hosts.setup.trust import cautions, obstacles
from bd.hosts.table import HOSTS


class HostFile(TypedDict):
    path: str
    action: NotRequired[str]
    state: NotRequired[str]
    text: NotRequired[str]


class SetUp(TypedDict):
    """`hooks_off` has the reasons why the host would not run the hooks, which are among the `notes` too."""

    files: list[HostFile]
    notes: NotRequired[list[str]]
    hooks_off: NotRequired[list[str]]


class ListedRecipe(TypedDict):
    name: str
    host: str


@declare(
    argument("name", metavar="[RECIPE]", required=False),
    switch("--list", "listing", help="List the recipes."),
    switch("--check", help="Change nothing, and exit 1 unless all is in place and current."),
    switch("--print", "printing", help="Change nothing, and print what would be added."),
    switch("--remove", help="Take out what was added."),
    switch("--project", help="For this project, which is the default."),
    switch("--global", "everywhere", help="For all your projects: hooks and skill, in your home."),
    switch("--stealth", help="Have the hooks give no advice to sync."),
    switch("--mcp", help="Also add bd's MCP server."),
    option("-o", "--output", metavar="FILE", help="Put the instructions in this file, for any other host."),
)
def command(
    app: App,
    name: str | None,
    listing: bool,
    check: bool,
    printing: bool,
    remove: bool,
    project: bool,
    everywhere: bool,
    stealth: bool,
    mcp: bool,
    output: str | None,
) -> SetUp | list[ListedRecipe] | Text:
    """Teach an agent host the loop: claude, codex, cursor, gemini, opencode.

    It adds instructions, a skill, hooks and leave to run the loop's commands, and keeps all else in the host's files.
    """
    if check + printing + remove > 1:
        raise InvalidInput("--check, --print and --remove exclude each other", hint="Give one of them.")
    if output and (name or everywhere or mcp):
        raise InvalidInput(
            "--output goes with no recipe, --global or --mcp", hint="Give it alone, with the file's path."
        )
    if printing and not name:
        app.show(INSTRUCTIONS)
        return Text(text=INSTRUCTIONS)
    if listing or not (name or output or check or remove):
        app.show([*(f"{key:<10}{host.title}" for key, host in HOSTS.items()), "Run `bd setup RECIPE`."])
        return [ListedRecipe(name=key, host=host.title) for key, host in HOSTS.items()]
    if not (name or output):
        raise InvalidInput("no recipe was named", hint="Name one, as in `bd setup claude`. --list shows them.")
    name = (name or "").strip().lower()
    scopes = [_project(app, stealth, layer=project, quiet=remove)] if project or not everywhere else []
    if everywhere:
        scopes.append(Scope(os.path.realpath(app.user_home), app.env, True, stealth))
    scopes = [scope._replace(mcp=mcp and not remove) for scope in scopes]
    recipes = [Recipe([instructions(os.path.abspath(output))]) if output else recipe(name, scope) for scope in scopes]
    if printing:
        return _print(app, recipes, scopes)
    plans = [
        Plan.to_remove(chosen, scope, name) if remove else Plan.to_install(chosen, scope)
        for chosen, scope in zip(recipes, scopes, strict=True)
    ]
    if check:
        arguments = (name or f"-o {output}") + " --global" * everywhere + " --mcp" * mcp
        done = _check(app, plans, {part.path for chosen in recipes for part in chosen.personal}, arguments)
    elif app.switches.get("readonly"):
        raise Refused("--readonly forbids changing files", code="read_only", hint="Leave it out, or use --check.")
    else:
        done = _apply(app, plans, HOSTS[name].title if name in HOSTS else "bd", remove)
    if not remove:
        done["notes"] += [note for scope in scopes for note in cautions(name, scope)]
        done["hooks_off"] = list(dict.fromkeys(reason for scope in scopes for reason in obstacles(name, scope)))
    tell, hooks_off = app.show if check else app.confirm, done.get("hooks_off", [])
    tell([*(f"Note: {note}." for note in done["notes"]), *(f"✗ The hooks are off: {why}." for why in hooks_off)])
    done["notes"] += hooks_off
    return done


def _project(app: App, stealth: bool, *, layer: bool, quiet: bool) -> Scope:
    root, has_tracker = root_of(os.getcwd(), app.env, app.settings.get("db"))
    if not (has_tracker or quiet):
        app.warn("there is no tracker here yet, and the hooks are silent without one. Run `bd init`")
    return Scope(root, app.env, stealth=stealth, layer=layer)


def _print(app: App, recipes: list[Recipe], scopes: list[Scope]) -> SetUp:
    """Only bd's own text: a user's settings may hold keys."""
    files: list[HostFile] = [
        {"path": scope.display(part.path), "text": text}
        for chosen, scope in zip(recipes, scopes, strict=True)
        for part in chosen.parts
        if (text := part.install(None, part.path))
    ]
    app.show(f"==> {file['path']} <==\n{file['text']}" for file in files)
    return {"files": files}


def _check(app: App, plans: list[Plan], personal: set[str], arguments: str) -> SetUp:
    edits, notes = [edit for plan in plans for edit in plan.edits], [note for plan in plans for note in plan.remarks]
    if lacking := [edit for edit in edits if edit.path in personal and edit.state == "missing"]:
        edits = [edit for edit in edits if edit not in lacking]
        notes.append(f"Run `bd setup {arguments}` once in this clone, or a host started in a subfolder misses it")
    files: list[HostFile] = [{"path": edit.shown, "state": edit.state} for edit in edits]
    if wrong := [f"{edit.shown} ({edit.state})" for edit in edits if edit.state != "current"]:
        hint = f"Run `bd setup {arguments}`."
        raise Refused(f"not set up: {', '.join(wrong)}", code="not_set_up", hint=hint, files=files)
    app.show([f"✓ {edit.shown} is current" for edit in edits])
    return {"files": files, "notes": notes}


def _apply(app: App, plans: list[Plan], host: str, remove: bool) -> SetUp:
    for plan in plans:
        plan.apply()
    edits, remarks = [edit for plan in plans for edit in plan.edits], [r for plan in plans for r in plan.remarks]
    if changed := [f"  {edit.action} {edit.shown}" for edit in edits if edit.action != "unchanged"]:
        app.confirm([f"✓ Removed the set-up for {host}" if remove else f"✓ Set up {host}", *changed])
    else:
        app.confirm("There is nothing to remove." if remove else f"✓ {host} is already set up")
    return {"files": [{"path": edit.shown, "action": edit.action} for edit in edits], "notes": remarks}
