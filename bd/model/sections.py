"""The sections that upstream asks of each type of bead."""

from bd.errors import InvalidInput
from bd.model.bead import Bead

_CRITERIA = ("Acceptance Criteria", "Success Criteria")
_REQUIRED = {
    "bug": ("Steps to Reproduce", "Acceptance Criteria"),
    "task": ("Acceptance Criteria",),
    "feature": ("Acceptance Criteria",),
    "story": ("Acceptance Criteria",),
    "epic": ("Success Criteria",),
    "decision": ("Decision", "Rationale", "Alternatives Considered"),
    "spike": ("Goal", "Findings"),
}


def missing_sections(bead: Bead) -> list[str]:
    """The words anywhere in the description will do, and so will the acceptance field for criteria."""
    met = _CRITERIA if bead.acceptance_criteria.strip() else ()
    wanted = (name for name in _REQUIRED.get(bead.issue_type, ()) if name not in met)
    return [f"## {name}" for name in wanted if name.lower() not in bead.description.lower()]


def require_sections(beads: list[Bead]) -> None:
    for bead in beads:
        if missing := missing_sections(bead):
            raise InvalidInput(
                f"the {bead.issue_type} {bead.title[:60]!r} lacks required sections: {', '.join(missing)}",
                hint="Add them to the description; --acceptance will do for criteria. Nothing was created.",
                missing=missing,
            )
