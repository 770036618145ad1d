"""The routing table, and what it prescribes for a classified request."""

import os
from collections.abc import Callable, Collection
from typing import NamedTuple, TypedDict, cast

from bd.routing.cues import Wording
from bd.shipped import shipped_dir
from bd.skills.registry import Cached
from bd.text.jsonl import Json


class Matrix(TypedDict):
    categories: dict[str, Json]
    compositions: dict[str, Json]
    stacks: dict[str, Json]
    study_first: Json
    small_work: Json
    examples: list[list[str]]  # text, category, mode


class Recipe(NamedTuple):
    """Skills as listed: not yet looked up, ordered or fitted to the budget."""

    composition: str | None
    skills: list[str]
    budget: int
    quality_gates: list[str]


def override_path(beads: str) -> str:
    return os.path.join(beads, "workflows", "routing.yaml")


def load(beads: str | None, cached: Cached) -> Matrix:
    paths = [os.path.join(shipped_dir("workflows"), "routing.yaml")]
    if beads:
        override = override_path(beads)
        paths += [path for path in (override.removesuffix("yaml") + "yml", override) if os.path.lexists(path)]

    def read() -> Json:
        from bd.routing.matrix_file import merge

        return merge(paths)

    return cast(Matrix, cached("routing", paths, read))


def recipe_for(
    matrix: Matrix,
    category: str,
    mode: str | None,
    text: str,
    *,
    small: bool = False,
    traits: Callable[[], Collection[str]] = tuple,
) -> Recipe:
    """`traits` gives what the project is made of, and is called only if a rule turns on that."""
    wording = Wording(text)
    row = matrix["categories"][category]
    name = _composition_for(matrix, category, mode, wording)
    skills, budget, gates = row["chain"], row["budget"], row["quality_gates"]
    if name:
        composition = matrix["compositions"][name]
        skills = _edited(skills if composition["chain"] is None else composition["chain"], composition)
        budget = composition["budget"] or budget
        gates = [*gates, *composition["quality_gates"]]
    for rule in matrix["stacks"].values():
        if rule["enabled"] and category in rule["categories"] and _suits(rule, traits(), wording):
            skills = _edited([rule["swap"].get(skill, skill) for skill in skills], rule)
    if small and category in matrix["small_work"]["categories"]:
        skills = [skill for skill in skills if skill not in matrix["small_work"]["drop"]] or skills[:1]
    study = matrix["study_first"]
    if category in study["categories"] and wording.count(study["when"]):
        skills = [study["skill"], *skills]
    # The category's own edits come last, so that a project's `add` and `drop` hold in every domain.
    return Recipe(name, list(dict.fromkeys(_edited(skills, row))), budget, list(dict.fromkeys(gates)))


def _suits(stack: Json, traits: Collection[str], wording: Wording) -> bool:
    has, lacks = (any(trait in traits for trait in stack[key]) for key in ("has", "lacks"))
    return has and not lacks and not wording.count(stack["unless"])


def _edited(skills: list[str], edits: Json) -> list[str]:
    return [name for name in (*skills, *edits["add"]) if name not in edits["drop"]]


def _composition_for(matrix: Matrix, category: str, mode: str | None, wording: Wording) -> str | None:
    ranks = {}
    for name, rule in matrix["compositions"].items():
        if rule["enabled"] and category in rule["categories"] and (not rule["modes"] or mode in rule["modes"]):
            found = wording.count(rule["when"]) + wording.count_paths(rule["paths"])
            if (found or not (rule["when"] or rule["paths"])) and not wording.count(rule["unless"]):
                ranks[name] = (bool(rule["modes"]), bool(found and rule["unless"]), found)
    return max(ranks, key=ranks.__getitem__, default=None)
