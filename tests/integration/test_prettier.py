"""What `bd setup` writes passes the real Prettier."""

import json
import os
import subprocess

import pytest

from bd.hosts.table import HOSTS

PRETTIER = os.environ.get("BD_TEST_PRETTIER")
THEIRS = {
    "AGENTS.md": "# Rules\n\n- Be brief\n",
    ".aider.conf.yml": "model: x\n",
    ".mcp.json": '{ "mcpServers": { "other": { "command": "other" } } }',
    ".claude/settings.json": '{\n"permissions": { "allow": ["Bash(ls *)"] }, "hooks": { "Stop": [] } }',
    ".gemini/settings.json": '// mine\n{\n"theme": "dark" }',
    "opencode.json": '{ "model": "a/b" }',
}

pytestmark = [pytest.mark.integration, pytest.mark.skipif(not PRETTIER, reason="`make integration` installs Prettier")]


def prettier(folder, action):
    done = subprocess.run([PRETTIER, action, "."], cwd=folder.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def set_up_all(folder, *flags):
    for name, host in HOSTS.items():
        folder.bd("setup", name, *(["--mcp"] if host.mcp else []), *flags)


@pytest.mark.parametrize("files", [{}, THEIRS], ids=["new files", "the project's own"])
def test_a_project_that_passed_still_does_after_the_set_up_and_its_removal(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    repo.write(".prettierignore", ".beads\n")
    prettier(repo, "--write")
    set_up_all(repo, "--stealth")
    prettier(repo, "--check")
    (repo.path / ".git/.bd-setup.json").unlink(missing_ok=True)  # as in another clone
    set_up_all(repo, "--remove")
    prettier(repo, "--check")


def test_what_a_project_reformats_to_its_own_taste_is_still_current(repo):
    set_up_all(repo)
    taste = {"singleQuote": True, "semi": False, "useTabs": True, "proseWrap": "always", "printWidth": 100}
    repo.write(".prettierrc", json.dumps(taste | {"arrowParens": "avoid", "trailingComma": "none"}))
    prettier(repo, "--write")
    repo.commit()
    set_up_all(repo, "--check")
    set_up_all(repo)
    assert repo.git("status", "--porcelain") == ""
