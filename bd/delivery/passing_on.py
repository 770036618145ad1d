"""Lets a bead's unfinished code travel with it, on its branch."""

from __future__ import annotations

from typing import NamedTuple

from bd.delivery.target import PushRefused, Target
from bd.delivery.worktrees import free_branch
from bd.errors import Refused
from bd.git import history
from bd.git.changes import changes_between
from bd.git.run import complaint
from bd.git.worktrees import draft_commit, is_ancestor, unsaved_paths
from bd.model.bead import Bead
from bd.model.delivery import WorkBranch, work_branch
from bd.text.display import one_line
from bd.text.secrets import find_secrets
from bd.text.times import SECOND
from bd.tracker.context import Context
from bd.workflow.work import Work


class Passed(NamedTuple):
    """`branch` is where the code is, if it has one of its own. `stranded`: some of it is in this checkout only."""

    branch: str | None
    pushed: bool
    stranded: bool

    def fact(self, bead: Bead) -> WorkBranch | None:
        """What to record, so that the next holder finds the branch."""
        earlier = work_branch(bead)
        return WorkBranch(self.branch) if self.branch and not (earlier and earlier.branch == self.branch) else None


def pass_on(ctx: Context, bead: Bead, *, push: bool) -> Passed:
    """`ctx` is that of the checkout which has the work. With `push`, its files are committed and pushed."""
    target = Target(ctx)
    git = target.git
    branch = history.current_branch(git)
    own = branch if branch != target.name else None
    head, work = target.copy.head(), Work(target.copy, bead)
    if not (head and work.has_begun()):
        return Passed(None, pushed=False, stranded=False)
    edited = bool(unsaved_paths(git))
    if not push:
        theirs = target.tracked(branch) if branch else None
        return Passed(
            own, pushed=False, stranded=target.may_push and (edited or not (theirs and is_ancestor(git, head, theirs)))
        )
    if not target.may_push:
        raise Refused("there is no remote to push the code to, or pushing is turned off", hint="Leave out --push.")
    added = "\n".join(line for line in changes_between(git, work.base).diff_text().splitlines() if line.startswith("+"))
    if kinds := find_secrets("\n".join(line for line in added.splitlines() if "bd:allow" not in line)):
        raise Refused(
            f"the code looks like it holds a secret ({', '.join(kinds)})",
            code="secret",
            hint="Take it out, or have git ignore that file.",
        )
    if edited:
        head = _commit_unfinished(ctx, target, bead, on_branch=own is not None)
    own = own or free_branch(target, bead.id)
    if (result := target.push(head, own)).code:
        raise PushRefused(
            f"cannot push {own}: {complaint(result)}", hint="The bead is still yours. Mend that, or leave out --push."
        )
    return Passed(own, pushed=True, stranded=False)


def _commit_unfinished(ctx: Context, target: Target, bead: Bead, *, on_branch: bool) -> str:
    """On the bead's own branch that is a commit like any other. The target, and its checkout, are left as they are."""
    git, message = target.git, f"Unfinished: {one_line(bead.title)}\n\nBead: {one_line(bead.id)}\n"
    draft = draft_commit(git, message, ctx.now() // SECOND)
    if not on_branch:
        made = git.output("commit-tree", "-p", "HEAD", f"{draft}^{{tree}}", stdin=message.encode())
        return made.decode().strip()
    staged = git.output("write-tree").decode().strip()
    git.output("read-tree", draft)
    if (result := git.attempt("commit", "--quiet", "--file=-", stdin=message.encode(), hooks=True)).code:
        git.output("read-tree", staged)
        said = complaint(result._replace(stderr=result.stdout + result.stderr))
        raise Refused(f"git refused to commit the unfinished work: {said}", hint="Commit it yourself, then hand off.")
    return target.copy.head() or draft
