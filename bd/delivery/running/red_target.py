"""Tells whether the target fails a gate by itself, in which case no agent can pass it."""

from __future__ import annotations

from collections.abc import Sequence

from bd.delivery.checking import Checked, Checker, describe
from bd.delivery.target import Target
from bd.model.facts import GateRun
from bd.tracker.context import Context
from bd.workflow.runner import Watch
from bd.workflow.scratch import scratch_copy


def how_it_fails(ctx: Context, target: Target, tip: str, failed: Sequence[GateRun], watch: Watch) -> str:
    """Empty unless `tip` fails all of those gates too."""
    rules = target.rules_at(tip)
    with scratch_copy(ctx, tip, config=rules, set_up=False, watch=watch, network=True) as scratch:
        return describe(Checker(ctx, scratch, watch).red_already(rules, tip, Checked(list(failed))))
