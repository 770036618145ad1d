"""Chooses the architecture. Questions are put in order, the first yes decides, and its answer is the stated reason."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from bd.skills.architect.architectures import ARCHITECTURES, HYBRID_LINES, SIMPLE_LINES, Architecture
from bd.skills.architect.experience import Precedent, preferred, summary
from bd.skills.architect.reading import Reading
from bd.skills.architect.weighing import Verdict, Weights, evidence_in, shipped_weights, weigh
from bd.text.display import counted

MANY_SOURCES = 3
_MOST_CITED = 3
# The vote of the request itself: one report on a close request outweighs it, and so do two on looser ones.
_OWN_VOTE = 0.45


@dataclass(frozen=True)
class Overrides:
    """What the text cannot tell."""

    lines: int | None = None
    team: bool | None = None
    components: tuple[str, ...] = ()
    architecture: Architecture | None = None
    name: str | None = None


class QuestionJson(TypedDict):
    question: str
    answer: bool
    because: str


class Question(NamedTuple):
    leads_to: Architecture  # if the answer is yes
    text: str
    answer: bool
    because: str

    def to_json(self) -> QuestionJson:
        return {"question": self.text, "answer": self.answer, "because": self.because}

    def __str__(self) -> str:
        return f"{self.text} {'Yes' if self.answer else 'No'}: {self.because}."


@dataclass(frozen=True)
class Choice:
    path: list[Question]  # every question that was put; the last one decided
    rejected: dict[Architecture, str]

    @property
    def architecture(self) -> Architecture:
        return self.path[-1].leads_to

    @property
    def reason(self) -> str:
        because = self.path[-1].because
        return f"{because[0].upper()}{because[1:]}."


def has_team(reading: Reading, overrides: Overrides) -> bool:
    if overrides.team is not None:
        return overrides.team
    return bool(reading.cue("team")) or len(reading.departments) > 1


def choose(reading: Reading, overrides: Overrides, weights: Weights | None = None) -> Choice:
    verdict = weigh(evidence_in(reading), weights or shipped_weights())
    path: list[Question] = []
    for question in (*_on_several_jobs(reading, overrides, verdict), *_on_one_job(reading, overrides, verdict)):
        path.append(question)
        if question.answer:
            break
    others = [other for other in ARCHITECTURES if other != path[-1].leads_to]
    choice = Choice(path, {other: _why_not(other, path[-1], verdict) for other in others})
    if overrides.architecture:
        by_hand = Question(overrides.architecture, "Chosen by hand?", True, "it was chosen with --architecture")
        is_steered = overrides.lines or overrides.components or overrides.team is not None
        return _overruled(choice, by_hand, "With the other options, the request" if is_steered else "The request alone")
    return choice


def with_feedback(choice: Choice, voters: Sequence[Precedent]) -> Choice:
    """Each report votes for the architecture that it speaks for, with its similarity as its weight."""
    votes = {name: sum(each["similarity"] for each in voters if preferred(each) == name) for name in ARCHITECTURES}
    winner = max(votes, key=lambda name: votes[name])
    if votes[winner] <= votes[choice.architecture] + _OWN_VOTE:
        return choice
    backing = " ".join(summary(each) for each in voters if preferred(each) == winner).removesuffix(".")
    because = f"feedback on a similar request favours {winner}: {backing}"
    return _overruled(
        choice, Question(winner, "Does earlier feedback outweigh that?", True, because), "The request alone"
    )


def _overruled(choice: Choice, by: Question, origin: str) -> Choice:
    rejected = choice.rejected | {choice.architecture: f"{origin} points to it, but {by.leads_to} was preferred."}
    del rejected[by.leads_to]
    return Choice([*choice.path, by], rejected)


def _on_several_jobs(reading: Reading, overrides: Overrides, verdict: Verdict) -> Iterator[Question]:
    """A question about something that neither the request nor the options mention is not put."""
    lines, opening = overrides.lines, reading.clauses[0]
    if lines:
        size = f"the size is given as {lines:,} lines"
        yield Question("suite", f"Over {HYBRID_LINES:,} lines?", lines > HYBRID_LINES, size)
    if departments := reading.departments:
        listed = f"the request lists the needs of {' and '.join(departments)}"
        yield Question("suite", "Is it for several departments?", len(departments) > 1, listed)
    if "everything" in opening.cues and opening.kind in ("noun", "broad"):
        whole = f"the request opens by asking for “{opening.cues['everything']}”"
        yield Question("suite", "Does it ask for a whole field of work?", True, whole)

    # Two jobs, or several that are known to be small, share one skill unless something keeps them apart.
    if reading.cue("separation") and len(reading.having("job")) == 2:
        yield from _on_sharing(f"“{reading.cue('separation')}” sets two jobs apart", reading, overrides)
    elif lines and verdict.ranking[0] == "suite":
        yield from _on_sharing(f"the model ranks suite first, {size}", reading, overrides)
    yield _ask_model("suite", verdict)


def _on_sharing(jobs: str, reading: Reading, overrides: Overrides) -> Iterator[Question]:
    team, fields, parts = has_team(reading, overrides), reading.fields, len(overrides.components)
    upkeep = "a team will maintain it" if team else "nothing shows that a team will maintain it"
    yield Question("suite", "Maintained by a team?", team, f"{jobs}, and {upkeep}")
    named = f"the fields named are: {', '.join(fields) or 'none'}"
    yield Question("suite", "Expertise in different fields?", len(fields) > 1, f"{jobs}, and {named}")
    if parts:
        yield Question("suite", "More than two parts?", parts > 2, f"{jobs}, and --component names {parts}")
    yield Question("hybrid", "Do the jobs fit in one skill?", True, f"{jobs}, with no team and no second field")


def _on_one_job(reading: Reading, overrides: Overrides, verdict: Verdict) -> Iterator[Question]:
    if parts := len(overrides.components):
        yield Question("hybrid", "Are its parts given?", True, f"--component names {counted(parts, 'part')}")
    if lines := overrides.lines:
        size = f"the size is given as {lines:,} lines"
        yield Question("hybrid", f"{SIMPLE_LINES:,} lines or more?", lines >= SIMPLE_LINES, size)

    stated = [part for part in reading.having("option") if part.marker]
    marked = [f"“{part.marker}” marks “{part.clause.label}” as optional" for part in stated]
    unmarked = "no word such as “optionally” or “sometimes” sets a part aside"
    yield Question("hybrid", "Is a part optional in so many words?", bool(marked), ", and ".join(marked) or unmarked)

    if len(reading.sources) >= MANY_SOURCES:
        # Formats that one step accepts alike (`WAV, FLAC or AIFF`) are not separate integrations.
        is_alike = len(reading.parts) == 1 and reading.parts[0].clause.kind != "intake"
        reads = f"{'one step treats alike' if is_alike else 'it reads'} {', '.join(reading.sources)}"
        yield Question("hybrid", f"Does it gather from {MANY_SOURCES} or more sources?", not is_alike, reads)
    yield _ask_model(verdict.ranking[0], verdict)


def _ask_model(architecture: Architecture, verdict: Verdict) -> Question:
    first, second = verdict.ranking[:2]
    because = f"the model gives {architecture} {_percent(verdict, architecture)}"
    if architecture == first:
        heaviest = [f"{words} ({margin:+.2f})" for words, margin in verdict.margins.items() if margin > 0]
        cited = ", ".join(heaviest[:_MOST_CITED]) or "nothing"
        because += f"; against {second} it starts at {verdict.head_start:+.2f}, and what added most was {cited}"
    return Question(architecture, f"Does the model rank {architecture} first?", architecture == first, because)


def _why_not(other: Architecture, deciding: Question, verdict: Verdict) -> str:
    share = _percent(verdict, other)
    if deciding == _ask_model(deciding.leads_to, verdict):
        return f"The model gives it {share}."
    if other == "suite" and verdict.ranking[0] != "suite":
        return f"No rule calls for it, and the model gives it {share}."
    return f"It is ruled out because {deciding.because}. The model gives it {share}."


def _percent(verdict: Verdict, architecture: Architecture) -> str:
    share = f"{verdict.probabilities[architecture]:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(share, share)
