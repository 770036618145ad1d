"""`bd skill new`, `validate`, `feedback` and `stats`. Each loads the architect only when it runs."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, cast

import click

from bd.cli.app import App
from bd.cli.input import words_or_file
from bd.cli.options import text_options
from bd.errors import InvalidFile, Refused

if TYPE_CHECKING:
    from bd.skills.architect.architectures import Architecture
    from bd.skills.architect.backlog import Backlog
    from bd.skills.architect.blueprint import Blueprint
    from bd.skills.registry import Registry

_ARCHITECTURE = click.Choice(("simple", "hybrid", "suite"), case_sensitive=False)


class _NewCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A bare `--team` means more than one, and must not take the request for its number."""
        following = [*args[1:], ""]
        spelled = [
            "--team=2" if arg == "--team" and not following[at].isdigit() else arg for at, arg in enumerate(args)
        ]
        return super().parse_args(ctx, spelled)


def _registry(app: App) -> Registry:
    from bd.session.route_context import registry_for

    return registry_for(app.optional_tracker, app.env, os.getcwd())


@click.command("new", cls=_NewCommand)
@click.argument("words", metavar="REQUEST", nargs=-1)
@click.option("--architecture", type=_ARCHITECTURE, help="Choose it yourself.")
@click.option("--lines", type=click.IntRange(min=1), help="The lines of code that you expect.")
@click.option("--team", type=click.IntRange(min=1), metavar="[N]", help="Several people, or N, will maintain it.")
@click.option("--component", "components", multiple=True, metavar="NAME[: PURPOSE]", help="Name a part; repeatable.")
@click.option("--name", help="Its name; -cskill is added.")
@click.option("--dir", "parent", metavar="PATH", help="The folder to put it in.  [default: .agents/skills]")
@click.option("--dry-run", is_flag=True, help="Show the design and write nothing.")
@click.option("-y", "--yes", is_flag=True, help="Do not ask before writing.")
@text_options()
@click.pass_obj
def new(
    app: App,
    /,
    words: tuple[str, ...],
    team: int | None,
    parent: str | None,
    dry_run: bool,
    yes: bool,
    file: str | None,
    stdin: bool,
    **chosen: Any,
) -> None:
    """Design a skill, hybrid or suite from a request, and scaffold it."""
    from bd.git.layout import enclosing_checkout
    from bd.skills.architect import backlog, scaffold
    from bd.skills.architect.blueprint import design
    from bd.skills.architect.choice import Overrides
    from bd.skills.architect.feedback import reports

    tracker = app.optional_tracker
    overrides = Overrides(team=None if team is None else team > 1, **chosen)
    taken = {skill.name for skill in _registry(app).all()}
    request = words_or_file("the request", words, file, stdin)
    blueprint = design(request, overrides, reports(tracker) if tracker else [], taken)
    checkout = enclosing_checkout(os.getcwd())
    project = tracker.workspace.work_root if tracker else checkout.root if checkout else os.getcwd()
    folder = os.path.abspath(os.path.join(parent or scaffold.default_parent(project), blueprint.name))
    files = scaffold.render(blueprint, tracker.actor if tracker else "")
    summary = [*_design_lines(blueprint), f"Files in {_near(folder)}:", *(f"  {path}" for path in files)]

    if dry_run:
        if os.path.lexists(folder):
            app.warn(f"{_near(folder)} already exists; choose another name with --name.")
        app.emit(backlog.preview(blueprint, folder, files), [*summary, "Nothing was written."])
        return
    scaffold.require_free(folder)
    if app.interactive and not yes:
        app.say(summary)
        if not click.confirm("Write these files?", default=True):
            raise Refused(
                "nothing was written", code="declined", hint="Steer the design with --architecture or --name."
            )
    else:
        app.confirm(summary)
    created = backlog.create(blueprint, folder, files, tracker)
    if app.json:
        app.print_json(created)
    app.confirm(_created_lines(blueprint, created["beads"]))


def _near(path: str) -> str:
    return os.path.relpath(path) if path.startswith(os.getcwd() + os.sep) else path


def _design_lines(blueprint: Blueprint) -> list[str]:
    from bd.skills.architect.experience import summary

    choice = blueprint.choice
    lines = [f"{blueprint.name}: {blueprint.architecture}", *(f"  {question}" for question in choice.path)]
    lines += [f"Not {other}: {why}" for other, why in choice.rejected.items()]
    lines.append(f"Size: about {blueprint.lines:,} lines ({blueprint.lines_basis})")
    cited = [summary(each) for each in blueprint.precedents]
    lines += [f"Feedback on a similar request: {said}" for said in cited if said not in choice.reason]
    if any(component.suggested for component in blueprint.components):
        lines.append("The request lists no jobs, so these components are guesses; name yours with --component.")
    return lines


def _created_lines(blueprint: Blueprint, backlog: Backlog | None) -> list[str]:
    wrote = f"✓ Wrote {blueprint.name}. It is a starting point: its pages outline the steps and hold no code yet."
    if backlog is None:
        return [wrote, "There is no tracker here, so no beads were made; `bd init` starts one."]
    return [
        wrote,
        f"Decision {backlog['decision']}; epic {backlog['epic']} has a bead for each page left to write.",
        f"Next: bd start {backlog['tasks'][0]}",
    ]


@click.command("validate")
@click.argument("path")
@click.pass_obj
def validate(app: App, path: str) -> None:
    """Check a skill's format, structure and size.

    PATH is its folder, its SKILL.md or its name.
    """
    from bd.skills.architect.validation import locate, validate_skill

    result = validate_skill(locate(path, lambda: _registry(app)))
    shown = result._asdict() | {"findings": [each._asdict() for each in result.findings]}
    lines = [
        f"{each.level}: {each.file}{f':{each.line}' if each.line else ''}: {each.message}. {each.fix}"
        for each in result.findings
    ]
    if result.outgrown:
        target, reason = result.outgrown["to"], result.outgrown["reason"]
        lines.append(f"It has outgrown the {result.architecture} architecture: {reason}. Make it a {target}.")
    if result.valid:
        lines.append(f"✓ {result.name} is valid ({result.architecture}, {result.lines:,} lines)")
        app.emit(shown, lines)
        return
    first = next(each for each in result.findings if each.level == "error")
    error = InvalidFile(first.file, first.message, line=first.line, hint=first.fix)
    app.emit(shown | error.to_json(), lines)
    app.fail(error)


@click.command("feedback")
@click.argument("name")
@click.option("--fit", type=click.Choice(("good", "too-simple", "too-complex")), help="How the architecture fitted.")
@click.option("--satisfaction", type=click.IntRange(1, 5), help="From 1, poor, to 5.")
@click.option("--changed-to", type=_ARCHITECTURE, help="The architecture that it was moved to.")
@click.option("--maintenance", type=click.Choice(("low", "medium", "high")), help="The upkeep that it takes.")
@click.option("--note", help="What happened, in your words.")
@click.option("--was", type=_ARCHITECTURE, help="What it started as, if `bd skill new` did not make it.")
@click.pass_obj
def feedback(app: App, /, name: str, was: Architecture | None, **answers: Any) -> None:
    """Record how well a skill's architecture served."""
    from bd.skills.architect.experience import Answers, summary
    from bd.skills.architect.feedback import give_feedback

    report = give_feedback(app.tracker, name, cast(Answers, answers), was, lambda: _registry(app))
    if app.json:
        app.print_json(report)
    app.confirm(f"✓ Recorded: {summary(report)}")


@click.command("stats")
@click.pass_obj
def stats(app: App) -> None:
    """Sum the feedback on skills by architecture."""
    from bd.skills.architect.feedback import statistics

    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count}" for name, count in counts.items() if count)

    summary = statistics(app.tracker)["architectures"]
    lines = []
    for architecture, sums in summary.items():
        lines.append(f"{architecture}: skills {sums['skills']}, reports {sums['reports']}")
        details = {
            "fit": tally(sums["fit"]),
            "satisfaction": sums["satisfaction"] and f"{sums['satisfaction']:g} of 5",
            "maintenance": tally(sums["maintenance"]),
            "changed to": tally(sums["changed_to"]),
        }
        lines += [f"  {name}: {value}" for name, value in details.items() if value]
    if not any(sums["reports"] for sums in summary.values()):
        lines.append("There is no feedback yet. Give some with `bd skill feedback NAME --fit good`.")
    app.emit({"architectures": summary}, lines)
