"""The check that every road to `closed` meets, and the proof that it leaves on the bead."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence

from bd.errors import BdError, Refused
from bd.model import facts
from bd.model.bead import Bead
from bd.model.doubt import Doubt, doubt_lines
from bd.model.facts import Debt, mode_name
from bd.model.proof import Proof
from bd.text.display import counted
from bd.text.secrets import redact
from bd.tracker.closing import Closing
from bd.tracker.context import Context
from bd.workflow import quality, reviews, standing
from bd.workflow.checkout import WorkingCopy
from bd.workflow.evidence import Item
from bd.workflow.examining import Examination, is_strict, lint_a_fix
from bd.workflow.modes import modes
from bd.workflow.standing import Owed
from bd.workflow.verify import RunReport, Verification, Watch, recorded_items, verify, verify_bead
from bd.workflow.whereabouts import where_work_is
from bd.workflow.work import Work

_SHOWN_TAIL = 12


class EvidenceMissing(Refused):
    """Lists each missing piece with the command that supplies it."""

    code = "evidence_missing"

    def __init__(
        self, bead: Bead, missing: list[Item], failed_runs: list[RunReport], notices: Sequence[str] = ()
    ) -> None:
        tails = {run["gate"]: run["tail"].splitlines()[-_SHOWN_TAIL:] for run in failed_runs}
        lines = [f"cannot close {bead.id}: it owes {', '.join(dict.fromkeys(item.name for item in missing))}"]
        for item in missing:
            lines += [f"  {item}", *(f"    | {line}" for line in tails.get(item.name, ()) if item.kind == "gate")]
        lines += [f"  ({notice})" for notice in notices]
        waivable = not any((item.kind, item.name) == ("check", "security") for item in missing)
        override = f', or override in the open with `bd close {bead.id} --waive "REASON"`' if waivable else ""
        super().__init__(
            "\n".join(lines),
            hint=f"Supply each piece and close again{override}.",
            id=bead.id,
            missing=[item._asdict() for item in missing],
            runs=failed_runs,
        )
        self.failed_runs = failed_runs


class Doubted(Refused):
    """A strict close with doubts. It lists each with what would mend it."""

    code = "doubted"

    def __init__(self, bead: Bead, doubts: list[Doubt]) -> None:
        first = f"cannot close {bead.id}: proof is strict, and it has {counted(len(doubts), 'doubt')}"
        super().__init__(
            "\n  ".join([first, *doubt_lines(doubts, bead.id)]),
            hint=f"Mend each, or have another agent or a person approve it: `bd review {bead.id} --request`.",
            id=bead.id,
            doubts=[doubt.to_json() for doubt in doubts],
        )


def verify_with_doubts(ctx: Context, bead: Bead, *, fresh: bool = False, watch: Watch | None = None) -> Verification:
    """All that a close would find, without closing."""
    ctx.require_writable()
    there = where_work_is(ctx, bead).ctx
    copy = WorkingCopy(there)
    lint_a_fix(there, bead, Work(copy, bead), watch)
    result = verify(ctx, bead, fresh=fresh, watch=watch)
    examination = Examination(there, bead, Work(copy, bead), result.content)
    found = examination.result(tried=not result.failures, watch=watch)
    doubts = [*found.doubts, *examination.doubts_of_record(bead)]
    return result._replace(doubts=doubts, receipt=found.receipt._asdict())


class CloseCheck:
    """Making one does the slow work and may refuse. `prove` judges again, under the lock."""

    def __init__(self, ctx: Context, bead: Bead, closing: Closing, watch: Watch | None = None) -> None:
        self._is_strict = closing.strict or ctx.config.strict
        ctx, self._notices = where_work_is(ctx, bead)
        self._ctx = ctx
        self._closing = closing
        self._copy = WorkingCopy(ctx)
        self._verification: Verification | None = None
        due = standing.owed(ctx, bead)
        if closing.waive:
            if "security" in due.checks and (leak := quality.security(bead, Work(self._copy, bead))).is_owed:
                raise EvidenceMissing(bead, [leak], [])
        elif due.records or due.gates or due.checks:
            lint_a_fix(ctx, bead, Work(self._copy, bead), watch)
            self._verification = verify_bead(ctx, bead, reason=closing.reason, watch=watch)
            if missing := [item for item in self._verification.items if item.is_owed]:
                raise EvidenceMissing(bead, missing, self._verification.failed_runs, self._notices)
        self._examine(bead, self._verification.content if self._verification else "", watch)

    def _examine(self, bead: Bead, content: str, watch: Watch | None = None) -> None:
        work = Work(self._copy, bead)
        self._examination = Examination(self._ctx, bead, work, content)
        self._examined = self._examination.result(
            tried=bool(self._verification and self._verification.runs), watch=watch
        )
        self._is_strict = self._is_strict or is_strict(self._ctx, bead, work)
        self._located = self._locate(bead, work)

    def prove(self, bead: Bead, edited: Bead | None = None) -> Proof:
        """`edited` is the bead with any edits that come with the close."""
        due = standing.owed(self._ctx, bead)
        content = self._copy.content().digest if due.gates or due.checks else ""
        if content and facts.fresh(bead, Debt):
            due = standing.owed(self._ctx, bead, content)
        items = recorded_items(self._ctx, bead, due, content) + self._checks(bead, due, content)
        missing = [item for item in items if item.is_owed]
        if missing and not self._closing.waive:
            raise EvidenceMissing(bead, missing, [])
        if content and self._verification and content != self._verification.content:
            self._examine(bead, content)  # the files changed, yet a pass is on record for what they are now
        doubts = self._judge_doubts(edited or bead)
        shown = [item for item in items if item.state == "ok"]
        specs, found = self._ctx.config.all_gates, self._examined
        fail_to_pass = found.receipt.fail_to_pass
        was_seen_red = any(item.detail == standing.RED_THEN_GREEN for item in shown)
        return self._located._replace(
            verdict="waived" if self._closing.waive else "verified" if shown else "unverified",
            waiver=self._closing.waive,
            mode=mode_name(bead),
            evidence=[item.name for item in shown if item.kind != "gate"],
            gates={
                item.name: redact(specs[item.name].run or "") if item.state == "ok" else None
                for item in items
                if item.kind == "gate" and not item.is_owed
            },
            untouched=[item.name for item in items if item.state == "n/a" and specs[item.name].run],
            missing=[item.name for item in missing],
            content=content,
            red_then_green=fail_to_pass["state"] == "confirmed" if fail_to_pass else was_seen_red,
            warnings=list(dict.fromkeys([*self._notices, *self._verification.warnings])) if self._verification else (),
            base=found.base,
            change=found.change,
            buried=[list(span) for span in found.buried],
            closed_by=self._ctx.actor,
            receipt=found.receipt,
            doubts=doubts,
        )

    def _judge_doubts(self, bead: Bead) -> list[Doubt]:
        """A waiver closes a doubted bead even under strict proof, and settles nothing."""
        change = self._examined.change
        reviews.refuse_if_rejected(bead, change)
        doubts = [*self._examined.doubts, *self._examination.doubts_of_record(bead)]
        if doubts and self._is_strict and not (self._closing.waive or reviews.settles(self._ctx, bead, change, doubts)):
            raise Doubted(bead, doubts)
        return doubts

    def _checks(self, bead: Bead, due: Owed, content: str) -> list[Item]:
        """Checks read every changed file, so they are repeated under the lock only if something moved meanwhile."""
        done = self._verification
        checked = [item for item in done.items if item.kind == "check"] if done and done.content == content else []
        if [item.name for item in checked] == due.checks:
            return checked
        return quality.check_quality(self._ctx, bead, due, Work(self._copy, bead), self._closing.reason)

    def _locate(self, bead: Bead, work: Work) -> Proof:
        """Only work that yields code names its files, since only that can be missing from another checkout."""
        if not self._copy.in_git:
            return Proof()
        mode = modes(self._ctx).get(mode_name(bead) or "")
        with contextlib.suppress(BdError):  # without git, an adopted tracker must still close its beads
            located = Proof(**work.code())
            yields_code = (mode and mode.gates) or facts.fresh(bead, Debt) or self._examined.receipt.files
            return located if yields_code else located._replace(files={})
        return Proof()
