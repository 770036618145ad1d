"""What Codex lets its agent's commands do. A hook runs outside the sandbox, so it cannot just try."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Mapping

from bd.git.layout import children
from bd.hosts.hooks.protocol import Call
from bd.hosts.hooks.transcript import tail

_POLICY = b'"sandbox_policy":{"type":"'
_RULE = re.compile(r'^prefix_rule\(\s*pattern\s*=\s*\[\s*"bd"\s*(?:,\s*"sync"\s*)?,?\s*\]([^)]*)\)', re.MULTILINE)


def is_on(call: Call) -> bool:
    """It is by default. It shuts the network, and allows writes only below where Codex was started."""
    _, found, policy = tail(call.text("transcript_path"))[1].rpartition(_POLICY)
    return not (found and policy.startswith((b"danger-full-access", b"external-sandbox")))


def can_sync(call: Call, root: str, env: Mapping[str, str]) -> bool:
    if not is_on(call):
        return True
    folders = (os.path.join(root, call.support.folder), call.support.home_folder(env))
    rules = [os.path.join(folder, "rules") for folder in folders]
    return any(_lets_out(os.path.join(top, name)) for top in rules for name in children(top) if name.endswith(".rules"))


def _lets_out(path: str) -> bool:
    with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        return any('"prompt"' not in rest and '"forbidden"' not in rest for rest in _RULE.findall(file.read()))
    return False
