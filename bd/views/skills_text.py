"""Skills, their designs, their faults and the feedback on them."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from bd.skills.skill import Skill, SkillBrief
from bd.text.display import one_line

if TYPE_CHECKING:
    from bd.api.skills import Design
    from bd.skills.architect.backlog import Backlog
    from bd.skills.architect.blueprint import Blueprint
    from bd.skills.architect.experience import Report, Statistics
    from bd.skills.architect.validation import Validation


class ListedSkill(SkillBrief):
    tokens: int


class SkillInFull(ListedSkill):
    after: list[str]
    requires: list[str]
    text: str


def listed_json(skill: Skill) -> ListedSkill:
    return {**skill.brief(), "tokens": skill.tokens}


def full_json(skill: Skill) -> SkillInFull:
    return {**listed_json(skill), "after": skill.after, "requires": skill.requires, "text": skill.text()}


def list_lines(skills: list[Skill]) -> list[str]:
    width = max((len(skill.name) for skill in skills), default=0)
    return [f"{skill.name:<{width}}  {skill.source:<7}  {one_line(skill.description, 70)}" for skill in skills]


def full_lines(skill: Skill) -> list[str]:
    return [f"{skill.name} ({skill.source}, about {skill.tokens:,} tokens): {skill.path}", "", skill.text()]


def design_lines(made: Design) -> list[str]:
    return [*_reason_lines(made.blueprint), f"Files in {near(made.folder)}:", *(f"  {path}" for path in made.files)]


def near(path: str) -> str:
    return os.path.relpath(path) if path.startswith(os.getcwd() + os.sep) else path


def _reason_lines(blueprint: Blueprint) -> list[str]:
    from bd.skills.architect.experience import summary

    choice = blueprint.choice
    lines = [f"{blueprint.name}: {blueprint.architecture}", *(f"  {question}" for question in choice.path)]
    lines += [f"Not {other}: {why}" for other, why in choice.rejected.items()]
    lines.append(f"Size: about {blueprint.lines:,} lines ({blueprint.lines_basis})")
    cited = [summary(each) for each in blueprint.precedents]
    lines += [f"Feedback on a similar request: {said}" for said in cited if said not in choice.reason]
    if any(component.suggested for component in blueprint.components):
        lines.append("The request lists no jobs, so these components are guesses; name yours with --component.")
    return lines


def created_lines(blueprint: Blueprint, backlog: Backlog | None) -> list[str]:
    wrote = f"✓ Wrote {blueprint.name}. It is a starting point: its pages outline the steps and hold no code yet."
    if backlog is None:
        return [wrote, "There is no tracker here, so no beads were made; `bd init` starts one."]
    return [
        wrote,
        f"Decision {backlog['decision']}; epic {backlog['epic']} has a bead for each page left to write.",
        f"Next: bd start {backlog['tasks'][0]}",
    ]


def validation_lines(result: Validation) -> list[str]:
    lines = []
    for each in result.findings:
        place = f"{each.file}:{each.line}" if each.line else each.file
        lines.append(f"{each.level}: {place}: {each.message}. {each.fix}")
    if result.outgrown:
        target, reason = result.outgrown["to"], result.outgrown["reason"]
        lines.append(f"It has outgrown the {result.architecture} architecture: {reason}. Make it a {target}.")
    if result.valid:
        lines.append(f"✓ {result.name} is valid ({result.architecture}, {result.lines:,} lines)")
    return lines


def feedback_line(report: Report) -> str:
    from bd.skills.architect.experience import summary

    return f"✓ Recorded: {summary(report)}"


def statistics_lines(found: Statistics) -> list[str]:
    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count}" for name, count in counts.items() if count)

    summary = found["architectures"]
    lines = []
    for architecture, sums in summary.items():
        lines.append(f"{architecture}: skills {sums['skills']}, reports {sums['reports']}")
        details = {
            "fit": tally(sums["fit"]),
            "satisfaction": sums["satisfaction"] and f"{sums['satisfaction']:g} of 5",
            "maintenance": tally(sums["maintenance"]),
            "changed to": tally(sums["changed_to"]),
        }
        lines += [f"  {name}: {value}" for name, value in details.items() if value]
    if not any(sums["reports"] for sums in summary.values()):
        lines.append("There is no feedback yet. Give some with `bd skill feedback NAME --fit good`.")
    return lines
