"""Finds what became of each test, through moves and renames."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from bd.workflow.change.assertions import is_literal
from bd.workflow.change.outline import Part

_MOST_COMPARISONS = 100_000
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


def pair_parts(old: Sequence[Part], new: Sequence[Part], renamed: Mapping[str, str]) -> dict[Part, Part]:
    """Each old part's successor, if it has one. `renamed` gives the new path of each old one."""
    pairs: dict[Part, Part] = {}

    def path(part: Part) -> str:
        return renamed.get(part.file.source.path, part.file.source.path)

    keys: list[Callable[[Part], Hashable]] = [
        lambda part: (path(part), part.scope, part.name, part.text),
        lambda part: (path(part), part.scope, part.name, part.role),
        lambda part: (part.name, *part.words),
        lambda part: (part.role, *part.words),
        lambda part: (path(part), part.name),
        lambda part: tuple(part.words),
    ]
    for key in keys:
        taken = set(pairs.values())
        waiting: dict[Hashable, list[Part]] = defaultdict(list)
        for part in new:
            if part not in taken:
                waiting[key(part)].append(part)
        for part in old:
            if part not in pairs and (candidates := waiting.get(key(part))):
                pairs[part] = candidates.pop(0)
    taken = set(pairs.values())
    lost = [part for part in old if part not in pairs and part.role == "test"]
    return pairs | _pair_similar(lost, [part for part in new if part not in taken and part.role == "test"])


def _pair_similar(old: list[Part], new: list[Part]) -> dict[Part, Part]:
    if len(old) * len(new) > _MOST_COMPARISONS:
        candidates = [(was, now) for was in old for now in new if was.name == now.name]
    else:
        candidates = [(was, now) for was in old for now in new]
    traits = {part: _traits(part) for part in old + new}
    scored = []
    for was, now in candidates:
        name, words, values = (_overlap(*both) for both in zip(traits[was], traits[now], strict=True))
        # Tests of one function look alike, so their words alone do not tell a rename from a swap.
        if (name >= 0.5 and words >= 0.3) or name == 1 or (words >= 0.5 and values >= 0.6) or words >= 0.75:
            scored.append((name + words + values, was, now))
    pairs: dict[Part, Part] = {}
    taken = set()
    for _, was, now in sorted(scored, key=lambda entry: -entry[0]):
        if was not in pairs and now not in taken:
            pairs[was] = now
            taken.add(now)
    return pairs


def _traits(part: Part) -> tuple[set[str], set[str], set[str]]:
    name = {word.lower() for word in _NAME_WORD.findall(part.name)} - {"test", "should"}
    return name, set(part.words), set(filter(is_literal, part.words))


def _overlap(left: set[str], right: set[str]) -> float:
    return len(left & right) / len(left | right) if left or right else 0
