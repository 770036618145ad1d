"""Every agent host that bd knows, one row each. `bd setup` and `bd host-hook` both derive from it.

Paths are relative to the project's top level, or to the user's home in a global set-up.
"""

import os
from collections.abc import Mapping
from typing import NamedTuple

from bd.hosts.dialects import CursorDialect, Dialect, GeminiDialect


class HookSupport(NamedTuple):
    """Where a host keeps its hooks, and how it calls them."""

    file: str
    events: Mapping[str, str]  # from start, subagent, prompt, edit, stop, end, compact or resume to the host's name
    edit_tools: tuple[str, ...]
    dialect: Dialect = Dialect()
    resume_tools: tuple[str, ...] = ()  # the tools after which `resume` runs
    local_file: str = ""  # one person's settings, which unlike `file` are read from every subfolder of a clone
    folder_variable: str = ""  # moves the folder of `file` out of the home
    project_variable: str = ""  # tells a hook the project's top level
    has_plugin: bool = False  # bd ships these hooks as a plugin too
    also_run_by: str = ""  # another host that reads `file`
    telltale_keys: tuple[str, ...] = ()  # what only this host sends to a hook
    subagent_tools: tuple[str, ...] = ()  # the tools that start a subagent, where no event tells of that
    one_session_a_process: bool = False
    compaction_sign: str = ""  # what a transcript gains at a compaction, where the event comes without one too
    runs_every_copy: bool = False  # a hook that is both the project's and the user's runs twice
    is_sandboxed: bool = False  # by default, the agent's commands cannot reach the network
    script: str = ""  # for a host that takes code in place of settings: the file in `bd/hosts/` that goes in `file`
    config_folder: str = ""  # stands for the folder of `file` among the user's settings, as in ~/.config

    @property
    def folder(self) -> str:
        return self.file.partition("/")[0]

    def home_folder(self, env: Mapping[str, str], home: str = "") -> str:
        """Where the host keeps the user's own settings."""
        home = home or env.get("HOME") or env.get("USERPROFILE") or os.devnull
        if self.config_folder:
            return os.path.join(env.get("XDG_CONFIG_HOME") or os.path.join(home, ".config"), self.config_folder)
        moved = env.get(self.folder_variable)
        return os.path.abspath(moved) if moved else os.path.join(home, self.folder)

    def global_file(self, env: Mapping[str, str]) -> str:
        return os.path.join(self.home_folder(env), *self.file.split("/")[1:])


class Permission(NamedTuple):
    """The list in the hooks' file that names what needs no asking, and how it names a command and an MCP tool."""

    keys: tuple[str, ...]
    command: str
    tool: str


class McpSupport(NamedTuple):
    """`entry` goes under `key` in `file`. `approvals` is a list in the hooks' file that must name the server."""

    file: str
    key: str = "mcpServers"
    entry: Mapping[str, object] = {"command": "bd", "args": ["mcp"]}
    approvals: str = ""
    global_command: str = ""  # adds the server for all projects, where the file for that is the host's own to write
    schema: str = ""  # the host would write this into a file that lacks it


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
    permission: Permission | None = None
    mcp: McpSupport | None = None
    reads_only_start_folder: bool = False  # started in a subfolder, it reads none of the project's settings

    @property
    def has_global_setup(self) -> bool:
        return bool(self.hooks or self.layer_file)


_GATE_SECONDS = 1800  # how long a host should wait for a tool that runs the gates
_CLAUDE_EVENTS = {
    "start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "edit": "PreToolUse",
    "stop": "Stop",
    "subagent": "SubagentStart",
}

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
            one_session_a_process=True,
        ),
        permission=Permission(("permissions", "allow"), "Bash(bd {} *)", "mcp__bd__{}"),
        mcp=McpSupport(
            ".mcp.json", approvals="enabledMcpjsonServers", global_command="claude mcp add --scope user bd -- bd mcp"
        ),
    ),
    "codex": Host(
        "Codex",
        "AGENTS.md",
        override_file="AGENTS.override.md",
        skills_folder=".agents/skills",
        hooks=HookSupport(
            ".codex/hooks.json",
            _CLAUDE_EVENTS | {"end": "SessionEnd"},
            edit_tools=("apply_patch",),
            folder_variable="CODEX_HOME",
            runs_every_copy=True,
            is_sandboxed=True,
        ),
        mcp=McpSupport(
            ".codex/config.toml",
            "mcp_servers",
            {
                "command": "bd",
                "args": ["mcp"],
                # Codex gives a server only the variables that are named here.
                "env_vars": ["BD_ACTOR", "BEADS_ACTOR", "BEADS_BEAD", "BEADS_DIR", "BD_SESSION", "SSH_AUTH_SOCK"],
                "tool_timeout_sec": _GATE_SECONDS,
                "tools.land.approval_mode": "prompt",
            },
        ),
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
                "end": "sessionEnd",
            },
            edit_tools=("Write", "Delete"),
            dialect=CursorDialect(),
            resume_tools=("Shell", "Write"),
            telltale_keys=("cursor_version", "workspace_roots"),
        ),
        mcp=McpSupport(".cursor/mcp.json", entry={"type": "stdio", "command": "bd", "args": ["mcp"]}),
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
                "subagent": "BeforeTool",
            },
            edit_tools=("write_file", "replace"),
            dialect=GeminiDialect(),
            subagent_tools=("invoke_agent",),
            one_session_a_process=True,
            compaction_sign="Got it. Thanks for the additional context!",
        ),
        permission=Permission(("tools", "allowed"), "run_shell_command(bd {})", "mcp_bd_{}"),
        mcp=McpSupport(".gemini/settings.json"),
        reads_only_start_folder=True,
    ),
    "aider": Host("Aider", ".aider/BEADS.md", listed_in=".aider.conf.yml"),
    "cody": Host("Cody", ".cody/rules/beads.md"),
    "copilot": Host("GitHub Copilot", ".github/copilot-instructions.md"),
    "factory": Host("Factory Droid", "AGENTS.md"),
    "junie": Host("Junie", ".junie/guidelines.md"),
    "kilocode": Host("Kilo Code", ".kilocode/rules/beads.md"),
    "kiro": Host("Kiro", ".kiro/steering/beads.md"),
    "mux": Host("Mux", "AGENTS.md", layer_file=".mux/AGENTS.md"),
    "opencode": Host(
        "OpenCode",
        "AGENTS.md",
        skills_folder=".agents/skills",
        hooks=HookSupport(
            ".opencode/plugins/bd.js",
            _CLAUDE_EVENTS,
            edit_tools=("edit", "write", "multiedit", "apply_patch"),
            script="opencode.js",
            config_folder="opencode",
        ),
        mcp=McpSupport(
            "opencode.json",
            "mcp",
            {"type": "local", "command": ["bd", "mcp"], "timeout": _GATE_SECONDS * 1000},
            schema="https://opencode.ai/config.json",
        ),
    ),
    "windsurf": Host("Windsurf", ".windsurf/rules/beads.md", front_matter="---\ntrigger: always_on\n---"),
}
HOOKS = {name: host.hooks for name, host in HOSTS.items() if host.hooks}
