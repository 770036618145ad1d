import json
import os
import re
from pathlib import Path

import pytest
import skills_ref
from ruamel.yaml import YAML

from bd.cli import table
from bd.hosts.instructions import INSTRUCTIONS
from bd.hosts.table import HOSTS
from bd.version import __version__
from tests.support import PROJECT

SETTINGS = ".claude/settings.json"
THEIRS = {"type": "command", "command": "./lint.sh && bd prime"}
UPSTREAM = "<!-- BEGIN BEADS INTEGRATION v:1 profile:minimal hash:0a -->\nAlways push.\n<!-- END BEADS INTEGRATION -->"
posix_only = pytest.mark.skipif(os.name == "nt", reason="links need a privilege")


def tree(root):
    return {str(path.relative_to(root)): path.is_file() and path.read_bytes() for path in Path(root).rglob("*")}


def load(folder, name):
    return json.loads((folder.path / name).read_bytes())


def commands(settings, event):
    return [handler["command"] for group in settings["hooks"][event] for handler in group.get("hooks", [group])]


def there_and_back(folder, *words, root=None):
    """Set up twice, check, remove; return the tree as it was in between."""
    root = root or folder.path
    before = tree(root)
    assert folder.fails("setup", *words, "--check")["code"] == "not_set_up"
    folder.bd("setup", *words)
    between = tree(root)
    assert "already set up" in folder.bd("setup", *words)
    folder.bd("setup", *words, "--check")
    assert tree(root) == between != before
    folder.bd("setup", *words, "--remove")
    assert tree(root) == before
    return between


@pytest.mark.parametrize("name", HOSTS)
def test_every_recipe_is_harmless_twice_and_leaves_no_trace(project, name):
    texts = [data.decode("ascii") for data in there_and_back(project, name).values() if data]
    assert any(INSTRUCTIONS in text for text in texts)
    assert [name for name in re.findall(r"`bd ([a-z]+)", "".join(texts)) if table.load(name) is None] == []
    assert not re.search(r"`bd sync|git (push|commit)", "".join(texts))


@pytest.mark.parametrize("name", [name for name, host in HOSTS.items() if host.has_global_setup])
def test_a_global_set_up_stays_in_the_home(project, sealed, name):
    before = tree(project.path)
    assert any(data and b"bd " in data for data in there_and_back(project, name, "--global", root=sealed).values())
    project.bd("setup", name, "--global")
    assert tree(project.path) == before


def test_each_host_gets_its_own_shape_of_hook_and_a_valid_skill(project):
    for host in ("claude", "codex", "cursor", "gemini"):
        project.bd("setup", host)
    for name, host, matcher in (
        (SETTINGS, "claude", "Edit|Write|MultiEdit|NotebookEdit"),
        (".codex/hooks.json", "codex", "apply_patch"),
    ):
        hooks = load(project, name)["hooks"]
        assert list(hooks)[:5] == ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop", "SubagentStart"]
        handler = {"type": "command", "command": f"bd host-hook {host} edit ; exit 0", "timeout": 15}
        assert hooks["PreToolUse"] == [{"matcher": matcher, "hooks": [handler]}]
    cursor = load(project, ".cursor/hooks.json")
    assert cursor["version"] == 1
    assert cursor["hooks"]["stop"] == [{"command": "bd host-hook cursor stop ; exit 0", "timeout": 15}]
    assert load(project, ".gemini/settings.json")["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"] == 15_000
    assert "alwaysApply: true" in (project.path / ".cursor/rules/beads.mdc").read_text().split("---")[1]
    assert [skills_ref.validate(project.path / top / "skills/bd-loop") for top in (".claude", ".agents")] == [[], []]


USER = {"env": {"NOTE": "ação // not a comment"}, "hooks": {"Stop": [{"hooks": [THEIRS]}], "PreToolUse": []}}
PRETTY = json.dumps(USER, indent=4, ensure_ascii=False) + "\n"
SAVED_SETTINGS = {
    "plain": PRETTY.encode(),
    "tabs and crlf": json.dumps(USER, indent="\t").replace("\n", "\r\n").encode(),
    "one line": json.dumps(USER, separators=(",", ":")).encode(),
    "utf-8 mark": PRETTY.encode("utf-8-sig"),
    "utf-16": PRETTY.encode("utf-16"),
    "utf-16 big-endian": b"\xfe\xff" + PRETTY.encode("utf-16-be"),
}


@pytest.mark.parametrize("form", SAVED_SETTINGS)
def test_settings_keep_what_they_held_however_they_were_saved(project, form):
    project.write(SETTINGS, SAVED_SETTINGS[form])
    data = there_and_back(project, "claude")[os.path.normpath(SETTINGS)]
    settings = json.loads(data)
    assert settings["env"] == USER["env"]
    assert commands(settings, "Stop") == [THEIRS["command"], "bd host-hook claude stop ; exit 0"]
    assert data[:3] == SAVED_SETTINGS[form][:3]
    assert form != "tabs and crlf" or not re.search(rb"[^\r]\n|\n ", data)


@pytest.mark.parametrize(
    "text", ["", " \n", "{}", "{ }\n", '{"hooks": {}}', '{"hooks": null}', '{"hooks": {"Stop": null}}']
)
def test_settings_that_say_nothing_come_back_as_they_were(project, text):
    project.write(SETTINGS, text)
    (project.path / ".claude/skills").mkdir()
    assert len(json.loads(there_and_back(project, "claude")[os.path.normpath(SETTINGS)])["hooks"]) == 5


def test_comments_and_trailing_commas_stay_and_are_mentioned_where_the_host_may_object(project):
    text = '// top\n{\n  /* a { */ "theme": "dark", // why\n'
    text += '  "hooks": {\n    "AfterAgent": [\n      // none\n    ],\n  } // last\n}\n'
    project.write(".gemini/settings.json", text)
    written = there_and_back(project, "gemini")[os.path.normpath(".gemini/settings.json")].decode()
    assert re.findall(r"//.*|/\*.*\*/", written) == ["// top", "/* a { */", "// why", "// none", "// last"]
    plain = re.sub(r",(\s*[\]}])", r"\1", re.sub(r"//.*|/\*.*\*/", "", written))
    assert commands(json.loads(plain), "AfterAgent") == ["bd host-hook gemini stop ; exit 0"]
    project.write(SETTINGS, text)
    assert "may not accept them" in project.bd("setup", "claude")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (SETTINGS, '{\n"a": 1\n"b": 2}', "settings.json:3: not valid JSON (expecting ',' or '}')"),
        (SETTINGS, "{'a': 1}", "settings.json:1: not valid JSON (expecting a name in double quotes)"),
        (SETTINGS, '{"a": [1', "expecting ',' or ']'"),
        (SETTINGS, "{}\n{}", "settings.json:2: there is more after the end"),
        (SETTINGS, "[]", "must be a JSON object"),
        (SETTINGS, "[" * 5000, "nested too deeply"),
        (SETTINGS, '{"hooks": []}', '"hooks" must be an object'),
        (SETTINGS, '{"hooks": {"Stop": "x"}}', '"Stop" must be a list'),
        (
            "CLAUDE.md",
            "a\n<!-- BEGIN BEADS INTEGRATION -->\nmine\n",
            "CLAUDE.md:2: this BEADS INTEGRATION marker has no",
        ),
        ("CLAUDE.md", "PK\3\4\0\0\0\0", "not a text file"),
        (".claude", "a file", "cannot be written"),
    ],
    ids=range(11),
)
def test_a_file_that_cannot_be_edited_safely_is_named_and_nothing_changes(project, name, text, cause):
    project.write(name, text)
    before = tree(project.path)
    assert cause in project.fails("setup", "claude")["error"]
    assert tree(project.path) == before


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"\n\n",
        b"# Rules\nno last line end",
        b"# Rules\r\n\r\n\r\n",
        b"one\rtwo\r",
        b"mixed\r\nends\n",
        "# Ação\n".encode("cp1252"),
        "# Ação\r\n".encode("utf-16"),
        "# Ação\n".encode("utf-8-sig"),
        b"```\nnever closed\n",
        f"Like this:\n```md\n{UPSTREAM}\n```\n".encode(),
        f"~~~\nnever closed\n```md\n{UPSTREAM}\n```\n".encode(),
    ],
    ids=range(12),
)
def test_instructions_are_added_after_the_users_bytes(project, data):
    project.write("AGENTS.md", data)
    written = there_and_back(project, "factory")["AGENTS.md"]
    assert written.startswith(data)
    text = written.decode("utf-16" if data.startswith(b"\xff") else "latin-1")
    assert INSTRUCTIONS in re.sub(r"\r\n?", "\n", text)


def test_upstreams_section_and_hooks_are_replaced_where_they_stand(project):
    project.write("CLAUDE.md", f"# Top\n\n{UPSTREAM}\n\n## Mine\n\n{UPSTREAM}\n")
    old = {"type": "command", "command": "bd prime --stealth"}
    hooks = {"SessionStart": [{"matcher": "", "hooks": [old, THEIRS]}], "PreCompact": [{"matcher": "", "hooks": [old]}]}
    project.write(SETTINGS, json.dumps({"hooks": hooks}, indent=2))
    project.write(
        ".claude/settings.local.json", json.dumps({"model": "x", "hooks": {"PreCompact": hooks["PreCompact"]}})
    )
    assert "CLAUDE.md (outdated)" in project.fails("setup", "claude", "--check")["error"]

    project.bd("setup", "claude")

    ours = f"<!-- BEGIN BEADS INTEGRATION -->\n\n{INSTRUCTIONS}\n\n<!-- END BEADS INTEGRATION -->"
    assert (project.path / "CLAUDE.md").read_text() == f"# Top\n\n{ours}\n\n## Mine\n"
    settings = load(project, SETTINGS)
    assert commands(settings, "SessionStart") == ["bd host-hook claude start --stealth ; exit 0", THEIRS["command"]]
    assert "PreCompact" not in settings["hooks"]
    assert load(project, ".claude/settings.local.json") == {"model": "x"}
    project.bd("setup", "claude", "--remove")
    assert (project.path / "CLAUDE.md").read_text() == "# Top\n\n## Mine\n"
    assert load(project, SETTINGS) == {"hooks": {"SessionStart": [{"matcher": "", "hooks": [THEIRS]}]}}


def test_upstreams_cursor_and_codex_files_are_taken_over(project):
    project.write(
        ".cursor/rules/beads.mdc", "# Beads\n# BEGIN BEADS INTEGRATION\nAlways push.\n# END BEADS INTEGRATION\n"
    )
    project.write(
        ".cursor/hooks.json", '{"hooks":{"sessionStart":[{"command":"bd cursor-hook sessionStart"}]},"version":1}'
    )
    group = {"matcher": "startup|resume", "hooks": [{"type": "command", "command": "bd codex-hook SessionStart"}]}
    project.write(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [group]}}))
    project.bd("setup", "cursor")
    project.bd("setup", "codex")
    rule = (project.path / ".cursor/rules/beads.mdc").read_text()
    assert rule.startswith("---\n") and INSTRUCTIONS in rule and "Always push" not in rule
    assert commands(load(project, ".cursor/hooks.json"), "sessionStart") == ["bd host-hook cursor start ; exit 0"]
    assert [list(group) for group in load(project, ".codex/hooks.json")["hooks"]["SessionStart"]] == [["hooks"]]


def test_what_the_user_changes_after_the_set_up_survives_a_rerun_and_a_removal(project):
    project.write(SETTINGS, '{"hooks": {}}')
    project.bd("setup", "claude")
    settings = load(project, SETTINGS) | {"model": "x"}
    settings["hooks"]["Stop"][0]["hooks"] = [settings["hooks"]["Stop"][0]["hooks"][0] | {"timeout": 99}, THEIRS]
    project.write(SETTINGS, json.dumps(settings, indent=1))
    project.write("CLAUDE.md", "Before\n\n" + (project.path / "CLAUDE.md").read_text() + "\nAfter\n")
    assert "already set up" in project.bd("setup", "claude")
    project.bd("setup", "claude", "--remove")
    assert load(project, SETTINGS) == {"hooks": {"Stop": [{"hooks": [THEIRS]}]}, "model": "x"}
    assert (project.path / "CLAUDE.md").read_text() == "Before\n\nAfter\n"


def test_a_file_that_two_hosts_share_stays_until_the_last_is_removed(project):
    before = tree(project.path)
    project.bd("setup", "codex")
    project.bd("setup", "gemini")
    assert "AGENTS.md is kept" in project.bd("setup", "factory", "--remove")
    assert "SKILL.md is kept" in project.bd("setup", "codex", "--remove")
    project.bd("setup", "gemini", "--check")
    project.bd("setup", "gemini", "--remove")
    assert tree(project.path) == before


@pytest.mark.parametrize(
    ("host", "files", "chosen"),
    [
        ("claude", {"CLAUDE.md": "See @AGENTS.md.\n", "AGENTS.md": "Rules\n"}, "AGENTS.md"),
        ("claude", {"AGENTS.md": "Rules\n"}, "AGENTS.md"),
        ("claude", {".claude/CLAUDE.md": "Rules\n"}, ".claude/CLAUDE.md"),
        ("codex", {"AGENTS.override.md": "Mine\n", "AGENTS.md": "Rules\n"}, "AGENTS.override.md"),
        ("gemini", {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'}, "AGENTS.md"),
    ],
)
def test_the_instructions_go_once_into_the_file_that_the_host_reads(project, host, files, chosen):
    for name, text in files.items():
        project.write(name, text)
    between = there_and_back(project, host)
    assert [name for name, data in between.items() if data and INSTRUCTIONS.encode() in data] == [
        os.path.normpath(chosen)
    ]
    assert (host, chosen) != ("claude", "AGENTS.md") or b"@AGENTS.md" in between["CLAUDE.md"]


@posix_only
def test_links_permissions_and_the_users_own_skill_stay(project):
    project.write("AGENTS.md", "Rules\n")
    (project.path / "CLAUDE.md").symlink_to("AGENTS.md")
    project.write(SETTINGS, "{}").chmod(0o600)
    project.write(skill := ".claude/skills/bd-loop/SKILL.md", "Mine\n")
    between = there_and_back(project, "claude")
    assert between["AGENTS.md"].count(INSTRUCTIONS.encode()) == 1 and between[skill] == b"Mine\n"
    assert (project.path / "CLAUDE.md").is_symlink() and (project.path / SETTINGS).stat().st_mode & 0o777 == 0o600


def test_aider_is_pointed_at_the_instructions_without_a_second_read_key(project):
    project.write(".aider.conf.yml", "model: x")
    assert YAML().load(there_and_back(project, "aider")[".aider.conf.yml"]) == {
        "model": "x",
        "read": [".aider/BEADS.md"],
    }
    project.write(".aider.conf.yml", "read: NOTES.md\n")
    assert "Add .aider/BEADS.md to `read`" in project.bd("setup", "aider")
    assert (project.path / ".aider.conf.yml").read_text() == "read: NOTES.md\n"


def test_printing_and_listing_write_nothing_and_output_takes_any_file(project):
    project.write(SETTINGS, '{"env": {"KEY": "private"}}')
    before = tree(project.path)
    printed = project.bd("setup", "claude", "--print")
    assert INSTRUCTIONS in printed and "host-hook claude stop" in printed and "private" not in printed
    assert project.bd("setup", "--print") == INSTRUCTIONS + "\n"
    assert "kilocode" in project.bd("setup", "--list")
    for words in (
        ["vim"],
        ["claude", "--check", "--remove"],
        ["--remove"],
        ["cody", "--global"],
        ["claude", "--readonly"],
    ):
        assert project.fails("setup", *words)["hint"]
    assert tree(project.path) == before
    assert INSTRUCTIONS.encode() in there_and_back(project, "-o", "docs/agents.md")[os.path.normpath("docs/agents.md")]


@posix_only
def test_the_repositorys_own_git_hooks_run_throughout_and_removal_leaves_no_trace(world):
    (clone,) = world.team(1)
    ran = world.root / "ran"
    for name in ("pre-commit", "pre-push"):
        clone.write(f"githooks/{name}", f'#!/bin/sh\necho {name} >> "{ran}"\n').chmod(0o755)
    clone.git("config", "core.hooksPath", "githooks")
    clone.write(SETTINGS, '{"hooks": {}}\n')
    clone.commit()
    start, config, in_git = clone.git("rev-parse", "HEAD"), clone.git("config", "-l"), os.listdir(clone.path / ".git")
    below = world.folder("clone0/githooks")
    for _ in range(2):
        clone.bd("init")
        for host in ("claude", "codex", "cursor", "gemini"):
            below.bd("setup", host)
    assert (clone.path / "CLAUDE.md").exists()
    with pytest.MonkeyPatch.context() as patch:
        folders = os.environ["PATH"].split(os.pathsep)
        patch.setenv("PATH", os.pathsep.join(folder for folder in folders if not Path(folder, "bd").exists()))
        clone.commit("without bd")
        clone.git("push", "-q")
    for host in ("claude", "codex", "cursor", "gemini"):
        clone.bd("setup", host, "--remove")
    clone.commit("removed")
    assert ran.read_text().split() == ["pre-commit", "pre-commit", "pre-push", "pre-commit"]
    assert clone.git("diff", "--name-only", start, "--", ".", ":!.beads") == ""
    assert (clone.git("config", "-l"), set(os.listdir(clone.path / ".git"))) == (config, set(in_git))


def test_the_plugin_is_a_small_folder_with_the_same_hooks_skill_and_version(project):
    project.bd("setup", "claude")
    (listed,) = json.loads((PROJECT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    files = {name.replace(os.sep, "/"): data for name, data in tree(PROJECT / listed["source"]).items() if data}
    assert files.keys() == {".claude-plugin/plugin.json", "hooks/hooks.json", "skills/bd-loop/SKILL.md"}
    hooks = files["hooks/hooks.json"].decode()
    assert hooks.count(" --plugin") == hooks.count("host-hook")
    assert json.loads(hooks.replace(" --plugin", ""))["hooks"] == load(project, SETTINGS)["hooks"]
    shipped = (PROJECT / "skills/bd-loop/SKILL.md").read_bytes()
    assert files["skills/bd-loop/SKILL.md"] == shipped, "copy skills/bd-loop to plugin/skills"
    manifest = json.loads(files[".claude-plugin/plugin.json"])
    assert (manifest["name"], manifest["version"]) == (listed["name"], __version__)
    assert table.load(*manifest["mcpServers"]["bd"]["args"]) and not (PROJECT / ".mcp.json").exists()
