"""The lines that a file has had, for when their order in time matters and they do not tell it."""

from __future__ import annotations

from typing import NamedTuple

from bd.git.run import Git

_COMMITS = 100  # of those that changed the file
_PLAIN_DIFF = ("--patch", "--unified=0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames")
_LOG = ("log", f"-{_COMMITS}", "--no-show-signature", "--full-history", "--no-follow", *_PLAIN_DIFF)


class Replacement(NamedTuple):
    """One commit's change to a file. `time` is its author's, in seconds."""

    time: int
    removed: bytes
    added: bytes


def committed(git: Git, path: str) -> bytes:
    """The file as of HEAD; empty if it is not there."""
    return git.attempt("cat-file", "blob", f"HEAD:{git.relative(path)}").stdout


def in_conflict(git: Git, path: str, stage: int = 1) -> bytes:
    """What both sides of a conflict started from, or with stage 2 or 3, one side. Empty if there is no conflict."""
    return git.attempt("cat-file", "blob", f":{stage}:{git.relative(path)}").stdout


def former_lines(git: Git, path: str) -> bytes:
    """Those that HEAD's history or an uncommitted edit took out of the file."""
    patches = git.attempt("diff-index", *_PLAIN_DIFF, "HEAD", *_only(git, path)).stdout
    patches += git.attempt(*_LOG, "--format=", "--diff-merges=first-parent", "HEAD", *_only(git, path)).stdout
    return _signed(patches, b"-")


def replacements(git: Git, path: str, tips: list[str]) -> list[Replacement]:
    """What each commit did to the file, the oldest first. A merge is nobody's edit."""
    request = "".join(f"{tip}\n" for tip in tips).encode()
    flags = ("--format=%x00%at", "--no-merges", "--date-order", "--reverse", "--stdin")
    log = git.attempt(*_LOG, *flags, *_only(git, path), stdin=request).stdout if tips else b""
    commits = (commit.partition(b"\n") for commit in (b"\n" + log).split(b"\n\0")[1:])
    return [Replacement(int(time or 0), _signed(patch, b"-"), _signed(patch, b"+")) for time, _, patch in commits]


def _only(git: Git, path: str) -> tuple[str, str]:
    return "--", f":(literal){git.relative(path)}"


def _signed(patch: bytes, sign: bytes) -> bytes:
    """Only lines of JSON matter, which also tells them from a patch's headings."""
    return b"\n".join(line[1:] for line in patch.split(b"\n") if line.startswith(sign + b"{"))
