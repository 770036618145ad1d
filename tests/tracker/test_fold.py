"""The tracker is the set of events seen: order and repeats make no difference."""

import json
import random

import pytest
from hypothesis import HealthCheck, given, seed, settings
from hypothesis import strategies as st

from bd.ledger.events import make_event, parse_event, read_events
from bd.model.fold.applying import fold_bead
from bd.model.fold.ops import Op, subject_of
from bd.store import substrings
from bd.store.index import Index
from bd.store.intake import Intake
from bd.text.times import format_time
from tests.tracker.helpers import SOAK

IDS = ["a", "b", "c", "d"]
ids = st.sampled_from(IDS)
words = st.sampled_from(["red", "green", "blue sky", "é"])
claims = st.sampled_from(["c1", "c2", "c3", "c4"])
statuses = st.sampled_from(["open", "in_progress", "closed", "deferred", "pinned"])
edge_types = st.sampled_from(["blocks", "parent-child", "waits-for", "related"])
times = st.integers(1, 12).map(lambda second: format_time(second * 10**6))


def op(do, optional=None, **required):
    return st.fixed_dictionaries({"do": st.just(do), "bead": ids, **required}, optional=optional or {})


fields = st.fixed_dictionaries(
    {}, optional={"title": words, "status": statuses, "defer_until": times, "assignee": words}
)
records = st.fixed_dictionaries(
    {"title": words, "status": st.one_of(statuses, st.just("tombstone")), "updated_at": times},
    optional={"notes": words, "labels": st.lists(words), "dependencies": st.lists(ids, max_size=2)},
)
ops = st.one_of(
    op("create", fields=fields),
    op("set", {"claim": claims}, fields=fields),
    op("note", text=words),
    op("replace_notes", text=words, remove=st.lists(times)),
    op("comment", text=words),
    op("label", add=st.lists(words), remove=st.lists(words)),
    op("link", {"metadata": st.just('{"gate":"any-children"}')}, to=ids, type=edge_types),
    op("link", to=ids, type=st.sampled_from(["blocks", "parent-child"])),
    op("unlink", to=ids),
    op("close", {"claim": claims}),
    op("delete"),
    op("restore"),
    op("claim", {"after": claims, "takeover": words, "seen": times}, claim=claims, assignee=words),
    op("confirm", {"after": claims}, claim=claims),
    op("renew", claim=claims),
    op("version", record=records).map(lambda body: body | {"record": body["record"] | {"id": body["bead"]}}),
    st.builds(
        lambda key, text: {"do": "put", "space": "s", "key": key, "fields": {"x": text}, "text": text}, ids, words
    ),
    st.builds(
        lambda do, key: {"do": do, "space": "s", "key": key, "data": {}}, st.sampled_from(["entry", "drop"]), ids
    ),
)


def event(bodies, second=0):
    return make_event(bodies, stamp=second * 10**6, time=second * 10**6, actor="someone")


def indexed(batches):
    index = Index.create(None)
    for batch in batches:
        with index.transaction():
            intake = Intake(index, None)
            intake.take(parse_event(each.line) for each in batch)
            intake.finish()
            if batch[0].stamp % 3 == 0:
                substrings.catch_up(index)
    substrings.catch_up(index)
    return index


def contents(index):
    """Every table that answers a question, without row numbers, which depend on arrival."""
    found = {
        "beads": [row[1:] for row in index.rows("SELECT * FROM beads JOIN documents USING (n) JOIN texts USING (n)")],
        "records": index.rows("SELECT space, key, tag, stamp, body FROM records"),
        **{table: index.rows(f"SELECT * FROM {table}") for table in ("edges", "labels", "lost_claims", "tallies")},
    }
    for table, owner, key in (
        ("substrings", "beads", "id"),
        ("topics", "beads", "id"),
        ("record_words", "records", "key"),
    ):
        sql = f"SELECT (SELECT {key} FROM {owner} WHERE n = {table}.rowid) FROM {table} WHERE {table} MATCH ?"
        found[table] = [(word, *row) for word in ("red", "green", "sky") for row in index.rows(sql, (word,))]
    return {name: sorted(rows, key=repr) for name, rows in found.items()}


def blocked_by_the_definition(index):
    beads = {
        bead: json.loads(record) for bead, record in index.rows("SELECT id, record FROM beads JOIN documents USING (n)")
    }
    live = {bead for bead, record in beads.items() if record["status"] not in ("closed", "pinned", "tombstone")}
    edges = [edge for record in beads.values() for edge in record.get("dependencies", ())]
    blocked = set()
    for _ in range(len(beads) + 1):
        for edge in edges:
            target, kind = edge["depends_on_id"], edge["type"]
            children = {e["issue_id"] for e in edges if (e["depends_on_id"], e["type"]) == (target, "parent-child")}
            released = "metadata" in edge and any(beads[child]["status"] == "closed" for child in children)
            present = target in beads and beads[target]["status"] != "tombstone"
            holds = {
                "blocks": target in live,
                "parent-child": target in blocked,
                "waits-for": present and bool(children & live) and not released,
            }
            if edge["issue_id"] in live and holds.get(kind):
                blocked.add(edge["issue_id"])
    return blocked


@seed(20)
@settings(max_examples=80 * SOAK, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(st.lists(ops, min_size=1, max_size=3), st.integers(1, 12)), min_size=8, max_size=30),
    st.randoms(),
)
def test_any_order_and_repetition_gives_one_state_and_the_incremental_index_equals_a_rebuilt_one(drawn, shuffler):
    events = [event([{"do": "create", "bead": bead, "fields": {"title": "red"}}]) for bead in IDS[:3]]
    events += [event(bodies, second) for bodies, second in drawn]
    arrivals = events + shuffler.choices(events, k=5)
    shuffler.shuffle(arrivals)
    incremental, rebuilt = indexed([each] for each in arrivals), indexed([events])
    assert contents(incremental) == contents(rebuilt)
    assert {row[0] for row in incremental.rows("SELECT id FROM beads WHERE blocked")} == blocked_by_the_definition(
        rebuilt
    )


junk = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(), words, times, statuses),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["id", "title", "status", "priority", "labels", "metadata", "due_at", "comments"]),
            inner,
            max_size=4,
        )
    ),
    max_leaves=6,
)
keys = st.sampled_from(
    [
        *("fields", "data", "record", "proof", "add", "remove", "text", "kind", "to", "type", "claim", "after"),
        "lease",
        "id",
        "metadata",
        "key",
        "tag",
    ]
)


@seed(21)
@settings(max_examples=150 * SOAK, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(ops, st.dictionaries(keys, junk, max_size=2)), max_size=8))
def test_sound_events_with_nonsense_inside_never_break_the_index(drawn):
    events = [event([{"do": "create", "bead": bead, "fields": {"title": "red"}}]) for bead in IDS]
    events += [event([body | nonsense], second) for second, (body, nonsense) in enumerate(drawn, start=1)]
    assert [row[0] for row in indexed([events]).rows("SELECT id FROM beads ORDER BY id")] == IDS


def test_a_damaged_line_is_reported_and_never_read_as_another_event():
    dice = random.Random(22)
    original = event([{"do": "note", "bead": "a", "text": "héllo \n wörld"}])
    for _ in range(3000 * SOAK):
        line = bytearray(original.line)
        place = dice.randrange(len(line))
        line[place : place + dice.randrange(4)] = dice.choice(
            [dice.randbytes(dice.randrange(4)), b"[" * 5000, b'"', b"1e999"]
        )
        damage = []
        read = list(read_events(bytes(line), "file", damage.append))
        assert read == [original] or (damage and not read)


def fold(*bodies):
    folded = [Op(0, "e0", 0, 0, "x", {"do": "create", "bead": "a", "fields": {"title": "T"}})]
    folded += [Op(n, f"e{n}", 0, n, "x", body | {"bead": "a"}) for n, body in enumerate(bodies, start=1)]
    assert all(subject_of(each.body) for each in folded)
    return fold_bead("a", folded)


def claim(name, **more):
    return {"do": "claim", "claim": name, "assignee": name, **more}


def confirm(name, after=""):
    return {"do": "confirm", "claim": name, "after": after}


def release(name):
    return {"do": "set", "claim": name, "fields": {"status": "open", "assignee": None}}


@pytest.mark.parametrize(
    ("bodies", "status", "assignee"),
    [
        pytest.param([claim("x"), claim("y")], "in_progress", "x", id="the earlier of two provisional claims"),
        pytest.param([claim("x"), claim("y"), confirm("y")], "in_progress", "y", id="confirmed beats earlier"),
        pytest.param([claim("x"), release("x"), claim("y", after="x")], "in_progress", "y", id="a successor"),
        pytest.param([claim("x"), claim("y"), release("y")], "in_progress", "x", id="a loser's release"),
        pytest.param([claim("x"), claim("y"), {"do": "close", "claim": "y"}], "in_progress", "x", id="a loser's close"),
        pytest.param(
            [claim("x"), release("x"), claim("z", after="x"), claim("y"), confirm("y")],
            "in_progress",
            "y",
            id="a loser's successors lose with it",
        ),
        pytest.param(
            [claim("x"), {"do": "set", "fields": {"status": "open", "assignee": "y"}}],
            "in_progress",
            "x",
            id="an edit made in ignorance of the holder",
        ),
        pytest.param(
            [claim("x"), claim("y", after="x", takeover="x", seen=format_time(1)), {"do": "close", "claim": "x"}],
            "closed",
            "x",
            id="a provisional takeover of a holder who was alive",
        ),
        pytest.param(
            [
                claim("x"),
                claim("y", after="x", takeover="x", seen=format_time(1)),
                confirm("y", "x"),
                {"do": "close", "claim": "x"},
            ],
            "in_progress",
            "y",
            id="a close after a confirmed takeover",
        ),
        pytest.param([{"do": "close"}, claim("x")], "closed", None, id="a claim does not reopen"),
        pytest.param([claim("y", after="missing")], "in_progress", "y", id="a claim whose predecessor is on its way"),
    ],
)
def test_which_claim_counts(bodies, status, assignee):
    record, _ = fold(*bodies)
    assert (record["status"], record.get("assignee")) == (status, assignee)


def test_ops_wait_until_their_bead_is_created():
    note = event([{"do": "note", "bead": "a", "text": "early"}], 2)
    assert indexed([[note]]).rows("SELECT id FROM beads") == []
    created = event([{"do": "create", "bead": "a", "fields": {"title": "T"}}], 1)
    assert json.loads(indexed([[note], [created]]).rows("SELECT record FROM documents")[0][0])["notes"] == "early"
