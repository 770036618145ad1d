"""Checks one SKILL.md against the Agent Skills format, which is stricter than what bd and the hosts will read."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import unquote

from markdown_it import MarkdownIt
from ruamel.yaml import YAML, events

from bd.errors import InvalidFile
from bd.skills.architect.architectures import (
    ARCHITECTURES,
    LONGEST_DESCRIPTION,
    LONGEST_NAME,
    MARKETPLACE,
    SELECTION,
    architecture_of,
)
from bd.skills.skill_file import quote_free_text
from bd.text.documents import fold_key, line_of, parse_yaml, split_front_matter
from bd.text.files import decode, read_bytes

_LONGEST = {"name": LONGEST_NAME, "description": LONGEST_DESCRIPTION, "compatibility": 500}
_KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_CLAUDE_KEYS = (
    *("argument-hint", "arguments", "when_to_use", "disable-model-invocation", "user-invocable", "disallowed-tools"),
    *("model", "effort", "context", "agent", "hooks", "paths", "shell"),
)
_ADVISED_LINES = 500


class Finding(NamedTuple):
    level: Literal["error", "warning"]
    file: str
    line: int | None
    message: str
    fix: str


def error(path: Path, message: str, fix: str, line: int | None = None) -> Finding:
    return Finding("error", str(path), line, message, fix)


def warning(path: Path, message: str, fix: str, line: int | None = None) -> Finding:
    return Finding("warning", str(path), line, message, fix)


def check_skill_file(path: Path) -> Iterator[Finding]:
    try:
        data = read_bytes(path)
        text = decode(data, str(path))
        front, body = split_front_matter(text, str(path))
    except InvalidFile as fault:
        yield error(path, fault.cause, fault.hint, fault.line)
        return
    if not text.startswith("---"):
        yield error(path, "has blank space before its front matter", "Put `---` first.", 1)
    elif not data.startswith(b"---"):
        cause = "is saved as UTF-16 or with a byte-order mark, which hides the front matter from some hosts"
        yield error(path, cause, "Save it as plain UTF-8.", 1)
    for_claude = ".claude" in Path(os.path.abspath(path)).parts[-5:-2]  # there, only Claude Code has to read it
    try:
        header = parse_yaml(front := quote_free_text(front) if for_claude else front, str(path)) or {}
    except InvalidFile as fault:
        yield error(path, fault.cause, "Correct the YAML; quote a value that contains `: `.", fault.line)
        return
    if not isinstance(header, dict):
        yield error(path, "the front matter is not a mapping", "Write `key: value` lines.", 2)
        return
    for key, cause, fix in (*_key_faults(header, for_claude=for_claude), *_mismatches(header, path.parent)):
        yield error(path, cause, fix, line_of(front, [key]))
    if not for_claude:
        yield from _unportable_yaml(front, path)
    yield from _dead_links(body, path, first_line=text.count("\n", 0, len(text) - len(body)) + 1)
    if not body.strip():
        yield warning(path, "has no instructions", "Write the steps below the front matter.")
    elif (lines := len(body.splitlines())) > _ADVISED_LINES:
        cause = f"has {lines:,} lines, and hosts advise at most {_ADVISED_LINES}"
        yield warning(path, cause, "Move detail to files under references/.")


def _key_faults(header: dict[Any, Any], *, for_claude: bool) -> Iterator[tuple[str, str, str]]:
    spellings = {fold_key(key): key for key in (*_KEYS, *_CLAUDE_KEYS)}
    for key, value in header.items():
        if for_claude and (key in _CLAUDE_KEYS or (key == "allowed-tools" and isinstance(value, list))):
            continue
        if key in _CLAUDE_KEYS:  # under `metadata` it would silently lose its effect
            yield (
                key,
                f"`{key}` is not a key of the format",
                "Only Claude Code reads it: keep the skill in .claude/skills.",
            )
        elif key not in _KEYS:
            meant = spellings.get(fold_key(key))
            fix = f"Write `{meant}`." if meant else "Move it under `metadata`."
            yield key, f"`{key}` is not a key of the format", fix
        elif key == "metadata":
            is_flat = isinstance(value, dict) and not any(isinstance(item, dict | list) for item in value.values())
            if value and not is_flat:
                yield key, "`metadata` must map names to text", "Write one `key: text` line for each entry."
        elif isinstance(value, dict | list):
            yield key, f"`{key}` must be text", "Write it as one string; separate tools with spaces."
        elif key in _LONGEST and len(str(value)) > _LONGEST[key]:
            yield key, f"`{key}` has {len(str(value)):,} characters", f"Shorten it to {_LONGEST[key]:,}."
    given = {fold_key(key) for key, value in header.items() if value is not None and str(value).strip()}
    for key in ("description",) if for_claude else ("name", "description"):  # Claude Code uses the folder's name
        if key not in given:
            yield key, f"`{key}` is missing or empty", "Add it to the front matter."


def _mismatches(header: dict[Any, Any], folder: Path) -> Iterator[tuple[str, str, str]]:
    """The name and the architecture that the header gives must be those of its folder."""
    given, expected = header.get("name"), os.path.basename(os.path.abspath(folder))
    if isinstance(given, str | int) and (name := unicodedata.normalize("NFKC", str(given).strip())):
        if name != name.lower() or not re.fullmatch(r"[^\W_]+(-[^\W_]+)*", name):
            yield (
                "name",
                f"{name[:80]!r} is not a valid name",
                "Use lower-case letters and digits, with single hyphens.",
            )
        elif name != unicodedata.normalize("NFKC", expected):
            cause = f"the name {name[:80]!r} differs from the folder, {expected!r}"
            yield "name", cause, "Rename one to match the other."
    metadata, actual = header.get("metadata"), architecture_of(folder)
    declared = metadata.get("architecture") if isinstance(metadata, dict) else None
    if declared in ARCHITECTURES and declared != actual:
        lacking = {"hybrid": SELECTION, "suite": MARKETPLACE}.get(declared)
        fix = f"Add {lacking}, or set" if lacking else "Set"
        cause = f"says it is {declared}, but the folder is laid out as {actual}"
        yield "metadata", cause, f"{fix} `metadata.architecture` to {actual}."


def _unportable_yaml(front: str, path: Path) -> Iterator[Finding]:
    """The format's own reader takes only a subset of YAML, and ends the front matter at any `---`."""
    for event in YAML(typ="safe", pure=True).parse(front):
        line = event.start_mark.line + 1
        if isinstance(event, events.CollectionStartEvent) and event.flow_style:
            yield error(path, "uses `[...]` or `{...}`", "Quote the value, or write one entry a line.", line)
        elif getattr(event, "anchor", None) or getattr(event, "tag", None):
            yield error(path, "uses a YAML anchor or tag", "Write the value out.", line)
    for line, text in enumerate(front.split("\n"), 1):
        if "---" in text:
            yield error(path, "has `---` inside the front matter", "Use another dash there.", line)


def _dead_links(body: str, path: Path, first_line: int) -> Iterator[Finding]:
    for block in MarkdownIt().parse(body):
        for token in block.children or ():
            target = unquote(str(token.attrs.get("href") or token.attrs.get("src") or "").partition("#")[0])
            if target and not re.match(r"[\w+.-]+:|[/~$]", target) and not os.path.exists(path.parent / target):
                line = first_line + block.map[0] if block.map else None
                yield warning(path, f"links to {target!r}, which is absent", "Add it or mend the link.", line)
