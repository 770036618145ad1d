"""Command lines that between them print every shape. Each session runs in order, in a tracker of its own.

After ` | ` stands the schema's name, where that is not the command's. `!` marks a line that must exit with 1.
"""

BEADS = """
create Epic --id t-e -t epic -l x -d d --design d --acceptance a --due +1d -e 5 --external-ref r --metadata '{"a":1}'
create A --id t-a --spec-id s --notes n
create B --id t-b
create C --id t-c
update t-a --parent t-e
note t-a text
assign t-c ana
priority t-c 1
tag t-c y
comment t-a text
comments add t-a text
comments t-a
dep add t-a t-b
link t-c t-b
dep t-a --blocks t-c
dep add --file edges.jsonl
dep list t-a
dep list t-a t-c
dep tree t-c
dep remove t-c t-a
label add t-a z
label list t-a
label list-all
label remove t-a z
import old.jsonl
dep cycles
plan plan.md
list
search text
query id=t-a --comments
query id=t-a --parse-only
children t-e
blocked
stale
count
count --by-type
ready
ready --explain | ready explain
route fix the crash in login
route hmm
start t-b
show t-a t-b t-e
show t-e --children
note t-b done
verify t-b
check
close t-b --suggest-next
show t-b
epic status
close t-a
epic close-eligible
reopen t-a
defer t-a --until +1d
undefer t-a
history t-a
graph t-a
graph --all
status
duplicate t-c --of t-a
supersede t-a --with t-e
delete t-a
delete t-a -f
delete t-b t-c -f
restore t-a
config set k v
config get k
config list
config unset k
remember text --key k
memories
recall k
forget k
sync
sync --flush-only
where
info
version
!doctor
doctor --pack
doctor --check=pollution
create -f plan.md
ready --claim
board
board --html board.html
dep add t-e other-1
repair-deps
dep relate t-e x-1
dep rm t-e x-1
dep | help
!graph check
!recall absent
!forget absent
!show t-missing | error
"""

LOOP = """
gates
gates list
gates set test true --timeout 5
gates detect
!gates check | error
gates set links "test -f Makefile"
gates check links
gates set links none
workflow
workflow debug
create A --id t-a
create "Login crashes on an empty password" --id t-b
remember "The login crash comes from an empty password" --key login
decide "Refuse an empty password at login" --why "It is the cause" --for t-b
create "Old login crash on an empty password" --id t-o
close t-o --reason duplicate --waive "It is old"
start t-b
!check | error
route "Fix the crash in login with an empty password" --start --bead t-b
route "the same for signup"
step t-b
step t-b --done "Found it"
route "Look over the parser" --correct --category review
route --stats | route stats
mode t-a research
verify t-b
note t-b --kind root-cause "No check"
note t-b --kind fix "Check it"
verify t-b
board
gates set test false
!verify t-b | error
!audit | error
review
review t-b
review t-b --request
review t-b --reject "Add a test" --actor bo
review t-o --approve --actor bo
start t-b
memories --long
recall --about "login crash with an empty password"
reflect t-b
reflect t-b --security-gap "No size limit" --win Quick --improve "Test first" --score quality=3
reflect --stats | reflect stats
patterns
evolve
evolve {last}
evolve --apply {last}
"""

SKILLS = """
audit
skill list
skill show bug-hunter
skill new "Fetch prices and write a report" --name prices
skill feedback prices-cskill --fit too-simple --satisfaction 2 --changed-to hybrid
skill new "Fetch prices and write a report" --dry-run
skill validate prices-cskill
!skill validate broken
skill stats
"""

AGENTS = """
create A --id t-a
create B --id t-b
agent register --name amber --role coder
agent state amber working
agent heartbeat amber
agent heartbeat --agent amber
agent activity-lease --agent amber
slot set amber hook t-a
slot show amber
agent reserve src --agent amber
agent list
agent show amber
agent show --agent amber
agent send --to amber --bead t-a --category BLOCKED --subject s --body b
agent status
agent inbox --agent amber
agent read {last} --agent amber
agent ack {last} --agent amber
agent release src --agent amber
slot clear amber hook
start t-b
handoff t-b --to amber --learned l --decided d --incomplete i --blocked b --next n
show t-b
start t-b
!agent show --agent nobody | agent error
"""

WORKSPACE = """
init
create "test issue"
export -o out.jsonl
merge merged.jsonl out.jsonl out.jsonl out.jsonl
sync --import-only
dolt push
dolt pull
dolt commit
hook pre-commit
hooks run pre-commit
hooks install
hooks uninstall
hooks list
daemon start
admin flush
migrate --inspect
info --schema
doctor --fix
doctor --check=pollution
setup --list
setup --print
setup claude --print
setup claude
setup claude --check
prime
prime --hook-json
onboard
quickstart
completion bash
schema show
help | help
agent | help
show --help | help
"""

DELIVERY = """
create A --id t-a -d "It is hunter-2-3-4"
redact hunter-2-3-4
import --preview
start t-a --worktree
worktree list
worktree info
worktree create ../plain
worktree remove ../plain
handoff t-a --next More
worktree remove
land
start t-a
close t-a
list --unlanded
show t-a
land --dry-run
!land t-absent | error
"""

RUNNING = """
create A --id t-a
create B --id t-b
human t-a "Which port?"
human t-b
human
human list
human respond t-a -r 8080
human dismiss t-b
human stats
run --command true --dry-run
!run --command true | error
"""

HABITS = """
create A --id t-a
gate create --blocks t-a --type timer --timeout 1h
gate list
gate show {last}
gate add-waiter {last} amber
gate check
gate resolve {last}
create A --id t-b
dep relate t-a t-b
dep unrelate t-a t-b
duplicates --auto-merge
set-state t-a review=done
set-state t-a review=done
state t-a review
state list t-a
kv set k v
kv get k
kv list
kv clear k
merge-slot check
merge-slot create
merge-slot acquire
!merge-slot acquire --wait
merge-slot release
create Named --id t-named
orphans
bootstrap
context
ping
types
statuses
"""

PLANS = """
create --graph graph.json --dry-run
create --graph graph.json
formula list
mol pour ship
mol wisp ship
create Epic --id t-e -t epic
plan plan.md --parent t-e
mol progress t-e
mol current t-e
swarm validate t-e
swarm status t-e
lint
"""

SESSIONS = {
    "plans": PLANS,
    "habits": HABITS,
    "running": RUNNING,
    "delivery": DELIVERY,
    "beads": BEADS,
    "loop": LOOP,
    "skills": SKILLS,
    "agents": AGENTS,
    "workspace": WORKSPACE,
}
