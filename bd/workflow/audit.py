"""Finds the closes that a team should look at: unproved, waived, or proved by other gate commands."""

import os
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from bd.errors import InvalidInput
from bd.git.revision import Revision
from bd.model.bead import Bead
from bd.model.proof import Proof, proof_of
from bd.model.vocabulary import NOT_WORK_TYPES
from bd.text.files import decode, read_text
from bd.text.jsonl import Json
from bd.text.secrets import redact
from bd.text.times import SECOND
from bd.tracker.config_file import parse_config
from bd.tracker.context import Context
from bd.workflow.gates import gates_by_mode
from bd.workflow.modes import Mode, modes

Problem = Literal["unverified", "waived", "gates_changed"]


class AuditFinding(NamedTuple):
    id: str
    title: str
    problem: Problem
    detail: str


class Audit(NamedTuple):
    closed: int
    findings: list[AuditFinding]


def audit(ctx: Context, since: str | None = None) -> Audit:
    """Each close's gate commands must match the present config's, and those at the revision `since`."""
    beads = [bead for bead in ctx.select(status="closed").beads() if bead.verdict != "not done"]
    beads = [bead for bead in beads if bead.issue_type not in NOT_WORK_TYPES or bead.verdict == "waived"]
    configs = {"now": ctx.config.gates or {}}
    known, rewritten = modes(ctx), set[str]()
    if since is not None:
        if not ctx.workspace.checkout:
            raise InvalidInput("--since needs a git repository", hint="Leave it out to audit every close.")
        revision = Revision(ctx.git, since)
        beads = _closed_since(ctx, beads, revision)
        if (stored := revision.read(os.path.join(ctx.workspace.beads_dir, "config.yaml"))) is not None:
            source = f"{since}:config.yaml"
            configs[f"at {since}"] = parse_config(decode(stored, source), source)["gates"] or {}
        rewritten = {name for name, mode in known.items() if _was_rewritten(ctx, mode, revision)}
    owed = gates_by_mode(ctx, known)
    findings = [AuditFinding(bead.id, bead.title, *fault) for bead in beads for fault in _faults(bead, configs, owed)]
    findings += [
        AuditFinding(bead.id, bead.title, "gates_changed", f"the rules of {proof.mode} differ from those at {since}")
        for bead in beads
        if (proof := proof_of(bead)) and proof.verdict == "verified" and proof.mode in rewritten
    ]
    return Audit(len(beads), findings)


def _was_rewritten(ctx: Context, mode: Mode, revision: Revision) -> bool:
    """Whether the project's own file for a mode has other front matter than it had. The guide may change freely."""
    if not mode.source.startswith(ctx.workspace.beads_dir + os.sep):
        return False
    stored = revision.read(mode.source)
    texts = (read_text(mode.source), decode(stored or b"", mode.source))
    return stored is None or len({text.lstrip().partition("\n---")[0] for text in texts}) > 1


def _closed_since(ctx: Context, beads: list[Bead], revision: Revision) -> list[Bead]:
    """The logs decide where they can, since a rebase puts a branch's closes before its base in time."""
    log = ctx.workspace.log_dir
    before, here = revision.closes_in(log), revision.closes_in(log, at_head=True)
    selected = []
    for bead in beads:
        closes = (entry for entry in ctx.beads.history(bead.id) if entry["action"] == "close" and entry["applied"])
        event = next((entry["event"] for entry in closes), None) if bead.proof else None
        is_later = (bead.instant("closed_at") or 0) // SECOND >= revision.seconds
        if event not in before and (event in here or is_later):
            selected.append(bead)
    return selected


def _faults(bead: Bead, configs: Mapping[str, Json], owed: Mapping[str, list[str]]) -> Iterator[tuple[Problem, str]]:
    proof = proof_of(bead) or Proof()
    if bead.verdict == "waived":
        yield "waived", str(proof.waiver)
        return
    if bead.verdict != "verified":
        yield "unverified", "closed without evidence" if bead.proof else "closed outside bd, without evidence"
        return
    used = proof.gates
    for gate in dict.fromkeys([*used, *owed.get(proof.mode or "", ())]):
        for when, gates in configs.items():
            wanted = gates.get(gate, {}).get("run")
            if (gate in gates or when == "now") and used.get(gate) != (wanted and redact(wanted)):
                was, other = (f"`{redact(run)}`" if run else "not run" for run in (used.get(gate), wanted))
                yield "gates_changed", f"{gate} was {was} for this close, but {other} {when}"
                break
