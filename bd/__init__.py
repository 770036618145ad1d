"""A git-native tracker and workflow tool for coding agents."""

from typing import TYPE_CHECKING

from bd.errors import AlreadyClaimed, BdError, InvalidInput, NotFound, Refused, SyncFailed
from bd.version import __version__ as __version__

if TYPE_CHECKING:
    from bd.api.tracker import Tracker
    from bd.model.bead import Bead

__all__ = ["AlreadyClaimed", "BdError", "Bead", "InvalidInput", "NotFound", "Refused", "SyncFailed", "Tracker"]

_MODULES = {"Tracker": "bd.api.tracker", "Bead": "bd.model.bead"}


def __getattr__(name: str) -> object:
    """Load the API on first use, since every command imports this package."""
    from importlib import import_module

    if name not in _MODULES:
        raise AttributeError(f"module 'bd' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
