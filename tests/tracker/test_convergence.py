"""Clones and worktrees do random things, with partitions and skewed clocks, and must end in agreement."""

import random

import pytest

from bd import NotFound, Refused, SyncFailed
from bd.text.times import DAY, MINUTE
from tests.tracker.helpers import SOAK, Clock, everything

STEPS = 90


class Simulation:
    def __init__(self, world, seed):
        self.dice = random.Random(seed)
        self.remote = world.root / "remote.git"
        self.clones = world.team(3)
        self.places = [*self.clones, self.clones[0].worktree("side0"), self.clones[1].worktree("side1")]
        self.trackers = [place.tracker(f"agent-{n}", clock=Clock()) for n, place in enumerate(self.places)]
        self.beads = [self.trackers[0].create(f"Seed {n}").id for n in range(2)]
        self.notes = []
        self.confirmed = {}  # bead: the agent who was told "confirmed" and has not let go
        for tracker in self.trackers:
            tracker.sync()

    def step(self, number):
        index = self.dice.randrange(len(self.places))
        actions = [self.create, self.edit, self.commit, self.integrate, self.undo, self.partition, self.skew]
        actions += [self.note, self.sync, self.let_go] * 2 + [self.claim] * 4
        action = self.dice.choice(actions)
        try:
            action(self.places[index], self.trackers[index], number)
        except (NotFound, Refused, SyncFailed):
            return  # a bead that has not arrived, a lost race or a partition

    def create(self, place, tracker, number):
        self.beads.append(tracker.create(f"Bead {number}").id)

    def note(self, place, tracker, number):
        self.notes.append((tracker.note(self.dice.choice(self.beads), f"note {number}").id, f"note {number}"))

    def edit(self, place, tracker, number):
        bead, other = self.dice.choice(self.beads), self.dice.choice(self.beads)
        tracker.update(bead, priority=number % 5, add_labels=[f"l{number % 3}"], remove_labels=[f"l{number % 2}"])
        if not tracker.get(bead).claim:
            tracker.update(bead, status=self.dice.choice(["blocked", "open", "open"]))
        tracker.add_dependency(bead, other)

    def claim(self, place, tracker, number):
        bead = tracker.claim(self.dice.choice(self.beads[:3]))
        if bead.claim.confirmed:
            assert self.confirmed.setdefault(bead.id, tracker.actor) == tracker.actor, "two confirmed holders"

    def let_go(self, place, tracker, number):
        for bead in tracker.held()[:1]:
            if number % 4:
                tracker.update(bead.id, status="open")
            else:
                tracker.close(bead.id, force=True)
            if self.confirmed.get(bead.id) == tracker.actor:
                del self.confirmed[bead.id]

    def sync(self, place, tracker, number):
        tracker.sync()

    def commit(self, place, tracker, number):
        place.commit()
        place.git("push", "-q", "--force", self.remote, f"HEAD:refs/heads/from-{place.path.name}")

    def integrate(self, place, tracker, number):
        branch = self.dice.choice(["main", *(f"from-{other.path.name}" for other in self.places)])
        if place.git("ls-remote", self.remote, branch):
            place.commit()
            place.git("pull", "-q", "--no-edit", self.dice.choice(["--rebase", "--no-rebase"]), self.remote, branch)

    def undo(self, place, tracker, number):
        steps = [("clean", "-fdxq"), ("stash", "-uq")]
        if place.git("rev-list", "--count", "HEAD") != "1":
            steps += [("reset", "-q", "HEAD~"), ("reset", "-q", "--hard", "HEAD~")]
        place.git(*self.dice.choice(steps))

    def partition(self, place, tracker, number):
        place.git("remote", "set-url", "origin", self.dice.choice([self.remote, self.remote.with_name("nowhere")]))

    def skew(self, place, tracker, number):
        tracker.now.offset = self.dice.choice([-DAY, -MINUTE, 0, MINUTE, DAY])

    def settle(self):
        for clone in self.clones:
            clone.git("remote", "set-url", "origin", self.remote)
        for tracker in self.trackers * 2:
            tracker.sync()


@pytest.mark.parametrize("seed", range(4 * SOAK))
def test_random_histories_converge_with_every_write_kept_and_one_confirmed_holder(world, seed):
    simulation = Simulation(world, seed)
    for number in range(STEPS):
        simulation.step(number)
    simulation.settle()
    fresh = world.clone(world.remote, "fresh").tracker()
    assert all(everything(tracker) == everything(fresh) for tracker in simulation.trackers)
    assert sorted(bead.id for bead in fresh.context.select().beads()) == sorted(simulation.beads)
    assert all(text in fresh.get(bead).notes.splitlines() for bead, text in simulation.notes)
    assert all(fresh.get(bead).claim.holder.name == holder for bead, holder in simulation.confirmed.items())
    assert fresh.warnings() == []
