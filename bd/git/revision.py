"""A revision that the user named, and what the tracker's files held at it."""

from __future__ import annotations

from bd.errors import InvalidInput
from bd.git.run import Git, line_of, output_of
from bd.ledger.events import claimed_id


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
        self._base = line_of(git.query("merge-base", named, "HEAD")) or named
        dated = output_of(git.query("rev-list", "--timestamp", "--max-count=1", self._base, "--"))
        self.seconds = int(dated.split()[0])

    def read(self, path: str) -> bytes | None:
        """A file as it was; None if it was not there."""
        result = self._git.query("cat-file", "blob", f"{self._base}:{self._git.relative(path)}")
        return None if result.code else result.stdout

    def closes_in(self, log_dir: str, *, at_head: bool = False) -> set[str]:
        """The ids of the closing events in the log files of the named revision, or of HEAD."""
        search = ("grep", "-h", "-a", "-F", "--no-color", "--no-line-number", "--no-column", "-e", '"do":"close"')
        found = self._git.query(
            *search, "HEAD" if at_head else self._tip, "--", f":(literal){self._git.relative(log_dir)}"
        )
        return {claimed_id(line) for line in found.stdout.splitlines()}
