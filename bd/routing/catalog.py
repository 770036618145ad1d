"""What routing reads from around it: skills, the routing table and the modes, with or without a tracker."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from bd.git.layout import enclosing_checkout
from bd.routing import matrix
from bd.skills.folders import Places, overrides_folder
from bd.skills.registry import Registry
from bd.text.cache import cached
from bd.workflow.modes import Mode, modes

if TYPE_CHECKING:
    from bd.routing.project import Project
    from bd.tracker.context import Context


class Catalog:
    """Each part is read once, when first needed, so a long-lived process makes a new catalog for each request."""

    def __init__(self, ctx: Context | None, env: Mapping[str, str] | None = None, cwd: str | None = None) -> None:
        env = env if env is not None else ctx.env if ctx else {}
        home = env.get("HOME") or env.get("USERPROFILE")
        home = os.path.realpath(home) if home else None
        self._ctx = ctx
        if ctx:
            self._cache_home = ctx.home
            self._root: str | None = ctx.workspace.work_root
            self.places = Places(self._root, overrides_folder(ctx.workspace), home, cwd)
        else:
            caches = env.get("XDG_CACHE_HOME") or env.get("LOCALAPPDATA") or (home and os.path.join(home, ".cache"))
            self._cache_home = os.path.join(caches, "bd") if caches else None
            checkout = enclosing_checkout(cwd) if cwd else None
            self._root = checkout.root if checkout else None
            self.places = Places(self._root, None, home, cwd)

    @cached_property
    def project(self) -> Project:
        from bd.routing.project import Project

        return Project(self._root)

    @cached_property
    def registry(self) -> Registry:
        return Registry.load(self.places, partial(cached, self._cache_home))

    @cached_property
    def matrix(self) -> matrix.Matrix:
        return matrix.load(self.places.beads, partial(cached, self._cache_home))

    @cached_property
    def modes(self) -> dict[str, Mode]:
        return modes(self._ctx, self._cache_home)
