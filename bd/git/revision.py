"""A revision that the user named, and what the tracker's files held at it."""

from __future__ import annotations

import os
import re

from bd.errors import InvalidInput
from bd.git import history
from bd.git.run import Git, line_of, output_of
from bd.git.spans import branch_name
from bd.ledger.events import claimed_id

_MOST_EDITS = 500


class Revision:
    """The point where HEAD's history left `name`, so that later work on a target branch makes no difference."""

    def __init__(self, git: Git, name: str) -> None:
        self._git = git
        named = line_of(git.query("rev-parse", "-q", "--verify", "--end-of-options", f"{name}^{{commit}}"))
        if not named:
            raise InvalidInput(
                f"git knows no commit {name!r}", hint="Check the name; in a shallow clone, fetch it first."
            )
        self._tip = named
        self._versions: set[tuple[str, str]] | None = None
        self._base = line_of(git.query("merge-base", named, "HEAD")) or named
        dated = output_of(git.query("rev-list", "--timestamp", "--max-count=1", self._base, "--"))
        self.seconds = int(dated.split()[0])

    def read(self, path: str) -> bytes | None:
        """A file as it was; None if it was not there."""
        result = self._git.query("cat-file", "blob", f"{self._base}:{self._git.relative(path)}")
        return None if result.code else result.stdout

    def closes_in(self, log_dir: str, *, here: bool = False) -> set[str]:
        """The ids of the closing events in the log files of the named revision, or of the working tree."""
        search = ("grep", "-h", "-a", "-F", "--no-color", "--no-line-number", "--no-column", "-e", '"do":"close"')
        found = self._git.query(*search, "--untracked" if here else self._tip, "--", self._literal(log_dir))
        return {claimed_id(line.strip()) for line in found.stdout.splitlines()}

    def commits_since(self) -> set[str]:
        return set((line_of(self._git.query("rev-list", "HEAD", f"^{self._tip}", "--")) or "").split())

    def branches_since(self) -> set[str]:
        """The names of the branches that HEAD is on or has merged, here or on a remote, and that this one lacks."""
        listing = ("for-each-ref", "--format=%(refname)", "--merged=HEAD", f"--no-merged={self._tip}")
        refs = (line_of(self._git.query(*listing, "refs/heads", "refs/remotes")) or "").split()
        return {*map(branch_name, refs), history.current_branch(self._git) or ""} - {""}

    def versions_since(self) -> set[tuple[str, str]]:
        """Each path with a blob id that it was given since, committed or not; "" stands for a deletion."""
        if self._versions is None:
            listing = ("log", "--format=", "--raw", "-z", "--no-abbrev", "--no-renames", "--no-show-signature")
            found = self._git.query(*listing, "HEAD", f"^{self._tip}", "--").stdout
            rows = re.findall(rb":\d+ \d+ \w+ (\w+) \w\0([^\0]+)", found)
            self._versions = {(os.fsdecode(path), blob.decode() if blob.strip(b"0") else "") for blob, path in rows}
            self._versions |= history.blob_ids(self._git, history.uncommitted_paths(self._git)[:_MOST_EDITS]).items()
        return self._versions

    def has_new_mention(self, folder: str, word: str) -> bool:
        """Whether the files in `folder` have a line with this quoted word that they lacked."""
        search = ("grep", "-h", "-a", "-F", "--no-color", "--no-line-number", "--no-column", "-e", f'"{word}"')
        now, then = (
            set(self._git.query(*search, where, "--", self._literal(folder)).stdout.splitlines())
            for where in ("--untracked", self._base)
        )
        return bool(now - then)

    def _literal(self, path: str) -> str:
        return f":(literal){self._git.relative(path)}"
