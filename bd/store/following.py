"""Takes in the team's shared branch, and keeps track of which events it has."""

from __future__ import annotations

from itertools import chain

from bd.git.branch import ADDRESSES, SharedBranch
from bd.git.remotes import Remote
from bd.git.run import GitError
from bd.ledger.events import Damage, read_events
from bd.store import team as teams
from bd.store.intake import Intake
from bd.store.team import Team
from bd.store.workspace import Workspace


class Follower:
    """The index's `shared` has the address and tip that are followed, and `extras` the tip's other files."""

    def __init__(self, workspace: Workspace, intake: Intake, branch: SharedBranch) -> None:
        self._workspace = workspace
        self._intake = intake
        self._index = intake.index
        self._branch = branch

    def take_fetched(self, team: Team) -> None:
        """Whatever a plain `git fetch` or a sync has brought of the team's branch."""
        self._forget_unread()
        before, taken = self._index.get("tips", []), []
        remote = team.known_remote
        known = teams.recall(self._workspace).get("addresses", [])
        for tip in team.tips() if remote else ():
            assert remote
            try:
                if tip not in before:
                    self._take_tip(remote, tip)
                taken.append(tip)
            except GitError:
                cause = f"git has not fetched its files from {remote.shown}, as in a partial clone; run `bd sync`"
                self._intake.report(self._branch.name)(Damage(self._branch.name, 1, cause))
        if not taken:
            self._intake.know_team_as([*known, *([remote.address] if remote else [])])
        self._index.set("tips", taken)

    def _take_tip(self, remote: Remote, tip: str) -> None:
        followed, shared = self._index.get("shared", (None, None))
        if followed != remote.address or shared is None or self._branch.contains(tip, shared):
            self.follow(remote, tip)
        elif not self._branch.contains(shared, tip):  # rewritten, and only a sync can tell which of the two is newer
            self._take_files(self._branch.files(tip))

    def follow(self, remote: Remote, tip: str | None) -> None:
        """Take in the branch's news, and leave exactly the events of `tip` marked as shared with that address."""
        index, branch = self._index, self._branch
        followed, before = index.get("shared", (None, None))
        if (remote.address, tip) != (followed, before):
            files = branch.added_since(before, tip) if before and tip else None
            extras = index.get("extras", [])
            if files is None:  # new, rewritten or deleted: whatever it now lacks must be sent again
                files, extras = branch.files(tip) if tip else {}, []
                index.db.execute("UPDATE events SET shared = 0 WHERE shared")
                index.set("shared", (remote.address, None))
                self._intake.clear_damage(branch.name)
            extras += [path for path in files if not path.endswith(".jsonl")]
            self._learn_addresses(remote, extras, has_branch=tip is not None)
            self._take_files(files, shared=True)
            index.set("extras", extras)
        index.set("shared", (remote.address, tip))
        self._forget_unread()

    def _learn_addresses(self, remote: Remote, extras: list[str], *, has_branch: bool) -> None:
        """Clones spell one remote in many ways, so the branch itself lists them. A new branch inherits the old list."""
        addresses = [path.removeprefix(ADDRESSES) for path in extras if path.startswith(ADDRESSES)]
        if not has_branch:
            addresses = teams.recall(self._workspace).get("addresses", [])
        teams.remember(self._workspace, addresses=sorted(addresses))
        self._intake.know_team_as([*addresses, remote.address])

    def _forget_unread(self) -> None:
        self._index.db.execute("DELETE FROM damage WHERE path = ?1 AND source = ?1", (self._branch.name,))

    def _take_files(self, files: dict[str, str], *, shared: bool = False) -> None:
        name = self._branch.name
        report = self._intake.report(name)
        events = (read_events(data, f"{name}:{path}", report) for path, data in self._branch.read(files))
        self._intake.take(chain.from_iterable(events), shared=shared)
