"""Reads the tasks of Makefiles, justfiles, package.json, tox and nox. It runs none of them."""

from __future__ import annotations

import re
from typing import NamedTuple

from bd.workflow.change.documents import Settings, read_settings
from bd.workflow.change.source import Source

_MAKE_VARIABLE = re.compile(r"^(?:export +|override +)?([\w.]+) *(\+|\?|::?)?= *(.*)", re.MULTILINE)
_MAKE_RULE = re.compile(r"([^\s:=#][^:=#]*?) *::?(?!=)([^;#]*)(?:;(.*))?")
_JUST_RULE = re.compile(r"@?([\w-]+)(?: [^:]*)?:(?!=)([^#]*)()")


class Line(NamedTuple):
    """Shell text, and the line of its file where it starts."""

    text: str
    number: int
    ignores_errors: bool = False


class Task(NamedTuple):
    needs: list[str]
    lines: list[Line]


def _logical_lines(text: str) -> list[tuple[int, str]]:
    lines, number = [], 1
    for line in re.split(r"(?<!\\)\n", text):
        lines.append((number, line.replace("\\\n", " ")))
        number += line.count("\n") + 1
    return lines


def _rules(text: str, header: re.Pattern[str], indents: tuple[str, ...]) -> dict[str, Task]:
    tasks: dict[str, Task] = {}
    current: list[str] = []
    is_first = False
    for number, line in _logical_lines(text):
        rule = None if line.startswith(indents) else header.match(line)
        if rule:
            current, is_first, line = rule[1].split(), "::" not in line, rule[3] or ""
            for name in current:
                tasks.setdefault(name, Task([], [])).needs.extend(rule[2].split())
        if line.strip() and (rule or line.startswith(indents)):
            prefix = line[: len(line) - len(line.lstrip("@+- \t"))]
            for name in current:
                if is_first:  # a later recipe replaces an earlier one
                    tasks[name].lines.clear()
                tasks[name].lines.append(Line(line[len(prefix) :], number, "-" in prefix))
            is_first = False
    return tasks


def _as_one_script(task: Task) -> Task:
    return Task(
        task.needs, [task.lines[0]._replace(text="\n".join(line.text for line in task.lines))] if task.lines else []
    )


def make_tasks(text: str, overrides: dict[str, str]) -> dict[str, Task]:
    values = {"MAKE": "make"}
    for name, kind, value in _MAKE_VARIABLE.findall(text.replace("\\\n", " ")):
        if kind != "?" or name not in values:
            values[name] = (values.get(name, "") + " " if kind == "+" else "") + value.partition(" #")[0].strip()
    values |= overrides
    for _ in range(4):  # variables name each other; what Make would compute stays as it is written
        text = re.sub(r"(?<!\$)\$[({](\w+)[)}]", lambda found: values.get(found[1], found[0])[:2000], text)
    tasks = _rules(text.replace("$$", "$"), _MAKE_RULE, ("\t",))
    ignored = tasks.get(".IGNORE")
    ignores_all = re.search(
        r"(?:^| )(?:-?[a-z]*[in][a-z]*(?<!-)|--ignore-errors|--dry-run)(?: |$)",
        re.sub(r"--no-\S+|--warn\S+", "", values.get("MAKEFLAGS", "")),
    )
    ignores_all = ignores_all or re.search(r"\b(?:true|echo)$", values.get("SHELL", ""))
    for name, task in tasks.items():
        if ignores_all or (ignored and (not ignored.needs or name in ignored.needs)):
            task.lines[:] = [line._replace(ignores_errors=True) for line in task.lines]
    if re.search(r"-\w*e", values.get(".SHELLFLAGS", "")):
        return {
            name: Task(needs, [line._replace(text=f"set -e; {line.text}") for line in lines])
            for name, (needs, lines) in tasks.items()
        }
    return {name: _as_one_script(task) for name, task in tasks.items()} if ".ONESHELL" in tasks else tasks


def just_tasks(text: str) -> dict[str, Task]:
    values = dict(re.findall(r"^(?:export +)?([\w-]+) *:= *['\"](.*)['\"]", text, re.MULTILINE))
    text = re.sub(r"\{\{ *([\w-]+) *\}\}", lambda found: values.get(found[1], ""), text)
    tasks = _rules(text, _JUST_RULE, ("\t", " "))
    return {
        name: _as_one_script(task) if task.lines and task.lines[0].text.startswith("#!") else task
        for name, task in tasks.items()
    }


def script_tasks(settings: Settings, *table: str) -> dict[str, Task]:
    """Commands kept by name, as the scripts of package.json are."""
    return {
        key[len(table)]: Task([], [Line(value.text, value.line) for value in values])
        for key, values in settings.items()
        if key[: len(table)] == table and key[len(table) + 1 :] in ((), ("cmd",), ("shell",)) and len(key) > len(table)
    }


def tox_tasks(path: str, text: str) -> dict[str, Task]:
    """The default environment has the empty name."""
    settings, tasks = read_settings(path, text), {}
    for key, values in settings.items():
        if key[-1] != "commands" or not re.search(r"testenv|env_run_base|\benv\b", " ".join(key)):
            continue
        ignores = any(value.text.lower() == "true" for value in settings.get((*key[:-1], "ignore_outcome"), []))
        scripts = ((re.sub(r"\{posargs:?([^}]*)\}", r"\1", value.text), value.line) for value in values)
        lines = [Line(script.lstrip("- "), line, ignores or script.startswith("-")) for script, line in scripts]
        tasks[re.sub(r"^(?:testenv:?|env_run_base)", "", key[-2])] = Task([], lines)
    return tasks


def nox_tasks(source: Source) -> dict[str, Task]:
    tasks = {}
    for session in re.finditer(r"^def (\w+)\((\w+)", source.shape, re.MULTILINE):
        lines, end = [], source.block_end(session.start())
        for run in re.compile(rf"\b{session[2]}\.run\(").finditer(source.shape, session.start(), end):
            arguments = [source.text[slice(*item)].strip() for item in source.items(run.end() - 1)]
            left = re.search(rf"\n {{4}}(?:return|{session[2]}\.skip)\b", source.shape[session.start() : run.start()])
            ignores = bool(left) or any(argument.startswith("success_codes") for argument in arguments)
            lines.append(
                Line(" ".join(word for word in arguments if word[0] in "\"'"), source.line(run.start()), ignores)
            )
        tasks[session[1]] = Task([], lines)
    return tasks
