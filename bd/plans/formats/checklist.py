"""Any Markdown checklist: boxes are tasks, and the headings above them are epics. Tools' formats build on this."""

from __future__ import annotations

import re
from collections import Counter
from itertools import groupby

from bd.plans.formats.stated import add_stated_needs
from bd.plans.outline import CRITERIA, PHASE, Node, as_text, box_in
from bd.plans.source import Source
from bd.plans.tasks import Plan, State, Task, Tick, in_sequence, paragraphs
from bd.text.display import counted

NUMBER = r"\d+[a-z]?(?:\.\d+[a-z]?)+|\d+[a-z]?(?=[.):]\W)"
CODE = r"T-?\d+[A-Za-z]?(?:[.-]\d+[a-z]?)*"

_ANY_KEY = rf"{NUMBER}|{CODE}|[A-Z]{{1,8}}-\d+(?:\.\d+)*[a-z]?|[A-Z]\d*\.\d+"
_ASIDE = re.compile(
    rf"(?i)(?:(?:overall|final|project|phase|mvp|implementation) (?:\d+ )?)?"
    rf"(?:{CRITERIA}|notes?|success metrics|non goals|out of scope|open questions)"
)
# Inside a phase these may well name work, as `Examples` does in one on documentation.
_ABOUT_THE_FILE = re.compile(
    r"(?i)(?:(?:overall|task|status) )?(?:progress(?: tracking| summary)?|summary|execution (?:flow|status)"
    r"|(?:validation|review|completeness) checklist|table of contents)"
)
_SAMPLE = re.compile(
    r"(?i)(?:(?:task|status) )?(?:legend|key|conventions?|template|how to (?:read|use)\b.*"
    r"|(?:format|(?:parallel (?:execution )?)?examples?)(?: ?:.*)?)"
)
_TASK_HEADING = re.compile(rf"\W*+(?:(?i:task)[ -]#?\d|(?:{CODE})\b)")
_PHASE_HEADING = re.compile(rf"(?i)\W*+(?:(?:\w+ )?{PHASE}|\d+(?:\.\d+)*[a-z]?[.):]?\s|final phase|第.{{1,3}}[阶階]段)")
_SAYS_DONE = re.compile(r"✅|\[[xX]\]|[(\[](?i:done|completed?)[)\]]|\b(?:DONE|COMPLETED?)\b")
_STATUS_DONE = re.compile(r"(?im)^\W*+status\W*?(?:✅|\[x\]|done\b|completed?\b)")
_PARALLEL = re.compile(r"^((?:\[[^\]]{1,20}\]\s*)*?)(?:\[P\]|\(P\))\s*|\s+(?:\[P\]|\(P\))$")
_STRUCK = re.compile(r"~~(.+?)~~(?=\s*(?:$|[-—–(:→*]))")
_DONE_MARKS = ("x", "X", "✓", "✔", "✅")


def fits(source: Source) -> bool:
    return any(node.mark is not None or is_task_heading(node) for node in source.outline.walk())


def read(source: Source) -> Plan:
    # `2.0 release` and `UTF-8 support` start with no id, unless their neighbours start likewise.
    has_keys = count_keys(source, _ANY_KEY) > max(1, len(source.outline.boxes()) // 3)
    has_keys |= any(map(is_task_heading, source.outline.walk()))
    checklist = Checklist(source, _ANY_KEY if has_keys else CODE)
    for siblings in checklist.plan.children().values():
        for _, run in groupby(siblings, lambda task: task.is_group):
            checklist.in_sequence([task for task in run if checklist.is_numbered(task)])
    checklist.plan.order = "Numbered phases and tasks go in order. The others wait only for what they name."
    return checklist.finish()


def count_keys(source: Source, key: str) -> int:
    return sum(bool(_split_key(box.text, key)[0]) for box in source.outline.boxes())


def is_phase(title: str) -> bool:
    return bool(_PHASE_HEADING.match(title))


def is_task_heading(node: Node) -> bool:
    return node.kind == "heading" and bool(_TASK_HEADING.match(node.text))


def _split_key(text: str, key: str) -> tuple[str, str]:
    """The id that a line starts with, in whatever emphasis, and the rest."""
    found = re.match(
        rf"(~~)?(\*\*|__|`|\[)?(?:(?i:task)\s+#?)?({key})(?!\w)[.):]?(\*\*|__|`|\])?[.:]?\s*(?:[-—–]\s+)?", text
    )
    if not found or not text[found.end() :].strip("*_ "):
        return "", text
    still_open = found[2] if found[2] and not found[4] else ""
    return found[3], f"{found[1] or ''}{still_open}{text[found.end() :]}"


def explains(heading: str) -> bool:
    return any(pattern.fullmatch(_words(heading)) for pattern in (_ASIDE, _ABOUT_THE_FILE, _SAMPLE))


def _words(heading: str) -> str:
    return " ".join(re.sub(r"\(.*?\)|[^\w\s:]|:\W*$", " ", heading).split())


def _unemphasised(title: str) -> str:
    return re.sub(r"^\*\*([^*]+)\*\*", r"\1", title.strip())


class Checklist:
    """Makes the tasks, and leaves their order to the format. `key` is the pattern of its ids.

    With `keys_required`, boxes are tasks only in a phase or in a section where some have an id.
    """

    def __init__(self, source: Source, key: str, *, keys_required: bool = False, open_marks: str = "") -> None:
        self.plan = Plan(source.path)
        self.nodes: dict[Task, Node] = {}
        self._source = source
        self._key = key
        self._keys_required = keys_required
        self._open_marks = open_marks
        self._parallel: set[Task] = set()
        self._by_key: dict[str, Task] = {}
        self._left_out: list[int] = []
        self._visit_children(source.outline, None, in_phase=False)
        self._drop_wrappers()

    def is_numbered(self, task: Task) -> bool:
        node = self.nodes[task]
        return bool(task.key) or node.is_numbered or is_phase(task.title) or is_task_heading(node)

    def in_sequence(self, tasks: list[Task]) -> None:
        in_sequence(tasks, self._parallel.__contains__)

    def all_in_sequence(self) -> None:
        for siblings in self.plan.children().values():
            self.in_sequence(siblings)

    def finish(self) -> Plan:
        add_stated_needs(self.plan, self._source.outline, self._key, self.nodes)
        if lines := sorted(self._left_out):
            boxes = "1 box is" if len(lines) == 1 else f"{len(lines):,} boxes are"
            shown = ", ".join(map(str, lines[:8])) + (", ..." if len(lines) > 8 else "")
            way = "; one with an id is a task" if self._keys_required else ""
            self.plan.warn_at(None, f"{boxes} taken for explanation or criteria, and not for tasks (line {shown}){way}")
        repeats = Counter(task.key for task in self.plan.tasks if task.key)
        for key in (key for key, count in repeats.items() if count > 1):
            self.plan.warn(self._by_key[key], f"is the id of {counted(repeats[key], 'task')}; each is a bead")
        return self.plan

    def _visit_children(self, node: Node, parent: Task | None, *, in_phase: bool) -> None:
        has_keys = any(self._key_of(box) for box in node.children if box.kind == "item" for box in (box, *box.boxes()))
        is_aside = self._keys_required and node.kind == "heading" and not (has_keys or in_phase)
        if parent is None or parent.is_group:
            self._left_out += [number for number, line in node.criteria.items() if box_in(line)]
        for child in node.children:
            if (is_aside and child.kind == "item") or (
                self._explains(child, in_phase=in_phase) and not self._is_a_topic(child, node)
            ):
                self._leave_out(child, parent)
            elif child.mark is not None:
                self._visit_box(child, parent)
            elif is_task_heading(child) and not any(self._key_of(box) for box in child.boxes()):
                self._visit_task_heading(child, parent)
            else:
                self._visit_group(child, parent, in_phase=in_phase or is_phase(child.text))

    def _key_of(self, node: Node) -> str:
        return _split_key(node.text, self._key)[0]

    def _explains(self, node: Node, *, in_phase: bool) -> bool:
        """A box with an id of its own is a task under any heading but a sample's. A summary only repeats ids."""
        if node.mark is not None:
            return False
        words = _words(node.text)
        if not in_phase and _SAMPLE.fullmatch(words):
            return True
        if keys := {self._key_of(box) for box in node.boxes()} - {""}:
            is_summary = explains(node.text) or (self._keys_required and not (in_phase or is_phase(node.text)))
            return is_summary and keys <= self._by_key.keys()
        return bool(_ASIDE.fullmatch(words) or (not in_phase and _ABOUT_THE_FILE.fullmatch(words)))

    def _is_a_topic(self, node: Node, above: Node) -> bool:
        """Between `Quizzes` and `Export`, in a list with no ids, `Notes` is one more thing to build."""
        if self._keys_required or _words(node.text).lower() != "notes":
            return False
        place = above.children.index(node)
        neighbours = above.children[max(place - 1, 0) : place] + above.children[place + 1 : place + 2]
        topics = [one for one in neighbours if one.kind == "heading" and not (explains(one.text) or is_phase(one.text))]
        return len(topics) == 2 and all(one.boxes() for one in topics)

    def _leave_out(self, node: Node, parent: Task | None) -> None:
        self._left_out += [box.line for box in (node, *node.walk()) if box.mark is not None]
        if parent:
            parent.fields["description"] = paragraphs(parent.fields.get("description"), self._whole_text(node))

    def _lines_under(self, node: Node) -> dict[int, str]:
        last = max(max([one.line, *one.body, *one.criteria]) for one in (node, *node.walk()))
        return dict(enumerate(self._source.lines[node.line - 1 : last], node.line))

    def _whole_text(self, node: Node) -> str:
        return as_text(self._lines_under(node))

    def _visit_group(self, node: Node, parent: Task | None, *, in_phase: bool) -> None:
        description = paragraphs(as_text(node.body), as_text(node.criteria))
        title = _unemphasised(node.text).rstrip(":") or "Tasks"
        group = Task(title, fields={"description": description}, parent=parent, is_group=True, line=node.line)
        self.nodes[self.plan.add(group)] = node
        self._visit_children(node, group, in_phase=in_phase)
        if self.plan.tasks[-1] is group:  # it holds no task, so it is text
            self.plan.tasks.pop()
            if parent:
                parent.fields["description"] = paragraphs(parent.fields.get("description"), self._whole_text(node))
            elif is_phase(node.text) and not explains(node.text.lstrip("0123456789. ")):
                self.plan.warn(group, "has no box under it, so it is no bead")

    def _visit_box(self, node: Node, parent: Task | None) -> None:
        if not node.text.strip():
            self.plan.warn_at(node.line, "this box has no text, so it is no bead")
            self._visit_children(node, parent, in_phase=True)
            return
        task = self._add(
            node, parent, {"description": as_text(node.body), "acceptance_criteria": as_text(node.criteria)}
        )
        mark = (node.mark or "").strip().rstrip("\ufe0f")
        if mark in _DONE_MARKS:
            task.state = "done"
        else:
            task.ticks = [Tick(self.plan.path, node.line, *node.span, "x")]
            if mark not in self._open_marks:
                self.plan.warn(task, f"has [{mark}], which means different things to different people; it is left open")
        self._visit_children(node, task, in_phase=True)

    def _visit_task_heading(self, node: Node, parent: Task | None) -> None:
        """A heading such as `Task 3: Store carts` is the task, and its boxes are its steps or criteria."""
        lines = self._lines_under(node)
        del lines[node.line]
        boxed = {box.line for box in node.boxes()} | {n for one in (node, *node.walk()) for n in one.criteria}
        criteria = {number: lines.pop(number) for number in boxed}
        task = self._add(node, parent, {"description": as_text(lines), "acceptance_criteria": as_text(criteria)})
        boxes = {number: box for number, line in criteria.items() if (box := box_in(line))}
        empty = {number: box for number, box in boxes.items() if box["mark"].strip() not in _DONE_MARKS}
        task.ticks = [Tick(self.plan.path, number, *box.span("mark"), "x") for number, box in empty.items()]
        if (boxes and not empty) or _SAYS_DONE.search(node.text) or _STATUS_DONE.search(as_text(node.body)):
            task.state = "done"

    def _add(self, node: Node, parent: Task | None, fields: dict[str, str]) -> Task:
        key, title = _split_key(node.text, self._key)
        state: State = "open"
        if struck := _STRUCK.match(title):
            title, state = struck[1] + title[struck.end() :], "dropped"
        title, parallel_marks = _PARALLEL.subn(r"\1", _unemphasised(title))
        # Kiro often leaves 2.1 unindented under 2.
        above = self._by_key.get(key.rpartition(".")[0])
        if above and above is not parent and above.parent is parent and node.kind == "item":
            parent = above
        task = Task(title or node.text, key, dict(fields), state, parent, is_optional=node.is_starred, line=node.line)
        self.nodes[self.plan.add(task)] = node
        if key:
            self._by_key[key] = task
        if parallel_marks:
            self._parallel.add(task)
        return task

    def _drop_wrappers(self) -> None:
        """The document's title, or a `Tasks` heading that holds everything, is no phase."""
        for task in list(self.plan.tasks):
            if task.is_group and task.parent and _words(task.title).lower() in ("tasks", "subtasks", "steps"):
                self.dissolve(task)
        while len(top := self.plan.children().get(None, [])) == 1 and top[0].is_group:
            is_title = self.nodes[top[0]].kind == "heading" and self.nodes[top[0]].depth == 1
            if is_phase(top[0].title) and not is_title:
                break
            is_plain = re.search(r"(?i)\b(?:tasks?|to ?do|checklist|plan|phases|steps)\b", top[0].title)
            if not (is_title or is_plain):
                break
            self.dissolve(top[0])

    def dissolve(self, group: Task) -> None:
        """Hand a group's tasks, its text and what it waits for to its neighbours."""
        self.plan.tasks.remove(group)
        inside = [task for task in self.plan.tasks if task.parent is group]
        for task in self.plan.tasks:
            if group in task.after:
                task.after = [other for other in task.after if other is not group] + inside
        for task in inside:
            task.parent = group.parent
            task.after = task.after or list(group.after)
        if group.parent and (text := group.fields.get("description")):
            group.parent.fields["description"] = paragraphs(group.parent.fields["description"], group.title, text)
