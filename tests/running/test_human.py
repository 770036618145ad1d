"""Questions for a person."""


def ids(beads):
    return [bead["id"] for bead in beads]


def test_a_bead_that_is_the_question_closes_with_its_answer_as_upstream_has_it(repo):
    answered, dropped, pending = (repo.create(title, "-l", "human") for title in ("Which port?", "Why?", "When?"))
    repo.create("No question")
    assert answered in ids(repo.json("ready"))

    repo.bd("human", "respond", answered, "--response=8080")
    repo.bd("human", "dismiss", dropped, "--reason", "Moot")

    shown = repo.show(answered)
    assert (shown["status"], shown["close_reason"]) == ("closed", "Responded")
    assert [comment["text"] for comment in shown["comments"]] == ["Response: 8080"]
    assert repo.show(dropped)["close_reason"] == "Dismissed: Moot"
    assert set(ids(repo.json("human", "list"))) == {answered, dropped, pending}
    assert ids(repo.json("human", "list", "--status=open")) == ids(repo.json("human")) == [pending]
    counts = repo.json("human", "stats")
    assert [counts[name] for name in ("total", "pending", "responded", "dismissed")] == [3, 1, 1, 1]
    assert repo.fails("human", "respond", answered, "-r", "Again")["code"] == "closed"


def test_an_answer_frees_work_and_reaches_its_holder_in_another_clone(two_clones):
    here, there = two_clones
    bead, agent = here.create("Serve the page"), {"BEADS_ACTOR": "amber"}
    here.bd("start", bead, env=agent)
    here.bd("human", bead, "Which port?", env=agent)

    there.bd("sync")
    assert "Which port?" in there.bd("human")
    assert f"Waiting for a person: {bead}." in there.bd("prime")
    there.bd("human", "respond", bead, "8080")

    here.bd("sync")
    assert (here.show(bead)["status"], here.json("human")) == ("in_progress", [])
    assert "Response: 8080" in here.bd("start", bead, env=agent)
    assert "Answered: Serve the page" in here.bd("agent", "inbox", "--agent", "amber")
    assert "Waiting for a person" not in here.bd("prime")


def test_an_id_alone_adds_the_label_and_an_answer_must_be_given_once(repo):
    bead = repo.create("Which licence?")
    assert repo.json("human", bead)["labels"] == ["human"]
    for words in ((), ("MIT", "-r", "BSD"), ("-r", " ")):
        assert repo.fails("human", "respond", bead, *words)["hint"]
    assert repo.show(bead)["status"] == "open"
