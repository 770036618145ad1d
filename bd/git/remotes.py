"""A git remote, as its configuration or a bare address describes it."""

from __future__ import annotations

import os

from bd.git.complaints import without_passwords
from bd.git.run import Git
from bd.ledger.events import digest

_ALIAS = "bd-remote"
_NOT_FOR_ALIAS = ("url", "pushurl", "fetch", "push", "mirror", "promisor", "partialclonefilter")


class Remote:
    """`name` is git's name for it. One that is only an address has none, and `key` then stands for it in our refs."""

    def __init__(self, name: str, settings: list[tuple[str, str]], rewrites: list[str], root: str) -> None:
        self.name = name
        self._settings = settings
        self.url = next(value for key, value in settings if key == "url")
        self.place = _place(self.url, root)
        # One only: a mirror that accepted a push which lost its race would hold a false confirmation.
        others = [value for key, value in settings if key == "pushurl"]
        self.push_url = min(others, key=lambda url: _place(url, root) != self.place, default=None)
        self.is_partial = any(key == "promisor" for key, _ in settings)
        self.may_push_elsewhere = bool(rewrites) or self.push_url not in (None, self.url)
        # Digests, because an address may hold a password.
        self.address = digest(os.fsencode(self.place))[:16]
        self.route = digest(repr((self.url, self.push_url, rewrites)).encode())
        self.key = name or f"address-{self.address}"
        self.shown = name or without_passwords(self.url)

    def for_fetching(self) -> tuple[list[str], str]:
        """Options for git, and what it then calls the remote. A partial clone's filter goes by the name."""
        return ([], self.name) if self.name else self.for_pushing()

    def for_pushing(self) -> tuple[list[str], str]:
        """Options that define this remote again without tracking refs, and the name that it then has.

        A push moves a remote's tracking ref, and a `git pull` that is under way then fails to lock that ref.
        """
        settings = [(key, value) for key, value in self._settings if key not in _NOT_FOR_ALIAS]
        settings.append(("url", self.url))
        if self.push_url:
            settings.append(("pushurl", self.push_url))
        return [word for key, value in settings for word in ("-c", f"remote.{_ALIAS}.{key}={value}")], _ALIAS

    def refs_of_others(self) -> list[str]:
        """Patterns for the tracking refs that are no branches of this remote, such as fetched pull requests."""
        specs = (value.lstrip("+").partition(":") for key, value in self._settings if key == "fetch")
        mapped = [target for source, _, target in specs if target and not source.startswith("refs/heads/")]
        # One that was fetched by hand leaves no trace in the config, so only its name tells.
        return mapped + [f"refs/remotes/{self.name}/{word}/[0-9]*" for word in ("pr", "pull", "mr", "merge-requests")]


def is_address(text: str) -> bool:
    return ":" in text or text.startswith(("/", ".", "~", "\\"))


def _place(url: str, root: str) -> str:
    """Host and path, which the ssh and https addresses of one repository share; or a folder's real path."""
    if url.startswith("file://") or ":" not in url.partition("/")[0] or os.path.isabs(url):
        folder = os.path.realpath(os.path.join(root, os.path.expanduser(url.removeprefix("file://"))))
        return folder.removesuffix(os.sep + ".git")
    return url.rpartition("://")[2].rpartition("@")[2].replace(":", "/").rstrip("/").removesuffix(".git").lower()


class Remotes:
    """All that git's configuration says about remotes. `followed` has the remote of each local branch."""

    def __init__(self, git: Git) -> None:
        self._root = git.directory
        self._rewrites: list[str] = []
        self.followed: dict[str, str] = {}
        self.first_branch = ""
        wanted = r"^remote\..+\.|^url\..+\.pushinsteadof$|^branch\..+\.remote$|^init\.defaultbranch$"
        settings: dict[str, list[tuple[str, str]]] = {}
        for row in map(
            os.fsdecode, filter(None, git.attempt("config", "-z", "--get-regexp", wanted).stdout.split(b"\0"))
        ):
            path, has_value, value = row.partition("\n")
            section, _, rest = path.partition(".")
            name, _, key = rest.rpartition(".")
            if section == "url":
                self._rewrites.append(row)
            elif section == "branch":
                self.followed[name] = value
            elif section == "init":
                self.first_branch = value
            else:
                settings.setdefault(name, []).append((key, value if has_value else "true"))
        self.named = {
            name: Remote(name, rows, self._rewrites, self._root)
            for name, rows in sorted(settings.items())
            if "url" in dict(rows)
        }

    def at(self, address: str) -> Remote:
        """The remote that has this address, or else a nameless one. Upstream puts `git+` before a git address."""
        url = os.path.expanduser(address.removeprefix("git+"))
        nameless = Remote("", [("url", url)], self._rewrites, self._root)
        return next((remote for remote in self.named.values() if remote.place == nameless.place), nameless)
