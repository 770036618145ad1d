"""The released commit and this code read each other's data, whole, and can work side by side."""

import shutil

import pytest

from tests.released import story
from tests.support import PROJECT, finish

_reference = {}


def key_paths(value, path=()):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, path)}
    if isinstance(value, dict):
        return {found for key, item in value.items() for found in ((*path, key), *key_paths(item, (*path, key)))}
    return set()


def only(paths, value, path=()):
    if isinstance(value, list):
        return [only(paths, item, path) for item in value]
    if isinstance(value, dict):
        return {key: only(paths, item, (*path, key)) for key, item in value.items() if (*path, key) in paths}
    return value


def write_story(*writers):
    story.set_up(writers[0])
    for chapter in story.CHAPTERS:
        story.tell(chapter, writers)


@pytest.fixture
def released_keys(world, released):
    """The keys that the released commit shows of its own story. Only others may be missing on either side."""
    if not _reference:
        alone = released(world.repository("reference"))
        write_story(alone)
        _reference["keys"] = key_paths(story.answers(alone))
    return _reference["keys"]


def assert_agree(old, new, released_keys):
    paths = released_keys | key_paths(old)
    for question in old:
        assert only(paths, new[question], (question,)) == old[question], question


def copies(world, repo):
    """Another clone for each carrier, which alone brings the whole tracker. None has an index."""
    repo.commit()
    from_log = world.clone(repo, "log")
    from_journal = world.clone(repo, "journal")
    shutil.rmtree(from_journal.path / ".beads/log")
    from_journal.write(".git/beads/journal", (repo.path / ".git/beads/journal").read_bytes())
    return from_log, from_journal


def test_agreement_overlooks_new_keys_and_nothing_else():
    keys = {("show",), ("show", "id"), ("show", "labels")}
    plain, labelled = {"show": [{"id": "a"}]}, {"show": [{"id": "a", "labels": ["x"]}]}
    assert_agree(plain, {"show": [{"id": "a", "new": 1}]}, keys)
    for old, new in ((plain, labelled), (labelled, plain), (plain, {"show": [{"id": "b"}]}), (plain, {"show": []})):
        with pytest.raises(AssertionError):
            assert_agree(old, new, keys)


def test_a_released_process_runs_the_released_code(world, released, released_source, monkeypatch):
    """`ReleasedFolder.run` checks that for itself, on every command."""
    old = released(world.folder("anywhere"))
    monkeypatch.setenv("PYTHONVERBOSE", "1")
    traced = finish(old.spawn("version", "--json"))
    assert traced.json["version"] == "0.9.0"
    assert str(released_source / "bd/cli/main.py") in traced.err
    assert str(PROJECT / "bd/__init__.py") not in traced.err


def test_what_the_release_wrote_opens_whole(world, released, released_keys):
    repo = world.repository()
    write_story(released(repo))
    written = story.answers(released(repo))
    for reader in (*copies(world, repo), repo):
        assert_agree(written, story.answers(reader), released_keys)


def test_the_release_reads_what_is_written_now(world, released, released_keys):
    repo = world.repository()
    write_story(repo)
    written = story.answers(repo)
    assert released_keys - key_paths(written) == set()
    for reader in (*copies(world, repo), repo):
        assert_agree(story.answers(released(reader)), written, released_keys)


@pytest.mark.parametrize("first", ["released", "current"])
def test_both_share_one_clone_in_turns(world, released, released_keys, first):
    new = world.repository()
    old = released(new)
    write_story(*((old, new) if first == "released" else (new, old)))
    assert_agree(story.answers(old), story.answers(new), released_keys)


def test_both_claim_at_once_in_one_clone_and_no_bead_goes_twice(repo, released):
    ids = {repo.create(f"Work {number}") for number in range(4)}
    versions = [repo, released(repo)] * 2
    racers = [bd.spawn("ready", "--claim", "--json", "--actor", f"agent-{n}") for n, bd in enumerate(versions)]
    assert {finish(racer).json[0]["id"] for racer in racers} == ids


@pytest.mark.parametrize("first", ["released", "current"])
def test_they_sync_with_each_other(world, released, released_keys, first):
    remote = world.repository("remote.git", "--bare")
    founder = world.repository("founder")
    founder = released(founder) if first == "released" else founder
    story.set_up(founder)
    founder.git("remote", "add", "origin", remote.path)
    founder.git("push", "-q", "-u", "origin", "main")
    founder.bd("sync")
    joiner = world.clone(remote, "joiner")
    joiner = joiner if first == "released" else released(joiner)
    for chapter, writer, reader in zip(story.CHAPTERS, [founder, joiner] * 2, [joiner, founder] * 2, strict=True):
        story.tell(chapter, [writer])
        assert writer.json("sync")["status"] == "synced"
        assert reader.json("sync")["received"] > 0
        shutil.copy(writer.path / ".beads/config.yaml", reader.path / ".beads")
    old, new = (founder, joiner) if first == "released" else (joiner, founder)
    assert_agree(story.answers(old), story.answers(new), released_keys)

    assert founder.json("update", "t-back", "--claim", "--actor", "ana")[0]["claim"]["state"] == "confirmed"
    assert joiner.fails("update", "t-back", "--claim", "--actor", "bob")["code"] == "already_claimed"
