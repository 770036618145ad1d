"""Options that several commands share. Their keywords are those of the use cases."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bd.cli.declaring import Parameter, commas, option, switch
from bd.errors import InvalidInput

LIST_LIMIT = 50


def pairs(entries: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for entry in entries:
        key, equals, value = entry.partition("=")
        if not equals or not key:
            raise InvalidInput(f"{entry!r} is not KEY=VALUE", hint="For example: team=api.")
        if found.setdefault(key, value) != value:
            raise InvalidInput(f"the key {key!r} is given twice", code="usage", hint="Give each key one value.")
    return found


def read_filters(given: dict[str, Any]) -> dict[str, Any]:
    return given | {"metadata": pairs(given["metadata"])} if given.get("metadata") else given


def text_options() -> list[Parameter]:
    return [
        option("--file", metavar="PATH", repeat="refuse", help="Read the text from a file."),
        switch("--stdin", help="Read the text from standard input."),
    ]


def single(*words: str, **settings: Any) -> Parameter:
    """An option that has room for one value."""
    return option(*words, repeat="refuse", **settings)


def any_of(*words: str, **settings: Any) -> Parameter:
    """A filter that may be repeated, to match any of its values."""
    return option(*words, repeat="list", **settings)


def basic_filters() -> list[Parameter]:
    return [
        any_of("-t", "--type", "issue_type", metavar="A,B", help="Only these types."),
        any_of("-p", "--priority", metavar="0-4", help="Only these priorities."),
        any_of("-a", "--assignee", help="Only this assignee; repeatable."),
        commas("-l", "--label", "labels", help="Has all of these labels."),
        commas("--label-any", "labels_any", help="Has any of these labels."),
        commas("--exclude-label", "exclude_labels", help="Has none of these labels."),
        commas("--exclude-type", "exclude_types", help="Is of none of these types."),
        option("--metadata-field", "metadata", repeat="list", metavar="KEY=VALUE", help="Has this metadata."),
        single("--has-metadata-key", metavar="KEY", help="Has this metadata key."),
    ]


def time_filters(*fields: str) -> list[Parameter]:
    return [
        single(f"--{name}-{side}", metavar="TIME", help=f"Its {name} time is {word}.")
        for name in fields
        for side, word in (("after", "later"), ("before", "earlier"))
    ]


def filters() -> list[Parameter]:
    return [
        any_of("-s", "--status", "--state", metavar="A,B", help="Only these statuses, or `all`."),
        commas("--exclude-status", help="Is in none of these statuses."),
        *basic_filters(),
        switch("--no-assignee", "unassigned", help="Only unassigned beads."),
        switch("--no-labels", help="Only beads without labels."),
        single("--priority-min", metavar="0-4", help="This priority number or above."),
        single("--priority-max", metavar="0-4", help="This priority number or below."),
        commas("--id", "ids", help="Only these ids."),
        single("--title", "--title-contains", "title_contains", help="The title has this text."),
        single("--desc-contains", "description_contains", help="The description has this text."),
        single("--notes-contains", help="The notes have this text."),
        switch("--empty-description", help="Only beads without a description."),
        *time_filters("created", "updated", "closed"),
    ]


def limit_option(default: int | None = None) -> Parameter:
    return option("-n", "--limit", type=int, metavar="N", default=default, help="Show at most N; 0 shows all.")


def order_options(limit: int | None = LIST_LIMIT) -> list[Parameter]:
    orders = "priority, created, updated, closed, status, id, title, type or assignee."
    return [
        limit_option(limit),
        option("--sort", metavar="FIELD", help=orders),
        switch("-r", "--reverse", help="Reverse the order."),
        switch("--long", help="Add each bead's description."),
    ]
