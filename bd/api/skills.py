"""Finding Agent Skills, designing new ones, checking them, and learning how they served."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from bd.errors import BdError, Refused
from bd.git.layout import enclosing_checkout
from bd.routing.catalog import Catalog
from bd.skills.registry import Registry as Registry
from bd.skills.skill import Skill as Skill
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.skills.architect.architectures import Architecture
    from bd.skills.architect.backlog import Backlog, NewSkillJson
    from bd.skills.architect.blueprint import Blueprint
    from bd.skills.architect.experience import Answers, Report, Statistics
    from bd.skills.architect.validation import Validation


class Design(NamedTuple):
    blueprint: Blueprint
    folder: str
    files: dict[str, str]

    def to_json(self) -> NewSkillJson:
        from bd.skills.architect.backlog import preview

        return cast("NewSkillJson", preview(*self))


def registry(ctx: Context | None, env: Mapping[str, str], cwd: str) -> Registry:
    return Catalog(ctx, env, cwd).registry


def design(ctx: Context | None, skills: Registry, request: str, parent: str | None, cwd: str, **chosen: Any) -> Design:
    """Nothing is written. `chosen` overrides what the request points to, and `parent` is the folder to put it in."""
    from bd.skills.architect import blueprint, scaffold
    from bd.skills.architect.choice import Overrides
    from bd.skills.architect.feedback import reports

    taken = {skill.name for skill in skills.all()}
    plan = blueprint.design(request, Overrides(**chosen), reports(ctx) if ctx else [], taken)
    checkout = enclosing_checkout(cwd)
    project = ctx.workspace.work_root if ctx else checkout.root if checkout else cwd
    folder = os.path.abspath(os.path.join(parent or scaffold.default_parent(project), plan.name))
    return Design(plan, folder, scaffold.render(plan, ctx.actor if ctx else ""))


def require_free(made: Design) -> None:
    from bd.skills.architect import scaffold

    scaffold.require_free(made.folder)


def create(ctx: Context | None, made: Design) -> Backlog | None:
    """Make the files and the beads, or neither. Without a tracker only the files are written."""
    import shutil

    from bd.api.finishing import close_new
    from bd.skills.architect import scaffold
    from bd.skills.architect.backlog import stage_backlog
    from bd.tracker.transaction import rehearsal, transaction

    if ctx is None:
        scaffold.write(made.folder, made.files)
        return None
    ctx.require_writable()
    draft = rehearsal(ctx)
    backlog = stage_backlog(draft, made.blueprint, made.folder)
    scaffold.write(made.folder, made.files)
    try:
        try:
            close_new(ctx, draft, backlog["decision"], f"Chose {made.blueprint.architecture}.")
        except Refused:  # a project that asks more of a decision than its rationale has it stay open for that
            with transaction(ctx) as tx:
                tx.change.ops += draft.change.ops
    except BdError:
        shutil.rmtree(made.folder)  # it is ours and a moment old; left there, it would make a second try fail
        raise
    return backlog


def validate(path: str, skills: Callable[[], Registry]) -> Validation:
    """`path` is a skill's folder, its SKILL.md or its name."""
    from bd.skills.architect.validation import locate, validate_skill

    return validate_skill(locate(path, skills))


def give_feedback(
    ctx: Context, name: str, answers: Mapping[str, Any], was: Architecture | None, skills: Callable[[], Registry]
) -> Report:
    from bd.skills.architect.feedback import stage_feedback
    from bd.tracker.transaction import transaction

    with transaction(ctx) as tx:
        return stage_feedback(tx, name, cast("Answers", answers), was, skills)


def statistics(ctx: Context) -> Statistics:
    from bd.skills.architect import feedback

    return feedback.statistics(ctx)
