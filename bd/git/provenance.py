"""Tells which files of a checkout came with commits that are on none of the team's branches."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from typing import NamedTuple

from bd.git.layout import Checkout
from bd.git.objects import file_versions
from bd.git.remotes import Remote
from bd.git.run import Git

USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
# While these exist, files in the working tree may be another commit's, and the user may yet abort.
OTHER_HEADS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD")


class TeamBranches(NamedTuple):
    """The commits at the tips of the team's branches. `defaults` are those of its default branch, here and there."""

    default_name: str
    defaults: list[str]
    tips: list[str]


def team_branches(git: Git, remote: Remote | None, first_branch: str = "") -> TeamBranches:
    """`first_branch` is git's `init.defaultBranch`."""
    tracked = f"refs/remotes/{remote.name}/" if remote and remote.name else None
    listing = git.output(
        "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", tracked or "refs/heads"
    )
    rows = [row.split(" ") for row in os.fsdecode(listing).splitlines()]
    refs = {ref: commit for commit, ref, _ in rows}
    announced = [target.removeprefix(tracked or "") for _, ref, target in rows if ref == f"{tracked}HEAD"]
    present = [
        name for name in (first_branch, *USUAL_DEFAULTS) if refs.keys() & {f"refs/heads/{name}", f"{tracked}{name}"}
    ]
    name = next(iter(announced + present), "")
    defaults = [refs[ref] for ref in (f"refs/heads/{name}", f"{tracked}{name}") if ref in refs]
    others = remote.refs_of_others() if remote else []
    theirs = (ref for ref in refs if tracked and ref.startswith(tracked))
    tips = [refs[ref] for ref in theirs if not any(fnmatchcase(ref, pattern) for pattern in others)]
    return TeamBranches(name, defaults, list(dict.fromkeys(defaults + tips)))


class Versions(NamedTuple):
    """The blobs of one path that outside commits wrote, and those of the team's that they built on."""

    outside: set[str]
    inside: set[str]


def outside_versions(git: Git, checkout: Checkout, team: TeamBranches, folder: str) -> dict[str, Versions]:
    """By path, within `folder`. A clone that has none of the team's branches has nothing to tell outsiders by."""
    if not team.tips:
        return {}
    heads = ["HEAD", *OTHER_HEADS]
    if is_changing(checkout):  # a checkout writes its files before it moves HEAD
        heads += ["--branches", "--remotes", "FETCH_HEAD"]
    found: dict[str, Versions] = {}
    for _, path, blob, earlier in file_versions(git, [*heads, *(f"^{tip}" for tip in team.tips)], [folder]):
        versions = found.setdefault(path, Versions(set(), set()))
        versions.outside.add(blob)
        versions.inside.update(earlier)
    return {path: Versions(outside, inside - outside) for path, (outside, inside) in found.items()}


def is_changing(checkout: Checkout) -> bool:
    return os.path.exists(os.path.join(checkout.git_dir, "index.lock"))


def blobs_at(git: Git, commits: list[str], path: str) -> set[str]:
    request = "".join(f"{commit}:{path}\n" for commit in commits if "\n" not in path)
    rows = git.output("cat-file", "--batch-check", stdin=os.fsencode(request)).splitlines()
    return {words[0].decode() for words in map(bytes.split, rows) if words[1:2] == [b"blob"]}


def uncommitted_in(git: Git, folder: str) -> set[str]:
    rows = git.names(
        "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", f":(literal){folder}"
    )
    return {row[3:] for row in rows}


def is_published(git: Git, folder: str) -> bool:
    """Whether all of a folder is committed, in commits that some remote has."""
    path = f":(literal){git.relative(folder)}"
    waiting = git.output("status", "--porcelain", "--ignored", "--", path)
    return not (waiting or git.line("rev-list", "--max-count=1", "HEAD", "--not", "--remotes", "--", path))
