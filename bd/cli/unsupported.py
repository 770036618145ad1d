"""What upstream beads has and bd does not, each with what to use instead."""

from __future__ import annotations

from bd.errors import InvalidInput

_INSTEAD_OF_COMMANDS = {
    "sql": 'Use `bd query "EXPRESSION"`, or pipe `bd export` to jq.',
    "vc branch": "Beads are files in git: use git, and `bd sync` to share them.",
    "diff": "`bd history ID` shows what changed on a bead.",
    "backup": "`bd sync` keeps a copy on the remote, and `bd export --all -o FILE` makes one in a file.",
    "bootstrap": "A clone needs no set-up; `bd sync` fetches the shared beads.",
    "federation repo ship": "Each repository has its own tracker. Depend on external:PROJECT:NAME, or use `bd -C DIR`.",
    "cook template": "Write the steps in a file, and create them with `bd plan FILE` or `bd mol pour NAME`.",
    "merge-slot": "Reserve the files with `bd agent reserve`.",
    "mail": "Use `bd agent send` and `bd agent inbox`.",
    "compact gc flatten": "History is kept whole, and its size does not slow commands. `bd delete` hides a bead.",
    "github": "Pipe `gh issue list -s all -L 5000 --json number,title,body,state,labels,updatedAt` to `bd import -`.",
    "jira linear gitlab ado notion": "Turn its export into JSON Lines with `id` and `title`; then `bd import FILE`.",
    "edit": "Use `bd update ID --description TEXT`, or --body-file PATH.",
    "create-form": 'Use `bd create "TITLE"` with flags.',
    "claim": "Use `bd start ID`, or `bd update ID --claim`.",
    "orphans preflight validate": "`bd doctor` checks the tracker, and `bd verify ID` checks the code.",
    "duplicates": "Find them with `bd search`, and close one with `bd duplicate ID --of OTHER`.",
    "codex-hook cursor-hook": "Run `bd setup codex` or `bd setup cursor`, which replaces upstream's hook.",
    "serve": "`bd board` shows the work, and `bd mcp` serves agents.",
}
_INSTEAD_OF_SUBCOMMANDS = {
    "swarm": {"create list": "A swarm needs no bead: `bd ready --parent ID` offers an epic's work to any agent."},
    "formula": {"convert": "bd reads a formula in TOML or in JSON as it is."},
    "mol": {
        "show ready stale last-activity": "`bd mol current ID` shows the steps, and which are ready.",
        "burn squash": "Remove the beads with `bd delete ID --cascade`.",
        "bond": "Pour each with `bd mol pour NAME`, and join them with `bd dep add`.",
        "distill seed": "Write the formula by hand; `bd formula list` checks it.",
    },
}
_INSTEAD_OF_FLAGS = {
    "--server --global": "There is no server or global database; --db or BEADS_DIR names another tracker.",
    "--repo --rig": "Run the command there, with `bd -C DIR`.",
    "--mol": "Use --parent ID.",
    "--gated": "`bd blocked` shows what is waiting.",
    "--as-of": "`bd history ID` shows the earlier values.",
    "--watch": "Run the command under `watch`.",
    "--continue": "Use --claim-next.",
    "--from-template": "Use `bd plan FILE`.",
}


def _refusal(table: dict[str, str], word: str, shown: str) -> InvalidInput | None:
    hint = next((hint for names, hint in table.items() if word in names.split()), None)
    return InvalidInput(f"`{shown}` is not supported", code="unsupported", hint=hint) if hint else None


def unsupported_command(name: str) -> InvalidInput | None:
    return _refusal(_INSTEAD_OF_COMMANDS, name, f"bd {name}")


def unsupported_subcommand(parent: str, name: str) -> InvalidInput | None:
    return _refusal(_INSTEAD_OF_SUBCOMMANDS.get(parent.removeprefix("bd "), {}), name, f"{parent} {name}")


def unsupported_flag(flag: str) -> InvalidInput | None:
    return _refusal(_INSTEAD_OF_FLAGS, "--server" if flag.startswith("--server-") else flag, flag)
