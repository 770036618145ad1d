"""Memories, reflections, and the changes to a project's skills and routing that they suggest."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from bd.errors import NotFound, Refused
from bd.learning.library import Library
from bd.learning.memory import KINDS as KINDS
from bd.learning.memory import Memory as Memory
from bd.learning.memory import MemoryJson as MemoryJson
from bd.learning.recall import Recalled as Recalled
from bd.learning.recall import RecalledJson as RecalledJson
from bd.learning.recall import describe as describe
from bd.learning.recall import recall as recall
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.learning.evolution import Proposed
    from bd.learning.patterns import Pattern
    from bd.learning.proposals import Proposal
    from bd.learning.reflecting import Document, ReflectionMetrics, Reviewed
    from bd.learning.remembering import Remembered
    from bd.tracker.transaction import Transaction


def remember(ctx: Context, text: str, *, key: str | None = None, kind: str | None = None) -> Remembered:
    """Only a `key` that is given replaces a memory. The same text again, or a fix for the same error, recurs."""
    from bd.learning.remembering import mirror, stage_remembering
    from bd.tracker.transaction import transaction

    with transaction(ctx) as tx:
        done = stage_remembering(tx, text, key=key, kind=kind)
    return done._replace(warnings=mirror(ctx, [done.memory.key], recurred=[done.recurred.key] if done.recurred else []))


def forget(ctx: Context, key: str) -> Memory | None:
    from bd.learning.remembering import stage_forgetting
    from bd.tracker.transaction import transaction

    with transaction(ctx) as tx:
        return stage_forgetting(tx, key)


def memory(ctx: Context, key: str) -> Memory | None:
    return Library(ctx).get(key)


def unknown_key(ctx: Context, key: str) -> NotFound:
    return Library(ctx).unknown_key(key)


def memories(ctx: Context, text: str = "", kind: str | None = None) -> tuple[list[Memory], list[str]]:
    """Those whose key or text contains `text`, and any problems with the files that hold more."""
    library = Library(ctx)
    return library.search(text, kind), library.problems


def review(ctx: Context, bead_id: str | None, written: tuple[str, str] | None, **answers: Any) -> Reviewed:
    """Add a review to a bead's reflection. `written` is the text and name of a YAML file, which `answers` add to."""
    from bd.api.opening import last_touched
    from bd.learning import reflecting
    from bd.learning.review import extend, parse_review
    from bd.tracker.transaction import transaction

    whole = extend(parse_review(*written) if written else None, **answers)
    bead_id = bead_id or reflecting.bead_named_in(ctx, whole) or last_touched(ctx)
    with transaction(ctx) as tx:
        return reflecting.stage_review(tx, bead_id, whole)


def reflection(ctx: Context, bead_id: str, *, with_questions: bool = False) -> Document:
    from bd.learning import reflecting

    document = reflecting.document(ctx, bead_id)
    if with_questions:
        document["questions"] = reflecting.QUESTIONS
    return document


def reflection_metrics(ctx: Context) -> ReflectionMetrics:
    from bd.learning import reflecting

    return reflecting.statistics(ctx)


def patterns(ctx: Context) -> tuple[list[Pattern], int]:
    """What keeps going wrong, and in how many reflections it was looked for."""
    from bd.learning.patterns import detect
    from bd.learning.reflection import latest

    window = latest(ctx)
    return detect(window), len(window)


def proposals(ctx: Context, *, everything: bool = False) -> list[Proposed]:
    """The open proposals, or all, the most urgent first."""
    from bd.learning import evolution
    from bd.learning.proposals import stage_proposals
    from bd.tracker.transaction import transaction

    if not ctx.readonly and ctx.home:  # reflections that arrived from other clones may complete a pattern
        with transaction(ctx) as tx:
            stage_proposals(tx)
    return [
        evolution.Proposed(found, evolution.plan(ctx, found)) for found in evolution.listed(ctx, everything=everything)
    ]


def proposal(ctx: Context, bead_id: str) -> Proposed:
    from bd.learning import evolution

    return evolution.Proposed(found := evolution.find(ctx, bead_id), evolution.plan(ctx, found))


def apply_proposal(ctx: Context, bead_id: str) -> Proposed:
    """Write the change, and close the proposal with the reason for it. If the close is refused, so is the change."""
    from bd.api.finishing import Closing, close
    from bd.learning import evolution

    ctx.require_writable()
    with ctx.replica.locked():
        found, edit = proposal(ctx, bead_id)
        if found.bead.verdict == "not done":
            raise Refused(f"{found.bead.id} was declined", hint=f"`bd reopen {found.bead.id}` takes it up again.")
        evolution.write(edit)
    why = f"Applied to {edit.shown} because of {found.type}: {found.detail} ({', '.join(found.beads)})"
    try:
        close(ctx, found.bead.id, Closing(f"Applied to {edit.shown}"), evidence=lambda tx: _explain(tx, found, why))
    except BaseException:
        evolution.undo(edit)
        raise
    return evolution.Proposed(evolution.find(ctx, found.bead.id), edit)


def _explain(tx: Transaction, found: Proposal, why: str) -> None:
    if found.is_open:
        tx.change.note(found.bead.id, why, kind="rationale")
