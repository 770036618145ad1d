"""A git remote, as its configuration describes it."""

from __future__ import annotations

import os

from bd.git.run import Git
from bd.ledger.events import digest

_ALIAS = "bd-push"
_NOT_FOR_PUSHING = ("url", "pushurl", "fetch", "push", "mirror", "promisor", "partialclonefilter")


class Remote:
    def __init__(self, name: str, settings: list[tuple[str, str]], rewrites: list[str]) -> None:
        self.name = name
        self._settings = settings
        self._url = next((value for key, value in settings if key == "url"), name)
        # One only: a mirror that accepted a push which lost its race would hold a false confirmation.
        others = [value for key, value in settings if key == "pushurl"]
        self._push_url = min(others, key=lambda url: _place(url) != _place(self._url), default=None)
        self.is_partial = any(key == "promisor" for key, _ in settings)
        self.may_push_elsewhere = bool(rewrites) or self._push_url not in (None, self._url)
        # Digests, because an address may hold a password.
        self.address = digest(os.fsencode(self._url))
        self.route = digest(repr((self._url, self._push_url, rewrites)).encode())

    def for_pushing(self) -> tuple[list[str], str]:
        """Options that define this remote again without tracking refs, and the name that it then has.

        A push moves a remote's tracking ref, and a `git pull` that is under way then fails to lock that ref.
        """
        settings = [(key, value) for key, value in self._settings if key not in _NOT_FOR_PUSHING]
        settings.append(("url", self._url))
        if self._push_url:
            settings.append(("pushurl", self._push_url))
        return [word for key, value in settings for word in ("-c", f"remote.{_ALIAS}.{key}={value}")], _ALIAS


def _place(url: str) -> str:
    """Host and path, which the ssh and https addresses of one repository share."""
    return url.rpartition("://")[2].rpartition("@")[2].replace(":", "/").rstrip("/").removesuffix(".git")


def read_remotes(git: Git) -> dict[str, Remote]:
    listing = git.attempt("config", "-z", "--get-regexp", r"^remote\..+\.|^url\..+\.pushinsteadof$").stdout
    settings: dict[str, list[tuple[str, str]]] = {}
    rewrites = []
    for row in map(os.fsdecode, filter(None, listing.split(b"\0"))):
        path, has_value, value = row.partition("\n")
        if path.startswith("url."):
            rewrites.append(row)
        else:
            name, _, key = path.removeprefix("remote.").rpartition(".")
            settings.setdefault(name, []).append((key, value if has_value else "true"))
    return {name: Remote(name, rows, rewrites) for name, rows in sorted(settings.items()) if "url" in dict(rows)}
