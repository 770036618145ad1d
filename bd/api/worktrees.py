"""A worktree for each bead: starting work in one, passing its branch on, and tidying up."""

from __future__ import annotations

import contextlib
import os
from typing import TYPE_CHECKING, NamedTuple, NotRequired, TypedDict, cast

from bd.api import briefing, claiming, finding, locating
from bd.api.briefing import Briefing, BriefingJson
from bd.delivery import worktrees
from bd.delivery.target import Target, one_at_a_time
from bd.delivery.tidying import Tidied as Tidied
from bd.delivery.tidying import Tidier
from bd.delivery.worktrees import Made, Opened, context_in, made_here
from bd.errors import AlreadyClaimed, InvalidInput, NotFound, Refused
from bd.git.repository import exclude_locally, stop_excluding
from bd.git.run import GitError, complaint
from bd.git.worktrees import Worktree, commit_of, list_worktrees
from bd.model.bead import Bead
from bd.model.delivery import WORK_BRANCH, WorkBranch, work_branch
from bd.model.vocabulary import BLOCKING_EDGES
from bd.tracker import claims, editing, network
from bd.tracker.context import Context
from bd.tracker.transaction import rehearsal, transaction
from bd.workflow import scratch
from bd.workflow.modes import find_mode

if TYPE_CHECKING:
    from bd.workflow.runner import Watch

_MOST_LOST_RACES = 20


class Place(TypedDict):
    """`slot` is a small number that none of bd's other worktrees in this clone has, for picking a port."""

    path: str
    branch: str
    slot: int


class StartedJson(BriefingJson):
    worktree: Place
    notices: list[str]


class Started(NamedTuple):
    briefing: Briefing
    worktree: Place
    notices: list[str]

    def to_json(self) -> StartedJson:
        return cast("StartedJson", {**self.briefing.to_json(), "worktree": self.worktree, "notices": self.notices})


class Listed(TypedDict):
    """`keep` says why `bd worktree remove` would leave it; it is empty if nothing would be lost."""

    name: str
    path: str
    branch: str | None
    is_main: bool
    beads_state: str
    bead: NotRequired[str]
    slot: NotRequired[int]
    keep: NotRequired[str]


def start(
    ctx: Context, bead_id: str | None = None, mode: str | None = None, reason: str = "", *, watch: Watch | None = None
) -> Started:
    """Claim a bead, by default the best ready one, in a worktree of its own. A failure leaves nothing behind."""
    if mode is not None:
        find_mode(ctx, mode)
    target = Target(ctx)
    with contextlib.ExitStack() as stack:
        with one_at_a_time(ctx, "worktrees"):
            network.fetch_first(ctx)
            bead, opened, made, was_held = _claim_in_worktree(ctx, target, bead_id, mode, reason)
        there = stack.enter_context(context_in(ctx, opened.path))
        if not made.is_set_up:
            try:
                scratch.prepare(ctx, there.workspace.work_root, config=there.config, watch=watch)
            except BaseException:
                if opened.is_new or not was_held:
                    _release(ctx, there, bead)
                worktrees.take_back(ctx, target.git, opened)
                raise
            worktrees.note_made(ctx, made._replace(is_set_up=True))
        found = briefing.brief(there, there.beads.get(bead.id))
    blockers = ctx.beads.load(edge["depends_on_id"] for edge in bead.edges if edge["type"] in BLOCKING_EDGES)
    waiting = locating.unlanded(ctx, blockers)
    notices = [f"the code of {other.id}, which it builds on, has not landed: it is {code}" for other, code in waiting]
    return Started(found, {"path": opened.path, "branch": opened.branch, "slot": made.slot}, opened.notices + notices)


def _claim_in_worktree(
    ctx: Context, target: Target, bead_id: str | None, mode: str | None, reason: str
) -> tuple[Bead, Opened, Made, bool]:
    for _ in range(_MOST_LOST_RACES):
        chosen = bead_id or finding.best_ready(ctx, assignee=[ctx.actor]) or finding.best_ready(ctx, unassigned=True)
        if chosen is None:
            raise NotFound("nothing is ready to start", code="nothing_ready", hint="See `bd blocked`.")
        bead = ctx.beads.get(chosen)
        may_move = _is_ours_to_move(ctx, bead)
        if not may_move:
            claims.stage_claim(rehearsal(ctx), bead, claiming.Claiming())  # refuses before anything is made
        opened = worktrees.open_worktree(ctx, target, bead)
        try:
            return bead, opened, _claim(ctx, bead, opened, mode, reason, may_move=may_move), may_move
        except BaseException as error:
            worktrees.take_back(ctx, target.git, opened)
            if bead_id or not isinstance(error, AlreadyClaimed | claims.NotClaimable):
                raise
    raise Refused("other agents took each bead first", hint="Run the command again.")


def _is_ours_to_move(ctx: Context, bead: Bead) -> bool:
    """This agent holds it, here or in the worktree that it opened; or its holder's worktree has vanished."""
    if (claim := bead.claim) is None:
        return False
    work = work_branch(bead)
    if claim.holder.same_as(ctx.agent):
        return True
    if not (work and work.checkout == claim.holder.checkout):
        return False
    is_gone = any(made.checkout == work.checkout and not os.path.isdir(path) for path, made in made_here(ctx).items())
    return is_gone or (not claim.holder.named and not ctx.agent.named and claims.has_opened(ctx, bead))


def _claim(ctx: Context, bead: Bead, opened: Opened, mode: str | None, reason: str, *, may_move: bool) -> Made:
    """The worktree's own agent holds the claim, so that every command run there acts for it."""
    earlier = work_branch(bead)
    with context_in(ctx, opened.path) as there:
        checkout = there.agent.checkout
        if may_move and bead.claim and (bead.claim.holder.checkout, bead.claim.holder.name) != (checkout, there.actor):
            _release(ctx, there, bead)
        briefing.start(there, bead.id, mode, reason)
        is_made = earlier.made if earlier and earlier.branch == opened.branch else True
        work = WorkBranch(opened.branch, is_made, checkout, ctx.agent.checkout, ctx.agent.session)
        is_reopened = earlier and earlier != work and ctx.agent.checkout != checkout
        if not earlier or earlier[:3] != work[:3] or is_reopened:
            with transaction(there) as tx:
                tx.change.fact(bead.id, WORK_BRANCH, **work._asdict())
            network.publish(there)
    for path, stale in made_here(ctx).items():
        if stale.bead == bead.id and (path != opened.path or opened.is_new):
            worktrees.forget_made(ctx, path)
    made = made_here(ctx).get(opened.path) or Made(
        bead.id, opened.path, opened.branch, checkout, worktrees.free_slot(ctx), is_set_up=not opened.is_new
    )
    if opened.is_new or opened.path in made_here(ctx):
        worktrees.note_made(ctx, made)
    return made


def _release(ctx: Context, there: Context, bead: Bead) -> None:
    with transaction(there) as tx:
        if claim := (current := tx.beads.get(bead.id)).claim:
            if claim.holder.name == ctx.actor:  # this agent in another folder, which need not be told of a loss
                tx.agent = claim.holder
            editing.stage_fields(tx, current, {"status": "open"}, force=True)
    network.publish(there)


def listed(ctx: Context) -> list[Listed]:
    """The main checkout first."""
    target = Target(ctx)
    tidier, made = Tidier(ctx, target), made_here(ctx)
    found: list[Listed] = []
    for tree in list_worktrees(target.git):
        row = Listed(
            name=os.path.basename(tree.path),
            path=tree.path,
            branch=tree.branch,
            is_main=tree.is_main,
            beads_state="shared",
        )
        if note := made.get(tree.path):
            row |= {"bead": note.bead, "slot": note.slot}
        if not tree.is_main:
            row["keep"] = tidier.why_keep(tree)
        found.append(row)
    return found


def this_one(ctx: Context) -> tuple[Worktree, Made | None, str | None]:
    """The worktree that the caller is in, bd's note of it, and the main checkout."""
    git = Target(ctx).git
    trees = list_worktrees(git)
    tree = next(tree for tree in trees if tree.path == git.directory or tree is trees[-1])
    return tree, made_here(ctx).get(tree.path), next((one.path for one in trees if one.is_main), None)


def create(ctx: Context, path: str, branch: str | None = None) -> tuple[str, str]:
    """Upstream's plain worktree, for no bead. Returns its path and its branch."""
    ctx.require_writable()
    git, path = Target(ctx).git, os.path.realpath(path)
    branch = branch or os.path.basename(path)
    if os.path.lexists(path):
        raise InvalidInput(f"{path} exists already", hint="Name a new folder.")
    if branch.startswith("-"):
        raise InvalidInput(f"{branch!r} is no name for a branch", hint="Give another with --branch.")
    how = (path, branch) if commit_of(git, f"refs/heads/{branch}") else ("--no-track", "-b", branch, path)
    if (result := git.attempt("worktree", "add", "--quiet", *how, hooks=True)).code:
        raise GitError(f"git cannot make the worktree: {complaint(result)}", hint="Check the path and the branch.")
    if (checkout := ctx.workspace.checkout) and path.startswith(git.directory + os.sep):
        exclude_locally(checkout, f"/{git.relative(path)}/")
    return path, branch


def remove(ctx: Context, name: str, *, force: bool = False) -> Tidied:
    """By its path, its folder's name or its bead. The branch stays."""
    target = Target(ctx)
    with one_at_a_time(ctx, "worktrees"):
        trees, made = list_worktrees(target.git), made_here(ctx)
        tree = next((tree for tree in trees if tree.path == os.path.realpath(name)), None)
        tree = tree or next((tree for tree in trees if os.path.basename(tree.path) == name), None)
        if tree is None:
            with contextlib.suppress(NotFound):
                bead_id = ctx.beads.resolve(name)
                tree = next((tree for tree in trees if tree.path in made and made[tree.path].bead == bead_id), None)
        if tree is None:
            raise NotFound(f"there is no worktree {name!r}", hint="See `bd worktree list`.")
        done = Tidier(ctx, target).remove(tree, force=force, pushed_will_do=True)
    if done.kept:
        hint = (
            "" if tree.is_main or tree.is_locked else "Land or push that first. With --force it is saved under a ref."
        )
        raise Refused(
            f"{done.path} is kept, since {done.kept}", code="worktree_in_use", hint=hint or "See `bd worktree list`."
        )
    if checkout := ctx.workspace.checkout:  # or a folder of that name would stay hidden from git
        stop_excluding(checkout, f"/{target.git.relative(done.path)}/")
    return done


def tidy(ctx: Context) -> list[Tidied]:
    """Remove each of bd's worktrees that has nothing to lose, but for the caller's own."""
    target = Target(ctx)
    with one_at_a_time(ctx, "worktrees"):
        tidier, made = Tidier(ctx, target), made_here(ctx)
        trees = [tree for tree in list_worktrees(target.git) if tree.path in made]
        return [
            Tidied(tree.path, kept="you are in it") if tree.path == target.git.directory else tidier.remove(tree)
            for tree in trees
        ]
