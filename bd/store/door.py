"""Decides which of the events in a checkout's files count, and which are held aside as an outsider's."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from bd.git import provenance
from bd.git.layout import Checkout
from bd.git.objects import read_blobs
from bd.git.run import Git, GitError
from bd.ledger.events import Event
from bd.text.files import signature

if TYPE_CHECKING:
    from bd.store.team import Team

Parse = Callable[[bytes], Iterable[Event]]


class Door:
    """An event is an outsider's if it came with a commit that is on none of the team's branches."""

    def __init__(self, git: Git, checkout: Checkout, beads_dir: str, team: Callable[[], Team]) -> None:
        self._git = git
        self._checkout = checkout
        self._folder = git.relative(beads_dir)
        self._team = team
        self._looked_at: list[str] = []
        self._outside: dict[str, provenance.Versions] = {}
        self._edited: set[str] = set()

    def is_wide_open(self, default_branch: str) -> bool:
        """On the default branch, at rest, every file is the team's or uncommitted. That needs no call to git."""
        busy = (os.path.join(self._checkout.git_dir, name) for name in ("index.lock", *provenance.OTHER_HEADS))
        with contextlib.suppress(OSError), open(os.path.join(self._checkout.git_dir, "HEAD"), "rb") as head:
            return head.read().strip() == os.fsencode(f"ref: refs/heads/{default_branch}") and not any(
                map(os.path.exists, busy)
            )
        return False

    def sort(self, path: str, event_ids: set[str], parse: Parse) -> tuple[set[str], list[Event]]:
        """Those of a file's new events that must wait, and the events of the team's version that it has replaced.

        If git cannot tell, all must wait, unless there is no git at all.
        """
        try:
            self._look()
            return self._judge(self._git.relative(path), event_ids, parse)
        except GitError:
            return event_ids if shutil.which("git", path=self._git.env.get("PATH")) else set(), []

    def _look(self) -> None:
        """Ask git once, and again only if it has changed the checkout since."""
        state = [signature(os.path.join(self._checkout.git_dir, name)) for name in ("HEAD", "index", "index.lock")]
        if state != self._looked_at:
            self._outside = provenance.outside_versions(self._git, self._checkout, self._team().branches, self._folder)
            self._edited = provenance.uncommitted_in(self._git, self._folder) if self._outside else set()
            self._looked_at = state

    def _judge(self, name: str, event_ids: set[str], parse: Parse) -> tuple[set[str], list[Event]]:
        if any(name.startswith(f"{other}/") for other in self._outside):  # a link or submodule stands for its folder
            return event_ids, []
        if not (versions := self._outside.get(name)):
            return set(), []

        def events_of(blobs: set[str]) -> dict[str, Event]:
            contents = read_blobs(self._git, {blob: blob for blob in blobs})
            return {event.id: event for _, data in contents for event in parse(data)}

        branches = self._team().branches
        # A squash or a cherry-pick brings the file to the team without its commit.
        taken_over = versions.outside & provenance.blobs_at(self._git, branches.tips, name)
        teams = events_of(versions.inside | taken_over | provenance.blobs_at(self._git, branches.defaults, name))
        waiting = event_ids - teams.keys()
        # Only an edit can add the user's own. Otherwise it does not matter how the blob became this content.
        if name in self._edited or provenance.is_changing(self._checkout):
            waiting &= events_of(versions.outside).keys()
        return waiting, list(teams.values())

    def watched(self) -> list[str]:
        """The paths whose change could mean that what is held has been merged."""
        checkout = self._checkout
        paths = [
            os.path.join(checkout.git_dir, name) for name in ("HEAD", "index", "index.lock", *provenance.OTHER_HEADS)
        ]
        for kind in ("heads", "remotes"):
            paths += [folder for folder, _, _ in os.walk(os.path.join(checkout.common_dir, "refs", kind))]
        return paths
