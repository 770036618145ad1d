"""Sessions of a real host that have no name, in one checkout."""

import pytest

pytestmark = pytest.mark.real_host


@pytest.fixture
def bead(host, repo):
    host.set_up(repo, "--mcp")
    return repo.create("Paint the heron")


def test_a_bead_is_refused_to_a_second_session_and_passes_to_the_next_once_its_holder_ends(host, repo, bead):
    rivals = []

    def start_again_after_a_rival_has_tried(_):
        calls = host.shell(f"bd start {bead}"), host.mcp("start", id=bead)
        rivals.append(host.session(repo.path, *calls, prompt="Look for work."))
        return host.mcp("start", id=bead)

    first = host.session(repo.path, host.shell(f"bd start {bead}"), start_again_after_a_rival_has_tried)
    restarted = host.session(repo.path, host.shell(f"bd start {bead}"), prompt="Begin again.")

    assert ["in another session" in result for result in rivals[0].results] == [True, True], rivals[0].results
    assert "You hold" not in rivals[0].first_request
    assert "You hold" in restarted.first_request
    assert "another session" not in first.results[1] + restarted.results[0]
