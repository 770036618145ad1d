"""Whatever was released stays. To record what has been added since, run `python -m tests.released.extend`."""

import pytest

from tests.released import record
from tests.released.probes import PROBES


@pytest.mark.parametrize("part", PROBES)
def test_all_that_was_released_is_still_there(world, part):
    recorded = record.load(part)
    assert recorded
    found = record.breaks(recorded, PROBES[part](world))
    assert not found, "\n".join(found)


def test_every_recorded_command_is_reached_from_the_command_line(world):
    folder = world.folder("anywhere")
    commands = [subject for subject in record.load("commands") if subject.startswith("bd ")]
    assert [command for command in commands if command not in folder.bd(*command.split()[1:], "--help")] == []
