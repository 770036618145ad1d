"""Which remote is the team's. No other is read or written, whatever branches it has."""

from __future__ import annotations

import contextlib
import json
import os
from fnmatch import fnmatchcase
from functools import cached_property

from bd.errors import InvalidInput
from bd.git import provenance
from bd.git.branch import SharedBranch
from bd.git.remotes import Remote, Remotes, is_address
from bd.git.run import Git
from bd.model.sharing import Sharing
from bd.store.workspace import Workspace
from bd.text.files import write_atomically
from bd.text.jsonl import Json

_CHOOSE = "Run `bd config set sync.remote NAME`, with a remote's name or address."
_ONLY_FOR_DOLT = ("dolthub://", "s3://", "gs://", "az://", "aws://", "oci://", "https://doltremoteapi.")


def memory_path(workspace: Workspace) -> str:
    return os.path.join(workspace.usual_home or os.devnull, "team.json")


def recall(workspace: Workspace) -> Json:
    """What must outlast the index: the `name` and `url` last synced with, the `setting` last accepted, `addresses`."""
    with contextlib.suppress(OSError, ValueError), open(memory_path(workspace), "rb") as file:
        if isinstance(found := json.load(file), dict):
            return found
    return {}


def remember(workspace: Workspace, **facts: object) -> None:
    if (known := recall(workspace)) | facts != known:
        with contextlib.suppress(OSError):  # in a sandbox, which cannot sync either
            write_atomically(memory_path(workspace), json.dumps(known | facts))


class Team:
    """Making one asks git, and raises what git says. `remote` is None if there is none, or there is a `problem`."""

    def __init__(self, workspace: Workspace, git: Git, sharing: Sharing) -> None:
        self._workspace = workspace
        self._git = git
        self._memory = recall(workspace)
        self.branch = SharedBranch(git, sharing.branch, workspace.own_refs)
        self.fetched, self.tracked = self.branch.copies()
        self.remotes = Remotes(git)
        self.problem: InvalidInput | None = None
        self.was_chosen = True  # by the config or an earlier sync, as opposed to taken for granted
        self.remote: Remote | None = None
        try:
            self.remote = _allowed(self._choose(sharing.remote), sharing.allowed_remotes)
        except InvalidInput as error:
            self.problem = error

    @property
    def known_remote(self) -> Remote | None:
        """The remote, unless nothing but its being the only one speaks for it: it may be a template's or a vendor's."""
        remote = self.remote
        is_evident = remote and (self.was_chosen or remote.name in ("origin", self._followed_by_default_branch()))
        return remote if is_evident else None

    @cached_property
    def branches(self) -> provenance.TeamBranches:
        return provenance.team_branches(self._git, self.known_remote, self.remotes.first_branch)

    def tips(self) -> list[str]:
        """The commits of the team's shared branch that are here, ours first."""
        remote = self.known_remote
        found = (self.fetched.get(remote.key), self.tracked.get(remote.name)) if remote else ()
        return list(dict.fromkeys(tip for tip in found if tip))

    def others_with_branch(self) -> list[str]:
        named = self.remotes.named.values()
        return [
            one.name
            for one in named
            if one.name in self.tracked and not (self.remote and one.place == self.remote.place)
        ]

    def note_use(self, remote: Remote) -> None:
        remember(self._workspace, name=remote.name, url=remote.url)

    def _choose(self, setting: str) -> Remote | None:
        named = self.remotes.named
        if setting:
            return self._configured(setting)
        if remote := self._last_used():
            return remote
        self.was_chosen = False
        only = next(iter(named)) if len(named) == 1 else ""
        for name in ("origin", only, self._followed_by_default_branch()):
            if name in named:
                return named[name]
        if named:
            raise InvalidInput(f"cannot tell which remote to use: {', '.join(named)}", hint=_CHOOSE)
        return None

    def _configured(self, setting: str) -> Remote | None:
        named = self.remotes.named
        if setting != self._memory.get("setting"):
            self._refuse_outsiders_setting(setting)
            remember(self._workspace, setting=setting)
        if setting in named:
            return named[setting]
        if setting.startswith(_ONLY_FOR_DOLT):
            raise InvalidInput(f"sync.remote is {setting!r}, which only Dolt can reach", hint=_CHOOSE)
        if is_address(setting):
            return self.remotes.at(setting)
        if not named:
            return None
        hint = f"Use one of: {', '.join(named)}; or an address."
        raise InvalidInput(f"sync.remote is {setting!r}, which is not a git remote", hint=hint)

    def _refuse_outsiders_setting(self, setting: str) -> None:
        """A pull request must not decide where the beads go by being checked out."""
        git, checkout = self._git, self._workspace.checkout
        assert checkout
        folder = git.relative(self._workspace.beads_dir)
        branches = provenance.team_branches(
            git, self._last_used() or self.remotes.named.get("origin"), self.remotes.first_branch
        )
        outside = provenance.outside_versions(git, checkout, branches, folder)
        for path in outside.keys() & {f"{folder}/config.yaml", f"{folder}/config.local.yaml"}:
            theirs, ours = outside[path].outside, outside[path].inside | provenance.blobs_at(git, branches.tips, path)
            says = [
                any(setting.encode() in git.output("cat-file", "blob", blob) for blob in blobs)
                for blobs in (theirs, ours)
            ]
            if says == [True, False]:
                raise InvalidInput(
                    f"sync.remote is {setting!r} only by a commit that is on none of the team's branches",
                    hint="If you mean it, set it again with `bd config set sync.remote`. Otherwise leave this branch.",
                )

    def _last_used(self) -> Remote | None:
        named, name, url = self.remotes.named, self._memory.get("name"), self._memory.get("url")
        if not isinstance(url, str):  # an earlier release kept no note, but left its copy of the branch
            used = [name for name in self.fetched if name in named]
            return named["origin" if "origin" in used else used[0]] if used else None
        if name in named:
            return named[name]
        remote = self.remotes.at(url)  # it may have been renamed
        return remote if remote.name or not name else None

    def _followed_by_default_branch(self) -> str:
        followed = self.remotes.followed
        names = (self.remotes.first_branch, *provenance.USUAL_DEFAULTS)
        return next((followed[name] for name in (*names, *followed) if name in followed), "")


def _allowed(remote: Remote | None, patterns: list[str]) -> Remote | None:
    for url in (remote.url, remote.push_url or remote.url) if remote and patterns else ():
        # As upstream matches them: a star stops at a slash.
        fitting = (pattern.removeprefix("git+") for pattern in patterns if pattern.count("/") == url.count("/"))
        if remote and not any(fnmatchcase(url, pattern) for pattern in fitting):
            raise InvalidInput(
                f"the address of {remote.shown} matches none of federation.allowed-remote-patterns",
                hint="Choose an allowed remote with `bd config set sync.remote NAME`, or add a pattern.",
            )
    return remote
