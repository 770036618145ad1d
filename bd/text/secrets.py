"""Recognises credentials in text, so that they are never stored or shared.

Every pattern starts at a literal and repeats only a bounded or final run, so the time is linear in the text. A pattern
is compiled only once one of its cue words appears.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

REDACTED = "[REDACTED]"

_START = r"(?<![A-Za-z0-9_-])"
_NAMES = (
    *("password", "passwd", "passphrase", "senha", "secret", "token", "api_key", "api-key", "apikey"),
    *("access_key", "secret_key", "private_key", "accountkey", "secret_key_base"),
)
_STAND_INS = (
    *("example", "sample", "dummy", "fake", "test", "changeme", "change_me", "change-me", "placeholder", "your"),
    *("redacted", "xxxx", "****", "...", "password", "passwd", "secret", "123456", "${", "{{", "$("),
)


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


def _is_real(value: str) -> bool:
    """Documentation and templates are full of values that only stand in for a secret."""
    lower = value.lower()
    return value[0] not in "$%<{[" and len(set(lower)) > 3 and not any(word in lower for word in _STAND_INS)


def _is_issued(value: str) -> bool:
    """A vendor's prefix is evidence enough, except on the samples in manuals."""
    lower = value.lower()
    return "example" not in lower and "xxxxxx" not in lower and len(set(lower)) > 4


def _is_random(value: str) -> bool:
    """Tell a key from the identifiers, paths, versions and words that code also assigns to `token`."""
    if not _is_real(value) or value[0] in "/~." or any(part in value for part in ("://", "Key", "Token")):
        return False
    if re.fullmatch(r"(?:[A-Za-z]++\d{0,3}+|\d++)(?:[_./:-]++(?:[A-Za-z]++\d{0,3}+|\d++))++", value):
        return False
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def _is_generated(value: str) -> bool:
    return _is_issued(value) and any(len(run) >= 16 and not run.isalpha() for run in re.split("[-_]", value))


class _Rule(NamedTuple):
    kind: str
    cues: tuple[str, ...]
    pattern: str  # the secret is the last group that matched, or else the whole match
    accepts: Callable[[str], bool] = _is_issued


_RULES = (
    _Rule(
        "private key",
        ("private key",),
        # The body may be cut off, indented, or inside a string with written-out line ends.
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
        r"(?:(?:\s|\\[rn]|[\"'])*+(?:[A-Za-z0-9+/=]{16,}+|(?:Proc-Type|DEK-Info|Version|Comment):[ \w,.-]{1,80}+))++"
        r"(?:[\sA-Za-z0-9+/=\\\"']{0,60}+-----END [A-Z ]{0,40}-----)?",
        bool,
    ),
    _Rule("AWS access key", ("akia", "asia"), _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    _Rule("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), _START + r"gh[pousr]_[A-Za-z0-9]{30,}"),
    _Rule("GitHub token", ("github_pat_",), _START + r"github_pat_\w{30,}"),
    _Rule("GitLab token", ("glpat-",), _START + r"glpat-[\w-]{20,}"),
    _Rule("Slack token", ("xox", "xapp-"), _START + r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}"),
    _Rule("Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/([A-Za-z0-9/]{24,})"),
    _Rule("Stripe key", ("k_live_", "whsec_"), _START + r"(?:[sr]k_live|whsec)_[A-Za-z0-9]{16,}"),
    _Rule("Google API key", ("aiza",), _START + r"AIza[\w-]{35,}"),
    _Rule("API key", ("sk-",), _START + r"sk-(?:[a-z0-9]{2,10}-){0,2}[\w-]{20,}", _is_generated),
    _Rule("package registry token", ("npm_", "pypi-"), _START + r"(?:npm_[A-Za-z0-9]{36,}|pypi-AgE[\w-]{40,})"),
    _Rule("Hugging Face token", ("hf_",), _START + r"hf_[A-Za-z0-9]{34,}"),
    _Rule("SendGrid key", ("sg.",), _START + r"SG\.[\w-]{22}\.[\w-]{43}"),
    _Rule("JSON web token", ("eyj",), _START + r"eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{10,}"),
    _Rule("password in a URL", ("://",), r"://[^\s/:@]{0,100}+:([^\s/@]{4,200}+)@", _is_real),
    _Rule("authorization header", ("bearer ",), r"(?i:\bbearer) ([\w.~+/-]{20,}+=*)", _is_random),
    _Rule("authorization header", ("authorization",), r"(?i:authorization\W{1,5}(?:basic|token)) ([\w+/]{12,}=*)"),
    _Rule(
        "password or key",
        _NAMES,
        rf"(?i:{'|'.join(_NAMES)})\\?[\"']?[ \t]{{0,20}}(?:=>|:=|: ?str ?=|[:=])[ \t]{{0,20}}"
        r"(?:\\?[\"']([^\s\"'\\]{8,500}+)\\?[\"']|([^\s\"'`,;&()\[\]{}<>=]{8,500}+={0,2})(?![(\[]))",
        _is_random,
    ),
)


# The others go by the words around a value, and not by its own shape.
_SURE_RULES = tuple(rule for rule in _RULES if rule.accepts is not _is_random)
SURE_CUES = tuple(cue for rule in _SURE_RULES for cue in rule.cues)


def _matches(text: str, only_sure: bool) -> Iterator[Secret]:
    lower = text.lower()
    for rule in _SURE_RULES if only_sure else _RULES:
        if any(cue in lower for cue in rule.cues):
            for match in re.finditer(rule.pattern, text, re.ASCII):
                group = match.lastindex or 0
                if rule.accepts(match[group]):
                    yield Secret(rule.kind, *match.span(group))


def locate_secrets(text: str, *, only_sure: bool = False) -> list[Secret]:
    """Each secret in order. Matches that overlap are one secret, named by the more specific rule."""
    found: list[Secret] = []
    for secret in sorted(_matches(text, only_sure), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, secret.end))
        else:
            found.append(secret)
    return found


def find_secrets(text: str) -> list[str]:
    """The kinds of secret in `text`, each once."""
    return list(dict.fromkeys(secret.kind for secret in locate_secrets(text)))


def redact(text: str) -> str:
    """`text` with each secret replaced by a marker."""
    pieces, position = [], 0
    for secret in locate_secrets(text):
        pieces += [text[position : secret.start], REDACTED]
        position = secret.end
    return "".join(pieces) + text[position:]
