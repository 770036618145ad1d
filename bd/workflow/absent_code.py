"""Tells when a bead is ready only because of a blocker whose code this checkout does not have."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from bd.errors import BdError
from bd.git.layout import enclosing_checkout
from bd.git.run import Git
from bd.model.bead import Bead
from bd.model.proof import Proof, proof_of
from bd.model.vocabulary import BLOCKING_EDGES
from bd.text.jsonl import Json, compact
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.git.history import Code


class Absent(NamedTuple):
    """The work of a closed blocker that this checkout lacks."""

    blocker: str
    branch: str | None
    commit: str | None
    uncommitted: bool

    def __str__(self) -> str:
        place = f"branch {self.branch}" if self.branch else "a detached HEAD"
        if self.commit:
            place += f", {'uncommitted on top of' if self.uncommitted else 'commit'} {self.commit[:10]}"
        else:
            place += ", before its first commit"
        return f"the code of {self.blocker} is not in this checkout; it was closed on {place}"

    def to_json(self) -> Json:
        return self._asdict()


def absent_code(ctx: Context, beads: Sequence[Bead]) -> dict[str, list[Absent]]:
    """By bead id. Git is asked again only once HEAD or the index has moved."""
    blockers = {bead.id: [e["depends_on_id"] for e in bead.edges if e["type"] in BLOCKING_EDGES] for bead in beads}
    wanted = sorted({blocker for ids in blockers.values() for blocker in ids})
    proofs = {other.id: proof_of(other) for other in ctx.beads.load(wanted)}
    codes = {blocker: _code(proof) for blocker, proof in proofs.items() if proof and proof.files}
    checkout = enclosing_checkout(ctx.workspace.work_root) if codes else None
    if not checkout:
        return {}

    def ask_git() -> list[bool]:
        from bd.git.presence import have_code

        return have_code(Git(checkout.root, ctx.env), list(codes.values()))

    paths = [os.path.join(checkout.git_dir, *name.split("/")) for name in ("HEAD", "logs/HEAD", "index")]
    try:
        present = ctx.cached("code", paths, ask_git, salt=compact(codes))
    except BdError:  # advice is not worth failing a read for
        return {}
    absent = {
        blocker: Absent(blocker, code["branch"], code["commit"], code["uncommitted"])
        for (blocker, code), is_here in zip(codes.items(), present, strict=True)
        if not is_here
    }
    return {bead: found for bead, ids in blockers.items() if (found := [absent[i] for i in ids if i in absent])}


def _code(proof: Proof) -> "Code":
    return {
        "branch": proof.branch,
        "commit": proof.commit,
        "uncommitted": proof.uncommitted,
        "files": dict(proof.files),
    }
