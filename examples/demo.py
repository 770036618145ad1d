"""Two agents in two clones do some work and land it, and then a plan runs unattended.

It uses the real `bd`, in a temporary folder, and needs only git and a Python in which bd is installed.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKS = """import glob
import runpy

from greeting import greet

assert greet('world') == 'Hello, world!', f"got {greet('world')!r}"
for module in glob.glob('[!c]*.py'):
    runpy.run_path(module)
"""
FAREWELL = "from greeting import {0}\n\n\ndef farewell(name):\n    return {0}(name).replace('Hello', 'Goodbye')\n"
CONFIG = f"""gates:
  typecheck: none
  lint: git diff --check HEAD
  test: {json.dumps(f'"{sys.executable}" -B check.py')}
"""
PLAN = """- key: greet
  title: Implement the greeting
  priority: 1
- title: Document the greeting
  deps: [greet]
"""
RUN_PLAN = """- {key: shout, title: Add shout, labels: [tonight], priority: 1}
- {key: whisper, title: Add whisper, labels: [tonight]}
- {title: Add toast, labels: [tonight], deps: [shout]}
- {title: Translate the greeting, labels: [tonight]}
"""


class Agent:
    def __init__(self, name: str, folder: Path, home: Path) -> None:
        self.name = name
        self.folder = folder
        inherited = {
            key: value for key, value in os.environ.items() if not key.startswith(("GIT_", "BD_", "BEADS_", "XDG_"))
        }
        self.env = inherited | {"HOME": str(home), "USERPROFILE": str(home), "BEADS_ACTOR": name}

    def git(self, *words: str) -> None:
        subprocess.run(["git", *words], cwd=self.folder, env=self.env, check=True, capture_output=True)

    def _run(self, *words: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "-m", "bd", *words]
        return subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, encoding="utf-8")

    def bd(self, *words: str, refused: bool = False) -> None:
        """Show a command and its output. The demo stops if it does not end as the story says."""
        done = self._run(*words)
        print(f"\n{self.name}$ bd {shlex.join(words)}")
        print("".join(f"  {line}\n" for line in (done.stdout + done.stderr).splitlines()), end="")
        if done.returncode != refused:
            sys.exit(f"Expected exit {int(refused)}, got {done.returncode}.")

    def ready(self, *filters: str) -> list[str]:
        return [bead["id"] for bead in json.loads(self._run("ready", *filters, "--json").stdout)]

    def start_in_worktree(self, title: str) -> tuple[str, "Agent"]:
        """A new bead, and this agent in its worktree."""
        bead = self._run("q", title).stdout.strip()
        folder = Path(json.loads(self._run("start", bead, "--worktree", "--json").stdout)["worktree"]["path"])
        print(f"\n{self.name}$ bd start {bead} --worktree    # {title}")
        return bead, Agent(self.name, folder, Path(self.env["HOME"]))

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text, encoding="utf-8")


def heading(text: str) -> None:
    print(f"\n=== {text} ===")


def make_clones(root: Path) -> tuple[Agent, Agent]:
    (root / ".gitconfig").write_text("[user]\nname = demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n")
    host, one, two = (
        Agent("host", root, root),
        Agent("agent-1", root / "one", root),
        Agent("agent-2", root / "two", root),
    )
    host.git("init", "--bare", "remote.git")
    host.git("clone", "remote.git", "one")
    one.bd("init", "--prefix", "demo")
    one.write(".beads/config.yaml", f"issue-prefix: demo\n{CONFIG}")
    one.write("check.py", CHECKS)
    one.write(".gitignore", "__pycache__/\n")
    one.git("add", "-A")
    one.git("commit", "-m", "Start")
    one.git("push", "-u", "origin", "main")
    one.bd("sync")
    host.git("clone", "remote.git", "two")
    return one, two


def land_two_changes(one: Agent, two: Agent) -> None:
    heading("Two changes that each pass, in worktrees of their own")
    rename, first = one.start_in_worktree("Rename greet to welcome")
    call, second = two.start_in_worktree("Add a farewell")
    for name in ("greeting.py", "check.py"):
        first.write(
            name,
            (first.folder / name).read_text().replace("greet(", "welcome(").replace("import greet", "import welcome"),
        )
    second.write("farewell.py", FAREWELL.format("greet"))
    first.bd("close", rename, "--reason", "greet() is now welcome()")
    second.bd("close", call, "--reason", "farewell() builds on the greeting")

    heading("Together they fail, so the second does not land")
    one.bd("land", rename)
    two.bd("land", call, refused=True)

    heading("Mend it on top of main, and land it")
    two.bd("start", call, "--worktree")
    second.git("pull", "--rebase", "origin", "main")
    second.write("farewell.py", FAREWELL.format("welcome"))
    second.bd("close", call, "--reason", "farewell() builds on the greeting")
    two.bd("land", call)
    two.git("pull", "--rebase")
    if subprocess.run([sys.executable, "-B", "check.py"], cwd=two.folder).returncode:
        sys.exit("main should be green.")
    print("\nmain has both changes, and is green.")


def run_unattended(one: Agent, root: Path) -> None:
    heading("Hand over a plan. The scripted agent lies about one bead, and has a question about another")
    (root / "tonight.yaml").write_text(RUN_PLAN)
    one.bd("plan", "../tonight.yaml")
    agent = f'"{sys.executable}" "{Path(__file__).resolve().with_name("scripted_agent.py")}"'
    one.env["BD_RUN_COMMAND"] = agent
    one.bd("run", "--label", "tonight", "-j", "2", refused=True)

    heading("Answer the question, and run again")
    (bead,) = one.ready("--label", "human")
    one.bd("human", "respond", bead, "-r", "Portuguese")
    one.bd("run", "--label", "tonight")
    one.git("pull", "--rebase")
    if not all((one.folder / f"{name}.py").exists() for name in ("shout", "whisper", "toast", "translated")):
        sys.exit("main should have all four parts.")


def main(root: Path) -> None:
    heading("One project, two clones")
    one, two = make_clones(root)

    heading("Route a request, and plan it")
    one.bd("route", "implement a greeting for new users")
    (root / "plan.yaml").write_text(PLAN)
    one.bd("plan", "../plan.yaml")
    one.bd("sync")
    two.bd("sync")
    two.bd("ready")
    (bead,) = two.ready()

    heading("Both want the same bead; the push decides")
    one.bd("update", bead, "--claim")
    two.bd("update", bead, "--claim", refused=True)

    heading("Both leave notes")
    one.bd("update", bead, "--notes", "It goes in greeting.py")
    two.bd("update", bead, "--notes", "Mind the exclamation mark")

    heading("A failing gate refuses the close")
    one.write("greeting.py", "def greet(name):\n    return f'Hello, {name}'\n")
    one.bd("verify", bead, refused=True)
    one.bd("close", bead, "--reason", "Done, I think", refused=True)

    heading("Fix it, close, and sync")
    one.write("greeting.py", "def greet(name):\n    return f'Hello, {name}!'\n")
    one.git("add", "-A")
    one.git("commit", "-m", "Greet new users")
    one.git("push")
    one.bd("close", bead, "--reason", "greet() returns the greeting")
    one.bd("sync")
    two.git("pull", "--rebase")
    two.bd("sync")
    two.bd("show", bead)
    two.bd("ready")
    if len(two.ready()) != 1 or bead in two.ready():
        sys.exit("The second clone should see the next bead as ready.")
    land_two_changes(one, two)
    run_unattended(one, root)
    print("\nThe demo ran to its end.")


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        main(Path(scratch))
