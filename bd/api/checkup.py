"""`bd doctor`: examining a tracker, repairing it, and clearing out what does not belong."""

from __future__ import annotations

import os
from collections.abc import Mapping

from bd.doctor.examine import examine_tracker as examine_tracker
from bd.doctor.examine import lenient_config
from bd.doctor.packing import Packed as Packed
from bd.doctor.packing import pack_log as pack_log
from bd.doctor.pollution import polluted as polluted
from bd.doctor.report import Check as Check
from bd.doctor.report import Finding
from bd.doctor.report import Report as Report
from bd.doctor.setup_checks import leftover_files as leftover_files
from bd.doctor.setup_checks import move_leftovers as move_leftovers
from bd.errors import BdError
from bd.store.intake import Progress
from bd.store.workspace import find_workspace
from bd.tracker.context import Context


def admit(
    path: str, *, env: Mapping[str, str], store: str | None, actor: str | None, readonly: bool, progress: Progress
) -> Context | Report:
    """The tracker, opened even if its config is broken; or, if there is none, the report that says so."""
    try:
        workspace = find_workspace(path, env, store)
    except BdError as error:
        missing = Check("Tracker", "Setup", Finding("error", error.message, fix=error.hint))
        return Report(os.path.abspath(path), [missing])
    return Context(workspace, env=env, actor=actor, readonly=readonly, progress=progress, read_config=lenient_config)
