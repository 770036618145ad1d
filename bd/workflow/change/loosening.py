"""Judges whether a tool's options or settings now demand less. One vocabulary serves both."""

from __future__ import annotations

import fnmatch
import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bd.workflow.change import tools
from bd.workflow.change.documents import Key, Settings, Value
from bd.workflow.change.paths import is_foreign, is_source_path, is_test_path
from bd.workflow.change.syntax import syntax_of

_SUBCOMMANDS = frozenset(("run", "discover", "check", "lint", "ci", "test", "watch"))
_GOALS_THAT_TEST = frozenset(("test", "check", "build", "verify", "package", "install", "integration-test"))
_RULE_TABLES = frozenset(("rules", "lints"))
_OFF = ("false", "0", "no", "off")


class Scope(NamedTuple):
    """Where a tool runs, and the files that the change leaves there or elsewhere."""

    tool: str
    folder: str
    paths: Sequence[str]

    def names(self, patterns: Sequence[str]) -> list[str]:
        """The files that these paths or globs name."""
        prefix = posixpath.join(self.folder, "")
        matcher = re.compile("|".join(_as_pattern(pattern, self.tool) for pattern in patterns) if patterns else "(?!)")
        return [path for path in self.paths if path.startswith(prefix) and matcher.match(path[len(prefix) :])]

    def reads(self, path: str) -> bool:
        """Whether a file is in the tool's language."""
        return tools.LANGUAGES.get(self.tool.split()[0], syntax_of(path).name) == syntax_of(path).name

    def selected(self, patterns: Sequence[str]) -> set[str]:
        """Those of them that are of the kind which the tool reads."""
        is_read = is_test_path if tools.KINDS.get(self.tool) == "test" else is_source_path
        return {path for path in self.names(patterns) if is_read(path) and self.reads(path) and not is_foreign(path)}


def _as_pattern(glob: str, tool: str) -> str:
    if tool.startswith("go ") and not glob.endswith(("...", ".go")):  # a package, without those below it
        return re.escape(posixpath.join(glob, "").removeprefix("./")) + "[^/]*$"
    glob = re.sub(r"^(?:<rootDir>/?|\./|\.$)|/?\.\.\.$|/$", "", glob).replace("**/", "*")
    choice = re.search(r"\{([^{}]*)\}", glob)
    if choice:
        return "|".join(_as_pattern(glob.replace(choice[0], part, 1), tool) for part in choice[1].split(","))
    anywhere = "" if "/" in glob or "*" not in glob else "(?:.*/)?"
    return f"{anywhere}(?:{fnmatch.translate(glob)}|{fnmatch.translate(glob + '/*')})" if glob else ""


def options(tool: str, arguments: Sequence[str], path: str, line: int) -> Settings:
    """A command line as settings. Its plain arguments go under `paths`."""
    settings: Settings = {}
    short, words = tools.SHORT_OPTIONS.get(tool, {}), list(arguments)
    while words:
        word = words.pop(0)
        if word == "--":
            continue
        name, equals, value = word.lstrip("-").partition("=") if word.startswith("-") else ("paths", "=", word)
        if tool == "mvn" and word.startswith("-D"):
            name = name[1:]
        elif re.match(r"-[kmAD]\S", word) and name[0] in short:
            name, equals, value = name[0], "=", word[2:].lstrip("=")
        takes_value = name in tools.OPTIONS_WITH_VALUE or short.get(name) in ("excludetask", "paths", "filter")
        if not equals:
            has_value = words and not words[0].startswith("-") and (takes_value or words[0] in ("true", "false"))
            value = words.pop(0) if has_value else "true"
        if name == "paths" and tool in ("mvn", "gradle"):
            name, value = "select", "tests" if value.rpartition(":")[2] in _GOALS_THAT_TEST else ""
        elif name in ("o", "override-ini") and "=" in value:
            name, _, value = value.partition("=")
        elif (name, value) == ("count", "0"):
            name, value = "norun", "true"
        if value and not (name == "paths" and value in _SUBCOMMANDS - {"test"} and not settings.get(("paths",))):
            settings.setdefault((short.get(name, name),), []).append(Value(value, path, line))
    return settings


def loosenings(old: Settings, new: Settings, scope: Scope) -> Iterator[tuple[str, str]]:
    """The place and the description of each."""
    old, new = _normalised(old), _normalised(new)
    for key in dict.fromkeys([*new, *old]):
        before, after = old.get(key), new.get(key)
        if _texts(before) != _texts(after) or (before is None) != (after is None):
            yield from _judge(key, before, after, new, scope)


def _normalised(settings: Settings) -> Settings:
    merged: Settings = {}
    for key, values in settings.items():
        is_rule = not _RULE_TABLES.isdisjoint(key[:-1])
        folded = tuple(re.sub(r"^extend(?=[a-z]{2})", "", re.sub(r"[-_.]", "", part.lower())) for part in key)
        folded = (*folded[:-1], key[-1]) if is_rule else tuple(part for part in folded if part != "lint") or folded
        is_list = any(pattern.fullmatch(folded[-1]) for pattern in (tools.EXCLUDES, tools.REQUIREMENTS))
        separator = r"[,\s]+" if is_list or re.fullmatch(r"testpaths|python\w+", folded[-1]) else r"\n"
        items = (value._replace(text=text) for value in values for text in re.split(separator, value.text) if text)
        merged.setdefault(folded, []).extend(items)
    return merged


def _texts(values: list[Value] | None) -> list[str]:
    return [value.text for value in values or ()]


def _judge(
    key: Key, old: list[Value] | None, new: list[Value] | None, settings: Settings, scope: Scope
) -> Iterator[tuple[str, str]]:
    name, before, after = key[-1], _texts(old), _texts(new)
    added = [value for value in new or () if value.text not in before]
    dropped = [value for value in old or () if value.text not in after]
    if not (old or new):
        return
    place = (added or new or dropped)[0].place
    on_before, on_after = (sum(text.lower() not in _OFF for text in texts) for texts in (before, after))
    is_switch = all(text.lower() in (*_OFF, "true", "1") for text in before + after)
    is_excluding = any(tools.EXCLUDES.fullmatch(part) for part in key)
    if (not _RULE_TABLES.isdisjoint(key[:-1]) and not is_excluding) or re.fullmatch(
        r"report[a-z]+|typecheckingmode|followimports", name
    ):
        levels = [[tools.LEVELS[text] for text in texts if text in tools.LEVELS] for texts in (before, after)]
        was, now = min(levels[0], default=1), min(levels[1], default=1)
        if now < was or levels[1].count(0) > levels[0].count(0):
            yield place, f"the rule `{name}` is relaxed"
    elif tools.LAX_SWITCHES.fullmatch(name) and (is_switch or name.startswith(("changed", "new", "cap", "norun"))):
        if on_after > on_before:
            yield place, f"`{name}` is turned on"
    elif is_switch and (tools.STRICT_SWITCHES.fullmatch(name) or tools.ON_BY_DEFAULT.fullmatch(name)):
        is_implied = name != "strict" and _texts(settings.get((*key[:-1], "strict"))) == ["true"]
        is_dropped = on_after < on_before and not is_implied and not tools.ON_BY_DEFAULT.fullmatch(name)
        if is_dropped or len(after) - on_after > len(before) - on_before:
            yield place, f"`{name}` is turned off"
    elif is_excluding or (name == "module" and scope.tool == "mypy"):
        for value in added:
            is_narrower = any(value.text.startswith(other.text) for other in dropped)
            if not is_narrower and not tools.GENERATED.fullmatch(value.text) and not value.text.startswith("..."):
                yield value.place, f"`{value.text[:60]}` is now left out"
                break
    elif tools.FLOORS.fullmatch(name) or tools.CEILINGS.fullmatch(name):
        yield from _moved_limit(name, before, after, place)
    elif tools.REQUIREMENTS.fullmatch(name):
        lost = [value for value in dropped if not any(value.text.startswith(text) or text == "ALL" for text in after)]
        if lost and (name != "extends" or len(after) < len(before)):
            yield place, f"`{lost[0].text[:60]}` is no longer required"
    elif name == "filterwarnings" and "error" in before and "error" not in after:
        yield place, "warnings are no longer errors"
    elif tools.LIMITS.fullmatch(name) and after and _is_narrower(name, before, after, scope):
        yield place, f"the selection is narrowed to `{' '.join(after)[:60]}`"


def _moved_limit(name: str, before: list[str], after: list[str], place: str) -> Iterator[tuple[str, str]]:
    was, now = ([float(text) for text in texts if re.fullmatch(r"\d+(?:\.\d+)?", text)] for texts in (before, after))
    if tools.FLOORS.fullmatch(name):
        is_looser = sum(now) < sum(was)
    elif name.startswith(("re", "maxw")):
        is_looser = sum(now) > sum(was) if name.startswith("re") else bool(was) and (not now or sum(now) > sum(was))
    else:
        is_looser = bool(was and now) and max(now) > max(was)
    if is_looser:
        yield place, f"`{name}` went from {' '.join(before) or 'nothing'} to {' '.join(after) or 'nothing'}"


def _is_narrower(name: str, before: list[str], after: list[str], scope: Scope) -> bool:
    if name in ("filter", "groups", "grep", "testnamepattern", "shard"):  # expressions, which cannot be compared
        return not before or not (set(before) <= set(after) or (" or " in after[0] and after[0].startswith(before[0])))
    was = scope.selected(before or ["./..." if scope.tool.startswith("go ") else "."])
    if not before and tools.KINDS.get(scope.tool) == "test":
        was = {path for path in was if is_test_path(posixpath.basename(path))} or was
    if not was:
        return (bool(set(before) - set(after)) and not scope.selected(after)) or (
            not before and scope.tool.startswith("cargo")
        )
    return bool(was - scope.selected(after))
