"""A use case's one event: its steps add ops to a transaction, which lands whole or not at all."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeVar

from bd.errors import Refused
from bd.model.bead import Bead
from bd.model.sharing import Sharing
from bd.text.jsonl import Json
from bd.tracker.context import Context

T = TypeVar("T")


class Transaction(Context):
    """A context with a `change` in the making, whose ops it sees when it reads a bead or a record by its id."""

    def __init__(self, ctx: Context, *, is_rehearsal: bool = False) -> None:
        # Only now, since reads import this module for its types.
        from bd.model.change import Change
        from bd.store.pending import Pending, PendingBeads, PendingRecords

        actor = ctx.actor  # worked out on the original, which keeps it
        vars(self).update(vars(ctx))
        self.is_rehearsal = is_rehearsal
        self.time = ctx.now()
        self.change = Change()
        self._pending = Pending(ctx.replica, self.change, actor, self.time)
        self.beads = PendingBeads(ctx.beads, self._pending)
        self.records = PendingRecords(ctx.replica, self._pending)

    def editable(self, bead_id: str) -> Bead:
        bead = self.beads.get(bead_id)
        if bead.record.get("is_template"):
            hint = "Create a bead from it."
            raise Refused(f"{bead.id} is a template, which cannot be changed", code="template", hint=hint)
        return bead

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        """For a step that the use case can do without: if it fails, its ops are taken back."""
        kept = len(self.change.ops)
        try:
            yield
        except BaseException:
            self._pending.take_back(kept)
            raise


@contextlib.contextmanager
def transaction(ctx: Context, *, log: bool = True) -> Iterator[Transaction]:
    """Hold the lock, with all news taken in; what the block adds lands when it ends. Within another, it joins that.

    With `log=False` the event stays out of the working tree.
    """
    from bd.store import commits

    ctx.require_writable()
    if isinstance(ctx, Transaction):
        yield ctx
        return
    actor = ctx.actor  # it may run git, which need not happen under the lock
    with ctx.replica.locked():
        tx = Transaction(ctx)
        yield tx
        if tx.change.ops:
            sharing = ctx.sharing
            log = log and not sharing.is_routed_elsewhere(ctx.git_user.get("beads.role", ""))
            commits.commit(ctx.replica, _public_and_private(tx, sharing), actor, tx.time, log=log)
            if log and ctx.config.flag("export.auto"):
                from bd.tracker.exporting import auto_export

                auto_export(ctx)


def _public_and_private(tx: Transaction, sharing: Sharing) -> list[list[Json]]:
    """An event about a private bead never leaves the clone, so what it does to other beads needs one of its own."""
    ops = tx.change.ops
    if not sharing.private_types:
        return [ops]
    beads = tx.beads.load({op["bead"] for op in ops if "bead" in op}, deleted=True)
    private = sorted(bead.id for bead in beads if sharing.keeps_private(bead))
    if not private:
        return [ops]
    parts: dict[str, list[Json]] = {}
    for op in ops:
        bead_id = op.get("bead", private[0])  # a lesson or a message may quote it
        parts.setdefault(bead_id if bead_id in private else "", []).append(op)
    return list(parts.values())


def rehearsal(ctx: Context) -> Transaction:
    """A transaction that takes no lock and never lands: for a dry run, or to refuse bad input before slow work."""
    ctx.replica.refresh()
    return Transaction(ctx, is_rehearsal=True)


def rehearsed(ctx: Context, stage: Callable[[Transaction], T]) -> T:
    """Run `stage` twice, so that what it asks git is answered, and kept, before the lock is taken."""
    ctx.require_writable()
    stage(rehearsal(ctx))
    with transaction(ctx) as tx:
        return stage(tx)
