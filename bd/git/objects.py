"""Reads trees and blobs, many to one call of git."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from bd.git.run import Git, GitError

_BLOBS_AT_ONCE = 64


def files_in(git: Git, commit: str, *folders: str) -> dict[str, str]:
    """The path and blob of each file in a commit, or in some of its folders."""
    rows = (row.split("\t", 1) for row in git.names("ls-tree", "-r", "-z", "--full-tree", commit, "--", *folders))
    return {path: meta.split()[2] for meta, path in rows if meta.split()[1] == "blob"}


def read_blobs(git: Git, blobs: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    """Yield each key of `blobs` with the content of its blob."""
    names = list(blobs)
    for start in range(0, len(names), _BLOBS_AT_ONCE):
        batch = names[start : start + _BLOBS_AT_ONCE]
        data = git.output("cat-file", "--batch", stdin="".join(f"{blobs[name]}\n" for name in batch).encode())
        position = 0
        for name in batch:
            body = data.index(b"\n", position) + 1
            size = data[position:body].split()[-1]
            if not size.isdigit():
                raise GitError(f"git has not fetched the content of {name}", hint="Run `bd sync`, or `git fetch`.")
            yield name, data[body : body + int(size)]
            position = body + int(size) + 1


def file_versions(git: Git, revisions: list[str], folders: list[str]) -> Iterator[tuple[str, str, str, list[str]]]:
    """For each file that these commits wrote in the folders: the commit, the path, its blob, and the parents' blobs."""
    listing = ("--format=%H", "--raw", "-c", "-z", "--root", "--no-abbrev", "--no-renames", "--no-show-signature")
    paths = "".join(f":(top,literal){folder}\n" for folder in folders)
    request = "".join(f"{revision}\n" for revision in revisions if not revision.startswith("-")) + f"--\n{paths}"
    options = [revision for revision in revisions if revision.startswith("-")]
    walk = ("--full-history", "--no-follow", "--no-relative", "--ignore-missing", *options, "--stdin")
    words = iter(git.output("log", *listing, *walk, stdin=request.encode(errors="surrogateescape")).split(b"\0"))
    commit = ""
    for word in words:
        text = word.decode().strip()
        if not text.startswith(":"):
            commit = text or commit
            continue
        path = next(words).decode(errors="surrogateescape")
        sides = len(text) - len(text.lstrip(":")) + 1
        *before, after = text.split()[sides : 2 * sides]
        if after.strip("0"):
            yield commit, path, after, [blob for blob in before if blob.strip("0")]
