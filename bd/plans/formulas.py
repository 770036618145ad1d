"""Upstream's plain formulas: plans with variables, kept by name in `.beads/formulas`."""

from __future__ import annotations

import glob
import os
import re
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel, ConfigDict, field_validator

from bd.errors import BdError, InvalidFile, InvalidInput, NotFound
from bd.model.values import did_you_mean, type_name
from bd.model.vocabulary import PARENT, TYPES
from bd.plans.staging import stage_once
from bd.plans.tasks import Link, Plan, Task
from bd.text.documents import parse_yaml, validate
from bd.text.files import read_text
from bd.tracker.context import Context
from bd.tracker.transaction import Transaction
from bd.workflow.waits import stage_wait

_ENDINGS = (".formula.toml", ".formula.json")
_VARIABLE = re.compile(r"\{\{([A-Za-z_][\w-]*)\}\}")
_PLAIN_ONLY = "bd pours plain formulas, without inheritance, loops or conditions. Write those steps out."


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class Variable(_Part):
    description: str = ""
    default: str | None = None
    required: bool = False
    enum: list[str] = []
    pattern: re.Pattern[str] | None = None
    type: str = ""


class Gate(_Part):
    type: str
    id: str = ""
    await_id: str = ""
    timeout: str = ""


class Step(_Part):
    id: str
    title: str
    description: str = ""
    notes: str = ""
    acceptance: str = ""
    type: str = "task"
    priority: str = ""
    labels: list[str] = []
    metadata: dict[str, Any] | None = None
    assignee: str = ""
    needs: list[str] = []
    depends_on: list[str] = []
    gate: Gate | None = None
    children: list[Step] = []


class Formula(_Part):
    formula: str
    description: str = ""
    version: str = ""
    type: str = "workflow"
    phase: str = ""
    pour: bool = False
    vars: dict[str, Variable] = {}
    steps: list[Step] = []

    @field_validator("vars", mode="before")
    @classmethod
    def _bare_defaults(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: one if isinstance(one, dict) else {"default": one} for name, one in given.items()}


class FormulaFile(NamedTuple):
    name: str
    path: str

    def content(self) -> dict[str, Any]:
        text = read_text(self.path)
        try:
            data = tomllib.loads(text) if self.path.endswith(".toml") else parse_yaml(text, self.path)
        except tomllib.TOMLDecodeError as error:
            raise InvalidFile(self.path, f"invalid TOML: {error}") from None
        if not isinstance(data, dict):
            raise InvalidFile(self.path, "is no formula: it needs `formula` and `steps`")
        return data

    def formula(self) -> Formula:
        return validate(Formula, self.content(), self.path, hint=f"Correct it. {_PLAIN_ONLY}")


def formula_files(ctx: Context) -> list[FormulaFile]:
    """The project's own hide the user's of the same name."""
    home = ctx.env.get("HOME") or ctx.env.get("USERPROFILE") or os.devnull
    found: dict[str, str] = {}
    for folder in (ctx.workspace.beads_dir, os.path.join(home, ".beads")):
        for ending in _ENDINGS:
            for path in glob.glob(os.path.join(glob.escape(folder), "formulas", f"*{ending}")):
                found.setdefault(os.path.basename(path).removesuffix(ending), path)
    return [FormulaFile(name, found[name]) for name in sorted(found)]


def find_formula(ctx: Context, name: str) -> FormulaFile:
    if name.endswith(_ENDINGS) and os.path.isfile(name):
        return FormulaFile(os.path.basename(name).rpartition(".formula")[0], name)
    files = {file.name: file for file in formula_files(ctx)}
    if name not in files:
        hint = f"{did_you_mean(name, files)}A formula is a file .beads/formulas/NAME.formula.toml."
        raise NotFound(f"there is no formula {name[:80]!r}", hint=hint)
    return files[name]


def _values(formula: Formula, given: Mapping[str, str]) -> dict[str, str]:
    values = {name: one.default for name, one in formula.vars.items() if one.default is not None} | dict(given)
    used = set(_VARIABLE.findall(formula.model_dump_json()))
    if missing := [name for name, one in formula.vars.items() if name not in values and (one.required or name in used)]:
        hint = f"Pass {' '.join(f'--var {name}=VALUE' for name in missing)}."
        raise InvalidInput(f"{formula.formula} needs a value for {', '.join(missing)}", hint=hint)
    for name, value in given.items():
        if name not in formula.vars and name not in used:
            hint = f"{did_you_mean(name, formula.vars)}`bd formula show {formula.formula}` lists them."
            raise InvalidInput(f"{formula.formula} has no variable {name!r}", hint=hint)
        rule = formula.vars.get(name, Variable())
        if (rule.enum and value not in rule.enum) or (rule.pattern and not rule.pattern.search(value)):
            hint = f"It must be one of {', '.join(rule.enum)}." if rule.enum or not rule.pattern else ""
            hint = hint or f"It must match {getattr(rule.pattern, 'pattern', '')}."
            raise InvalidInput(f"invalid value {value[:80]!r} for {name}", hint=hint)
    return values


def stage_pour(
    tx: Transaction, file: FormulaFile, given: Mapping[str, str], *, assignee: str, ephemeral: bool, root_only: bool
) -> dict[str, str]:
    """Returns the new ids by upstream's keys, the root's first."""
    formula = file.formula()
    values = _values(formula, given)

    def filled(text: str) -> str:
        return _VARIABLE.sub(lambda found: values.get(found[1], found[0]), text)

    common = {"ephemeral": ephemeral or None, "inherit_labels": False}
    fields = {"issue_type": "molecule", "description": filled(formula.description), "assignee": assignee}
    root = Task(formula.formula, formula.formula, fields | common)
    plan = Plan(file.path, [root], is_literal=True)
    steps: dict[Task, Step] = {}
    by_id: dict[str, Task] = {}
    pending = [] if root_only else [(root, step) for step in formula.steps]
    for parent, step in pending:
        texts = {name: filled(getattr(step, name)) for name in ("description", "notes", "assignee", "priority")}
        # Upstream's own examples give a step such types as `human`, and it makes tasks of those.
        kind = "epic" if step.children else step.type if type_name(step.type) in TYPES else "task"
        others = {"issue_type": kind, "labels": [*map(filled, step.labels)], "metadata": step.metadata}
        texts["acceptance_criteria"] = filled(step.acceptance)
        task = Task(filled(step.title), f"{parent.key}.{step.id}", texts | others | common)
        if by_id.setdefault(step.id, task) is not task:
            raise plan.fault(task, "id", f"the step id {step.id!r} is used twice")
        steps[task] = step
        plan.tasks.append(task)
        plan.links.append(Link(task, parent, PARENT))
        pending += [(task, child) for child in step.children]
    for task, step in steps.items():
        for name in (*step.needs, *step.depends_on):
            if name not in by_id:
                raise plan.fault(task, "needs", f"it needs {name!r}, which is no step's id")
            plan.links.append(Link(task, by_id[name], "blocks"))

    ids = stage_once(tx, plan, prefix=f"{tx.prefix}-{'wisp' if ephemeral else 'mol'}").ids
    mapping = {task.key: ids[task] for task in plan.tasks}
    for task, step in steps.items():
        if gate := step.gate:
            try:
                gate_id = stage_wait(
                    tx, ids[task], gate.type, target=filled(gate.await_id or gate.id), timeout=gate.timeout
                )
            except BdError as error:
                raise plan.fault(task, "gate", error.message, error.hint) from None
            tx.change.link(gate_id, ids[root], PARENT)
            if ephemeral:
                tx.change.set(gate_id, {"ephemeral": True})
            mapping[f"{root.key}.gate-{step.id}"] = gate_id
    return mapping
