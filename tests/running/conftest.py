import pytest

from tests.delivery.scenes import shop
from tests.running.scenes import Crew


@pytest.fixture
def crew(world):
    """Scripted agents in a clone of `world.remote`, whose one gate fails when a name is used and not defined."""
    return Crew(world, shop(world)[0])
