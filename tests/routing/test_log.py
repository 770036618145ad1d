import pytest

from bd.routing import antecedents
from bd.routing.log import FILE, OLDER_FILE, ROTATE_BYTES, RoutingLog, loggable
from bd.routing.metrics import measure
from bd.text.times import DAY

TOKEN = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def log(tmp_path):
    return RoutingLog(str(tmp_path))


def decision(**fields):
    usual = {"request": "x", "category": "bug", "mode": "DEBUG", "confidence": 0.9, "tokens": 5, "budget": 9}
    return {**usual, "ms": 4, "time": 0, **fields}


def test_recent_gives_one_agents_last_five_with_what_became_of_them(log):
    ids = [log.add(agent="ana", request=str(number)) for number in range(7)]
    log.add(agent="ana2", request='quoting "agent":"ana"')
    log.amend(ids[5], bead="bd-1")
    log.amend(ids[0], bead="bd-0")
    assert [(row["request"], row.get("bead")) for row in log.recent("ana")] == [
        *(("6", None), ("5", "bd-1"), ("4", None), ("3", None), ("2", None))
    ]
    assert len(log.all()) == 8


def test_a_full_log_is_rotated_and_read_across_the_seam(log, tmp_path):
    def fill():
        return log.add(agent="bob", request="x" * (ROTATE_BYTES - 100))

    oldest = log.add(agent="ana", request="oldest")
    fill()
    fill()
    last_before = log.add(agent="ana", request="last before the seam")
    log.amend(last_before, bead="bd-1")
    assert (tmp_path / FILE).stat().st_size < 100 < ROTATE_BYTES < (tmp_path / OLDER_FILE).stat().st_size
    assert [(row["id"], row["bead"]) for row in log.recent("ana")] == [(last_before, "bd-1")]
    assert len(log.all()) == 2 and oldest not in [row["id"] for row in log.all()]


def test_a_torn_line_costs_only_itself(log, tmp_path):
    log.add(agent="ana", request="before")
    with open(tmp_path / FILE, "ab") as file:
        file.write(b'\n7\n\xff\n{"id":"x","agent":"ana","req')
    log.add(agent="ana", request="after")
    assert [row["request"] for row in log.all()] == ["before", "after"]


@pytest.mark.parametrize("offset", [0, 980, 999_000 - 20])
def test_no_part_of_a_secret_survives_wherever_a_paste_is_cut(offset):
    kept = loggable(("word " * 200_000)[:offset] + f" {TOKEN} " + "word " * ((1_000_000 - offset) // 5))
    assert "a1B2c3" not in kept and len(kept) <= 2001


def test_the_five_metrics():
    rows = [
        decision(bead="done"),
        decision(bead="abandoned", correction={"category": "bug", "mode": "DEBUG"}),
        decision(bead="ongoing", correction={"category": "devops", "mode": "IMPLEMENT"}, compressions=2),
        decision(bead="gap", faults=1, tokens=10),
        decision(category="unknown", mode=None),
        decision(answered=True, ms=120),
    ]
    stats = measure(rows, {"done": True, "gap": True, "abandoned": False}.get)
    assert {name: (stat.get("count"), stat["of"], stat["met"]) for name, stat in list(stats.items())[1:]} == {
        "classification_accuracy": (3, 4, False),
        "chain_execution_success": (1, 3, False),
        "clarification_rate": (1, 5, False),
        "budget_compliance": (5, 6, False),
        "routing_latency_ms": (None, 6, False),
    }
    assert (stats["routing_latency_ms"]["value"], stats["routing_latency_ms"]["median"]) == (120, 4)
    assert stats["budget_compliance"]["compressed"] == 1


def test_targets_are_met_at_their_edge():
    stats = measure([decision()] * 9 + [decision(category="unknown")], {}.get)
    assert (stats["clarification_rate"]["value"], stats["clarification_rate"]["met"]) == (0.1, True)


def test_an_empty_log_claims_nothing():
    assert {stat["value"] for stat in list(measure([], {}.get).values())[1:]} == {None}


def test_a_follow_up_means_the_task_it_names_or_else_the_latest():
    tasks = antecedents.tasks_in(
        [
            decision(request="hmm", category="unknown", time=DAY + 3),
            decision(request="document the export", time=DAY + 2, correction={"category": "document"}),
            decision(request="the header overlaps", time=DAY + 1),
            decision(request="the footer is ancient", time=0),
        ],
        DAY + 4,
    )
    assert antecedents.antecedent("same for the footer", tasks)[:2] == ("document the export", "document")
    assert antecedents.antecedent("same for the mobile header", tasks).request == "the header overlaps"
