"""Reads the issues that `gh issue list --json` prints, as upstream records."""

from __future__ import annotations

import re
from typing import Any

from bd.ledger.events import digest
from bd.model.upstream import normalise
from bd.text.jsonl import Json
from bd.text.times import format_time, parse_time

_TYPES = {"bug": "bug", "enhancement": "feature", "feature": "feature", "epic": "epic", "chore": "chore"}
_RENAMED = {
    "title": "title",
    "body": "description",
    "createdat": "created_at",
    "closedat": "closed_at",
}


def is_github_issue(raw: Json) -> bool:
    keys = _folded(raw).keys()
    return "status" not in keys and (
        "number" in keys or ("id" not in keys and bool(keys & {"state", "body", "url", "createdat"}))
    )


def _folded(value: object) -> Json:
    """One spelling for gh's `createdAt` and the REST API's `created_at`."""
    return {key.lower().replace("_", ""): item for key, item in value.items()} if isinstance(value, dict) else {}


def _name(value: object, key: str) -> str:
    return value if isinstance(value, str) else str(_folded(value).get(key) or "")


def _names(issue: Json, field: str, key: str) -> list[str]:
    entries = issue[field] or []
    if not isinstance(entries, list):
        raise ValueError(f"{field} is not a list")
    return [name for entry in entries if (name := _name(entry, key))]


def remembered(record: Json, key: str) -> str:
    """What an earlier import left in the bead's metadata."""
    metadata = record.get("metadata")
    return str(metadata.get(key) or "") if isinstance(metadata, dict) else ""


class GithubIssue:
    """Raises ValueError for what is not one."""

    def __init__(self, raw: Json) -> None:
        self._issue = _folded(raw)
        self.number = str(self._issue.get("number")).removesuffix(".0")
        if not (self.number.isascii() and self.number.isdecimal()):
            raise ValueError("has no issue number; add `number` to the fields of `gh issue list --json`")
        self.url = str(self._issue.get("htmlurl") or self._issue.get("url") or "")
        self.repository = "/".join(self.url.split("/")[-4:-2])

    def record(self, bead_id: str, earlier: Json, now: int) -> Json:
        """The version that follows the `earlier` import, or that same one if the issue has nothing newer to say."""
        record = self._fields(bead_id, earlier)
        dated = self._issue.get("updatedat")
        stamp = parse_time(str(dated)) if dated else now
        record["updated_at"] = dated or format_time(now)
        record.setdefault("created_at", record["updated_at"])
        record = normalise(record)
        if not earlier:
            return record
        last_dated = remembered(earlier, "github_updated_at")
        if (dated and last_dated and stamp < parse_time(last_dated)) or record | {"updated_at": ""} == earlier | {
            "updated_at": ""
        }:
            return earlier
        last = parse_time(earlier["updated_at"])  # it may be no older, as when other fields were asked for
        return record if stamp > last else record | {"updated_at": format_time(last + 1)}

    def _fields(self, bead_id: str, earlier: Json) -> Json:
        """Those that gh was not asked for keep their earlier values."""
        issue = self._issue
        record: Json = {"status": "open", "priority": 2, "issue_type": "task"} | earlier
        record |= {"id": bead_id, "external_ref": f"gh-{self.number}", "source_system": "github"}
        record |= {name: issue[key] for key, name in _RENAMED.items() if key in issue}
        if not record.get("title"):
            raise ValueError("has no title; add `title` to the fields of `gh issue list --json`")
        if "state" in issue or "closed" in issue:
            is_open = str(issue["state"]).lower() == "open" if "state" in issue else not issue["closed"]
            record["status"] = "open" if is_open else "closed"
        if reason := issue.get("statereason"):
            record["close_reason"] = str(reason).replace("_", " ").capitalize()
        if record["status"] != "closed" or str(record.get("closed_at")).startswith("0001-"):
            record["closed_at"] = None
        if record["status"] != "closed":
            record["close_reason"] = None
        if author := _name(issue.get("author") or issue.get("user"), "login"):
            record["created_by"] = author
        if "labels" in issue:
            record |= _from_labels(_names(issue, "labels", "name"))
        if isinstance(issue.get("comments"), list):
            record["comments"] = [_comment(_folded(entry)) for entry in issue["comments"]]
        metadata = (kept if isinstance(kept := record.get("metadata"), dict) else {}) | (
            {"github_url": self.url} if self.url else {}
        )
        if issue.get("updatedat"):
            metadata["github_updated_at"] = issue["updatedat"]
        if "assignees" in issue:
            assignees = _names(issue, "assignees", "login")
            record["assignee"] = assignees[0] if assignees else None
            metadata["github_assignees"] = assignees if len(assignees) > 1 else None
        if "milestone" in issue:
            metadata["github_milestone"] = _name(issue["milestone"], "title")
        record["metadata"] = {key: value for key, value in metadata.items() if value}
        return {name: value for name, value in record.items() if value not in (None, "", [], {})}


def _from_labels(labels: list[str]) -> Json:
    words = [re.split(r"[:/]", label.lower())[-1].strip() for label in labels]  # `type: bug`, `priority/P1`
    return {
        "labels": sorted(labels),
        "issue_type": next((_TYPES[word] for word in words if word in _TYPES), "task"),
        "priority": min((int(word[1]) for word in words if re.fullmatch("p[0-4]", word)), default=2),
    }


def _comment(comment: Json) -> dict[str, Any]:
    fields = {
        "author": _name(comment.get("author"), "login"),
        "text": comment.get("body"),
        "created_at": comment.get("createdat"),
    }
    # Other beads tools need an integer, and gh's ids are text.
    return {"id": int(digest(repr((comment.get("id"), fields["created_at"])).encode())[:12], 16) + 1} | fields
