from __future__ import annotations

from bd.cli.app import App, Text
from bd.cli.declaring import declare

GUIDE = """\
bd tracks work as beads, which live in your git repository. Every command takes --json.

Begin
  bd init                          Create a tracker. One from upstream beads works without this.
  bd setup claude                  Teach an agent host the loop (also codex, cursor and gemini).

Plan
  bd create "Fix login" -t bug     Create a bead. -p 0 is the most urgent, and --parent ID nests it.
  bd plan tasks.md                 Or turn a checklist into beads.
  bd dep add ID NEEDS              Make one bead wait for another.
  bd route "implement export"      Ask how to go about a request.

Work
  bd ready                         List the work that nothing blocks.
  bd start ID                      Claim a bead and read its briefing.
  bd note ID "what I found"        Leave a note for whoever comes next.
  bd close ID --reason "done"      Close it. The project's checks run first.
  bd sync                          Exchange beads with the git remote.

Deliver
  bd land ID                       Put its code on main, if the checks pass there too.
  bd run --agent claude            Have agents do every ready bead, and land each.
  bd human                         What waits for a person.

Look
  bd show ID                       One bead in full.
  bd search "login"                Find text anywhere.
  bd query "type=bug AND priority<2"
  bd blocked                       What is waiting, and for what.
  bd stale                         What nobody has changed for a month.
  bd epic status                   How far each epic has come.

More
  bd --help                        The main commands; `bd COMMAND --help` describes one.
  bd schema                        The JSON Schema of each output.
  bd completion bash               Tab completion, bead ids included."""


@declare()
def command(app: App) -> Text:
    """Print a one-page guide."""
    app.show(GUIDE)
    return {"text": GUIDE}
