import pytest

from tests.change.sample import FILES
from tests.support import World


@pytest.fixture(scope="session")
def _made():
    return []


@pytest.fixture
def sample(_made, tmp_path_factory):
    """The sample project, committed once. `read_edit` puts back what it alters."""
    if not _made:
        project = World(tmp_path_factory.mktemp("sample")).repository()
        for path, content in FILES.items():
            project.write(path, content)
        project.commit()
        _made.append(project)
    return _made[0]
