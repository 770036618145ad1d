"""The modes of work. Each is a file in `workflows/`, which a project can override or add to."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from bd.errors import InvalidFile, InvalidInput
from bd.git.layout import children
from bd.model.bead import Bead
from bd.model.facts import chosen_mode
from bd.shipped import shipped_dir
from bd.text.cache import cached
from bd.tracker.context import Context
from bd.workflow.evidence import RULES

MODES = ("TRIAGE", "DEBUG", "RESEARCH", "DESIGN", "IMPLEMENT", "REVIEW", "REFACTOR", "PLAN")
STANDARD_GATES = ("typecheck", "lint", "test")
_CODE_MODES = ("IMPLEMENT", "REFACTOR")


class Mode(NamedTuple):
    name: str
    summary: str
    first_action: str
    evidence: list[str]
    gates: list[str]
    transitions: list[str]
    guide: str
    source: str

    @property
    def demands(self) -> list[str]:
        """What a close needs, in words."""
        return [RULES[kind].demand for kind in self.evidence] + [f"{gate} passes" for gate in self.gates]

    @property
    def free_transitions(self) -> list[str]:
        """The modes that a switch needs no reason for. One who is lost may always go back to TRIAGE."""
        return [name for name in dict.fromkeys([*self.transitions, "TRIAGE"]) if name != self.name]

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"transitions": self.free_transitions}


def modes(ctx: Context | None, cache_home: str | None = None) -> dict[str, Mode]:
    """Every mode by name: the shipped ones, as the project overrides them, then its own.

    `cache_home` is where to keep them when there is no tracker.
    """
    paths = [os.path.join(shipped_dir("workflows"), f"{name.lower()}.md") for name in MODES]
    if ctx:
        # Beside the config, so that a worktree which borrows one borrows the modes too.
        folder = os.path.join(os.path.dirname(ctx.workspace.config_path), "workflows")
        paths += [os.path.join(folder, name) for name in children(folder) if is_mode_file(name)]

    def load() -> dict[str, dict[str, Any]]:
        from bd.workflow.mode_files import load_modes

        return load_modes(paths)

    stored = cached(ctx.home if ctx else cache_home, "modes", paths, load)
    return {name: Mode(**fields) for name, fields in stored.items()}


def is_mode_file(name: str) -> bool:
    return name.lower().endswith(".md") and name.lower() != "readme.md" and not name.startswith(".")


def find_mode(ctx: Context | None, name: str) -> Mode:
    known = modes(ctx)
    if mode := known.get(name.strip().upper()):
        return mode
    raise InvalidInput(
        f"there is no mode {name!r}", hint=f"Choose one of {', '.join(known)}, or add it in .beads/workflows/."
    )


def gates_by_mode(ctx: Context, known: Mapping[str, Mode]) -> dict[str, list[str]]:
    """Each mode's gates. One that nothing places goes to IMPLEMENT and REFACTOR, so that none is silently idle."""
    owed = {name: list(mode.gates) for name, mode in known.items()}
    placed = {gate for gates in owed.values() for gate in gates}
    for gate, spec in ctx.config.all_gates.items():
        for name in [name.upper() for name in spec.modes] or (() if gate in placed else _CODE_MODES):
            if name not in owed:
                raise InvalidFile(
                    ctx.workspace.display(ctx.workspace.config_path),
                    f"gates.{gate}.modes: there is no mode {name}",
                    hint=f"The modes are {', '.join(known)}.",
                )
            if gate not in owed[name]:
                owed[name].append(gate)
    return owed


def is_enforced(ctx: Context, bead: Bead) -> bool:
    """An adopted tracker has no gates, and its beads close as they always did until someone gives one a mode."""
    return ctx.config.gates is not None or chosen_mode(bead) is not None
