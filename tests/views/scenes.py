"""Trackers for the views to show, and a stand-in for the terminal."""

import contextlib
import io
import json
import os
import re
from unittest import mock

from bd.cli.main import main
from bd.text.times import MINUTE
from tests.support import changing
from tests.tracker.helpers import Clock

MARKUP = '</script><script>alert(1)</script> [red]x[/red] [/] <img src=x onerror="alert(2)"> :smile: &amp; $data'
ESCAPES = "\x1b]0;owned\x07 \x1b[2J \x9b5m \u202e"
ESCAPES_SPELT = r"\x1b]0;owned\x07 \x1b[2J \x9b5m \u202e"
CJK = "修复结账页面在移动设备上的布局问题并更新相关的测试用例和文档" * 2 + "終"


def record(bead_id, title=None, needs=(), **fields):
    """A line of upstream's file. Each of `needs` is an id, or an id with the edge's type."""
    pairs = [(need, "blocks") if isinstance(need, str) else need for need in needs]
    return {
        "id": bead_id,
        "title": title or f"title of {bead_id}",
        "status": "open",
        "priority": 2,
        "issue_type": "task",
        "created_at": "2024-01-01T00:00:00Z",
        "updated_at": "2024-01-02T00:00:00Z",
        "dependencies": [{"issue_id": bead_id, "depends_on_id": target, "type": kind} for target, kind in pairs],
        **fields,
    }


def adopt(repo, records):
    """The quickest way to many beads, and the only way to some, such as those in a cycle."""
    repo.write(".beads/issues.jsonl", "".join(json.dumps(one) + "\n" for one in records))


def checkout(repo):
    """An epic whose longest unfinished chain is api, hooks, receipt."""
    child = ("t-epic", "parent-child")
    adopt(
        repo,
        [
            record("t-epic", issue_type="epic"),
            record("t-schema", needs=[child], status="closed", closed_at="2024-01-02T00:00:00Z"),
            record("t-api", needs=[child, "t-schema"]),
            record("t-form", needs=[child, "t-api"]),
            record("t-hooks", needs=[child, "t-api"]),
            record("t-receipt", needs=["t-hooks", "t-tax"]),
            record("t-tax", priority=0, issue_type="bug"),
            record("t-docs", needs=[("t-api", "related")]),
            record("t-alone"),
        ],
    )


def two_epics(repo, link="related"):
    """A chain of two in one and of four in the other, with an edge from the larger's end to the smaller's start."""
    small, large = ("t-small", "parent-child"), ("t-large", "parent-child")
    adopt(
        repo,
        [
            record("t-small", issue_type="epic", priority=1),
            record("t-s1", needs=[small]),
            record("t-s2", needs=[small, "t-s1"]),
            record("t-large", issue_type="epic"),
            record("t-l1", needs=[large]),
            record("t-l2", needs=[large, "t-l1"]),
            record("t-l3", needs=[large, "t-l2"]),
            record("t-l4", needs=[large, "t-l3", ("t-s1", link)]),
        ],
    )


def claimed_long_ago(folder, actor=None):
    """Twenty minutes ago. It must come before any other event, since time does not run back."""
    tracker = folder.tracker(actor, clock=Clock(-20 * MINUTE))
    return tracker.claim(tracker.create("Abandoned").id).id


def awkward(repo, text):
    """`text` in every place where a view shows what someone wrote. `t-a` is held, and blocks `t-b`."""
    fields = {"description": text, "labels": [text], "external_ref": text, "created_by": text}
    comment = {"id": 1, "author": text, "text": text, "created_at": "2024-01-02T00:00:00Z"}
    adopt(
        repo,
        [
            record("t-a", text, **fields, comments=[comment]),
            record("t-b", text, ["t-a", ("t-c", text[:40])], assignee=text, issue_type=text),
            record("t-c", text, status="closed", close_reason=text, closed_at="2024-01-02T00:00:00Z"),
            record("t-d", text),
            record("t-e", text, status=text),
        ],
    )
    tracker = repo.tracker(text)
    tracker.claim("t-a")
    with changing(tracker) as change:
        change.note("t-a", text)
        change.fact("t-a", "handoff", learned=text, to=text)
        change.fact("t-a", "gate", gate=text, command=text, status="fail", seconds=1, tail=text)


class _Terminal(io.StringIO):
    def isatty(self):
        return True


def on_terminal(repo, *args, columns=80, code=0, **env):
    """All that bd writes when stdout and stderr are one terminal."""
    screen = _Terminal()
    variables = {"TERM": "xterm-256color", "COLUMNS": str(columns), "LINES": "24", **env}
    with (
        mock.patch.dict(os.environ, variables),
        contextlib.chdir(repo.path),
        contextlib.redirect_stdout(screen),
        contextlib.redirect_stderr(screen),
    ):
        assert main([*map(str, args)], os.environ) == code, screen.getvalue()
    return screen.getvalue()


def uncoloured(written):
    return "\n".join(line.rstrip() for line in re.sub(r"\x1b\[[0-9;]*m", "", written).splitlines())
