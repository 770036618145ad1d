import re

import pytest

from bd.agents import reservations, scopes
from bd.agents.notices import notices
from bd.agents.reservations import reserved_by_others
from bd.api.teamwork import heartbeat, release, reserve
from bd.errors import BdError
from bd.tracker import network
from tests.agents.helpers import Clock, code, data, exchange, register
from tests.support import finish


def refusal(action, *args, **options):
    with pytest.raises(BdError) as caught:
        action(*args, **options)
    return caught.value.code


def standing(tracker):
    return [(one.holder.name, one.scope) for one in reservations.standing(tracker.context)]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("src", "src", True),
        ("src", "src/a/b.py", True),
        (".", "docs", True),
        ("SRC/A.py", "src/a.py", True),
        ("ação", "ac\u0327a\u0303o/x", True),
        ("src/a", "src/ab", False),
        ("src/[id].tsx", "src/i.tsx", False),
    ],
)
def test_overlap(one, other, expected):
    assert scopes.overlap(one, other) == scopes.overlap(other, one) == expected


def test_scopes_count_from_the_root_however_they_are_written(repo, tracker, world):
    nested = repo.worktree("project/trees/side")
    (world.root / "link").symlink_to(repo.path)
    spellings = [
        "src/api",
        " src/api/ ",
        "src/api/*",
        "src/api/**",
        "src\\api\\",
        "src//x/../api",
        "./api",
        "../src/api",
    ]
    spellings += [str(root / "src/api") for root in (repo.path, nested.path, world.root / "link")]
    assert {scopes.parse_scope(tracker.workspace, text, str(repo.path / "src")) for text in spellings} == {"src/api"}
    assert scopes.parse_scope(tracker.workspace, "*") == "."
    for outside in ("", "../other", "src/../../x", str(world.root)):
        assert refusal(scopes.parse_scope, tracker.workspace, outside) == "INVALID_ARGS"


def test_reserving_and_releasing_in_beadboards_shape(repo):
    register(repo, "fox", "owl")
    made = data(repo, "reserve", "--agent", "fox", "--scope", "src/*", "--bead", "elsewhere-1")
    assert re.fullmatch(r"res_\d{8}_\d{6}_[0-9a-f]{4}", made["reservation_id"])
    assert list(made)[1:] == ["scope", "agent_id", "bead_id", "state", "created_at", "expires_at", "released_at"]
    assert (made["scope"], made["state"], made["released_at"]) == ("src", "active", None)
    owl = ("--agent", "owl", "--bead", "x-1", "--scope")
    assert code(repo, "reserve", *owl, "src/a.py", "--takeover-stale") == "RESERVATION_CONFLICT"
    for ttl in ("4", "1441", "1.5", "soon"):
        assert code(repo, "reserve", *owl, "docs", "--ttl", ttl) == "INVALID_ARGS"
    assert code(repo, "reserve", "--agent", "cat", "--bead", "x-1", "--scope", "docs") == "AGENT_NOT_FOUND"
    assert code(repo, "reserve", "docs") == code(repo, "release") == "CLI_ERROR"
    assert code(repo, "release", "--agent", "owl", "--scope", "src") == "RELEASE_FORBIDDEN"
    assert code(repo, "release", "--agent", "fox", "--scope", "src/a.py") == "RESERVATION_NOT_FOUND"
    assert data(repo, "status")["reservations"] == [made]
    assert data(repo, "status", "--agent", "owl")["reservations"] == []
    ended = data(repo, "release", "--agent", "fox", "--scope", "src/")
    assert (ended["reservation_id"], ended["state"], bool(ended["released_at"])) == (
        made["reservation_id"],
        "released",
        True,
    )
    assert data(repo, "reserve", *owl, "src/a.py")["agent_id"] == "owl"


def test_a_reservation_needs_no_registration_and_ends_with_its_bead(repo):
    bead = repo.create("Job")
    repo.bd("update", bead, "--claim")
    assert data(repo, "reserve", "src")["bead_id"] == bead
    assert "not patterns" in repo.run("agent", "reserve", "docs/*.md").err
    side = repo.worktree("side")
    assert "reserved by tester in another checkout" in side.run("agent", "reserve", "src", "--bead", "t-2").err
    repo.bd("close", bead)
    assert data(side, "reserve", "src", "--bead", "t-2")["scope"] == "src"


def test_reserving_again_replaces_ones_own(tracker):
    first, second = reserve(tracker.context, "src", "t-1", ttl=5), reserve(tracker.context, "src/", "t-1")
    assert [one.key for one in reservations.standing(tracker.context)] == [second.key]
    assert second.expires > first.expires


def test_a_quiet_holders_reservation_goes_only_to_who_asks_for_it(repo):
    clock = Clock()
    fox, owl = repo.tracker("fox", clock=clock), repo.tracker("owl", clock=clock)
    reserve(fox.context, "src", "t-1")
    clock.minutes = 10
    fox.attend()
    clock.minutes = 24
    assert refusal(reserve, owl.context, "src/a", "t-2", takeover_stale=True) == "RESERVATION_CONFLICT"
    clock.minutes = 26
    assert refusal(reserve, owl.context, "src/a", "t-2") == "RESERVATION_STALE_FOUND"
    reserve(owl.context, "src/a", "t-2", takeover_stale=True)
    assert standing(fox) == [("owl", "src/a")]
    assert [notice.kind for notice in notices(fox.context)] == ["lost-reservation"]


def test_an_expired_reservation_is_retired_once_without_dirtying_the_tree(repo):
    fox, owl = repo.tracker("fox", clock=Clock(-6)), repo.tracker("owl")
    reserve(fox.context, "src", "t-1", ttl=5)
    repo.commit()
    assert reserved_by_others(owl.context, "src/a.py") == []
    assert refusal(release, repo.context("fox"), "src") == "RESERVATION_NOT_FOUND"
    assert refusal(reserve, owl.context, "src", "t-2") == "RESERVATION_STALE_FOUND"
    assert [data(repo, "status")["summary"]["expired"] for _ in range(2)] == [1, 0]
    assert repo.git("status", "--porcelain") == ""
    assert reserve(owl.context, "src", "t-2").state == "active"


def test_hooks_can_ask_whether_a_path_is_anothers(repo, world):
    fox, owl = repo.tracker("fox"), repo.tracker("owl")
    reserve(fox.context, "src/api", "t-1")
    assert reserved_by_others(owl.context, str(repo.path / "src/api/new.py"))[0].holder.name == "fox"
    for tracker, path in ((fox, "src/api/new.py"), (owl, "src"), (owl, str(world.root / "src/api"))):
        assert reserved_by_others(tracker.context, path) == []


def test_of_racing_processes_exactly_one_reserves(repo):
    racers = [
        repo.spawn("--json", "--actor", f"agent-{n}", "agent", "reserve", "src" + "/x" * n, "--bead", "t-1")
        for n in range(4)
    ]
    codes = sorted((finish(racer).json["error"] or {"code": "won"})["code"] for racer in racers)
    assert codes == ["RESERVATION_CONFLICT"] * 3 + ["won"]


@pytest.mark.parametrize("order", [1, -1])
def test_overlaps_made_offline_settle_alike_in_every_clone(world, order):
    left, right = world.team(2, synced=False)
    fox, owl = left.tracker("fox"), right.tracker("owl")
    reserve(fox.context, "src", "t-1")
    reserve(owl.context, "src/a.py", "t-2")
    reserve(owl.context, "docs", "t-2")
    reserve(fox.context, "src", "t-1")  # extending it does not put it behind the other
    exchange(*[fox, owl][::order])
    assert standing(fox) == standing(owl) == [("fox", "src"), ("owl", "docs")]
    assert notices(fox.context) == []
    assert "You lost your reservation of src/a.py: src is reserved by fox" in notices(owl.context)[0].line
    release(fox.context, "src")
    owl.sync()
    assert standing(fox) == standing(owl) == [("owl", "docs")]
    assert notices(owl.context) == []


def test_once_clones_sync_a_reservation_holds_across_them_at_once(two_clones):
    clock = Clock()
    fox, owl = two_clones[0].tracker("fox", clock=clock), two_clones[1].tracker("owl", clock=clock)
    reserve(fox.context, "src", "t-1")
    clock.minutes = 12
    heartbeat(fox.context)
    clock.minutes = 20
    assert refusal(reserve, owl.context, "src", "t-2", takeover_stale=True) == "RESERVATION_CONFLICT"
    release(fox.context, "src")
    assert reserve(owl.context, "src", "t-2").state == "active"


def test_a_rival_that_arrives_during_the_push_is_a_conflict(two_clones, monkeypatch):
    fox, owl = two_clones[0].tracker("fox", clock=Clock(-1)), two_clones[1].tracker("owl")
    publish = network.publish

    def after_the_rival(ctx):
        monkeypatch.setattr(network, "publish", publish)
        reserve(fox.context, "src", "t-1")
        return publish(ctx)

    monkeypatch.setattr(network, "publish", after_the_rival)
    assert refusal(reserve, owl.context, "src", "t-2") == "RESERVATION_CONFLICT"
    assert (standing(owl), notices(owl.context)) == ([("fox", "src")], [])
