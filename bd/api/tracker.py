"""`Tracker`: the use cases as methods, for Python programs. Each only passes its call on."""

from __future__ import annotations

import builtins
import os
import warnings as python_warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Self, Unpack

from bd.api import exchange, finding, opening, reading, writing
from bd.ledger.clock import Clock, wall_clock
from bd.model.bead import Bead, Page
from bd.tracker import leases
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.api.briefing import Briefing
    from bd.api.claiming import Then
    from bd.api.delivering import Landed
    from bd.api.duties import Duty
    from bd.api.finishing import Closed
    from bd.api.reviewing import UnderReview, Waiting
    from bd.api.route_json import RouteJson
    from bd.api.worktrees import Listed, Started, Tidied
    from bd.learning.recall import Recalled
    from bd.model.arguments import Draft, Edits, Filters, NewFields
    from bd.model.change import Change
    from bd.model.claim import Agent
    from bd.model.config import Config
    from bd.model.delivery import Code
    from bd.model.shapes import Comment, HistoryEntry
    from bd.store.intake import Progress
    from bd.store.workspace import Workspace
    from bd.tracker.incoming import Incoming
    from bd.tracker.redacting import Redacted
    from bd.tracker.sync import SyncReport
    from bd.tracker.transaction import Transaction
    from bd.workflow.audit import Audit
    from bd.workflow.verify import Verification

    Addition = Callable[[Change, Bead], None]


class Tracker:
    """Use one per thread. A method that returns has made its change durable; one that raises has changed nothing."""

    def __init__(
        self,
        workspace: Workspace | Context,
        *,
        env: Mapping[str, str] = os.environ,
        actor: str | None = None,
        clock: Clock = wall_clock,
        progress: Progress | None = None,
    ) -> None:
        if isinstance(workspace, Context):
            self.context = workspace
        else:
            self.context = Context(workspace, env=env, actor=actor, clock=clock, progress=progress)

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] = ".",
        *,
        actor: str | None = None,
        env: Mapping[str, str] | None = None,
        store: str | None = None,
        readonly: bool = False,
        clock: Clock = wall_clock,
        progress: Progress | None = None,
    ) -> Self:
        """The tracker at or above `path`. `env` defaults to the process's; `clock` gives microseconds since 1970."""
        env = os.environ if env is None else env
        return cls(
            opening.open_tracker(
                os.fspath(path), env=env, actor=actor, store=store, readonly=readonly, clock=clock, progress=progress
            )
        )

    @classmethod
    def init(
        cls,
        path: str | os.PathLike[str] = ".",
        *,
        prefix: str | None = None,
        branch_only: bool = False,
        stealth: bool = False,
        actor: str | None = None,
        env: Mapping[str, str] | None = None,
        store: str | None = None,
        clock: Clock = wall_clock,
        progress: Progress | None = None,
    ) -> Self:
        """Create a tracker, or adopt the one that is there."""
        context = opening.init_tracker(
            os.fspath(path),
            env=os.environ if env is None else env,
            prefix=prefix,
            branch_only=branch_only,
            stealth=stealth,
            actor=actor,
            store=store,
            clock=clock,
            progress=progress,
        )
        return cls(context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.context.__exit__()

    @property
    def actor(self) -> str:
        return self.context.actor

    @property
    def agent(self) -> Agent:
        return self.context.agent

    @property
    def config(self) -> Config:
        return self.context.config

    @property
    def env(self) -> Mapping[str, str]:
        return self.context.env

    @property
    def home(self) -> str | None:
        return self.context.home

    @property
    def now(self) -> Clock:
        return self.context.now

    @property
    def prefix(self) -> str:
        return self.context.prefix

    @property
    def workspace(self) -> Workspace:
        return self.context.workspace

    @property
    def readonly(self) -> bool:
        return self.context.readonly

    @readonly.setter
    def readonly(self, value: bool) -> None:
        self.context.readonly = value

    def resolve(self, text: str, *, deleted: bool = False) -> str:
        """The whole id that `text` stands for."""
        return self.context.beads.resolve(text, deleted=deleted)

    def get(self, bead_id: str, *, deleted: bool = False) -> Bead:
        return reading.get(self.context, bead_id, deleted=deleted)

    def find(self, bead_id: str) -> Bead | None:
        """The bead with exactly this id, unless it is absent or deleted."""
        return self.context.beads.find(bead_id)

    def load(self, bead_ids: Iterable[str], *, deleted: bool = False) -> builtins.list[Bead]:
        """The beads with exactly these ids, in this order, as of the last read. Absent ones are left out."""
        return self.context.beads.load(bead_ids, deleted=deleted)

    def list(
        self,
        *,
        include: Sequence[str] = (),
        limit: int = 0,
        sort: str | None = None,
        reverse: bool = False,
        **filters: Unpack[Filters],
    ) -> Page:
        """`include` lifts what is hidden by default: any of `closed`, `templates`, `gates` and `infra`."""
        return finding.listed(self.context, include=include, limit=limit, sort=sort, reverse=reverse, **filters)

    def ready(
        self,
        *,
        limit: int = 0,
        sort: str | None = None,
        include_deferred: bool = False,
        include_ephemeral: bool = False,
        **filters: Unpack[Filters],
    ) -> Page:
        """Open work that nothing blocks. `sort` is `priority`, `hybrid` or `oldest`."""
        return finding.ready(
            self.context,
            limit=limit,
            sort=sort,
            include_deferred=include_deferred,
            include_ephemeral=include_ephemeral,
            **filters,
        )

    def blocked(self, *, limit: int = 0, **filters: Unpack[Filters]) -> Page:
        return finding.blocked(self.context, limit=limit, **filters)

    def blockers(self, bead_id: str, *, inherited: bool = True) -> builtins.list[str]:
        """What the bead's own edges wait for; failing that, the parent that it inherits a block from."""
        return self.context.beads.blockers(bead_id, inherited=inherited)

    def blockers_of(self, bead_ids: Iterable[str], *, inherited: bool = True) -> dict[str, builtins.list[str]]:
        return self.context.beads.blockers_of(bead_ids, inherited=inherited)

    def children(self, bead_id: str) -> builtins.list[Bead]:
        return self.context.beads.children(bead_id)

    def dependencies(self, bead_id: str) -> builtins.list[tuple[Bead, str]]:
        """What the bead points at, with each edge's type."""
        return reading.links(self.context, bead_id, "down")

    def dependents(self, bead_id: str) -> builtins.list[tuple[Bead, str]]:
        return reading.links(self.context, bead_id, "up")

    def search(
        self, text: str, *, limit: int = 0, sort: str | None = None, reverse: bool = False, **filters: Unpack[Filters]
    ) -> Page:
        """Beads that have `text` anywhere, best match first. Closed ones need a filter that asks for them."""
        return finding.search(self.context, text, limit=limit, sort=sort, reverse=reverse, **filters)

    def related(self, text: str, *, limit: int = 5, exclude: Sequence[str] = ()) -> builtins.list[Bead]:
        """Beads, open or closed, that are about the same thing as `text`."""
        return finding.related(self.context, text, limit=limit, exclude=exclude)

    def query(
        self,
        expression: str,
        *,
        include_closed: bool = False,
        limit: int = 0,
        sort: str | None = None,
        reverse: bool = False,
    ) -> Page:
        """Beads that match an expression such as `status=open AND priority<2`."""
        ctx = self.context
        return finding.query(ctx, expression, include_closed=include_closed, limit=limit, sort=sort, reverse=reverse)

    def count(self, **filters: Unpack[Filters]) -> int:
        return finding.count(self.context, **filters)

    def held(self) -> builtins.list[Bead]:
        """The beads that this agent holds, the latest claim first."""
        return leases.held(self.context)

    def history(self, bead_id: str) -> builtins.list[HistoryEntry]:
        """The bead's events, newest first, with old and new values."""
        return reading.history(self.context, bead_id)

    def warnings(self) -> builtins.list[str]:
        """Reasons why answers may be incomplete, such as damaged lines."""
        return opening.warnings(self.context)

    def create(self, title: str, **fields: Unpack[NewFields]) -> Bead:
        return self.create_many([{"title": title, **fields}])[0]

    def create_many(self, drafts: Sequence[Draft], *, dry_run: bool = False) -> builtins.list[Bead]:
        """Create a whole graph, or nothing. A dry run checks everything and returns what would be created."""
        return writing.create_many(self.context, drafts, dry_run=dry_run)

    def update(
        self,
        bead_id: str,
        *,
        claim: bool = False,
        takeover: bool = False,
        force: bool = False,
        waive: str | None = None,
        session: str = "",
        **edits: Unpack[Edits],
    ) -> Bead:
        """Edit a bead. `notes` appends. Status `in_progress` is a claim, and status `closed` is a close."""
        return writing.update(
            self.context, bead_id, claim=claim, takeover=takeover, force=force, waive=waive, session=session, **edits
        ).bead

    def note(self, bead_id: str, text: str, *, kind: str | None = None, strict: bool = False) -> Bead:
        """A `kind` that is no evidence is refused if `strict`, as on the command line, and otherwise warned of."""
        if kind and not strict and not writing.evidence_kind(kind):
            known = ", ".join(writing.note_kinds())
            python_warnings.warn(f"a note of kind {kind!r} is no evidence; those that are: {known}", stacklevel=2)
        return writing.note(self.context, bead_id, text, kind=kind, any_kind=not strict)

    def comment(self, bead_id: str, text: str, *, author: str | None = None) -> Comment:
        return writing.comment(self.context, bead_id, text, author=author)

    def add_dependencies(self, edges: Sequence[tuple[str, str, str]]) -> builtins.list[tuple[str, str, str]]:
        """Add every (waiting bead, target, type) or none, and return them with whole ids."""
        return writing.add_dependencies(self.context, edges)

    def add_dependency(self, bead_id: str, depends_on: str, kind: str = "blocks") -> tuple[str, str, str]:
        return self.add_dependencies([(bead_id, depends_on, kind)])[0]

    def remove_dependency(self, bead_id: str, depends_on: str) -> tuple[str, str]:
        """Remove edges of any type between the two. It is no error if there are none."""
        return writing.remove_dependency(self.context, bead_id, depends_on)

    def reopen(self, bead_id: str, reason: str = "", *, force: bool = False) -> Bead:
        return writing.reopen(self.context, bead_id, reason, force=force)

    def delete(self, bead_ids: Sequence[str], *, reason: str = "") -> builtins.list[Bead]:
        """Hide beads, and the edges to and from them, everywhere. `restore` undoes it."""
        return writing.delete(self.context, bead_ids, reason=reason).beads

    def restore(self, bead_id: str) -> Bead:
        return writing.restore(self.context, bead_id)

    def claim(self, bead_id: str, *, takeover: bool = False, force: bool = False, then: Addition | None = None) -> Bead:
        """Take a bead, or raise `AlreadyClaimed`. `takeover` takes one whose lease ran out; `force`, any.

        `then(change, bead)` adds to the change, provided that the claim wins.
        """
        from bd.api.claiming import Claiming, take

        return take(self.context, bead_id, Claiming(takeover=takeover, force=force), then=_once(then))

    def claim_next(
        self,
        *,
        sort: str | None = None,
        include_deferred: bool = False,
        include_ephemeral: bool = False,
        then: Addition | None = None,
        **filters: Unpack[Filters],
    ) -> Bead | None:
        """Claim the first ready bead that is unassigned, moving on when a race is lost. None if nothing is left."""
        from bd.api.claiming import claim_next

        return claim_next(
            self.context,
            sort=sort,
            include_deferred=include_deferred,
            include_ephemeral=include_ephemeral,
            then=_once(then),
            **filters,
        )

    def attend(self) -> builtins.list[str]:
        """Show that this agent is alive, which extends its leases. Returns, once each, the claims that it has lost."""
        return opening.attend(self.context)

    def hand_off(self, bead_id: str, *, to: str | None = None, push: bool = False, **parts: str) -> Bead:
        """Release a bead with any of `learned`, `decided`, `incomplete`, `blocked` and `next`."""
        from bd.api.teamwork import hand_off

        return hand_off(self.context, bead_id, parts, to=to, push=push).bead

    def sync(self, *, push: bool = True, pull: bool = True) -> SyncReport:
        """Exchange events with the remote, or raise `SyncFailed`."""
        return exchange.sync(self.context, push=push, pull=pull)

    def sync_status(self) -> SyncReport:
        return exchange.sync_status(self.context)

    def route(
        self, text: str, *, mode: str | None = None, category: str | None = None, start: bool = False
    ) -> RouteJson:
        """How to go about a request: the object that `bd route --json` prints. `start` also files and claims it."""
        from bd.api.requests import Requests

        return Requests(self.context).route(text, mode=mode, category=category, start=start).result

    def start(self, bead_id: str | None = None, *, mode: str | None = None) -> Briefing:
        """Claim a bead, by default the best ready one, and gather what to read first."""
        from bd.api.briefing import start

        return start(self.context, bead_id, mode)

    def set_mode(self, bead_id: str, mode: str, reason: str = "") -> Bead:
        from bd.api.briefing import set_mode

        return set_mode(self.context, bead_id, mode, reason)[0]

    def plan(self, text: str, source: str = "plan.yaml", *, parent: str | None = None) -> builtins.list[Bead]:
        """Create the graph that a plan describes, or nothing. `source` names it, and its extension gives the syntax."""
        from bd.api.planning import plan

        return [one.bead for one in plan(self.context, source, text=text, parent=parent).beads]

    def decide(self, title: str, why: str, *, for_id: str | None = None, supersedes: str | None = None) -> Bead:
        """Record a decision already made."""
        from bd.api.finishing import decide

        return decide(self.context, title, why, for_id=for_id, supersedes=supersedes)

    def recall(self, text: str) -> builtins.list[Recalled]:
        """The memories that bear on an error or a request; usually none."""
        from bd.api.learning import recall

        return recall(self.context, text)

    def verify(self, bead_id: str | None = None, *, fresh: bool = False) -> Verification:
        """Run the gates that a bead owes. `fresh` runs them even if they passed on this same content."""
        from bd.api.finishing import verify

        return verify(self.context, bead_id, fresh=fresh)[0]

    def close(
        self,
        bead_id: str,
        reason: str = "",
        *,
        force: bool = False,
        waive: str | None = None,
        wontfix: bool = False,
        session: str = "",
        strict: bool = False,
    ) -> Closed:
        """Close on evidence. `force` lifts the guards (blockers, children, the holder); only `waive` lifts evidence.

        With `strict`, a doubt refuses the close.
        """
        from bd.api.finishing import Closing, close

        request = Closing(reason, force, waive, "wontfix" if wontfix else "", session, strict=strict)
        return close(self.context, bead_id, request)

    def close_in_favour_of(self, bead_id: str, other_id: str, *, duplicate: bool) -> Closed:
        """Close as a duplicate of another bead, or as superseded by it."""
        from bd.api.finishing import close_in_favour_of

        return close_in_favour_of(self.context, bead_id, other_id, duplicate=duplicate)

    def tick(self, bead_id: str, criterion: int | str, shown_by: str) -> Bead:
        """Tick an acceptance box, given its number or words that only it has, and note what shows it."""
        from bd.api.ticking import tick

        return tick(self.context, bead_id, str(criterion), shown_by)

    def audit(self, since: str | None = None, *, strict: bool = False) -> Audit:
        """The closes that a team should look at. It raises nothing for them: see `findings`."""
        from bd.api.finishing import audit

        return audit(self.context, since, strict=strict)

    def awaiting_review(self) -> builtins.list[Waiting]:
        from bd.api.reviewing import waiting

        return waiting(self.context)

    def review(self, bead_id: str) -> UnderReview:
        """A bead's change, with its diff, receipt and doubts."""
        from bd.api.reviewing import review

        return review(self.context, bead_id)

    def request_review(self, bead_id: str) -> UnderReview:
        from bd.api.reviewing import request

        return request(self.context, bead_id)

    def approve(self, bead_id: str) -> UnderReview:
        """Settle the doubts of another agent's change, and accept its waiver."""
        from bd.api.reviewing import approve

        return approve(self.context, bead_id)

    def reject(self, bead_id: str, text: str) -> UnderReview:
        """Reopen another agent's bead, and tell its author what to change."""
        from bd.api.reviewing import reject

        return reject(self.context, bead_id, text)

    def start_in_worktree(self, bead_id: str | None = None, *, mode: str | None = None) -> Started:
        """As `start`, in the bead's own branch and worktree. Open another `Tracker` there to work on it."""
        from bd.api.worktrees import start

        return start(self.context, bead_id, mode)

    def worktrees(self) -> builtins.list[Listed]:
        from bd.api.worktrees import listed

        return listed(self.context)

    def remove_worktree(self, name: str, *, force: bool = False) -> Tidied:
        from bd.api.worktrees import remove

        return remove(self.context, name, force=force)

    def code(self, bead_id: str) -> Code | None:
        """Where a closed bead's code is; None if it has none."""
        from bd.api.locating import codes

        return codes(self.context, [bead := self.get(bead_id)]).get(bead.id)

    def unlanded(self) -> builtins.list[Bead]:
        from bd.api.locating import unlanded

        return [bead for bead, _ in unlanded(self.context)]

    def land(self, *bead_ids: str, dry_run: bool = False) -> Landed:
        """It raises nothing for a bead that does not land: see `ok` and `beads`."""
        from bd.api.delivering import land

        return land(self.context, bead_ids, dry_run=dry_run)

    def incoming(self, revision: str | None = None, *, accept: bool = False) -> Incoming:
        """What the events held aside, or those of a git revision, do to the beads."""
        return exchange.incoming(self.context, revision, accept=accept)

    def redact(self, text: str | None = None, *, rewrite: bool = False) -> Redacted:
        return exchange.redact(self.context, text, rewrite=rewrite)

    def check(self) -> builtins.list[Duty]:
        """What this agent must still do before it stops."""
        from bd.api.duties import check

        return check(self.context)


def _once(addition: Addition | None) -> Then | None:
    """A program's own step may have effects, so it takes no part in the rehearsal."""
    if addition is None:
        return None

    def add(tx: Transaction, bead: Bead) -> None:
        if not tx.is_rehearsal:
            addition(tx.change, bead)

    return add
