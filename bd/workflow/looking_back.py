"""What a gate did on the code from before the work, for telling an old failure from a new one."""

import contextlib
import re

from bd.errors import BdError
from bd.git.fingerprint import Content
from bd.model.bead import Bead
from bd.model.facts import GateRun
from bd.workflow.change.paths import is_test_path
from bd.workflow.runner import Watch
from bd.workflow.versions import NEW_CODE, Versions
from bd.workflow.work import Work

_COMPLAINT = re.compile(r"fail|error|not ok|not found|no such|no module|cannot|panic|✖|:\d+:", re.IGNORECASE)
_TALLY = re.compile(r"\d+ (?:passed|failed|errors?)|(?:failures|errors)=\d|Tests run:")


def same_failure(work: Work, bead: Bead, content: Content, failed: GateRun, watch: Watch | None) -> GateRun | None:
    """The gate's run at the baseline, if it failed there as it does now."""
    config = work.copy.ctx.config
    spec = config.all_gates[failed.gate]
    with contextlib.suppress(BdError):  # the failure stands as it is
        if not work.base:
            return None
        with Versions(work, bead, content, watch) as versions:
            if versions.digest(versions.baseline) == content.digest:
                return None if work.paths and not versions.changed else failed  # a submodule may have changed
            if recorded := versions.recorded(failed.gate, spec, versions.baseline):
                return recorded
            if not config.scratch_runs:
                return None
            before = versions.run(failed.gate, spec, versions.baseline)
            if not (before.failed and failed.failed):
                return before if _complains_alike(before, failed) else None
            # Tests that fail only in the copy show that it lacks something, so its other failures may be false too.
            if set(before.failed) - set(failed.failed):
                is_faithful = set(versions.run(failed.gate, spec, NEW_CODE).failed) == set(failed.failed)
                return before if is_faithful else None
            return before
    return None


def _complains_alike(before: GateRun, now: GateRun) -> bool:
    """A copy that lacks a dependency fails too, but says something that the real run does not."""
    earlier, later = (_without_numbers(run.tail) for run in (before, now))
    complaints = _without_numbers("\n".join(filter(_is_complaint, before.tail.splitlines())))
    return before.exit == now.exit and (complaints <= later if complaints else earlier == later)


def _is_complaint(line: str) -> bool:
    return bool(_COMPLAINT.search(line)) and not _TALLY.search(line)


def _without_numbers(text: str) -> set[str]:
    """Times, addresses and line numbers differ from run to run."""
    return {re.sub(r"0x[0-9a-f]+|[\d.]+", "", line) for line in text.splitlines()}


def was_seen_red(work: Work, bead: Bead, content: Content, gate: str) -> bool:
    """Whether the gate has been run, and has failed, on the old code with the tests as they are now."""
    spec = work.copy.ctx.config.all_gates[gate]
    with contextlib.suppress(BdError):
        if work.base:
            versions = Versions(work, bead, content, None)
            old_code = versions.old_code([spec.run or ""], list(filter(is_test_path, versions.changed)))
            recorded = versions.recorded(gate, spec, old_code) if old_code.old else None
            return recorded is not None and recorded.status == "fail"
    return False
