"""Every skill in reach: the project's, the user's and the shipped ones."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bd.errors import InvalidFile, NotFound
from bd.skills import folders
from bd.skills.skill import Skill
from bd.text.files import read_text
from bd.text.jsonl import Json

if TYPE_CHECKING:
    from bd.skills.matching import Index

# It teaches bd's own loop, which applies to every request and so distinguishes none.
_ALWAYS_LOADED = "bd-loop"
_MATCHED_CHARACTERS = 2500

Cached = Callable[[str, list[str], Callable[[], Any]], Any]
"""`cached(name, paths, build)`: the result of `build`, reused while the files are unchanged."""


class Registry:
    def __init__(self, places: folders.Places, cached: Cached) -> None:
        self._places = places
        self._cached = cached
        self._found: dict[str, Skill] = {}
        self._indexes: dict[str, Index] = {}
        self._problems: list[str] = []

    @classmethod
    def load(cls, places: folders.Places, cached: Cached) -> Registry:
        """A file that cannot be read is named in `problems` and passed over."""
        registry = cls(places, cached)
        registry._add("own-skills", folders.own_files(places))
        return registry

    @cached_property
    def _skills(self) -> dict[str, Skill]:
        """Shipped skills have a cache of their own, and matching a project's skills does not read it."""
        self._add("shipped-skills", dict.fromkeys(folders.shipped_files(), "shipped"))
        for name, path in folders.lesson_files(self._places).items():
            self._add_lessons(name, path)
        return self._found

    @property
    def problems(self) -> list[str]:
        self.all()
        return self._problems

    def _add(self, cache_name: str, sources: dict[str, str]) -> None:
        def read() -> dict[str, Json]:
            from bd.skills.skill_file import read_skills

            return read_skills(sources)

        files = self._cached(cache_name, list(sources), read) if sources else {}
        for path, source in sources.items():
            file = files[path]
            if "problem" in file:
                self._problems.append(file["problem"])
            elif (name := file["name"]) not in self._found:
                self._indexes[name] = file["index"]
                self._found[name] = Skill(
                    name, file["description"], path, source, file["body"], file["after"], file["requires"]
                )._replace(is_for_users=file.get("is_for_users", False))

    def _add_lessons(self, name: str, path: str) -> None:
        if name not in self._found:
            self._problems.append(f"{path}: there is no skill named {name}")
            return
        try:
            self._found[name] = self._found[name]._replace(lessons=read_text(path).strip())
        except InvalidFile as error:
            self._problems.append(error.message)

    def all(self) -> list[Skill]:
        return sorted(self._skills.values(), key=lambda skill: (skill.source == "shipped", skill.source, skill.name))

    def get(self, name: str) -> Skill | None:
        return self._skills.get(name.strip().lower())

    def require(self, name: str) -> Skill:
        if skill := self.get(name):
            return skill
        from difflib import get_close_matches

        close = get_close_matches(name[:100].lower(), self._skills, n=1)
        hint = f"Did you mean {close[0]}? " if close else ""
        raise NotFound(f"no skill is named {name[:100]!r}", hint=f"{hint}`bd skill list` shows them all.")

    def match(self, text: str, limit: int = 3, *, shipped: bool = False) -> list[Skill]:
        """The skills that describe `text`, best first. Shipped ones arrive by chain, so they count only if asked."""
        pool = self.all() if shipped else [*filter(_may_be_offered, self._found.values())]
        skills = [skill for skill in pool if skill.name != _ALWAYS_LOADED]
        if not skills:
            return []
        from bd.skills.matching import fit, read_request

        request = read_request(text[:_MATCHED_CHARACTERS])
        scores = {skill.name: fit(request, self._indexes[skill.name]) for skill in skills}
        return sorted((skill for skill in skills if scores[skill.name]), key=lambda skill: -scores[skill.name])[:limit]


def _may_be_offered(skill: Skill) -> bool:
    return skill.source != "shipped" and not skill.is_for_users
