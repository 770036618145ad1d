import pytest

from tests.delivery.scenes import shop


@pytest.fixture
def clone(world):
    """A clone of `world.remote`, with one gate."""
    return shop(world)[0]
