"""The MCP tools. A docstring is what the model reads, and a result is brief unless more is asked for."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from bd.api import (
    briefing,
    delivering,
    duties,
    exchange,
    finding,
    finishing,
    learning,
    locating,
    reading,
    reviewing,
    teamwork,
    ticking,
    worktrees,
    writing,
)
from bd.api.bearings import Bearings
from bd.api.learning import describe
from bd.api.opening import Context
from bd.api.requests import Requests
from bd.errors import InvalidInput
from bd.hosts.mcp.team_tools import gate, human, message, reserve
from bd.model.arguments import Draft, Edits
from bd.model.doubt import doubt_lines
from bd.text.jsonl import Json
from bd.views.compact import briefing_json, clipped, code_json, filled, landed_json, owed_json, row_json, summary_json
from bd.views.priming import prime_text
from bd.views.reviewed import answered_line, review_json

Id = Annotated[str, Field(description="A bead's id, or a part of it that is unique.")]
Full = Annotated[bool, Field(description="Return every field, with no text shortened.")]
Mode = Annotated[str | None, Field(description="A mode, such as IMPLEMENT, DEBUG, RESEARCH, REVIEW, DESIGN or PLAN.")]
Priority = Annotated[int | None, Field(ge=0, le=4, description="0 is the most urgent; 2 is usual.")]
Kind = Annotated[str | None, Field(description="task, bug, feature, chore, epic, spike or decision.")]
NoteKind = Annotated[
    str | None,
    Field(
        description="Makes it evidence: DEBUG owes root-cause and fix, RESEARCH a finding, DESIGN a rationale.",
        json_schema_extra={"enum": [*writing.note_kinds(), None]},
    ),
]
Listing = Annotated[
    Literal["unlanded", "worktrees"] | None,
    Field(description="List closed beads whose code is not on the target branch, or this clone's worktrees."),
]
Needs = Annotated[list[str] | None, Field(description="Ids of beads that must close before this one is ready.")]

_UNBLOCKED = 10
_IN_WORKTREE = "Edit the files in that path, and give it as `directory` until the close. Then call `land`."


def prime(ctx: Context) -> str:
    """Call first, and again after your context is compacted.

    It gives your claim, its last note, the evidence it owes, the rules, messages, ready work and memories.
    """
    return prime_text(Bearings(ctx))


def route(
    ctx: Context,
    request: Annotated[str, Field(description="What was asked, in the user's words, with any error text.")],
    start: Annotated[bool, Field(description="Also create a bead for it, claim it and return its briefing.")] = False,
    mode: Mode = None,
    category: Annotated[str | None, Field(description="Of the one of the `candidates` that fits.")] = None,
    full: Full = False,
) -> Json:
    """Decide how to go about a new request: its mode, its chain of skills, related beads and fixes recorded earlier.

    When unsure it starts nothing and returns `candidates`: choose one yourself, and call again with its `category`.
    """
    routed = Requests(ctx).route(request, mode=mode, category=category, start=start)
    result, recalled, begun = routed.result, routed.recalled, routed.briefing
    shown: Json = dict(result)
    if not full:
        keys = ("question", "candidates") if result["uncertain"] else ("category", "mode", "first_action", "evidence")
        brief = {key: shown[key] for key in (*keys, "related", "warnings")}
        chain = [] if result["uncertain"] else [link["skill"] for link in result["chain"]]
        shown = filled(brief | {"chain": chain, "memories": describe(recalled)})
    return shown | (briefing_json(begun, full) if begun else {})


def find(
    ctx: Context,
    text: Annotated[str | None, Field(description="Words to search for, in open and closed beads.")] = None,
    query: Annotated[str | None, Field(description="A filter, as in `status=in_progress AND priority<2`.")] = None,
    limit: Annotated[int, Field(ge=1, le=200, description="The most to return; `total` counts them all.")] = 10,
    only: Listing = None,
) -> Json:
    """List beads, one short row each. With no arguments: the work that is ready to start, best first."""
    if sum(map(bool, (text, query, only))) > 1:
        raise InvalidInput("text, query and only exclude each other", hint="Give one of them.")
    if only == "worktrees":
        trees = worktrees.listed(ctx)
        return {"worktrees": trees[:limit], "total": len(trees)}
    if only == "unlanded":
        found = locating.unlanded(ctx)
        return {"beads": [row_json(bead) | code_json(code) for bead, code in found[:limit]], "total": len(found)}
    if text:
        page = finding.search(ctx, text, limit=limit, status="all")
    else:
        page = finding.query(ctx, query, limit=limit) if query else finding.ready(ctx, limit=limit)
    return {"beads": [row_json(bead) for bead in page], "total": page.total}


def show(ctx: Context, id: Id, full: Full = False) -> Json:
    """Read one bead without claiming it: its text, last notes, blockers, the evidence it owes and where its code is."""
    bead = reading.get(ctx, id)
    detail, due = reading.detail(ctx, bead), reading.standing(ctx, bead)
    code = code_json(reading.Shown(ctx, bead).code)
    return ({**detail, **due.to_json()} if full else summary_json(bead, detail) | owed_json(due)) | code


def create(
    ctx: Context,
    title: Annotated[str, Field(description="One line that says what is to be done.")],
    description: Annotated[str | None, Field(description="Why, and how to tell that it is done.")] = None,
    type: Kind = None,
    priority: Priority = None,
    parent: Annotated[str | None, Field(description="The epic that it is part of.")] = None,
    needs: Needs = None,
    discovered_from: Annotated[str | None, Field(description="The bead you were on when you found it.")] = None,
) -> Json:
    """File work for later, without claiming it. To plan an epic, create its children with `parent` and `needs`."""
    deps = [*(needs or ()), *([f"discovered-from:{discovered_from}"] if discovered_from else ())]
    draft: Draft = {"title": title, "description": description, "issue_type": type, "priority": priority}
    return row_json(writing.create_many(ctx, [{**draft, "parent": parent, "deps": deps}])[0])


def update(
    ctx: Context,
    id: Id,
    title: Annotated[str | None, Field(description="A new title.")] = None,
    description: Annotated[str | None, Field(description="Replaces the description.")] = None,
    status: Annotated[Literal["open", "blocked", "deferred"] | None, Field(description="A new status.")] = None,
    priority: Priority = None,
    add_labels: Annotated[list[str] | None, Field(description="Labels to add.")] = None,
    needs: Needs = None,
) -> Json:
    """Change a bead's fields, or make it wait for others. To claim it call `start`; to finish it, `close`."""
    has_edits = bool(add_labels) or any(value is not None for value in (title, description, status, priority))
    if not (has_edits or needs):
        raise InvalidInput("there is nothing to change", hint="Give at least one field.")
    edits: Edits = {"title": title, "description": description, "status": status, "priority": priority}
    edits |= {"add_labels": add_labels or (), "needs": needs or ()}
    return row_json(writing.update(ctx, id, **edits).bead)


def start(
    ctx: Context,
    id: Annotated[str | None, Field(description="The bead to claim; by default the best ready one.")] = None,
    mode: Mode = None,
    reason: Annotated[str, Field(description="Why the mode changes, if the bead is under way in another.")] = "",
    full: Full = False,
    worktree: Annotated[bool, Field(description="Make or resume the bead's own branch and worktree.")] = False,
) -> Json:
    """Claim an existing bead and get its briefing. On a bead that you hold, it repeats that or switches the mode."""
    if not worktree:
        return briefing_json(briefing.start(ctx, id, mode, reason), full)
    started = worktrees.start(ctx, id, mode, reason)
    place = {"worktree": started.worktree, "advice": _IN_WORKTREE} | filled({"notices": started.notices})
    return briefing_json(started.briefing, full) | place


def step(
    ctx: Context,
    id: Id,
    done: Annotated[str | None, Field(description="What the current step found. Giving it finishes the step.")] = None,
) -> Json:
    """Get the instructions of the next skill in a routed bead's chain. `skill` is null once the chain is finished."""
    found = Requests(ctx).step(id, done)
    earlier = [f"{one['skill']}: {clipped(one['note'])}" for one in found["earlier"]] if done is None else []
    return {"skill": found["skill"]} | filled({"text": found["text"], "pending": found["pending"], "earlier": earlier})


def note(
    ctx: Context,
    id: Id,
    text: Annotated[str, Field(description="Progress, proof and the next move, for one who lacks your context.")],
    kind: NoteKind = None,
    tick: Annotated[int | None, Field(description="The number of an acceptance box that `text` shows is met.")] = None,
) -> Json:
    """Record progress or evidence on a bead. Notes survive compaction. It returns what is still owed."""
    if tick is not None and kind:
        raise InvalidInput("tick and kind exclude each other", hint="Write one note for each.")
    bead = writing.note(ctx, id, text, kind=kind) if tick is None else ticking.tick(ctx, id, str(tick), text)
    return {"id": bead.id} | owed_json(reading.standing(ctx, bead))


def verify(ctx: Context, id: Id, full: Full = False) -> Json:
    """Run the gates (tests, lint, types) that a bead owes, and record the result. It takes as long as they do.

    A failure comes with the end of its output and any fix recorded for it. A pass holds until a file changes.
    """
    result, memories = finishing.verify(ctx, id)
    brief = {
        "evidence": [str(item) for item in result.items],
        "output": {run["gate"]: run["tail"] for run in result.failed_runs},
        "warnings": result.warnings,
        "doubts": doubt_lines(result.doubts, id),
    }
    report = dict(result.to_json()) if full else {"id": result.bead, "passed": not result.failures} | filled(brief)
    return report | filled({"memories": describe(memories)})


def close(
    ctx: Context,
    id: Id,
    reason: Annotated[str, Field(description="What was done.")],
    wontfix: Annotated[bool, Field(description="Drop the work as not done, which needs no evidence.")] = False,
    waive: Annotated[str | None, Field(description="Why the user allows a close without evidence.")] = None,
    strict: Annotated[bool, Field(description="Refuse the close if there is a doubt.")] = False,
) -> Json:
    """Finish a bead. It runs any gates still owed, and refuses with a list while evidence is missing."""
    request = finishing.Closing(reason, waive=waive, not_done="wontfix" if wontfix else "", strict=strict)
    closed = finishing.close(ctx, id, request)
    freed = [row_json(bead) for bead in closed.unblocked[:_UNBLOCKED]]
    return row_json(closed.bead) | filled(
        {"already_closed": closed.already, "advice": closed.advice, "warnings": closed.warnings, "unblocked": freed}
    )


def review(
    ctx: Context,
    id: Annotated[str | None, Field(description="The bead; without one, list what waits for review.")] = None,
    request: Annotated[bool, Field(description="Ask for a review of your own work.")] = False,
    approve: Annotated[bool, Field(description="Settle the doubts of this very change.")] = False,
    reject: Annotated[str | None, Field(description="What its author must change. It reopens the bead.")] = None,
    full: Full = False,
) -> Json:
    """Read a bead's diff, receipt and doubts, then approve or reject it. Only one who did not work on it may answer."""
    if sum((request, approve, reject is not None)) > (1 if id else 0):
        raise InvalidInput("request, approve and reject each need an id, and exclude each other", hint="Give one.")
    if not id:
        return {"waiting": [one._asdict() for one in reviewing.waiting(ctx)]}
    if reject is not None:
        answered = reviewing.reject(ctx, id, reject)
    elif approve or request:
        answered = reviewing.approve(ctx, id) if approve else reviewing.request(ctx, id)
    else:
        return review_json(reviewing.review(ctx, id), full=full)
    return row_json(answered.bead) | {"review": answered_line(answered)}


def land(
    ctx: Context,
    ids: Annotated[list[str] | None, Field(description="The beads; by default all that wait to land.")] = None,
    dry_run: Annotated[bool, Field(description="Only say what would be tried.")] = False,
    remove_worktree: Annotated[
        str | None, Field(description="Land nothing, and remove this bead's or path's worktree if no work is lost.")
    ] = None,
) -> Json:
    """Push closed beads' code to the target branch, if its gates pass there, and remove their worktrees.

    A conflict or a red gate reopens the bead with the reason. It takes as long as the gates do.
    """
    if remove_worktree is None:
        return landed_json(delivering.land(ctx, ids or (), dry_run=dry_run))
    if ids or dry_run:
        raise InvalidInput("remove_worktree excludes ids and dry_run", hint="Make one call for each.")
    return {"removed": worktrees.remove(ctx, remove_worktree).path}


def handoff(
    ctx: Context,
    id: Id,
    next: Annotated[str, Field(description="What the next agent should do first.")],
    learned: Annotated[str | None, Field(description="What you found out.")] = None,
    incomplete: Annotated[str | None, Field(description="What is half done.")] = None,
    blocked: Annotated[str | None, Field(description="What stands in the way.")] = None,
    to: Annotated[str | None, Field(description="An agent to tell; by default anyone may take it.")] = None,
    push: Annotated[bool, Field(description="Commit the unfinished code and push its branch.")] = False,
) -> Json:
    """Give up a bead that you cannot finish. Your claim and reservations end, and whoever starts it reads this."""
    parts = {"learned": learned, "incomplete": incomplete, "blocked": blocked, "next": next}
    done = teamwork.hand_off(ctx, id, parts, to=to, push=push)
    advice = done.code and done.code["stranded"] and "Its code is in this clone only. Call again with `push`."
    return row_json(done.bead) | filled({"code": done.code, "advice": advice})


def remember(
    ctx: Context,
    text: Annotated[str, Field(description="One lesson. Quote the error message, if there is one.")],
    key: Annotated[str | None, Field(description="Its name. A key in use is overwritten.")] = None,
) -> Json:
    """Keep a lesson that outlasts one bead. Every agent is reminded of it when a request or a failure fits."""
    done = learning.remember(ctx, text, key=key)
    return {"key": done.memory.key, "action": done.action} | filled({"warnings": done.warnings})


def check(
    ctx: Context,
    sync: Annotated[bool, Field(description="First exchange beads with the git remote. No code is pushed.")] = False,
) -> Json:
    """Call before you stop: it lists the notes and sharing that are still owed."""
    shared = {"sync": exchange.sync(ctx).status} if sync else {}
    owed = [str(duty) for duty in duties.check(ctx)]
    return {"may_stop": not owed} | filled({"duties": owed}) | shared


READING = (prime, find, show)
WRITING: tuple[Callable[..., Json], ...] = (
    route,
    start,
    step,
    note,
    verify,
    close,
    review,
    land,
    create,
    update,
    handoff,
    remember,
    check,
)
WRITING += (reserve, message, human, gate)
