"""The settings that say where beads may go, in our spelling and in upstream's."""

from __future__ import annotations

from bd.model.bead import Bead
from bd.model.config import Config

# These count in the user's and the local config as well as the project's, since upstream reads them there too.
KEYS = (
    *("no_push", "no_git_ops", "dolt.local_only", "sync.remote", "sync.git_remote", "sync.log_branch"),
    *("federation.exclude_types", "federation.allowed_remote_patterns", "routing.default"),
    *("git.author", "git.no_gpg_sign"),
)


class Sharing:
    """`usual_branch` is this tracker's, such as `beads-log` or, for a second one in a repository, `beads-log-docs`."""

    def __init__(self, config: Config, usual_branch: str) -> None:
        self.config = config
        self._given_remote = config.text("sync.remote") or config.text("sync.git_remote")
        self.remote = "" if self._given_remote.lower() == "none" else self._given_remote
        self.branch = usual_branch.replace("beads-log", config.text("sync.log_branch") or "beads-log", 1)

    @property
    def is_off(self) -> bool:
        """No command may use the network."""
        turned_off = self.config.flag("no_git_ops") or self.config.flag("dolt.local_only")
        return turned_off or self._given_remote.lower() == "none"

    @property
    def private_types(self) -> list[str]:
        """Beads of these types stay in the clone. `wisp` stands for every ephemeral bead."""
        return [name.lower() for name in self.config.words("federation.exclude_types")]

    def keeps_private(self, bead: Bead) -> bool:
        kinds = {bead.issue_type.lower(), "wisp" if bead.record.get("ephemeral") else ""}
        return not kinds.isdisjoint(self.private_types)

    @property
    def allowed_remotes(self) -> list[str]:
        return self.config.words("federation.allowed_remote_patterns")

    def is_routed_elsewhere(self, role: str) -> bool:
        """Upstream keeps such beads out of the project, in a repository of their author's. `no-push: false` ends it."""
        is_routed = role == "contributor" or self.config.text("routing.default") not in ("", ".")
        return is_routed and not self.config.text("no_push")
