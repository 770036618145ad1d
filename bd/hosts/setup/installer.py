"""Works out what a recipe would change, then changes every file or none."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bd.errors import InvalidFile, InvalidInput
from bd.git.layout import ancestors, children
from bd.hosts.setup.receipt import Receipt
from bd.hosts.setup.recipes import Part, Recipe, Scope, recipe
from bd.hosts.setup.saved import Saved
from bd.hosts.setup.settings import Settings
from bd.hosts.table import HOSTS
from bd.text.files import write_atomically


class Edit(NamedTuple):
    """`state` is how the file was found: `current`, `outdated` or `missing`. None stands for no file."""

    path: str
    shown: str
    state: str
    before: bytes | None
    after: bytes | None

    @property
    def action(self) -> str:
        if self.before == self.after:
            return "unchanged"
        return "created" if self.before is None else "deleted" if self.after is None else "updated"


class Plan:
    """Making one reads files and writes none."""

    def __init__(self, scope: Scope) -> None:
        self.edits: list[Edit] = []
        self.remarks: list[str] = []
        self._scope = scope
        self._receipt = Receipt(scope.root)

    @classmethod
    def to_install(cls, chosen: Recipe, scope: Scope) -> Plan:
        plan = cls(scope)
        for part in _once_each([*chosen.parts, *chosen.personal]):
            plan._add_install(part)
        plan.remarks += chosen.advice
        return plan

    @classmethod
    def to_remove(cls, chosen: Recipe, scope: Scope, name: str = "") -> Plan:
        plan = cls(scope)
        needed = _needed_by_others(name, chosen, scope)
        for part in _once_each([*chosen.parts, *chosen.personal]):
            if user := needed.get(os.path.realpath(part.path)):
                plan.remarks.append(f"{scope.display(part.path)} is kept, since `bd setup {user}` uses it too")
            else:
                plan._add_removal(part)
        return plan

    def _add_install(self, part: Part) -> None:
        shown = self._scope.display(part.path)
        saved = Saved.read(part.path, shown)
        text = part.install(saved.text, shown)
        if part.leftovers_only and text == saved.text:
            return
        after, was_there = saved.encode(text), part.is_present(saved.text or "", shown)
        state = "current" if after == saved.data else "outdated" if was_there else "missing"
        self.edits.append(Edit(part.path, shown, state, saved.data, after))
        if saved.encoding != "utf-8":
            self.remarks.append(
                f"{shown} is {saved.encoding[:6].upper()}, which the host may not read. Save it as UTF-8"
            )
        if text and isinstance(part, Settings):
            self.remarks += part.remarks(text, shown)
        if saved.data is None:
            folder = next(filter(os.path.isdir, ancestors(os.path.dirname(part.path))))
            if not children(folder) and folder != self._scope.root:
                self._receipt.keep_folder(folder)
        elif not was_there:
            self._receipt.keep(part.path, saved.data, saved.encode(part.remove(text, shown)))

    def _add_removal(self, part: Part) -> None:
        shown = self._scope.display(part.path)
        saved = Saved.read(part.path, shown)
        if part.is_present(saved.text or "", shown):
            after = self._receipt.restore(part.path, saved.encode(part.remove(saved.text, shown)))
            self.edits.append(Edit(part.path, shown, "current", saved.data, after))

    def apply(self) -> None:
        begun: list[Edit] = []
        try:
            for edit in self.edits:
                if edit.action != "unchanged":
                    begun.append(edit)
                    self._write(edit.path, edit.after)
        except OSError as error:
            for edit in reversed(begun):
                with contextlib.suppress(OSError):
                    self._write(edit.path, edit.before)
            hint = "Check its permissions; a host's sandbox may protect it. Nothing was changed."
            raise InvalidFile(begun[-1].shown, f"cannot be written ({error.strerror})", hint=hint) from None
        self._receipt.save()

    def _write(self, path: str, data: bytes | None) -> None:
        if os.path.exists(path) and not os.access(path, os.W_OK):  # replacing it would get round that
            raise PermissionError(0, "it is read-only")
        if data is not None:
            return write_atomically(path, data)
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(os.path.realpath(path))  # a link is the user's, even one that led nowhere
        for folder in ancestors(os.path.dirname(path)):
            if folder == self._scope.root or children(folder) or self._receipt.release_folder(folder):
                break
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        return None


def _once_each(parts: Iterable[Part]) -> Sequence[Part]:
    """CLAUDE.md is often a link to AGENTS.md. The first part for a file decides."""
    first: dict[str, Part] = {}
    for part in parts:
        first.setdefault(os.path.realpath(part.path), part)
    return list(first.values())


def _needed_by_others(name: str, chosen: Recipe, scope: Scope) -> dict[str, str]:
    """Files that hosts share, such as AGENTS.md, each with another host whose hooks show that it is still set up."""
    needed: dict[str, str] = {}
    for other in sorted(HOSTS.keys() - {name}) if name else ():
        with contextlib.suppress(InvalidFile, InvalidInput):  # another host's broken file is not this command's affair
            parts = [part for part in recipe(other, scope).parts if not part.leftovers_only]
            last = parts[-1]
            shared = os.path.realpath(last.path) in {os.path.realpath(part.path) for part in chosen.parts}
            if not shared and last.is_present(Saved.read(last.path, last.path).text or "", last.path):
                needed |= {os.path.realpath(part.path): other for part in parts}
    return needed
