"""Commands that between them store every kind of data, the questions that read it back, and what must come of them."""

import json
import shlex

from tests.compat.upstream import comment, edge, jsonl, record

SET_UP = """
init --prefix t
gates set lint none
gates set typecheck none
gates set test "git grep -q guarded -- login.py"
"""

GRAPH = """
create "Sessão de login 登录" --id t-epic -t epic -l auth -d Why --design How --acceptance When --due 2999-01-01 -e 5
create "Login crashes on an empty password" --id t-bug -t bug -p 1 --external-ref gh-1 --spec-id s --metadata '{"a":1}'
create Waiting --id t-waits --deps t-bug --notes first
create Later --id t-later --waits-for t-epic --waits-for-gate any-children
create Twin --id t-twin
create Gone --id t-gone
create Back --id t-back
update t-bug --parent t-epic --add-label web --add-label old --set-metadata b=2
update t-bug --remove-label old --unset-metadata a
update t-waits --set-notes replaced --assignee bob
dep add t-waits t-back --type related
dep add t-twin t-gone
dep remove t-twin t-gone
comment t-epic "A comment"
defer t-later --until 2999-01-01
duplicate t-twin --of t-bug
delete t-gone t-back --force --reason "A mistake"
restore t-back
plan plan.md
import upstream.jsonl
update x-1 --priority 0
"""

# `!` marks a line that must fail.
LOOP = """
--actor ana start t-bug --mode DEBUG
--actor ana note t-bug --kind root-cause "The password is hashed unchecked"
!--actor ana verify t-bug
--actor ana gates set test "git grep -q crashes -- login.py"
--actor ana note t-bug --kind fix "Check the password first"
--actor ana verify t-bug
--actor ana close t-bug --reason "The login checks the password"
decide "Refuse empty passwords" --why "They cannot be hashed" --for t-epic
create "Signup crashes" --id t-routed
--actor ana route "Fix the crash in signup" --mode DEBUG --start --bead t-routed
--actor ana step t-routed --done "It crashes in the same place"
--actor ana mode t-routed RESEARCH --reason "It needs reading first"
--actor cy route "Add a dark theme to the settings page" --mode IMPLEMENT --start
create Waived --id t-waived
--actor bob start t-waived --mode DEBUG
--actor bob close t-waived --waive "It cannot be reproduced"
close t-back --wontfix
reopen t-back --reason "It is wanted after all"
"""

AGENTS = """
agent register --name ana --role coder
agent register --name bob --role reviewer
agent state bob working
create Passed --id t-passed
--actor ana start t-passed
--actor ana handoff t-passed --to bob --learned l --decided d --incomplete i --blocked b --next n
--actor bob start t-passed
!--actor ana start t-passed
slot set bob hook t-passed
agent reserve src --agent bob --bead t-passed
agent reserve docs --agent bob --bead t-passed
agent release docs --agent bob
!agent reserve src --agent ana --bead t-routed
agent send --from bob --to ana --bead t-routed --category BLOCKED --subject Stuck --body "Please look"
agent ack {message} --agent ana
"""

LEARNING = """
remember "Run the migrations before the tests" --key migrations --kind trap
remember "This is wrong" --key wrong
forget wrong
reflect t-bug --win Quick --improve "Write the test first" --score quality=3 --security-gap "No size limit"
"""

CHAPTERS = (GRAPH, LOOP, AGENTS, LEARNING)

QUESTIONS = """
list --all
ready
blocked
comments t-epic
memories --long
reflect t-bug --show
step t-routed
slot show bob
agent show bob
agent inbox --agent ana
agent inbox --agent bob
agent status
history t-gone
"""


def set_up(folder):
    folder.write("login.py", "# crashes\n")
    folder.write("plan.md", "## Planned\n")
    upstream = record("x-1", labels=["old"], comments=[comment("From upstream")], unknown_field="kept")
    folder.write("upstream.jsonl", jsonl(upstream, record("x-2", dependencies=[edge("x-2", "x-1")])))
    tell(SET_UP, [folder])
    folder.commit("start")


def tell(chapter, writers):
    """The writers take turns, a command each."""
    message = ""
    for number, line in enumerate(chapter.strip().splitlines()):
        words = shlex.split(line.removeprefix("!").replace("{message}", message))
        result = writers[number % len(writers)].run("--json", *words)
        assert result.code == int(line.startswith("!")), (line, result.out, result.err)
        if words[:2] == ["agent", "send"]:
            message = result.json["data"]["message_id"]


def answers(folder):
    """All that a reader finds, by the kind of question. It must find the whole story, and warn of nothing."""

    def ask(*words):
        result = folder.run(*words)
        assert (result.code, result.err) == (0, ""), words
        return result.out

    found = {line: json.loads(ask("--json", *line.split())) for line in QUESTIONS.strip().splitlines()}
    for key in ("path", "text"):  # of a skill, which is shipped and not stored
        del found["step t-routed"][key]
    del found["agent show bob"]["last_activity"]  # asking in an agent's name moves it
    ids = sorted(bead["id"] for bead in found["list --all"])
    found["show"] = json.loads(ask("--json", "show", *ids))
    found["history"] = [json.loads(ask("--json", "history", bead_id)) for bead_id in ids]
    found["export"] = [json.loads(line) for line in ask("export", "--all").splitlines()]
    _require_the_whole_story(found)
    return found


def _require_the_whole_story(found):
    beads = {bead["id"]: bead for bead in found["show"]}
    assert len(beads) == 15 and "t-gone" not in beads, [bead["title"] for bead in beads.values()]
    verdicts = [beads[name].get("verification") for name in ("t-bug", "t-waived", "t-twin", "t-back")]
    assert verdicts == ["verified", "waived", "not done", None]
    assert [beads[name]["claim"]["holder"] for name in ("t-routed", "t-passed")] == ["ana", "bob"]
    assert (beads["t-bug"]["parent"], beads["t-bug"]["labels"]) == ("t-epic", ["web"])
    assert (beads["t-waits"]["notes"], beads["x-1"]["priority"]) == ("replaced", 0)
    actions = {entry["action"] for history in found["history"] for entry in history}
    assert actions >= {"claim", "mode", "route", "step", "gate", "handoff", "import", "delete", "restore", "unlink"}
    assert [entry["note"] for entry in found["step t-routed"]["earlier"]] == ["It crashes in the same place"]
    assert [message["state"] for message in found["agent inbox --agent ana"]["data"]] == ["acked"]
    assert [one["scope"] for one in found["agent status"]["data"]["reservations"]] == ["src"]
    memories = json.dumps(found["memories --long"])
    assert "migrations" in memories and "This is wrong" not in memories
    assert "Write the test first" in json.dumps(found["reflect t-bug --show"])
