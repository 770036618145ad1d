"""What bd records about a bead's code on its way to the target branch."""

from typing import Literal, NamedTuple

from bd.model.bead import Bead
from bd.text.jsonl import Json

WORK_BRANCH, LANDING = "branch", "landing"
NOT_LANDED = "It did not land: "  # opens the comment that repeats a failure, for those who see no facts


class WorkBranch(NamedTuple):
    """The branch that a bead is worked on. `made` says that bd made it, and so may delete it once it has landed.

    `checkout` is the worktree that bd made for it. `opened_from` and `opened_by` are the checkout and the host's
    session in which that was asked for.
    """

    branch: str = ""
    made: bool = False
    checkout: str = ""
    opened_from: str = ""
    opened_by: str = ""


class Landing(NamedTuple):
    """How a try at landing the close `mark` ended. `local` says that no remote has `commit`."""

    outcome: Literal["landed", "proposed", "failed"] = "failed"
    mark: str = ""
    target: str = ""
    commit: str = ""
    local: bool = False
    url: str = ""
    reason: str = ""
    runs: list[Json] = []  # noqa: RUF012


class Code(NamedTuple):
    """Where a closed bead's code is. `commit` is on the target once it has landed. `local`: only on this clone's."""

    state: Literal["uncommitted", "committed", "landed", "lost"]
    branch: str | None
    commit: str | None
    target: str
    local: bool = False
    pull_request: str | None = None

    def __str__(self) -> str:
        at = f" as {self.commit[:10]}" if self.commit else ""
        place = f"branch {self.branch}" if self.branch else "a detached HEAD"
        if self.state == "landed":
            return f"landed on {'the local ' if self.local else ''}{self.target}{at}"
        if self.state == "lost":
            return f"lost: it was on {place}, and is no longer in this clone"
        waits = f"; proposed in {self.pull_request}" if self.pull_request else ""
        return f"{self.state} on {place}, not on {self.target or 'a target'}{waits}"


def has_code(bead: Bead) -> bool:
    """Whether it was closed as done, with a change. A close from before receipts tells by its files."""
    if bead.status != "closed" or bead.verdict == "not done":
        return False
    receipt = bead.proof.get("receipt")
    return bool(receipt.get("files") if isinstance(receipt, dict) else bead.proof.get("files"))


def close_mark(bead: Bead) -> str:
    """Tells this close from another of the same bead."""
    proof = bead.proof
    return str(proof.get("change") or proof.get("content") or proof.get("commit") or "")[:12]


def work_branch(bead: Bead) -> WorkBranch | None:
    facts = bead.facts(WORK_BRANCH)
    return WorkBranch(**{name: facts[-1][name] for name in WorkBranch._fields if name in facts[-1]}) if facts else None


def landings(bead: Bead) -> list[Landing]:
    return [Landing(**{name: fact[name] for name in Landing._fields if name in fact}) for fact in bead.facts(LANDING)]


def recorded(bead: Bead, outcome: str) -> Landing | None:
    """The latest such outcome for the present close."""
    return next(
        (one for one in reversed(landings(bead)) if (one.outcome, one.mark) == (outcome, close_mark(bead))), None
    )


def may_be_unlanded(bead: Bead) -> bool:
    """It has code, and no record says that a remote's target has it. Only git can tell of a merge by hand."""
    done = recorded(bead, "landed")
    return has_code(bead) and (done is None or done.local)


def failed_landing(bead: Bead) -> Landing | None:
    """Why an open bead came back, if that was the last that happened to its code."""
    last = landings(bead)[-1:]
    return last[0] if last and last[0].outcome == "failed" and bead.status != "closed" else None
