"""Clones and worktrees do random things, with partitions, skewed clocks and an outsider, and must end in agreement."""

import random

import pytest

from bd import NotFound, Refused, SyncFailed
from bd.text.times import DAY, MINUTE
from tests.tracker.helpers import SOAK, Clock, everything, home
from tests.trust.scenes import leak, on_branch

STEPS = 90


class Simulation:
    more_actions = ()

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
        actions += self.more_actions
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


class OpenSourceSimulation(Simulation):
    """The team also has a fork and another project as remotes, looks at pull requests, and leaks secrets."""

    def __init__(self, world, seed):
        super().__init__(world, seed)
        self.fork = world.clone(world.remote, "fork.git", "--bare")
        self.outsider = world.clone(self.fork, "outsider")
        self.vendor, library = world.repository("vendor.git", "--bare"), world.project("library")
        library.git("remote", "add", "origin", self.vendor.path)
        library.create("UNWANTED library task")
        library.bd("sync")
        for clone in self.clones:
            clone.git("remote", "add", "fork", self.fork.path)
            clone.git("remote", "add", "vendor", self.vendor.path)
        self.elsewhere = self.refs_elsewhere()
        self.secrets = []
        self.more_actions = [self.vandalise, self.fetch, self.review, self.leak, self.redact] * 2

    def refs_elsewhere(self):
        return self.fork.git("for-each-ref"), self.vendor.git("for-each-ref")

    def vandalise(self, place, tracker, number):
        assert self.refs_elsewhere() == self.elsewhere, "something reached another remote"
        outsider = self.outsider
        outsider.git("checkout", "-qB", "pr")
        bead = self.dice.choice(self.beads[:2])
        for line in (["update", bead, "--claim"], ["note", bead, "UNWANTED"], ["remember", f"UNWANTED {number}"]):
            outsider.run("--actor", "UNWANTED", *line)
        outsider.write(".beads/issues.jsonl", f'{{"id":"t-x{number}","title":"UNWANTED"}}\n')
        outsider.bd("sync")
        outsider.commit()
        outsider.git("push", "-qf", "origin", "pr")
        self.elsewhere = self.refs_elsewhere()

    def fetch(self, place, tracker, number):
        place.git("fetch", "-q", "--multiple", "fork", "vendor")

    def review(self, place, tracker, number):
        """Check the pull request out, work there for a while, and reject it."""
        self.fetch(place, tracker, number)
        if not place.git("rev-parse", "-q", "--verify", "fork/pr", check=False):
            return
        branch = place.git("branch", "--show-current")
        place.commit()
        place.git("checkout", "-q", "--detach", "fork/pr")
        try:
            self.dice.choice([self.note, self.claim, self.sync])(place, tracker, number)
        finally:
            place.git("checkout", "-q", branch)

    def leak(self, place, tracker, number):
        self.secrets.append(f"hunter-{number}-{self.dice.getrandbits(64):x}")
        leak(place, self.beads[0], f"it is {self.secrets[-1]}")

    def redact(self, place, tracker, number):
        """The clone that redacts need not have seen the secret yet."""
        if self.secrets:
            place.run("redact", self.dice.choice(self.secrets), *(["--rewrite"] if number % 2 else []))


@pytest.mark.parametrize("seed", range(2 * SOAK))
def test_no_outsiders_event_enters_nothing_leaves_and_no_redacted_text_returns(world, seed):
    simulation = OpenSourceSimulation(world, seed)
    for number in range(STEPS * 2 // 3):
        simulation.step(number)
    for secret in simulation.secrets:
        simulation.clones[2].bd("redact", secret)
    simulation.clones[2].git("remote", "set-url", "origin", simulation.remote)
    simulation.clones[2].bd("redact", "--rewrite")
    simulation.settle()
    fresh = world.clone(world.remote, "fresh")
    assert all(everything(tracker) == everything(fresh.tracker()) for tracker in simulation.trackers)
    assert all(text in fresh.show(bead)["notes"].splitlines() for bead, text in simulation.notes)
    assert fresh.show(simulation.beads[0]).get("notes", "").count("it is [REDACTED]") == len(simulation.secrets) > 0
    assert simulation.refs_elsewhere() == simulation.elsewhere
    for text in ("UNWANTED", "hunter-"):
        assert not on_branch(world.remote, text)
        assert not any(text in (home(clone) / "journal").read_text() for clone in (*simulation.clones, fresh))
