"""Finds the closes that a team should look at: unproved, waived, proved by other gate commands, or doubted."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Annotated, Literal, NamedTuple, NotRequired, TypedDict

from bd.errors import BdError, InvalidInput
from bd.git import history
from bd.git.revision import Revision
from bd.model.bead import Bead
from bd.model.proof import Proof, proof_of
from bd.model.vocabulary import NOT_WORK_TYPES
from bd.text.files import decode, read_text
from bd.text.jsonl import Json
from bd.text.secrets import redact
from bd.tracker.config_file import parse_config
from bd.tracker.context import Context
from bd.workflow.branch_closes import BranchCloses
from bd.workflow.modes import Mode, gates_by_mode, modes
from bd.workflow.quality import is_as_strict

Problem = Literal["unverified", "waived", "gates_changed", "doubted"]
Commands = dict[str, str | None]


class AuditFinding(NamedTuple):
    id: str
    title: str
    problem: Problem
    detail: str


class AuditDoubt(NamedTuple):
    id: str
    title: str
    code: str
    detail: str


class Unlanded(NamedTuple):
    """A close whose code the target lacks."""

    id: str
    title: str
    state: str
    detail: str


class AuditJson(TypedDict):
    """`doubts` are those that no reviewer has settled. They are findings only in a strict audit."""

    closed: int
    findings: list[Annotated[Json, AuditFinding]]
    doubts: NotRequired[list[Annotated[Json, AuditDoubt]]]
    unlanded: NotRequired[list[Annotated[Json, Unlanded]]]


class Audit(NamedTuple):
    closed: int
    findings: list[AuditFinding]
    doubts: Sequence[AuditDoubt] = ()
    beads: Sequence[Bead] = ()
    unlanded: Sequence[Unlanded] = ()

    def to_json(self) -> AuditJson:
        report: AuditJson = {"closed": self.closed, "findings": [finding._asdict() for finding in self.findings]}
        if self.doubts:
            report["doubts"] = [doubt._asdict() for doubt in self.doubts]
        if self.unlanded:
            report["unlanded"] = [one._asdict() for one in self.unlanded]
        return report


def audit(ctx: Context, since: str | None = None, *, strict: bool = False) -> Audit:
    """A close that a reviewer approved passes. `since` is a revision, whose config the branch must live up to."""
    beads = [bead for bead in ctx.select(status="closed").beads() if _is_audited(bead)]
    strict = strict or ctx.config.strict
    known, rewritten, at_revision = modes(ctx), set[str](), None
    if since is not None:
        if not ctx.workspace.checkout:
            raise InvalidInput("--since needs a git repository", hint="Leave it out to audit every close.")
        revision = Revision(ctx.git, since)
        on_branch = BranchCloses(ctx, revision)
        beads = [bead for bead in beads if bead in on_branch]
        if (stored := revision.read(_config_path(ctx))) is not None:
            source = f"{since}:config.yaml"
            config = parse_config(decode(stored, source), source)
            at_revision = _commands(config["gates"])
            strict = strict or config["settings"].get("proof") == "strict"
        rewritten = {name for name, mode in known.items() if _was_rewritten(ctx, mode, revision)}
    owed, now = gates_by_mode(ctx, known), _commands(ctx.config.gates)
    commands_at = cache(partial(_commands_at, ctx))

    def faults(bead: Bead) -> Iterator[tuple[Problem, str]]:
        proof = proof_of(bead) or Proof()
        if bead.verdict == "waived":
            yield "waived", str(proof.waiver)
        elif bead.verdict == "verified":
            gates = list(dict.fromkeys([*proof.gates, *owed.get(proof.mode or "", ())]))
            weaker = dict(_weaker_gates(proof, gates, now, "now"))
            # A close is not to blame for a gate that was changed after it.
            if weaker and (then := commands_at(proof.base or proof.commit)) is not None:
                weaker = {gate: weaker[gate] for gate, _ in _weaker_gates(proof, list(weaker), then, "")}
            weaker = dict(_weaker_gates(proof, gates, at_revision or {}, f"at {since}")) | weaker
            yield from (("gates_changed", detail) for detail in weaker.values())
            if proof.mode in rewritten:
                yield "gates_changed", f"the rules of {proof.mode} differ from those at {since}"
        elif bead.issue_type not in NOT_WORK_TYPES:
            yield "unverified", "closed without evidence" if bead.proof else "closed outside bd, without evidence"
        yield from (("doubted", f"{doubt.code}: {doubt.detail}") for doubt in proof.doubts if strict)

    unsettled = [bead for bead in beads if not bead.approved_by]
    findings = [AuditFinding(bead.id, bead.title, *fault) for bead in unsettled for fault in faults(bead)]
    doubts = [AuditDoubt(bead.id, bead.title, one["code"], one["detail"]) for bead in unsettled for one in bead.doubts]
    return Audit(len(beads), findings, doubts, beads)


def _is_audited(bead: Bead) -> bool:
    is_work = bead.issue_type not in NOT_WORK_TYPES or bead.verdict == "waived" or bool(bead.doubts)
    return is_work and bead.verdict != "not done"


def _config_path(ctx: Context) -> str:
    return os.path.join(ctx.workspace.beads_dir, "config.yaml")


def _commands(gates: dict[str, Json] | None) -> Commands:
    return {name: gate["run"] and redact(gate["run"]) for name, gate in (gates or {}).items()}


def _commands_at(ctx: Context, commit: str | None) -> Commands | None:
    """None where this clone lacks the commit, or the commit has no gates."""
    with contextlib.suppress(BdError):
        if commit and ctx.workspace.checkout and history.known_commits(ctx.git, [commit]):
            stored = ctx.git.output("cat-file", "blob", f"{commit}:{ctx.git.relative(_config_path(ctx))}")
            return _commands(parse_config(decode(stored, commit), commit)["gates"]) or None
    return None


def _weaker_gates(proof: Proof, gates: list[str], wanted: Commands, when: str) -> Iterator[tuple[str, str]]:
    for gate in gates:
        if gate not in proof.untouched and not is_as_strict(proof.gates.get(gate), wanted.get(gate)):
            was = f"`{proof.gates[gate]}`" if proof.gates.get(gate) else "not run"
            yield gate, f"{gate} was {was} for this close, but `{wanted[gate]}` {when}"


def _was_rewritten(ctx: Context, mode: Mode, revision: Revision) -> bool:
    """Whether the project's own file for a mode has other front matter than it had. The guide may change freely."""
    if not mode.source.startswith(ctx.workspace.beads_dir + os.sep):
        return False
    stored = revision.read(mode.source)
    texts = (read_text(mode.source), decode(stored or b"", mode.source))
    return stored is None or len({text.lstrip().partition("\n---")[0] for text in texts}) > 1
