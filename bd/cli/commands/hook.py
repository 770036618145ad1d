from __future__ import annotations

from bd.cli.leftovers import nothing_to_do

command = nothing_to_do("What upstream's git hooks call. It succeeds and does nothing.")
