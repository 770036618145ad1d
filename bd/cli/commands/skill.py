from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from bd.api import skills
from bd.cli.app import App
from bd.cli.declaring import Group, argument, option, switch
from bd.cli.input import words_or_file
from bd.cli.options import text_options
from bd.errors import InvalidFile, Refused
from bd.views import skills_text
from bd.views.skills_text import ListedSkill, SkillInFull

if TYPE_CHECKING:
    from bd.api.results import Architecture, NewSkillJson, Report, Statistics, Validation

command = Group("Find, read and make Agent Skills.")
_ARCHITECTURES = ("simple", "hybrid", "suite")


def _registry(app: App, *, quiet: bool = False) -> skills.Registry:
    registry = skills.registry(app.optional_ctx, app.env, os.getcwd())
    if not quiet:
        app.warn(*registry.problems)
    return registry


@command.add("list", argument("words", many=True, metavar="[TEXT]..."))
def list_skills(app: App, words: tuple[str, ...]) -> list[ListedSkill]:
    """List the skills in reach, or those that fit TEXT."""
    registry = _registry(app)
    found = registry.match(" ".join(words), limit=10, shipped=True) if words else registry.all()
    app.show(skills_text.list_lines(found) or "No skill fits. `bd skill list` shows them all.")
    return [*map(skills_text.listed_json, found)]


@command.add("show", argument("name"))
def show(app: App, name: str) -> SkillInFull:
    """Print a skill, with the lessons that this project has added."""
    app.show(skills_text.full_lines(skill := _registry(app).require(name)))
    return skills_text.full_json(skill)


@command.add(
    "new",
    argument("words", many=True, metavar="REQUEST"),
    option("--architecture", help="Choose it yourself.", choices=_ARCHITECTURES),
    option("--lines", type=int, help="The lines of code that you expect.", within=(1, None)),
    option(
        "--team", type=int, metavar="[N]", bare="2", help="Several people, or N, will maintain it.", within=(1, None)
    ),
    option(
        "--component",
        "components",
        repeat="list",
        default=(),
        metavar="NAME[: PURPOSE]",
        help="Name a part; repeatable.",
    ),
    option("--name", help="Its name; -cskill is added."),
    option("--dir", "parent", metavar="PATH", help="The folder to put it in.  [default: .agents/skills]"),
    switch("--dry-run", help="Show the design and write nothing."),
    switch("-y", "--yes", help="Do not ask before writing."),
    *text_options(),
)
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
) -> NewSkillJson:
    """Design a skill, hybrid or suite from a request, and scaffold it."""
    ctx, request = app.optional_ctx, words_or_file("the request", words, file, stdin)
    chosen["team"] = None if team is None else team > 1
    made = skills.design(ctx, _registry(app, quiet=True), request, parent, os.getcwd(), **chosen)
    summary, shown = skills_text.design_lines(made), made.to_json()
    if dry_run:
        if os.path.lexists(made.folder):
            app.warn(f"{skills_text.near(made.folder)} already exists; choose another name with --name.")
        app.show([*summary, "Nothing was written."])
        return shown
    skills.require_free(made)
    if app.interactive and not yes:
        from bd.cli.clicking import agrees

        app.say(summary)
        if not agrees("Write these files?", default=True):
            hint = "Steer the design with --architecture or --name."
            raise Refused("nothing was written", code="declined", hint=hint)
    else:
        app.confirm(summary)
    shown["beads"], shown["written"] = skills.create(ctx, made), True
    app.confirm(skills_text.created_lines(made.blueprint, shown["beads"]))
    return shown


@command.add("validate", argument("path"))
def validate(app: App, path: str) -> Validation:
    """Check a skill's format, structure and size.

    PATH is its folder, its SKILL.md or its name.
    """
    result = skills.validate(path, lambda: _registry(app, quiet=True))
    app.show(skills_text.validation_lines(result))
    if not result.valid:
        first = next(each for each in result.findings if each.level == "error")
        error = InvalidFile(first.file, first.message, line=first.line, hint=first.fix)
        error.details |= result._asdict()
        raise error
    return result


@command.add(
    "feedback",
    argument("name"),
    option("--fit", help="How the architecture fitted.", choices=("good", "too-simple", "too-complex")),
    option("--satisfaction", type=int, help="From 1, poor, to 5.", within=(1, 5)),
    option("--changed-to", help="The architecture that it was moved to.", choices=_ARCHITECTURES),
    option("--maintenance", help="The upkeep that it takes.", choices=("low", "medium", "high")),
    option("--note", repeat="join", help="What happened, in your words."),
    option("--was", help="What it started as, if `bd skill new` did not make it.", choices=_ARCHITECTURES),
)
def feedback(app: App, /, name: str, was: Architecture | None, **answers: Any) -> Report:
    """Record how well a skill's architecture served."""
    report = skills.give_feedback(app.ctx, name, answers, was, lambda: _registry(app, quiet=True))
    app.confirm(skills_text.feedback_line(report))
    return report


@command.add("stats")
def stats(app: App) -> Statistics:
    """Sum the feedback on skills by architecture."""
    app.show(skills_text.statistics_lines(found := skills.statistics(app.ctx)))
    return found
