"""The commits that a piece of work may consist of, and what git knows of where each was written."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from bd.git.run import Git

_MOST_COMMITS = 2000
# How a reflog describes a commit that was written here, as opposed to one that was only moved to.
_WRITTEN = re.compile(
    r"(?:commit|cherry-pick|revert|am)\b|[^:]*\((?:pick|reword|edit|squash|fixup|continue)\)|.*Merge made by"
)
_MERGE = re.compile(r"merge (?!FETCH_HEAD|refs/remotes/|[0-9a-f]{40})([^\s@:]+): ")
_MOST_MERGES = 10


class Commit(NamedTuple):
    """`authored` is in seconds. Like the message, it outlasts a rebase."""

    id: str
    parents: list[str]
    authored: int
    message: str

    @property
    def parent(self) -> str | None:
        return self.parents[0] if self.parents else None


class Span(NamedTuple):
    """The change from `base`, or from nothing, to `tip`, or to the working tree."""

    base: str | None
    tip: str | None


class Mainline(NamedTuple):
    """The branch that work ends up on, with its tips here and on remotes."""

    name: str
    local: list[str]
    remote: list[str]

    @property
    def tips(self) -> list[str]:
        return self.local + self.remote


def commits(git: Git, *walk: str) -> list[Commit]:
    """Those that `git rev-list WALK` gives, children before their parents."""
    listing = ("rev-list", "--topo-order", f"--max-count={_MOST_COMMITS}", "--format=%P%n%at%n%B%x00")
    found = []
    for entry in git.output(*listing, *walk, "--").decode(errors="replace").split("\0")[:-1]:
        header, parents, authored, message = entry.lstrip("\n").split("\n", 3)
        found.append(Commit(header.removeprefix("commit "), parents.split(), int(authored or 0), message))
    return found


def stored_at(git: Git, commit: str) -> int:
    """When a commit's file was written, in microseconds; 0 once it is packed."""
    path = git.line("rev-parse", "--git-path", f"objects/{commit[:2]}/{commit[2:]}") or ""
    try:
        return os.stat(os.path.join(git.directory, path)).st_mtime_ns // 1000
    except OSError:
        return 0


def _reflog(git: Git, ref: str) -> list[tuple[str, str]]:
    """Each commit that `ref` was at, and how it got there, the latest first."""
    log = git.line("log", "-g", "--no-show-signature", "--format=%H %gs", ref, "--")
    return [line.partition(" ")[::2] for line in (log or "").splitlines()]


def written_on(git: Git, ref: str) -> set[str] | None:
    """The commits that were made in this clone while on `ref`; None if it has no reflog."""
    moves = _reflog(git, ref)
    return {commit for commit, how in moves if _WRITTEN.match(how)} if moves else None


def merged_from_local_branches(git: Git, except_from: Container[object]) -> set[str]:
    """The commits that the latest runs of `git merge BRANCH` brought to HEAD. The branch may be gone by now."""
    remotes = tuple(f"{name}/" for name in (git.line("remote") or "").split())
    spans = []
    for (commit, how), (before, _) in pairwise(_reflog(git, "HEAD")):
        name = merge[1] if (merge := _MERGE.match(how)) else ""
        if name and name not in except_from and not name.startswith(remotes):
            spans.append(f"{before}..{commit}")
    return {commit for span in spans[:_MOST_MERGES] for commit in (git.line("rev-list", span, "--") or "").split()}


def find_mainline(git: Git, preferred: str = "") -> Mainline:
    """`preferred`, else the default branch of a remote, else main, master or trunk. With none, it has no tips."""
    listing = git.line("for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes")
    refs = [line.split() for line in (listing or "").splitlines()]
    defaults = [branch_name(ref[2]) for ref in refs if len(ref) == 3]
    for name in (preferred, *defaults, "main", "master", "trunk"):
        if named := [ref for ref in refs if len(ref) == 2 and branch_name(ref[1]) == name]:
            local = [ref[0] for ref in named if ref[1].startswith("refs/heads/")]
            return Mainline(name, local, [ref[0] for ref in named if ref[1].startswith("refs/remotes/")])
    return Mainline("", [], [])


def branch_name(ref: str) -> str:
    return ref.split("/", 2 if ref.startswith("refs/heads/") else 3)[-1]


def spans_of(chosen: Sequence[Commit]) -> list[Span]:
    """Join commits, given children first, into unbroken runs. A merge brings nothing of its own."""
    spans: list[Span] = []
    for commit in chosen:
        if len(commit.parents) > 1:
            continue
        if spans and spans[-1].base == commit.id:
            spans[-1] = Span(commit.parent, spans[-1].tip)
        else:
            spans.append(Span(commit.parent, commit.id))
    return spans
