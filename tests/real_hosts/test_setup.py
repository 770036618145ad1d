"""What `bd setup` lets a real host do, and whether `--check` tells the truth about its hooks."""

import pytest

from tests.support import PROJECT

pytestmark = pytest.mark.real_host


def titles(repo):
    return {bead["title"] for bead in repo.json("list")}


def hooks_off(host, repo):
    return host.must_run(["bd", "--json", "setup", host.name, "--check"], repo.path).json["hooks_off"]


def briefings(host, folder):
    """How often a session that starts here hears of the one ready bead."""
    return host.session(folder).last_request.count("Paint the heron")


@pytest.mark.essential
def test_the_model_writes_through_the_shell_and_mcp_under_the_hosts_name_for_it(host, repo):
    host.environment["BD_ACTOR"] = "ana"
    host.set_up(repo, "--mcp")

    session = host.session(repo.path, host.shell("bd create 'By shell'"), host.mcp("create", title="By MCP"))

    authors = {bead["title"]: bead["created_by"] for bead in repo.json("list")}
    assert authors == {"By shell": "ana", "By MCP": "ana"}, session.results


@pytest.mark.real_host("claude", "gemini")
def test_what_could_run_any_command_is_still_refused(host, repo):
    host.set_up(repo)
    commands = ["bd gates set test 'touch escaped'", "bd list && sh -c 'touch escaped'", "bd create 'Feed the zebra'"]

    session = host.session(repo.path, *map(host.shell, commands))

    assert titles(repo) == {"Feed the zebra"}, session.results
    assert "escaped" not in (repo.path / ".beads/config.yaml").read_text()
    assert not (repo.path / "escaped").exists()


@pytest.mark.real_host("codex", "gemini")
def test_the_check_says_that_hooks_are_off_exactly_while_they_are(host, repo):
    repo.bd("setup", host.name)
    repo.commit("Set up the host")
    repo.create("Paint the heron")

    assert hooks_off(host, repo)
    assert "Paint the heron" not in host.session(repo.path, flags=host.least_flags).last_request

    host.trust(repo.path)

    assert not hooks_off(host, repo)
    assert briefings(host, repo.path) == 1


@pytest.mark.real_host("codex")
def test_the_check_knows_that_a_trusted_project_is_not_enough_for_codex(host, repo):
    repo.bd("setup", host.name)
    repo.create("Paint the heron")
    host.trust_folder(repo.path)

    assert hooks_off(host, repo)
    assert briefings(host, repo.path) == 0


@pytest.mark.real_host("gemini")
def test_the_check_knows_that_gemini_trusts_what_lies_in_a_trusted_folder(host, repo):
    repo.bd("setup", host.name)
    repo.create("Paint the heron")
    host.trust(repo.path.parent)

    assert not hooks_off(host, repo)
    assert briefings(host, repo.path) == 1


@pytest.mark.real_host("claude")
def test_claude_takes_the_committed_permissions_only_in_a_project_that_is_itself_trusted(host, repo, world):
    host.set_up(repo)
    teammate = world.clone(repo, "teammate")

    host.trust(teammate.path.parent)
    host.session(teammate.path, host.shell("bd create 'Before trust'"))
    host.trust(teammate.path)
    host.session(teammate.path, host.shell("bd create 'After trust'"))

    assert titles(teammate) == {"After trust"}


def test_a_session_in_a_subfolder_is_briefed_and_can_write(host, repo):
    subfolder = repo.write("src/main.py", "").parent
    host.set_up(repo)
    repo.create("Paint the heron")
    if host.name == "gemini":
        repo.bd("setup", "gemini", "--global")
    flags = ("--add-dir", str(repo.path)) if host.name == "codex" else ()

    session = host.session(subfolder, host.shell("bd create 'Feed the zebra'"), flags=flags)

    assert session.last_request.count("Paint the heron") == 1
    assert "Feed the zebra" in titles(repo), session.results


def test_a_global_and_a_project_set_up_brief_once(host, repo):
    repo.bd("setup", host.name, "--global")
    host.set_up(repo)
    repo.create("Paint the heron")

    assert briefings(host, repo.path) == 1


@pytest.mark.real_host("claude")
def test_the_plugin_installs_from_this_repository_and_gives_hooks_skill_and_tools(host, repo):
    repo.create("Paint the heron")
    host.trust(repo.path)
    for words in (["validate", PROJECT / "plugin"], ["marketplace", "add", PROJECT], ["install", "bd@bd-workflow"]):
        host.must_run(["claude", "plugin", *words], repo.path)
    create = host.mcp("create", title="Feed the zebra")._replace(name="mcp__plugin_bd_bd__create")

    session = host.session(repo.path, create, flags=("--allowedTools", create.name))

    assert session.last_request.count("Paint the heron") == 1
    assert "bd:bd-loop" in session.first_request
    assert "Feed the zebra" in titles(repo), session.results
