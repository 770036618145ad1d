"""Who a commit of ours is by, and whether it is signed: as for the user's own, since hosts have rules on both."""

from __future__ import annotations

import re
from typing import NamedTuple

from bd.errors import InvalidInput
from bd.git.run import Git

# Left to itself git would make an address up from the machine's name, and publish that.
_NOBODY = "bd <bd@localhost>"


class Authorship(NamedTuple):
    """Each person is `Name <address>`."""

    author: str = _NOBODY
    committer: str = _NOBODY
    signed: bool = False

    def variables(self, seconds: int) -> dict[str, str]:
        found: dict[str, str] = {}
        for role, person in (("AUTHOR", self.author), ("COMMITTER", self.committer)):
            name, _, address = person.removesuffix(">").partition("<")
            found |= {f"GIT_{role}_NAME": name, f"GIT_{role}_EMAIL": address, f"GIT_{role}_DATE": f"@{seconds} +0000"}
        return found


def read_authorship(git: Git, *, author: str = "", may_sign: bool = True) -> Authorship:
    """`author` replaces git's own."""
    if author and not re.fullmatch(r"[^<>\n]+ <[^<>\n]+>", author):
        raise InvalidInput(f"git.author is {author!r}", hint="Write it as `Name <address>`.")
    rows = (row.partition("=") for row in git.attempt("var", "-l").stdout.decode(errors="replace").splitlines())
    known = {name: value if equals else "true" for name, equals, value in rows}

    def person(role: str) -> str:
        has_address = known.keys() & {"user.email", f"{role.lower()}.email"} or git.env.keys() & {
            "EMAIL",
            f"GIT_{role}_EMAIL",
        }
        identity = known.get(f"GIT_{role}_IDENT", "").rsplit(" ", 2)[0]
        return identity if has_address and not identity.lstrip().startswith("<") and identity else _NOBODY

    signed = may_sign and known.get("commit.gpgsign", "").lower() in ("true", "yes", "on", "1")
    return Authorship(author or person("AUTHOR"), person("COMMITTER"), signed)
