"""The tutorial's commands run as written, and print what it shows."""

import re
import subprocess

from tests.support import PROJECT

STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", re.DOTALL | re.MULTILINE)
END_OF_STEP = "=== end of step ==="


def as_script(commands):
    """A line that is marked as refused must exit with 1, and every other must succeed."""
    return re.sub(r"^(.*?) +# (refused|exits 1).*$", r'code=0; \1 || code=$?; test "$code" = 1', commands, flags=re.M)


def as_pattern(shown):
    """Any id may stand for the one that is shown. `...` is any lines on a line of its own, and else any text."""
    lines = [
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + r"\n"
        for line in same_ids(shown).splitlines()
    ]
    return "".join(lines)


def same_ids(text):
    return re.sub(r"\bshop-[0-9a-z]{6}\b", "ID", text)


def test_the_tutorial_runs_and_prints_what_it_shows(world, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # the shop's tests need none, and they are slow to load
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")  # so that output and errors mix as on a terminal
    steps = STEP.findall((PROJECT / "docs/tutorial.md").read_text(encoding="utf-8"))
    script = "exec 2>&1\n" + "".join(f"{as_script(commands)}echo '{END_OF_STEP}'\n" for commands, _ in steps)

    done = subprocess.run(
        ["sh", "-e", "-c", script], cwd=world.root, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )

    assert done.returncode == 0, done.stdout
    for (commands, shown), printed in zip(steps, done.stdout.split(f"{END_OF_STEP}\n")[:-1], strict=True):
        assert re.fullmatch(as_pattern(shown), same_ids(printed)), f"{commands}\nprinted:\n{printed}"
    on_main = world.folder("remote.git").git("ls-tree", "--name-only", "main").split()
    assert {"discount.py", "shipping.py", "wrap.py"} <= set(on_main)
