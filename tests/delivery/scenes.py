"""A small project whose one gate fails when a name is used and not defined, and agents who work on it."""

from pathlib import Path

from tests.support import Folder

GATE = """#!/bin/sh
[ -z "$COUNT_RUNS" ] || echo "$PWD" >> "$COUNT_RUNS"
[ -z "$DURING_GATE" ] || sh -c "$DURING_GATE"
for name in $(grep -h '^use ' src/* | cut -c5-); do
  grep -qx "def $name" src/* || { echo "$name is not defined"; exit 1; }
done
"""
CONFIG = "gates:\n  typecheck: none\n  lint: none\n  test: sh gate.sh\nscratch_runs: false"


def shop(world, size=1, *, config="", remote=True):
    clones = world.team(1) if remote else [world.project()]
    first = clones[0]
    first.write("gate.sh", GATE)
    first.write("src/base.py", "def greet\n1\n2\n3\n4\n5\nend\n")
    first.write(".gitignore", ".env\n*.made\n")
    first.configure(f"{CONFIG}\n{config}")
    first.commit("A small project")
    if remote:
        first.git("push", "-q")
    return [first, *(world.clone(world.remote, f"clone{number}") for number in range(1, size))]


class Job:
    """A bead in its own worktree."""

    def __init__(self, clone, title="Add a part", *flags, bead=None, actor=None):
        self.clone = clone
        self.id = bead or clone.create(title, *flags)
        self.env = {"BEADS_ACTOR": actor} if actor else {}
        self.started = clone.json("start", self.id, "--worktree", env=self.env)
        self.branch = self.started["worktree"]["branch"]
        self.tree = Folder(Path(self.started["worktree"]["path"]), clone._world)

    def edit(self, files, *, commit=True):
        for name, text in files.items():
            self.tree.write(name, text)
        if commit:
            self.tree.commit(f"Edit {', '.join(files)}")
        return self

    def close(self, *flags):
        self.tree.bd("close", self.id, "--reason", "The part is in place", *flags, env=self.env)
        return self


def done(clone, files, *flags, commit=True):
    return Job(clone, f"Add {', '.join(files)}", *flags).edit(files, commit=commit).close()


def land(folder, *words, **how):
    """Each bead's status, and the whole report."""
    result = folder.run("--json", "land", *words, **how)
    report = result.json
    assert result.code == (0 if report.get("ok") else 1), result.out + result.err
    return {bead["id"]: bead["status"] for bead in report.get("beads", ())}, report


def on_main(remote, path):
    return remote.git("show", f"main:{path}", check=False)


def push_to_main(world, files):
    """Someone else's work, from a clone of their own."""
    other = world.clone(world.remote, f"other{len(list(world.root.glob('other*')))}")
    for name, text in files.items():
        other.write(name, text)
    other.commit("Someone else's work")
    other.git("push", "-q")
    return other


def state(folder, bead):
    return folder.show(bead)["code"]["state"]
