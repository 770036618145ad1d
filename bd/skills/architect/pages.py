"""The Markdown of a new skill: its SKILL.md files, its component pages and DECISIONS.md."""

import json
import re
from collections.abc import Iterable, Sequence

from bd.skills.architect.architectures import (
    COMPONENTS,
    DECISION_SECTIONS,
    DECISIONS,
    HYBRID_LINES,
    LONGEST_DESCRIPTION,
    MARKETPLACE,
    SELECTION,
    SIMPLE_LINES,
    SUFFIX,
    component_file,
)
from bd.skills.architect.blueprint import Blueprint, Component
from bd.skills.architect.experience import summary
from bd.skills.architect.lexicon import WORD, Lexicon
from bd.skills.architect.practices import practices_for
from bd.skills.architect.reading import Part
from bd.text.display import counted, one_line
from bd.text.words import fold

_TO_SETTLE = "The request leaves these open. Ask when one matters, write the answer into the steps, and delete it here."
_EXAMPLE_WANTED = "What is one real input, and the result that it should give?"
_SUITE_STEPS = (
    "Find the jobs below that the request asks for.",
    "Follow the SKILL.md of each, and read no others. Jobs that need nothing from each other can run side by side.",
    "Where one job needs another's result, run that one first and pass on where the result is.",
)
_TITLES = {"simple": "Simple Skill", "hybrid": "Hybrid", "suite": "Complex Suite"}
_INTEGRATION = {
    "simple": "The steps run in order, each on the result of the last.",
    "hybrid": f"SKILL.md runs the core job, then the components that `{SELECTION}` and the case at hand select. "
    "Components never call each other.",
    "suite": f"Each component works alone, and SKILL.md at the top points to the right one. `{MARKETPLACE}` "
    "installs them together; they share only what is in `shared/`.",
}
_GROWTH = {
    "simple": f"Become a hybrid at {SIMPLE_LINES:,} lines, or when a step is needed only in some cases.",
    "hybrid": f"Become a suite beyond {HYBRID_LINES:,} lines, or when people want a component without the core job.",
    "suite": "Add a component for each new job, and give a component optional parts of its own before splitting it.",
}
_EXTENSION = {
    "simple": "More steps in SKILL.md; code in `scripts/`, long reading in `references/`, templates in `assets/`.",
    "hybrid": f"A new page in `{COMPONENTS}/`, with an entry in `{SELECTION}` and a row in SKILL.md.",
    "suite": f"A new skill folder, listed in `{MARKETPLACE}` and SKILL.md; common code in `shared/utils/`.",
}
_MIGRATION = {
    "simple": f"Move each occasional step to `{COMPONENTS}/` and list it in `{SELECTION}`.",
    "hybrid": f"Give each component a folder and a SKILL.md, and list them in `{MARKETPLACE}`. To go back to a "
    "simple skill, fold the components that always run into the steps.",
    "suite": f"If one job turns out to be the core, make it the main SKILL.md and move the others to `{COMPONENTS}/`.",
}


def main_page(blueprint: Blueprint) -> str:
    reading, architecture = blueprint.reading, blueprint.architecture
    blocks = ["## When to use it", _quotation(reading.request)]
    if occasion := prose(reading.trigger):
        blocks.append(f"Its usual occasion is “{occasion}”. A skill does not start itself, so ask for it then.")
    blocks += ["## Steps", _numbered(_SUITE_STEPS if architecture == "suite" else _job_steps(blueprint))]
    if architecture != "simple":
        blocks += ["## Components", _table(blueprint)]
    if architecture == "hybrid":
        blocks.append(
            f"[{SELECTION}]({SELECTION}) sets `run` for each component: `always`, `when-needed` "
            "(in the cases above, or when the user asks) or `never`."
        )
    blocks += _rules(blueprint) + ([] if architecture == "suite" else _closing_sections(blueprint.steps))
    blocks.append(f"[{DECISIONS}]({DECISIONS}) says why the skill has this shape and when to change it.")
    # The router matches on the description, so the words around the user's own are ones that it ignores.
    use = "Use when asked for this or a part of it." if blueprint.components else "Use when asked for this."
    purpose = reading.request.removeprefix(reading.cue("preamble"))
    front = _front_matter(blueprint.name, purpose, use, f"architecture: {architecture}")
    return _page(front, f"# {_title(blueprint.name, blueprint)}", *blocks)


def component_page(blueprint: Blueprint, component: Component) -> str:
    work = [_instruction(part, blueprint.reading.lexicon) for part in component.parts]
    work = work or [prose(sentence(component.purpose))]
    blocks = [f"# {_title(component.name, blueprint)}"]
    if component.suggested:
        blocks.append("The request lists no jobs, and this one is usual in its field. Rename or remove it to suit.")
    if blueprint.architecture == "hybrid":
        origin = f"{_when(component)} The whole skill was asked for as:"
        first, last = "Take what the main steps have produced.", "Hand the result back to the main steps."
    else:
        origin = f"It is one job of `{blueprint.name}`, which was asked for as:"
        first = "Read `shared/config/suite.json` in the suite's folder, one level up, and ask for any missing input."
        last = "Say what was produced and where it is, so that another component can take it up."
        use = f"Use when asked for this part of the {_title(blueprint.name, blueprint).lower()}."
        blocks.insert(0, _front_matter(component.name, component.purpose, use, f"suite: {blueprint.name}"))
    blocks += ["## When to use it", origin, _quotation(blueprint.reading.request)]
    return _page(
        *blocks, "## Steps", _numbered([first, *work, last]), *_rules(blueprint), *_closing_sections(component.parts)
    )


def _rules(blueprint: Blueprint) -> list[str]:
    rules = [prose(sentence(rule)) for rule in blueprint.reading.ruled_out]
    return ["## Rules", _bullets(rules)] if rules else []


def _closing_sections(parts: Sequence[Part]) -> list[str]:
    practices = practices_for(parts)
    advice = _bullets(f"**{verb.capitalize()}**: {practice.how}" for practice, verb in practices.items())
    known = ["## Take care", advice, "## Done when", _bullets(each.done for each in practices)] if practices else []
    return [*known, "## To settle", _TO_SETTLE, _bullets([*(each.settle for each in practices), _EXAMPLE_WANTED])]


def decisions_page(blueprint: Blueprint) -> str:
    reading, choice, architecture = blueprint.reading, blueprint.choice, blueprint.architecture
    indicators = [
        f"Objectives: {len(reading.having('job'))}",
        f"Workflow: {reading.workflow}",
        f"Data sources: {_named(reading.sources)}",
        f"Outputs: {_named(reading.outputs)}",
        f"Optional parts: {_named(part.text for part in reading.having('option'))}",
    ]
    requirements = [
        "This is what the grammar of the request shows. The next section says what decided.\n",
        _list("Primary Objectives", (sentence(part.text) for part in reading.having("job"))),
        _list("Complexity Indicators", indicators),
        f"- **Domain Assessment**: Fields: {_named(reading.fields)}.",
    ]
    selection = [
        f"- **Chosen Architecture**: {_TITLES[architecture]}",
        _list("Key Decision Factors", [choice.reason]),
        _list("Questions Asked, in Order", map(str, choice.path)),
        _list("Alternatives Considered", (f"{_TITLES[other]}: {why}" for other, why in choice.rejected.items())),
    ]
    if blueprint.precedents:
        selection.append(_list("Earlier Feedback", map(summary, blueprint.precedents)))
    pages = [f"{each.name}: {sentence(each.purpose)}" for each in blueprint.components]
    if blueprint.steps:
        pages.insert(0, f"SKILL.md: {sentence('; '.join(part.text for part in blueprint.steps))}")
    upkeep = "give each an owner" if blueprint.team else "nothing shows that it needs more than one person"
    rationale = [
        _list("Component Breakdown", pages),
        f"- **Integration Strategy**: {_INTEGRATION[architecture]}",
        f"- **Maintenance Considerations**: {counted(len(pages), 'page')} to keep; {upkeep}. "
        "`bd skill validate` checks the format, the structure and the size.",
    ]
    evolution = [
        f"- **Growth Path**: It starts at about {blueprint.lines:,} lines ({blueprint.lines_basis}). "
        f"{_GROWTH[architecture]}",
        f"- **Extension Points**: {_EXTENSION[architecture]}",
        f"- **Migration Strategy**: {_MIGRATION[architecture]} "
        f"Record a change with `bd skill feedback {blueprint.name} --changed-to ARCHITECTURE`.",
    ]
    blocks = ["# Architecture Decisions", f"`{blueprint.name}` was asked for as:", _quotation(reading.request)]
    for title, entries in zip(DECISION_SECTIONS, (requirements, selection, rationale, evolution), strict=True):
        blocks += [f"## {title}", "\n".join(entries)]
    return _page(*blocks)


def _job_steps(blueprint: Blueprint) -> list[str]:
    reading, work = blueprint.reading, blueprint.steps
    inputs = f" ({prose(', '.join(reading.sources))})" if reading.sources else ""
    outputs = f" ({prose(', '.join(reading.outputs))})" if reading.outputs else ""
    # "A processor that can extract text" names the tool and then its work; only the work is a step.
    if len(work) > 1 and not work[0].clause.verb and work[1].clause.verb:
        work = work[1:]
    steps = [f"Find the input{inputs}. Ask for it if the request does not say where it is."]
    for part in work:
        is_unsaid = part.when not in part.text and part.when != reading.trigger
        steps.append(_instruction(part, reading.lexicon) + (f" Applies: {prose(part.when)}." if is_unsaid else ""))
    if blueprint.architecture == "hybrid":
        steps.append("Choose from the components below, and follow the page of each one chosen. Read no others.")
    return [*steps, f"Check the result{outputs} against the input, and report anything that was skipped or failed."]


def _instruction(part: Part, lexicon: Lexicon) -> str:
    if part.clause.kind not in ("noun", "broad"):
        return prose(sentence(part.text))
    # `CSV importer` asks to import the CSV.
    thing, _, doer = part.text.rpartition(" ")
    is_a_name = lexicon.language == "en" and len(part.clause.head) == len(part.text.split()) > 1
    if is_a_name and (verb := lexicon.verb_of(fold(doer))):
        return prose(sentence(f"{verb} the {thing.lower() if thing[1:].islower() else thing}"))
    is_a_sentence = bool(part.clause.subject) and not part.clause.is_department
    return prose(sentence(part.text) if is_a_sentence else f"Do this work: {sentence(part.text)}")


def _when(component: Component) -> str:
    if not component.parts or not (limit := component.parts[0].limit) or not component.parts[0].when:
        return "When asked for." if component.optional else "Whenever this work is needed."
    return prose(sentence(limit.when or f"Applies to: {limit.subject}"))


def _table(blueprint: Blueprint) -> str:
    if not blueprint.components:
        return f"The request names none. Add a page for each under `{COMPONENTS}/` and list it here."
    is_timed = blueprint.architecture == "hybrid" or any(each.optional for each in blueprint.components)
    rows = [["Component", "What it does", "When"], ["---", "---", "---"]]
    for each in blueprint.components:
        link = f"[{each.name}]({component_file(blueprint.architecture, each.name)})"
        rows.append([link, prose(sentence(each.purpose)), _when(each)])
    return "\n".join(f"| {' | '.join(row if is_timed else row[:2])} |" for row in rows)


def _title(name: str, blueprint: Blueprint) -> str:
    """The name in words, with `PDF`, `GitHub` and `cardápio` spelled as the request spells them."""
    typed = WORD.findall(blueprint.reading.request)
    spelled = {fold(word): word.lower() if word[1:].islower() else word for word in typed}
    title = " ".join(spelled.get(word, word) for word in name.removesuffix(SUFFIX).split("-"))
    return sentence(title).removesuffix(".")


def _front_matter(name: str, purpose: str, use: str, metadata: str) -> str:
    description = f"{one_line(sentence(purpose), LONGEST_DESCRIPTION - len(use) - 1)} {use}"
    # Some readers end the front matter at any `---`, so none may appear in the quoted text.
    quoted = json.dumps(description, ensure_ascii=False).replace("---", "-\\u002d\\u002d")
    return f"---\nname: {name}\ndescription: {quoted}\nmetadata:\n  {metadata}\n---"


def prose(text: str) -> str:
    """One line of Markdown that shows as typed. `$` and backticks matter too: hosts expand them in a SKILL.md."""
    line = re.sub(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d*)([-+#=]|(?<=\d)[.)])", r"\1\\\2", line)


def sentence(text: str) -> str:
    text = text.strip().rstrip(",;:")
    if text.count("(") > text.count(")"):
        text += ")"
    # `iOS` and `npm-check.js` keep their spelling.
    first = text.partition(" ")[0]
    text = text[:1].upper() + text[1:] if first.isalpha() and first.islower() else text
    return text if text.endswith((".", "!", "?")) else text + "."


def _quotation(text: str) -> str:
    return "\n>\n".join(f"> {prose(line)}" for line in text.splitlines())


def _numbered(steps: Iterable[str]) -> str:
    return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _list(label: str, items: Iterable[str]) -> str:
    return "\n".join([f"- **{label}**:", *(f"  - {prose(item)}" for item in items)])


def _named(items: Iterable[str]) -> str:
    return ", ".join(items) or "none named"


def _page(*blocks: str) -> str:
    return "\n\n".join(blocks) + "\n"
