"""Every agent host that bd knows, one row each. `bd setup` and `bd host-hook` both derive from it.

Paths are relative to the project's top level, or to the user's home in a global set-up.
"""

from collections.abc import Mapping
from typing import NamedTuple

from bd.hosts.dialects import CursorDialect, Dialect, GeminiDialect


class HookSupport(NamedTuple):
    """Where a host keeps its hooks, and how it calls them."""

    file: str
    events: Mapping[str, str]  # from start, prompt, edit, stop, compact or resume to the host's name for it
    edit_tools: tuple[str, ...]
    dialect: Dialect = Dialect()
    resume_tools: tuple[str, ...] = ()  # the tools after which `resume` runs
    local_file: str = ""  # further settings of a project, which may hold upstream's hooks
    folder_variable: str = ""  # moves the folder of `file` out of the home
    project_variable: str = ""  # tells a hook the project's top level
    has_plugin: bool = False  # bd ships these hooks as a plugin too
    also_run_by: str = ""  # another host that reads `file`
    telltale_keys: tuple[str, ...] = ()  # what only this host sends to a hook

    @property
    def folder(self) -> str:
        return self.file.partition("/")[0]


class Host(NamedTuple):
    """`instructions` is the file that the host reads in a project."""

    title: str
    instructions: str
    front_matter: str = ""
    override_file: str = ""  # read instead of `instructions`, if the user has written one
    fallback_file: str = ""  # serves if the user has written it and not `instructions`
    layer_file: str = ""  # read as well as `instructions`, and in the home too
    renamed_in: str = ""  # JSON settings whose `context.fileName` names another file
    listed_in: str = ""  # YAML settings whose `read` must list the file
    follows_imports: bool = False  # understands `@AGENTS.md`
    hides_agents_file: bool = False  # may read AGENTS.md only where `instructions` is absent
    skills_folder: str = ""
    hooks: HookSupport | None = None
    advice: tuple[str, ...] = ()  # what the user has still to do

    @property
    def has_global_setup(self) -> bool:
        return bool(self.hooks or self.layer_file)


_CLAUDE_EVENTS = {"start": "SessionStart", "prompt": "UserPromptSubmit", "edit": "PreToolUse", "stop": "Stop"}

# Cursor and Gemini CLI take no context at a compaction, so `compact` leaves a mark for a later event to act on.
HOSTS = {
    "claude": Host(
        "Claude Code",
        "CLAUDE.md",
        fallback_file=".claude/CLAUDE.md",
        follows_imports=True,
        hides_agents_file=True,
        skills_folder=".claude/skills",
        hooks=HookSupport(
            ".claude/settings.json",
            _CLAUDE_EVENTS,
            edit_tools=("Edit", "Write", "MultiEdit", "NotebookEdit"),
            local_file=".claude/settings.local.json",
            folder_variable="CLAUDE_CONFIG_DIR",
            project_variable="CLAUDE_PROJECT_DIR",
            has_plugin=True,
            also_run_by="cursor",
        ),
    ),
    "codex": Host(
        "Codex",
        "AGENTS.md",
        override_file="AGENTS.override.md",
        skills_folder=".agents/skills",
        hooks=HookSupport(
            ".codex/hooks.json", _CLAUDE_EVENTS, edit_tools=("apply_patch",), folder_variable="CODEX_HOME"
        ),
        advice=("Codex runs a new hook only once you approve it in /hooks",),
    ),
    "cursor": Host(
        "Cursor",
        ".cursor/rules/beads.mdc",
        front_matter="---\ndescription: Tracking work with bd\nalwaysApply: true\n---",
        skills_folder=".agents/skills",
        hooks=HookSupport(
            ".cursor/hooks.json",
            {
                "start": "sessionStart",
                "edit": "preToolUse",
                "stop": "stop",
                "compact": "preCompact",
                "resume": "postToolUse",
            },
            edit_tools=("Write", "Delete"),
            dialect=CursorDialect(),
            resume_tools=("Shell", "Write"),
            telltale_keys=("cursor_version", "workspace_roots"),
        ),
    ),
    "gemini": Host(
        "Gemini CLI",
        "GEMINI.md",
        renamed_in=".gemini/settings.json",
        follows_imports=True,
        skills_folder=".agents/skills",
        hooks=HookSupport(
            ".gemini/settings.json",
            {
                "start": "SessionStart",
                "prompt": "BeforeAgent",
                "edit": "BeforeTool",
                "stop": "AfterAgent",
                "compact": "PreCompress",
            },
            edit_tools=("write_file", "replace"),
            dialect=GeminiDialect(),
        ),
    ),
    "aider": Host("Aider", ".aider/BEADS.md", listed_in=".aider.conf.yml"),
    "cody": Host("Cody", ".cody/rules/beads.md"),
    "copilot": Host("GitHub Copilot", ".github/copilot-instructions.md"),
    "factory": Host("Factory Droid", "AGENTS.md"),
    "junie": Host("Junie", ".junie/guidelines.md"),
    "kilocode": Host("Kilo Code", ".kilocode/rules/beads.md"),
    "kiro": Host("Kiro", ".kiro/steering/beads.md"),
    "mux": Host("Mux", "AGENTS.md", layer_file=".mux/AGENTS.md"),
    "opencode": Host("OpenCode", "AGENTS.md"),
    "windsurf": Host("Windsurf", ".windsurf/rules/beads.md", front_matter="---\ntrigger: always_on\n---"),
}
HOOKS = {name: host.hooks for name, host in HOSTS.items() if host.hooks}
