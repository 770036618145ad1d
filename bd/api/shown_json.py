"""What `show --json` adds to upstream's shape of a bead."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from bd.api.reading import Shown
    from bd.api.shown_shapes import AbsentCode, ClosedJson, ShownJson
    from bd.model.bead import Bead
    from bd.model.shapes import Detail


def closed_json(bead: Bead) -> ClosedJson:
    found = cast("ClosedJson", bead.to_json())
    if bead.proof:
        found["proof"] = _proof_json(bead)
    return found


def _proof_json(bead: Bead) -> dict[str, Any]:
    return {name: value for name, value in bead.proof.items() if name != "files"}


def shown_json(shown: Shown, detail: Detail) -> ShownJson:
    bead, found = shown.bead, cast("ShownJson", detail)
    if bead.note_entries:
        from bd.model.handoff import latest_handoff

        if handoff := latest_handoff(bead):
            found["handoff"] = handoff
    if shown.standing:
        found["workflow"] = shown.standing.to_json()
    if bead.status == "closed" and bead.proof:
        found["proof"] = _proof_json(bead)
    if shown.code:
        found["code"] = shown.code
    if shown.absent_code:
        found["absent_code"] = [cast("AbsentCode", one.to_json() | {"message": str(one)}) for one in shown.absent_code]
    return found
