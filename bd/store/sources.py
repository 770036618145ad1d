"""Looks for news in each place that carries events: other homes, the log, snapshots and the fetched branch."""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from bd.errors import InvalidFile
from bd.git.layout import children, ref_files, worktree_records
from bd.git.run import Git, GitError
from bd.ledger.events import Damage, Event, parse_event
from bd.ledger.journal import Journal
from bd.ledger.watch import Watch
from bd.model.sharing import Sharing
from bd.store.index import IN_LIST
from bd.store.intake import Intake
from bd.store.snapshot import DELETIONS_FILE, SNAPSHOT_FILES, events_in
from bd.store.workspace import Workspace
from bd.text.files import read_bytes, settled_signature, signature

if TYPE_CHECKING:
    from bd.git.lines import Replacement
    from bd.store.door import Door
    from bd.store.head_start import HeadStart
    from bd.store.team import Team

# An edit in place changes no folder, so the newest files are watched one by one. `bd doctor` reads the rest.
_RECENT_FILES = 32
_STRAY = "missing AND path != ''"  # one of this clone's events, whose file has gone
_ADOPT = f"UPDATE own SET path = ?, missing = 0 WHERE {_STRAY} AND seq IN (SELECT seq FROM events WHERE id {IN_LIST})"


class Sources:
    """With `admit_all`, nothing is held aside."""

    def __init__(
        self, workspace: Workspace, git: Git, sharing: Sharing, intake: Intake, *, admit_all: bool = False
    ) -> None:
        self._workspace = workspace
        self._git = git
        self._sharing = sharing
        self._intake = intake
        self._index = intake.index
        self._admit_all = admit_all
        folder = workspace.beads_dir
        before = self._index.get(f"hot:{folder}", {}) | self._index.get(f"cold:{folder}", {})
        self._head_start = None if before else self._find_head_start()
        self._watch = Watch(self._head_start.marks() if self._head_start else before)
        self._held_before: dict[str, list[str]] = self._index.get(f"held:{folder}", {})
        self._held: dict[str, list[str]] = {}

    def _find_head_start(self) -> HeadStart | None:
        from bd.store.head_start import HeadStart

        return HeadStart.find(self._index, self._workspace.beads_dir, self._workspace.sibling_dirs())

    def take_news(self) -> None:
        workspace = self._workspace
        if workspace.checkout:  # first, since it tells whose confirmations count
            self._fetched_branch()
        if self._held_before and self._door:
            for path in self._door.watched():
                self._watch.changed(path)
        self._other_homes()
        self._log()
        self._snapshots()
        if self._held and not self._held_before:  # look once more, watching git's refs from before they are read
            self._watch.hot[workspace.beads_dir] = "unsettled"
        if self._held or self._held_before:
            self._index.set(f"held:{workspace.beads_dir}", self._held)
        self._index.set(f"hot:{workspace.beads_dir}", self._watch.hot)
        self._index.set(f"cold:{workspace.beads_dir}", self._watch.cold)

    @cached_property
    def _team(self) -> Team:
        from bd.store.team import Team

        return Team(self._workspace, self._git, self._sharing)

    @cached_property
    def _door(self) -> Door | None:
        from bd.store.door import Door

        if self._admit_all or not (checkout := self._workspace.checkout):
            return None
        return Door(self._git, checkout, self._workspace.beads_dir, lambda: self._team)

    @cached_property
    def _default_branch(self) -> str:
        return str(self._index.get("team", {}).get("default_branch", "main"))

    def _admitted(self, path: str) -> list[Event]:
        """The events of a file, less those that are held aside. Git is asked only about events that are new."""
        mark, source = signature(path), self._workspace.display(path)
        self._intake.clear_damage(path)
        events = [*map(self._intake.redacted, events_in(self._read(path), source, self._intake.report(path)))]
        if not (events and (door := self._door)):
            return events
        held: set[str] = set()
        if not door.is_wide_open(self._default_branch):
            event_ids = [event.id for event in events]
            if new := set(event_ids).difference(self._intake.known(event_ids)):
                held, replaced = door.sort(path, new, lambda data: map(self._intake.redacted, events_in(data, source)))
                events += replaced
        if signature(path) != mark:  # git may have answered about another branch, so it is read again next time
            self._watch.hot[self._workspace.beads_dir] = "unsettled"
            return []
        if held:
            self._held[path] = sorted(held)
        return [event for event in events if event.id not in held]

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
            if journal.path != self._intake.journal_path and self._watch.changed(journal.path) and journal.size():
                with contextlib.suppress(PermissionError):
                    if home == workspace.usual_home or not self._came_with_a_commit(home):
                        self._intake.take(self._journal_news(journal))

    def _came_with_a_commit(self, home: str) -> bool:
        """A sandbox's journal is ignored by git. One that git put there, or links to, is not this clone's."""
        if not self._workspace.checkout:
            return False
        try:
            return bool(Git(os.path.dirname(home), self._git.env).line("ls-files", "--", "local"))
        except GitError:
            return False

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
        to_look_at: dict[str, list[str]] = {}
        for folder in folders:  # grows as it goes: the root, then months, then days
            stale = self._watch.changed(folder, hot=False) or folder in suspects
            if stale or folder in parents:
                names = children(folder)
                paths = (os.path.join(folder, name) for name in names if not name.endswith(".jsonl"))
                folders.extend(path for path in paths if os.path.isdir(path) and not os.path.islink(path))
                if stale:
                    to_look_at[folder] = [name for name in names if name.endswith(".jsonl")]
        if self._head_start:
            to_look_at = self._head_start.without_old_files(to_look_at, keep=_RECENT_FILES)
        changed = [path for folder, names in to_look_at.items() for path in self._changed_files(folder, names)]
        changed += [path for path in self._held_before if self._is_log_file(path) and os.path.exists(path)]
        self._intake.take(self._log_events(list(dict.fromkeys(changed))), logged=True)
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
        has_strays = bool(paths and self._index.rows(f"SELECT 1 FROM own WHERE {_STRAY} LIMIT 1"))
        for path in paths:
            row = (*os.path.split(path), settled_signature(path))
            self._index.db.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", row)
            if not (self._head_start and self._head_start.has_read(path, row[2])):
                events = self._admitted(path)
                if has_strays:  # as after packing: they are in this file now, and need no logging again
                    self._index.db.execute(_ADOPT, (path, json.dumps([event.id for event in events])))
                yield from events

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
            if self._watch.changed(path) or path in self._held_before:
                self._take_snapshot(path)

    def _take_snapshot(self, path: str) -> None:
        if not (events := self._admitted(path)):
            return
        event_ids = [event.id for event in events]
        new = set(event_ids).difference(self._intake.known(event_ids))
        self._intake.take(events)
        self._intake.fold()
        from bd.store.same_time import restamped
        from bd.store.undated import undated_edits

        door = self._door
        at_home = door is not None and door.is_wide_open(self._default_branch)
        later = restamped(self._index, self._git, path, events, new, on_default_branch=at_home)
        if later and door and not at_home:  # an outsider must not pass an old line off as the latest
            held, _ = door.sort(path, set(later), lambda data: map(self._intake.redacted, events_in(data, path)))
            later = {event_id: event for event_id, event in later.items() if event_id not in held}
        self._intake.take(later.values())
        self._intake.fold()
        if self._workspace.checkout:
            self._intake.take([*undated_edits(self._index, events, lambda: self._teams_changes(path))])

    def _teams_changes(self, path: str) -> list[Replacement]:
        from bd.git.lines import replacements

        try:
            return replacements(self._git, path, self._team.branches.tips)
        except GitError:
            return []

    def _refs_changed(self, remotes: list[str]) -> bool:
        workspace = self._workspace
        assert workspace.checkout
        paths = ref_files(workspace.checkout, self._sharing.branch, workspace.own_refs, remotes)
        paths += [os.path.join(workspace.checkout.common_dir, "refs", "remotes", name, "HEAD") for name in remotes]
        paths.append(os.path.join(workspace.usual_home or "", "team.json"))
        return bool([path for path in paths if self._watch.changed(path)])

    def _fetched_branch(self) -> None:
        """It leaves in the index's `team` all that everyday commands need to know of the remote."""
        known, setting = self._index.get("team", {}), [self._sharing.remote, self._sharing.branch]
        has_news = self._refs_changed(known.get("watched", []))
        if not has_news and known.get("setting") == setting and "refusal" not in known:
            return
        from bd.store.following import Follower

        try:
            team = self._team
            watched = [team.remote.key] if team.remote else []
            if watched != known.get("watched", []):  # a new remote's refs are watched from before they are read
                self._refs_changed(watched)
                del self._team
                team = self._team
            default_branch = team.branches.default_name
        except GitError as error:  # without git, the other sources still answer
            self._index.set("team", known | {"setting": setting, "refusal": [error.message, error.hint]})
            self._watch.hot[self._workspace.beads_dir] = "unsettled"
            return
        Follower(self._workspace, self._intake, team.branch).take_fetched(team)
        state = {"setting": setting, "watched": watched, "default_branch": default_branch or "main"}
        if team.remote:
            state |= {"remote": team.remote.shown, "address": team.remote.address}
        if team.problem:
            state["problem"] = [team.problem.message, team.problem.hint]
        self._index.set("team", state | {"has_branch": bool(team.tips()), "was_chosen": team.was_chosen})
