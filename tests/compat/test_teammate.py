"""A teammate stays on upstream beads, and the two sides meet in issues.jsonl."""

import json
from functools import partial
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bd.text.times import format_time, parse_time
from bd.tracker.exporting import export_lines, write_snapshot
from tests.compat.upstream import LIVE, adopt, as_upstream_keeps_it, comment, edge, ids, jsonl, parse, record, soon


def flushed(repo, **how):
    repo.bd("sync", "--flush-only")
    return as_upstream_keeps_it(parse((repo.path / LIVE).read_text()), **how)


def exported(repo, **how):
    return as_upstream_keeps_it(parse(repo.bd("export")), **how)


def fields(repo, bead_id, *names):
    shown = repo.show(bead_id)
    return tuple(shown.get(name) for name in names)


def test_their_changes_arrive_without_a_command(world):
    repo = adopt(world, record("up-1", labels=["old"]), record("up-2"), record("up-3"))
    assert len(repo.json("ready")) == 3
    edited = record("up-1", title="New", labels=["new"], dependencies=[edge("up-1", "up-2")], updated_at=soon())
    repo.write(
        LIVE, jsonl(edited, record("up-2"), record("up-3", status="tombstone", updated_at=soon()), record("up-4"))
    )
    assert fields(repo, "up-1", "title", "labels", "blocked_by") == ("New", ["new"], ["up-2"])
    assert sorted(ids(repo.json("ready"))) == ["up-2", "up-4"]


def test_an_old_copy_and_a_missing_line_undo_nothing(world):
    repo = adopt(world, record("up-1"), record("up-2"), record("up-3"))
    old = (repo.path / LIVE).read_text()
    repo.bd("close", "up-1")
    repo.bd("delete", "up-2", "--force")
    mine = repo.create("Mine")
    flushed(repo)
    repo.write(LIVE, old.replace(jsonl(record("up-3")), ""))
    assert {row["id"]: row["status"] for row in repo.json("list", "--all")} == {
        "up-1": "closed",
        "up-3": "open",
        mine: "open",
    }


@pytest.mark.parametrize("export", [None, flushed, exported])
def test_an_edit_made_without_seeing_ours_keeps_both(world, export):
    start = record("up-1", notes="first", labels=["a"], metadata={"k": 1})
    repo = adopt(world, start)
    repo.bd("update", "up-1", "-p", "0", "--add-label", "ours", "--notes", "ours", "--set-metadata", "ours=1")
    repo.bd("comment", "up-1", "ours")
    if export:
        export(repo)
    theirs = {
        "labels": ["a", "theirs"],
        "notes": "first\ntheirs",
        "metadata": {"k": 2},
        "comments": [comment("theirs")],
    }
    repo.write(LIVE, jsonl(start | theirs | {"title": "Theirs", "updated_at": soon()}))
    assert fields(repo, "up-1", "title", "priority", "labels", "notes", "metadata") == (
        "Theirs",
        0,
        ["a", "ours", "theirs"],
        "first\nours\ntheirs",
        {"k": 2, "ours": 1},
    )
    assert [entry["text"] for entry in repo.json("comments", "up-1")] == ["theirs", "ours"]


@pytest.mark.parametrize("export", [flushed, exported])
def test_an_edit_to_an_earlier_export_spares_what_we_did_since(repo, export):
    bead = repo.create("Ours", "-l", "a", "--notes", "one")
    (theirs,) = export(repo)
    repo.bd("update", bead, "-p", "0", "--add-label", "later", "--notes", "two")
    repo.bd("close", bead)
    repo.write(LIVE, jsonl(theirs | {"title": "Theirs", "labels": [], "updated_at": soon()}))
    assert fields(repo, bead, "title", "priority", "labels", "notes", "status") == (
        "Theirs",
        0,
        ["later"],
        "one\ntwo",
        "closed",
    )


@pytest.mark.parametrize("export", [flushed, exported])
@pytest.mark.parametrize("claimed", [False, True])
def test_they_can_reopen_what_we_closed(repo, export, claimed):
    bead = repo.create("Ours")
    if claimed:
        repo.bd("update", bead, "--claim")
    repo.bd("close", bead)
    (theirs,) = export(repo)
    del theirs["closed_at"], theirs["close_reason"]
    repo.write(LIVE, jsonl(theirs | {"status": "open", "updated_at": soon()}))
    assert fields(repo, bead, "status", "closed_at", "close_reason") == ("open", None, None)


def test_our_edit_beats_a_line_from_a_clock_that_runs_fast(world):
    repo = adopt(world, record("up-1", updated_at=soon(60)), record("up-1", priority=3, updated_at=soon(90)))
    repo.bd("update", "up-1", "-p", "0")
    assert fields(repo, "up-1", "priority") == (0,)
    (theirs,) = exported(repo)
    repo.write(LIVE, jsonl(theirs | {"labels": ["same time"]}))
    assert fields(repo, "up-1", "priority", "labels") == (0, ["same time"])


def test_our_edits_in_the_second_of_their_line_all_hold(world):
    tracker = adopt(world, record("up-1")).tracker(clock=lambda: parse_time(record("up-1")["updated_at"]) + 500)
    tracker.update("up-1", priority=0, add_labels=["brief"])
    assert tracker.update("up-1", remove_labels=["brief"]).priority == 0


def test_exporting_their_edit_does_not_make_it_pass_for_ours(repo):
    bead = repo.create("Ours")
    (theirs,) = flushed(repo)
    repo.write(LIVE, jsonl(theirs | {"title": "Theirs", "updated_at": soon()}))
    assert flushed(repo)[0]["title"] == repo.show(bead)["title"] == "Theirs"


def test_a_copy_that_was_only_saved_again_undoes_nothing(world):
    repo = adopt(world, record("up-1"))
    repo.bd("update", "up-1", "-p", "0")
    repo.write(LIVE, jsonl(record("up-1", updated_at=soon())))
    assert fields(repo, "up-1", "priority") == (0,)


@pytest.mark.parametrize("export", [flushed, exported])
@pytest.mark.parametrize("dolt", [False, True])
def test_our_lines_come_back_with_a_label_and_the_same_time(repo, export, dolt):
    bead = repo.create("Ours", "--notes", "once", "-l", "a")
    repo.bd("comment", bead, "said once")
    (theirs,) = export(repo, dolt=dolt)
    before = repo.show(bead)
    repo.write(LIVE, jsonl(theirs))
    assert fields(repo, bead, "notes", "comments", "note_entries") == (
        before["notes"],
        before["comments"],
        before["note_entries"],
    )
    repo.write(LIVE, jsonl(theirs | {"labels": ["a", "b"]}))
    assert fields(repo, bead, "labels", "notes", "comment_count") == (["a", "b"], "once", 1)


def test_an_exported_line_edited_by_hand_is_an_edit(repo):
    bead = repo.create("Typo", "--notes", "kept")
    (line,) = parse(repo.bd("export"))
    assert repo.json("import", "-", stdin=jsonl(line | {"title": "Right"}))["ids"] == [bead]
    assert fields(repo, bead, "title", "notes") == ("Right", "kept")


def test_a_copy_that_claims_to_be_older_than_our_bead_is_passed_over(repo):
    bead = repo.create("Ours")
    (line,) = exported(repo)
    repo.write(LIVE, jsonl(line | {"title": "Stale", "updated_at": "2020-01-01T00:00:00Z"}))
    assert fields(repo, bead, "title", "notes") == ("Ours", None)


@pytest.mark.parametrize("road", [("sync", "--flush-only"), ("export", "-o", LIVE), ()])
def test_our_changes_reach_them(world, road):
    repo = adopt(world, record("up-1", custom="kept"), record("up-2"))
    if not road:
        repo.bd("config", "set", "export.auto", "true")
    repo.bd("comment", "up-1", "hello")
    repo.bd("delete", "up-2", "--force")
    if road:
        repo.bd(*road)
    first, second = parse((repo.path / LIVE).read_text())
    assert (first["custom"], first["comments"][0]["text"], second["status"]) == ("kept", "hello", "tombstone")
    assert 0 < first["comments"][0]["id"] < 2**53


def test_a_flush_keeps_what_only_the_file_holds_and_adds_no_memory(world):
    rare = [record("up-1", is_template=True), record("up-2", issue_type="agent"), record("up-3", ephemeral=True)]
    rare += [{"_type": "memory", "key": "theirs", "value": "v"}, {"_type": "future", "x": 1}]
    repo = adopt(world, *rare)
    repo.bd("remember", "ours stays out")
    repo.bd("create", "Passing", "--ephemeral")
    assert flushed(repo) == rare


def test_a_flush_goes_to_the_file_that_upstream_reads(world):
    repo = adopt(world, record("up-1"))
    repo.write(".beads/beads.jsonl", jsonl(record("up-2")))
    repo.write(".beads/metadata.json", '{"jsonl_export": "beads.jsonl"}')
    assert repo.json("sync", "--flush-only")["path"] == ".beads/beads.jsonl"
    assert ids(parse((repo.path / ".beads/beads.jsonl").read_text())) == ["up-1", "up-2"]


def test_neither_damage_nor_a_filter_can_cost_the_file_a_line(world):
    repo = adopt(world, record("up-1"))
    assert "only some" in repo.fails("export", "--status", "closed", "-o", LIVE)["error"]
    content = jsonl(record("up-1")) + '{"id": "up-2", "tit\n'
    repo.write(LIVE, content)
    for road in (("sync", "--flush-only"), ("export", "-o", LIVE)):
        assert "issues.jsonl:2" in repo.fails(*road)["error"]
    assert (repo.path / LIVE).read_text() == content


def test_damage_pauses_automatic_export_and_fails_no_write(repo):
    repo.configure("export.auto: true")
    repo.write(LIVE, "damaged\n")
    result = repo.run("create", "Lands")
    assert result.code == 0 and "export.auto is paused" in result.err
    assert (repo.path / LIVE).read_text() == "damaged\n"


def test_a_fresh_clone_agrees_after_several_rounds(world):
    repo = adopt(world, record("up-1"))
    for round_number in range(3):
        repo.bd("note", "up-1", f"ours {round_number}")
        (theirs,) = flushed(repo)
        time = repo.show("up-1")["updated_at"].replace("Z", "9Z")
        repo.write(LIVE, jsonl(theirs | {"notes": f"{theirs['notes']}\ntheirs {round_number}", "updated_at": time}))
    assert repo.show("up-1")["notes"].split("\n") == [f"{who} {n}" for n in range(3) for who in ("ours", "theirs")]
    repo.commit()
    assert world.clone(repo, "fresh").show("up-1") == repo.show("up-1")


@pytest.mark.parametrize(("has_export", "cause"), [(True, "may be stale"), (False, "no JSONL export")])
def test_a_dolt_tracker_warns_until_it_is_told_not_to(world, has_export, cause):
    repo = adopt(world, record("up-1")) if has_export else world.repository()
    repo.write(".beads/metadata.json", json.dumps({"database": "dolt", "backend": "dolt"}))
    result = repo.run("ready", "--json")
    assert cause in result.err and "bd export --all -o .beads/issues.jsonl" in result.err
    assert len(result.json) == has_export
    repo.bd("config", "set", "dolt.warn-stale", "false")
    assert repo.run("ready").err == ""


def test_any_turns_of_edits_and_exchanges_lose_nothing(world):
    """Each side has scalar fields of its own, so the right end state is known whoever saw what."""
    tracker = adopt(world).tracker(clock=(clock := count(parse_time("2025-06-01T00:00:00.5Z"), 7_000_000).__next__))
    names = (f"up-{number}" for number in count())

    def send(line):
        (world.root / "adopted" / LIVE).write_text(jsonl(line))

    @settings(derandomize=True, database=None, deadline=None, max_examples=40)
    @given(
        st.lists(st.sampled_from(["ours", "ours", "theirs", "theirs", "push", "pull", "flush"]), max_size=10), st.data()
    )
    def check(turns, data):
        keep = partial(as_upstream_keeps_it, dolt=data.draw(st.booleans()))
        theirs = record(bead := next(names))
        send(theirs)
        expected = {"title": bead, "description": "", "labels": set(), "notes": set(), "comments": set()}
        for number, turn in enumerate([*turns, "push"]):
            word = f"{turn} {number}"
            if turn in ("ours", "theirs"):
                field = data.draw(
                    st.sampled_from(["title" if turn == "ours" else "description", "labels", "notes", "comments"])
                )
                expected[field] = word if isinstance(expected[field], str) else expected[field] | {word}
                if turn == "theirs":
                    theirs = keep(edited(theirs, field, word, format_time(clock())))
                elif field == "comments":
                    tracker.comment(bead, word)
                else:
                    tracker.update(bead, **({"add_labels": [word]} if field == "labels" else {field: word}))
            elif turn == "flush":
                write_snapshot(tracker.context)
            else:
                send(theirs)
                if turn == "pull":
                    theirs = keep(json.loads(next(export_lines(tracker.context, only=[bead]))))
            tracker.get(bead)
        result = tracker.get(bead)
        assert (result.title, result.description) == (expected["title"], expected["description"])
        found = (result.labels, result.notes.splitlines(), [entry["text"] for entry in result.comments])
        assert list(map(sorted, found)) == [sorted(expected[name]) for name in ("labels", "notes", "comments")]

    check()


def edited(line, field, word, time):
    added = {
        "description": word,
        "labels": [*line.get("labels", ()), word],
        "notes": f"{line.get('notes', '')}\n{word}".lstrip(),
        "comments": [*line.get("comments", ()), comment(word, time)],
    }
    return line | {field: added[field], "updated_at": time}
