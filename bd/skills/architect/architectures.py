"""The three architectures: how much each holds, and where it keeps its parts."""

import os
from typing import Literal, get_args

Architecture = Literal["simple", "hybrid", "suite"]
ARCHITECTURES: tuple[Architecture, ...] = get_args(Architecture)

SIMPLE_LINES = 1000  # a simple skill stays below this
HYBRID_LINES = 2000  # a hybrid stays at or below this
LONGEST_NAME = 64
LONGEST_DESCRIPTION = 1024

SUFFIX = "-cskill"
SKILL = "SKILL.md"
DECISIONS = "DECISIONS.md"
MARKETPLACE = ".claude-plugin/marketplace.json"
SELECTION = "config/component_selection.json"
COMPONENTS = "scripts/components"
DECISION_SECTIONS = ("Requirements Analysis", "Architecture Selection", "Implementation Rationale", "Future Evolution")


def component_file(architecture: Architecture, name: str) -> str:
    return f"{name}/{SKILL}" if architecture == "suite" else f"{COMPONENTS}/{name}.md"


def architecture_of(folder: str | os.PathLike[str]) -> Architecture:
    if os.path.exists(os.path.join(folder, MARKETPLACE)):
        return "suite"
    return "hybrid" if os.path.exists(os.path.join(folder, SELECTION)) else "simple"
