"""What a request says, by grammar alone: its parts, its data and its fields. Nothing later changes a reading."""

import itertools
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from bd.errors import BdError, InvalidInput
from bd.skills.architect.clauses import Clause, read_clauses
from bd.skills.architect.lexicon import Lexicon, lexicon_for
from bd.text.secrets import redact
from bd.text.words import stem

# job: work that stands by itself. step: work on what a job has in hand. option: work done only in some cases.
# heading: a name for the jobs listed after it. context: background.
Role = Literal["job", "step", "option", "heading", "context"]

_PLUMBING = ("intake", "delivery", "transform")
_LONGEST_REQUEST = 10_000
_LIMITS = ("option", "frequency", "subset", "condition", "occasion")
_SIDES = dict.fromkeys(("from", "off", "across"), "sources") | dict.fromkeys(
    ("to", "into", "as", "onto", "para", "em", "numa", "num", "como"), "outputs"
)


class UnclearRequest(BdError):
    code = "unclear_request"

    def __init__(self) -> None:
        question = "What should the skill do, and to what?"
        hint = 'Say it in English or Portuguese, such as: bd skill new "extract the totals from PDF invoices"'
        super().__init__(question, hint=hint, question=question)


@dataclass(frozen=True, eq=False)
class Part:
    clause: Clause
    role: Role
    limit: Clause | None = None  # the clause, its own or another, that confines it to some cases
    items: tuple[Clause, ...] = ()  # more of its object, such as the rest of a list

    @property
    def when(self) -> str:
        return (self.limit.when or self.limit.subject) if self.limit else ""

    @property
    def marker(self) -> str:
        """The words, such as `optionally` or `sometimes`, that say outright that it is not always wanted."""
        cues = self.limit.cues | self.clause.cues if self.limit else {}
        return cues.get("option") or cues.get("frequency", "")

    @property
    def text(self) -> str:
        """A step keeps its own ending (`tell me if it is down`); an option's is shown apart, as when it applies."""
        clause = self.clause
        text = clause.label or clause.text
        if clause.subject and not clause.verb and not clause.is_department:
            text = clause.text  # `long videos get chapters` says what to do, and `chapters` alone does not
        elif self.role != "option" and clause.when and clause.when in (ending := clause.text.partition(text)[2]):
            text += ending
        return text + "".join(item.glue + item.text for item in self.items)


@dataclass(frozen=True)
class Reading:
    request: str
    lexicon: Lexicon
    clauses: list[Clause]  # all but what the request rules out
    parts: list[Part]
    sources: list[str]
    outputs: list[str]
    ruled_out: list[str]  # as typed

    def having(self, *roles: Role) -> list[Part]:
        return [part for part in self.parts if part.role in roles]

    def cue(self, name: str) -> str:
        """The first words that give the named cue, as typed."""
        return next((clause.cues[name] for clause in self.clauses if name in clause.cues), "")

    @property
    def fields(self) -> list[str]:
        """Those of the jobs, or else the first that is named."""
        of_jobs = _fields((part.clause for part in self.having("job")), self.lexicon)
        return of_jobs or _fields(self.clauses, self.lexicon)[:1]

    @property
    def departments(self) -> list[str]:
        return list(dict.fromkeys(clause.subject.lower() for clause in self.clauses if clause.is_department))

    @property
    def trigger(self) -> str:
        """The schedule, or a limit on the first job that its own words leave out."""
        first = self.having("job")[0]
        return self.cue("schedule") or ("" if first.when in first.text else first.when)

    @property
    def workflow(self) -> Literal["linear", "branching", "parallel"]:
        if len(self.having("job")) > 1 or self.cue("parallel"):
            return "parallel"
        return "branching" if self.having("option") else "linear"


def read(request: str) -> Reading:
    """Read a request, or raise UnclearRequest when it does not say what is to be done."""
    request = as_text(request)
    lexicon = lexicon_for(request)
    every_clause = read_clauses(request, lexicon)
    clauses = _without_negated(every_clause)
    if not _has_meaning(clauses, lexicon):
        raise UnclearRequest
    parts = _with_jobs(_with_options(_parts(clauses), lexicon), lexicon)
    return Reading(request, lexicon, clauses, parts, *_data(parts, lexicon), _ruled_out(every_clause, clauses))


def _ruled_out(every_clause: list[Clause], kept: list[Clause]) -> list[str]:
    """Each prohibition with the rest of its list. `Nothing fancy` forbids nothing."""
    rules: list[str] = []
    for clause in (clause for clause in every_clause if clause not in kept):
        if "negation" in clause.cues:
            rules.append(clause.text)
        else:
            rules[-1] += clause.glue + clause.text
    return [rule for rule in rules if not rule.lower().startswith(("nothing", "nada"))]


def as_text(request: str) -> str:
    """The request goes into files that are committed, so secrets and control characters stay out."""
    if len(request) > _LONGEST_REQUEST:
        raise InvalidInput(
            f"the request has {len(request):,} characters, and the limit is {_LONGEST_REQUEST:,}",
            hint="Describe the skill in a few sentences, and add the detail to its SKILL.md afterwards.",
        )
    lines = redact(unicodedata.normalize("NFC", request)).splitlines()
    printable = ("".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in line) for line in lines)
    return "\n".join(" ".join(line.split()) for line in printable if line.strip())


def _without_negated(clauses: list[Clause]) -> list[Clause]:
    """Drop `no charts, alerts or extras`: what is ruled out shows nothing about the size of the rest."""
    kept, is_negated = [], False
    for clause in clauses:
        is_negated = "negation" in clause.cues or (is_negated and _is_item(clause) and not _turns_back(clause))
        if not is_negated:
            kept.append(clause)
    return kept


def _turns_back(clause: Clause) -> bool:
    """`Nothing fancy, only the payroll`."""
    return clause.words[0].folded in ("only", "just", "so", "apenas", "somente")


def _is_item(clause: Clause) -> bool:
    return not clause.verb and not clause.subject and clause.joint in ("comma", "and", "or")


def _has_meaning(clauses: list[Clause], lexicon: Lexicon) -> bool:
    """It takes something to do and something to do it to."""
    words = [word.folded for clause in clauses for word in clause.words]
    verbs = {clause.verb for clause in clauses if clause.verb}
    things = {word for word in words if lexicon.is_content(word) and lexicon.verbs.get(word) not in verbs}
    things = {word for word in things if not re.search(r"asdf|qwer|zxcv|hjkl|[b-df-hj-np-tv-xz]{6}", word)}
    is_known = any(lexicon.is_known_noun(word) or lexicon.is_activity(word) or lexicon.is_tool(word) for word in things)
    if things and len(words) > 1 and any(word == "everything" or lexicon.has(word, "organisations") for word in words):
        return True
    if len(things) > 1:
        return bool(verbs) or is_known or sum(word in lexicon.function_words for word in words) > 2
    # `handle` says little, so it needs an object that says more: a known one, or `my bookshop`.
    telling = [verb for verb in verbs if verb.kind not in ("broad", "other")]
    is_owned = not lexicon.grammar["possessives"].isdisjoint(words)
    return bool(things and (telling or (verbs and (is_known or is_owned)))) or len(telling) > 1


def _parts(clauses: list[Clause]) -> list[Part]:
    """A limit reaches forward to the end of its sentence. One that ends a sentence reaches back over a list."""
    parts: list[Part] = []
    limit: Clause | None = None
    for clause, next_joint in zip(clauses, [*(each.joint for each in clauses[1:]), "sentence"], strict=True):
        if clause.joint in ("sentence", "but") or "core" in clause.cues:
            limit = None
        is_case = bool(clause.subject) and not clause.is_department
        if (is_case or any(name in clause.cues for name in _LIMITS)) and "core" not in clause.cues:
            limit = clause if clause.when or is_case or not limit else limit
        is_empty = not clause.verb and not clause.content
        ends_sentence = next_joint == "sentence"
        if not is_empty:
            parts.append(Part(clause, "step", limit))
        elif parts and ends_sentence and "occasion" in clause.cues:
            parts[-1] = replace(parts[-1], items=(*parts[-1].items, clause))  # a bare `in euros` says how
            continue
        if limit is clause and not clause.verb and (ends_sentence or not is_empty):
            for index in range(len(parts) - 1, 0, -1):
                parts[index] = replace(parts[index], limit=parts[index].limit or limit)
                if not _is_item(parts[index].clause) or parts[index - 1].clause.verb:
                    break
    return parts or [Part(clauses[0], "step")]


def _with_options(parts: list[Part], lexicon: Lexicon) -> list[Part]:
    """Find the core job, the background around it, and the parts that are needed only in some cases."""
    work = [part for part in parts if part.limit or not _is_background(part, parts, lexicon)] or parts[:1]
    core = next((part for part in work if "core" in part.clause.cues), work[0])
    if core.limit and "option" in core.limit.cues:
        core = next((part for part in work if not part.limit), core)
    limits = {part.limit for part in work if part.limit} - {core.limit}
    # What a tool `can` do beyond its first ability is there to be chosen.
    is_capable = len(work) > 3 and any(map(lexicon.is_doer, core.clause.head)) and "can" in work[1].clause.glue

    def role_of(part: Part) -> Role:
        clause = part.clause
        if part is core:
            return "job"
        if part not in work:
            return "context"
        if part.limit and part.limit is not core.limit:  # a limit on the core is only its trigger
            # `Tell me if it is down` is how one job ends, and no part of its own.
            is_lone_condition = len(limits) == 1 and {*part.limit.cues, *clause.cues} == {"condition"}
            return "step" if is_lone_condition and clause.kind == "delivery" else "option"
        is_offered = "addition" in clause.cues and ("possibility" in clause.cues or clause.joint in ("sentence", "but"))
        is_ability = is_capable and part not in work[:2] and not follows_on(clause, lexicon)
        return "option" if is_offered or is_ability else "step"

    return [replace(part, role=role_of(part)) for part in parts]


def _is_background(part: Part, parts: list[Part], lexicon: Lexicon) -> bool:
    """`I run a bakery` and `our export has blank lines` set the scene for what is asked."""
    clause = part.clause
    if "background" in clause.cues:
        return True
    if clause.verb or clause.subject or "core" in clause.cues:
        return False
    # In `Customers misspell their town. Correct it` the first sentence is the trouble and the second the job.
    order_follows = any(each.clause.joint == "sentence" and each.clause.verb and not each.limit for each in parts[1:2])
    if part is parts[0] and order_follows and not any(map(lexicon.is_tool, clause.head)):
        return True
    return not lexicon.grammar["copulas"].isdisjoint(clause.object)


def _with_jobs(parts: list[Part], lexicon: Lexicon) -> list[Part]:
    """Tell jobs from steps, and a list of jobs (`billing, stock and rotas`) from one of things (`name and phone`)."""
    runs: list[list[Part]] = []
    for part in parts:
        if runs and part.role == "step" and not part.clause.verb and not part.clause.subject:
            runs[-1].append(part)
        else:
            runs.append([part])
    found: list[Part] = []
    for opener, *items in runs:
        is_heading = bool(items) and not _is_item(items[0].clause)
        listed = items if is_heading else [opener, *items]
        trades = set(_fields((part.clause for part in listed), lexicon)) - lexicon.crafts
        kind = opener.clause.kind
        if len(listed) > 2 and (kind == "broad" or (kind not in _PLUMBING and len(trades) > 1)):
            if is_heading:
                found.append(replace(opener, role="heading"))
            found += [replace(part, role="job") for part in listed]
        else:
            more = [clause for item in items for clause in (item.clause, *item.items)]
            is_job = opener.role == "step" and _stands_alone(opener.clause, lexicon)
            found.append(replace(opener, role="job" if is_job else opener.role, items=(*opener.items, *more)))
    return found


def _stands_alone(clause: Clause, lexicon: Lexicon) -> bool:
    """Standing duties take things in general (`answer tickets`); a step takes the thing in hand (`send it`)."""
    if clause.is_department or "separation" in clause.cues:
        return True
    if not clause.head or clause.kind in _PLUMBING or follows_on(clause, lexicon):
        return False
    return clause.kind != "making" or clause.object[0] == clause.head[0]


def follows_on(clause: Clause, lexicon: Lexicon) -> bool:
    """Whether its wording ties it to the clause before: `then ...`, `send it`."""
    return clause.joint == "then" or not lexicon.grammar["back_references"].isdisjoint(clause.object[:2])


def _fields(clauses: Iterable[Clause], lexicon: Lexicon) -> list[str]:
    """One for each clause that names any: that of its main noun, and a trade before a craft."""
    found = []
    for clause in clauses:
        verb = [clause.verb.base] if clause.verb and clause.kind not in _PLUMBING else []
        named = [field for word in (*reversed(clause.head), *verb, *clause.content) if (field := lexicon.field(word))]
        found += sorted(named, key=lambda field: field in lexicon.crafts)[:1]
    return list(dict.fromkeys(found))


def _data(parts: list[Part], lexicon: Lexicon) -> tuple[list[str], list[str]]:
    """The sources and outputs that the request names, told apart by the verb and preposition before them."""
    found: dict[str, dict[str, str]] = {"sources": {}, "outputs": {}}
    for part in parts:
        kind = part.clause.kind
        side = "outputs" if kind == "making" or (kind == "delivery" and part is not parts[0]) else "sources"
        for clause in (part.clause, *part.items):
            for is_name, group in itertools.groupby(clause.words, key=lambda word: word.folded in clause.content):
                run = list(group)
                if not is_name:
                    side = next((_SIDES[word.folded] for word in reversed(run) if word.folded in _SIDES), side)
                elif known := [at for at, word in enumerate(run) if lexicon.has(word.folded, side)]:
                    # `the ECB feed` and `a CSV export` are one source each.
                    first, last = run[min(known[0], max(known[-1] - 1, 0))], run[known[-1]]
                    found[side].setdefault(stem(run[known[0]].folded), clause.text[first.start : last.end])
    return list(found["sources"].values()), list(found["outputs"].values())
