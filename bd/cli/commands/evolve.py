from __future__ import annotations

from bd.api import learning
from bd.cli.app import App
from bd.cli.declaring import bead_argument, declare, switch
from bd.errors import InvalidInput
from bd.views.learned import ProposalJson, applied_lines, proposal_json, proposal_lines


@declare(
    bead_argument(required=False),
    switch("--apply", help="Make the change of the proposal ID."),
    switch("--all", "everything", help="Also list proposals that were applied or declined."),
)
def command(app: App, bead_id: str | None, apply: bool, everything: bool) -> list[ProposalJson] | ProposalJson:
    """List the changes that patterns suggest, or apply one."""
    if apply and not bead_id:
        raise InvalidInput("no proposal is named", hint="`bd evolve` lists them; then run `bd evolve --apply ID`.")
    if bead_id and apply:
        app.confirm(applied_lines(applied := learning.apply_proposal(app.ctx, bead_id)))
        return proposal_json(applied)
    if bead_id:
        app.show(proposal_lines([one := learning.proposal(app.ctx, bead_id)]))
        return proposal_json(one)
    app.show(proposal_lines(found := learning.proposals(app.ctx, everything=everything)))
    if not any(one.proposal.is_open for one in found):
        app.show("No open proposals.")
    return [*map(proposal_json, found)]
