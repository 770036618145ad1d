"""A gate, as the config declares it."""

from collections.abc import Sequence
from typing import NamedTuple

GATE_TIMEOUT = 600


class Gate(NamedTuple):
    """`run` is None for a gate that is declared not to apply. `modes` owe it, besides those whose files name it."""

    run: str | None
    timeout: float = GATE_TIMEOUT
    modes: Sequence[str] = ()
