"""Which commits are a bead's own, and so where its change begins.

Git does not say whom a commit was written for. The reflog says that it was written in this clone, its message may name
the bead, and the bead's claims say when someone else held it.
"""

from __future__ import annotations

import os
import re
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from bd.git import history, spans
from bd.git.run import Git
from bd.git.spans import Commit, Span
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Baseline
from bd.model.review import reviews_of
from bd.text.times import MINUTE, SECOND, parse_time
from bd.tracker.context import Context
from bd.tracker.identity import checkout_id

HANDED_COMMITS = "commits"  # the kind of fact that lists the commits which a holder left behind
CLOCK_TICK = 20_000  # microseconds by which a file's time may trail the clock
_HEAD_START = 24 * 60 * MINUTE  # how long before its claim work on a bead is taken to begin, at most
_RECENT_CLOSES = 20


class Origin(NamedTuple):
    """The change is that from `base` to the working tree.

    `buried` is the bead's own work beneath commits that were pulled later. Where it is unclear how the work began, as
    with commits between the filing and the claim, `prelude` has the other way to read it.
    """

    base: str | None
    buried: list[Span]
    prelude: list[Span]


def recent_closes(ctx: Context, bead: Bead) -> list[Bead]:
    """Other beads that were closed with a change, the latest first."""
    closed = ctx.select().closed().page(limit=_RECENT_CLOSES, sort="closed")
    return [other for other in closed if other.id != bead.id and other.proof.get("receipt", {}).get("files")]


def written_at(git: Git, path: str) -> int | None:
    try:
        return os.lstat(os.path.join(git.directory, path)).st_mtime_ns // 1000
    except OSError:
        return None


class Ancestry:
    """The history behind HEAD, as it bears on one bead."""

    def __init__(self, ctx: Context, git: Git, bead: Bead, head: str) -> None:
        self._ctx = ctx
        self._git = git
        self._bead = bead
        self._head = head
        self._branch = history.current_branch(git)
        self._mainline = spans.find_mainline(git, ctx.config.text("land.target"))
        self._is_aside = bool(self._mainline.tips) and self._branch != self._mainline.name
        self._mention = re.compile(rf"(?<![\w.-]){re.escape(bead.id)}(?!\.?\w)")

    def origin(self, *, has_edits: bool) -> Origin:
        """`has_edits` says that files were edited for the bead and not committed."""
        start = self._start()
        if start is None:
            claimed = self._bead.instant("started_at")
            own = self._own_run(self._head, claimed, []) if claimed and not self._bead.was_reopened else []
            own = own or self._own_run(self._head, self._earliest(claimed or self._ctx.now()), [])
            return Origin(own[-1].parent if own else self._head, [], [])
        if start.commit and not history.known_commits(self._git, [start.commit]):  # it was rebased, or never pushed
            return self._since(None, f"--max-age={parse_time(start.at) // SECOND}")
        origin = self._since(start.commit)
        if not start.commit or origin.base != start.commit:
            return origin
        shared = self._mainline.tips if self._is_aside else self._mainline.remote
        if not (early := self._own_run(start.commit, self._earliest(parse_time(start.at)), shared)):
            return origin
        is_all_there_is = self._head == start.commit and not has_edits
        if self._is_aside or is_all_there_is or all(map(self._names_bead, early)):
            return origin._replace(base=early[-1].parent, prelude=[Span(start.commit, None)])
        return origin._replace(prelude=spans.spans_of(early))

    def own_commits(self) -> list[Commit]:
        start = self._start()
        is_known = start and start.commit and history.known_commits(self._git, [start.commit])
        claimed = self._bead.instant("started_at") or self._ctx.now()
        limit = f"^{start.commit}" if start and is_known else f"--max-age={claimed // SECOND}"
        return [commit for commit in spans.commits(self._git, self._head, limit) if self._is_own(commit)]

    def _start(self) -> Baseline | None:
        """The first baseline. Reopening sets a new one only where the earlier close left nothing to answer for."""
        current = next(iter(facts.fresh(self._bead, Baseline)), None)
        if not self._bead.was_reopened:
            return current
        rejected = {review.change for review in reviews_of(self._bead) if review.action == "rejected"}
        closes = [op.body.get("proof", {}) for op in self._ctx.beads.ops(self._bead.id) if op.do == "close"]
        last = next((proof for proof in reversed(closes) if proof.get("receipt", {}).get("files")), None)
        if last and (self._is_aside or last.get("doubts") or last.get("change") in rejected):
            return Baseline(commit=last.get("base"), at=self._bead.created_at)
        return current

    def _since(self, start: str | None, *limits: str) -> Origin:
        if start == self._head:
            return Origin(start, [], [])
        walked = spans.commits(self._git, self._head, *([f"^{start}"] if start else []), *limits)
        if pulled := next((commit for commit in walked if not self._is_own(commit)), None):
            above = {commit.id for commit in spans.commits(self._git, self._head, f"^{pulled.id}")}
            buried = [commit for commit in walked if commit.id not in above and self._is_own(commit)]
            return Origin(pulled.id, spans.spans_of(buried), [])
        if start:
            base = self._git.line("merge-base", start, self._head)
            # An amend or a reset can take a test out of the very commit that the work began on.
            was_rewritten = base != start and not self._git.line("for-each-ref", f"--contains={start}", "refs/heads")
            return Origin(base, [], [Span(start, None)] if was_rewritten else [])
        return Origin(walked[-1].parent if walked else self._head, [], [])

    def _earliest(self, claimed: int) -> int:
        """What was committed before another bead closed is that bead's."""
        closes = (other for other in recent_closes(self._ctx, self._bead) if other.proof.get("branch") == self._branch)
        times = [time for other in closes if (time := other.instant("closed_at"))]
        return max(parse_time(self._bead.created_at), claimed - _HEAD_START, *times)

    def _own_run(self, tip: str, since: int, shared: list[str]) -> list[Commit]:
        """The unbroken run of the bead's commits that ends at `tip`, less those that `shared` have."""
        limits = ("--first-parent", f"--max-age={since // SECOND}", *(f"^{commit}" for commit in shared))
        walked = spans.commits(self._git, tip, *limits)
        return list(takewhile(lambda commit: self._is_own(commit) and self._is_after(commit, since), walked))

    def _is_after(self, commit: Commit, instant: int) -> bool:
        if commit.authored != instant // SECOND:
            return commit.authored > instant // SECOND
        return spans.stored_at(self._git, commit.id) > instant  # a commit's own time is in whole seconds

    def _names_bead(self, commit: Commit) -> bool:
        return bool(self._mention.search(commit.message))

    def _is_own(self, commit: Commit) -> bool:
        if self._is_aside:
            if commit.id not in self._beyond_mainline:
                return commit.id in self._written_on_branch
            if self._held_elsewhere or self._mention.search((self._branch or "").replace("/", " ")):
                return True
        elif self._was_handed_over(commit) or commit.id in self._merged_here:
            return True
        if self._written_here is None:  # without a reflog, nothing tells pulled work from our own
            return True
        return commit.id in self._written_here or commit.id in self._written_on_branch or self._names_bead(commit)

    @cached_property
    def _beyond_mainline(self) -> set[str]:
        excluded = (f"^{tip}" for tip in self._mainline.tips)
        return set(self._git.output("rev-list", self._head, *excluded, "--").decode().split())

    @cached_property
    def _written_here(self) -> set[str] | None:
        return spans.written_on(self._git, "HEAD")

    @cached_property
    def _written_on_branch(self) -> set[str]:
        """A branch's reflog outlasts the worktree that it was written in."""
        return (spans.written_on(self._git, f"refs/heads/{self._branch}") if self._branch else None) or set()

    @cached_property
    def _merged_here(self) -> set[str]:
        """What came from a branch of this clone, such as a worktree's, on which no other bead was closed."""
        others = {other.proof.get("branch") for other in recent_closes(self._ctx, self._bead)}
        return spans.merged_from_local_branches(self._git, {self._mainline.name, *others})

    @cached_property
    def _held_elsewhere(self) -> list[range]:
        """The seconds for which the bead was held in another checkout."""
        claims = sorted((op for op in self._ctx.beads.ops(self._bead.id) if op.do == "claim"), key=lambda op: op.stamp)
        here = checkout_id(self._ctx.workspace).id  # of the files, which may not be the caller's
        ends = [*(op.time for op in claims[1:]), self._ctx.now()]
        return [
            range(op.time // SECOND, end // SECOND + 1)
            for op, end in zip(claims, ends, strict=False)
            if op.body.get("checkout", here) != here
        ]

    def _was_handed_over(self, commit: Commit) -> bool:
        """A handoff lists its commits. A holder who merely stopped is credited with all from their time."""
        if handed := self._bead.facts(HANDED_COMMITS):
            return any(commit_mark(commit) in fact.get("marks", ()) for fact in handed)
        return any(commit.authored in held for held in self._held_elsewhere)


def commit_mark(commit: Commit) -> str:
    """A name for a commit that outlasts a rebase."""
    from zlib import crc32

    return f"{commit.authored}:{crc32(commit.message.strip().encode()):08x}"
