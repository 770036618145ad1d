"""The docs cannot drift from the product."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from typing import get_args

import pytest

from bd.delivery.parcels import Outcome, Status
from bd.ledger.events import parse_event
from bd.tracker.config_file import parse_config
from tests.support import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", *sorted((PROJECT / "docs").glob("*.md"))]
UNIT_TEST = """import unittest

class Shop(unittest.TestCase):
    def test_names(self):
        self.assertEqual("till".title(), "Till")
"""
STAND_IN_FOR_CLAUDE = """#!/bin/sh
cp test_shop.py test_till.py
bd close "$BEADS_BEAD" --reason "The till has a test" >&2
echo '{"type": "result", "subtype": "success", "result": "Done", "total_cost_usd": 0.01}'
"""


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (PROJECT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def test_the_command_reference_is_what_the_code_generates():
    generator = runpy.run_path(str(PROJECT / "docs/make_reference.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["reference"](), "run `make docs`"


def test_the_readmes_commands_go_from_a_plan_to_main(world, monkeypatch):
    remote = world.repository("remote.git", "--bare")
    project = world.clone(remote, "project")
    project.write("Makefile", "test:\n\tpython -m unittest\n")
    project.write("test_shop.py", UNIT_TEST)
    project.write("tasks.md", "- [ ] Test the till\n")
    project.commit()
    project.git("push", "-q", "-u", "origin", "main")
    host = world.folder("bin").write("claude", STAND_IN_FOR_CLAUDE)
    host.chmod(0o755)
    monkeypatch.setenv("PATH", str(host.parent), prepend=os.pathsep)

    (session,) = (block for block in blocks("README.md", "sh") if block.startswith("bd init"))
    done = subprocess.run(["sh", "-e", "-c", session], cwd=project.path, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert remote.git("log", "-1", "--format=%s", "main", "--", "test_till.py") == "Test the till"
    assert (project.path / "test_till.py").exists()


def test_the_page_on_refusals_quotes_the_product_and_covers_every_landing():
    page = (PROJECT / "docs/troubleshooting.md").read_text(encoding="utf-8")
    source = "".join(path.read_text(encoding="utf-8") for path in (PROJECT / "bd").rglob("*.py"))
    rows = re.findall(r'^\| `(\w+)` \| (".*?") \|', page, re.MULTILINE)
    codes = {code for code, _ in rows}
    quotes = [quote for _, cell in rows for quote in re.findall(r'"(.*?)"', cell)]

    assert [code for code in codes if f'"{code}"' not in source] == []
    assert [quote for quote in quotes if quote not in source] == []
    assert {status for status in get_args(Status) if not Outcome("", "", status).is_good} <= codes


def test_the_steps_for_a_reopened_bead_get_it_landed(world):
    (clone,) = world.team(1)
    gates = "gates: {typecheck: none, lint: none, test: test -s index.txt}"
    clone.write(".beads/config.yaml", f"issue-prefix: web\nworktree.folder: ../web.worktrees\n{gates}\n")
    clone.commit()
    clone.git("push", "-q")
    bead = clone.create("Add search", "--id", "web-k3x9qa")
    clone.bd("start", bead, "--worktree")
    worktree = world.folder(f"web.worktrees/{bead}")
    worktree.write("index.txt", "mine\n")
    worktree.bd("close", bead, "--reason", "Search works")
    clone.write("index.txt", "theirs\n")
    clone.commit()
    clone.git("push", "-q")
    assert clone.fails("land", bead)["beads"][0]["status"] == "reopened"

    (steps,) = blocks("docs/troubleshooting.md", "sh")
    resolve = "|| { echo both > index.txt; git add index.txt; GIT_EDITOR=true git rebase --continue; }"
    steps = re.sub("# then resolve.*", resolve, steps)
    done = subprocess.run(["sh", "-e", "-c", steps], cwd=clone.path, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert world.remote.git("show", "main:index.txt") == "both"


def test_the_python_example_runs(repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    exec(blocks("docs/python.md", "python")[0], {})
    assert repo.json("count")["count"] == 2


def test_the_samples_in_contributing_are_all_that_their_features_need(repo, tmp_path):
    command, rule, host, reader = blocks("CONTRIBUTING.md", "python")
    source = tmp_path / "source"
    for folder in ("bd", "workflows", "skills"):
        shutil.copytree(PROJECT / folder, source / folder)

    def add_row(path, table, row):
        text = (source / path).read_text(encoding="utf-8")
        opening = re.search(rf"^{table}\b.*\n", text, re.MULTILINE).end()
        (source / path).write_text(text[:opening] + row + text[opening:], encoding="utf-8")

    def bd(*words):
        line = [sys.executable, "-m", "bd", "-C", repo.path, *words]
        done = subprocess.run(line, cwd=source, capture_output=True, text=True)
        return done.stdout + done.stderr

    (source / "bd/cli/commands/rename.py").write_text(command, encoding="utf-8")
    add_row("bd/workflow/evidence.py", "RULES", rule)
    add_row("bd/hosts/table.py", "HOSTS", host)
    (source / "bd/plans/formats/chores.py").write_text(reader, encoding="utf-8")
    add_row("bd/plans/formats/table.py", "OWN", "from bd.plans.formats import chores\n")
    add_row("bd/plans/formats/table.py", "FORMATS", 'Format("chores", "chores", chores.fits, chores.read),\n')
    repo.write(".beads/workflows/tune.md", "---\nsummary: A\nfirst_action: B\nevidence: [measurement]\n---\nC")
    bead = repo.create("Slow")

    assert '"title": "Quick"' in bd("rename", bead, "Quick", "--json")
    assert '"issue_type"' in bd("schema", "rename")
    bd("start", bead, "--mode", "tune")
    assert "--kind measurement" in bd("close", bead)
    bd("note", bead, "--kind", "measurement", "From 9 s to 2 s")
    assert "verified: measurement" in bd("close", bead)
    bd("setup", "acme")
    assert "bd host-hook acme" in (repo.path / ".acme/settings.json").read_text(encoding="utf-8")
    repo.write("c.json", '{"chores": [{"name": "Sweep", "done": false}, {"name": "Mop", "done": false}]}')
    bd("close", re.search(r"(\S+) P2 task  Sweep", bd("plan", "c.json"))[1])
    assert "1 task to do" in bd("plan", "c.json", "--write-back")
    assert '"Sweep", "done": true' in (repo.path / "c.json").read_text(encoding="utf-8")


def test_the_sample_event_and_config_are_valid():
    assert parse_event(blocks("docs/format.md", "json")[0].strip().encode()).ops[0]["do"] == "note"
    assert parse_config(blocks("docs/configuration.md", "yaml")[0], "docs")["gates"]["test"]["timeout"] == 900


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_every_page(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    sections = re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", prose)
    assert [(name, part) for name, part in sections if part not in anchors(page.parent / (name or page.name))] == []
    assert page == PAGES[0] or f"({page.relative_to(PROJECT).as_posix()})" in PAGES[0].read_text(encoding="utf-8")
