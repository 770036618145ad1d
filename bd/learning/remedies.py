"""Works out the concrete change that answers a pattern, from its evidence alone."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from bd.errors import InvalidFile
from bd.learning.patterns import Pattern
from bd.learning.reflection import Reflection
from bd.routing import matrix
from bd.routing.classifier.labels import CATEGORIES, MODES, UNKNOWN, usual_category
from bd.skills.folders import Places, overrides_folder
from bd.skills.registry import Registry
from bd.text.display import one_line
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.tracker.context import Context

TEACHING_SKILLS = ("professor-mode", "code-explainer", "adaptive-teaching", "interactive-teaching", "mentor-mode")
SECURITY_SKILL = "security-engineer"
_BUDGET_STEP = 100
_MOST_EXAMPLES = 8
_LESSON_CHARACTERS = 300


def remedy(ctx: Context, pattern: Pattern) -> Json:
    """One of `budget`, `examples`, `step` or `lesson`, named by `do`."""
    try:
        table = matrix.load(overrides_folder(ctx.workspace), ctx.cached)
    except InvalidFile:  # `bd route` and `bd evolve` report it; it must not keep a proposal from being filed
        table = matrix.load(None, ctx.cached)
    reflections = [reflection for reflection, _ in pattern.evidence]
    if pattern.type == "security_gap":
        return _lesson(SECURITY_SKILL, f"Check for this, which was missed before: {pattern.detail}")
    if pattern.type == "repeated_mistake":
        topic, _, name = pattern.subject.partition(" ")
        if topic == "skill" and not pattern.worded:
            return _step(ctx, table, _usual_category(reflections), name)
        return _lesson(_skill_for(reflections, table), pattern.detail if pattern.worded else _advice(topic, name))
    own = [reflection for reflection in reflections if reflection.category == pattern.subject]
    category = _usual_category(own)
    if pattern.type == "user_confusion":
        row = table["categories"][category]
        present = {*row["chain"], *row["add"], *row["drop"], *(skill for r in own for skill in r.chain)}
        skill = next((name for name in TEACHING_SKILLS if name not in present), TEACHING_SKILLS[0])
        return _step(ctx, table, category, skill)
    if pattern.type == "misclassification":
        examples = {r.facts.get("request"): r.facts.get("mode") for r in own[-_MOST_EXAMPLES:]}
        rows = [{"text": text} | ({"mode": mode} if mode in MODES else {}) for text, mode in examples.items() if text]
        return {"do": "examples", "category": category, "examples": rows}
    hungriest = max(own, key=lambda reflection: reflection.facts.get("tokens_wanted", 0)).facts
    section, name = "categories", category
    if table["compositions"].get(hungriest.get("composition", ""), {}).get("budget"):
        section, name = "compositions", hungriest["composition"]
    needed = max(hungriest.get("tokens_wanted", 0), hungriest.get("budget", 0) + 1)
    return {"do": "budget", "section": section, "name": name, "budget": _rounded_up(needed)}


def summarise(change: Json) -> str:
    if change["do"] == "budget":
        return f"Raise the budget of {change['name']} to {change['budget']} tokens"
    if change["do"] == "examples":
        return f"Add routing examples for {change['category']}"
    if change["do"] == "step":
        return f"Add {change['skill']} to the chain for {change['category']}"
    return f"Teach {change.get('skill')}: {change.get('lesson')}"


def _rounded_up(tokens: int) -> int:
    return -(-tokens // _BUDGET_STEP) * _BUDGET_STEP


def _step(ctx: Context, table: matrix.Matrix, category: str, name: str) -> Json:
    """The budget grows with the chain, or the new step, which comes last, would be the first to be dropped."""
    places = Places(project=ctx.workspace.work_root, beads=overrides_folder(ctx.workspace))
    skill = Registry.load(places, ctx.cached).get(name)
    budget = table["categories"][category]["budget"] + _rounded_up(skill.tokens if skill else 0)
    return {"do": "step", "category": category, "skill": name, "budget": budget}


def _lesson(skill: str, text: str) -> Json:
    return {"do": "lesson", "skill": skill, "lesson": one_line(text, _LESSON_CHARACTERS)}


def _advice(topic: str, name: str) -> str:
    if topic == "gate":
        return f"The {name} gate keeps failing in this project: run it after each change, not only at the end."
    if topic == "waiver":
        return "Evidence keeps being waived in this project: check that the gates can run before you start."
    return "Tasks keep changing mode in this project: settle what kind of work it is before you start."


def _usual_category(reflections: list[Reflection]) -> str:
    """A task that was never routed has no category, so its mode's stands in."""

    def category(reflection: Reflection) -> str:
        if reflection.category in CATEGORIES:
            return reflection.category
        return usual_category(mode) if (mode := reflection.facts.get("mode", "")) in MODES else UNKNOWN

    return Counter(map(category, reflections)).most_common(1)[0][0]


def _skill_for(reflections: list[Reflection], table: matrix.Matrix) -> str:
    """The skill that most of these tasks used; else the first that such a task would use."""
    used = Counter(skill for reflection in reflections for skill in reflection.facts.get("chain", ()))
    usual = [*table["categories"][_usual_category(reflections)]["chain"], TEACHING_SKILLS[0]]
    return str(used.most_common(1)[0][0] if used else usual[0])
