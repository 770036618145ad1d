"""Finding things, in the served page and in the file alike."""

import pytest

from tests.views.scenes import ESCAPES, ESCAPES_SPELT, MARKUP, adopt, awkward, checkout, record, two_epics

pytestmark = pytest.mark.integration


def tab(page, name):
    page.locator("nav").get_by_text(name).click()
    page.locator("nav [aria-current]", has_text=name).wait_for()


def test_search_back_and_a_missing_bead(repo, either, expect):
    checkout(repo)
    repo.bd("note", "t-hooks", "Signed with **HMAC** in the Straße")
    repo.bd("update", "t-form", "--external-ref", "gh-77", "--design", "hmac, [see](https://example.com/ΟΔΟΣ)")
    repo.bd("comment", "t-schema", "No hmac here")
    repo.create("Rotate the hmac key", "--defer", "+9d", "-p", "4", "-l", "ops")
    page = either(repo)
    expect(page.locator(".column h2")).to_have_text(
        ["Ready5", "In progress0", "Blocked3", "Done1", "Deferred or parked1"]
    )
    expect(page.locator(".holdup").first).to_have_text("title of t-api3 waiting")
    for text in ("gh-77", "STRASSE", "**hmac** in", "οδοσ", "ops", "t-api", "hmac signed", "P2", "hmac"):
        page.locator("#search").fill(text)
        expect(page.locator("#heading")).to_contain_text(f"“{text}”")
        assert page.locator("#hits-unfinished .id").all_inner_texts() == [
            one["id"] for one in repo.json("search", text)
        ]
    expect(page.locator("#hits-closed .id")).to_have_text(["t-schema"])

    page.locator("#card-t-hooks").click()
    expect(page.locator("#bead-head .chip").first).to_have_text("Blocked")
    expect(page.locator("#blocked")).to_contain_text("title of t-api")
    page.keyboard.press("/")
    page.keyboard.type("alone")
    expect(page.locator(".card .id")).to_have_text(["t-alone"])
    page.go_back()
    page.go_back()
    expect(page.locator("#search")).to_have_value("hmac")
    expect(page.locator(".card")).to_have_count(4)
    expect(page.locator("#card-t-hooks")).to_be_focused()
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    page.evaluate("location.hash = 'bead=t-gone'")
    expect(page.locator("main").get_by_role("alert")).to_contain_text("t-gone")


def test_each_epic_has_its_own_critical_path(repo, either, expect):
    two_epics(repo)
    page = either(repo, "bead=t-small")
    page.get_by_text("Show in the graph").click()
    expect(page.locator(".node.critical .id")).to_have_text(["t-s1", "t-s2"])
    page.get_by_label("Epic or group").select_option("t-large")
    expect(page.locator(".node.critical .id")).to_have_text(["t-l1", "t-l2", "t-l3", "t-l4"])
    assert page.locator(".wire.critical").get_attribute("d").count("M") == 3
    width = page.locator("#node-t-l1").bounding_box()["width"]
    page.get_by_label("Zoom out").click()
    assert page.locator("#node-t-l1").bounding_box()["width"] < width
    page.locator("#node-t-s1").click()
    expect(page.locator("#heading")).to_have_text("title of t-s1")


def test_the_page_of_one_graph(repo, visit, expect):
    two_epics(repo)
    page = visit(repo.write("graph.html", repo.bd("graph", "t-small", "--html")).as_uri())
    expect(page.locator("nav a")).to_have_text(["Graph"])
    expect(page.locator(".node")).to_have_count(8)
    expect(page.locator(".node.critical .id")).to_have_text(["t-s1", "t-s2"])


def test_a_filter_gives_right_counts_and_no_dead_link(repo, either, expect):
    checkout(repo)
    repo.bd("label", "add", "t-api", "t-hooks", "pay")
    repo.bd("human", "t-tax", "Outside the filter?")
    repo.tracker("agent-1").claim("t-alone")
    page = either(repo, "", "--label", "pay")
    is_file = page.url.startswith("file:")
    expect(page.locator("#filter")).to_have_text("Only 2 of 9 beads: label pay")
    expect(page.locator(".column h2")).to_have_text(["Ready1", "In progress0", "Blocked1", "Done0"])
    expect(page.locator(".holdup")).to_have_text(["title of t-api3 waiting"])
    expect(page.locator(".need")).to_have_count(0)
    page.locator("#card-t-hooks").click()
    expect(page.locator("#links .name")).to_have_text([f"title of t-{name}" for name in ("api", "epic", "receipt")])
    expect(page.locator("#links a.bead-link")).to_have_count(1 if is_file else 3)
    expect(page.locator("#links").get_by_text("not on this page")).to_have_count(2 if is_file else 0)
    tab(page, "Agents")
    expect(page.locator("tr", has_text="agent-1")).to_contain_text("title of t-alone")


def test_stored_text_stays_text_in_every_view(repo, either, expect):
    script = "[click](javascript:alert(3)) ![x](https://elsewhere.example/x.png)"
    awkward(repo, f"{MARKUP} {ESCAPES}")
    repo.bd("human", "t-d", f"{MARKUP} {script} {ESCAPES}")
    page = either(repo)
    expect(page.locator(".card .title")).to_have_text([f"{MARKUP} {ESCAPES_SPELT}"] * 5)
    page.locator(".need-head").click()
    expect(page.locator(".need .prose a")).to_have_attribute("href", "https://elsewhere.example/x.png")
    for place in ("", "bead=t-a", "bead=t-b", "bead=t-c", "view=graph", "view=agents", "view=trends", "q=alert"):
        page.evaluate("place => new Promise(done => { onhashchange = done; location.hash = 'x=1&' + place })", place)
        expect(page.locator("main")).to_contain_text('<img src=x onerror="alert(2)">')
        assert (page.locator("script").count(), page.locator("img, [href^=javascript]").count()) == (2, 0)
        assert not set(page.locator("#page").text_content()) & set("\x1b\x07\x9b\u202e")


def test_plots_come_from_real_runs_and_an_empty_tracker_says_so(repo, live, expect):
    page = live(repo)
    for view, words in (("Graph", "No bead"), ("Agents", "No agent"), ("Board", "Nothing"), ("Trends", "no gate")):
        tab(page, view)
        expect(page.locator("main")).to_contain_text(words)
    repo.configure("gates:\n  typecheck: none\n  lint: none\n  test: cat fixed")
    repo.bd("start", bead := repo.create("Work"))
    assert repo.run("verify", bead).code == 1
    repo.write("fixed", "yes")
    repo.bd("close", bead)
    expect(page.locator(".headline")).to_have_text(["1", "50%"])
    page.get_by_text("By week").click()
    expect(page.locator("main")).to_contain_text("26 weeks")
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 22)")


def test_a_long_chain_puts_little_on_the_page(repo, live, expect):
    adopt(repo, [record(f"t-{n}", f"step {n} of many", [f"t-{n - 1}"] * (n > 0)) for n in range(2000)])
    page = live(repo)
    expect(page.locator("#column-blocked .count")).to_have_text("1,999")
    page.get_by_text("Show more").click()
    expect(page.locator(".card")).to_have_count(61)
    page.locator("#search").fill("step 1876")
    page.locator("#hits .card").click()
    page.get_by_text("Show in the graph").click()
    expect(page.locator(".node.selected")).to_be_in_viewport()
    expect(page.locator(".node.selected")).to_contain_text("step 1876")
    assert page.locator("*").count() < 300
