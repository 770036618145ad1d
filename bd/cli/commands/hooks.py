from __future__ import annotations

from bd.cli.declaring import Group
from bd.cli.leftovers import nothing_to_do

_NOT_NEEDED = "bd needs no git hooks, so nothing was changed. Upstream's are harmless, and can be deleted."

command = Group(
    "Upstream's git hooks, which bd does not need. For an agent host's hooks, see `bd setup`.",
    {
        "run": nothing_to_do("What upstream's git hooks call. It succeeds and does nothing."),
        **{name: nothing_to_do("Does nothing.", _NOT_NEEDED) for name in ("install", "uninstall", "list")},
    },
    hidden=True,
)
