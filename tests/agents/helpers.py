"""A clock that tests move, and short ways to call `bd agent`."""

from bd.ledger.clock import wall_clock
from bd.text.times import MINUTE


class Clock:
    def __init__(self, minutes=0):
        self.minutes = minutes

    def __call__(self):
        return wall_clock() + int(self.minutes * MINUTE)


def data(folder, *args, **how):
    answer = folder.json("agent", *args, **how)
    assert answer == {"ok": True, "command": f"agent {args[0]}", "data": answer["data"], "error": None}
    return answer["data"]


def code(folder, *args, **how):
    answer = folder.fails("agent", *args, **how)
    assert answer == {"ok": False, "command": f"agent {args[0]}", "data": None, "error": answer["error"]}
    assert list(answer["error"]) == ["code", "message"]
    return answer["error"]["code"]


def register(folder, *names, role="dev"):
    for name in names:
        data(folder, "register", "--name", name, "--role", role)


def exchange(*trackers):
    for tracker in (*trackers, *trackers[:-1]):
        tracker.sync()


def events(tracker):
    tracker.context.replica.refresh()
    return tracker.context.replica.rows("SELECT count(*) FROM events")[0][0]


def check(report, name):
    return next(found for found in report["checks"] if found["name"] == name)


def log_files(folder):
    return sorted((folder.path / ".beads/log").rglob("*.jsonl"))


def edit(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new))
