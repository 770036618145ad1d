"""Every flag of upstream's everyday commands is accepted, and the filters choose what they say."""

import click

from bd.cli import table
from bd.cli.clicking import to_click
from tests.compat.upstream import LIVE, edge, ids, jsonl, record

FIELDS = """--title= -d= --description= --body= -m= --message= --body-file= --description-file= --stdin --design=
    --design-file= --acceptance= --notes= --append-notes= -p= --priority= -t= --type= -a= --assignee= --external-ref=
    --spec-id= -e= --estimate= --due= --defer= --parent= --metadata= --ephemeral"""
FILTERS = """-s= --status= -t= --type= -a= --assignee= -l= --label= --label-any= --priority-min= --priority-max=
    --created-after= --created-before= --updated-after= --updated-before= --closed-after= --closed-before=
    --desc-contains= --notes-contains= --empty-description --no-assignee --no-labels"""
ORDER = "-n= --limit= --long -r --reverse --sort="
METADATA = "--metadata-field= --has-metadata-key="
FLAGS = {
    "init": """-p= --prefix= --stealth --skip-hooks --skip-agents --force --from-jsonl --backend= --skip-merge-driver
        --non-interactive --role= -b= --branch= --agents-profile=""",
    "new": f"""{FIELDS} -l= --labels= --label= --deps= --id= --force --no-inherit-labels --waits-for= --waits-for-gate=
        --silent --dry-run --context= --skills= -f= --file= --validate""",
    "update": f"""{FIELDS} -s= --status= --claim --acceptance-criteria= --add-label= --remove-label= --set-labels=
        --set-metadata= --unset-metadata= --persistent --session= --set-notes= --allow-empty-description""",
    "done": """-r= --reason= --resolution= -m= --message= --comment= --reason-file= -f --force --suggest-next
        --claim-next --session=""",
    "delete": "-f --force --cascade --dry-run --from-file= --reason= --hard",
    "comment": "--stdin --file= -a= --author=",
    "comments add": "-f= --file= -a= --author=",
    "view": "--id= --short --long --current --children --include-dependents --include-comments --local-time",
    "list": f"""{FILTERS} {ORDER} {METADATA} --state= --all -p= --priority= --title= --title-contains= --id= --spec=
        --parent= --no-parent --ready --exclude-label= --exclude-type= --label-pattern= --label-regex= --pinned
        --no-pinned --deferred --overdue --due-after= --due-before= --defer-after= --defer-before= --include-templates
        --include-gates --include-infra --tree --flat --pretty --no-pager""",
    "ready": f"""{METADATA} -n= --limit= -p= --priority= -t= --type= -a= --assignee= -u --unassigned -s= --sort= -l=
        --label= --label-any= --parent= --exclude-label= --exclude-type= --include-deferred --include-ephemeral --plain
        --pretty --claim --explain""",
    "search": f"{FILTERS} {ORDER} {METADATA} --query= --external-contains=",
    "query": f"{ORDER} -a --all --parse-only",
    "count": f"{FILTERS} -p= --title= --title-contains= --id=",
    "stats": "--assigned --all --no-activity",
    "history": "--limit=",
    "graph default": "--all --compact --box --dot --html",
    "export": f"{FILTERS} -o= --output= --include-infra --include-memories --all --force --no-memories",
    "import": "-i= --input= --dry-run --dedup --force --no-git-history --orphan-handling=",
    "sync": """--flush-only --import-only --import --status --from-main -m= --message= --dry-run --no-push --no-pull
        --squash --merge --check --force --full --resolve --ours --theirs --manual --rename-on-import --no-git-history
        --accept-rebase --set-mode=""",
    "doctor": "--fix -y --yes --dry-run --check= --clean",
    "prime": "--full --mcp --stealth --memories-only --export --hook-json",
    "setup": "--list --print --check --remove --project --global --stealth -o= --output=",
}


def test_each_flag_exists_and_takes_a_value_where_upstreams_does():
    missing = []
    for words, flags in FLAGS.items():
        name, _, inner = words.partition(" ")
        command = to_click(name, table.load(name))
        command = command.commands[inner] if inner else command
        options = [option for option in command.params if isinstance(option, click.Option)]
        known = {flag + "=" * (not o.is_flag) for o in options for flag in (*o.opts, *o.secondary_opts)}
        missing += [f"{words} {flag}" for flag in flags.split() if flag not in known]
    assert missing == []


def test_list_filters(repo):
    repo.write(
        LIVE,
        jsonl(
            record(
                "t-a",
                priority=0,
                labels=["ui", "team:x"],
                assignee="Ana",
                description="Needle",
                spec_id="S-1",
                due_at="2025-02-01T00:00:00Z",
                metadata={"k": 1},
            ),
            record("t-a.1", issue_type="bug", labels=["ui"], notes="Tried", created_at="2025-01-01T12:00:00Z"),
            record(
                "t-10",
                status="deferred",
                defer_until="2099-01-01T00:00:00Z",
                dependencies=[edge("t-10", "t-a", "parent-child")],
            ),
            record("t-9", status="closed", closed_at="2025-03-01T00:00:00Z"),
            record("t-p", pinned=True),
            record("t-t", is_template=True),
            record("t-g", issue_type="gate"),
            record("t-i", issue_type="agent"),
        ),
    )
    expected = {
        "": "a a.1 10",
        "--all": "a a.1 10 9 p",
        "-s deferred,closed": "10 9",
        "--status all --sort id": "9 10 a a.1 p",
        "-r -n 1": "10",
        "-t bug": "a.1",
        "-a ana": "a",
        "--no-assignee": "a.1 10",
        "-l ui,team:x": "a",
        "--label-any x,ui": "a a.1",
        "--exclude-label ui": "10",
        "--no-labels": "10",
        "--label-pattern team:*": "a",
        "--label-regex ^u": "a a.1",
        "--exclude-type bug": "a 10",
        "-p P0": "a",
        "--priority-min 1": "a.1 10",
        "--priority-max 1": "a",
        "--title A.1": "a.1",
        "--desc-contains needle": "a",
        "--notes-contains tried": "a.1",
        "--empty-description": "a.1 10",
        "--id t-a,t-10": "a 10",
        "--spec S": "a",
        "--parent t-a": "a.1 10",
        "--ready": "a a.1",
        "--pinned": "p",
        "--deferred": "10",
        "--overdue": "a",
        "--defer-after +1y": "10",
        "--created-after 2025-01-01T06:00:00Z": "a.1",
        "--all --closed-before 2025-04-01": "9",
        "--metadata-field k=1": "a",
        "--has-metadata-key k": "a",
        "--include-templates --include-gates --include-infra": "a a.1 10 g i t",
    }
    assert {
        flags: " ".join(name[2:] for name in ids(repo.json("list", *flags.split()))) for flags in expected
    } == expected


def test_create_and_update_flags(repo):
    parent = repo.create("Parent", "-l", "kept", "--context", "Why", "--skills", "Go")
    assert repo.show(parent)["description"] == "## Required Skills\nGo\n\n## Context\nWhy"
    child = repo.json("create", "Child", "--parent", parent, "--label", "a,b", "--metadata", '{"x": 1, "y": 2}')
    assert child["labels"] == ["a", "b", "kept"]
    assert "labels" not in repo.json("create", "Bare", "--parent", parent, "--no-inherit-labels", "--dry-run")
    settings = [word for pair in ("n=3", "v=1.10", "on=true") for word in ("--set-metadata", pair)]
    (updated,) = repo.json("update", *settings, "--unset-metadata", "x", "--set-labels", "", "--parent", "")
    assert (updated["id"], updated["metadata"]) == (child["id"], {"y": 2, "n": 3, "v": "1.10", "on": True})
    assert "labels" not in updated and "parent" not in repo.show(child["id"])
    assert repo.json("update") == [updated]
    assert "metadata key" in repo.fails("update", "--set-metadata", "a b=1")["error"]
    repo.bd("create", "Blocker", "--deps", f"blocks:{parent}", "--id", "t-first")
    assert repo.bd("done", "t-first", "it works").startswith("✓ Closed t-first — Blocker: it works\n")
    assert repo.json("reopen", "t-first", parent)[1]["status"] == "open"
    assert f"Now ready:\n  {parent}" in repo.bd("close", "t-first")


def test_a_claim_shows_the_handoff_first(repo):
    bead = repo.create("Passed on")
    repo.bd("handoff", bead, "--next", "write the test", "--actor", "one")
    assert repo.bd("update", bead, "--claim", "--actor", "two").startswith("Handoff from one")
