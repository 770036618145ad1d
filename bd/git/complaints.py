"""Picks out of git's output what went wrong."""

from __future__ import annotations

import re

_MOST_LINES = 24
_LINE_CHARACTERS = 2000
_ASIDES = ("hint:", "warning:", "Warning:", "** ")
_VERDICTS = ("remote:", "fatal:", "error:", "ERROR:", "ssh:", "! ")
_COLOUR = r"\x1b\[[0-9;]*[A-Za-z]"
_LOGIN = r"(?i)(?:(?<=https://)|(?<=http://))[^/\s]+@|(?<=://)[^/\s:]*:[^/\s]*@"  # over HTTP a token can be the name


def without_passwords(text: str) -> str:
    return re.sub(_LOGIN, "***@", text)


def gist(output: bytes) -> str:
    """One line that keeps the verdicts of git and the host, and their links, whatever ssh printed first."""
    text = re.sub(_COLOUR, "", output.decode(errors="replace"))
    lines = [" ".join(line.split()) for line in text.splitlines()]
    lines = [line for line in dict.fromkeys(lines) if any(map(str.isalnum, line.removeprefix("remote:")))]
    lines = [line for line in lines if "://" in line or not line.startswith(_ASIDES)] or lines
    if len(lines) > _MOST_LINES:
        # A host gives its reason first and git gives its own last. A banner comes before both.
        verdicts = [line for line in lines if line.startswith(_VERDICTS)]
        errors = [line for line in verdicts if re.search(r"(?i)\b(error|fatal)\b", line)]
        links = [line for line in lines if "://" in line]
        half = _MOST_LINES // 2
        kept = {*verdicts[:half], *errors[:half], *links[-_MOST_LINES:], *lines[-half:]}
        lines = [line for line in lines if line in kept]
    return "; ".join(without_passwords(line)[:_LINE_CHARACTERS] for line in lines)
