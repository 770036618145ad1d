"""What every use case is given: who acts, in which checkout, under which config, and the store to read."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self, TypeVar, Unpack

from bd.errors import Refused
from bd.git.run import Git
from bd.ledger.clock import Clock, wall_clock
from bd.model.claim import Agent
from bd.model.config import Config
from bd.model.sharing import Sharing
from bd.store.beads import Beads
from bd.store.replica import Replica
from bd.store.workspace import Workspace
from bd.text.cache import cached
from bd.text.files import read_text, signature
from bd.text.jsonl import Json
from bd.tracker import identity

if TYPE_CHECKING:
    from bd.model.arguments import Filters
    from bd.store.intake import Progress
    from bd.store.records import Records
    from bd.store.selection import Selection

T = TypeVar("T")
NO_CONFIG: Json = {"settings": {}, "gates": None}


def load_config(workspace: Workspace, env: Mapping[str, str]) -> Config:
    path = workspace.config_path
    if not os.path.exists(path):
        from bd.tracker.config_layers import config_in_place_of_missing

        if not (restored := config_in_place_of_missing(workspace)):
            return Config(NO_CONFIG, env)
        path = restored

    def read() -> Json:
        from bd.tracker.config_layers import keep_copy

        # Each worktree has a file of its own, and nearly always the same text.
        text = read_text(path)
        validated = cached(workspace.home, "config-text", [], partial(validate, text), text)
        keep_copy(workspace, path)
        return validated

    def validate(text: str) -> Json:
        from bd.tracker.config_file import parse_config

        return parse_config(text, workspace.display(path))

    return Config(cached(workspace.home, "config", [path], read), env)


def load_sharing(workspace: Workspace, config: Config, env: Mapping[str, str]) -> Sharing:
    """Later files win, as upstream has it: the user's, then the project's, then the local one beside that."""
    home = env.get("HOME") or env.get("USERPROFILE") or os.devnull
    system = env.get("APPDATA") or env.get("XDG_CONFIG_HOME") or f"{home}/Library/Application Support"
    below = [f"{folder}/config.yaml" for folder in (f"{home}/.beads", f"{system}/bd", f"{home}/.config/bd")]
    if not os.path.exists(workspace.config_path) and workspace.usual_home:
        from bd.tracker.config_layers import KEPT_CONFIG

        below.append(os.path.join(workspace.usual_home, KEPT_CONFIG))
    # Git ignores the local file, so a new worktree lacks it.
    folders = [workspace.beads_dir]
    if (checkout := workspace.checkout) and checkout.git_dir != checkout.common_dir:
        folders.insert(0, workspace.beads_dir.replace(checkout.root, os.path.dirname(checkout.common_dir), 1))
    above = [os.path.join(folder, "config.local.yaml") for folder in folders]

    def read(paths: list[str]) -> Json:
        settings: Json = {}
        for path in filter(os.path.exists, paths):
            from bd.tracker.config_layers import sharing_settings

            settings |= cached(workspace.home, "sharing", [path], partial(sharing_settings, path))
        return settings

    return Sharing(
        Config({"settings": read(below) | config.settings | read(above), "gates": None}, env), workspace.branch
    )


class Context:
    """It holds values and knows no rule. Use one per thread; any number may share a clone."""

    def __init__(
        self,
        workspace: Workspace,
        *,
        env: Mapping[str, str],
        actor: str | None = None,
        clock: Clock = wall_clock,
        progress: Progress | None = None,
        readonly: bool = False,
        read_config: Callable[[Workspace, Mapping[str, str]], Config] = load_config,
    ) -> None:
        self.workspace = workspace
        self.env = env
        self.now = clock
        self.readonly = readonly
        self.git = Git(workspace.checkout.root if workspace.checkout else workspace.root, env)
        self._given_actor = identity.explicit_actor(actor, env)
        self._read_config = read_config
        # Now, so that a broken config is refused before anything else happens.
        self._config = signature(workspace.config_path), read_config(workspace, env)
        self.replica = Replica(workspace, self.git, clock, lambda: self.sharing, progress)
        self.beads = Beads(self.replica, lambda: self.prefix)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.replica.close()

    @property
    def config(self) -> Config:
        if (mark := signature(self.workspace.config_path)) != self._config[0]:
            self._config = mark, self._read_config(self.workspace, self.env)
        return self._config[1]

    @property
    def sharing(self) -> Sharing:
        return load_sharing(self.workspace, self.config, self.env)

    @property
    def home(self) -> str | None:
        """A folder for what stays in this clone; None where nothing can be written."""
        return self.workspace.home

    @cached_property
    def git_user(self) -> dict[str, str]:
        return identity.git_user(self.workspace, self.git)

    @cached_property
    def checkout(self) -> identity.CheckoutId:
        return identity.checkout_id(self.workspace)

    @cached_property
    def agent(self) -> Agent:
        name = self._given_actor or self.config.text("actor") or self.git_user.get("name")
        name = name or self.env.get("USER") or self.env.get("USERNAME") or "unknown"
        return Agent(name, self.checkout.id, named=bool(self._given_actor))

    @property
    def actor(self) -> str:
        return self.agent.name

    @property
    def prefix(self) -> str:
        if configured := self.config.prefix:
            return configured
        from bd.tracker.ids import usual_prefix

        return usual_prefix(self.beads, self.workspace.root)

    @cached_property
    def records(self) -> Records:
        from bd.store.records import Records

        return Records(self.replica)

    def select(self, **filters: Unpack[Filters]) -> Selection:
        """Every bead that passes the filters, closed or not."""
        from bd.store.selection import Selection

        return Selection(self.beads, self.config, self.now(), filters)

    def cached(self, name: str, paths: Sequence[str], build: Callable[[], T], salt: str = "") -> T:
        return cached(self.home, name, paths, build, salt)

    def require_writable(self) -> None:
        if self.readonly:
            raise Refused("the tracker is open read-only", code="read_only", hint="Leave out --readonly to write.")

    def with_held_events(self) -> Self:
        """A read-only view, in memory, of what the tracker would be if the events held aside were accepted."""
        from copy import copy

        other = copy(self)
        vars(other).pop("records", None)
        other.readonly = True
        other.replica = self.replica.with_open_door()
        other.beads = Beads(other.replica, lambda: self.prefix)
        return other

    def acting_as(self, name: str) -> Self:
        """The same store, as if `--actor NAME` had been given."""
        if name == self.actor:
            return self
        from copy import copy

        other = copy(self)
        other.agent = Agent(name, self.agent.checkout)
        return other
