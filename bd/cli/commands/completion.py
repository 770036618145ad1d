from __future__ import annotations

from typing import TypedDict

from bd.cli.app import App
from bd.cli.declaring import argument, declare


class Completion(TypedDict):
    shell: str
    script: str


@declare(argument("shell", choices=["bash", "zsh", "fish"]))
def command(app: App, shell: str) -> Completion:
    """Print the script that completes commands, flags and bead ids.

    Put `eval "$(bd completion bash)"` in ~/.bashrc, likewise for zsh, or `bd completion fish | source` for fish.
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    from bd.cli.root import root

    completer = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    script = completer(root, {}, "bd", "_BD_COMPLETE").source()
    app.show(script)
    return {"shell": shell, "script": script}
