"""The words that beads are described with."""

from typing import Annotated, Literal

TYPES = (
    *("task", "bug", "feature", "epic", "chore", "decision", "note", "spike", "story", "milestone"),
    *("message", "molecule", "gate", "event", "docs", "question", "agent", "role", "rig", "merge-request"),
)
TYPE_ALIASES = {
    "feat": "feature",
    "enhancement": "feature",
    "dec": "decision",
    "adr": "decision",
    "investigation": "spike",
    "timebox": "spike",
    "user-story": "story",
    "user_story": "story",
    "ms": "milestone",
    "mr": "merge-request",
    "mol": "molecule",
}
INFRASTRUCTURE_TYPES = ("agent", "role", "rig", "message")
NOT_WORK_TYPES = (*INFRASTRUCTURE_TYPES, "merge-request", "gate", "molecule", "note")

STATUSES = ("open", "in_progress", "blocked", "deferred", "closed", "pinned", "hooked")
# A bead in any other status is live: it can block, and be blocked.
SETTLED_STATUSES = ("closed", "pinned", "tombstone")

PARENT = "parent-child"
BLOCKING_EDGES = ("blocks", "conditional-blocks")
WAITING_EDGES = (*BLOCKING_EDGES, "waits-for")
ORDERING_EDGES = (*BLOCKING_EDGES, PARENT)  # together these must form no loop
STRONG_EDGES = (*WAITING_EDGES, PARENT)  # those that bear on what is ready
EDGE_TYPES = (
    *(*WAITING_EDGES, PARENT, "related", "relates-to", "discovered-from", "duplicates", "supersedes", "replies-to"),
    *("tracks", "until", "caused-by", "validates", "authored-by", "assigned-to", "approved-by", "attests"),
    "delegated-from",
)


Time = Annotated[str, "date-time"]  # RFC 3339; the mark is for the JSON schemas
Verdict = Literal["verified", "unverified", "waived", "not done"]

# The kinds of note that bd writes itself. Neither is evidence, and the first shows no progress.
MODE_NOTE = "mode"
HANDOFF_NOTE = "handoff"

# Classic beads keeps an agent's record as a task with this label.
AGENT_LABEL = "gt:agent"
SLOT_LABEL = "gt:slot"  # of the bead that stands for the merge slot
