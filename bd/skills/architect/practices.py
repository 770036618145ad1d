"""What a new skill's outline can say beyond the request's own words: how each kind of step is done well."""

import functools
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bd.skills.architect.reading import Part


class Practice(NamedTuple):
    how: str
    done: str
    settle: str


def practices_for(parts: Iterable[Part]) -> dict[Practice, str]:
    """Each once, in the order of the work, with the first verb that calls for it."""
    found: dict[Practice, str] = {}
    for verb in (part.clause.verb.base for part in parts if part.clause.verb):
        if practice := _by_verb().get(verb):
            found.setdefault(practice, verb)
    return found


@functools.cache
def _by_verb() -> dict[str, Practice]:
    kinds = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {
        verb: Practice(kind["how"], kind["done"], kind["settle"])
        for kind in kinds.values()
        for verb in kind["verbs"].split()
    }
