"""Reads the tasks that a project declares for make, just, npm, tox and their like, each as a shell script."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from bd.workflow.detect.folder import Folder, strings

PYPROJECT = "pyproject.toml"


class Tasks(NamedTuple):
    """What a task depends on is written into its script, as a call of `runner`."""

    runner: str
    source: str
    scripts: dict[str, str]


def read_tasks(folder: Folder, runner: str) -> Tasks:
    """Without scripts where the folder has nothing for that runner."""
    files, read = _READERS[runner]
    for name in folder.find(*files):
        if scripts := read(folder, name):
            return Tasks(runner, folder.named(name), scripts)
    return Tasks(runner, "", {})


def _recipe(lines: list[str]) -> str:
    """Make and just give each line a shell of its own, and overlook the failure of one that starts with `-`."""
    parts = (re.fullmatch(r"\s*([@+-]*)\s*(.*)", line) for line in lines)
    return "".join(f"({part[2]}\n){' || true' * ('-' in part[1])}\n" for part in parts if part)


def _make(folder: Folder, name: str) -> dict[str, str]:
    text = folder.text(name)
    for included in re.findall(r"^-?include +([^$\n]+)$", text, re.M):
        text += "".join(f"\n{folder.text(part)}" for part in folder.find(*included.split()))
    text = re.sub(r"(?ms)^define .*?^endef", "", text.replace("\\\n", " "))
    variables = dict(re.findall(r"^(?:export +)?(\w+)[ \t]*[:?]*=[ \t]*([^#\n]*)", text, re.M)) | {"MAKE": "make"}

    def expanded(line: str) -> str:
        for _ in range(3):
            line = re.sub(r"(?<!\$)\$[({](\w+)[)}]", lambda m: variables.get(m[1], m[0]).strip(), line[:4000])
        return re.sub(r"\$\((?:info|warning) [^()]*\)", "", line)

    scripts: dict[str, str] = {}
    targets: list[str] = []
    for line in text.split("\n"):
        if line.startswith("\t"):
            script = _recipe([expanded(line)])
        elif rule := re.match(r"([\w./-](?:[\w ./-]|\\:)*+)::?+(?!=)([^;#=]*+)(?!=)(?:;(.*))?", expanded(line)):
            targets = rule[1].replace("\\:", ":").split()
            script = "".join(f"make {need}\n" for need in rule[2].split() if need != "|") + _recipe([rule[3] or ""])
        else:
            continue
        for target in targets:
            scripts[target] = scripts.get(target, "") + script
    return scripts


def _just(folder: Folder, name: str) -> dict[str, str]:
    text = folder.text(name)
    for imported in re.findall(r"""^import\?? +["'](.+)["']""", text, re.M):
        text += f"\n{folder.text(imported)}"
    variables = dict(re.findall(r"""^(?:export +)?([\w-]+) *:= *["'](.*)["'] *$""", text, re.M))
    text = re.sub(r"\{\{ *([\w-]+) *\}\}", lambda m: variables.get(m[1], f"{{{{{m[1]}}}}}"), text.replace("\\\n", " "))
    recipes = r"""^((?:\[.*\]\n)*)@?([\w-]+)((?:"[^"\n]*"|'[^'\n]*'|[^:\n])*+):(?!=)(.*)((?:\n(?:[ \t].*|(?=\n)))*)"""
    scripts = {}
    for attributes, recipe, parameters, needs, body in re.findall(recipes, text, re.M):
        names = re.findall(r"[\w-]+", re.sub(r"""#.*|"[^"]*"|'[^']*'""", "", needs))
        lines = [line for line in body.split("\n") if line.strip()]
        script = body if body.strip().startswith("#!") else _recipe(lines)
        # A recipe that asks for confirmation, or for an argument, cannot run unattended.
        is_asking = "confirm" in attributes or re.match(r" +[$+]*[\w-]+(?: |$)", parameters)
        scripts[recipe] = "read -p\n" * bool(is_asking) + "".join(f"just {need}\n" for need in names) + script
    return scripts


def _script(task: Any, runner: str) -> str:
    """A task as text, a list or a table, in the spellings of the runners that keep theirs in TOML, YAML or JSON."""
    if isinstance(task, list):
        return "\n".join(_script(part, runner) for part in task)
    if not isinstance(task, dict):
        return "" if task is None else str(task)
    lines = ["read -p"] if task.get("prompt") or task.get("confirm") or task.get("interactive") else []
    for key in ("deps", "depends", "depends-on", "dependencies", "task", "ref", "sequence", "composite"):
        for need in task[key] if isinstance(task.get(key), list) else strings(task.get(key)):
            lines.append(f"{runner} {need}" if isinstance(need, str) else _script(need, runner))
    lines += [f"cd {shlex.quote(path)}" for path in strings(task.get("dir") or task.get("cwd"))]
    for key in ("cmd", "cmds", "run", "shell", "command", "call", "script"):
        is_argv = key == "cmd" and isinstance(task.get(key), list)
        lines.append(shlex.join(strings(task[key])) if is_argv else _script(task.get(key), runner))
    if task.get("env"):
        lines.append("export $VARIABLES")
    script = "\n".join(filter(None, lines))
    return _recipe([f"-{line}" for line in script.split("\n")]) if task.get("ignore_error") else script


def _listed(runner: str, *keys: str) -> Callable[[Folder, str], dict[str, str]]:
    return lambda folder, name: {task: _script(body, runner) for task, body in folder.table(name, *keys).items()}


def _npm(folder: Folder, name: str) -> dict[str, str]:
    scripts = _listed("npm", "scripts")(folder, name)
    return {
        task: "\n".join(scripts[part] for part in (f"pre{task}", task, f"post{task}") if part in scripts)
        for task in scripts
    }


def _composer(folder: Folder, name: str) -> dict[str, str]:
    scripts = _listed("composer", "scripts")(folder, name)
    return {task: re.sub(r"(?m)^@", "composer ", re.sub(r"(?m)^@php ", "", body)) for task, body in scripts.items()}


def _hatch(folder: Folder, name: str) -> dict[str, str]:
    keys = ("tool", "hatch", "envs") if name == PYPROJECT else ("envs",)
    scripts = {}
    for environment in folder.table(name, *keys):
        own = folder.table(name, *keys, environment, "scripts")
        prefix = "" if environment == "default" else f"{environment}:"
        for task, body in {} if environment.startswith("hatch-") else own.items():
            lines = _script(body, "hatch").split("\n")
            scripts[prefix + task] = _recipe(
                [f"hatch {prefix}{line}" if line.split(" ")[0] in own.keys() - {task} else line for line in lines]
            )
    return scripts


def _tox(folder: Folder, name: str) -> dict[str, str]:
    if name.endswith(".toml"):
        keys = ("tool", "tox") if name == PYPROJECT else ()
        environments = {"py": folder.value(name, *keys, "env_run_base"), **folder.table(name, *keys, "env")}
    else:
        sections = {key: value for key, value in folder.table(name).items() if key.partition(":")[0] == "testenv"}
        environments = {key.partition(":")[2].strip() or "py": value for key, value in sections.items()}
    scripts = {}
    for environment, settings in environments.items():
        commands = settings.get("commands") if isinstance(settings, dict) else None
        if isinstance(commands, list):
            commands = "\n".join(shlex.join(strings(command)) for command in commands)
        if isinstance(commands, str):
            # A line that starts with a factor, such as `lint:`, is for other environments.
            lines = commands.replace("\\\n", " ").split("\n")
            scripts[environment] = _recipe([line for line in lines if not re.match(r"(?!!|py)[\w,{}-]+: ", line)])
    return scripts


def _nox(folder: Folder, name: str) -> dict[str, str]:
    sessions = re.findall(
        r"^@(?:nox\.)?session\b((?s:.*?))^def (\w+)((?s:.*?))(?=^[^\s)#]|\Z)", folder.text(name), re.M
    )
    scripts = {}
    for options, function, body in sessions:
        calls = re.findall(r"\.run\(([^)]*)", body)
        lines = [shlex.join(re.findall(r"""["']([^"'\n]*)["']""", call)) or "python" for call in calls]
        renamed = re.search(r"""\bname\s*=\s*["'](.+?)["']""", options)
        scripts[renamed[1] if renamed else function] = "\n".join(lines) or "python"
    return scripts


def _rake(folder: Folder, name: str) -> dict[str, str]:
    """A Rakefile is a program, so only the names of its tasks and their shell commands are read."""
    text = re.sub(r"(?m)^\s*#.*", "", folder.text(name))
    scripts = {}
    for maker, usual in (("TestTask", "test"), ("RSpec::Core::RakeTask", "spec"), ("RuboCop::RakeTask", "rubocop")):
        for task in re.findall(rf"""{maker}\.(?:new|create)[( ]*(?:[:"']([\w:]+))?""", text):
            scripts[task or usual] = {"test": "minitest", "spec": "rspec"}.get(usual, usual)
    for task, body in re.findall(r"""^task[( ]+[:"']?(\w+)(?!:\w)(.*(?:\n[ \t].*)*)""", text, re.M):
        scripts.setdefault(task, "\n".join(re.findall(r"""\bsh[( ]+["'](.+?)["']""", body)) or "ruby")
    return scripts


def _programs(folder: Folder) -> Iterator[str]:
    for name in folder.find("script/*", "scripts/*"):
        is_shell = re.fullmatch(r"[\w/-]+(\.sh)?", name) and os.access(folder.file(name), os.X_OK)
        if is_shell and folder.text(name).startswith("#!"):
            yield name


def _scripts(folder: Folder, _: str) -> dict[str, str]:
    return {name.partition("/")[2].removesuffix(".sh"): f"./{name}" for name in _programs(folder)}


_READERS: dict[str, tuple[tuple[str, ...], Callable[[Folder, str], dict[str, str]]]] = {
    "make": (("GNUmakefile", "makefile", "Makefile"), _make),
    "just": (("[Jj]ustfile", ".justfile", "JUSTFILE"), _just),
    "task": (("[Tt]askfile.y*ml", "[Tt]askfile.dist.y*ml"), _listed("task", "tasks")),
    "mise": (("mise.toml", ".mise.toml"), _listed("mise", "tasks")),
    "pixi": (("pixi.toml",), _listed("pixi", "tasks")),
    "scripts": (("script", "scripts"), _scripts),
    "npm": (("package.json",), _npm),
    "deno": (("deno.json", "deno.jsonc"), _listed("deno", "tasks")),
    "composer": (("composer.json",), _composer),
    "rake": (("Rakefile", "rakefile", "Rakefile.rb"), _rake),
    "pdm": ((PYPROJECT,), _listed("pdm", "tool", "pdm", "scripts")),
    "poe": ((PYPROJECT,), _listed("poe", "tool", "poe", "tasks")),
    "hatch": (("hatch.toml", PYPROJECT), _hatch),
    "tox": (("tox.ini", "tox.toml", PYPROJECT, "setup.cfg"), _tox),
    "nox": (("noxfile.py",), _nox),
}
RUNNERS = tuple(_READERS)
