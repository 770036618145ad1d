"""The categories and modes, and how they pair."""

from __future__ import annotations

from bd.errors import InvalidInput

UNKNOWN = "unknown"
THRESHOLD = 0.70

_USUAL_MODE = {
    "new_feature": "IMPLEMENT",
    "new_project": "IMPLEMENT",
    "bug": "DEBUG",
    "debug": "DEBUG",
    "refactor": "REFACTOR",
    "optimize": "REFACTOR",
    "review": "REVIEW",
    "security_audit": "REVIEW",
    "question": "RESEARCH",
    "explain": "RESEARCH",
    "teach": "RESEARCH",
    "test": "IMPLEMENT",
    "devops": "IMPLEMENT",
    "document": "IMPLEMENT",
    "plan": "PLAN",
}
CATEGORIES = tuple(_USUAL_MODE)
MODES = ("TRIAGE", "DEBUG", "RESEARCH", "DESIGN", "IMPLEMENT", "REVIEW", "REFACTOR", "PLAN")

Reading = tuple[str, str]
"""A category and a mode."""

READINGS: tuple[Reading, ...] = (*_USUAL_MODE.items(), ("plan", "TRIAGE"), ("plan", "DESIGN"))

REQUEST, FOLLOW_UP, CHATTER, VAGUE = TURNS = ("request", "follow_up", "chatter", "vague")
"""What a turn of a conversation can be. Only a request says by itself what work is wanted."""

# In the order of the model's weights. A follow-up may still show its kind of work, as "still broken" does.
OUTPUTS: tuple[tuple[str, Reading | None], ...] = (
    *((turn, reading) for turn in (REQUEST, FOLLOW_UP) for reading in READINGS),
    *((turn, None) for turn in (FOLLOW_UP, CHATTER, VAGUE)),
)

_WORK = {"debug": "bug", "explain": "question", "teach": "question"}


def usual_mode(category: str) -> str:
    return _USUAL_MODE[known_category(category)]


def usual_category(mode: str) -> str:
    mode = known_mode(mode)
    return next(category for category, its_mode in READINGS if its_mode == mode)


def work_of(category: str) -> str:
    """One name for all the categories that start the same work, so that choosing among them is not worth a question."""
    return _WORK.get(category, category)


def same_work(one: str, other: str) -> bool:
    return work_of(one) == work_of(other)


def known_category(name: str) -> str:
    category = name.strip().lower().replace("-", "_")
    if category not in CATEGORIES:
        raise InvalidInput(f"{name!r} is not a category", hint=f"Use one of: {', '.join(CATEGORIES)}.")
    return category


def known_mode(name: str) -> str:
    mode = name.strip().upper()
    if mode not in MODES:
        raise InvalidInput(f"{name!r} is not a mode", hint=f"Use one of: {', '.join(MODES)}.")
    return mode
