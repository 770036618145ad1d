"""Which commands there are, and how `bd --help` groups them. Those in no section are kept for compatibility."""

from __future__ import annotations

import os

from bd.cli.declaring import Command, Group

SECTIONS = {
    "Work on a bead": ("ready", "start", "note", "verify", "close", "review", "land", "handoff", "check", "sync"),
    "Find": ("show", "list", "search", "query", "blocked", "history", "status", "board", "graph"),
    "Create and change": (
        "create",
        "plan",
        "update",
        "decide",
        "dep",
        "gate",
        "label",
        "comment",
        "reopen",
        "delete",
        "restore",
    ),
    "Choose how to work": ("route", "step", "mode", "workflow", "skill", "prime"),
    "Learn": ("remember", "memories", "reflect", "patterns", "evolve"),
    "Share with other agents": ("run", "human", "agent", "slot", "worktree"),
    "Set up and maintain": ("init", "setup", "gates", "config", "import", "export", "audit", "doctor", "redact", "mcp"),
}
# `bd --help` gives only the names of these, since every line costs an agent context.
OCCASIONAL = (
    *("query", "history", "graph", "label", "delete", "restore", "workflow", "patterns", "evolve"),
    *("slot", "worktree", "import", "export", "redact", "mcp"),
)
ALIASES = {"new": "create", "view": "show", "done": "close", "stats": "status", "daemons": "daemon"}

_FOLDER = os.path.join(os.path.dirname(__file__), "commands")


def names() -> list[str]:
    files = (name for name in os.listdir(_FOLDER) if name.endswith(".py") and not name.startswith("_"))
    return sorted(name.removesuffix(".py").rstrip("_").replace("_", "-") for name in files)


def load(name: str) -> Command | Group | None:
    module = ALIASES.get(name, name).replace("-", "_")
    module += "_" if module == "import" else ""
    if not (module.isidentifier() and module.islower() and module[0] != "_"):
        return None
    if not os.path.exists(os.path.join(_FOLDER, f"{module}.py")):
        return None
    # Not through importlib, which no everyday command needs to load.
    command: Command | Group = __import__(f"bd.cli.commands.{module}", fromlist=["command"]).command
    return command
