"""Prints each dependency pinned to the lowest version that pyproject.toml allows."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
for requirement in project["dependencies"]:
    floor = re.match(r"([\w.-]+)>=([\d.]+)", requirement)
    if floor is None:
        raise SystemExit(f"{requirement} has no lowest version: write it as NAME>=VERSION")
    print(f"{floor[1]}=={floor[2]}")
