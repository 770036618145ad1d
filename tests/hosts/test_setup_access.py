"""What `bd setup` lets a host run, the MCP server that it adds, and what it says of the host's trust."""

import json
import os
import shutil
import tomllib

import pytest

from bd.cli import table
from bd.hosts.setup.permissions import COMMANDS
from bd.hosts.table import HOSTS
from tests.hosts.test_setup import SETTINGS, load, there_and_back, tree

LOCAL = ".claude/settings.local.json"
CODEX = ".codex/config.toml"
WITH_MCP = [name for name, host in HOSTS.items() if host.mcp]


def test_the_loop_needs_no_asking_but_what_takes_a_command_or_lands_code_does(project):
    project.write(SETTINGS, '{"permissions": {"allow": ["Bash(ls *)"], "deny": ["Bash(bd sync *)"]}}')
    there_and_back(project, "claude", "--mcp")
    for host in ("claude", "gemini"):
        project.bd("setup", host, "--mcp")
    permissions = load(project, SETTINGS)["permissions"]
    assert {"Bash(ls *)", "Bash(bd close *)", "mcp__bd__close"} < set(permissions["allow"])
    assert permissions["deny"] == ["Bash(bd sync *)"]
    allowed = load(project, ".gemini/settings.json")["tools"]["allowed"]
    assert {"run_shell_command(bd close)", "mcp_bd_close"} < set(allowed)
    assert not [rule for rule in (*allowed, *permissions["allow"]) if "land" in rule]
    assert all(map(table.load, COMMANDS)) and not {"run", "config", "gates", "setup", "land"} & set(COMMANDS)


@pytest.mark.parametrize("name", WITH_MCP)
def test_the_mcp_server_is_added_on_request_stays_and_goes_with_the_rest(project, sealed, name):
    before = tree(project.path)
    project.bd("setup", name)
    assert project.fails("setup", name, "--check", "--mcp")["hint"] == f"Run `bd setup {name} --mcp`."
    project.bd("setup", name, "--mcp")
    assert "already set up" in project.bd("setup", name)
    file, key = HOSTS[name].mcp[:2]
    server = (tomllib if name == "codex" else json).loads((project.path / file).read_text())[key]["bd"]
    assert (server["command"] if name == "opencode" else [server["command"], *server["args"]]) == ["bd", "mcp"]
    assert name != "codex" or {"BD_ACTOR", "BEADS_ACTOR"} < set(server["env_vars"])
    project.bd("setup", name, "--remove")
    assert tree(project.path) == before
    files = there_and_back(project, name, "--global", "--mcp", root=sealed)
    assert name == "claude" or any(b'"mcp"]' in data for data in files.values() if data)


def test_mcp_is_refused_where_it_has_no_meaning_and_a_users_own_entry_stays(project):
    for words in (["aider"], ["-o", "x.md"]):
        assert "--mcp" in str(project.fails("setup", *words, "--mcp"))
    assert "claude mcp add" in project.bd("setup", "claude", "--global", "--mcp")
    project.write(".mcp.json", own := '{"mcpServers": {"bd": {"command": "uvx", "args": ["bd", "mcp"]}}}')
    project.bd("setup", "claude", "--mcp")
    assert (project.path / ".mcp.json").read_text() == own
    project.write("opencode.jsonc", '// mine\n{"model": "x"}\n')
    assert b'"mcp"' in there_and_back(project, "opencode", "--mcp")["opencode.jsonc"]


@pytest.mark.parametrize(
    "data",
    [b"", b'model = "x"', b'\xef\xbb\xbfmodel = "x"\r\n\r\n', b'[mcp_servers.bd2]\ncommand = "x"\n# the end\n'],
)
def test_codexs_table_comes_and_goes_and_spares_what_was_written_after_it(project, data):
    project.write(CODEX, data)
    written = there_and_back(project, "codex", "--mcp")[os.path.normpath(CODEX)]
    assert written.startswith(data)
    later = '\n# trusted\n[projects."/x"]\ntrust_level = "trusted"\n'
    project.write(CODEX, written + b'\n[mcp_servers.bd.env]\nA = "b"\n' + later.encode())
    project.bd("setup", "codex", "--remove")
    left = (project.path / CODEX).read_text("utf-8-sig")
    assert left.endswith(later) and tomllib.loads(left) == tomllib.loads(data.decode("utf-8-sig") + "\n" + later)


@pytest.mark.parametrize(("text", "cause"), [("a = ", "not valid TOML"), ("mcp_servers = {}", "inline table")])
def test_toml_that_cannot_take_the_table_is_named_and_nothing_changes(project, text, cause):
    project.write(CODEX, text)
    before = tree(project.path)
    assert cause in project.fails("setup", "codex", "--mcp")["error"]
    assert tree(project.path) == before


def test_claude_gets_an_ignored_copy_for_subfolders_which_a_fresh_clone_is_told_of(repo, world):
    repo.write(LOCAL, '{"model": "x"}')
    repo.bd("setup", "claude", "--stealth")
    assert load(repo, LOCAL) == {"model": "x"} | load(repo, SETTINGS)
    repo.commit()
    clone = world.clone(repo, "clone")
    assert not (clone.path / LOCAL).exists()
    assert "started in a subfolder" in clone.bd("setup", "claude", "--check")
    clone.bd("setup", "claude")
    assert load(clone, LOCAL) == load(clone, SETTINGS) and clone.git("status", "--porcelain") == ""
    assert "subfolder" not in clone.bd("setup", "claude", "--check")
    repo.bd("setup", "claude", "--remove")
    assert (repo.path / LOCAL).read_text() == '{"model": "x"}'


def test_gemini_users_hear_of_subfolders_and_of_their_own_list(project, world):
    assert "`bd setup gemini --global` covers that" in project.bd("setup", "gemini")
    world.folder(os.environ["HOME"]).write(".gemini/settings.json", '{"tools": {"allowed": ["web_fetch"]}}')
    project.bd("setup", "gemini", "--global")
    said = project.bd("setup", "gemini", "--check")
    assert "subfolder" not in said and "your own list, which also has web_fetch." in said


def hooks_off(folder, host, **how):
    found = folder.json("setup", host, "--check", **how)["hooks_off"]
    assert all(f"The hooks are off: {why}" in folder.bd("setup", host, "--check", **how) for why in found)
    return " ".join(found)


def test_the_check_says_why_claude_would_skip_the_hooks(repo, world, sealed):
    repo.bd("setup", "claude")
    repo.commit()
    home, side = world.folder(sealed), repo.worktree("side")
    for unusable in ("{", "[]", '{"projects": 1}'):
        home.write(".claude.json", unusable)
        assert "does not trust this folder" in hooks_off(repo, "claude")
    home.write(".claude.json", json.dumps({"projects": {str(repo.path): {"hasTrustDialogAccepted": True}}}))
    assert hooks_off(repo, "claude") == hooks_off(side, "claude") == ""
    git_alone = world.folder("programs").path
    (git_alone / "git").symlink_to(shutil.which("git"))
    assert "not on PATH" in hooks_off(repo, "claude", env={"PATH": str(git_alone)})
    home.write(SETTINGS, '{"disableAllHooks": true}')
    assert "disableAllHooks" in hooks_off(repo, "claude")


def test_the_check_says_which_hooks_codex_has_yet_to_approve(repo, world, sealed):
    repo.bd("setup", "codex")
    assert "does not trust this project" in hooks_off(repo, "codex")
    # The digest is the one that Codex 0.177 lists for this hook.
    digest = "sha256:3004d64f6a7d95ec571349efa8a57bc4e77bd9f251e0d2c4f50794e1f4569d25"
    approval = f'[hooks.state."{repo.path}/.codex/hooks.json:pre_tool_use:0:0"]\ntrusted_hash = "{digest}"\n'
    world.folder(sealed).write(CODEX, f'[projects."{repo.path}"]\ntrust_level = "trusted"\n{approval}')
    said = hooks_off(repo, "codex")
    assert "does not trust" not in said and "SessionStart" in said and "PreToolUse" not in said
    repo.write(".codex/hooks.json", (repo.path / ".codex/hooks.json").read_text().replace(": 15", ": 20"))
    assert "PreToolUse" in hooks_off(repo, "codex")


def test_the_check_follows_geminis_nearest_rule_of_trust(repo, world, sealed):
    def is_trusted(rules):
        world.folder(sealed).write(".gemini/trustedFolders.json", f"// mine\n{json.dumps(rules)}")
        return not hooks_off(repo, "gemini")

    repo.bd("setup", "gemini")
    here, above = str(repo.path), str(repo.path.parent)
    assert is_trusted({above: "TRUST_FOLDER"}) and is_trusted({f"{above}/other": "TRUST_PARENT"})
    assert not is_trusted({above: "TRUST_FOLDER", here: "DO_NOT_TRUST"}) and not is_trusted(
        {f"{here}2": "TRUST_FOLDER"}
    )
    assert hooks_off(repo, "gemini", env={"GEMINI_CLI_TRUST_WORKSPACE": "true"}) == ""
