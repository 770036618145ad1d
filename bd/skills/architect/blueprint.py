"""The whole design for a request: the architecture, the name, and which page gets which part. No disk is touched."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

from bd.errors import BdError, InvalidInput, LimitExceeded
from bd.skills.architect import naming
from bd.skills.architect.architectures import SUFFIX, Architecture
from bd.skills.architect.choice import MANY_SOURCES, Choice, Overrides, QuestionJson, choose, has_team, with_feedback
from bd.skills.architect.experience import Precedent, Report, find_precedents
from bd.skills.architect.reading import Part, Reading, as_text, follows_on, read
from bd.text.display import counted

_MOST_COMPONENTS = 30
_COSTED_STEPS = 6  # spelling one job out in more steps does not make it a larger job


class IndicatorsJson(TypedDict):
    objectives: list[str]
    workflow: str
    sources: list[str]
    outputs: list[str]
    domains: list[str]
    optional: list[str]
    lines: int
    lines_basis: str
    team: bool


class BlueprintJson(TypedDict):
    architecture: Architecture
    name: str
    request: str
    components: list[str]
    indicators: IndicatorsJson
    path: list[QuestionJson]
    reasons: list[str]
    rejected: dict[Architecture, str]
    feedback: list[Precedent]


@dataclass(frozen=True)
class Component:
    name: str
    purpose: str
    optional: bool = False
    suggested: bool = False  # usual in the field, and not named in the request
    parts: tuple[Part, ...] = ()


@dataclass(frozen=True)
class Blueprint:
    name: str
    reading: Reading
    choice: Choice
    steps: list[Part]  # what the main SKILL.md does itself
    components: list[Component]
    precedents: list[Precedent]
    team: bool
    lines: int
    lines_basis: str

    @property
    def architecture(self) -> Architecture:
        return self.choice.architecture

    def to_json(self) -> BlueprintJson:
        return {
            "architecture": self.architecture,
            "name": self.name,
            "request": self.reading.request,
            "components": [component.name for component in self.components],
            "indicators": {
                "objectives": [part.text for part in self.reading.having("job")],
                "workflow": self.reading.workflow,
                "sources": self.reading.sources,
                "outputs": self.reading.outputs,
                "domains": self.reading.fields,
                "optional": [part.text for part in self.reading.having("option")],
                "lines": self.lines,
                "lines_basis": self.lines_basis,
                "team": self.team,
            },
            "path": [question.to_json() for question in self.choice.path],
            "reasons": [self.choice.reason],
            "rejected": self.choice.rejected,
            "feedback": self.precedents,
        }


def design(
    request: str, overrides: Overrides | None = None, reports: Sequence[Report] = (), taken: Collection[str] = ()
) -> Blueprint:
    """`taken` holds the names of existing skills, which a suite's components must not hide or be hidden by."""
    overrides = overrides or Overrides()
    if overrides.architecture == "simple" and overrides.components:
        raise InvalidInput("a simple skill has no components", hint="Drop --component, or choose hybrid or suite.")
    reading = read(request)
    choice = choose(reading, overrides)
    precedents = find_precedents(reading.request, reports)
    if not (overrides.architecture or overrides.lines or overrides.components or overrides.team):
        # Experience corrects only the same answer: praise for a simple skill says nothing of a request with more parts.
        choice = with_feedback(choice, [each for each in precedents if _read_as(each) == choice.architecture])

    is_suite = choice.architecture == "suite"
    if overrides.name is not None:
        name = naming.skill_name(overrides.name)
    else:
        words = naming.subject_words(reading) if is_suite else naming.job_words(reading)
        name = naming.skill_name(" ".join(words) or reading.request, "-suite" if is_suite else "")
    steps = reading.having("job", "step", "option")
    components = [_given(text, optional=not is_suite) for text in overrides.components]
    if is_suite:
        steps, components = [], components if len(components) > 1 else [*_jobs(reading), *components]
    elif choice.architecture == "hybrid" and not components:
        steps, components = _core_and_extras(reading)
    components = _named_apart(components, {name, *taken} if is_suite else {name})
    size = (overrides.lines, "given with --lines") if overrides.lines else _estimate(steps, components)
    return Blueprint(name, reading, choice, steps, components, precedents, has_team(reading, overrides), *size)


def _read_as(report: Report) -> Architecture:
    try:
        return choose(read(report["request"]), Overrides()).architecture
    except BdError:
        return report["architecture"]


def _given(text: str, *, optional: bool) -> Component:
    """`ocr`, or `ocr: read scanned pages`."""
    name, _, purpose = " ".join(as_text(text).split()).partition(":")
    return Component(name, purpose.strip() or name.removesuffix(SUFFIX).strip(), optional)


def _component(reading: Reading, part: Part, *steps: Part) -> Component:
    name = " ".join(naming.component_words(part, reading.lexicon))
    return Component(name, part.text, optional=part.role == "option", parts=(part, *steps))


def _unfolded(parts: list[Part]) -> list[Part]:
    """Each item of a list as a part of its own."""
    pairs = [(part, clause) for part in parts for clause in (part.clause, *part.items)]
    return [replace(part, clause=clause, items=()) for part, clause in pairs if clause.verb or clause.content]


def _core_and_extras(reading: Reading) -> tuple[list[Part], list[Component]]:
    work, core = reading.having("job", "step", "option"), reading.having("job")[0]
    extras = [part for part in work if part.role != "step" and part is not core]
    if not extras and len(reading.sources) >= MANY_SOURCES:
        return work, [Component(f"read {source}", f"Read from {source}") for source in reading.sources]
    if not extras:
        # No part is marked, so the components are what follows the last colon or else the first break.
        later = [replace(part, role="option") for part in _unfolded(reading.parts[reading.parts.index(core) :])[1:]]
        lists = [at for at, part in enumerate(later) if part.clause.joint == "list"]
        breaks = [at for at, part in enumerate(later) if part.clause.joint in ("sentence", "but", "with")]
        extras = later[max(lists, default=min(breaks, default=0)) :]
    moved = [part.clause for part in extras]
    kept = [part for part in work if part.clause not in moved]
    steps = [replace(part, items=tuple(item for item in part.items if item not in moved)) for part in kept]
    return steps, [_component(reading, part) for part in extras]


def _jobs(reading: Reading) -> list[Component]:
    """A job for each thing that the request lists; failing a list, the usual jobs of its field."""
    lexicon, whole = reading.lexicon, naming.whole_words(reading)
    listed = reading.having("job", "step", "option")
    if len(listed) < 3 and len(everything := _unfolded(reading.parts)) > 2:
        listed = everything
    joints = [part.clause.joint for part in listed[1:3]]
    is_general = listed[0].clause.kind in ("noun", "broad")
    is_introduced = len(listed) > 2 and joints[0] in ("list", "with", "sentence") and joints[1] != "sentence"
    if is_introduced and (is_general or joints[0] == "list"):
        listed = listed[1:]  # the first only announces the list
    elif len(listed) == 1 and is_general:
        listed = []  # it names the field
    groups: list[list[Part]] = []
    for part in listed:
        if len(listed) > 3 and groups and part.role == "step" and follows_on(part.clause, lexicon):
            groups[-1].append(part)
        else:
            groups.append([part])
    components = [_component(reading, *group) for group in groups]
    if len(components) < 2:
        fields = [*map(lexicon.field, whole), *reading.fields, "other"]
        jobs = next(lexicon.typical_jobs[field] for field in fields if field and field in lexicon.typical_jobs)
        about = " ".join(naming.subject_words(reading)) or "this field"
        components += [Component(job, f"{job.capitalize()} for {about}", suggested=True) for job in jobs]
    # A component is a skill in its own right, and one called `reporting` would answer every request for a report.
    for index, component in enumerate(components):
        if whole and " " not in component.name and component.name != whole[0]:
            components[index] = replace(component, name=f"{whole[0]} {component.name}")
    return components


def _named_apart(components: list[Component], taken: set[str]) -> list[Component]:
    if len(components) > _MOST_COMPONENTS:
        raise LimitExceeded(
            f"the request has {len(components)} parts, and one skill holds at most {_MOST_COMPONENTS}",
            hint="Split it into several requests, or group the parts with --component.",
        )
    named: list[Component] = []
    for component in components:
        name = naming.unused_name(component.name, taken | {each.name for each in named})
        named.append(replace(component, name=name))
    return named


def _estimate(steps: list[Part], components: list[Component]) -> tuple[int, str]:
    """A rule of thumb for the size of a finished design. It is no measurement, and decides nothing."""
    terms = [(len(components), "job", 1200)]
    if steps:
        optional = sum(component.optional for component in components)
        terms = [
            (1, "job", 500),
            (min(len(steps) - 1, _COSTED_STEPS), "further step", 75),
            (min(len(components), 1), "component selector", 200),
            (optional, "optional part", 400),
            (len(components) - optional, "further part", 400),
        ]
    basis = " + ".join(f"{counted(number, noun)} at {lines:,}" for number, noun, lines in terms if number)
    return sum(number * lines for number, _, lines in terms), basis
