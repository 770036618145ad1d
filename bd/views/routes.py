"""Routing decisions, steps and figures, as lines of text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from bd.routing.classifier.questions import describe_work
from bd.text.display import counted, one_line

if TYPE_CHECKING:
    from bd.api.route_json import RouteJson
    from bd.routing.metrics import Compliance, Measure, RoutingMetrics
    from bd.routing.steps import NextStep

_DOUBTS = {
    "chatter": "This reads as conversation, which needs no routing unless it asks for work.",
    "follow_up": "This reads as a follow-up, and nothing that it could follow is known here.",
    "vague": "This does not say what is wanted.",
}
_METRICS = {
    "classification_accuracy": ("Classification accuracy", "at least ", "answers left uncorrected"),
    "chain_execution_success": ("Chain execution success", "", "ended chains walked in full"),
    "clarification_rate": ("Clarification rate", "at most ", "requests asked about"),
    "budget_compliance": ("Budget compliance", "", "chains within budget"),
}


def _reading_lines(decision: RouteJson) -> Iterator[str]:
    yield (
        f"{decision['category']} · {decision['mode']} · confidence {decision['confidence']:.2f}"
        f" · urgency {decision['urgency']} · complexity {decision['complexity']}"
    )
    if follows := decision["follows"]:
        yield f"Follows: {one_line(follows['request'], 70)}" + (f" ({follows['bead']})" if follows["bead"] else "")


def _chain_heading(decision: RouteJson) -> str:
    named = f" {decision['composition']}" if decision["composition"] else ""
    return f"Chain{named}, {decision['tokens']:,} of {decision['budget']:,} tokens"


def _dropped_lines(decision: RouteJson) -> list[str]:
    return [f"  Dropped to fit the budget: {', '.join(decision['dropped'])}"] if decision["dropped"] else []


def started_lines(decision: RouteJson) -> Iterator[str]:
    """What the briefing that follows does not say; it lists the chain and the gates."""
    yield from _reading_lines(decision)
    yield _chain_heading(decision)
    if shrunk := [step["skill"] for step in decision["chain"] if step["form"] == "summary"]:
        yield f"  Summary only, to fit the budget: {', '.join(shrunk)}"
    yield from _dropped_lines(decision)


def summary_lines(decision: RouteJson) -> Iterator[str]:
    yield from _reading_lines(decision)
    yield f"{_chain_heading(decision)}:"
    for number, step in enumerate(decision["chain"], start=1):
        yield f"  {number}. {step['skill']}" + (
            " (summary only, to fit the budget)" if step["form"] == "summary" else ""
        )
    yield from _dropped_lines(decision)
    if decision["quality_gates"]:
        yield f"Quality gates: {', '.join(decision['quality_gates'])}"


def corrected_lines(decision: RouteJson) -> Iterator[str]:
    request = one_line(decision["request"], 60)
    yield f'✓ "{request}" is {decision["category"]} in {decision["mode"]}. The project shares this correction.'
    if decision["bead"]:
        yield from summary_lines(decision)
        yield f"Next: bd step {decision['bead']}"


def question_lines(decision: RouteJson) -> Iterator[str]:
    yield decision["question"] or ""
    for number, candidate in enumerate(decision["candidates"], start=1):
        yield f"  {number}. --category {candidate['category']} --mode {candidate['mode']}"


def _choice_lines(decision: RouteJson) -> Iterator[str]:
    """The caller has read the conversation, so it is the one to choose."""
    doubt = _DOUBTS.get(decision["turn"], f"Not sure (confidence {decision['confidence']:.2f}).")
    if decision["language"] == "unsupported":
        doubt = "Only English and Portuguese are read, so these readings are guesses."
    act = "Run the line that fits" if decision["confirm"] else "Run it again with the flags that fit"
    yield f"{doubt} {act}, or name another category. Ask the person only if you cannot tell."
    flags = [f"--category {one['category']} --mode {one['mode']}" for one in decision["candidates"]]
    for command, one in zip(decision["confirm"] or flags, decision["candidates"], strict=True):
        yield f"  {command}  # {describe_work(one['category'], one['mode'])}"


def decision_lines(decision: RouteJson) -> Iterator[str]:
    if decision["uncertain"]:
        yield from _choice_lines(decision)
    else:
        yield from summary_lines(decision)
        yield f"First action: {decision['first_action']}"
        if decision["evidence"]:
            yield f"To close: {'; '.join(decision['evidence'])}"
    if decision["skills"]:
        yield "Skills that match (`bd skill show NAME`):"
        yield from (f"  {skill['name']}: {one_line(skill['description'], 100)}" for skill in decision["skills"])
    if decision["related"]:
        yield "Related:"
        yield from (f"  {bead['id']} [{bead['status']}] {one_line(bead['title'], 80)}" for bead in decision["related"])


def step_lines(step: NextStep, command: str) -> Iterator[str]:
    """`command` is the one that finishes this step, without its note."""
    if step["skill"] is None:
        yield f"The chain of {step['bead']} is finished. Next: bd verify {step['bead']}"
        return
    place = f"Step {step['position']} of {step['steps']}" if step["position"] else "Outside the chain"
    yield f"{place} for {step['bead']}: {step['skill']}"
    if step["earlier"]:
        yield "\nEarlier steps found this. Build on it, and add only what is new:"
        for earlier in step["earlier"]:
            yield f"- {earlier['skill']}: " + earlier["note"].strip().replace("\n", "\n  ")
    if step["text"]:
        yield f"\n{step['text']}"
    if step["form"] != "full":
        absent = "This skill is not installed here; do the step without it."
        yield f"\nShortened to fit the budget. In full: {step['path']}" if step["path"] else f"\n{absent}"
    yield f'\nThen: {command} --done "what you found"'


def statistics_lines(stats: RoutingMetrics) -> Iterator[str]:
    yield f"{counted(stats['decisions'], 'decision')} in this clone's log"
    for key, (label, bound, counts) in _METRICS.items():
        stat = cast("Compliance", stats.get(key))
        basis = f"{stat['count']} of {stat['of']} {counts}"
        basis += f", {stat['compressed']} compressed" if stat.get("compressed") else ""
        yield _metric_line(label, stat, "{:.0%}", bound, basis)
    latency = stats["routing_latency_ms"]
    basis = f"95th percentile; median {latency['median']} ms"
    yield _metric_line("Routing latency", latency, "{:.0f} ms", "under ", basis)


def _metric_line(label: str, stat: Measure, form: str, bound: str, basis: str) -> str:
    target = f"target {bound}{form.format(stat['target'])}"
    if stat["value"] is None:
        return f"  {label:<24}{'-':>7}  {target}; nothing to measure yet"
    return f"{'✓' if stat['met'] else '✗'} {label:<24}{form.format(stat['value']):>7}  {target}; {basis}"
