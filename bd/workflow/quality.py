"""The quality checks that a routed bead's chain asks for. Style, and a security scanner, are ordinary gates."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from bd.model import facts
from bd.model.criteria import open_criteria
from bd.model.doubt import Doubt
from bd.model.facts import Step
from bd.model.vocabulary import MODE_NOTE
from bd.text.display import one_line
from bd.text.secrets import locate_secrets, redact
from bd.text.words import terms
from bd.workflow.change.paths import is_foreign, is_source_path, is_test_path
from bd.workflow.evidence import Item
from bd.workflow.standing import Owed

if TYPE_CHECKING:
    from bd.git.history import Line
    from bd.model.bead import Bead
    from bd.tracker.context import Context
    from bd.workflow.work import Work

ALLOW = "bd:allow"
CLEAR_WORDS = 4

_ALLOWED = (ALLOW, "gitleaks:allow", "pragma: allowlist secret")
# A marker that names a bead or a ticket in brackets is tracked work, not a stub.
_STUB = re.compile(
    r"(?:#|//|/\*|<!--|--|^\s*+\*)\s*+(?:TODO|FIXME|XXX)\b(?!\((?:\w++-[\w.-]++|#\d++)\))"
    r"|\braise NotImplemented(?:Error)?\b|\b(?:todo|unimplemented)!\(|\bnew NotImplementedException\b"
    r"|\b(?:panic|Error)\(\W(?i:not (?:yet )?implemented|unimplemented|todo)\b"
)
_TEST_PATH = re.compile(r"(?:^|[/_.-])(?i:tests?|specs?|testdata|e2e)(?:[/_.-]|$)|[a-z](?:Tests?|Spec)\.")
_INLINE_TEST = re.compile(r"#\[(?:\w+::)?test\]|\bassert_(?:eq|ne)!|^\s*+>>> ")
_SAYS_NOTHING = "done fixed finished complete completed implemented closed works working pass passed test ok all good"
_SHOWN = 5


def check_quality(ctx: Context, bead: Bead, due: Owed, work: Work, reason: str = "") -> list[Item]:
    """`reason` is that of the close being asked for."""
    checks = {
        "security": lambda: security(bead, work),
        "completeness": lambda: _completeness(ctx, bead, due, work),
        "clarity": lambda: _clarity(bead, reason),
    }
    return [checks[name]() for name in due.checks]


def some(places: list[str]) -> str:
    return ", ".join(places[:_SHOWN]) + (f" and {len(places) - _SHOWN} more" if len(places) > _SHOWN else "")


def _counts(line: Line) -> bool:
    return line.is_new and not any(marker in line.text for marker in _ALLOWED)


def secrets(work: Work) -> list[str]:
    """The place and kind of each secret in the new lines, and never the secret."""
    return [place for lines in work.files() for place in _secrets_in(lines)]


def _secrets_in(lines: list[Line]) -> Iterator[str]:
    starts = [0, *accumulate(len(line.text) + 1 for line in lines)]
    for secret in locate_secrets("\n".join(line.text for line in lines)):
        spanned = lines[bisect_right(starts, secret.start) - 1 : bisect_right(starts, secret.end - 1)]
        allowed = any(marker in spanned[0].text for marker in _ALLOWED)
        if not allowed and any(map(_counts, spanned)):
            yield f"{spanned[0].path}:{spanned[0].number} ({secret.kind})"


def _stubs_in(work: Work, lines: list[Line]) -> list[Line]:
    """Outside git no line is known to be new."""
    return [line for line in lines if _counts(line) and _STUB.search(line.text)] if work.copy.in_git else []


def leftover_doubts(work: Work) -> Iterator[Doubt]:
    """What refuses the close of a routed bead is a doubt on any other."""
    for lines in work.files():
        yield from (Doubt("secret_added", place) for place in _secrets_in(lines))
        for line in _stubs_in(work, lines):
            if (is_source_path(line.path) or is_test_path(line.path)) and not is_foreign(line.path):
                yield Doubt("stub_added", f"{line.path}:{line.number}: {one_line(redact(line.text), 80)}")


def is_as_strict(command: str | None, earlier: str | None) -> bool:
    """Whether a gate's command surely checks all that an earlier one did."""
    if not earlier or not command:
        return not earlier
    only_adds = command.startswith(f"{earlier} &&")
    return command == earlier or (only_adds and not re.search(r"[|;\n#]|(?<!&)&(?!&)", command[len(earlier) :]))


def security(bead: Bead, work: Work) -> Item:
    if not (found := secrets(work)):
        return Item("check", "security", "ok", "no secret in the changed lines")
    detail = f"a secret at {some(found)}; remove and revoke it, or mark a harmless line with `{ALLOW}`"
    return Item("check", "security", "failed", detail, f"bd verify {bead.id}")


def _completeness(ctx: Context, bead: Bead, due: Owed, work: Work) -> Item:
    faults, commands = [], []
    if boxes := open_criteria(bead.acceptance_criteria):
        faults.append(f"acceptance not ticked: {some([box.text[:60] for box in boxes])}")
        commands.append(f'bd note {bead.id} --tick {boxes[0].number} "what shows it"')
    # Open children are what planning is meant to leave behind.
    children = [] if "children" in due.records else ctx.beads.open_children(bead.id)
    if children:
        faults.append(f"open children: {some(children)}")
        commands.append(f"bd start {children[0]}")
    if stubs := [f"{line.path}:{line.number}" for lines in work.files() for line in _stubs_in(work, lines)]:
        faults.append(f"new stubs at {some(stubs)}; finish them, name a bead as in TODO(ID), or mark with `{ALLOW}`")
        commands.append(f"bd verify {bead.id}")
    if faults:
        return Item("check", "completeness", "failed", "; ".join(faults), commands[0])
    return Item("check", "completeness", "ok", "nothing is left open")


def _clarity(bead: Bead, reason: str) -> Item:
    texts = [reason, *(note.text for note in bead.fresh_notes if note.kind != MODE_NOTE)]
    texts += [step.note for step in facts.fresh(bead, Step)]
    empty = set(terms(_SAYS_NOTHING))
    if any(len(set(terms(text[:2000])) - empty) >= CLEAR_WORDS for text in texts):
        return Item("check", "clarity", "ok", "a successor has something to read")
    command = f'bd note {bead.id} "what you did, decided and left"'
    return Item("check", "clarity", "missing", "no note or close reason says what was done", command)


def changed_a_test(work: Work) -> bool:
    if any(_TEST_PATH.search(path) for path in work.paths):
        return True
    return any(line.is_new and _INLINE_TEST.search(line.text) for lines in work.files() for line in lines)
