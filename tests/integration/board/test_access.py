"""Every screen is usable in light and dark, on a phone, and by the keyboard alone."""

import itertools
import os
import runpy

import pytest

from tests.support import PROJECT
from tests.views.scenes import CJK, checkout

AXE = PROJECT / ".clients/axe/node_modules/axe-core/axe.min.js"
FAULTS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .flatMap(rule => rule.nodes.map(node => `${rule.impact} ${rule.id}: ${node.target} ${node.failureSummary}`))"""

pytestmark = pytest.mark.integration


@pytest.mark.skipif(not AXE.exists(), reason="`make integration` installs axe-core")
def test_axe_finds_no_fault_and_nothing_overflows(world, live, expect):
    project = world.folder(".").path / "shop"
    ids = runpy.run_path(str(PROJECT / "docs/make_picture.py"))["build_project"](project, dict(os.environ))
    shop = world.folder("shop")
    shop.bd("update", ids["form"], "--title", "x" * 150 + CJK, "--description", "```\n" + "wide " * 80 + "\n```")
    page = live(shop)
    page.evaluate(AXE.read_text(encoding="utf-8"))
    screens = {
        "view=board": [".question .need-head", ".silent .need-head", ".landing .need-head", ".doubts .need-head"],
        f"bead={ids['tax']}": ["#runs summary"],
        f"bead={ids['address']}": ["#edit", "#linking summary", "#action-reopen", "text=Send answer"],
        f"bead={ids['form']}": [],
        **{place: [] for place in ("view=graph", "view=agents", "view=trends", "q=pay", "new=1", "bead=gone")},
    }
    faults = []
    for place, clicks in screens.items():
        page.evaluate("place => new Promise(done => { onhashchange = done; location.hash = place })", place)
        for target in clicks:
            page.locator(target).first.click()
        expect(page.locator(".loading, [aria-disabled=true]")).to_have_count(0)
        page.evaluate("scrollTo(0, 0)")
        for width, scheme in itertools.product((360, 1280), ("light", "dark")):
            page.set_viewport_size({"width": width, "height": 720})
            page.emulate_media(color_scheme=scheme)
            faults += [f"{place}, {width}, {scheme}: {fault}" for fault in page.evaluate(FAULTS)]
            assert page.evaluate("document.documentElement.scrollWidth") == width, place
    assert faults == []


def test_the_keyboard_alone_will_do(repo, live, expect):
    checkout(repo)
    repo.bd("human", "t-tax", "Round up?")
    page = live(repo)

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.evaluate("target => document.activeElement.matches(target)", target):
                assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
                return
        pytest.fail(f"Tab never reached {target}")

    tab_to(".need-head")
    page.keyboard.press("Enter")
    tab_to("textarea")
    page.keyboard.type("Yes / always")
    tab_to("[type=submit]")
    page.keyboard.press("Enter")
    expect(page.locator("#needs.calm")).to_be_focused()
    assert repo.json("comments", "t-tax")[-1]["text"] == "Response: Yes / always"

    tab_to("#card-t-api")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="title of t-api")).to_be_focused()
    tab_to("#edit")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Title")).to_be_focused()
    page.keyboard.press("End")
    page.keyboard.type("!\n")
    expect(page.locator("#edit")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator("#card-t-api")).to_be_focused()
    expect(page.locator("#card-t-api .title")).to_have_text("title of t-api!")

    page.keyboard.press("/")
    page.keyboard.type("hooks")
    expect(page.locator("#hits .card")).to_have_count(1)
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#heading")).to_be_focused()
    tab_to("#in-graph")
    page.keyboard.press("Enter")
    expect(page.locator(".node.selected")).to_be_visible()
    tab_to("#node-t-receipt")
