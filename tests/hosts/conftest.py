import pytest


@pytest.fixture
def project(world):
    """`bd setup` needs neither git nor a tracker to run, so most tests do without their cost."""
    folder = world.folder("project")
    folder.write(".beads/config.yaml", "")
    return folder
