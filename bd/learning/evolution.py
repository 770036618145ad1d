"""Shows a proposal as a diff of the project's own overrides, and writes it when asked."""

from __future__ import annotations

import difflib
import io
import os
import re
from typing import TYPE_CHECKING, Any, NamedTuple

from ruamel.yaml import YAML

from bd.errors import InvalidFile, InvalidInput, NotFound, StorageError
from bd.learning import proposals
from bd.learning.proposals import Proposal
from bd.routing import matrix, matrix_file
from bd.skills.folders import lessons_path, overrides_folder
from bd.text.display import one_line
from bd.text.documents import fold_key
from bd.text.files import read_text, write_atomically
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.tracker.context import Context


class Edit(NamedTuple):
    """`before` equals `after` when the project already has the change."""

    path: str
    shown: str
    before: str
    after: str

    @property
    def diff(self) -> str:
        source = f"a/{self.shown}" if self.before else "/dev/null"
        lines = difflib.unified_diff(
            self.before.splitlines(), self.after.splitlines(), source, f"b/{self.shown}", lineterm=""
        )
        return "\n".join(lines)


class Proposed(NamedTuple):
    """A proposal, with the edit to the project's files that it comes to."""

    proposal: Proposal
    edit: Edit


def find(ctx: Context, bead_id: str) -> Proposal:
    whole_id = ctx.beads.resolve(bead_id)
    for proposal in proposals.filed(ctx):
        if proposal.bead.id == whole_id:
            return proposal
    raise NotFound(f"{whole_id} is not a proposal", hint="`bd evolve` lists the proposals.")


def listed(ctx: Context, *, everything: bool = False) -> list[Proposal]:
    """The open proposals, or all, the most urgent first."""
    wanted = (proposal for proposal in proposals.filed(ctx) if everything or proposal.is_open)
    return sorted(wanted, key=lambda proposal: proposal.bead.priority)


def plan(ctx: Context, proposal: Proposal) -> Edit:
    change, beads_dir = proposal.change, overrides_folder(ctx.workspace)
    if change["do"] == "lesson":
        # A proposal may come from another clone, and must not choose where we write.
        if not re.fullmatch(r"\w[\w.-]*", change["skill"]):
            raise InvalidInput(
                f"{change['skill']!r} is not a skill's name", hint="Decline it with `bd close --wontfix`."
            )
        path = lessons_path(beads_dir, change["skill"])
    else:
        path = matrix.override_path(beads_dir)
        if not os.path.exists(path) and os.path.exists(short := path.removesuffix("yaml") + "yml"):
            path = short
    shown = ctx.workspace.display(path)
    before = read_text(path, keep_line_ends=True) if os.path.exists(path) else ""
    text = before.replace("\r\n", "\n")
    if change["do"] == "lesson":
        line = f"- {one_line(change['lesson'])}"
        after = text if line in text.split("\n") else f"{_ended(text)}{line}\n"
    else:
        after = _edit_routing(text, shown, change, matrix.load(beads_dir, ctx.cached))
    if after == text:
        return Edit(path, shown, before, before)
    return Edit(path, shown, before, after.replace("\n", "\r\n") if "\r\n" in before else after)


def write(edit: Edit) -> None:
    if edit.after != edit.before:
        try:
            write_atomically(edit.path, edit.after)
        except OSError as error:
            raise StorageError(f"cannot write {edit.shown}: {error.strerror}", hint="Check its permissions.") from None


def undo(edit: Edit) -> None:
    if edit.before:
        write(edit._replace(before=edit.after, after=edit.before))
    elif edit.after:
        os.unlink(edit.path)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"


def _edit_routing(text: str, source: str, change: Json, current: matrix.Matrix) -> str:
    """Edit in place, keeping the project's comments, order and indentation."""
    matrix_file.parse(text, source)
    editor = YAML()
    editor.preserve_quotes = True
    editor.width = 4096
    step = len(found[1]) if (found := re.search(r"(?m)^( +)[^\s#-]", text)) else 2
    editor.indent(mapping=step, sequence=step + 2, offset=step)
    document = editor.load(text)
    # ruamel drops the comments of a file that has no keys.
    preamble = _ended(re.sub(r"(?m)^\.\.\.\s*$", "", text)) if document is None else ""
    document = {} if document is None else document
    if not _change_routing(document, change, current, source):
        return text
    output = io.StringIO()
    editor.dump(document, output)
    matrix_file.parse(edited := preamble + output.getvalue(), source)
    return edited


def _change_routing(document: Any, change: Json, current: matrix.Matrix, source: str) -> bool:
    if change["do"] == "budget":
        return _raise_budget(document, change["section"], change["name"], change["budget"], current)
    if change["do"] == "step":
        if change["skill"] in current["categories"].get(change["category"], {}).get("add", ()):
            return False
        _under(_under(_under(document, "categories", {}), change["category"], {}), "add", []).append(change["skill"])
        _raise_budget(document, "categories", change["category"], change["budget"], current)
        return True
    if change["do"] == "examples":
        known = {(example[0], example[1]) for example in current["examples"]}
        fresh = [row for row in change["examples"] if (row["text"], change["category"]) not in known]
        _under(document, "examples", []).extend({"text": r["text"], "category": change["category"]} | r for r in fresh)
        return bool(fresh)
    raise InvalidFile(source, f"this release cannot make a change of kind {change['do']!r}", hint="Upgrade bd.")


def _raise_budget(document: Any, section: str, name: str, budget: int, current: matrix.Matrix) -> bool:
    rows = current["compositions"] if section == "compositions" else current["categories"]
    if (rows.get(name, {}).get("budget") or 0) >= budget:
        return False
    row = _under(_under(document, section, {}), name, {})
    row[_spelling(row, "budget")] = budget
    return True


def _spelling(mapping: Any, key: str) -> Any:
    return next((existing for existing in mapping if fold_key(existing) == fold_key(key)), key)


def _under(mapping: Any, key: str, empty: Any) -> Any:
    """The collection at `key`, however the project spelled the key, and made if it is absent."""
    key = _spelling(mapping, key)
    value = mapping.get(key)
    if isinstance(value, str) and value.strip():
        mapping[key] = [name.strip() for name in value.split(",") if name.strip()]
    elif not value:
        mapping[key] = empty
    return mapping[key]
