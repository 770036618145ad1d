import random
from itertools import pairwise

from bd.api.overview import status
from bd.model import graph as ordering
from bd.text.times import HOUR


def test_the_summary_agrees_with_the_lists(repo):
    now = [repo.tracker().now() - 100 * HOUR]
    tracker = repo.tracker(clock=lambda: now[0])
    epic = tracker.create("epic", issue_type="epic")
    child = tracker.create("child", parent=epic.id)
    first, second, taken, gone = (tracker.create(title) for title in ("first", "second", "taken", "gone"))
    tracker.add_dependency(second.id, first.id)
    tracker.delete([gone.id])
    now[0] += 3 * HOUR
    tracker.close(child.id, "done")
    tracker.claim(taken.id)

    found = repo.json("stats")

    assert found["summary"] == {
        "total_issues": 5,
        "open_issues": 3,
        "in_progress_issues": 1,
        "closed_issues": 1,
        "blocked_issues": len(repo.json("blocked")),
        "deferred_issues": 0,
        "ready_issues": len(repo.json("ready")),
        "pinned_issues": 0,
        "epics_eligible_for_closure": 1,
        "average_lead_time_hours": 3.0,
    }
    assert (found["summary"]["ready_issues"], found["summary"]["blocked_issues"]) == (2, 1)
    assert found["last_24_hours"] == {"created": 0, "closed": 0}
    assert found["holdups"] == [{"id": first.id, "title": "first", "holds_up": 1}]
    mine = repo.json("status", "--assigned", "--no-activity")
    assert (mine["summary"]["total_issues"], mine["holdups"], "last_24_hours" in mine) == (1, [], False)


def test_an_empty_tracker_has_figures_too(repo):
    assert set(repo.json("status")["summary"].values()) == {0}
    assert repo.bd("status") == "0 beads: 0 open, 0 ready, 0 in progress, 0 blocked, 0 deferred, 0 closed\n"


def test_holdups_follow_every_kind_of_block_and_count_each_bead_once(tracker):
    names = ("root", "left", "right", "epic", "child", "batch", "part", "after", "done", "freed")
    ids = {name: tracker.create(name).id for name in names}
    edges = [
        *(("left", "root", "blocks"), ("right", "root", "conditional-blocks")),
        *(("epic", "left", "blocks"), ("epic", "right", "blocks"), ("child", "epic", "parent-child")),
        *(("part", "batch", "parent-child"), ("after", "batch", "waits-for")),
        *(("freed", "done", "blocks"), ("freed", "root", "related")),
    ]
    tracker.add_dependencies([(ids[source], ids[target], kind) for source, target, kind in edges])
    tracker.close(ids["done"], "done")

    found = status(tracker.context)

    assert [(bead.title, waiting) for bead, waiting in found.holdups] == [("root", 4), ("part", 1)]
    path = [bead.title for bead in tracker.load(found.critical_path)]
    assert path in (["root", "left", "epic", "child"], ["root", "right", "epic", "child"])


def test_reach_matches_a_plain_walk_on_graphs_with_loops():
    chance = random.Random(1)
    for _ in range(100):
        linked = ordering.links((str(chance.randrange(12)), str(chance.randrange(12))) for _ in range(14))
        counts = ordering.reach(linked)
        for start in linked:
            walked = [start]
            for node in walked:
                walked += [other for other in linked.get(node, ()) if other not in walked]
            assert counts[start] == len(walked) - 1
        path = ordering.longest_path(list(linked), linked)
        assert len(set(path)) == len(path) > 1
        assert all(later in linked[earlier] for earlier, later in pairwise(path))
