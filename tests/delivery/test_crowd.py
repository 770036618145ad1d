"""Four clones land sixty beads at once, some of which clash, while landers are killed at random."""

import random
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.delivery.scenes import shop
from tests.support import finish
from tests.tracker.helpers import SOAK, posix_only

CLONES, BEADS, PAIRS = 4, 60, 3


def changes(dice):
    """Each bead's files, and the pairs of which only one can land."""
    work = [{f"src/own{number}.py": f"def own{number}\n"} for number in range(BEADS)]
    chosen = dice.sample(range(BEADS), 4 * PAIRS)
    pairs = list(zip(chosen[0::2], chosen[1::2], strict=True))
    for number, (one, other) in enumerate(pairs):
        if number < PAIRS:
            work[one][f"src/shared{number}.py"], work[other][f"src/shared{number}.py"] = "one\n", "other\n"
        else:
            work[one][f"src/shared{number}.py"] = f"def renamed{number}\n"
            work[other][f"src/own{other}.py"] += f"use shared{number}\n"
    return work, pairs


def close_on_branches(clone, work):
    """Through the Python API, which is quicker than a worktree for each."""
    beads = []
    for number, files in work:
        clone.git("checkout", "-qb", f"work-{number}", "main")
        with clone.tracker() as tracker:
            beads.append(tracker.claim(tracker.create(f"Part {number}", id=f"t-{number}").id).id)
            for name, text in files.items():
                clone.write(name, text)
            clone.git("add", "src")
            clone.git("commit", "-qm", f"Part {number}")
            tracker.close(beads[-1], "The part is in place")
    clone.git("checkout", "-q", "main")
    return beads


def keep_landing(clone, beads, dice):
    """In waves, so that the clones race many times. Returns how many landers it killed."""
    killed = 0
    for wave in (beads[start::3] for start in range(3)):
        process = clone.spawn("land", *wave)
        try:
            process.communicate(timeout=dice.uniform(0.5, 8))
        except subprocess.TimeoutExpired:
            process.kill()
            finish(process)
            killed += 1
        time.sleep(dice.uniform(0, 0.3))
    for _ in range(4):
        if finish(clone.spawn("land"), timeout=600).code == 0:
            break
    return killed


@posix_only
@pytest.mark.parametrize("seed", range(SOAK))
def test_main_is_always_green_and_every_good_bead_lands_once(world, seed):
    dice = random.Random(seed)
    (first,) = shop(world)
    for number in range(2 * PAIRS):
        first.write(f"src/shared{number}.py", f"def shared{number}\n")
    first.commit()
    first.git("push", "-q")
    world.remote.git("config", "core.logAllRefUpdates", "true")
    clones = [first, *(world.clone(world.remote, f"clone{number}") for number in range(1, CLONES))]
    work, pairs = changes(dice)
    owned = [close_on_branches(clone, list(enumerate(work))[place::CLONES]) for place, clone in enumerate(clones)]

    with ThreadPoolExecutor(CLONES) as pool:
        killed = list(pool.map(keep_landing, clones, owned, [random.Random(dice.random()) for _ in clones]))
    assert sum(killed) > 0

    judge = world.clone(world.remote, "judge")
    tips = world.remote.git("log", "-g", "--format=%H", "main").split()
    assert len(tips) >= CLONES
    for tip in tips:
        judge.git("checkout", "-q", tip)
        assert subprocess.run(["sh", "gate.sh"], cwd=judge.path).returncode == 0
    landed = Counter(world.remote.git("log", "--format=%(trailers:key=Bead,valueonly)", "main").split())
    assert set(landed.values()) == {1}
    assert len(landed) == BEADS - len(pairs)
    for clone in (*clones, judge):
        clone.bd("sync")
    for number, pair in enumerate(pairs):
        (loser,) = (judge.show(f"t-{one}") for one in pair if f"t-{one}" not in landed)
        assert loser["status"] == "open"
        assert ("conflicts" if number < PAIRS else "is not defined") in loser["comments"][-1]["text"]
