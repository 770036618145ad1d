"""A Backlog.md folder: one Markdown file for each task, with its fields in front matter."""

from __future__ import annotations

import os
import re
from typing import Any

from bd.errors import InvalidFile
from bd.model.values import type_name
from bd.model.vocabulary import TYPES
from bd.plans.formats import values
from bd.plans.formats.values import list_of, text_of
from bd.plans.source import Source
from bd.plans.tasks import FINISHED, Plan, Task, Tick, paragraphs
from bd.text import markdown
from bd.text.display import counted
from bd.text.documents import parse_yaml, split_front_matter
from bd.text.files import read_text

_TASK_FOLDERS = ("tasks", "completed")
_SECTIONS = {
    "description": "description",
    "acceptance criteria": "acceptance_criteria",
    "definition of done": "acceptance_criteria",
    "implementation plan": "design",
    "implementation notes": "notes",
    "notes": "notes",
    "final summary": "notes",
    "comments": "notes",
}
_LISTS_KEPT = ("references", "documentation", "modified_files")
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---", re.DOTALL)
_MARKER = re.compile(r"\s*<!-- [A-Z_:]+:(BEGIN|END) -->\s*")


def fits(source: Source) -> bool:
    return source.syntax == "folder" or _is_task(source.text)


def _is_task(text: str) -> bool:
    header = _FRONT_MATTER.match(text)
    return bool(header and all(re.search(rf"(?m)^{key}:", header[1]) for key in ("id", "title", "status")))


def read(source: Source) -> Plan:
    plan = Plan(_root(source), lasting_keys=True, order="Tasks wait for the dependencies that their files list.")
    plan.is_partial = source.syntax != "folder"
    done = _done_status(plan.path)
    headers: dict[Task, dict[str, Any]] = {}
    for path, text in ({source.path: source.text} if plan.is_partial else _task_files(source, plan)).items():
        task, header = _read_task(plan, path, text, done)
        headers[task] = header
    finished = {task for task in headers if os.path.basename(os.path.dirname(task.path)) == "completed"}
    finished |= {task for task, header in headers.items() if text_of(header["status"]).lower() == done.lower()}
    values.set_states(
        plan, {task: "done" if task in finished else header["status"] for task, header in headers.items()}
    )
    by_id: dict[str, list[Task]] = {}
    for task in headers:
        by_id.setdefault(_number(task.key), []).append(task)

    def named(name: str) -> list[Task]:
        alike = by_id.get(_number(name), [])
        return [task for task in alike if task.key.lower() == name.lower()] or alike

    plan.warn_of_all([task for task in headers if named(task.key)[0] is not task], "these ids are used more than once")
    for task, header in headers.items():
        if parent := text_of(header.get("parent_task_id")):
            fitting = named(parent)
            if len(fitting) == 1 and task not in (fitting[0], *fitting[0].ancestors()):
                task.parent = fitting[0]
            elif task.state not in FINISHED:
                plan.warn(task, f"has the parent {parent}, which is not one other task here, so it stands alone")
        for name in list_of(header.get("dependencies")):
            values.add_need(plan, task, name, named(name))
        values.set_priority(plan, task, header.get("priority"))
    return plan


def _root(source: Source) -> str:
    """The folder that holds `tasks`, whether that was named, or the project above it, or something in it."""
    path = os.path.normpath(source.path)
    if source.syntax != "folder":
        above = os.path.dirname(os.path.abspath(path))
        is_filed = source.on_disk and os.path.basename(above) in _TASK_FOLDERS
        return os.path.normpath(os.path.join(path, "..", "..")) if is_filed else path
    if os.path.basename(os.path.abspath(path)) in _TASK_FOLDERS:
        return os.path.normpath(os.path.join(path, ".."))
    for folder in (os.path.join(path, "backlog"), os.path.join(path, ".backlog"), path):
        if any(os.path.isdir(os.path.join(folder, name)) for name in _TASK_FOLDERS):
            return os.path.normpath(folder)
    named = [name for name in ("tasks.md", "tasks.json", "prd.json") if os.path.isfile(os.path.join(path, name))]
    hint = f"Run `bd plan {os.path.join(path, named[0])}`." if named else "Name the plan's file."
    raise InvalidFile(source.path, "is a folder, and has no `tasks` folder as Backlog.md's has", hint=hint)


def _markdown_files(folder: str) -> list[str]:
    found = (os.path.join(above, name) for above, _, names in os.walk(folder) for name in names)
    tasks = (path for path in found if path.endswith(".md") and os.path.basename(path).lower() != "readme.md")
    return sorted(tasks, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(9), path))


def _task_files(source: Source, plan: Plan) -> dict[str, str]:
    texts = {}
    for path in (path for name in _TASK_FOLDERS for path in _markdown_files(os.path.join(plan.path, name))):
        if _is_task(text := source.read(path)):
            texts[path] = text
        else:
            plan.warn_at(None, "has no front matter with id, title and status, so it is no bead", path)
    if drafts := _markdown_files(os.path.join(plan.path, "drafts")):
        plan.warn_at(None, f"{counted(len(drafts), 'draft')} left out; promote one to have it read")
    return texts


def _done_status(root: str) -> str:
    """Backlog.md takes the last of the configured statuses for done, though people put `Wontfix` after it."""
    for path in (os.path.join(root, "config.yml"), os.path.join(root, "..", "backlog.config.yml")):
        if os.path.isfile(path) and isinstance(config := parse_yaml(read_text(path), path), dict):
            statuses = list_of(config.get("statuses"))
            named = [status for status in statuses if values.state_named(status) == "done"]
            unknown = [status for status in statuses[-1:] if values.state_named(status) is None]
            return [*named, *unknown, "Done"][0]
    return "Done"


def _number(task_id: str) -> str:
    """`task-007`, `TASK-7` and `7` are one id, and a project may have changed its prefix."""
    return re.sub(r"(?<!\d)0+(?=\d)", "", re.sub(r"^[^\W\d]+-", "", task_id.strip().lower()))


def _read_task(plan: Plan, path: str, text: str, done: str) -> tuple[Task, dict[str, Any]]:
    # Backlog.md ends the front matter at `---`, whatever follows on that line.
    front, body = split_front_matter(_FRONT_MATTER.sub(r"\g<0>\n", text), path)
    # Backlog.md accepts `assignee: @ana`, which YAML does not.
    quoted = re.sub(r"(?m)(^(?:assignee|reporter): *\[?|^ *- +|(?<=,) *)(@[\w.-]+)(?= *(?:[,\]]|$))", r'\1"\2"', front)
    header = parse_yaml(quoted, path)
    if not isinstance(header, dict) or not header.keys() >= {"id", "title", "status"}:
        raise InvalidFile(path, "its front matter needs `id`, `title` and `status`", line=1)
    fields: dict[str, Any] = _sections(body)
    kept = values.other_keys({key: header.get(key) for key in _LISTS_KEPT}, ())
    fields["description"] = paragraphs(fields.get("description"), kept)
    fields["labels"] = list_of(header.get("labels")) + [f"milestone:{one}" for one in list_of(header.get("milestone"))]
    fields["assignee"] = next(iter(list_of(header.get("assignee"))), "").lstrip("@")
    fields["due_at"] = text_of(header.get("due_date"))
    if (kind := type_name(text_of(header.get("type")))) in TYPES:
        fields["issue_type"] = kind
    elif kind:
        fields["labels"].append(kind)
    task = Task(text_of(header["title"]), text_of(header["id"]), fields, path=path)
    for number, line in enumerate(front.split("\n"), 1):
        if status := re.match(r"""status: *(["']?)(.+?)\1\s*(?: #.*)?$""", line):
            task.ticks = [Tick(path, number, *status.span(2), done)]
    return plan.add(task), header


def _sections(body: str) -> dict[str, str]:
    """A heading between a section's markers belongs to its text, and so does one that Backlog.md does not know."""
    lines = body.split("\n")
    headings = {block.lines.start: block.title for block in markdown.blocks(lines) if block.level == 2}
    found: dict[str, list[str]] = {}
    field, is_marked = "description", False
    for number, line in enumerate(lines):
        name = headings.get(number, "").lower().removesuffix(" (optional)")
        if marker := _MARKER.fullmatch(line):
            is_marked = marker[1] == "BEGIN"
        elif name in _SECTIONS and not is_marked:
            field = _SECTIONS[name]
        else:
            if name and not is_marked and field == "acceptance_criteria":
                field = "description"
            is_box = field == "acceptance_criteria"
            found.setdefault(field, []).append(re.sub(r"^(- \[.\] )#\d+ ", r"\1", line) if is_box else line)
    return {name: "\n".join(texts).strip() for name, texts in found.items()}
