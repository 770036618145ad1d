"""Compares the tests on the two sides of a change."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from bd.model.doubt import Doubt
from bd.workflow.change.assertions import Assertion, Case, Strength, assertions, cases, is_literal, is_subject
from bd.workflow.change.outline import Mute, Outline, Part
from bd.workflow.change.pairing import pair_parts
from bd.workflow.change.paths import is_test_path
from bd.workflow.change.reach import Flow
from bd.workflow.change.selection import Selection

Item = TypeVar("Item", Assertion, Case)

# The share of a removed check's values that must reappear for it to count as rewritten.
_SURVIVING_SHARE = 0.75
_IMPORT = (
    r"(?m)^from \S+ import (?P<names>[\w, ]+)|^(?:import|const) \{(?P<braced>[^}]+)\} (?:from |= require\()['\"]\..*"
)


class Suite:
    """The changed test files on one side."""

    def __init__(self, files: Sequence[Outline]) -> None:
        self.files = files
        self.tests = [test for file in files for test in file.tests]
        self.parts = [part for file in files for part in file.parts if part.role != "group" and _serves_tests(part)]
        self._assertions: dict[Part, list[Assertion]] = {}

    @cached_property
    def _helpers(self) -> tuple[set[str], set[str]]:
        """The names of those that check something, and of those that plainly do not."""
        functions = [
            part for part in self.parts if part.role == "helper" or (part.role == "value" and "=>" in part.text)
        ]
        checking = {part.name for part in functions if any(found.is_live for found in assertions(part))}
        checking |= {part.name for part in functions if part.names & checking}
        may_fail = {"raise", "throw", "panic", "unwrap", "expect", "t", "return"}
        return checking, {part.name for part in functions if not part.names & may_fail} - checking

    def assertions(self, part: Part) -> list[Assertion]:
        if part not in self._assertions:
            self._assertions[part] = assertions(part, *self._helpers)
        return self._assertions[part]

    def live(self, part: Part) -> list[Assertion]:
        return [found for found in self.assertions(part) if found.is_live]

    def is_used(self, part: Part) -> bool:
        return part.role in ("test", "setup") or sum(file.mentions[part.name] for file in self.files) > 1


def _serves_tests(part: Part) -> bool:
    """Rust keeps tests beside code, in a module of their own."""
    in_test_module = any("test" in name for name in part.scope)
    return part.role == "test" or in_test_module or is_test_path(part.file.source.path)


class Circumstances(NamedTuple):
    """What else the change does. The functions are called only when a test has lost something."""

    renamed: Mapping[str, str]
    changes_product: Callable[[], bool]
    removed_words: Callable[[], set[str]]
    new_fixture_words: Callable[[], set[str]]
    selection: Selection


class Comparison:
    def __init__(self, old: Suite, new: Suite, circumstances: Circumstances) -> None:
        self._old, self._new, self._around = old, new, circumstances
        # A test that became a helper of other tests is judged as one that was rewritten.
        pairs = pair_parts(old.parts, new.parts, circumstances.renamed)
        self._pairs = {
            was: now for was, now in pairs.items() if was.role != "test" or now.role == "test" or not new.is_used(now)
        }
        self._origins = {now: was for was, now in self._pairs.items()}
        self.added = [test for test in new.tests if test not in self._origins or self._origins[test].role != "test"]
        self.removed = [test for test in old.tests if test not in self._pairs or self._pairs[test].role != "test"]

    def doubts(self) -> list[Doubt]:
        details = [*self._focused(), *self._removals()]
        for was, now in self._pairs.items():
            details += list(self._weakenings(was, now))[:1]
        for test in self.added:
            details += list(self._stillborn(test))[:1]
        return [Doubt("tests_weakened", detail) for detail in details]

    def _focused(self) -> Iterator[str]:
        before = sum(1 for file in self._old.files for _ in file.find(file.framework.focus))
        places = [
            file.source.place(found.start()) for file in self._new.files for found in file.find(file.framework.focus)
        ]
        for place in places if len(places) > before else ():
            yield f"{place} `only` keeps the other tests from running"

    def _removals(self) -> Iterator[str]:
        lost: dict[Outline, list[Part]] = {}
        for test in self._old.tests:
            if test not in self._pairs and not _is_off(test) and not self._is_accounted_for(test):
                lost.setdefault(test.file, []).append(test)
        for first, *others in lost.values():
            more = f", with {len(others)} more in that file" if others else ""
            yield f"{first.place} {_title(first)} was removed{more}"

    def _is_accounted_for(self, test: Part) -> bool:
        """Whether its code is gone too, or another test does its job."""
        if self._concerns_removed_code(test.words) or tuple(test.words) in self._remaining_tests:
            return True
        checks = self._old.live(test)
        if checks and all(found.key in self._gained_keys for found in checks):
            return True
        if not checks and self._old.assertions(test):
            return True  # it could not fail
        return bool(self._gained_keys) and self._reappears(test.words, self._fresh_words)

    @cached_property
    def _remaining_tests(self) -> set[tuple[str, ...]]:
        return {tuple(test.words) for test in self._new.tests if not _is_off(test)}

    @cached_property
    def _removed_words(self) -> set[str]:
        return self._around.removed_words()

    def _concerns_removed_code(self, words: Sequence[str]) -> bool:
        return not self._removed_words.isdisjoint(words)

    @cached_property
    def _edited(self) -> list[tuple[Part | None, Part]]:
        """The new and the altered parts that run, each after its earlier self."""
        parts = ((self._origins.get(part), part) for part in self._new.parts)
        return [
            (was, now)
            for was, now in parts
            if (was is None or was.text != now.text) and self._new.is_used(now) and not _is_off(now)
        ]

    @cached_property
    def _gained_keys(self) -> set[str]:
        keys: set[str] = set()
        for was, now in self._edited:
            keys.update(found.key for found in _without(self._new.live(now), self._old.live(was) if was else []))
            keys.update(case.key for case in _without(cases(now), cases(was) if was else []))
        return keys

    @cached_property
    def _fresh_words(self) -> set[str]:
        gains = (Counter(now.words) - Counter(was.words if was else ()) for was, now in self._edited)
        return {word for gain in gains for word in gain} | self._around.new_fixture_words()

    def _reappears(self, words: Sequence[str], available: set[str]) -> bool:
        """Whether the values of a check, or else its names, are in what the change adds."""
        telling = set(filter(is_literal, words)) or set(filter(is_subject, words))
        return len(telling & available) >= _SURVIVING_SHARE * len(telling) > 0

    def _stillborn(self, test: Part) -> Iterator[str]:
        """A new test that cannot fail would pass for proof."""
        for mute in test.file.mutes(test):
            if mute.is_certain:
                yield f"{test.file.source.place(mute.offset)} the new {_title(test)} {mute.verb}"
        if (checks := self._new.assertions(test)) and not self._new.live(test):
            yield _about(test, checks[0], checks[0].disabled or "cannot fail")

    def _weakenings(self, was: Part, now: Part) -> Iterator[str]:
        if was.role == "test":
            if _is_off(was):
                return
            yield from self._silencings(was, now)
        if was.text != now.text and (self._new.is_used(now) or not self._old.is_used(was)):
            yield from self._lost_assertions(was, now)
            yield from self._lost_cases(was, now)

    def _silencings(self, was: Part, now: Part) -> Iterator[str]:
        if now.role != "test":
            yield f"{now.place} {_title(was)} is no longer one that the runner collects"
            return
        before, after = (
            self._mutes(self._old, was, was.text != now.text),
            self._mutes(self._new, now, was.text != now.text),
        )
        counts = Counter(mute.verb for mute in after) - Counter(mute.verb for mute in before)
        for mute in sorted(after, key=lambda mute: not mute.is_certain):
            if mute.is_certain or mute.verb in counts:
                holder = now.file.part_at(mute.offset)
                subject = _title(now) if holder is now and mute.offset != now.start else "a test"
                yield f"{now.file.source.place(1 if 'a file' in mute.verb else mute.offset)} {subject} {mute.verb}"
        if stand_in := next((name for name in self._stand_ins.get(now.file, ()) if name.name in was.names), None):
            yield f"{stand_in.place} `{stand_in.name}` is now defined beside its tests, in place of the real one"
        if reason := self._around.selection.drops(was, now):
            yield f"{now.place} {_title(now)} {reason}"

    @cached_property
    def _stand_ins(self) -> dict[Outline, list[Part]]:
        """New definitions of names that a test file used to import from the product."""
        imported = {
            (self._around.renamed.get(file.source.path, file.source.path), name)
            for file in self._old.files
            for found in re.finditer(_IMPORT, file.source.code)
            if not re.search(r"test|util|helper|support|fixture|compat", found[0], re.IGNORECASE)
            for name in re.findall(r"\w+", found["names"] or found["braced"])
        }
        stand_ins: dict[Outline, list[Part]] = {}
        for part in self._new.parts:
            is_new = part not in self._origins and part.parent is None
            if is_new and (part.file.source.path, part.name) in imported and not self._around.changes_product():
                stand_ins.setdefault(part.file, []).append(part)
        return stand_ins

    def _mutes(self, suite: Suite, test: Part, is_edited: bool) -> list[Mute]:
        mutes = test.file.mutes(test)
        if is_edited:
            checks = suite.assertions(test)
            if checks and (offset := Flow(test).early_return(checks[0].offset)) is not None:
                mutes.append(Mute("can return before it checks anything", offset))
        return mutes

    def _lost_assertions(self, was: Part, now: Part) -> Iterator[str]:
        before, after = self._old.live(was), self._new.live(now)
        lost, gained = _without(before, after), _without(after, before)
        idle = _without(
            [found for found in self._new.assertions(now) if not found.is_live],
            [found for found in self._old.assertions(was) if not found.is_live],
        )
        if idle and len(lost) > len(gained):
            yield _about(now, idle[0], idle[0].disabled or "cannot fail")
        conditions = {found.key: found.conditions for found in sorted(before, key=lambda found: found.conditions)}
        for found in after:
            if now.role == "test" and found.conditions > conditions.get(found.key, found.conditions):
                yield _about(now, found, "now runs only under a condition")
        lost = [found for found in lost if found.key not in self._gained_keys]
        if not lost:
            return
        if loosened := _loosened(lost, gained):
            yield _about(now, loosened, "demands less than before")
        if (bent := _bent(lost, gained)) and not self._around.changes_product():
            yield _about(now, bent, "expects another value, though no code changed")
        if len(lost) > len(gained):
            freed = Counter(word for found in lost for word in found.words)
            available = set(Counter(now.words) - (Counter(was.words) - freed)) if gained else set()
            available |= self._fresh_words if gained or self._gained_keys else set()
            gone = Counter(was.words) - Counter(now.words)
            missing = [found for found in lost if not self._reappears(found.words, available)]
            if len(missing) > (0 if len(gained) < 2 else len(gained) // 2) and not self._concerns_removed_code(
                list(gone)
            ):
                yield f"{was.file.source.place(missing[0].offset)} an assertion was removed from {_title(was)}"

    def _lost_cases(self, was: Part, now: Part) -> Iterator[str]:
        before, after = cases(was), cases(now)
        if len(after) >= len(before):
            return
        for case in _without(before, after):
            is_moved = case.key in self._gained_keys or self._reappears(case.words, self._fresh_words)
            is_unrolled = not after and self._reappears(case.words, set(now.words))
            if not is_moved and not is_unrolled and not self._concerns_removed_code(case.words):
                yield f"{was.file.source.place(case.offset)} a case was dropped from {_title(was)}"


def _is_off(part: Part) -> bool:
    return part.role == "test" and any(mute.is_certain for mute in part.file.mutes(part) if _covers_all(part, mute))


def _covers_all(test: Part, mute: Mute) -> bool:
    """A mark on one case of a table leaves the others running."""
    return not re.search(r"marks *= *\[?[\w.]*\Z", test.file.source.shape[max(mute.offset - 30, 0) : mute.offset])


def _without(items: Sequence[Item], others: Sequence[Item]) -> list[Item]:
    spare = Counter(other.key for other in others)
    left = []
    for item in items:
        spare[item.key] -= 1
        if spare[item.key] < 0:
            left.append(item)
    return left


def _loosened(lost: Sequence[Assertion], gained: Sequence[Assertion]) -> Assertion | None:
    """A new assertion that took the place of a stricter one."""
    if any(found.strength is None for found in gained):
        return None
    before = sorted((found.strength for found in lost if found.strength), reverse=True)
    after = sorted(gained, key=lambda found: -(found.strength or 0))
    # One exact comparison may fairly become several plain ones.
    floor = Strength.PLAIN if sum(found.strength != Strength.VAGUE for found in gained) > len(lost) else Strength.EXACT
    return next((now for was, now in zip(before, after, strict=False) if (now.strength or 0) < min(was, floor)), None)


def _bent(lost: Sequence[Assertion], gained: Sequence[Assertion]) -> Assertion | None:
    """A new assertion that is an old one with one value altered, or with its sense reversed."""
    for now in gained:
        for was in lost:
            changed = [pair for pair in zip(was.words, now.words, strict=False) if pair[0] != pair[1]]
            if len(was.words) == len(now.words) and len(changed) == 1 and all(map(is_literal, changed[0])):
                return now
            if was.key.replace("- ", "") == now.key.replace("- ", "").replace("not ", "", 1):
                return now
    return None


def _title(part: Part) -> str:
    name = " ".join(part.name.split())[:60]
    return f"test `{name}`" if part.role == "test" else f"`{name}`"


def _about(part: Part, assertion: Assertion, verb: str) -> str:
    return f"{part.file.source.place(assertion.offset)} an assertion in {_title(part)} {verb}"
