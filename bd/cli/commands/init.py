from __future__ import annotations

from typing import TypedDict

from bd.api import finding, opening, project
from bd.api.project import DetectedGate
from bd.cli.app import App
from bd.cli.declaring import declare, ignored, option, switch
from bd.errors import InvalidFile
from bd.text.display import counted
from bd.views.gates import detected_lines


class Initialised(TypedDict):
    path: str
    prefix: str
    issue_count: int
    gates: list[DetectedGate]


@declare(
    option("-p", "--prefix", help="What ids start with. Defaults to that of existing beads, or the folder's name."),
    switch("--branch-only", help="Keep bead files off code branches; they travel by `bd sync` alone."),
    switch("--stealth", help="Hide .beads/ from git, and never use the network."),
    switch("--strict", help="Set `proof: strict`, so that a doubt refuses a close."),
    *ignored("--skip-hooks", "--skip-agents", "--force", "--from-jsonl", "--skip-merge-driver", "--non-interactive"),
    *ignored("--backend=", "--role=", "-b/--branch=", "--agents-profile="),
)
def command(app: App, prefix: str | None, branch_only: bool, stealth: bool, strict: bool) -> Initialised:
    """Create a tracker here, or adopt the one that is here."""
    with opening.init_tracker(
        prefix=prefix, branch_only=branch_only, stealth=stealth, progress=app.progress, **app.opening
    ) as ctx:
        count = finding.count(ctx)
        app.warn(*opening.warnings(ctx))
        if strict:
            project.set_setting(ctx, "proof", "strict")
        folder, gates = ctx.workspace.beads_dir, _detect_gates(app, ctx)
        app.confirm(f"✓ Tracker ready in {folder}: prefix {ctx.prefix}, {counted(count, 'bead')}")
        if gates and any(gate.run for gate in gates):
            app.confirm("Gates, which must pass before work closes:")
        if gates is not None:
            app.confirm(detected_lines(gates))
        app.confirm(
            'Next: `bd create "TITLE"`. To teach an agent host the loop: `bd setup claude|codex|cursor|gemini`.'
        )
        return {"path": folder, "prefix": ctx.prefix, "issue_count": count, "gates": gates or []}


def _detect_gates(app: App, ctx: opening.Context) -> list[DetectedGate] | None:
    """None where the project has chosen its gates already, or where detection failed."""
    if ctx.config.gates is not None:
        return None
    try:
        return project.adopt_detected(ctx)
    except InvalidFile as error:
        app.warn(f"no gates were detected: {error.message}. Correct it, then run `bd gates detect`.")
        return None
