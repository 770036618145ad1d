"""Modes, evidence, gates and closes, as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bd.text.display import counted, one_line
from bd.views.words import MARKS

if TYPE_CHECKING:
    from bd.api.finishing import Closed
    from bd.workflow.audit import Audit
    from bd.workflow.evidence import Item
    from bd.workflow.modes import Mode
    from bd.workflow.verify import Verification

_LOOP = "Every mode: read (bd start), check skills, work, write (bd note), verify (bd verify), then bd close."


def item_line(item: Item) -> str:
    return f"{MARKS[item.state]} {item}"


def guide_lines(mode: Mode) -> list[str]:
    return [f"{mode.name}: {mode.summary}".rstrip(": "), f"First: {mode.first_action}", *mode.guide.splitlines()]


def mode_lines(mode: Mode) -> list[str]:
    evidence, freely = ", ".join(mode.demands) or "none", ", ".join(mode.free_transitions)
    return [*guide_lines(mode), "", f"Evidence: {evidence}", f"Leads freely to: {freely}"]


def modes_lines(modes: list[Mode]) -> list[str]:
    return [*(f"{mode.name:<10} {mode.summary or mode.first_action}" for mode in modes), "", _LOOP]


def verification_lines(result: Verification) -> list[str]:
    lines = []
    for item in result.items:
        run = result.runs.get(item.name) if item.kind == "gate" else None
        if run is None:
            lines.append(item_line(item))
            continue
        took = "reused" if run.get("reused") else f"{run['seconds']:.1f}s"
        lines.append(f"{item_line(item._replace(command=''))} [{took}]")
        if run["status"] != "pass":
            lines += [*(f"  | {line}" for line in run["tail"].splitlines()), f"  Full log: {run['log']}"]
    return (lines or [f"{result.bead} owes no evidence."]) + doubted_lines(result)


def doubted_lines(result: Verification) -> list[str]:
    """What a close would record now."""
    from bd.model.doubt import doubt_lines
    from bd.model.receipt import parse_receipt

    # The gates' own lines have given their times.
    receipt = parse_receipt(result.receipt)._replace(gates=()).lines() if result.receipt and not result.failures else []
    return receipt + doubt_lines(result.doubts, result.bead or "")


def closed_line(closed: Closed) -> str:
    bead = closed.bead
    return f"✓ Closed {bead.id} — {one_line(bead.title)}: {one_line(bead.close_reason, 200)}"


def audit_lines(audit: Audit) -> list[str]:
    rows = [(one.id, str(one.problem), one.detail, one.title) for one in audit.findings]
    if all(finding.problem != "doubted" for finding in audit.findings):
        rows += [(one.id, f"doubt {one.code}", one.detail, one.title) for one in audit.doubts]
    rows += [(one.id, "not landed", one.detail, one.title) for one in audit.unlanded]
    return [f"{bead} {what}: {one_line(detail, 300)}  ({one_line(title, 60)})" for bead, what, detail, title in rows]


def audit_markdown(audit: Audit) -> list[str]:
    from bd.model.receipt_markdown import literal, receipt_markdown

    failed = len({finding.id for finding in audit.findings})
    outcome = f"{failed:,} failed" if failed else "none failed"
    lines = [f"## Audit of {counted(audit.closed, 'close')}: {outcome}", ""]
    lines += [f"- {literal(one.id)} **{one.problem}:** {literal(one.detail)}" for one in audit.findings]
    lines += [""] if audit.findings else []
    return lines + [receipt_markdown(bead) for bead in audit.beads]
