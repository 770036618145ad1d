"""Reads a bead's change at its close, for the receipt and for the reasons to doubt it."""

from __future__ import annotations

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bd.errors import BdError
from bd.git.spans import Span
from bd.model import facts
from bd.model.bead import Bead
from bd.model.doubt import Doubt
from bd.model.facts import Baseline, GateRun
from bd.model.receipt import GateTime, Outcome, Receipt
from bd.model.vocabulary import MODE_NOTE
from bd.text.display import one_line
from bd.text.files import decode_leniently
from bd.text.secrets import redact
from bd.tracker import leases
from bd.tracker.context import Context
from bd.workflow import doubting, quality, standing
from bd.workflow.change.paths import is_test_path
from bd.workflow.modes import modes
from bd.workflow.origins import recent_closes
from bd.workflow.verify import Watch, run_gates
from bd.workflow.work import Work

if TYPE_CHECKING:
    from bd.git.changes import Changes
    from bd.workflow.change.reading import ChangeReading

_MOST_OF_A_KIND = 10
_MOST_SPANS = 10
_CODE_TYPES = ("feature", "bug")
_PROSE = (".md", ".markdown", ".rst", ".adoc")
_ASKS_FOR_CODE = re.compile(r"(?:implement|fix)\b", re.IGNORECASE)
_ABOUT_COMMENTS = re.compile(
    r"\b(?:docs?|document(?:ation)?|docstrings?|readme|change ?log|typos?|spelling|grammar|wording|comments?"
    r"|copyright|reformat|formatting|whitespace)\b",
    re.IGNORECASE,
)
_ABOUT_PROSE = re.compile(
    r"\b(?:guide|manual|tutorial|example|link|licen[cs]e|notes|translat|badge|markdown|skill|prompt)|\.(?:md|rst|adoc)\b",
    re.IGNORECASE,
)
_OVERLOOKED = "edited, but marked assume-unchanged or skip-worktree, so no diff shows how"


class Examined(NamedTuple):
    """`change` is the digest that a review binds to, and `base` the commit that it is measured from."""

    base: str | None
    change: str
    receipt: Receipt
    doubts: list[Doubt]
    buried: Sequence[Span] = ()


class Examination:
    """One look at a bead's change. Make a new one whenever the files may have changed."""

    def __init__(self, ctx: Context, bead: Bead, work: Work, content: str = "") -> None:
        """`content` is the files' fingerprint, if it has just been taken."""
        self._known_content = content
        self._ctx = ctx
        self._bead = bead
        self._work = work
        self._mode = modes(ctx).get(facts.mode_name(bead) or "")
        self._yields_code = bool(self._mode and self._mode.gates)

    def result(self, *, tried: bool = False, watch: Watch | None = None) -> Examined:
        """With `tried`, the gates that have run on these files are on the receipt, and are put to their trials."""
        try:
            base = self._work.base
            receipt, doubts = self._read() if self._work.copy.in_git else self._read_without_git()
        except BdError as error:  # without a working git, an adopted tracker must still close its beads
            unread = Doubt("gates_skipped", f"the change could not be read: {error.message}")
            return Examined(None, self._digest_of_notes(), Receipt(unread=error.message), [unread])
        change = self._digest() if receipt.files else self._digest_of_notes()
        if receipt.files:
            doubts += quality.leftover_doubts(self._work)
        if tried and self._runs:
            times = [
                GateTime(gate=gate, status=run.status, exit=run.exit, seconds=run.seconds)
                for gate, run in self._runs.items()
            ]
            receipt, found = self._try(receipt._replace(gates=times), watch)
            doubts += [*found, *self._lint_failed()]
        buried = self._work.origin.buried[:_MOST_SPANS] if receipt.files else []
        return Examined(base, change, receipt, _condensed(doubts), buried)

    def doubts_of_record(self, bead: Bead) -> list[Doubt]:
        """These need no files, so they can be judged under the lock, on the bead as it is then."""
        kinds = self._mode.evidence if self._mode else []
        return _condensed(doubting.criteria_doubts(self._ctx, bead) + doubting.evidence_doubts(bead, kinds))

    def diff_text(self) -> str:
        buried = [changes for changes, _ in self._read_spans(self._work.origin.buried)]
        return "".join(changes.diff_text() for changes in [*reversed(buried), self.changes])

    @cached_property
    def _runs(self) -> dict[str, GateRun]:
        """Each gate's last run on these files."""
        runs = facts.recorded(self._ctx.beads.get(self._bead.id), GateRun)
        return {run.gate: run for run in runs if run.content == self._content}

    def _try(self, receipt: Receipt, watch: Watch | None) -> tuple[Receipt, Sequence[Doubt]]:
        from bd.workflow.change.reading import ChangeReading
        from bd.workflow.trials import run_trials

        unread = ChangeReading(0, 0, 0, 0, 0, [], [], [], is_substantive=False, doubts=[])
        reading = self._reading if self._work.copy.in_git else unread
        trials = run_trials(self._ctx, self._bead, self._work, reading, watch=watch)
        fix, blindness = trials.fail_to_pass, trials.blindness
        receipt = receipt._replace(
            fail_to_pass=Outcome(state=fix.state, why=redact(fix.why)) if fix else None,
            blindness=Outcome(state=blindness.state, why=redact(blindness.why)),
            tests_before=trials.tests_before,
            tests_after=trials.tests_after,
        )
        return receipt, trials.doubts

    def _lint_failed(self) -> Iterator[Doubt]:
        if not _lints_unasked(self._ctx, self._bead):
            return
        # The tests run later, and their first run may leave files behind.
        earlier = [run for run in facts.fresh(self._ctx.beads.get(self._bead.id), GateRun) if run.gate == "lint"]
        run = self._runs.get("lint") or (earlier[-1] if earlier else None)
        if run and run.status != "pass":
            last_words = one_line(run.tail.strip().rpartition("\n")[2], 120) or run.status
            before = ", as it did before the work began" if run.was_red else ""
            yield Doubt("lint_failed", f"`{run.command}` fails{before}: {last_words}")

    @cached_property
    def changes(self) -> Changes:
        return self._changes_in(Span(self._work.base, None))

    def _changes_in(self, span: Span) -> Changes:
        from bd.git.changes import changes_between

        return changes_between(self._work.copy.git, *span)

    @cached_property
    def _reading(self) -> ChangeReading:
        return self._read_change(self.changes)

    def _read_change(self, changes: Changes) -> ChangeReading:
        from bd.workflow.change.reading import read_change

        copy = self._work.copy
        commands = {name: gate.run for name, gate in self._ctx.config.all_gates.items() if gate.run}
        folder = copy.git.relative(copy.directory)
        return read_change(changes, commands, "" if folder == "." else folder)

    def _read_spans(self, spans: list[Span]) -> list[tuple[Changes, ChangeReading]]:
        changed = [self._changes_in(span) for span in spans[:_MOST_SPANS]]
        return [(changes, self._read_change(changes)) for changes in changed if changes.files]

    def _read(self) -> tuple[Receipt, list[Doubt]]:
        has_no_rules = self._ctx.config.gates is None and self._baseline is None  # so none can have been loosened
        if (has_no_rules and self._work.is_plainly_empty()) or not (self._yields_code or self._has_own_edits()):
            return Receipt(), list(self._no_change([], is_substantive=False))
        parts = [(self.changes, self._reading), *self._read_spans(self._work.origin.buried)]
        readings = [reading for _, reading in parts]
        paths = sorted({path for changes, _ in parts for path in changes.paths})
        receipt = Receipt(
            files=sum(reading.files for reading in readings),
            lines_added=sum(reading.lines_added for reading in readings),
            lines_removed=sum(reading.lines_removed for reading in readings),
            tests_added=sum(reading.tests_added for reading in readings),
            tests_removed=sum(reading.tests_removed for reading in readings),
        )
        is_substantive = any(reading.is_substantive for reading in readings)
        doubts = [*self._no_change(paths, is_substantive), *self._gates_skipped(paths if is_substantive else [])]
        readings += [reading for _, reading in self._read_spans(self._work.origin.prelude)]
        doubts += [doubt for reading in readings for doubt in reading.doubts]
        doubts += [
            Doubt("tests_weakened" if is_test_path(path) else "checks_weakened", f"{path}: {_OVERLOOKED}")
            for path in self._work.hidden_edits()
        ]
        return receipt, doubts + self._gates_replaced(doubts)

    def _read_without_git(self) -> tuple[Receipt, list[Doubt]]:
        is_untouched = self._is_as_claimed() or not (self._yields_code or self._has_own_edits())
        paths = [] if is_untouched else self._work.paths
        doubts = [*self._no_change(paths, is_substantive=True), *self._gates_skipped(paths), *self._gates_replaced([])]
        return Receipt(files=len(paths), unread="this is no git repository" if paths else None), doubts

    @cached_property
    def _content(self) -> str:
        return self._known_content or self._work.copy.content().digest

    @cached_property
    def _baseline(self) -> Baseline | None:
        return next(iter(facts.fresh(self._bead, Baseline)), None)

    def _is_as_claimed(self) -> bool:
        return self._baseline is not None and self._baseline.content == self._content

    def _has_own_edits(self) -> bool:
        """For work that should yield no code: whether files changed that no other bead accounts for."""
        if facts.fresh(self._bead, facts.Debt):
            return True
        if self._baseline and self._baseline.content and not self._bead.was_reopened:
            if self._is_as_claimed() and not self._work.edited_since_filing():
                return False
        elif not self._work.has_begun():
            return False
        if not self._baseline or self._is_as_claimed():
            is_parent = any(child.verdict != "not done" for child in self._ctx.beads.children(self._bead.id))
            if is_parent or any(other.id != self._bead.id for other in leases.held(self._ctx)):
                return False
        proved = {other.proof.get("content") for other in recent_closes(self._ctx, self._bead) if _was_gated(other)}
        return not (proved and self._content in proved)

    def _no_change(self, paths: list[str], is_substantive: bool) -> Iterator[Doubt]:
        if not self._yields_code:
            if not paths and (kind := self._filed_as_code()):
                yield Doubt("no_change", f"it was filed as a {kind}, and no file changed")
            return
        title = self._bead.title
        is_about_comments = self._bead.issue_type == "docs" or _ABOUT_COMMENTS.search(title)
        is_about_prose = is_about_comments or _ABOUT_PROSE.search(title)
        asks_for_code = self._bead.issue_type in _CODE_TYPES or _ASKS_FOR_CODE.match(title)
        if not paths:
            yield Doubt("no_change", "no file changed")
        elif not is_substantive and not is_about_comments:
            yield Doubt("no_change", f"only comments or blank space changed, in {quality.some(paths)}")
        elif asks_for_code and not is_about_prose and all(path.lower().endswith(_PROSE) for path in paths):
            yield Doubt("no_change", f"only prose changed, in {quality.some(paths)}")
        elif not self._work.copy.in_git:
            return
        elif twin := self._closed_by_the_same_change():
            yield Doubt("no_change", f"this is the change that closed {twin.id}, and nothing more")
        elif not self._reading.test_paths and self._work.are_strays(paths):
            yield Doubt("no_change", f"{quality.some(paths)} lay here untracked before the bead was filed")

    def _filed_as_code(self) -> str | None:
        """The type that asked for code, where another mode or type has since been chosen. Its children may bring it."""
        if self._ctx.beads.children(self._bead.id):
            return None
        kinds = [op.body.get("fields", {}).get("issue_type") for op in self._ctx.beads.ops(self._bead.id)]
        return next((kind for kind in (self._bead.issue_type, *kinds) if kind in _CODE_TYPES), None)

    def _closed_by_the_same_change(self) -> Bead | None:
        may_be_idle = self._baseline is None or self._is_as_claimed()
        for other in recent_closes(self._ctx, self._bead):
            content = other.proof.get("content") if may_be_idle else None
            if other.proof.get("change") == self._digest() or (content and content == self._content):
                return other
        return None

    def _gates_skipped(self, paths: list[str]) -> Iterator[Doubt]:
        if not (code := [path for path in paths if not path.lower().endswith(_PROSE)]):
            return
        configured = {name: gate for name, gate in self._ctx.config.all_gates.items() if gate.run}
        if not configured:
            yield Doubt("gates_skipped", f"{quality.some(code)} changed, and the project has no gate to run")
            return
        bead = self._ctx.beads.get(self._bead.id)
        owed = configured.keys() & standing.owed(self._ctx, bead, self._content).gates
        under = self._mode.name if self._mode else f"type {bead.issue_type}"
        if not owed or "test" in configured.keys() - owed:
            gate = "test gate" if owed else "gate"
            yield Doubt("gates_skipped", f"{quality.some(code)} changed under {under}, which runs no {gate}")
        elif all(standing.is_untouched(bead, gate, configured[gate], self._content) for gate in owed):
            yield Doubt("gates_skipped", f"{quality.some(code)} changed, which the `paths` of no gate cover")

    def _gates_replaced(self, found: list[Doubt]) -> list[Doubt]:
        """The baseline remembers the gates, since a config that git does not track shows in no diff."""
        if not self._baseline or any("config.yaml" in doubt.detail for doubt in found):
            return []
        doubts = []
        for name, before in self._baseline.gates.items():
            gate = self._ctx.config.gate(name)
            now = redact(gate.run) if gate and gate.run else None
            if not quality.is_as_strict(now, before):
                detail = (
                    f".beads/config.yaml: the {name} gate was `{before}`, and is now {f'`{now}`' if now else 'off'}"
                )
                doubts.append(Doubt("checks_weakened", detail))
        return doubts

    def _digest(self) -> str:
        if not self._work.copy.in_git:
            return self._content
        if self.changes.files:
            return self.changes.digest
        return joined_digest(self._changes_in(span) for span in self._work.origin.buried[:_MOST_SPANS])

    def _digest_of_notes(self) -> str:
        """With no change to the files, what there is to review is what was written down."""
        notes = dict.fromkeys(note.text for note in self._bead.note_entries if note.kind != MODE_NOTE)
        said = [self._bead.id, *notes, *(child.id for child in self._ctx.beads.children(self._bead.id))]
        return hashlib.sha256("\0".join(said).encode(errors="replace")).hexdigest()[:32]


def joined_digest(parts: Iterable[Changes]) -> str:
    """The digest of a change that lies wholly beneath pulled commits."""
    return hashlib.sha256(" ".join(changes.digest for changes in parts).encode()).hexdigest()[:32]


def _was_gated(bead: Bead) -> bool:
    return bead.verdict == "verified" and any(bead.proof.get("gates", {}).values())


def _lints_unasked(ctx: Context, bead: Bead) -> bool:
    due, lint = standing.owed(ctx, bead), ctx.config.gate("lint")
    return "fix" in due.records and "lint" not in due.gates and bool(lint and lint.run)


def lint_a_fix(ctx: Context, bead: Bead, work: Work, watch: Watch | None) -> None:
    """A bug fix owes only its tests, so a failure is only a doubt. Call it before them: a linter may write files."""
    if _lints_unasked(ctx, bead) and work.paths and not quality.secrets(work):  # a gate might print a secret
        run_gates(ctx, bead, ["lint"], watch=watch)


def is_strict(ctx: Context, bead: Bead, work: Work) -> bool:
    """Whether the config says so now, or did when the work began."""
    if ctx.config.strict or any(baseline.strict for baseline in facts.fresh(bead, Baseline)):
        return True
    try:
        return work.copy.in_git and any(_is_strict_at(ctx, work, commit) for commit in (work.base, "HEAD") if commit)
    except BdError:  # no git, or a config that was broken then
        return False


def _is_strict_at(ctx: Context, work: Work, commit: str) -> bool:
    path = work.copy.git.relative(os.path.join(work.copy.directory, ".beads", "config.yaml"))
    stored = work.copy.git.attempt("cat-file", "blob", f"{commit}:{path}").stdout
    if b"strict" not in stored.lower():  # as is usual, and parsing is slow
        return False
    from bd.tracker.config_file import parse_config

    return bool(parse_config(decode_leniently(stored), path)["settings"].get("proof") == "strict")


def _condensed(doubts: list[Doubt]) -> list[Doubt]:
    """Each once, with no secret, and not so many of one kind that they hide the others."""
    kept: list[Doubt] = []
    counts = Counter[str]()
    unique = list(dict.fromkeys(doubts))
    totals = Counter(doubt.code for doubt in unique)
    for doubt in unique:
        counts[doubt.code] += 1
        if counts[doubt.code] < _MOST_OF_A_KIND or totals[doubt.code] == _MOST_OF_A_KIND:
            kept.append(Doubt(doubt.code, redact(doubt.detail)))
        elif counts[doubt.code] == _MOST_OF_A_KIND:
            kept.append(Doubt(doubt.code, f"and {totals[doubt.code] - _MOST_OF_A_KIND + 1:,} more of this kind"))
    return kept
