"""One Chromium for all of the board's tests."""

import contextlib
import os
import shutil

import pytest

from tests.web.serving import Server

QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync"]
# The browser's own word on a refusal, a server that is away, or a watch that has ended.
EXPECTED = ("Failed to load resource",)


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        home = {"HOME": str(tmp_path_factory.mktemp("browser")), "PATH": os.environ["PATH"]}
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET, env=home)


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


@pytest.fixture
def visit(browser):
    """Opens an address. No test may see a script error, a dialog, a breach of the policy or a request for elsewhere."""
    faults, context = [], browser.new_context(viewport={"width": 1280, "height": 720})
    context.set_default_timeout(60_000)

    def open_page(address):
        own = address.partition("?")[0].partition("#")[0]
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.text.startswith(EXPECTED) or faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(address)
        page.locator("#heading").wait_for()
        return page

    yield open_page
    context.close()
    assert faults == []


@pytest.fixture
def serve():
    with contextlib.ExitStack() as servers:
        yield lambda folder, *flags, **how: servers.enter_context(Server(folder, *flags, **how))


@pytest.fixture
def live(visit, serve):
    """The served page of a folder, for a person called lead."""
    return lambda folder, place="", *flags: visit(f"{serve(folder, '--actor', 'lead', *flags).address}#{place}")


@pytest.fixture
def saved(visit, tmp_path):
    def open_file(folder, place="", *flags):
        (tmp_path / "page.html").write_text(folder.bd("board", "--html", "-", *flags), encoding="utf-8")
        return visit(f"{(tmp_path / 'page.html').as_uri()}#{place}")

    return open_file


@pytest.fixture(params=["live", "saved"])
def either(request):
    return request.getfixturevalue(request.param)
