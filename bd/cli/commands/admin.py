from __future__ import annotations

from bd.cli.declaring import Group
from bd.cli.leftovers import nothing_to_do

command = Group(
    "Upstream's maintenance. For bd's own, see `bd doctor`.",
    {"flush": nothing_to_do("Does nothing.", "Every change is written at once, so there is nothing to flush.")},
    hidden=True,
)
