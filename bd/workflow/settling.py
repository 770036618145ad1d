"""Gets an outcome for each gate on the present content: by an earlier pass, by a run, or as having nothing to check."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property

from bd.git import history
from bd.git.fingerprint import Content
from bd.model import facts
from bd.model.bead import Bead
from bd.model.facts import Baseline, GateRun, Untouched
from bd.model.gate import Gate
from bd.tracker.context import Context
from bd.tracker.heartbeat import kept_alive
from bd.tracker.transaction import transaction
from bd.workflow import standing
from bd.workflow.checkout import WorkingCopy
from bd.workflow.runner import Watch, compared, runner_in
from bd.workflow.work import Work

_NAMED_CHANGES = 10
_RECORDED_TESTS = 200
_PASS_TAIL = 300
_REWOUND = "git stashed, reset or switched them"


class Settling:
    """The gate runs of one verification. `latest` has each gate's last run, and `logs` the logs of those just made."""

    def __init__(self, ctx: Context, bead: Bead | None, watch: Watch | None) -> None:
        self._ctx = ctx
        self._bead = bead
        self._watch = watch
        self._specs = ctx.config.all_gates
        self.copy = WorkingCopy(ctx)
        self._runner = runner_in(ctx, self.copy.directory)
        self.content = self.copy.content()
        self.latest: dict[str, GateRun] = {}
        self.logs: dict[str, str] = {}
        self._rewritten: dict[str, set[str]] = {}

    def settle(self, gates: Sequence[str], *, fresh: bool) -> None:
        """A first run often leaves caches behind, so passes that it spoiled get one more try."""
        if fresh:
            from bd.workflow.versions import forget_scratch_runs

            forget_scratch_runs(self._runner)
        specs = {gate: spec for gate in gates if (spec := self._specs.get(gate)) and spec.run}
        for gate, spec in specs.items():
            if not self._skip(gate, spec) and (fresh or not self._reuse(gate, spec)):
                self._run(gate, spec)
        if any(run.status != "pass" for run in self.latest.values()):
            return
        for gate, spec in specs.items():
            run = self.latest.get(gate)
            if (run.changed or run.content != self.content.digest) if run else not self._skip(gate, spec):
                self._run(gate, spec)

    def _skip(self, gate: str, spec: Gate) -> bool:
        if not (self._bead and spec.paths):
            return False
        changed = self._changed_paths()
        if not changed or spec.covers(changed):  # work that cannot be seen may be anywhere
            return False
        if not standing.is_untouched(self._ctx.beads.get(self._bead.id), gate, spec, self.content.digest):
            self._record(Untouched(gate, self.content.digest, spec.paths))
        return True

    def _changed_paths(self) -> list[str]:
        """From the project's folder. Pulled commits count too, since they may be an earlier holder's work."""
        if not self._start:
            return []
        paths = history.changed_paths(self.copy.git, self._start)
        folders = [path for path in paths if os.path.isdir(os.path.join(self.copy.git.directory, path))]
        paths += [path for path in self.content.files if path.startswith(tuple(f"{name}/" for name in folders))]
        relative = (os.path.relpath(os.path.join(self.copy.git.directory, p), self.copy.directory) for p in paths)
        return [path.replace(os.sep, "/") for path in relative]

    @cached_property
    def _start(self) -> str | None:
        baselines = facts.fresh(self._bead, Baseline) if self._bead and self.copy.in_git else []
        start = baselines[0].commit if baselines else None
        return start if start and history.merged_commits(self.copy.git, [start]) else None

    def _known(self, gate: str, spec: Gate, content: str) -> tuple[list[GateRun], GateRun | None]:
        """The bead's runs on this content, and the clone's latest."""
        key = (gate, spec.run or "", content, standing.folder_of(self._ctx, spec))
        return standing.runs_of(self._bead, *key) if self._bead else [], self._runner.last_run(*key)

    def _reuse(self, gate: str, spec: Gate) -> bool:
        """Take over a pass for this content, unless the gate has also been seen to fail on it since."""
        on_bead, in_clone = self._known(gate, spec, self.content.digest)
        known = [run for run in (*on_bead[-1:], in_clone) if run]
        if not known or not all(standing.satisfies(run, spec) for run in known):
            return False
        if known[0].exit and not on_bead:  # which failures are old depends on the bead's baseline
            return False
        self.latest[gate] = known[0]._replace(reused=True, flaky=any(run.flaky for run in known))
        if not on_bead:
            self.latest[gate] = self._with_history(self.latest[gate]._replace(after_red=False), spec)
        if not on_bead or self.latest[gate].flaky != known[0].flaky:
            self._record(self.latest[gate])
        return True

    def _run(self, gate: str, spec: Gate) -> None:
        before, rewinds, folder = self.content, self.copy.rewinds(), standing.folder_of(self._ctx, spec)
        with kept_alive(self._ctx):
            for run, log in self._runner.attempts(gate, spec, before.digest, self._watch):
                self.content = self.copy.content()
                changed = self._disturbed(gate, spec, before, self.copy.rewinds() != rewinds)
                run = self._with_history(run._replace(content=before.digest, folder=folder, changed=changed), spec)
                run = run._replace(flaky=self._is_flaky(run, spec))
                if run.status == "pass" and not run.exit and len(run.tail) > _PASS_TAIL:
                    run = run._replace(tail=run.tail[-_PASS_TAIL:].partition("\n")[2])
                self._runner.remember(run, spec.run or "")
                run = run._replace(failed=run.failed[:_RECORDED_TESTS], new_failures=run.new_failures[:_RECORDED_TESTS])
                self._record(run)
                self.latest[gate], self.logs[gate] = run, log
                if run.status == "pass":
                    break
                before, rewinds = self.content, self.copy.rewinds()

    def _disturbed(self, gate: str, spec: Gate, before: Content, was_rewound: bool) -> list[str]:
        """The files that changed under a run, or that may have changed and changed back.

        What is rewritten in two runs on end is the gate's own doing, as with a code generator, and is remembered.
        """
        rewritten = self.content.rewritten_since(before) | ({_REWOUND} if was_rewound else set())
        key = ["rewrites", gate, spec.run, spec.dir]
        habit = set(self._runner.kept(key).get("paths", ())) if rewritten else set()
        if repeated := (rewritten & self._rewritten.get(gate, set())) - habit:
            habit |= repeated
            self._runner.keep(key, {"paths": sorted(habit)})
        changed = self.content.changed_from(before)
        self._rewritten[gate] = rewritten | set(changed)
        return [path.encode(errors="replace").decode() for path in (changed or sorted(rewritten - habit))][
            :_NAMED_CHANGES
        ]

    def _is_flaky(self, run: GateRun, spec: Gate) -> bool:
        on_bead, in_clone = self._known(run.gate, spec, run.content)
        runs = [other for other in (*on_bead, in_clone, run) if other and other.status in ("pass", "fail")]
        undisturbed = [other for other in runs if not other.changed]
        outcomes = {other.exit == 0 for other in undisturbed}
        # With old failures accepted, both runs exit alike, and only the tests' names tell them apart.
        has_recovered = run.holds and any(other.new_failures for other in undisturbed)
        return len(outcomes) > 1 or has_recovered or any(other.flaky for other in undisturbed)

    def _with_history(self, run: GateRun, spec: Gate) -> GateRun:
        """Add what the code before the work has to say about a run."""
        if not (self._bead and self.copy.in_git):
            return run
        has_failed = any(seen.exit for seen in standing.runs_of(self._bead, run.gate, spec.run or ""))
        if not (run.status == "fail" or (run.holds and run.gate == "test" and has_failed)):
            return run
        from bd.workflow import looking_back

        work = Work(self.copy, self._bead)
        if run.status == "fail":
            return compared(run, spec, looking_back.same_failure(work, self._bead, self.content, run, self._watch))
        return run._replace(after_red=looking_back.was_seen_red(work, self._bead, self.content, run.gate))

    def _record(self, fact: GateRun | Untouched) -> None:
        """At once and in an event of its own, so that a long run outlasts a close that is refused or killed."""
        if self._bead:
            with transaction(self._ctx) as tx:
                tx.change.record(self._bead.id, fact)
