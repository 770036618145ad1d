"""Shell scripts that play the agent."""

import json
import os
import time

import psutil

WORK = 'echo "def $BEADS_BEAD" > "src/$BEADS_BEAD.py"'
BREAK = 'echo "use nothing" > "src/$BEADS_BEAD.py"'
# Each attempt keeps a diary outside the tracker, and its briefing.
_PRELUDE = """D='{}'
echo "$BEADS_BEAD" >> "$D/diary"
cat > "$D/$BEADS_BEAD.$BEADS_ATTEMPT.prompt"
first() {{ [ "$(grep -cx "$BEADS_BEAD" "$D/diary")" = 1 ]; }}
await() {{ until [ -e "$D/$1" ]; do sleep 0.05; done; }}
"""


class Crew:
    def __init__(self, world, clone):
        self.world = world
        self.clone = clone
        self.desk = world.folder("desk").path
        self._scripts = 0

    def bead(self, name, *flags, parent=None):
        self.clone.create(f"Add {name}", "--id", f"t-{name}", *flags)
        if parent:
            self.clone.bd("update", f"t-{name}", "--parent", parent)

    def script(self, usual=WORK, **by_bead):
        """A command. `first` is true on a bead's first attempt, `await FILE` waits for one in the folder `$D`."""
        cases = "".join(f"t-{name})\n{text}\n;;\n" for name, text in by_bead.items())
        self._scripts += 1
        path = self.desk / f"agent{self._scripts}.sh"
        path.write_text(f'{_PRELUDE.format(self.desk)}case "$BEADS_BEAD" in\n{cases}*)\n{usual}\n;;\nesac\n')
        return f"sh {path}"

    def host(self, name, script):
        """Stands in for a host's program. Returns the environment that has it on the PATH."""
        path = self.world.folder("bin").write(name, f'#!/bin/sh\nD="{self.desk}"\necho "$@" >> "$D/words"\n{script}\n')
        path.chmod(0o755)
        return {"PATH": f"{path.parent}:{os.environ['PATH']}"}

    def run(self, usual=WORK, *flags, env=None, **by_bead):
        return self.run_with("--command", self.script(usual, **by_bead), *flags, env=env)

    def run_with(self, *words, env=None):
        result = self.clone.run("--json", "run", *words, env=env)
        report = Report(result.json, printed=result.err)
        assert result.code == (0 if report.get("ok") else 1), result.err
        return report

    def diary(self):
        path = self.desk / "diary"
        return path.read_text().split() if path.exists() else []

    def prompt(self, bead, attempt=1):
        return (self.desk / f"{bead}.{attempt}.prompt").read_text()

    def on_main(self):
        """The files under src, beside the one that was always there."""
        names = self.world.remote.git("ls-tree", "--name-only", "main:src").split()
        return [name.removesuffix(".py") for name in names if name != "base.py"]

    def pids(self, name):
        path = self.desk / name
        wait_until(lambda: path.exists() and path.read_text().endswith("\n"))
        return [psutil.Process(int(pid)) for pid in path.read_text().split()]


class Report(dict):
    def __init__(self, fields, printed=""):
        super().__init__(fields)
        self.printed = printed

    def ids(self, name):
        return sorted(entry["id"] for entry in self[name])

    def entry(self, name, bead):
        return next(entry for entry in self[name] if entry["id"] == bead)

    def why(self, bead):
        return self.entry("set_aside", bead)["reason"]


def says(**event):
    """The shell line that prints a host's event."""
    return f"cat <<'END'\n{json.dumps(event)}\nEND"


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_alive(process):
    try:
        return psutil.Process(getattr(process, "pid", process)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
