"""What a flush writes for upstream, and how its lines are read back. The real programs are in tests/integration."""

import json
import re

import pytest

from tests.compat.upstream import LIVE, adopt, as_upstream_keeps_it, comment, edge, ids, jsonl, parse, record, soon

CLASSIC_TIME = "2025-01-02T00:00:00.123456789Z"
DOLT_METADATA = '{"database": "dolt", "backend": "dolt"}'


def classic(bead_id, **fields):
    return record(bead_id, **{"updated_at": CLASSIC_TIME} | fields)


def text(repo):
    return (repo.path / LIVE).read_bytes().decode()


def flush(repo):
    repo.bd("sync", "--flush-only")
    return {line.get("id") or line["key"]: line for line in as_upstream_keeps_it(parse(text(repo)))}


def arrive(repo, *lines, commit=True):
    repo.write(LIVE, jsonl(*lines))
    if commit:
        repo.commit()


def parts(repo, bead_id):
    shown = repo.show(bead_id)
    return shown.get("labels", []), ids(shown.get("dependencies", ()))


def test_what_upstream_would_refuse_goes_out_as_a_stand_in_and_comes_back_true(repo):
    repo.configure("status.custom: review:wip")
    title = "日本語" * 100
    bead = repo.create(title, "-t", "spike", "-d", "<long> " * 20_000, "--external-ref", "JIRA 12", "-l", "web")
    repo.bd("update", bead, "--status", "review")
    before, result = repo.show(bead), repo.run("sync", "--flush-only")
    assert f"cut short some text of {bead}" in result.err
    line = flush(repo)[bead]
    assert (line["issue_type"], line["status"], "external_ref" in line) == ("task", "in_progress", False)
    assert (
        len(line["title"].encode()) <= 500 and len(json.dumps(line).replace("<", "<" * 6).replace(">", ">" * 6)) < 2**16
    )

    arrive(repo, line | {"priority": 0, "description": line["description"] + " More", "updated_at": soon()})
    expected = before | {"priority": 0, "description": before["description"] + " More"}
    for name in ("title", "description", "priority", "issue_type", "status", "external_ref", "labels"):
        assert repo.show(bead)[name] == expected[name]
    arrive(repo, flush(repo)[bead] | {"issue_type": "bug", "status": "open", "updated_at": soon(2)})
    assert [repo.show(bead)[name] for name in ("issue_type", "status", "labels")] == ["bug", "open", ["web"]]


def test_a_clone_with_only_the_file_reads_the_stand_ins(world, repo):
    bead = repo.json("decide", "Tabs", "--why", "The formatter")["id"]
    shown = adopt(world, flush(repo)[bead]).show(bead)
    assert (shown["issue_type"], shown.get("labels")) == ("decision", None)


@pytest.mark.parametrize("evidence", ["line", "config", "dolt", "named"])
def test_a_type_that_the_team_accepts_goes_out_as_it_is(world, evidence):
    repo = adopt(world, classic("up-1", issue_type="spike" if evidence == "line" else "task"))
    settings = {"config": "types.custom: spike", "named": "export.for: br"}
    repo.write(".beads/config.yaml", settings.get(evidence, ""))
    if evidence == "dolt":
        repo.write(".beads/metadata.json", DOLT_METADATA)
    for priority in "01":  # the second time, no line of theirs is left to tell
        repo.bd("update", "up-1", "-t", "spike", "-p", priority)
        assert flush(repo)["up-1"]["issue_type"] == "spike"


def test_a_plain_export_keeps_bds_own_values_and_says_who_would_refuse_them(repo):
    repo.create("Idea", "-t", "note")
    repo.bd("remember", "A lesson")
    assert parse(repo.bd("export"))[0]["issue_type"] == "note"
    assert "--for" in repo.run("export", "-o", "out.jsonl").err
    kinds = {
        name: [line.get("issue_type", "memory") for line in parse(repo.bd("export", "--all", "--for", name))]
        for name in ("beads-0.49.6", "1.0.5", "br", "bd")
    }
    assert kinds == {"beads-0.49.6": ["task"], "1.0.5": ["task", "memory"], "br": ["note"], "bd": ["note", "memory"]}
    assert "beads-1.0" in repo.fails("export", "--for", "jira")["hint"]
    assert "beads-1.0" in repo.fails("config", "set", "export.for", "jira")["error"]


def test_a_memory_that_only_the_file_held_is_logged_before_it_is_left_out(world):
    repo = adopt(world, record("up-1"), {"_type": "memory", "key": "k", "value": "Only here"})
    assert "left out 1 memory line" in repo.run("export", "--all", "--for", "br", "-o", LIVE).err
    repo.commit()
    assert "Only here" not in text(repo) and world.clone(repo, "fresh").json("memories") == {"k": "Only here"}


def test_a_child_has_an_id_that_br_accepts_and_a_released_id_gets_one(repo):
    epic = repo.create("Epic", "--id", "t-e")
    child = repo.create("Child", "--parent", epic)
    assert re.fullmatch(r"t-e\.\d{9}", child)
    old = repo.create("Released", "--id", "t-e.k3x9qa")
    repo.bd("dep", "add", child, old)
    assert "export.for br" in repo.run("sync", "--flush-only").err and old in flush(repo)

    repo.bd("config", "set", "export.for", "br")
    lines = flush(repo)
    (alias,) = lines.keys() - {epic, child}
    assert re.fullmatch(r"t-[a-z0-9]+", alias) and lines[child]["dependencies"][1]["depends_on_id"] == alias
    heir = record("t-heir", labels=lines[alias]["labels"])
    arrive(repo, *(lines | {alias: lines[alias] | {"title": "Theirs", "updated_at": soon()}}).values(), heir)
    assert (repo.show(old)["title"], repo.show(child)["blocked_by"]) == ("Theirs", [old])
    assert sorted(ids(repo.json("list"))) == sorted([epic, child, old, "t-heir"])


def test_twins_and_repeated_references_stay_apart(repo):
    for _ in range(2):
        repo.create("Write the tests")
        repo.create("Linked", "--external-ref", "gh-1")
    lines = flush(repo).values()
    assert len({line["source_system"] for line in lines}) == 4
    assert [line["external_ref"] for line in lines if "external_ref" in line] == ["gh-1"]
    arrive(repo, *(line | {"priority": 0, "updated_at": soon()} for line in lines))
    back = [(row["priority"], row.get("external_ref"), row.get("source_system")) for row in repo.json("list")]
    assert sorted(back, key=str) == [(0, "gh-1", None)] * 2 + [(0, None, None)] * 2


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_flush_leaves_other_lines_byte_for_byte_and_in_dolts_order(world, end):
    lines = [json.dumps({"_type": "issue"} | record(f"up-{n}", title="<é>"), indent=None) for n in (3, 1, 2)]
    repo = world.repository()
    repo.write(LIVE, "".join(line + end for line in lines))
    repo.bd("update", "up-1", "-p", "0")
    repo.create("New", "--id", "up-0")
    assert list(flush(repo)) == ["up-3", "up-1", "up-2", "up-0"]
    assert text(repo).split(end)[0:3:2] == lines[::2]


@pytest.mark.parametrize("commit", [True, False])
def test_edits_that_keep_the_time_count_in_the_order_they_were_made(world, commit):
    repo, target = adopt(world), classic("up-2")
    steps = [(["a", "b"], ["up-2"]), (["a"], ["up-2"]), (["c"], []), (["a", "b"], ["up-2"]), ([], [])]
    for labels, targets in steps:
        line = classic("up-1", labels=labels, dependencies=[edge("up-1", one) for one in targets])
        arrive(repo, line, target, commit=commit)
        assert parts(repo, "up-1") == (labels, targets)
    assert not flush(repo)["up-1"].get("labels")


def test_a_removal_holds_on_an_old_branch_in_a_fresh_clone_and_against_an_outsider(world):
    repo = adopt(world, full := classic("up-1", labels=["drop", "keep"]))
    repo.bd("init")
    repo.commit()
    repo.git("branch", "old")
    arrive(repo, classic("up-1", labels=["keep"]))
    for clone in (repo, world.clone(repo, "fresh")):
        assert parts(clone, "up-1")[0] == ["keep"]
        clone.git("checkout", "-q", "old")
        assert parts(clone, "up-1")[0] == ["keep"]
    repo.git("checkout", "-q", "-b", "outsider", "main")
    arrive(repo, full)
    assert parts(repo, "up-1")[0] == ["keep"]


@pytest.mark.parametrize("is_edited", [False, True])
def test_classic_can_remove_what_we_added_but_an_old_copy_cannot(world, is_edited):
    also = {"priority": 0, "updated_at": soon()} if is_edited else {}
    repo = adopt(world, start := classic("up-1", labels=["keep"]), target := classic("up-2"))
    repo.bd("label", "add", "up-1", "ours")
    repo.bd("dep", "add", "up-1", "up-2")
    flush(repo)
    repo.commit()
    arrive(repo, start, target, commit=False)
    assert parts(repo, "up-1") == (["keep", "ours"], ["up-2"])
    arrive(repo, start | also, target)
    assert parts(repo, "up-1") == (["keep"], [])


def test_what_classic_never_took_is_not_taken_for_its_edit(world):
    start = classic("up-1", labels=["last"], dependencies=[edge("up-1", "up-2")], metadata={"theirs": 1})
    repo = adopt(world, start, target := classic("up-2"))
    repo.bd("update", "up-1", "--claim", "--due", "+9d", "--remove-label", "last", "--set-metadata", "ours=1")
    repo.bd("dep", "remove", "up-1", "up-2")
    repo.bd("close", "up-1", "--reason", "Why")
    before, sent = repo.show("up-1"), flush(repo)["up-1"]
    echo = start | {name: sent[name] for name in ("status", "assignee", "closed_at")} | {"updated_at": soon()}
    arrive(repo, echo, target)
    assert repo.show("up-1") | {"updated_at": ""} == before | {"updated_at": ""}
    result = repo.run("sync", "--flush-only")
    assert text(repo) == jsonl(echo, target) and "up-1 differs" in result.err
    arrive(repo, echo | {"metadata": {"theirs": 2}, "updated_at": soon(2)}, target)
    assert repo.show("up-1")["metadata"] == {"theirs": 2, "ours": 1}


def test_classics_late_echo_of_one_export_does_not_undo_the_next(world):
    repo = adopt(world, classic("up-1"))
    repo.bd("update", "up-1", "--title", "First")
    echo = flush(repo)["up-1"] | {"updated_at": soon()}
    repo.bd("update", "up-1", "-p", "0")
    flush(repo)
    arrive(repo, echo)
    assert repo.show("up-1")["priority"] == 0


def test_our_comment_in_a_line_with_an_older_time_is_not_doubled(world):
    repo = adopt(world, classic("up-1"))
    repo.bd("comment", "up-1", "Once")
    (said,) = flush(repo)["up-1"]["comments"]
    arrive(repo, classic("up-1", comments=[said | {"id": 1}]))
    assert repo.show("up-1")["comment_count"] == 1


def test_what_br_cannot_store_stays(repo):
    bead = repo.create("Ours", "--metadata", '{"a": 1}', "--spec-id", "s")
    line = {name: value for name, value in flush(repo)[bead].items() if name not in ("metadata", "spec_id")}
    arrive(repo, line | {"compaction_level": 0, "title": "Theirs", "updated_at": soon()})
    assert [repo.show(bead)[name] for name in ("title", "metadata", "spec_id")] == ["Theirs", {"a": 1}, "s"]


def test_an_edge_that_upstream_skips_is_not_lost(repo):
    bead = repo.create("Ours")
    repo.bd("dep", "add", bead, "other-1")
    line = flush(repo)[bead]
    del line["dependencies"]
    arrive(repo, line | {"title": "Theirs", "updated_at": soon()})
    assert [one["depends_on_id"] for one in repo.tracker().get(bead).edges] == ["other-1"]


def test_a_bead_that_dolt_deleted_is_not_written_back_until_we_edit_it(world):
    repo = adopt(world, record("up-1"), record("up-2"))
    repo.bd("init")
    repo.commit()
    arrive(repo, record("up-1"))
    for _ in range(2):
        assert "no longer has up-2" in repo.run("sync", "--flush-only").err and "up-2" not in text(repo)
    repo.bd("update", "up-2", "-p", "0")
    assert list(flush(repo)) == ["up-1", "up-2"]


def test_a_flush_settles_a_conflict_with_both_sides_edits(world):
    repo = adopt(world, start := classic("up-1", labels=["drop", "keep"]), other := classic("up-2"))
    repo.commit()
    repo.git("checkout", "-q", "-b", "theirs")
    arrive(repo, start | {"labels": ["keep"]}, other | {"comments": [comment("Theirs")]})
    repo.git("update-ref", "refs/remotes/origin/main", "theirs")
    repo.git("remote", "add", "origin", world.root / "nowhere")
    repo.git("checkout", "-q", "main")
    repo.bd("update", "up-2", "-p", "0")
    flush(repo)
    repo.commit()
    repo.git("merge", "theirs", check=False)
    assert "<<<<<<<" in text(repo)
    lines = flush(repo)
    assert (lines["up-1"]["labels"], lines["up-2"]["priority"], len(lines["up-2"]["comments"])) == (["keep"], 0, 1)


@pytest.mark.parametrize(("line", "cause"), [({}, "has no time"), ({"ts": 5}, "is not text"), ({"ts": "x"}, "'x'")])
def test_a_deletion_with_no_usable_time_is_explained(world, line, cause):
    repo = adopt(world, record("up-1"))
    repo.write(".beads/deletions.jsonl", jsonl({"id": "up-1"} | line))
    assert cause in repo.run("ready").err


@pytest.mark.parametrize("database", ["embeddeddolt/x/.dolt/manifest", "dolt/x/.dolt/manifest", "beads.db"])
def test_beads_that_are_only_in_upstreams_database_are_mentioned(world, database):
    repo = world.repository()
    repo.write(f".beads/{database}", "data")
    repo.write(".beads/metadata.json", '{"database": "beads.db"}')
    for command in ("ready", "init"):
        assert "-o .beads/issues.jsonl" in repo.run(command).err


@pytest.mark.parametrize(
    "yaml",
    [
        "issue_prefix: t",
        "issue-prefix: t",
        "no-push: true\nno_push: 'true'",
        "types.custom: a,b\ntypes: {custom: [a, b]}",
        "dolt.auto-start: true\ndolt: {auto-start: false}",
        "backup.enabled: true\nbackup.enabled: false",
    ],
)
def test_a_key_may_be_repeated_where_that_leaves_no_doubt(repo, yaml):
    repo.configure(yaml)
    repo.bd("config", "set", "issue-prefix", "u")
    assert repo.create("New").startswith("u-")
    repo.configure("issue-prefix: v")
    assert "twice" in repo.fails("ready")["error"]


def test_a_status_of_the_active_category_is_workable(repo):
    repo.configure("status.custom: triage:active,review:wip")
    triaged, reviewed = repo.create("One"), repo.create("Two")
    repo.bd("update", triaged, "--status", "triage")
    repo.bd("update", reviewed, "--status", "review")
    assert ids(repo.json("ready")) == ids(repo.json("ready", "--claim")) == [triaged]
    repo.bd("update", triaged, "--status", "triage")
    assert repo.json("start", "--actor", "bo")["id"] == triaged


@pytest.mark.parametrize("flag", ["--label", "--label-any"])
def test_ready_lists_the_agents_that_it_is_asked_for(world, flag):
    repo = adopt(world, record("up-1", labels=["gt:agent"]), record("up-2", labels=["gt:agent"], issue_type="agent"))
    assert repo.json("ready") == [] and sorted(ids(repo.json("ready", flag, "gt:agent"))) == ["up-1", "up-2"]


def test_an_edge_that_blocks_nothing_cannot_cost_classic_one_that_does(world):
    repo = adopt(world, classic("up-1"), classic("up-2"))
    repo.bd("dep", "add", "up-1", "up-2", "--type", "discovered-from")
    repo.bd("dep", "add", "up-2", "up-1")
    lines = flush(repo)
    assert [len(line.get("dependencies", ())) for line in lines.values()] == [0, 1]
    arrive(repo, *(line | {"priority": 0, "updated_at": soon()} for line in lines.values()))
    assert (parts(repo, "up-1"), parts(repo, "up-2")) == (([], ["up-2"]), ([], ["up-1"]))


def test_a_flush_keeps_the_order_of_a_file_that_is_not_sorted(world):
    memories = [{"_type": "memory", "key": key, "value": "v"} for key in "ba"]
    repo = adopt(world, *(lines := [classic("up-2"), classic("up-1"), *memories]))
    flush(repo)
    assert text(repo) == jsonl(*lines)


@pytest.mark.parametrize(("has_database", "written"), [(False, "task"), (True, "convoy")])
def test_going_back_trusts_their_own_types_only_to_a_database_that_may_know_them(world, has_database, written):
    repo = adopt(world, classic("up-1", issue_type="convoy"))
    if has_database:
        repo.write(".beads/beads.db", "")
    repo.bd("export", "--for", "beads-0.49", "-o", LIVE)
    assert (parse(text(repo))[0]["issue_type"], repo.show("up-1")["issue_type"]) == (written, "convoy")


@pytest.mark.parametrize("odd", [{"priority": 2.0}, {"priority": "P2"}, {"Assignee": "bo"}, {"pinned": 1}])
def test_going_back_rewrites_a_line_that_only_bd_can_read(world, odd):
    repo = adopt(world, record("up-1") | odd)
    repo.bd("export", "--for", "br", "-o", LIVE)
    assert text(repo) == repo.bd("export")


def test_a_fresh_clone_too_sees_that_dolt_took_back_our_labels(world):
    repo = adopt(world, record("up-1"))
    repo.commit()
    repo.bd("update", "up-1", "--add-label", "a,b")
    flush(repo)
    repo.commit()
    arrive(repo, record("up-1", updated_at=soon()[:19] + "Z", _type="issue", dependency_count=0))
    assert parts(repo, "up-1")[0] == parts(world.clone(repo, "fresh"), "up-1")[0] == []
