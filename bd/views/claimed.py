"""What a new holder reads, by whichever way it claimed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.views.detail import handoff_lines
from bd.views.words import named_ids

if TYPE_CHECKING:
    from bd.api.claiming import ClaimNews


def claim_lines(news: ClaimNews) -> list[str]:
    """A line on how exclusive the claim is."""
    if (claim := news.bead.claim) is None:
        return []
    if claim.confirmed:
        return [f"Claim confirmed: {claim.holder.name} holds it in every clone."]
    sequel = " until `bd sync` confirms it" if news.can_confirm else ""
    return [f"Claim provisional: {claim.holder.name} holds it in this clone only{sequel}."]


def must_read_lines(news: ClaimNews) -> list[str]:
    """What no flag silences: that the bead is blocked, and what its last holder left."""
    if news.bead.claim is None:
        return []
    blocked = [f"Warning: {news.bead.id} is blocked by {named_ids(news.blockers, 20)}"] if news.blockers else []
    return blocked + handoff_lines(news.bead)
