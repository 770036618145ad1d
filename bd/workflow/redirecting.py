"""Points a gate in a scratch copy at that copy, wherever it would have reached into the bead's own checkout.

An editable install of that checkout is honest there, yet would make the gate look blind in the copy. A path into any
other checkout is left alone, since that is the very blindness to be found.
"""

import contextlib
import glob
import os
import re
from collections.abc import Iterator, Mapping

from bd.workflow.checkout import WorkingCopy

_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "CLASSPATH")
_SITE_FOLDERS = ("lib/python*/site-packages", "Lib/site-packages")
# setuptools maps each package of a flat project to its folder, in a module that a .pth file imports.
_MAPPED_PACKAGE = re.compile(r"'\w+': '([^']+)'")


def redirected(command: str, env: Mapping[str, str], copy: WorkingCopy, scratch: str) -> tuple[str, dict[str, str]]:
    """The command and the variables to run with in the copy whose top is `scratch`."""
    own = re.compile(rf"(?<![\w./-]){re.escape(copy.git.directory)}((?:[/\\][^\s'\":;&|)]*)?)(?![\w.-])")

    def move(text: str) -> str:
        return own.sub(lambda found: scratch + found[1] if os.path.exists(scratch + found[1]) else found[0], text)

    moved = dict(env) | {name: move(env[name]) for name in _SEARCH_PATHS if name in env}
    installed = [move(path) for path in _editable_folders(command, env, copy) if move(path) != path]
    if installed:
        moved["PYTHONPATH"] = os.pathsep.join(filter(None, [moved.get("PYTHONPATH"), *dict.fromkeys(installed)]))
    return move(command), moved


def _editable_folders(command: str, env: Mapping[str, str], copy: WorkingCopy) -> Iterator[str]:
    """The folders that editable installs add to Python's path, in the environments that the command may use."""
    named = [os.path.dirname(word) for word in re.findall(r"[^\s'\";&|=]+", command) if os.path.dirname(word)]
    programs = [os.path.join(copy.directory, folder) for folder in named] + env.get("PATH", "").split(os.pathsep)
    for prefix in dict.fromkeys(os.path.dirname(folder.rstrip("/")) for folder in programs if folder):
        for site in _SITE_FOLDERS:
            folder = os.path.join(glob.escape(prefix), site)
            for path in glob.glob(os.path.join(folder, "*.pth")):
                yield from (os.path.realpath(line) for line in _text(path).splitlines() if os.path.isabs(line))
            for path in glob.glob(os.path.join(folder, "__editable___*_finder.py")):
                yield from map(os.path.dirname, filter(os.path.isabs, _MAPPED_PACKAGE.findall(_text(path))))


def _text(path: str) -> str:
    with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        return file.read()
    return ""
