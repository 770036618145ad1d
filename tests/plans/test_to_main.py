from tests.delivery.scenes import shop
from tests.running.scenes import Crew

PLAN = """\
## Phase 1: Setup
- [x] T001 Start the project
- [ ] T002 Write: def cart

## Phase 2: Checkout
- [ ] T003 [P] Write: use cart
"""


def test_a_plan_goes_through_a_run_to_a_green_main_and_is_ticked(world):
    (clone,) = shop(world)
    crew = Crew(world, clone)
    clone.write("tasks.md", PLAN)
    clone.bd("plan", "tasks.md")
    # The gate fails for a name that is used before the task that defines it has landed.
    agent = 'grep -o "Write: [a-z]* cart" "$D/$BEADS_BEAD.1.prompt" | head -1 | cut -c8- > "src/$BEADS_BEAD.py"'
    assert crew.run(agent, "-j", "2")["ok"]
    assert [world.remote.git("show", f"main:src/{bead}.py").strip() for bead in crew.diary()] == [
        "def cart",
        "use cart",
    ]
    clone.bd("plan", "tasks.md", "--write-back")
    assert (clone.path / "tasks.md").read_text() == PLAN.replace("[ ]", "[x]")
    assert clone.json("list") == []
