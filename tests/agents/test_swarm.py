import json
import subprocess
import sys

from benchmarks.claiming import Job, violations
from tests.support import PROJECT


def test_a_few_claiming_agents_drain_their_graph():
    command = [sys.executable, PROJECT / "benchmarks/claiming.py", "--agents=2", "--clones=2", "--beads=4", "--json"]
    done = subprocess.run([*command, "--timeout=240"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout)
    assert result["problems"] == []
    assert min(result["edges"], result["pushes_landed"], result["fetches"], result["push_retries"] + 1) > 0


def test_the_verdict_notices_work_that_is_repeated_skipped_or_early():
    graph = {"a": [], "b": ["a"]}
    first, second = Job("a", "fox", 0, 2), Job("b", "owl", 3, 4)
    assert violations(graph, [first, second]) == []
    assert violations(graph, [first]) == ["b was done 0 times"]
    assert violations(graph, [first, second, second]) == ["b was done 2 times"]
    assert violations(graph, [first, second._replace(began=1)]) == ["owl began b before a was done"]
