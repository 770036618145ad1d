"""What `bd land` costs beyond its gates: `python -m benchmarks.landing`."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BD = (sys.executable, "-m", "bd")
GATES = ("typecheck", "lint", "test")


def run(folder: Path, *words: object) -> str:
    return subprocess.run([*map(str, words)], cwd=folder, check=True, capture_output=True, text=True).stdout


def timed(folder: Path, *words: object) -> tuple[float, str]:
    began = time.perf_counter()
    output = run(folder, *words)
    return time.perf_counter() - began, output


def make_project(root: Path, files: int, lines: int = 40) -> Path:
    """Its gates only count their runs, so that all the time of a landing is bd's own."""
    run(root, "git", "init", "--bare", "remote.git")
    run(root, "git", "clone", "remote.git", "project")
    project = root / "project"
    for number in range(files):
        path = project / f"src/package{number // 50}/module{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"value{line} = {number * line}\n" for line in range(lines)))
    run(project, *BD, "init", "--prefix", "b")
    gates = "".join(f"  {gate}: echo {gate} >> {root / 'runs'}\n" for gate in GATES)
    (project / ".beads/config.yaml").write_text(f"issue-prefix: b\nscratch_runs: false\ngates:\n{gates}")
    run(project, "git", "add", "-A")
    run(project, "git", "commit", "-m", "Start")
    run(project, "git", "push", "-u", "origin", "main")
    run(project, *BD, "sync")
    return project


def close_one(project: Path, number: int) -> None:
    bead = run(project, *BD, "q", f"Add part {number}").strip()
    tree = Path(json.loads(run(project, *BD, "start", bead, "--worktree", "--json"))["worktree"]["path"])
    (tree / f"src/part{number}.py").write_text(f"part = {number}\n")
    run(tree, "git", "add", "-A")
    run(tree, "git", "commit", "-m", f"Add part {number}")
    run(tree, *BD, "close", bead)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beads", type=int, default=10)
    parser.add_argument("--files", type=int, default=5000)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / ".gitconfig").write_text(
            "[user]\nname = bench\nemail = bench@example.com\n[init]\ndefaultBranch = main\n"
        )
        for name in [name for name in os.environ if name.startswith(("GIT_", "BD_", "BEADS_", "XDG_"))]:
            del os.environ[name]
        os.environ["HOME"] = folder
        project = make_project(root, asked.files)
        for number in range(asked.beads):
            close_one(project, number)
        (root / "runs").write_text("")
        seconds, output = timed(project, *BD, "land", "--json")
        checkout, _ = timed(project, "git", "worktree", "add", "--detach", root / "yardstick")
        landed = sum(bead["status"] == "landed" for bead in json.loads(output)["beads"])
        runs = (root / "runs").read_text().split()
    print(f"Landed {landed} of {asked.beads} beads in a project of {asked.files:,} files.")
    print(f"Runs of each gate: {max(map(runs.count, GATES))} (target: at most 2)")
    print(f"bd's own work: {seconds / asked.beads:.2f} s a bead (target: under 1)")
    print(f"That is {seconds / asked.beads / checkout:.1f} times one checkout, which took {checkout:.2f} s.")


if __name__ == "__main__":
    main()
