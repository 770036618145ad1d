"""Creating and changing beads from the page."""

import pytest

from tests.views.scenes import adopt, checkout, record

pytestmark = pytest.mark.integration


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_every_edit_is_made_in_the_persons_name_and_a_refusal_keeps_the_text(repo, live, expect):
    checkout(repo)
    page = live(repo)
    page.get_by_role("link", name="New bead").click()
    page.get_by_label("Description").fill("Line one\n\n`two` é")
    page.get_by_label("Type").select_option("bug")
    page.get_by_label("Labels").fill("api, ui")
    page.get_by_label("Part of").fill("t-epic")
    press(page, "Create")
    expect(page.locator("form").get_by_role("alert")).to_contain_text("title is empty")
    expect(page.get_by_label("Description")).to_have_value("Line one\n\n`two` é")
    page.get_by_label("Title").fill("Refunds")
    press(page, "Create")
    expect(page.locator("#description code")).to_have_text("two")
    bead = page.url.rpartition("=")[2]

    press(page, "P0")
    expect(page.get_by_role("button", name="P0")).to_have_attribute("aria-pressed", "true")
    press(page, "Edit")
    page.get_by_label("Title").fill("Partial refunds")
    page.get_by_label("Labels").fill("api, money")
    press(page, "Save")
    expect(page.locator("#heading")).to_have_text("Partial refunds")
    page.get_by_label("Comment as lead").fill("Seen twice")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#talk .entry")).to_contain_text("Seen twice")
    expect(page.get_by_label("Comment as lead")).to_have_value("")

    page.get_by_text("Add a link").click()
    page.get_by_label("Other bead").fill("title of t-ta")
    expect(page.locator("datalist option")).to_have_attribute("value", "t-tax")
    page.get_by_label("Other bead").fill("t-tax")
    press(page, "Link")
    expect(page.locator("#bead-head .chip").first).to_have_text("Blocked")
    expect(page.get_by_label("Other bead")).to_have_value("")
    page.get_by_label("This bead").select_option("blocks")
    page.get_by_label("Other bead").fill("t-tax")
    press(page, "Link")
    expect(page.locator("#linking").get_by_role("alert")).to_contain_text("would create a cycle")
    expect(page.get_by_label("Other bead")).to_have_value("t-tax")
    press(page, "Remove the link with t-tax")

    for action, words, status in (
        ("Defer", "+3d", "Deferred"),
        ("Close as not done", "No", "Closed"),
        ("Reopen", "Yes", "Open"),
    ):
        press(page, f"{action}…")
        page.locator("#actions").get_by_role("textbox").fill(words)
        press(page, action)
        expect(page.locator("#bead-head .chip").first).to_have_text(status)
    shown = repo.show(bead)
    assert [shown[name] for name in ("description", "issue_type", "priority", "labels", "parent")] == [
        *("Line one\n\n`two` é", "bug", 0, ["api", "money"], "t-epic")
    ]
    assert {entry["actor"] for entry in repo.json("history", bead)} == {"lead"}


def test_an_edit_from_a_stale_form_overwrites_nothing_silently(repo, live, expect):
    adopt(repo, [record("t-a", description="First", design="Kept\r\nas it is")])
    page = live(repo, "bead=t-a")
    press(page, "Edit")
    page.get_by_label("Description").fill("Mine")
    repo.bd("update", "t-a", "--description", "Theirs", "--title", "Their title", "--add-label", "theirs")
    expect(page.locator("#heading")).to_have_text("Their title")
    press(page, "Save")
    expect(page.locator("#editor").get_by_role("alert")).to_contain_text("Someone changed the description")
    expect(page.locator(".newer pre")).to_have_text("Theirs")
    expect(page.get_by_label("Description")).to_have_value("Mine")
    assert repo.show("t-a")["description"] == "Theirs"
    press(page, "Replace it with mine")
    expect(page.locator("#description .prose")).to_have_text("Mine")
    shown = repo.show("t-a")
    assert (shown["title"], shown["labels"], shown["design"]) == ("Their title", ["theirs"], "Kept\r\nas it is")


def test_read_only_offers_no_edit(repo, either, expect):
    repo.bd("human", bead := repo.create("Ship?"), "Where to?")
    page = either(repo, f"bead={bead}", "--readonly")
    expect(page.locator("main")).to_contain_text("Needs you: questionWhere to?")
    expect(page.locator("main button, form, #new-bead")).to_have_count(0)
