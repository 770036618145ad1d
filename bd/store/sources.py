"""Looks for news in each place that carries events: other homes, the log, snapshots and the fetched branch."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from itertools import chain

from bd.errors import InvalidFile
from bd.git.branch import SharedBranch
from bd.git.layout import children, ref_files, worktree_records
from bd.git.remotes import Remote, read_remotes
from bd.git.run import Git, GitError
from bd.ledger.events import Damage, Event, parse_event, read_events
from bd.ledger.journal import Journal
from bd.ledger.watch import Watch
from bd.store.intake import Intake
from bd.store.snapshot import DELETIONS_FILE, SNAPSHOT_FILES, read_deletions, read_snapshot
from bd.store.workspace import Workspace
from bd.text.files import read_bytes, settled_signature, signature

# An edit in place changes no folder, so the newest files are watched one by one. `bd doctor` reads the rest.
_RECENT_FILES = 32


class Sources:
    def __init__(self, workspace: Workspace, git: Git, intake: Intake, own_journal: str | None) -> None:
        self._workspace = workspace
        self._git = git
        self._intake = intake
        self._index = intake.index
        self._own_journal = own_journal
        self._branch = SharedBranch(git, workspace.branch, workspace.own_refs)
        folder = workspace.beads_dir
        self._watch = Watch(self._index.get(f"hot:{folder}", {}) | self._index.get(f"cold:{folder}", {}))

    def take_news(self) -> None:
        workspace = self._workspace
        self._other_homes()
        self._log()
        self._snapshots()
        if workspace.checkout:
            self._fetched_branch()
        self._index.set(f"hot:{workspace.beads_dir}", self._watch.hot)
        self._index.set(f"cold:{workspace.beads_dir}", self._watch.cold)

    def _other_homes(self) -> None:
        """What sandboxed commands wrote in any worktree; for a sandboxed command, also the usual home."""
        workspace = self._workspace
        if workspace.checkout:
            self._watch.changed(os.path.join(workspace.checkout.common_dir, "worktrees"))
            for record in worktree_records(workspace.checkout):  # a move changes only this
                self._watch.changed(record, hot=False)
        homes = [workspace.usual_home, *(os.path.join(folder, "local") for folder in workspace.sibling_dirs())]
        for home in filter(None, homes):
            journal = Journal(os.path.join(home, "journal"))
            if journal.path != self._own_journal and self._watch.changed(journal.path) and journal.size():
                with contextlib.suppress(PermissionError):
                    self._intake.take(self._journal_news(journal))

    def _journal_news(self, journal: Journal) -> Iterator[Event]:
        end, tail = self._index.get(f"journal:{journal.path}", (0, ""))
        end = end if journal.bookmark(end) == (end, tail) else 0
        for position, line in journal.lines(end):
            end = position + len(line) + 1
            with contextlib.suppress(ValueError):  # its owner reports damage
                yield parse_event(line)
        self._index.set(f"journal:{journal.path}", journal.bookmark(end))

    def _log(self) -> None:
        root = self._workspace.log_dir
        suspects = {
            os.path.dirname(path) for path in self._watch.before if self._is_log_file(path) and self._edited(path)
        }
        suspects.update(row[0] for row in self._index.rows("SELECT folder FROM files WHERE signature = 'unsettled'"))
        parents = {os.path.dirname(path) for path in self._watch.before if not path.endswith(".jsonl")}
        folders = [root]
        changed: list[str] = []
        for folder in folders:  # grows as it goes: the root, then months, then days
            stale = self._watch.changed(folder, hot=False) or folder in suspects
            if stale or folder in parents:
                names = children(folder)
                paths = (os.path.join(folder, name) for name in names if not name.endswith(".jsonl"))
                folders.extend(path for path in paths if os.path.isdir(path) and not os.path.islink(path))
                if stale:
                    changed += self._changed_files(folder, [name for name in names if name.endswith(".jsonl")])
        self._intake.take(self._log_events(changed), logged=True)
        self._forget_folders(root, keep=set(folders))
        for folder in {root, max(folders), os.path.dirname(max(folders))} & set(folders):
            self._watch.hot[folder] = self._watch.cold.pop(folder)
        self._watch_single_files(root)

    def _is_log_file(self, path: str) -> bool:
        return path.startswith(self._workspace.log_dir + os.sep) and path.endswith(".jsonl")

    def _edited(self, path: str) -> bool:
        known = self._index.rows("SELECT signature FROM files WHERE folder = ? AND name = ?", os.path.split(path))
        return known != [(signature(path),)]

    def _changed_files(self, folder: str, names: list[str]) -> list[str]:
        known = dict(self._index.rows("SELECT name, signature FROM files WHERE folder = ?", (folder,)))
        for name in known.keys() - names:
            self._forget_file(folder, name)
        return [path for name in names if signature(path := os.path.join(folder, name)) != known.get(name)]

    def _log_events(self, paths: list[str]) -> Iterator[Event]:
        for path in paths:
            row = (*os.path.split(path), settled_signature(path))
            self._index.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", row)
            self._intake.clear_damage(path)
            yield from read_events(self._read(path), self._workspace.display(path), self._intake.report(path))

    def _read(self, path: str) -> bytes:
        try:
            return read_bytes(path)
        except InvalidFile as error:
            if os.path.lexists(path):
                self._intake.report(path)(Damage(self._workspace.display(path), 1, error.cause))
            return b""

    def _forget_folders(self, root: str, keep: set[str]) -> None:
        sql = "SELECT DISTINCT folder FROM files WHERE folder >= ? AND folder < ?"
        for (folder,) in self._index.rows(sql, (root, root + "\x7f")):
            if folder not in keep:
                self._changed_files(folder, [])

    def _forget_file(self, folder: str, name: str) -> None:
        path = os.path.join(folder, name)
        self._index.db.execute("DELETE FROM files WHERE folder = ? AND name = ?", (folder, name))
        self._index.db.execute("UPDATE own SET missing = 1 WHERE path = ?", (path,))
        self._intake.clear_damage(path)

    def _watch_single_files(self, root: str) -> None:
        """The newest, and any that is damaged or may be half written."""
        span = (root, root + "\x7f")
        within = "SELECT folder, name, signature FROM files WHERE folder >= ? AND folder < ?"
        found = self._index.rows(f"{within} ORDER BY folder DESC, name DESC LIMIT {_RECENT_FILES}", span)
        found += self._index.rows(f"{within} AND (signature = 'unsettled' OR signature LIKE '%:%:0:%')", span)
        for (path,) in self._index.rows("SELECT DISTINCT path FROM damage WHERE path > ? AND path < ?", span):
            found += self._index.rows(f"{within} AND folder = ? AND name = ?", (*span, *os.path.split(path)))
        open_file = self._index.get(f"open:{root}", [""])[0]
        for folder, name, mark in found:
            path = os.path.join(folder, name)
            (self._watch.hot if name == os.path.basename(open_file) else self._watch.cold)[path] = mark

    def _snapshots(self) -> None:
        for name in (*SNAPSHOT_FILES, DELETIONS_FILE):
            path = os.path.join(self._workspace.beads_dir, name)
            if self._watch.changed(path):
                self._intake.clear_damage(path)
                read = read_deletions if name == DELETIONS_FILE else read_snapshot
                lines = read(self._read(path), self._workspace.display(path), self._intake.report(path))
                self._intake.take(parse_event(line) for _, line in lines)

    def _refs_changed(self, remotes: list[str]) -> bool:
        workspace = self._workspace
        assert workspace.checkout
        paths = ref_files(workspace.checkout, workspace.branch, workspace.own_refs, remotes)
        return bool([path for path in paths if self._watch.changed(path)])

    def _fetched_branch(self) -> None:
        if not self._refs_changed(self._index.get("remotes", {}).get("all", [])):
            return
        try:
            remotes = read_remotes(self._git)
            self._refs_changed(list(remotes))  # a new remote's refs are watched from before they are read
            ours, tracked = self._branch.copies()
        except GitError:  # without git, the other sources still answer
            return
        copies = [(name, tip) for name, tip in (*ours.items(), *tracked.items()) if name in remotes]
        with_branch = list(dict(copies))
        synced = [name for name in with_branch if name in ours]
        self._index.set("remotes", {"all": list(remotes), "with_branch": with_branch, "synced": synced})
        self._index.set("addresses", {name: remote.address for name, remote in remotes.items()})
        _forget_unread(self._intake, self._branch)
        before, taken = self._index.get("tips", []), []
        # The remote that a sync would choose comes first, since the first is the one that is followed.
        for name, tip in sorted(copies, key=lambda copy: (copy[0] not in ours, copy[0] != "origin")):
            try:
                if tip not in before:
                    self._take_tip(remotes[name], tip)
                taken.append(tip)
            except GitError:
                cause = f"git has not fetched its files from {name}, as in a partial clone; run `bd sync`"
                self._intake.report(self._branch.name)(Damage(self._branch.name, 1, cause))
        self._index.set("tips", taken)

    def _take_tip(self, remote: Remote, tip: str) -> None:
        followed, shared = self._index.get("shared", (remote.address, None))
        if followed == remote.address and (shared is None or self._branch.contains(tip, shared)):
            follow_branch(self._intake, self._branch, remote, tip)
        elif shared is None or not self._branch.contains(shared, tip):
            earlier = (self._branch.added_since(old, tip) for old in self._index.get("tips", []))
            files = min((added for added in earlier if added is not None), key=len, default=None)
            _take_files(self._intake, self._branch, self._branch.files(tip) if files is None else files)


def follow_branch(intake: Intake, branch: SharedBranch, remote: Remote, tip: str | None) -> None:
    """Take in the branch's news, and leave exactly the events of `tip` marked as shared with that address."""
    index = intake.index
    before = index.get("shared", (None, None))[1]
    if tip != before:
        files = branch.added_since(before, tip) if before and tip else None
        if files is None:  # new, rewritten or deleted: whatever it now lacks must be sent again
            files = branch.files(tip) if tip else {}
            index.db.execute("UPDATE events SET shared = 0 WHERE shared")
            index.set("shared", (remote.address, None))
            intake.clear_damage(branch.name)
        _take_files(intake, branch, files, shared=True)
    index.set("shared", (remote.address, tip))
    _forget_unread(intake, branch)


def _forget_unread(intake: Intake, branch: SharedBranch) -> None:
    intake.index.db.execute("DELETE FROM damage WHERE path = ?1 AND source = ?1", (branch.name,))


def _take_files(intake: Intake, branch: SharedBranch, files: dict[str, str], *, shared: bool = False) -> None:
    report = intake.report(branch.name)
    events = (read_events(data, f"{branch.name}:{path}", report) for path, data in branch.read(files))
    intake.take(chain.from_iterable(events), shared=shared)
