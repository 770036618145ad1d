"""Where skills live. This lists folders and reads no file, so every command can afford it."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from bd.git.layout import ancestors, children
from bd.shipped import shipped_dir

if TYPE_CHECKING:
    from bd.store.workspace import Workspace

_HOST_FOLDERS = (".agents", ".claude", ".cursor", ".codex", ".gemini")
_SKILL_FILES = ("SKILL.md", "skill.md", "Skill.md", "SKILL.MD")
# A skill's own material, which may hold a sample SKILL.md.
_RESOURCES = frozenset(("assets", "examples", "node_modules", "references", "scripts", "templates"))


class Places(NamedTuple):
    """A checkout's top level, its `.beads` folder, the user's home and the working directory; any may be unknown."""

    project: str | None = None
    beads: str | None = None
    home: str | None = None
    cwd: str | None = None


def overrides_folder(workspace: "Workspace") -> str:
    """Beside the config, so that a worktree which borrows one borrows the overrides too."""
    return os.path.dirname(workspace.config_path)


def lessons_path(beads: str, name: str) -> str:
    return os.path.join(beads, "skills", name, "LESSONS.md")


def lesson_files(places: Places) -> dict[str, str]:
    """Skill name to the file of lessons that the project adds to it."""
    if places.beads is None:
        return {}
    paths = {name.lower(): lessons_path(places.beads, name) for name in children(os.path.join(places.beads, "skills"))}
    return {name: path for name, path in paths.items() if os.path.isfile(path)}


def shipped_files() -> list[str]:
    folder = shipped_dir("skills")
    return [path for name in children(folder) if (path := _skill_file(os.path.join(folder, name)))]


def own_files(places: Places) -> dict[str, str]:
    """Each SKILL.md of the project and the user, with its source. An earlier one hides a later one of its name."""
    found: dict[str, str] = {}
    for folder, source in _own_folders(places):
        for path in _skill_files(folder):
            found.setdefault(path, source)
    return found


def _own_folders(places: Places) -> Iterator[tuple[str, str]]:
    if places.beads:
        yield os.path.join(places.beads, "skills"), "project"
    above = ancestors(places.cwd) if places.cwd else []
    # In a monorepo, hosts also read the folders between the working directory and the top.
    roots = above[: above.index(places.project) + 1] if places.project in above else [places.project or places.cwd]
    for root in [*(root for root in roots if root != places.home), places.home]:
        if root:
            for host in _HOST_FOLDERS:
                yield os.path.join(root, host, "skills"), "user" if root == places.home else "project"


def _skill_files(folder: str) -> Iterator[str]:
    for skill in _subfolders(folder):
        components = [part for part in _subfolders(skill) if os.path.basename(part) not in _RESOURCES]
        for candidate in (skill, *components, *_subfolders(os.path.join(skill, "skills"))):
            if path := _skill_file(candidate):
                yield path


def _subfolders(folder: str) -> list[str]:
    paths = (os.path.join(folder, name) for name in children(folder) if not name.startswith("."))
    return [path for path in paths if os.path.isdir(path)]


def _skill_file(folder: str) -> str | None:
    return next(filter(os.path.isfile, (os.path.join(folder, name) for name in _SKILL_FILES)), None)
