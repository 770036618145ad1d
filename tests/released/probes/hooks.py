"""What `bd setup` writes for each host, and the keys of what each installed hook answers."""

import json
import re

from tests.released.probes.values import Observations

_HOOK = re.compile(r"host-hook (\w+) (\w+)")


def probe(world):
    repo = world.project()
    repo.bd("start", repo.create("Held, with no note"))
    seen = Observations()
    for recipe in repo.json("setup", "--list"):
        for file in repo.json("setup", recipe["name"], "--print")["files"]:
            seen.note(f"bd setup {recipe['name']}", file["path"], set())
            if file["path"].endswith(".json"):
                _try_hooks(repo, json.loads(file["text"]).get("hooks", {}), seen)
    return seen.surface


def _try_hooks(repo, hooks, seen):
    for hosts_name, entries in hooks.items():
        for host, event in _HOOK.findall(json.dumps(entries)):
            result = repo.run("host-hook", host, event, stdin=json.dumps(_payload(repo, host)))
            if (result.code, result.err) == (0, ""):
                seen.note(f"bd host-hook {host}", event, {f"on {hosts_name}"})
                seen.see(f"bd host-hook {host}", event, result.json if result.out else None)


def _payload(repo, host):
    """One that gives every event something to say."""
    return {
        "session_id": host,
        "cwd": str(repo.path),
        "prompt": "The login page crashes with a TypeError when the password is empty, please fix it",
        "tool_name": "Write",
        "tool_input": {"file_path": ".beads/log/events.jsonl"},
    }
