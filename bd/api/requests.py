"""Routing a request, acting on the decision, correcting it, and walking the chain that it gave a bead."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, cast

from bd.errors import InvalidInput, NotFound, NoWorkspace
from bd.model.bead import Bead
from bd.model.facts import chosen_mode, last_route, mode_name, pending_skills
from bd.routing.classifier.labels import CATEGORIES as CATEGORIES
from bd.routing.classifier.labels import CHATTER, FOLLOW_UP, UNKNOWN
from bd.routing.classifier.labels import MODES as MODES
from bd.routing.classifier.tokens import excerpt
from bd.routing.decision import Decision
from bd.routing.log import earlier_tries, loggable, settled
from bd.routing.router import CORRECTIONS, Router, search_words
from bd.tracker import leases
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.api.briefing import Briefing
    from bd.api.route_json import RouteJson
    from bd.learning.recall import Recalled
    from bd.routing.metrics import RoutingMetrics
    from bd.routing.steps import NextStep
    from bd.tracker.transaction import Transaction
    from bd.workflow.modes import Mode


class Routed:
    def __init__(self, result: RouteJson, recalled: list[Recalled], briefing: Briefing | None = None) -> None:
        self.result = result
        self.recalled = recalled
        self.briefing = briefing


class Glance:
    """`category` and `mode` are None unless the reading is sure. `skill` is the project's own for this work."""

    def __init__(self, category: str | None = None, mode: Mode | None = None, skill: str | None = None) -> None:
        self.category = category
        self.mode = mode
        self.skill = skill


class Requests:
    """It keeps the skills and tables that it has read, so make one for each use. Plain routing needs no tracker."""

    def __init__(self, ctx: Context | None, env: Mapping[str, str] | None = None, cwd: str | None = None) -> None:
        self._found = ctx
        self._router = Router(ctx, env, cwd)

    @property
    def _ctx(self) -> Context:
        if self._found is None:
            raise NoWorkspace("no tracker found here or above")
        return self._found

    def route(
        self,
        text: str,
        *,
        mode: str | None = None,
        category: str | None = None,
        strict: bool = False,
        bead_id: str | None = None,
        start: bool = False,
        log: bool = True,
    ) -> Routed:
        """`bead_id` routes a bead that exists. `start` claims it, or a new one, unless the decision is uncertain."""
        if start:
            self._ctx.require_writable()
        is_answer = mode is not None or category is not None
        bead = self._ctx.beads.get(bead_id) if bead_id else None
        if bead:
            text = text if text.strip() else f"{bead.title}\n\n{bead.description}"
            if not is_answer:
                mode, category = self._settled_by(bead, text)
        decision = self._router.decide(text, mode=mode, category=category, strict=strict, log=log, follow=not bead)
        routed = self._with_what_is_known(decision, bead)
        if start:
            routed.result["bead"] = None
        if decision.advice["uncertain"]:
            routed.result["confirm"] = self._offer(decision, text, bead, start=start)
        if not start or decision.advice["uncertain"]:
            return routed

        from bd.api.briefing import brief

        bead = self._start(decision, text, bead)
        if (
            is_answer and decision.clarifications
        ):  # the bead shares the request already, so its answer can be shared too
            self._learn(decision)
        routed.result["bead"] = bead.id
        routed.result["quality_gates"] = list(decision.fact_for(bead).quality_gates)
        return Routed(routed.result, routed.recalled, brief(self._ctx, bead))

    def confirm(
        self,
        decision: str,
        *,
        mode: str | None = None,
        category: str | None = None,
        strict: bool = False,
        start: bool = False,
    ) -> Routed:
        """Settle a logged request that was unsure, and teach the project the answer."""
        from bd.routing.confirming import unsettled

        self._ctx.require_writable()
        if mode is None and category is None:
            raise InvalidInput("no reading is given", hint="Add the --category and --mode of the reading that fits.")
        row = unsettled(self._router.log, decision)
        text = self._router.log.whole(row["id"]) if row.get("clipped") else row["request"]
        if text is None and start and not row.get("about"):
            hint = "Give the request again, with --start and the same --category and --mode."
            raise NotFound("only the two ends of that long request are still kept", hint=hint)
        text = text or row["request"]
        routed = self.route(text, mode=mode, category=category, strict=strict, bead_id=row.get("about"), start=start)
        result = routed.result
        self._learn(self._router.decide(text, mode=result["mode"], category=result["category"], log=False))
        return routed

    def _offer(self, decision: Decision, text: str, bead: Bead | None, *, start: bool) -> list[str]:
        """The command that confirms each candidate. A request that was not logged has none."""
        if decision.log_id is None:
            return []
        from bd.routing.confirming import commands

        if is_clipped := len(text.strip()) > len(excerpt(text.strip())):
            self._router.log.keep_whole(decision.log_id, text)
        if is_clipped or bead:
            self._router.log.amend(decision.log_id, clipped=is_clipped, about=bead.id if bead else None)
        return commands(decision.log_id, decision.advice["candidates"], start=start)

    def _learn(self, answered: Decision) -> None:
        from bd.routing.confirming import is_worth_learning

        unaided = self._router.classify(answered.request)
        if unaided.uncertain and is_worth_learning(answered.request, unaided.turn):
            self._store_correction(answered, None)

    def route_each(
        self, data: bytes, source: str, *, mode: str | None, category: str | None, strict: bool
    ) -> Iterator[Mapping[str, object]]:
        """One result, or error, for each line of a file. Nothing is logged."""
        from bd.routing.batch import route_each

        return route_each(
            data, source, lambda text: self.route(text, mode=mode, category=category, strict=strict, log=False).result
        )

    def glance(self, text: str) -> Glance | None:
        """How a turn reads, or None for chatter and for one that only carries on. Nothing is recorded."""
        router = self._router
        reading = router.classify(text)
        if reading.turn in (CHATTER, FOLLOW_UP):
            return None
        mode = router.catalog.modes.get(reading.mode or "")
        if mode is None or router.adds_nothing(excerpt(text), reading):
            return Glance()
        return Glance(reading.category, mode, next((skill.name for skill in router.catalog.registry.match(text)), None))

    def _settled_by(self, bead: Bead, text: str) -> tuple[str | None, str | None]:
        """What a bead already says about its mode and category spares a question."""
        mode, earlier = chosen_mode(bead), last_route(bead)
        category = earlier.category if earlier and earlier.mode == mode else None
        if mode is None and bead.issue_type != "task":  # the default type says nothing
            mode = mode_name(bead) if bead.issue_type == "bug" or self._router.classify(text).uncertain else None
        return mode, category

    def _with_what_is_known(self, decision: Decision, bead: Bead | None) -> Routed:
        related: list[Bead] = []
        recalled: list[Recalled] = []
        if ctx := self._found:
            from bd.learning.recall import recall
            from bd.store.search import related as find_related

            related = find_related(ctx.beads, decision.request, 5, [bead.id] if bead else [])
            recalled = recall(ctx, decision.request)
        result = cast("RouteJson", dict(decision.advice))
        result["related"] = [{"id": other.id, "title": other.title, "status": other.status} for other in related]
        result["memories"] = [memory.to_json() for memory in recalled]
        return Routed(result, recalled)

    def _start(self, decision: Decision, text: str, given: Bead | None) -> Bead:
        from bd.api import claiming
        from bd.tracker import consent, network
        from bd.tracker.creating import stage_drafts
        from bd.tracker.transaction import rehearsed
        from bd.workflow.checkout import WorkingCopy
        from bd.workflow.transitions import stage_mode

        ctx, advice = self._ctx, decision.advice
        mode, copy = self._router.catalog.modes[advice["mode"] or ""], WorkingCopy(ctx)
        held = [bead.id for bead in leases.held(ctx)]

        def stage_route(tx: Transaction, bead: Bead) -> None:
            # A mode that was chosen for work under way changes only by the rules for transitions.
            reason = "" if chosen_mode(bead) else f"routed as {advice['category']}"
            stage_mode(tx, copy, bead, mode, reason, starting=bead.id not in held)
            tx.change.record(bead.id, decision.fact_for(bead))

        def stage_new(tx: Transaction) -> Bead:
            (new_id,) = stage_drafts(tx, [decision.draft(tx, text)])
            stage_route(tx, bead := claiming.stage_taking(tx, copy, new_id, claiming.Claiming()))
            return bead

        if bead_id := given.id if given else self._begun_already(decision, held):
            bead = claiming.take(ctx, bead_id, claiming.Claiming(), then=stage_route, copy=copy)
        else:  # nobody can race for a bead that is new, so its claim need not be confirmed first
            bead = rehearsed(ctx, stage_new)
            leases.mark_present(ctx)
            if bead.claim and consent.is_shared(ctx):
                network.confirm(ctx, bead.id, bead.claim.id, fetched=False)
        if decision.log_id:
            self._router.log.amend(decision.log_id, bead=bead.id)
        return ctx.beads.get(bead.id)

    def _begun_already(self, decision: Decision, held: list[str]) -> str | None:
        """An agent that repeats the command, or says "continue", is given its bead back instead of a twin."""
        meant = [row.get("bead") for row in earlier_tries(decision.request, self._router.recent())]
        if (follows := decision.advice["follows"]) and decision.resumes:
            meant.append(follows["bead"])
        return next((bead_id for bead_id in held if bead_id in meant), None)

    def correct(
        self, text: str = "", *, bead_id: str | None = None, mode: str | None = None, category: str | None = None
    ) -> RouteJson:
        """Correct the routing of `text`, of a bead, or else of this agent's last request, for the whole project."""
        ctx, router = self._ctx, self._router
        if mode is None and category is None:
            raise InvalidInput("no correction is given", hint="Add --category, --mode or both, with the right answer.")
        bead = ctx.beads.get(bead_id) if bead_id else None
        request = loggable(text)
        if bead and not request:
            request = route.request if (route := last_route(bead)) and route.request else loggable(bead.title)

        rows = [row for row in router.log.all() if row["request"] == request] if request else router.recent()[:1]
        # A request may have been routed several times; the time that led to a bead is the one to correct.
        logged = max(rows, key=lambda row: (row["agent"] == ctx.agent.key, "bead" in row, row["time"]), default=None)
        if logged is None and not request:
            raise NotFound("you have routed nothing here yet", hint='Give the request: bd route --correct "TEXT" ...')
        if logged:
            request = logged["request"]
            bead = bead or next((held for held in leases.held(ctx) if held.id == logged.get("bead")), None)
        if not search_words(request):
            raise InvalidInput("the request has no words to learn from", hint="Correct one that says what was wanted.")

        before = settled(logged)["category"] if logged else router.classify(request).category
        decision = router.decide(request, mode=mode, category=category, log=False)
        rerouted = bead.id if bead and last_route(bead) and bead.status != "closed" else None
        self._store_correction(decision, rerouted)
        if logged:
            router.log.amend(logged["id"], correction={key: decision.advice[key] for key in ("category", "mode")})
        result = self._with_what_is_known(decision, bead).result
        result["request"], result["bead"] = request, rerouted
        result["corrected_from"] = None if before == UNKNOWN else before
        return result

    def _store_correction(self, decision: Decision, rerouted: str | None) -> None:
        from hashlib import sha256

        from bd.routing.steps import require_holder
        from bd.text.words import words
        from bd.tracker.transaction import rehearsed
        from bd.workflow.checkout import WorkingCopy
        from bd.workflow.transitions import stage_mode

        request, advice, copy = decision.request, decision.advice, WorkingCopy(self._ctx)
        mode = self._router.catalog.modes[advice["mode"] or ""]
        # Keyed by its words, so that correcting a request again replaces the first correction, in every clone.
        key = sha256(" ".join(words(request)).encode()).hexdigest()[:16]

        def stage(tx: Transaction) -> None:
            fields = {"text": request, "category": advice["category"], "mode": mode.name}
            tx.change.put(CORRECTIONS, key, fields, text=" ".join(search_words(request)))
            if rerouted:
                require_holder(tx, bead := tx.editable(rerouted))
                stage_mode(tx, copy, bead, mode, "" if chosen_mode(bead) == mode.name else "its routing was corrected")
                tx.change.record(bead.id, decision.fact_for(bead))

        rehearsed(self._ctx, stage)

    def statistics(self) -> RoutingMetrics:
        from bd.routing.metrics import measure

        def chain_finished(bead_id: str) -> bool | None:
            bead = self._ctx.beads.find(bead_id)
            if bead is None or not last_route(bead):
                return None
            if not pending_skills(bead):
                return True
            return False if bead.verdict not in (None, "not done") else None

        return measure(self._router.log.all(), chain_finished)

    def step(
        self, bead_id: str, done: str | None = None, *, skill: str | None = None, reason: str | None = None
    ) -> NextStep:
        """The next step of a bead's chain, or that of `skill`. With `done`, that step is first recorded as finished."""
        from bd.routing.steps import next_step, stage_step
        from bd.tracker.transaction import transaction

        ctx, registry = self._ctx, self._router.catalog.registry
        if done is None:
            return next_step(registry, ctx.beads.get(bead_id), skill, reason)
        with transaction(ctx) as tx:
            finished = stage_step(tx, registry, tx.editable(bead_id), done, skill, reason)
        following = next_step(registry, ctx.beads.get(bead_id))
        following["done"] = finished
        return following
