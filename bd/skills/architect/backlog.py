"""Creates a designed skill: its files, and on the tracker the decision that was taken and the work that is left."""

import os
from pathlib import Path
from typing import NotRequired, TypedDict

from bd.model.arguments import Draft
from bd.model.facts import ModeChoice
from bd.skills.architect.architectures import DECISIONS, SKILL, component_file
from bd.skills.architect.blueprint import Blueprint, BlueprintJson
from bd.skills.architect.feedback import remember
from bd.skills.architect.pages import sentence
from bd.tracker.creating import stage_drafts
from bd.tracker.transaction import Transaction


class Backlog(TypedDict):
    decision: str
    epic: str
    tasks: list[str]


class PreviewJson(BlueprintJson):
    directory: str
    files: list[str]
    written: bool


class NewSkillJson(PreviewJson):
    beads: NotRequired[Backlog | None]  # absent from a dry run, and null without a tracker


def preview(blueprint: Blueprint, folder: str, files: dict[str, str]) -> PreviewJson:
    return {**blueprint.to_json(), "directory": folder, "files": list(files), "written": False}


def stage_backlog(tx: Transaction, blueprint: Blueprint, folder: str) -> Backlog:
    """A decision with its rationale, and an epic with a bead for each page left to write."""
    # Beads travel, so they name the folder from the top of the project and never by one machine's path.
    real, root = Path(folder).resolve(), tx.workspace.work_root
    shared = real.relative_to(root).as_posix() if real.is_relative_to(root) else os.path.basename(folder)
    rejected = [f"Not {other}: {why}" for other, why in blueprint.choice.rejected.items()]
    decision, epic, *tasks = stage_drafts(tx, _drafts(blueprint, shared))
    tx.change.record(decision, ModeChoice("DESIGN"))
    tx.change.note(decision, "\n".join([blueprint.choice.reason, *rejected]), kind="rationale")
    remember(tx.change, blueprint.name, blueprint.architecture, blueprint.reading.request)
    return {"decision": decision, "epic": epic, "tasks": tasks}


def _drafts(blueprint: Blueprint, folder: str) -> list[Draft]:
    name, architecture = blueprint.name, blueprint.architecture
    asked = f"Asked for as: {blueprint.reading.request}"
    pages = [(each.name, each.purpose, component_file(architecture, each.name)) for each in blueprint.components]
    if architecture != "suite":
        pages.insert(0, (f"the steps of {name}", "; ".join(part.text for part in blueprint.steps), SKILL))
    decision: Draft = {
        "key": "decision",
        "title": f"Build {name} as a {architecture}{'' if architecture == 'suite' else ' skill'}",
        "issue_type": "decision",
        "description": f"{asked}\nThe analysis is in {folder}/{DECISIONS}.",
    }
    epic: Draft = {
        "key": "epic",
        "title": f"Finish the skill {name}",
        "issue_type": "epic",
        "description": f"{asked}\n{folder} holds a starting point; each child turns one page into instructions.",
        "acceptance_criteria": f"`bd skill validate` passes on {folder}.",
        "deps": ["related:decision"],
    }
    tasks: list[Draft] = [
        {
            "title": f"Write {title}",
            "parent": "epic",
            "description": f"{sentence(purpose)}\nThe draft is {folder}/{path}.",
            "acceptance_criteria": "An agent that follows the page does the job on a real example.",
        }
        for title, purpose, path in pages
    ]
    return [decision, epic, *tasks]
