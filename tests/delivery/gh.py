"""Stands in for `gh pr list`, `create` and `edit`. It takes only flags that the real one documents."""

import argparse
import json
import os
import sys
from pathlib import Path

parser = argparse.ArgumentParser(allow_abbrev=False)
commands = parser.add_subparsers(dest="noun", required=True).add_parser("pr").add_subparsers(dest="verb", required=True)
for verb, flags in {
    "list": ("--head", "--base", "--state", "--json", "--repo"),
    "create": ("--head", "--base", "--title", "--body-file", "--repo"),
    "edit": ("url", "--body-file", "--repo"),
}.items():
    command = commands.add_parser(verb, allow_abbrev=False)
    for flag in flags:
        command.add_argument(flag)
asked = parser.parse_args()

store = Path(os.environ["PULL_REQUESTS"])
if os.environ.get("GH_IS_LOGGED_OUT"):
    print("To get started with GitHub CLI, please run:  gh auth login", file=sys.stderr)
    sys.exit(4)
requests = json.loads(store.read_text()) if store.exists() else []
same = [one for one in requests if asked.verb != "edit" and (one["head"], one["base"]) == (asked.head, asked.base)]
if asked.verb == "list":
    print(json.dumps([{field: one[field] for field in asked.json.split(",")} for one in same]))
elif asked.verb == "edit":
    next(one for one in requests if one["url"] == asked.url)["body"] = sys.stdin.read()
    print(asked.url)
elif same:
    sys.exit(f"a pull request for branch {asked.head!r} into branch {asked.base!r} already exists")
else:
    url = f"https://example.invalid/team/project/pull/{len(requests) + 1}"
    requests.append(
        {"url": url, "head": asked.head, "base": asked.base, "title": asked.title, "body": sys.stdin.read()}
    )
    print(url)
store.write_text(json.dumps(requests))
