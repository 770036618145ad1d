"""Works out exactly what a closed bead has to land, and whether it may."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from bd.delivery.code_state import landed_as
from bd.delivery.target import Target
from bd.git import history
from bd.git.branch import RemoteError
from bd.git.changes import Changes, changes_between
from bd.git.objects import files_in
from bd.git.run import Git
from bd.git.worktrees import draft_commit, is_ancestor, list_worktrees
from bd.model.attempts import under_way
from bd.model.bead import Bead
from bd.model.config import Config
from bd.model.delivery import has_code, recorded
from bd.model.doubt import Doubt
from bd.model.proof import Proof, proof_of
from bd.model.vocabulary import BLOCKING_EDGES
from bd.text.times import SECOND
from bd.tracker.context import Context
from bd.workflow import reviews
from bd.workflow.change.reading import read_change
from bd.workflow.submission import find_change

Status = Literal[
    "landed", "already_landed", "proposed", "would_land",
    "reopened", "needs_review", "waiting", "target_red", "elsewhere", "no_code", "refused",
]  # fmt: skip
_RULES = ("setup", "proof", "land.", "worktree.")
_RECENT_CLOSES = 200
_MARKERS = re.compile(r"^\+<{7} .*?^\+>{7} ", re.MULTILINE | re.DOTALL)


class Outcome(NamedTuple):
    """What became of one bead. `commit` is on the target, and `url` is a pull request's."""

    id: str
    title: str
    status: Status
    reason: str = ""
    commit: str | None = None
    url: str | None = None

    @property
    def is_good(self) -> bool:
        return self.status in ("landed", "already_landed", "proposed", "would_land")


class Parcel(NamedTuple):
    """The change from `base` to `commit`. A `draft` only carries files that the agent did not commit.

    `needs` are the beads that must be on the target first.
    """

    bead: Bead
    base: str
    commit: str
    is_draft: bool
    paths: list[str]
    needs: list[str]


class Held(Exception):
    """A bead that cannot go on, and why."""

    def __init__(self, status: Status, reason: str = "", commit: str | None = None) -> None:
        self.status: Status = status
        self.reason = reason
        self.commit = commit

    def outcome(self, bead: Bead) -> Outcome:
        return Outcome(bead.id, bead.title, self.status, self.reason, self.commit)


class Packer:
    """For one tip of the target, whose `rules` decide."""

    def __init__(self, ctx: Context, target: Target, tip: str, rules: Config) -> None:
        self._ctx = ctx
        self._target = target
        self._git = target.git
        self._tip = tip
        self._rules = rules
        self._closes = [
            other for other in ctx.select().closed().page(limit=_RECENT_CLOSES, sort="closed") if has_code(other)
        ]

    def pack(self, bead: Bead) -> Parcel:
        """Raises `Held`."""
        if bead.status != "closed":
            raise Held("refused", f"it is {bead.status}; close it first")
        if attempt := under_way(bead, self._ctx.now()):
            raise Held("waiting", f"{attempt.agent} is still at work on it, and its run will land it")
        if not has_code(bead):
            raise Held(
                "no_code",
                "it was closed as not done"
                if bead.verdict == "not done"
                else "it was closed with no change to the code",
            )
        proof = proof_of(bead) or Proof()
        self._fetch_if_absent(proof)
        if commit := landed_as(self._git, bead, self._tip):
            raise Held("already_landed", commit=commit)
        self._refuse_half_done(proof)
        commit, is_draft, proved_from = self._proved_commit(bead, proof)
        base, builds_on = self._base(bead, proof, commit, proved_from)
        changes = changes_between(self._git, base, commit)
        if not changes.files:
            raise Held("no_code", "its commits change no code")
        if files := _with_markers(changes):
            raise Held("reopened", f"it has conflict markers in {', '.join(files)}. Resolve them, and close it again")
        self._require_review(bead, proof, changes, base, commit)
        blockers = [edge["depends_on_id"] for edge in bead.edges if edge["type"] in BLOCKING_EDGES]
        needs = [
            other.id for other in self._ctx.beads.load([*blockers, *builds_on]) if not self._is_out_of_the_way(other)
        ]
        return Parcel(bead, base, commit, is_draft, changes.paths, needs)

    def _is_out_of_the_way(self, other: Bead) -> bool:
        if other.status != "closed":
            return other.status == "pinned"
        if not has_code(other) or ((done := recorded(other, "landed")) and not done.local):
            return True
        return landed_as(self._git, other, self._tip) is not None

    def _fetch_if_absent(self, proof: Proof) -> None:
        if not proof.branch or proof.branch == self._target.name:
            return
        is_here = proof.commit and history.known_commits(self._git, [proof.commit])
        has_branch = any(tree.branch == proof.branch for tree in list_worktrees(self._git))
        if (not is_here or (proof.uncommitted and not has_branch)) and self._git.line(
            "check-ref-format", f"refs/heads/{proof.branch}"
        ) is not None:
            with contextlib.suppress(RemoteError):
                self._target.fetch(proof.branch)

    def _refuse_half_done(self, proof: Proof) -> None:
        for tree in list_worktrees(self._git):
            is_theirs = tree.branch == proof.branch if proof.branch else tree.head == proof.commit
            if tree.under_way and is_theirs:
                raise Held("refused", f"a {tree.under_way} is under way in {tree.path}; finish it there, or abort it")

    def _proved_commit(self, bead: Bead, proof: Proof) -> tuple[str, bool, str | None]:
        """A commit with the very content that was proved, whether it is a draft, and the commit it is measured from."""
        git = self._git
        is_here = bool(proof.commit and history.known_commits(git, [proof.commit]))
        if is_here and not proof.uncommitted:
            return str(proof.commit), False, proof.base
        if proof.change and (
            place := find_change(self._target.copy, proof.base, proof.commit, proof.branch, proof.change)
        ):
            there, base, commit = place
            if commit is None:
                commit = draft_commit(Git(there.directory, git.env), bead.title, self._ctx.now() // SECOND)
                if changes_between(git, base, commit).digest != proof.change:
                    raise Held(
                        "refused", f"the files in {there.directory} cannot be committed as they are; commit them there"
                    )
            return commit, place[2] is None, base
        tips = history.branch_tips(git, proof.branch)
        for tip in () if proof.change else tips:  # a close from before receipts names only a few files
            if files_in(git, tip, *proof.files) == {path: blob for path, blob in proof.files.items() if blob}:
                return tip, False, None
        if is_here and any(tree.branch == proof.branch and tree.exists for tree in list_worktrees(git)):
            raise Held(
                "refused", f"its files are no longer as they were proved. Run `bd reopen {bead.id}`, and close it again"
            )
        place_name = f"branch {proof.branch}" if proof.branch else "a detached HEAD"
        raise Held(
            "elsewhere", f"its code is not in this clone. Land it where it was closed, or push {place_name} from there"
        )

    def _base(self, bead: Bead, proof: Proof, commit: str, proved_from: str | None) -> tuple[str, list[str]]:
        """Where its change begins, and the beads whose commits lie beneath that.

        All that the branch adds is the bead's, but for other beads' commits and the user's own on the local target.
        """
        git = self._git
        if not (fork := git.line("merge-base", self._tip, commit)):
            raise Held(
                "refused",
                f"its history has nothing in common with {self._target.name}; a shallow clone needs more of it",
            )
        if not (proved_from and history.known_commits(git, [proved_from])) or is_ancestor(git, proved_from, fork):
            return fork, []
        beneath = set(git.output("rev-list", proved_from, f"^{fork}", "--").decode().split())
        others = [other.id for other in self._closes if other.id != bead.id and _lies_in(other, bead, beneath)]
        if others or proof.branch == self._target.name:
            return proved_from, others
        local = self._target.local_tip()
        return (git.line("merge-base", commit, self._tip, local) if local else None) or fork, []

    def _require_review(self, bead: Bead, proof: Proof, changes: Changes, base: str, commit: str) -> None:
        """The change is read again as the target would have it read, unless the close did just that."""
        policy = self._rules.choice("land.review")
        commands = {name: gate.run for name, gate in self._rules.all_gates.items() if gate.run}
        is_as_proved = changes.digest == proof.change
        found = self._changed_rules(base, commit)
        if not (is_as_proved and commands.items() <= dict(proof.gates).items()):
            found += read_change(changes, commands, self._git.relative(self._target.copy.directory).strip(".")).doubts
        extra = [doubt for doubt in found if doubt.code not in {known.code for known in proof.doubts}]
        details = "".join(f"\n  {doubt.code}: {doubt.detail}" for doubt in extra[:5])
        if why := reviews.owed(bead, policy, extra):
            raise Held("needs_review", f"{why}. Someone else runs `bd review {bead.id}`{details}")
        if extra and policy != "never" and proof.change and not is_as_proved:
            raise Held(
                "needs_review",
                f"its branch has doubtful commits that its review did not show. Land those by themselves{details}",
            )

    def _changed_rules(self, base: str, commit: str) -> list[Doubt]:
        path = self._git.relative(self._ctx.workspace.beads_dir) + "/config.yaml"
        if path.startswith("../") or files_in(self._git, base, path) == files_in(self._git, commit, path):
            return []
        before, after = (_rules_of(self._target.config_at(one)) for one in (base, commit))
        return (
            [Doubt("checks_weakened", f"{path}: it changes the gates or the rules for landing")]
            if before and before != after
            else []
        )


def _rules_of(config: Config | None) -> dict[str, object]:
    if config is None:
        return {}
    return {name: value for name, value in config.settings.items() if name.startswith(_RULES)} | {"gates": config.gates}


def _lies_in(other: Bead, bead: Bead, commits: set[str]) -> bool:
    """Work that was closed uncommitted went into a later commit of the same branch."""
    if other.proof.get("uncommitted"):
        return other.proof.get("branch") == bead.proof.get("branch") and other.closed_at < bead.closed_at
    return other.proof.get("commit") in commits


def _with_markers(changes: Changes) -> list[str]:
    parts = re.split(r"^diff --git .*\n", changes.diff_text(), flags=re.MULTILINE)
    named = (re.search(r"^\+\+\+ \"?b/(.*)", part, re.MULTILINE) for part in parts if _MARKERS.search(part))
    return [found[1].strip() for found in named if found]


def in_order(parcels: Sequence[Parcel]) -> list[Parcel]:
    """Each after those that it needs, and otherwise as they were closed."""
    waiting = sorted(parcels, key=lambda parcel: parcel.bead.closed_at)
    ordered: list[Parcel] = []
    while waiting:
        left = {parcel.bead.id for parcel in waiting}
        ordered.append(next((parcel for parcel in waiting if left.isdisjoint(parcel.needs)), waiting[0]))
        waiting.remove(ordered[-1])
    return ordered
