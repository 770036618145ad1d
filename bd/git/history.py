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
from bd.text.files import decode_leniently

WITNESSES = 5
_SCANNED_BYTES = 8 * 1024 * 1024
_OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
# How HEAD's reflog describes a commit that was written here, as opposed to one that was only moved to.
_WRITTEN = re.compile(
    r"(?:commit|cherry-pick|revert|am)\b|[^:]*\((?:pick|reword|edit|squash|fixup|continue)\)|.*Merge made by"
)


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
    if not head or started_at == head or (started_at and not _known(git, [started_at])):
        return head
    moves = [line.split(" ", 1) for line in (git.line("log", "-g", "--format=%H %gs", "HEAD", "--") or "").splitlines()]
    written = {move[0] for move in moves if _WRITTEN.match(move[-1])}
    span = f"{started_at}..{head}" if started_at else head
    since = git.output("rev-list", "--topo-order", span, "--").decode().split()
    pulled = next((commit for commit in since if commit not in written), None)
    if moves and pulled:  # without a reflog, nothing tells pulled work from our own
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
        files=_blob_ids(git, list(islice((path for path in paths if _is_plain(git, path)), WITNESSES))),
    )


def _is_plain(git: Git, path: str) -> bool:
    full = os.path.join(git.directory, path)
    inside = not os.path.isabs(path) and ".." not in path.split("/") and path.isprintable()
    return inside and (not os.path.lexists(full) or (os.path.isfile(full) and not os.path.islink(full)))


def _blob_ids(git: Git, paths: Sequence[str]) -> dict[str, str]:
    present = [path for path in paths if os.path.isfile(os.path.join(git.directory, path))]
    ids = git.line("hash-object", "--", *present) if present else ""
    if ids is None:
        return {}
    return dict.fromkeys(paths, "") | dict(zip(present, ids.split(), strict=True))


def _known(git: Git, commits: Iterable[str]) -> set[str]:
    asked = "\n".join(commit for commit in commits if _OBJECT_ID.fullmatch(commit))
    rows = git.output("cat-file", "--batch-check", stdin=asked.encode()).decode().splitlines()
    return {row.split()[0] for row in rows if " commit " in row}


def merged_commits(git: Git, commits: Iterable[str]) -> set[str]:
    """Those of `commits` that HEAD contains."""
    known = _known(git, commits)
    if not known or not head_commit(git):
        return set()
    beyond = git.output("rev-list", "--stdin", stdin="\n".join([*known, "^HEAD", ""]).encode())
    return known - set(beyond.decode().split())


def have_code(git: Git, codes: Sequence[Code]) -> list[bool]:
    """For each close, whether its code is in this checkout."""
    merged = merged_commits(git, {code["commit"] for code in codes if code["commit"]})
    return [_has_code(git, code, code["commit"] in merged) for code in codes]


def _has_code(git: Git, code: Code, has_commit: bool) -> bool:
    if has_commit and not code["uncommitted"]:
        return True
    files = {path: blob for path, blob in code["files"].items() if _is_plain(git, path)}
    if files.items() & _blob_ids(git, list(files)).items():
        return True
    finds = [f"--find-object={blob}" for blob in files.values() if _OBJECT_ID.fullmatch(blob)]
    span = f"{code['commit']}..HEAD" if has_commit else "HEAD"
    if finds and git.line("log", "-1", "--format=%H", *finds, span, "--", *(f":(literal){path}" for path in files)):
        return True
    # The files were edited again before they were committed, so only the branch can tell.
    if not code["uncommitted"] or (code["commit"] and not has_commit):
        return False
    on_branch = code["branch"] == current_branch(git) or bool(merged_commits(git, _later_tips(git, code)))
    return on_branch and not files.keys().isdisjoint(changed_paths(git, code["commit"]))


def _later_tips(git: Git, code: Code) -> set[str]:
    refs = (f"refs/heads/{code['branch']}", f"refs/remotes/*/{code['branch']}")
    return set((git.line("for-each-ref", "--format=%(objectname)", *refs) or "").split()) - {code["commit"]}
