"""A gate, as the config declares it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

GATE_TIMEOUT = 600
MOST_RETRIES = 3


class Gate(NamedTuple):
    """`run` is None for a gate that is declared not to apply. `modes` owe it, besides those whose files name it.

    `dir` and `paths` start from the project's folder, and `junit` from `dir`.
    """

    run: str | None
    timeout: float = GATE_TIMEOUT
    modes: Sequence[str] = ()
    paths: Sequence[str] = ()
    dir: str = ""
    retries: int = 0
    junit: str = ""
    no_new_failures: bool = False

    def covers(self, changed: Iterable[str]) -> bool:
        """Whether a change to these paths calls for the gate. One without `paths` is always called for."""
        return not self.paths or any(_matches(path, pattern) for path in changed for pattern in self.paths)


def _matches(path: str, pattern: str) -> bool:
    """As in a git pathspec, `*` also matches `/`, and a folder stands for all that is in it."""
    from fnmatch import fnmatchcase

    spellings = {pattern, pattern.replace("**/", "")}  # `**/` may stand for no folder at all
    return pattern == "." or any(fnmatchcase(path, form) or fnmatchcase(path, f"{form}/*") for form in spellings)
