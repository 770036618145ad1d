"""What every use case is given: who acts, in which checkout, under which config, and the store to read."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar, Unpack

from bd.errors import Refused
from bd.git.run import Git
from bd.ledger.clock import Clock, wall_clock
from bd.model.claim import Agent
from bd.model.config import Config
from bd.store.beads import Beads
from bd.store.replica import Replica
from bd.store.workspace import Workspace
from bd.text.cache import cached
from bd.text.files import signature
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
        return Config(NO_CONFIG, env)

    def read() -> Json:
        from bd.tracker.config_file import read_config

        return read_config(path, workspace.display(path))

    return Config(cached(workspace.home, "config", [path], read), env)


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
        self.replica = Replica(workspace, self.git, clock, progress)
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

    def acting_as(self, name: str) -> Self:
        """The same store, as if `--actor NAME` had been given."""
        if name == self.actor:
            return self
        from copy import copy

        other = copy(self)
        other.agent = Agent(name, self.agent.checkout)
        return other
