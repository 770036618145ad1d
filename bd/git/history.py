"""What a piece of work changed, where its code is, and whether this checkout has it.

Commits, branches and paths may come from another clone's events, so none of them reaches git as an option or pattern.
"""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypedDict

from bd.git.fingerprint import is_tracker_file
from bd.git.layout import checkout_at
from bd.git.run import Git
from bd.git.spans import find_mainline, written_on
from bd.text.files import decode_leniently

WITNESSES = 5
_SCANNED_BYTES = 8 * 1024 * 1024
_OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")


class Code(TypedDict):
    """Where the code of a close is. `files` has the blob ids of a few changed files; "" stands for a deletion."""

    branch: str | None
    commit: str | None
    uncommitted: bool
    files: dict[str, str]


class Line(NamedTuple):
    path: str
    number: int
    text: str
    is_new: bool


def head_commit(git: Git) -> str | None:
    return git.line("rev-parse", "-q", "--verify", "HEAD^{commit}")


def current_branch(git: Git) -> str | None:
    return git.line("branch", "--show-current") or None


def uncommitted_paths(git: Git) -> list[str]:
    # Unlike `git diff`, `git status` can be told not to refresh the index.
    entries = git.names("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    return _code_only(entry[3:] for entry in entries if not entry.endswith("/"))


def _code_only(paths: Iterable[str]) -> list[str]:
    return sorted({path for path in paths if not is_tracker_file(path)})


def _committed_paths(git: Git, base: str | None) -> list[str]:
    if base:
        return _code_only(git.names("diff-tree", "-r", "-z", "--name-only", base, "HEAD", "--"))
    return _code_only(git.names("ls-tree", "-r", "-z", "--name-only", "HEAD")) if head_commit(git) else []


def changed_paths(git: Git, base: str | None) -> list[str]:
    """The paths touched since the commit `base`, or since nothing, whether committed or not."""
    return _code_only(_committed_paths(git, base) + uncommitted_paths(git))


def work_base(git: Git, started_at: str | None) -> str | None:
    """The commit to compare with for work that started at a commit, or before the first. Pulled work is left out."""
    head = head_commit(git)
    if not head or started_at == head or (started_at and not known_commits(git, [started_at])):
        return head
    written = written_on(git, "HEAD")
    span = f"{started_at}..{head}" if started_at else head
    since = git.output("rev-list", "--topo-order", span, "--").decode().split()
    pulled = next((commit for commit in since if commit not in (written or ())), None)
    if written is not None and pulled:  # without a reflog, nothing tells pulled work from our own
        return pulled
    return git.line("merge-base", started_at, head) if started_at else None


def changed_files(git: Git, base: str | None) -> Iterator[list[Line]]:
    """The lines of each changed text file. A line that was only moved, even to another file, is not new."""
    paths = changed_paths(git, base)
    earlier = Counter(line.strip() for blob in _blobs(git, base, paths) for line in _lines(blob))
    for path in paths:
        folder = os.path.join(git.directory, path)
        if not os.path.islink(folder) and checkout_at(folder):
            for inner in _changed_in_submodule(git, base, path):
                yield [line._replace(path=f"{path}/{line.path}") for line in inner]
            continue
        lines = []
        for number, text in enumerate(file_lines(os.path.join(git.directory, path)), 1):
            earlier[text.strip()] -= 1
            lines.append(Line(path, number, text, earlier[text.strip()] < 0))
        yield lines


def _changed_in_submodule(git: Git, base: str | None, path: str) -> Iterator[list[Line]]:
    """Adding a submodule, or moving it to a later release, only pulls others' work."""
    inner = Git(os.path.join(git.directory, path), git.env)
    pinned = git.line("rev-parse", "-q", "--verify", f"{base}:{path}") if base else None
    return changed_files(inner, work_base(inner, pinned))


def file_lines(path: str) -> list[str]:
    """A text file's lines; none for a link, a binary file or one that is gone."""
    if os.path.islink(path) or not os.path.isfile(path):
        return []
    try:
        with open(path, "rb") as file:
            return _lines(file.read(_SCANNED_BYTES))
    except OSError:
        return []


def _lines(data: bytes) -> list[str]:
    text = decode_leniently(data)
    return [] if "\0" in text[:8000] else text.split("\n")


def _blobs(git: Git, commit: str | None, paths: Sequence[str]) -> Iterator[bytes]:
    wanted = set(paths)
    rows = (row.partition("\t") for row in git.names("ls-tree", "-r", "-z", commit)) if commit and paths else ()
    ids = [entry.split()[2] for entry, _, path in rows if path in wanted and " blob " in entry]
    data = git.output("cat-file", "--batch", stdin="\n".join(ids).encode()) if ids else b""
    position = 0
    while position < len(data):
        start = data.index(b"\n", position) + 1
        size = data[position:start].split()[-1]
        position = start + int(size) + 1 if size.isdigit() else start  # a partial clone may say "missing"
        yield data[start : min(position, start + _SCANNED_BYTES)]


def locate_code(git: Git, base: str | None, uncommitted: list[str]) -> Code:
    """Describe the work done since `base`, so that it can be recognised after a later commit, rebase or squash."""
    committed = _committed_paths(git, base)
    paths = list(dict.fromkeys(uncommitted[: WITNESSES // 2] + committed[: WITNESSES // 2] + uncommitted + committed))
    return Code(
        branch=current_branch(git),
        commit=head_commit(git),
        uncommitted=bool(uncommitted),
        files=blob_ids(git, list(islice((path for path in paths if is_plain(git, path)), WITNESSES))),
    )


def is_plain(git: Git, path: str) -> bool:
    full = os.path.join(git.directory, path)
    inside = not os.path.isabs(path) and ".." not in path.split("/") and path.isprintable()
    return inside and (not os.path.lexists(full) or (os.path.isfile(full) and not os.path.islink(full)))


def blob_ids(git: Git, paths: Sequence[str]) -> dict[str, str]:
    present = [path for path in paths if os.path.isfile(os.path.join(git.directory, path))]
    ids = git.line("hash-object", "--", *present) if present else ""
    if ids is None:
        return {}
    return dict.fromkeys(paths, "") | dict(zip(present, ids.split(), strict=True))


def known_commits(git: Git, commits: Iterable[str]) -> set[str]:
    asked = "\n".join(commit for commit in commits if _OBJECT_ID.fullmatch(commit))
    rows = git.output("cat-file", "--batch-check", stdin=asked.encode()).decode().splitlines()
    return {row.split()[0] for row in rows if " commit " in row}


def merged_commits(git: Git, commits: Iterable[str]) -> set[str]:
    """Those of `commits` that HEAD contains."""
    known = known_commits(git, commits)
    if not known or not head_commit(git):
        return set()
    beyond = git.output("rev-list", "--stdin", stdin="\n".join([*known, "^HEAD", ""]).encode())
    return known - set(beyond.decode().split())


def worktrees_at(git: Git, commit: str | None) -> list[str]:
    """The folders of this clone that have `commit` checked out, or that have no commit yet."""
    listing = os.fsdecode(git.output("worktree", "list", "--porcelain"))
    found = re.findall(r"^worktree (.+)\nHEAD (\w+)$", listing, re.MULTILINE)
    return [folder for folder, head in found if os.path.isdir(folder) and (head == commit or not head.strip("0"))]


def branch_tips(git: Git, branch: str | None) -> list[str]:
    """Where a branch is, here and on each remote."""
    refs = (f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
    tips = git.line("for-each-ref", "--format=%(objectname)", *refs) if branch else None
    return list(dict.fromkeys((tips or "").split()))


def commits_after(git: Git, commit: str | None, tip: str) -> list[str]:
    """Those that lead from `commit`, or from the first, to `tip`, the oldest first."""
    span = ("--ancestry-path", f"{commit}..{tip}") if commit else (tip,)
    return git.output("rev-list", "--reverse", *span, "--").decode().split()


def fork_point(git: Git, tip: str, mainline: str = "") -> str | None:
    """Where the history of `tip` leaves the main line."""
    tips = find_mainline(git, mainline).tips
    return git.line("merge-base", tip, *tips) if tips else None
