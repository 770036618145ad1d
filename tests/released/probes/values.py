"""Describes real values by the way to reach them, so that the names of their classes do not matter."""

import inspect
from collections.abc import Mapping

import bd
from tests.released.record import NEEDED

_PLAIN = (bool, int, float, str, list, tuple, dict)
_EXPORTED = ("Bead", "Tracker", "BdError", "AlreadyClaimed", "InvalidInput", "NotFound", "Refused", "SyncFailed")
_SPECIAL_METHODS = ("__str__", "__eq__", "__hash__")


class Observations:
    """A name's traits are the types that it was seen to have, and its place in a tuple.

    `only` gives, for a path, the attributes that are public. Nothing below a path in `opaque` is looked at.
    """

    def __init__(self, only=None, opaque=()):
        self.surface = {}
        self._only = only or {}
        self._opaque = opaque

    def note(self, subject, name, traits):
        self.surface.setdefault(subject, [{}])[0].setdefault(name, set()).update(traits)

    def see(self, subject, name, value):
        """Take in `value`, which `subject` has under `name`."""
        self.note(subject, name, _kinds(value))
        path = "Bead" if isinstance(value, bd.Bead) else f"{subject}.{name}"
        if path in self._opaque:
            return
        if isinstance(value, Mapping):
            for key, item in value.items():
                self.see(path, key, item)
        elif type(value) is tuple and len({type(item) for item in value}) > 1:
            for place, item in enumerate(value):
                self.see(subject, f"{name}[{place}]", item)
        elif isinstance(value, list) or type(value) is tuple:
            for item in value:
                self.see(subject, f"{name}[]", item)
        if value is not None and type(value) not in _PLAIN:
            self.see_attributes(path, value)

    def see_attributes(self, path, value):
        builtin = next(base for base in type(value).__mro__ if base.__module__ == "builtins")
        public = [name for name in dir(value) if not name.startswith("_") and not hasattr(builtin, name)]
        for name in self._only.get(path, public):
            if not hasattr(value, name):
                continue
            if inspect.isroutine(attribute := getattr(value, name)):
                self.see_signature(path, name, attribute)
                if name == "to_json":
                    self.see(path, "to_json()", attribute())
            else:
                self.see(path, name, attribute)
        for place, name in enumerate(getattr(value, "_fields", ())):
            self.note(path, name, {f"at {place}"})
        for name in _SPECIAL_METHODS:
            if getattr(type(value), name) not in (None, getattr(builtin, name)):
                self.note(path, name, {"callable"})

    def see_signature(self, subject, name, function):
        self.note(subject, name, {"callable"})
        parameters = inspect.signature(function).parameters.values()
        shape = dict(_parameter(place, parameter) for place, parameter in enumerate(parameters))
        self.surface[f"{subject}.{name}(...)"] = [shape]


def _kinds(value):
    kinds = {kind.__name__ for kind in _PLAIN if isinstance(value, kind)}
    if isinstance(value, bool):
        kinds.remove("int")
    if type(value) is tuple and len(value) > 1:  # it is unpacked, so even a longer one would break its callers
        kinds.add(f"length {len(value)}")
    return kinds | {name for name in _EXPORTED if isinstance(value, getattr(bd, name))}


def _parameter(place, parameter):
    if parameter.kind is parameter.VAR_KEYWORD:
        return "**", set()
    if parameter.kind is parameter.VAR_POSITIONAL:
        return "*", set()
    traits = set()
    if parameter.kind is not parameter.KEYWORD_ONLY:
        traits.add(f"at {place}")
    if parameter.kind is not parameter.POSITIONAL_ONLY:
        traits.add("by name")
    if parameter.default is parameter.empty:
        traits.add(NEEDED)
    elif not callable(parameter.default):
        traits.add(f"default {parameter.default!r}")
    return parameter.name, traits
