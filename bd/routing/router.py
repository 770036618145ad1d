"""Reads a request in the light of the project's corrections and modes, and of what the agent did before it."""

from __future__ import annotations

import time
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from bd.errors import InvalidInput
from bd.model.bead import Bead
from bd.model.facts import TYPES_OF_ANY_MODE, ImpliedRoute, last_route, mode_name, working_mode
from bd.routing.catalog import Catalog
from bd.routing.chain import build_chain
from bd.routing.classifier.classify import Candidate, Classification, classify
from bd.routing.classifier.corrections import Correction, nearest
from bd.routing.classifier.labels import CATEGORIES, FOLLOW_UP, MODES, REQUEST, UNKNOWN, usual_category, usual_mode
from bd.routing.decision import Advice, Decision
from bd.routing.log import RoutingLog, earlier_tries, loggable
from bd.routing.matrix import recipe_for
from bd.text.jsonl import Json
from bd.text.words import terms, words
from bd.tracker import leases
from bd.tracker.context import Context

if TYPE_CHECKING:
    from bd.routing.antecedents import Task

CORRECTIONS = "routing"
_CANDIDATES = 20
_SEARCH_WORDS = 24
_SHARED_TERMS = 2
_UNSURE_ACTION = "Choose the candidate that fits. Put the question to whoever made the request only if none does."
_INHERITED_CONFIDENCE = 0.9  # a follow-up is never surer than this, nor than what it follows


class Router:
    """Pass `env` when there is no tracker, and `cwd` to find skills in the folders above it."""

    def __init__(self, ctx: Context | None, env: Mapping[str, str] | None = None, cwd: str | None = None) -> None:
        self._ctx = ctx
        self.catalog = Catalog(ctx, env, cwd)
        self.log = RoutingLog(ctx.home if ctx else None)

    def recent(self) -> list[Json]:
        return self.log.recent(self._ctx.agent.key) if self._ctx else []

    def classify(self, text: str, mode: str | None = None, category: str | None = None) -> Classification:
        """The classifier knows only the shipped modes, so under a project's own it picks only the category."""
        corrections = self._corrections(text)
        shipped = [one if one.mode in MODES else one._replace(mode=usual_mode(one.category)) for one in corrections]
        read = partial(classify, text, corrections=shipped, has_code=lambda: self.catalog.project.has_code())
        if mode is not None and (name := mode.strip().upper()) not in MODES:
            if name not in self.catalog.modes:
                raise InvalidInput(f"{mode!r} is not a mode", hint=f"Use one of: {', '.join(self.catalog.modes)}.")
            best = read(category=category).candidates[0].category
            return _in_mode(read(category=best), name)
        reading = read(category=category, mode=mode)
        if mode is None and shipped != corrections and (match := nearest(text, shipped)):
            taught = next(one.mode for one in reversed(corrections) if one.text == match.text)
            if taught not in MODES and (reading.category, reading.mode) == match.reading:
                return _in_mode(reading, taught)
        return reading

    def _corrections(self, text: str) -> list[Correction]:
        """Those that share words with `text`, oldest first. The table's examples were reviewed, so they come last."""
        found = self._ctx.records.match(CORRECTIONS, search_words(text), _CANDIDATES) if self._ctx else []
        found.sort(key=lambda record: record.updated)
        rows: list[list[Any]] = [[record.fields.get(key) for key in Correction._fields] for record in found]
        # A later release may know labels that this one does not, and another checkout modes.
        known = [
            row
            for row in rows
            if isinstance(row[0], str)
            and row[1] in CATEGORIES
            and (row[2] in MODES or str(row[2]) in self.catalog.modes)
        ]
        return [Correction._make(row) for row in (*known, *self.catalog.matrix["examples"])]

    def decide(
        self,
        text: str,
        *,
        mode: str | None = None,
        category: str | None = None,
        strict: bool = False,
        log: bool = True,
        follow: bool = True,
    ) -> Decision:
        """With `log=False` the request stands alone: it is neither recorded nor read as a follow-up."""
        began = time.perf_counter()
        request = loggable(text)
        recent = self.recent() if log else []
        reading = self.classify(request, mode, category)
        follows = self._antecedent(request, reading, recent) if log and follow else None
        resumes = follows is not None and _resumes(request, reading)
        if follows and reading.uncertain:
            reading = _inherit(reading, follows)

        # "The same for the footer" names no domain; what it follows does.
        subject = f"{request}\n{follows.request}" if follows else request
        registry = self.catalog.registry
        recipe = recipe_for(
            self.catalog.matrix,
            reading.category,
            reading.mode,
            subject,
            small=self.classify(follows.request).small if follows and resumes else reading.small,
            traits=lambda: self.catalog.project.traits,
        )
        fitting = [skill for skill in registry.match(subject) if skill.name not in recipe.skills]
        # The project's own way of doing this work comes before the general ones, and is the last to be shortened.
        own = [skill.name for skill in fitting if skill.source != "user"][:1]
        chain = build_chain([*own, *recipe.skills], recipe.budget, registry.get)
        if strict:
            chain.require_sound()
        guide = self.catalog.modes.get(reading.mode or "")
        advice: Advice = {
            "category": reading.category,
            "mode": reading.mode,
            "confidence": reading.confidence,
            "uncertain": reading.uncertain,
            "question": reading.question,
            "candidates": [candidate._asdict() for candidate in reading.candidates],
            "confirm": [],
            "turn": FOLLOW_UP if follows else reading.turn,
            "urgency": reading.urgency,
            "complexity": reading.complexity,
            "language": reading.language,
            "follows": {"request": follows.request, "bead": follows.bead} if follows else None,
            "composition": recipe.composition,
            "chain": [{"skill": step.skill, "tokens": step.tokens, "form": step.form} for step in chain.steps],
            "budget": recipe.budget,
            "tokens": chain.tokens,
            "dropped": chain.dropped,
            "missing": chain.missing,
            "quality_gates": recipe.quality_gates,
            "first_action": guide.first_action if guide else _UNSURE_ACTION,
            "evidence": guide.demands if guide else [],
            "skills": [skill.brief() for skill in fitting],
            "warnings": [*chain.faults(), *registry.problems],
        }
        log_id = None
        if log and self._ctx and not self._ctx.readonly:
            log_id = self.log.add(
                agent=self._ctx.agent.key,
                time=self._ctx.now(),
                request=request,
                **{key: advice[key] for key in ("category", "mode", "confidence", "budget", "tokens")},
                chain=[step.skill for step in chain.steps],
                answered=mode is not None or category is not None,
                compressions=chain.compressions,
                faults=len(chain.faults()),
                ms=round((time.perf_counter() - began) * 1000, 1),
            )
        asked = sum(row["category"] == UNKNOWN for row in earlier_tries(request, recent))
        return Decision(advice, request, chain, asked, log_id, resumes)

    def implied_route(self, bead: Bead, chosen: str | None) -> ImpliedRoute:
        """The route of a bead that was never routed. Its type, or a mode that someone chose, outranks its words."""
        mode = chosen or mode_name(bead)
        text = f"{bead.title}\n\n{bead.description}"
        if not chosen and bead.issue_type in TYPES_OF_ANY_MODE:
            # A description tells of faults, designs and tests whatever the work is, so the title decides.
            mode = self.classify(loggable(bead.title)).mode or mode
        category = self.classify(loggable(bead.title), mode).category
        route = self.decide(text, mode=mode, category=category, log=False).fact_for(bead)
        return ImpliedRoute(*route._replace(request=loggable(bead.title), quality_gates=[]))

    def adds_nothing(self, request: str, reading: Classification) -> bool:
        """Whether a turn only carries on with what the agent is doing."""
        from bd.routing.classifier.follow_up import is_follow_up

        held = self._in_hand()
        return is_follow_up(request) or (held is not None and _is_about(held, request, reading))

    def _in_hand(self) -> Task | None:
        return next(map(_as_task, leases.held(self._ctx)), None) if self._ctx else None

    def _antecedent(self, request: str, reading: Classification, recent: list[Json]) -> Task | None:
        from bd.routing.classifier.follow_up import is_follow_up

        if self._ctx is None:
            return None
        if reading.turn != FOLLOW_UP and not is_follow_up(request):
            held = self._in_hand() if reading.uncertain and reading.turn == REQUEST else None
            return held if held and _is_about(held, request, reading) else None
        from bd.routing.antecedents import antecedent, tasks_in

        tasks = [task for task in tasks_in(recent, self._ctx.now()) if task.request != request]
        return antecedent(request, [*tasks, *filter(None, [self._in_hand()])])


def _is_about(task: Task, request: str, reading: Classification) -> bool:
    """It reads best as the task's own mode, and speaks of the same things."""
    own, theirs = set(terms(request)), set(terms(task.request))
    return reading.candidates[0].mode == task.mode and len(own & theirs) >= min(_SHARED_TERMS, len(theirs) or 1)


def _resumes(follow_up: str, reading: Classification) -> bool:
    """Work goes on at "continue" or "still broken", whereas "same for the footer" is another piece like it."""
    from bd.routing.antecedents import only_resumes
    from bd.routing.classifier.follow_up import is_follow_up

    return only_resumes(follow_up) or (reading.turn == FOLLOW_UP and not is_follow_up(follow_up))


def search_words(request: str) -> list[str]:
    """What a correction is found by. "Do it" has only stop words, and can be corrected too."""
    opening = request[:500]
    return list(dict.fromkeys(terms(opening) or words(opening)))[:_SEARCH_WORDS]


def _as_task(bead: Bead) -> Task | None:
    from bd.routing.antecedents import Task

    route, mode = last_route(bead), working_mode(bead)
    if bead.claim is None or mode not in MODES:
        return None
    category = route.category if route and route.category and route.mode == mode else usual_category(mode)
    return Task(bead.title, category, mode, 1.0, bead.claim.since, bead.id)


def _in_mode(reading: Classification, mode: str) -> Classification:
    return reading._replace(mode=mode, candidates=(Candidate(reading.category, mode, reading.confidence),))


def _inherit(reading: Classification, task: Task) -> Classification:
    answer = Candidate(task.category, task.mode, min(task.confidence, _INHERITED_CONFIDENCE))
    return reading._replace(
        category=answer.category,
        mode=answer.mode,
        confidence=answer.confidence,
        uncertain=False,
        question=None,
        candidates=(answer,),
    )
