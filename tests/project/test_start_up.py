"""Start-up is most of a command's cost, so what the everyday commands import is pinned."""

import json
import subprocess
import sys

import pytest

from bd.cli import clicking, outputs
from bd.errors import InvalidInput

COMMANDS = dict(outputs.commands())
PROBE = """
import click, json, os, sqlite3, sys
base = set(sys.modules)
from bd.cli.main import main
code = main(sys.argv[1:], os.environ)
print(json.dumps([code, sorted({name.partition(".")[0] for name in set(sys.modules) - base})]), file=sys.stderr)
"""
# Small modules, most of them built in.
ALLOWED = {
    "bd",
    "gc",
    "encodings",
    "_blake2",
    "unicodedata",
    "mmap",
    "zlib",
    "struct",
    "_struct",
    "array",
    "bisect",
    "_bisect",
}


@pytest.mark.parametrize(
    "words",
    [
        ["ready"],
        ["ready", "--json"],
        ["show", "t-one"],
        ["list"],
        ["query", "status=open AND priority<3"],
        ["search", "first"],
        ["prime"],
        ["route", "implement a search box"],
        ["host-hook", "claude", "prompt"],
        ["create", "Another"],
        ["update", "t-one", "--notes", "Progress"],
        ["update", "t-one", "--claim"],
    ],
    ids=" ".join,
)
def test_an_everyday_command_loads_little_beyond_click_json_and_sqlite(repo, words):
    repo.create("The first", "--id", "t-one")
    prompt = json.dumps({"cwd": str(repo.path), "prompt": "implement a search box"})
    for _ in range(2):  # the first run may fill caches
        repo.bd("update", "t-one", "--status", "open")
        done = subprocess.run(
            [sys.executable, "-c", PROBE, *words], cwd=repo.path, input=prompt, capture_output=True, text=True
        )
    code, loaded = json.loads(done.stderr.splitlines()[-1])
    assert code == 0
    assert set(loaded) <= ALLOWED


@pytest.mark.parametrize(
    ("line", "is_direct"),
    [
        *((line, True) for line in ("ready", "list", "prime", "show t-one", "query status=open", "search first")),
        *((line, True) for line in ("ready --json", "--json list --brief", "show t-one t-missing --json", "query (")),
        *((line, True) for line in ("route implement a search box", "route hmm --format json", "search -1")),
        *((line, True) for line in ("prime --actor ana -C .beads", "list -C nowhere", "show t-one --json=false")),
        *((line, True) for line in ("ready -n 1", "create Two -p 1 -l a,b", "update t-one --notes x", "start t-one")),
        *((f"host-hook claude prompt {flags}", True) for flags in ("", "--stealth --plugin")),
        *((line, False) for line in ("ready extra", "ready -n x", "-h list", "list --help", "list --no-such-flag")),
    ],
)
def test_only_help_and_wrong_lines_load_click(repo, line, is_direct):
    repo.create("The first", "--id", "t-one")
    prompt = json.dumps({"cwd": str(repo.path), "prompt": "implement a search box"})
    probe = """import os, sys
from bd.cli.main import main
print(main(sys.argv[1:], os.environ), "click" in sys.modules, end="")"""
    done = subprocess.run(
        [sys.executable, "-c", probe, *line.split()], cwd=repo.path, input=prompt, capture_output=True, text=True
    )
    assert done.stdout.endswith(f" {not is_direct}")


@pytest.mark.parametrize(
    "line",
    [
        *("ready", "ready --json", "show t-one", "list", "query status=open", "search first", "prime"),
        *("route implement a search box", "host-hook claude prompt", "host-hook claude edit"),
    ],
)
def test_an_everyday_read_compiles_no_annotation(repo, line):
    """A NamedTuple or TypedDict compiles each annotation that is text, and the first compilation costs 4% of a read."""
    repo.create("The first", "--id", "t-one")
    event = {"cwd": str(repo.path), "prompt": "implement a search box", "tool_input": {"file_path": "a.py"}}
    probe = """import os, sys, typing
made, make = [], typing.ForwardRef.__init__
typing.ForwardRef.__init__ = lambda self, text, *more, **named: made.append(text) or make(self, text, *more, **named)
from bd.cli.main import main
print(main(sys.argv[1:], os.environ), made, end="", file=sys.stderr)"""
    for _ in range(2):  # the first run may fill caches
        done = subprocess.run(
            [sys.executable, "-c", probe, *line.split()],
            cwd=repo.path,
            input=json.dumps(event | {"tool_name": "Edit"}),
            capture_output=True,
            text=True,
        )
    assert done.stderr == "0 []"


def lines_for(command):
    """The arguments alone, and then each flag once and twice, with values that fit and values that do not."""
    words = ["w"] * sum(1 for one in command.parameters if not one.flags)
    needed = [(one.flags[0], "1") for one in command.parameters if one.flags and one.required]
    yield from ((needed, given) for given in (words, [], [*words, "extra"]))
    for flag, one in command.options().items():
        for value in [None] if one.is_switch else ["1", "-1", "x", "", "a,b", *map(str.upper, one.choices)]:
            yield [*needed, (flag, value)], words
            yield [*needed, (flag, value), (flag, None if one.is_switch else "2")], words


@pytest.mark.parametrize(("name", "command"), COMMANDS.items(), ids=COMMANDS)
def test_the_quick_reader_and_click_agree_on_every_flag(name, command):
    def keywords(given):
        try:
            return {one.name: one.value(values) for one, values in given.items() if one.name}
        except InvalidInput as error:
            return error.message

    for options, words in lines_for(command):
        try:
            by_click = keywords(clicking.read(name, command, options, words))
        except InvalidInput:
            by_click = None
        if (quickly := command.read(options, words)) is not None:
            assert keywords(quickly) == by_click, (options, words)
        elif len(dict(options)) == len(options):  # click alone forgives a bad value that a later one replaces
            assert by_click is None, (options, words)
