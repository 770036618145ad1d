"""The query language."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bd.errors import BdError, InvalidInput, LimitExceeded
from bd.model.expression import MOST_COMPARISONS, MOST_NESTING
from bd.store.query import FIELDS, restate
from bd.text.times import parse_time
from tests.compat.upstream import LIVE, comment, edge, ids, jsonl, record

BEADS = [
    record(
        "q-a",
        title="Fix Ünïcode login",
        issue_type="bug",
        priority=0,
        assignee="Ana",
        labels=["ui", "a:b"],
        owner="Ana@example.com",
        description="It's 100% broken",
        updated_at="2025-06-09T12:00:00Z",
        metadata={"Team": "api", "n": 3, "on": True},
        comments=[comment("seen")],
    ),
    record(
        "q-b",
        status="in_progress",
        notes="tried twice",
        spec_id="S-1",
        started_at="2025-03-04T12:00:00Z",
        dependencies=[edge("q-b", "q-a", "parent-child")],
        due_at="2025-06-11T12:00:00Z",
    ),
    record("q-bc", priority=4, pinned=True, labels=["ui"], mol_type="swarm", issue_type="feature"),
    record("q-d", status="closed", closed_at="2025-06-01T12:00:00Z"),
    record("q-gone", status="tombstone"),
]
SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)


@pytest.fixture
def matching(world):
    repo = world.folder("plain")
    repo.write(LIVE, jsonl(*BEADS))
    tracker = repo.tracker(clock=lambda: parse_time("2025-06-10T12:00:00Z"))
    return lambda text, **how: " ".join(sorted(bead.id[2:] for bead in tracker.query(text, **how)))


def test_every_field_and_operator(matching):
    expected = {
        "status=OPEN": "a bc",
        "status!=open": "b d",
        "type=feat": "bc",
        "TYPE != bug": "b bc",
        "priority<2": "a",
        "priority<=P2": "a b",
        "priority>2": "bc",
        "priority>=2": "b bc",
        "priority!=2": "a bc",
        "assignee=ana": "a",
        "assignee=none": "b bc",
        'assignee!=""': "a",
        "owner=ana@example.com": "a",
        "label=ui": "a bc",
        "labels=a:b": "a",
        "label=none": "b",
        "label!=ui": "b",
        "label=UI": "",
        "title=üNÏ": "a",
        "title!='fix ü'": "b bc",
        "desc='it\\'s 100%'": "a",
        "description=none": "b bc",
        "description=_": "",
        "notes=twice": "b",
        "updated>7d": "a",
        "updated<7d": "b bc",
        "updated_at=yesterday": "a",
        "created<2025-02-01": "a b bc",
        "started=2025-03-04": "b",
        "started<=2025-03-04": "b",
        "started<2025-03-04": "",
        "started!=2025-03-04": "",
        "started>=2025-03-04T12:00:00Z": "b",
        "NOT started>1y": "a bc",
        "due<2d": "b",
        "id=q-b": "b",
        "id=q-b*": "b bc",
        "id!='q-b*'": "a",
        "id=q-d": "d",
        "spec=S-*": "b",
        "spec_id=S": "",
        "parent=q-a": "b",
        "pinned=yes": "bc",
        "ephemeral=0": "a b bc",
        "template=true": "",
        "mol_type=swarm": "bc",
        "metadata.Team=api": "a",
        "metadata.n=3": "a",
        "metadata.on=true": "a",
        "has_metadata_key=n": "a",
        "priority=0 OR priority=4 AND type=task": "a",
        "(priority=0 or priority=4) and not type=bug": "bc",
        "NOT (label=ui AND priority=0)": "b bc",
        "NOT NOT id=q-a": "a",
        "id=q-d AND NOT status=open": "d",
        'title=and OR title="x\' OR 1=1 --"': "",
    }
    assert {text: matching(text) for text in expected} == expected
    assert matching("closed>2w", include_closed=True) == "d"


def test_a_mistake_is_named(matching):
    causes = {
        "": "expected a field",
        "status": "after 'status'",
        "status=": "expected a value",
        "(id=a": "`\\)`",
        "id=a id=b": "column 6",
        "title='x": "never closed",
        "!id=a": "write NOT",
        "stats=open": "unknown field",
        "title>a": "no order",
        "priority=high": "invalid priority",
        "pinned=maybe": "cannot be",
        "created>soon": "cannot read the time",
        "created=9999-12-31": "time",
    }
    for text, cause in causes.items():
        with pytest.raises(InvalidInput, match=cause):
            matching(text)


def test_a_query_works_up_to_each_limit_and_is_refused_beyond(matching):
    deep = "parent=q-a"
    for _ in range(MOST_NESTING):
        deep = f"metadata.x=1 OR parent=q-a AND NOT ({deep})"
    wide = " OR ".join(["parent=q-a"] * MOST_COMPARISONS)
    bushy = "parent=q-a"
    for word in ("AND", "OR") * 4:
        bushy = f"({bushy}) {word} ({bushy})"
    for _ in range(MOST_NESTING - 8):
        bushy = f"parent=q-a AND (id=x OR {bushy})"
    assert matching(deep) == matching(wide) == matching(bushy) == "b"
    for text in (f"({deep})", f"{wide} OR id=a", "(" * 100_000):
        with pytest.raises(LimitExceeded):
            matching(text)


def test_any_expression_means_what_logic_says(matching):
    atoms = ["label=ui", "priority<4", "started>1y", "assignee=none", "id=q-bc"]
    everything = {"a", "b", "bc"}

    def extend(inner):
        return st.one_of(
            inner.map(lambda x: (f"NOT ({x[0]})", everything - x[1])),
            st.tuples(inner, inner).map(lambda x: (f"({x[0][0]}) AND ({x[1][0]})", x[0][1] & x[1][1])),
            st.tuples(inner, inner).map(lambda x: (f"{x[0][0]} OR {x[1][0]}", x[0][1] | x[1][1])),
        )

    @SEEDED
    @given(
        st.recursive(st.sampled_from([(atom, set(matching(atom).split())) for atom in atoms]), extend, max_leaves=12)
    )
    def check(case):
        text, expected = case
        assert set(matching(text).split()) == set(matching(restate(text)).split()) == expected

    check()


def test_any_text_is_answered_or_refused(matching):
    value = st.text(max_size=8) | st.sampled_from(["9" * 30 + "d", "0001-01-01", "'\\", "*", "none", "\ud800", "-5y"])
    comparison = st.tuples(st.sampled_from([*FIELDS, "metadata.x"]), st.sampled_from(["=", "!=", "<="]), value)
    piece = comparison.map("".join) | st.sampled_from(["(", ")", "AND", "or", "NOT"]) | value

    @settings(SEEDED, max_examples=400)
    @given(comparison.map("".join) | st.lists(piece, max_size=6).map(" ".join))
    def check(text):
        try:
            assert set(matching(text).split()) <= {"a", "b", "bc", "d"}
        except BdError as error:
            assert error.hint

    check()


def test_the_command_joins_its_words_and_can_show_comments(repo):
    repo.write(LIVE, jsonl(*BEADS))
    assert ids(repo.json("query", "label=ui", "OR", "id=q-d", "--all", "--sort", "id", "-r", "-n", "2")) == [
        "q-d",
        "q-bc",
    ]
    assert "seen" in repo.bd("query", "id=q-a", "--comments")
    assert repo.json("query", "id=q-a", "--comments")[0]["comments"][0]["text"] == "seen"
    assert (
        repo.bd("query", "--parse-only", "id=a or not (id=b or title='c d')")
        == 'id=a OR (NOT id=b AND NOT title="c d")\n'
    )
