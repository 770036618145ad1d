"""Ways to read a plan and to look at what came of it, in the plan's own words."""

from bd.api import planning


def read(repo, name, content=None, **options):
    if content is not None:
        repo.write(name, content)
    with repo.context() as ctx:
        return planning.plan(ctx, str(repo.path / name), **options)


def named(planned):
    return {one.key or one.bead.title: one.bead for one in planned.beads}


def tree(planned):
    """Each bead as `parent > name`, with its status unless it is open."""
    names = {bead.id: name for name, bead in named(planned).items()}
    return [
        (f"{names[bead.parent]} > " if bead.parent else "")
        + name
        + ("" if bead.status == "open" else f" [{bead.status}]")
        for name, bead in named(planned).items()
    ]


def rounds(repo, planned):
    """What `bd ready` offers, round after round, as its tasks get done. Nobody closes an epic."""
    names = {bead.id: name for name, bead in named(planned).items()}
    found = []
    with repo.tracker() as tracker:
        while ready := [bead.id for bead in tracker.ready(limit=0) if bead.issue_type != "epic"]:
            found.append(sorted(names[bead_id] for bead_id in ready))
            for bead_id in ready:
                tracker.close(bead_id)
    return found


def warnings(planned):
    return "\n".join(planned.warnings)
