import pytest

from tests.trust.scenes import OpenSource


@pytest.fixture
def project(world):
    """A team of two with a public remote, and an outsider who has forked it."""
    return OpenSource(world)
