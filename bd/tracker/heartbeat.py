"""Keeps an agent's claims alive while it waits for long work, such as a gate."""

import contextlib
import threading
from collections.abc import Iterator

from bd.errors import BdError
from bd.text.times import MINUTE
from bd.tracker import leases, network
from bd.tracker.context import Context
from bd.tracker.transaction import transaction

_BEATS_PER_LEASE = 6
_LONGEST_PAUSE = 60.0


@contextlib.contextmanager
def kept_alive(ctx: Context) -> Iterator[None]:
    """Renew the claims of `ctx.agent` for as long as the block runs, and tell the other clones."""
    shortest = min((bead.claim.lease for bead in leases.held(ctx) if bead.claim), default=0)
    if not shortest or ctx.readonly:
        yield
        return
    pause = min(shortest / MINUTE * 60 / _BEATS_PER_LEASE, _LONGEST_PAUSE)
    finished = threading.Event()
    beating = threading.Thread(target=_beat, args=(ctx, pause, finished), daemon=True)
    beating.start()
    try:
        yield
    finally:
        finished.set()
        beating.join()


def _beat(waiting: Context, pause: float, finished: threading.Event) -> None:
    """An earlier renewal may not have been pushed, so the first beat always publishes."""
    is_published = False
    while not finished.wait(pause):
        # A context serves one thread. A beat that fails must not stop the work, and the next one tries again.
        with contextlib.suppress(BdError), Context(waiting.workspace, env=waiting.env, clock=waiting.now) as ctx:
            ctx.agent, ctx.checkout = waiting.agent, waiting.checkout
            leases.mark_present(ctx)
            if leases.due_for_renewal(ctx):
                is_published = False
                with transaction(ctx, log=False) as tx:
                    for bead_id, claim_id in leases.due_for_renewal(tx):
                        tx.change.renew(bead_id, claim_id)
            is_published = is_published or network.publish(ctx)
