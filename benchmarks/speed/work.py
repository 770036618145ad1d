"""The trackers and the commands that are timed. `program` is the path of some revision's `bd`."""

import json
from pathlib import Path

from benchmarks.speed import generate, peers
from benchmarks.speed.timing import Job, run

REQUEST = "The export button does nothing after the last deploy"


def new_tracker(program: str, folder: Path, size: int) -> None:
    """Make a committed tracker whose beads nothing has read yet."""
    run(peers.new_repository(folder), program, "init", "--prefix", "b")
    for gate in ("typecheck", "lint", "test"):
        run(folder, program, "gates", "set", gate, f"echo {gate}")
    generate.write_log(folder / ".beads", size)
    run(folder, "git", "add", "-A")
    run(folder, "git", "commit", "-qm", "beads")


def everyday_jobs(program: str, folder: Path) -> dict[str, Job]:
    first, second = (bead["id"] for bead in json.loads(run(folder, program, "ready", "--json", "--limit", "2")))
    word = generate.vocabulary()[1000]  # in about one bead in seventy
    prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(folder), "prompt": REQUEST}).encode()
    reads = {
        "ready --json": ["ready", "--json"],
        "list": ["list"],
        "query": ["query", "status=open AND priority<2"],
        "search": ["search", word],
        "prime": ["prime"],
        "route": ["route", REQUEST],
        "ready -n 10 --json": ["ready", "-n", "10", "--json"],
        "show --json": ["show", first, "--json"],
        "route --strict": ["route", REQUEST, "--strict"],
    }
    return {
        **peers.beads_style_jobs(program, folder, first),
        **{name: Job(folder, lambda _, words=words: [program, *words]) for name, words in reads.items()},  # type: ignore[misc]
        "prompt hook": Job(folder, lambda _: [program, "host-hook", "claude", "prompt"], stdin=prompt),
        "claim": Job(
            folder,
            lambda _: [program, "update", second, "--claim"],
            prepare=lambda _: run(folder, program, "update", second, "-s", "open"),
        ),
    }


def loop_jobs(program: str, folder: Path) -> dict[str, Job]:
    """The rest of an agent's loop. It has a name of its own, so that what it holds changes no other job's work."""
    agent = [program, "--actor", "looper"]
    for bead_id in ("b-started", "b-noted", "b-closed"):
        run(folder, *agent, "create", REQUEST, "--id", bead_id)
    run(folder, *agent, "start", "b-noted")
    edit = {"cwd": str(folder), "tool_name": "Edit", "tool_input": {"file_path": "app.py"}}

    def begin_again(_: int) -> None:
        run(folder, *agent, "reopen", "b-closed")
        run(folder, *agent, "start", "b-closed", "--mode", "IMPLEMENT")

    return {
        "start": Job(
            folder,
            lambda _: [*agent, "start", "b-started"],
            prepare=lambda _: run(folder, *agent, "update", "b-started", "-s", "open"),
        ),
        "note": Job(folder, lambda n: [*agent, "note", "b-noted", f"Progress {n}"]),
        "close": Job(folder, lambda _: [*agent, "close", "b-closed", "--reason", "It exports"], prepare=begin_again),
        "edit hook": Job(folder, lambda _: [program, "host-hook", "claude", "edit"], stdin=json.dumps(edit).encode()),
    }
