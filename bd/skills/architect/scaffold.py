"""Turns a blueprint into files, and writes them all or not at all."""

import json
import os
import tempfile

from bd.errors import Refused, StorageError
from bd.skills.architect.architectures import COMPONENTS, DECISIONS, MARKETPLACE, SELECTION, SKILL, component_file
from bd.skills.architect.blueprint import Blueprint
from bd.skills.architect.pages import component_page, decisions_page, main_page
from bd.text.display import one_line
from bd.text.files import write_atomically


def render(blueprint: Blueprint, owner: str) -> dict[str, str]:
    """Each file's content, by its path inside the skill's folder."""
    name, components = blueprint.name, blueprint.components
    files = {SKILL: main_page(blueprint), DECISIONS: decisions_page(blueprint)}
    files |= {component_file(blueprint.architecture, each.name): component_page(blueprint, each) for each in components}
    if blueprint.architecture == "hybrid":
        runs = {each.name: "when-needed" if each.optional else "always" for each in components}
        entries = [{"name": part, "path": component_file("hybrid", part), "run": run} for part, run in runs.items()]
        files[SELECTION] = _json(components=entries)
        if not components:
            files[f"{COMPONENTS}/README.md"] = f"Each component is a page here, listed in `{SELECTION}`.\n"
    elif blueprint.architecture == "suite":
        # One plugin holds every component, because installing copies only the plugin and they all need `shared/`.
        description, skills = one_line(blueprint.reading.request, 300), [f"./{each.name}" for each in components]
        plugin = {"name": name, "description": description, "source": "./", "strict": False, "skills": skills}
        files[MARKETPLACE] = _json(name=name, owner={"name": owner or name}, plugins=[plugin])
        files["shared/config/suite.json"] = _json(suite=name, settings={})
        files["shared/utils/README.md"] = "Code that more than one component of the suite needs belongs here.\n"
    return files


def _json(**fields: object) -> str:
    return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def default_parent(project: str) -> str:
    """`.agents/skills`, which most hosts read, unless the project keeps its skills only where Claude Code looks."""
    shared, claude = (os.path.join(project, host, "skills") for host in (".agents", ".claude"))
    return claude if os.path.isdir(claude) and not os.path.isdir(shared) else shared


def require_free(folder: str) -> None:
    if os.path.lexists(folder):
        hint = "Choose another name with --name, or another folder with --dir."
        raise Refused(f"{folder} already exists, and nothing is overwritten", hint=hint, code="already_exists")


def write(folder: str, files: dict[str, str]) -> None:
    """Build beside the target and rename, so that no host ever sees half a skill."""
    require_free(folder)
    parent = os.path.dirname(folder)
    try:
        os.makedirs(parent, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=parent) as private:
            draft = os.path.join(private, "skill")  # a temporary folder itself is closed to other users
            for path, content in files.items():
                write_atomically(os.path.join(draft, path), content)
            require_free(folder)
            os.rename(draft, folder)
    except OSError as error:
        hint = "Choose a writable folder with --dir."
        raise StorageError(f"cannot write to {parent} ({error.strerror})", hint=hint) from None
