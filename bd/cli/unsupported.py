"""What upstream beads has and bd does not, each with what to use instead."""

from __future__ import annotations

from bd.errors import InvalidInput

_CLEANING = "Closed beads do not slow bd. Find them with `bd list --closed-before WHEN`; `bd delete` hides a bead."
_INSTEAD_OF_COMMANDS = {
    "sql": 'Use `bd query "EXPRESSION"`, or pipe `bd export` to jq.',
    "vc branch": "Beads are files in git: use git, and `bd sync` to share them.",
    "diff": "`bd history ID` shows what changed on a bead.",
    "backup": "`bd sync` keeps a copy on the remote, and `bd export --all -o FILE` makes one in a file.",
    "federation repo ship": "Each repository has its own tracker. Depend on external:PROJECT:NAME, or use `bd -C DIR`.",
    "cook template": "Write the steps in a file, and create them with `bd plan FILE` or `bd mol pour NAME`.",
    "mail": "Use `bd agent send` and `bd agent inbox`.",
    "compact gc flatten": "History is kept whole, and its size does not slow commands. `bd delete` hides a bead.",
    "github": "Pipe `gh issue list -s all -L 5000 --json number,title,body,state,labels,updatedAt` to `bd import -`.",
    "jira linear gitlab ado notion": "Turn its export into JSON Lines with `id` and `title`; then `bd import FILE`.",
    "edit": "Use `bd update ID --description TEXT`, or --body-file PATH.",
    "create-form": 'Use `bd create "TITLE"` with flags.',
    "claim": "Use `bd start ID`, or `bd update ID --claim`.",
    "preflight validate repair": "`bd doctor` checks the tracker, and `bd verify ID` checks the code.",
    "find-duplicates find-dups": "`bd duplicates` lists exact copies, and `bd search WORDS` finds similar beads.",
    "purge prune cleanup": _CLEANING,
    "rename rename-prefix": "An id never changes. `bd config set issue-prefix NEW` gives new beads another prefix.",
    "move refile": "Create the bead there with `bd -C DIR create`, and close this one with `bd close ID --wontfix`.",
    "todo": 'Use `bd q "TITLE"`, `bd list --type task` and `bd close ID`.',
    "batch": "Run the commands one by one. `bd plan FILE` and `bd dep add --file` make many changes at once.",
    "promote": "Use `bd update ID --persistent`.",
    "relate unrelate": "Use `bd dep relate` or `bd dep unrelate`.",
    "activity": "`bd history ID` shows a bead's changes, and `bd list --sort updated` the latest beads to change.",
    "resolve-conflicts": "`bd sync --flush-only` settles a conflict in issues.jsonl, with both sides' edits.",
    "rules": "bd does not read a host's rule files. `bd remember` keeps a lesson for every agent.",
    "upgrade": "Upgrade bd as you installed it; `bd version` says which this is. No data needs migrating.",
    "init-safety reset": "`bd init` never discards anything. To start afresh, remove .beads and .git/beads.",
    "backend": "There is one backend, the log in git. `bd context` says where it is.",
    "agents": "`bd setup` writes an agent host's instructions.",
    "changelog": "`bd list --status closed --closed-after WHEN` shows what has been done.",
    "completions": "Use `bd completion SHELL`.",
    "thanks": "`bd --help` lists the commands.",
    "codex-hook cursor-hook": "Run `bd setup codex` or `bd setup cursor`, which replaces upstream's hook.",
    "serve": "`bd board` shows the work, and `bd mcp` serves agents.",
}
_INSTEAD_OF_SUBCOMMANDS = {
    "admin": {"cleanup compact": _CLEANING, "reset": "To start afresh, remove .beads and .git/beads."},
    "agent": {"backfill-labels": "An agent's record needs no labels; `bd agent list` shows them all."},
    "audit": {"record label": "Every change is on record in `bd history ID`. Add your own with `bd note ID TEXT`."},
    "config": {
        "show": "Use `bd config list`.",
        "delete": "Use `bd config unset KEY`.",
        "edit path": "The file is config.yaml, in the folder that `bd where` prints.",
        "set-many": "Run `bd config set` for each.",
        "validate drift apply": "The config takes effect as it is written, and `bd doctor` checks it.",
    },
    "gate": {"discover": "Give the workflow's name as --await-id, and `bd gate check` looks at its latest run."},
    "label": {
        "propagate": "A new child inherits its parent's labels. For the others, `bd label add ID... LABEL`.",
        "rename": "Use `bd update ID... --remove-label OLD --add-label NEW` on what `bd list --label OLD` shows.",
    },
    "migrate": {"hooks issues sync schema dolt tombstones hash-ids": "No data needs migrating; `bd doctor` checks it."},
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
    "--refs": "`bd dep list ID --direction up` shows the beads that refer to it.",
    "--thread": "`bd agent inbox --bead ID` shows the messages about a bead.",
    "--await-id": "Resolve the gate, and make another with `bd gate create`.",
    "--no-history --history": "Every change is kept, at no cost in speed. --ephemeral keeps a bead out of exports.",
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
