"""How a command from the config is started: in which shell, and with which variables."""

import os
import re
import sys
from collections.abc import Mapping

from bd.git.process import run_bounded

# With these, a test that makes a tracker or a repository of its own would write to the real one.
_OUR_PREFIXES = ("BEADS_", "BD_")
_GIT_VARIABLES = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_AUTHOR_DATE",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REFLOG_ACTION",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
# `-e` overlooks a failure left of `&&` and one made by `!`. It does not overlook a subshell that repeats the status.
_OVERLOOKED = re.compile(r"&&|!\s")
_REPEAT_STATUS = "(exit $?)"
_SEPARATOR = re.compile(r"(?<!\\)[;\n]")
_PARSE_TIMEOUT = 60


def command_env(env: Mapping[str, str], directory: str) -> dict[str, str]:
    """`CI` tells a test runner not to watch files, ask questions or rewrite snapshots."""
    kept = {
        name: value for name, value in env.items() if not name.startswith(_OUR_PREFIXES) and name not in _GIT_VARIABLES
    }
    return kept | {"CI": "true", "PWD": directory}


def shell_command(command: str) -> str | list[str]:
    """Make every step count: a shell's own verdict on a script or a pipeline is that of its last command."""
    if sys.platform == "win32":
        return " && ".join(line for line in command.splitlines() if line.strip())
    # `pytest | tee log` must fail when pytest does. Not every sh has pipefail, so bash is used where there is one.
    shell = ["/bin/bash", "-eo", "pipefail"] if os.path.exists("/bin/bash") else ["/bin/sh", "-e"]
    return [*shell, "-c", _with_each_step_checked(shell, command)]


def _with_each_step_checked(shell: list[str], script: str) -> str:
    checked, copied, unchecked = "", 0, 0
    for separator in _SEPARATOR.finditer(script):
        if _OVERLOOKED.search(script, unchecked, separator.start()) and _is_whole(shell, script[: separator.start()]):
            checked += f"{script[copied : separator.end()]} {_REPEAT_STATUS}{separator[0]}"
            copied = separator.end()
            if separator[0] == "\n":  # a `;` may be part of a comment, and then so is the check after it
                unchecked = copied
    return checked + script[copied:]


def _is_whole(shell: list[str], script: str) -> bool:
    """Whether a command ends here, by the shell's own reading. An open here-document would swallow the bracket."""

    def parses(text: str) -> bool:
        return not run_bounded([*shell, "-n", "-c", text], cwd=os.sep, env={}, timeout=_PARSE_TIMEOUT).code

    return parses(script) and not parses(f"{script}\n)")
