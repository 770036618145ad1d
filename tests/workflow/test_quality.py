from tests.support import changing
from tests.workflow.support import TOKEN, commit, gate_command, refused, runs, set_gates, started


def routed(repo, checks, *options, mode="RESEARCH"):
    bead = started(repo, *options, mode=mode)
    with changing(repo.tracker()) as change:
        change.fact(bead, "route", quality_gates=checks, chain=[])
        change.note(bead, "ok", kind="finding")
    return bead


def test_a_new_secret_stops_everything_and_cannot_be_waived(gated):
    commit(gated, {"app.py": f"old = '{TOKEN[:-1]}0'\n"})
    bead = routed(gated, ["security"], mode="IMPLEMENT")
    commit(gated, {"app.py": f"old = '{TOKEN[:-1]}0'\nnew = '{TOKEN}'\n"})
    result = gated.run("verify")
    assert (result.code, runs()) == (1, [])
    assert "a secret at app.py:2 (GitHub token);" in result.out
    assert TOKEN not in result.out + result.err
    assert refused(gated, bead, "--waive", "in a hurry") == ["security"]
    gated.write("app.py", f"new = '{TOKEN}'  # bd:allow\n")
    gated.bd("close", bead)


def test_work_in_a_submodule_is_checked_but_not_what_came_with_it(gated, world):
    library = world.repository("library")
    commit(library, {"theirs.py": "# TODO: not ours\n"})
    bead = routed(gated, ["security", "completeness"])
    gated.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.path, "vendor")
    gated.commit()
    gated.bd("verify")
    commit(world.folder(gated.path / "vendor"), {"ours.py": f"key = '{TOKEN}'\n"})
    gated.write("vendor/draft.py", "raise NotImplementedError\n")
    details = [item["detail"] for item in gated.fails("verify")["evidence"][-2:]]
    assert "a secret at vendor/ours.py:1 " in details[0] and "new stubs at vendor/draft.py:1;" in details[1]
    assert "security" in refused(gated, bead)


def test_security_runs_the_configured_scanner_and_style_the_lint_gate(gated):
    set_gates(gated, security=gate_command("security"))
    bead = routed(gated, ["security", "style"])
    gated.write("security.txt", "bad")
    gated.write("lint.txt", "bad")
    assert refused(gated, bead) == ["security", "lint"]
    gated.bd("close", bead, "--waive", "the scanner is wrong")


def test_completeness_wants_ticked_boxes_closed_children_and_no_new_stubs(gated):
    commit(gated, {"app.py": "# TODO: from before\n"})
    bead = routed(gated, ["completeness"], "--acceptance", "- [x] Reads\n- [ ] Writes")
    child = gated.create("Child", "--parent", bead)
    harmless = "# TODO: from before\ntodo_list = 'TODO'\n# TODO(t-abc123): tracked\n"
    gated.write("app.py", f"{harmless}raise NotImplementedError\n// FIXME\ntodo!()\n")
    detail = gated.fails("verify")["evidence"][-1]["detail"]
    assert f"not ticked: Writes; open children: {child}; new stubs at app.py:4, app.py:5, app.py:6;" in detail
    gated.write("app.py", harmless)
    gated.bd("close", child, "--wontfix")
    assert refused(gated, bead) == ["completeness"]
    gated.bd("update", bead, "--acceptance", "- [x] Reads\n- [X] Writes")
    gated.bd("close", bead)


def test_a_plan_is_complete_with_its_children_open(gated):
    bead = routed(gated, ["completeness"], mode="PLAN")
    gated.create("Child", "--parent", bead)
    assert gated.json("close", bead)[0]["verification"] == "verified"


def test_clarity_wants_words_that_a_successor_can_use(gated):
    bead = routed(gated, ["clarity"])
    assert refused(gated, bead, "--reason", "Done, it all works and the tests passed") == ["clarity"]
    gated.bd("close", bead, "--reason", "Sessions expire in the cache layer, not the database")


def test_an_unknown_quality_gate_is_a_gate_to_configure(gated):
    assert refused(gated, routed(gated, ["accessibility"])) == ["accessibility"]


def test_secrets_are_found_without_git(folder):
    folder.bd("init", "--prefix", "t")
    bead = routed(folder, ["security"])
    folder.bd("verify")
    folder.write("settings.ini", f"[auth]\ntoken = {TOKEN}\n")
    assert "settings.ini:2" in folder.fails("close", bead)["error"]
