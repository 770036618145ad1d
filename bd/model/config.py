"""The project's settings: `config.yaml`, overridden by `BD_*` variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from bd.errors import InvalidInput
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.model.gate import Gate

_TRUTHS = {"1": True, "true": True, "yes": True, "on": True, "0": False, "false": False, "no": False, "off": False}
# The first of each is the default.
CHOICES = {
    "proof": ("default", "strict"),
    "land.method": ("rebase", "merge", "squash"),
    "land.review": ("doubts", "always", "never"),
    "land.via": ("push", "pr"),
}
_ONLY_FROM_THE_FILE = ("setup", "worktree.copy")


def setting_name(key: object) -> str:
    """One spelling for `Issue-Prefix` and `issue_prefix`."""
    return "_".join(str(key).lower().replace("-", " ").split())


class Config:
    """Keys are dotted, as in `sync.remote`, however the file nests them."""

    def __init__(self, validated: Json, env: Mapping[str, str]) -> None:
        self.settings: Json = validated["settings"]
        # No variable overrides these: gate commands come only from the checkout.
        self.gates: dict[str, Json] | None = validated["gates"]
        self._env = env

    def gate(self, name: str) -> Gate | None:
        """None for a gate that the project has not configured."""
        return self.all_gates.get(name)

    @property
    def all_gates(self) -> dict[str, Gate]:
        from bd.model.gate import Gate

        return {name: Gate(**spec) for name, spec in (self.gates or {}).items()}

    def get(self, key: str, default: Any = None) -> Any:
        name = setting_name(key)
        if name in _ONLY_FROM_THE_FILE:
            return self.settings.get(name, default)
        return self._env.get(_variable(name)) or self.settings.get(name, default)

    def text(self, key: str) -> str:
        value = self.get(key, "")
        if isinstance(value, list):
            return ",".join(map(str, value))
        return str(value).lower() if isinstance(value, bool) else str(value)

    def flag(self, key: str, default: bool = False) -> bool:
        if (truth := _TRUTHS.get((self.text(key) or str(default)).lower())) is None:
            raise self._invalid(key, "true or false")
        return truth

    def number(self, key: str, default: float) -> float:
        try:
            value = float(self.get(key, default))
        except (TypeError, ValueError):
            value = 0
        if not 0 < value < 1e7:
            raise self._invalid(key, "a positive number")
        return value

    def words(self, key: str) -> list[str]:
        return [word.strip() for word in self.text(key).split(",") if word.strip()]

    def choice(self, key: str) -> str:
        allowed = CHOICES[key]
        if (value := self.text(key).lower() or allowed[0]) not in allowed:
            raise self._invalid(key, " or ".join(allowed))
        return value

    def _invalid(self, key: str, expected: str) -> InvalidInput:
        return InvalidInput(
            f"{key} is {self.text(key)!r}, not {expected}",
            hint=f"Correct it in .beads/config.yaml or {_variable(setting_name(key))}.",
        )

    @property
    def prefix(self) -> str:
        return (self.text("issue_prefix") or self.text("prefix")).rstrip("-")

    @property
    def custom_statuses(self) -> dict[str, str]:
        """Each status of the project's own, with its category."""
        entries = (word.partition(":") for word in self.words("status.custom"))
        return {name.strip(): category.strip().lower() for name, _, category in entries}

    @property
    def open_statuses(self) -> list[str]:
        """Those in which a bead can be ready, and be claimed."""
        return ["open", *(name for name, category in self.custom_statuses.items() if category == "active")]

    @property
    def local_only(self) -> bool:
        """No command may use the network."""
        return self.text("sync.remote").lower() == "none" or self.flag("no_git_ops")

    @property
    def lease_minutes(self) -> float:
        return self.number("claims.lease", 60)

    @property
    def strict(self) -> bool:
        """A doubt refuses a close. A variable can turn this on, but not off."""
        return "strict" in (self.settings.get("proof"), self.choice("proof"))

    @property
    def scratch_runs(self) -> bool:
        """Whether a close may run gates on other content, in a scratch copy."""
        return self.flag("scratch_runs", default=True)

    @property
    def setup(self) -> str:
        """The command that prepares a new worktree or a scratch copy; empty if there is none."""
        command = self.text("setup").strip()
        return "" if command.lower() == "none" else command

    @property
    def copied_files(self) -> list[str]:
        """Patterns for the ignored files that a new worktree or a scratch copy is given."""
        return list(self.get("worktree.copy", ()))


def _variable(name: str) -> str:
    return "BD_" + name.upper().replace(".", "_")
