"""Checks a skill's folder: the format, the structure of its architecture, and whether it has outgrown that."""

import itertools
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypedDict, TypeVar

from markdown_it import MarkdownIt
from pydantic import BaseModel, Field

from bd.errors import InvalidFile, NotFound
from bd.skills.architect import architectures
from bd.skills.architect.architectures import COMPONENTS, MARKETPLACE, SELECTION, SKILL, Architecture, architecture_of
from bd.skills.architect.format_checks import Finding, check_skill_file, error, warning
from bd.skills.registry import Registry
from bd.text.documents import validate
from bd.text.files import read_text
from bd.text.jsonl import parse_json

_CODE = re.compile(r"(?i)\.(py|[mc]?js|[jt]sx?|(ba|z)?sh|ps1|rb|go|rs|java|sql|r|php|pl|lua|c|cpp|cs|swift|kt)")
_NOT_ITS_OWN = frozenset(("node_modules", "__pycache__", "venv", "vendor", "assets"))
_Manifest = TypeVar("_Manifest", bound=BaseModel)
_Text = Annotated[str, Field(min_length=1)]


class _Named(BaseModel):
    name: _Text


class _Selected(_Named):
    path: _Text
    run: Literal["always", "when-needed", "never"]


class _Selection(BaseModel):
    components: list[_Selected]


class _Plugin(_Named):
    source: _Text | dict[str, object]  # a mapping names another repository
    skills: list[str] | str = []


class _Marketplace(BaseModel):
    name: str = Field(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$")
    owner: _Named
    plugins: list[_Plugin] = Field(min_length=1)


class Outgrown(TypedDict):
    to: Architecture
    reason: str


class Validation(NamedTuple):
    name: str
    architecture: Architecture
    components: list[str]
    lines: int
    findings: list[Finding]
    outgrown: Outgrown | None
    valid: bool


def locate(given: str, registry: Callable[[], Registry]) -> str:
    """A path as it is, and for a skill's name its folder."""
    if os.path.lexists(given):
        return given
    skills = registry()
    skill = skills.get(given) or skills.get(given + architectures.SUFFIX)
    return os.path.dirname(skill.path) if skill else given


def validate_skill(path: str) -> Validation:
    """`path` is a skill's folder or its SKILL.md."""
    if not os.path.exists(path):
        raise NotFound(f"{path} does not exist", hint="Give a skill's folder, or a name from `bd skill list`.")
    main = _skill_file(Path(path)) if os.path.isdir(path) else Path(path)
    folder, architecture = main.parent, architecture_of(main.parent)
    parent, name = os.path.split(os.path.abspath(folder))
    # A suite needs only its manifest; a SKILL.md at its top is a signpost.
    findings = list(_check_skill(main)) if architecture != "suite" or main.exists() else []
    components: list[str] = []
    try:
        if architecture == "suite":
            findings += _check_suite(folder, components)
        elif architecture == "hybrid":
            findings += _check_hybrid(folder, components)
    except InvalidFile as fault:
        findings.append(error(Path(fault.source), fault.cause, fault.hint, fault.line))
    if name.endswith(architectures.SUFFIX) and architecture_of(parent) != "suite":
        findings += _check_decisions(folder / architectures.DECISIONS)
    lines = _count_lines(folder)
    valid = all(finding.level != "error" for finding in findings)
    return Validation(name, architecture, components, lines, findings, _outgrown(architecture, lines, folder), valid)


def _skill_file(folder: Path) -> Path:
    lower = folder / "skill.md"
    return lower if lower.exists() and not (folder / SKILL).exists() else folder / SKILL


def _check_skill(path: Path) -> Iterator[Finding]:
    if not path.exists():
        inner = next(path.parent.glob(f"*/{SKILL}"), None)
        fix = f"Give one skill's folder, such as {inner.parent}." if inner else "Every skill's folder needs one."
        yield error(path, "is missing", fix)
        return
    yield from check_skill_file(path)
    if path.name not in (SKILL, "skill.md"):
        yield error(path, "has a name that hosts do not look for", "Name it SKILL.md.")


def _read_manifest(model: type[_Manifest], path: Path) -> _Manifest:
    text = read_text(path)
    try:
        return validate(model, parse_json(text), str(path), text)
    except ValueError as fault:
        raise InvalidFile(str(path), str(fault)) from None


def _stray(folder: Path, listed: str, manifest: Path) -> Finding | None:
    """A listed path must exist inside the skill, because nothing else is copied when it is installed."""
    if "\0" in listed or not Path(os.path.abspath(folder / listed)).is_relative_to(os.path.abspath(folder)):
        return error(manifest, f"{listed!r} is outside the skill", "Move it inside.")
    if not os.path.exists(folder / listed):
        return error(manifest, f"lists {listed!r}, which is absent", "Add it or drop the entry.")
    return None


def _check_hybrid(folder: Path, components: list[str]) -> Iterator[Finding]:
    manifest = folder / SELECTION
    selection = _read_manifest(_Selection, manifest).components
    for component in selection:
        if component.name in components:
            yield error(manifest, f"lists {component.name!r} twice", "Keep one entry.")
        components.append(component.name)
        if fault := _stray(folder, component.path, manifest):
            yield fault
    if not selection:
        yield warning(manifest, "lists no components", "Add one, or make the skill simple.")
    listed = {Path(component.path).name for component in selection} | {"README.md"}
    for page in sorted((folder / COMPONENTS).glob("*.md")):
        if page.name not in listed:
            yield warning(page, f"is not listed in {SELECTION}", "List it there, or remove it.")


def _check_suite(folder: Path, components: list[str]) -> Iterator[Finding]:
    manifest = folder / MARKETPLACE
    listed: list[Path] = []
    for plugin in _read_manifest(_Marketplace, manifest).plugins:
        if not isinstance(plugin.source, str):
            continue
        if not plugin.source.startswith("./"):
            yield error(manifest, f"the source {plugin.source!r} lacks `./`", "Start it with `./`.")
        for skill in [plugin.skills] if isinstance(plugin.skills, str) else plugin.skills or ["."]:
            path = os.path.normpath(os.path.join(plugin.source, skill))
            if fault := _stray(folder, path, manifest):
                yield fault
                continue
            place = folder / path
            inner = sorted([*place.glob(f"*/{SKILL}"), *place.glob(f"skills/*/{SKILL}")])
            listed += [place] if _skill_file(place).exists() or not inner else [file.parent for file in inner]
    for place in dict.fromkeys(listed):
        if place != folder:
            components.append(place.name)
            yield from _check_skill(_skill_file(place))
    for file in sorted(folder.glob(f"*/{SKILL}")):
        if file.parent not in listed:
            yield warning(file.parent, f"is not listed in {MARKETPLACE}", "List it there, or remove it.")
    if len(components) == 1:
        yield warning(manifest, "lists one component", "Add another, or make the skill simple.")


def _check_decisions(path: Path) -> list[Finding]:
    if not path.exists():
        return [warning(path, "is missing", "Record there why the skill has its architecture.")]
    try:
        tokens = MarkdownIt().parse(read_text(path))
    except InvalidFile as fault:
        return [warning(path, fault.cause, fault.hint, fault.line)]
    headings = [text.content.lower() for opening, text in itertools.pairwise(tokens) if opening.type == "heading_open"]
    return [
        warning(path, f"has no section {section!r}", "Add it.")
        for section in architectures.DECISION_SECTIONS
        if not any(heading.startswith(section.lower()) for heading in headings)
    ]


def _count_lines(folder: Path) -> int:
    """Lines of code and instructions that are not blank. Reference reading and assets need no upkeep of that kind."""
    count = 0
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name not in _NOT_ITS_OWN and not name.startswith(".")]
        for path in (Path(parent, name) for name in names):
            is_page = path.name.lower() == "skill.md" or (path.suffix == ".md" and path.parent.name == "components")
            if (is_page or _CODE.fullmatch(path.suffix)) and path.is_file() and os.access(path, os.R_OK):
                # As bytes, so that any encoding counts; in UTF-16 a blank line still holds a zero byte.
                count += sum(1 for line in path.read_bytes().splitlines() if line.strip(b" \t\0"))
    return count


def _outgrown(architecture: Architecture, lines: int, folder: Path) -> Outgrown | None:
    if architecture == "suite" or not _skill_file(folder).exists():
        return None
    if lines > (most := architectures.HYBRID_LINES):
        return {"to": "suite", "reason": f"it has {lines:,} lines, and one skill holds up to {most:,} well"}
    inner = [file for file in folder.glob(f"*/{SKILL}") if file.parent.name not in ("assets", "references")]
    if len(inner) > 1:
        return {"to": "suite", "reason": f"it holds {len(inner)} skills of its own"}
    if architecture == "simple" and lines >= (most := architectures.SIMPLE_LINES):
        return {"to": "hybrid", "reason": f"it has {lines:,} lines, and a simple skill stays under {most:,}"}
    if architecture == "simple" and (folder / COMPONENTS).is_dir():
        return {"to": "hybrid", "reason": f"it has {COMPONENTS}/ and nothing that selects among them"}
    return None
