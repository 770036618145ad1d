from __future__ import annotations

from bd.cli.leftovers import nothing_to_do

command = nothing_to_do("Does nothing: there is no daemon.", "bd has no daemon, so there is nothing to do.")
