"""The Python API: its names, its signatures, and what real calls return and raise."""

import bd
from tests.released.probes.values import Observations

# The attributes that are public, on the objects that also have internal ones. Add new ones here.
PUBLIC = {
    "Tracker": """open init get find list ready blocked blockers children dependencies dependents search query related
        count held history warnings create create_many update note comment add_dependency remove_dependency reopen
        delete restore claim claim_next attend hand_off sync sync_status route start set_mode plan decide recall verify
        close check resolve load blockers_of add_dependencies close_in_favour_of actor agent prefix now readonly home
        env config workspace""",
    "Tracker.config": "get text flag number words settings gates prefix custom_statuses local_only lease_minutes",
    "Tracker.workspace": "beads_dir root work_root redirected_from log_dir branch home config_path",
}
# Their keys are the user's data, or are documented as private.
OPAQUE = ("Tracker.env", "Tracker.config.settings", "Bead.detail", "Bead.proof.files")

CRASH = "TypeError: cannot hash an empty password at login"
EVERY_FIELD = {
    "description": "The login crashes on an empty password",
    "design": "Check first",
    "acceptance_criteria": "No crash",
    "notes": "Seen twice",
    "labels": ["auth"],
    "external_ref": "gh-1",
    "spec_id": "spec-1",
    "estimated_minutes": 5,
    "due_at": "2999-01-01",
    "metadata": {"team": "web"},
}


class Caller:
    """Calls a tracker's methods, and shows `seen` what comes of each."""

    def __init__(self, tracker, seen):
        self._tracker = tracker
        self._seen = seen

    def __call__(self, method, *args, **keywords):
        result = getattr(self._tracker, method)(*args, **keywords)
        self._seen.see("Tracker", f"{method}()", result)
        return result

    def failing(self, method, *args, **keywords):
        try:
            getattr(self._tracker, method)(*args, **keywords)
        except bd.BdError as error:
            self._seen.see("raised", error.code, error)


def probe(world):
    seen = Observations({path: names.split() for path, names in PUBLIC.items()}, OPAQUE)
    _exports(seen)
    (repo,) = world.team(1)
    repo.configure("gates: {lint: none, typecheck: none, test: git grep -q guarded -- login.py}")
    repo.write("login.py", "# crashes\n")
    repo.commit()
    with bd.Tracker.init(world.repository("new").path) as made:
        seen.note("Tracker", "init()", {"Tracker"} if isinstance(made, bd.Tracker) else set())
    tracker = repo.tracker("ana")
    seen.note("Tracker", "open()", {"Tracker"} if isinstance(tracker, bd.Tracker) else set())
    seen.see_attributes("Tracker", tracker)
    ana, bob = Caller(tracker, seen), Caller(repo.tracker("bob"), seen)
    _write(ana)
    _read(ana)
    _follow_the_loop(repo, ana, bob)
    _share(repo, ana, bob)
    _fail(repo, ana)
    seen.see("Bead", "facts()", tracker.get("t-bug").facts())
    seen.see("Bead", "instant()", tracker.get("t-bug").instant("created_at"))
    return seen.surface


def _exports(seen):
    seen.see("bd", "__version__", bd.__version__)
    classes = {name: getattr(bd, name) for name in bd.__all__ if isinstance(getattr(bd, name), type)}
    for name in bd.__all__:
        seen.note("bd", name, set())
    for name, exported in classes.items():
        bases = (classes | {"Exception": Exception}).items()
        seen.note("bd", name, {f"subclass of {other}" for other, base in bases if base in exported.__mro__[1:]})
        if issubclass(exported, bd.BdError):
            seen.note("bd", name, {f"code {exported.code}"})
            if exported.__init__ is bd.BdError.__init__:
                seen.see_signature("bd", name, exported)


def _write(call):
    call("create", "Login", id="t-epic", issue_type="epic")
    call("create", "Login crashes on an empty password", id="t-bug", issue_type="bug", parent="t-epic", **EVERY_FIELD)
    call("create_many", [{"title": f"Work on {name}", "id": f"t-{name}"} for name in ("next", "one", "two", "three")])
    call("create_many", [{"title": "Only a preview"}], dry_run=True)
    call("update", "t-three", priority=4, defer_until="2999-01-01")
    call("note", "t-next", "A note")
    call("comment", "t-bug", "A comment")
    call("add_dependency", "t-next", "t-bug")
    call("add_dependencies", [("t-one", "t-two", "related")])
    call("remove_dependency", "t-one", "t-two")
    call("close_in_favour_of", "t-one", "t-two", duplicate=True)
    call("reopen", "t-one", "It differs")
    call("delete", ["t-one"], reason="A mistake")
    call("restore", "t-one")
    call("plan", "## Planned work\n", "plan.md")
    call("decide", "Refuse an empty password at login", "It cannot be hashed", for_id="t-bug")


def _read(call):
    for method in ("get", "find", "resolve", "blockers", "dependencies", "history"):
        call(method, "t-next")
    for method in ("list", "ready", "blocked", "count", "now", "warnings"):
        call(method)
    call("load", ["t-bug"])
    call("blockers_of", ["t-next"])
    call("children", "t-epic")
    call("dependents", "t-bug")
    call("search", "password")
    call("related", "the login crashes on an empty password")
    call("query", "status=open")


def _follow_the_loop(repo, ana, bob):
    repo.bd("remember", f"{CRASH}: the login crashes unless it checks the password first", "--key", "login")
    ana("recall", CRASH)
    ana("route", f"Fix the crash in login: {CRASH}")
    ana("route", "hmm")
    repo.git("checkout", "-qb", "fix")
    bob("start", "t-bug", mode="DEBUG")
    bob("hand_off", "t-bug", to="ana", learned="a", decided="b", incomplete="c", blocked="d", next="e")
    ana("start", "t-bug")
    ana("held")
    ana("check")
    bob.failing("claim", "t-bug")
    ana("verify", "t-bug")
    ana.failing("close", "t-bug")
    ana("note", "t-bug", "The password is hashed unchecked", kind="root-cause")
    ana("note", "t-bug", "Check the password first", kind="fix")
    repo.write("login.py", "# guarded\n")
    repo.git("commit", "-qm", "fix", "login.py")
    ana("verify", "t-bug")
    ana("close", "t-bug", "The login checks the password")
    ana("history", "t-bug")
    repo.git("checkout", "-q", "main")
    ana("start", "t-next")
    ana("set_mode", "t-next", "RESEARCH", "It needs reading first")
    ana("start", "t-two")
    ana("close", "t-two", waive="It was done long ago")


def _share(repo, ana, bob):
    bob("claim", "t-next", force=True)
    ana("attend")
    ana("claim_next", ids=["t-one"])
    ana("sync_status")
    ana("sync")


def _fail(repo, call):
    call.failing("get", "t-absent")
    call.failing("get", "t-t")
    call.failing("create", "")
    call.failing("add_dependency", "t-bug", "t-next")
    call.failing("close_in_favour_of", "t-one", "t-one", duplicate=False)
    call.failing("plan", "beads: [", "plan.yaml")
    call.failing("query", "status=")
    repo.git("remote", "set-url", "origin", repo.path / "absent.git")
    call.failing("sync")
