"""A project's own choices: its settings, gates and modes, and where its tracker is."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Mapping
from typing import NamedTuple

from bd.errors import NoWorkspace
from bd.git.layout import enclosing_checkout
from bd.model.checked_gate import CheckedGate as CheckedGate
from bd.store.workspace import find_workspace
from bd.tracker.context import Context
from bd.tracker.settings import all_settings as all_settings
from bd.tracker.settings import get_setting as get_setting
from bd.tracker.settings import set_setting as set_setting
from bd.workflow.gate_check import check_gates as check_gates
from bd.workflow.gates import DetectedGate as DetectedGate
from bd.workflow.gates import ListedGate as ListedGate
from bd.workflow.gates import adopt_detected as adopt_detected
from bd.workflow.gates import list_gates as list_gates
from bd.workflow.gates import set_gate as set_gate
from bd.workflow.modes import Mode as Mode
from bd.workflow.modes import find_mode, gates_by_mode, modes


class Storage(NamedTuple):
    """What upstream's `info --schema` reports. The index is disposable, so its tables are no promise."""

    tables: list[str]
    schema_version: str
    sample_issue_ids: list[str]
    detected_prefix: str
    config: dict[str, str]


def format_version() -> str:
    from bd.ledger.events import FORMAT_VERSION

    return str(FORMAT_VERSION)


def storage(ctx: Context) -> Storage:
    return Storage(ctx.replica.tables(), format_version(), ctx.select().ids(limit=3), ctx.prefix, all_settings(ctx))


def list_modes(ctx: Context | None) -> list[Mode]:
    """Each with every gate that it owes in this project."""
    known = modes(ctx)
    if ctx is None:
        return list(known.values())
    return [known[name]._replace(gates=gates) for name, gates in gates_by_mode(ctx, known).items()]


def mode(ctx: Context | None, name: str) -> Mode:
    wanted = find_mode(ctx, name).name
    return next(found for found in list_modes(ctx) if found.name == wanted)


def root_of(directory: str, env: Mapping[str, str], store: str | None) -> tuple[str, bool]:
    """The folder that agent hosts take for the project, and whether it has a tracker."""
    here, root = os.path.realpath(directory), None
    with contextlib.suppress(NoWorkspace):
        root = find_workspace(here, env, store).work_root
    # A variable may name a tracker that is far from the code.
    if root and (here + os.sep).startswith(root + os.sep):
        return root, True
    checkout = enclosing_checkout(here)
    return checkout.root if checkout else here, root is not None
