"""Who gets in, and how the server starts and stops. What the page does is in tests/integration/board."""

import json
import os
import sys
import time

import psutil
import pytest

from bd.web.actions import Actions
from tests.web.serving import Server

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def test_only_its_owner_gets_in(repo):
    bead = repo.create("A private title")
    comment = json.dumps({"bead": bead, "text": "Hello"})
    with Server(repo) as server:
        own = f"127.0.0.1:{server.port}"
        assert [one.laddr.ip for one in psutil.Process(server.process.pid).net_connections()] == ["127.0.0.1"]
        intruders = [{"Authorization": given} for given in ("", "Bearer ", "Bearer é", f"Bearer {server.token[:-1]}")]
        intruders += [{"Host": f"board.example:{server.port}"}, {"Host": "127.0.0.1"}]
        intruders += [{"Origin": origin} for origin in ("http://board.example", "null", "http://127.0.0.1:1")]
        for path, body in (("/", None), ("/news", None), (f"/read/bead?bead={bead}", None), ("/do/comment", comment)):
            assert [server.ask(path, body, **headers).status for headers in intruders] == [403] * len(intruders)
        assert server.ask(f"/do/comment?token={server.token}", comment, Authorization="").status == 403
        assert server.ask("/do/comment").status == 405
        assert "comments" not in repo.show(bead)

        page = server.ask(f"/?token={server.token}", Authorization="", Host=f"localhost:{server.port}")
        policy = page.headers["Content-Security-Policy"]
        assert (page.status, b"A private title" in page.body, page.headers["Set-Cookie"]) == (200, False, None)
        assert all(rule in policy for rule in ("default-src 'none'", "frame-ancestors 'none'", "script-src 'sha256-"))
        assert "unsafe" not in policy
        assert server.ask("/do/comment", comment, Origin=f"http://{own}").status == 200
        assert [(one["author"], one["text"]) for one in repo.json("comments", bead)] == [("tester", "Hello")]


def test_a_bad_request_gets_words_and_ctrl_c_ends_it_quietly(repo):
    bead = repo.create("First")
    with Server(repo) as server:
        for body in (
            "",
            "[1]",
            "null",
            '{"bead": 1}',
            '{"self": 1}',
            json.dumps({"bead": bead, "text": "x", "more": 1}),
        ):
            assert server.ask("/do/comment", body).json["code"] == "invalid_input", body
        assert server.do("edit", bead=bead, changes={"status": ["open", "closed"]}, add=[], remove=[])["hint"]
        assert server.do("_done")["code"] == server.read("bead", bead="t-none")["code"] == "not_found"
        assert "invalid limit" in server.read("board", limit="many")["error"]
        assert "cannot serve on port" in repo.run("board", "--serve", "--port", server.port).err
        assert (server.interrupt(), server.process.returncode) == (
            "Whoever has this address acts as tester. Ctrl-C stops the board.\n",
            0,
        )


def test_read_only_refuses_every_action_and_has_its_own_token(repo, sealed):
    with Server(repo) as first:
        assert (sealed / ".local/state/bd/board-key").stat().st_mode & 0o777 == 0o600
    with Server(repo, "--readonly", port=first.port) as server:
        assert server.token != first.token
        assert {server.do(name)["code"] for name in vars(Actions) if name[0] != "_"} == {"read_only"}
        assert server.read("frame")["writable"] is False


def test_the_browser_is_started_with_an_address_that_works_once(repo, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/draft && mv {tmp_path}/draft {tmp_path}/opened\n')
    browser.chmod(0o755)
    with Server(repo, "--open", env={"BROWSER": str(browser)}) as server:
        deadline = time.monotonic() + 60
        while not (tmp_path / "opened").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        path = (tmp_path / "opened").read_text().strip().removeprefix(f"http://127.0.0.1:{server.port}")
        assert server.token not in path
        assert server.ask(path, Authorization="").headers["Location"] == f"/?token={server.token}"
        assert server.ask(path, Authorization="").status == 403


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--serve --port 70000", "cannot serve on port 70000"),
        ("--serve --html x.html", "--serve and --html exclude each other"),
        ("--serve --json", "--serve and --json exclude each other"),
        ("--serve --parent t-none", "not found"),
        ("--port 0", "belong to --serve"),
    ],
)
def test_a_mistake_ends_the_command(repo, flags, cause):
    result = repo.run("board", *flags.split())
    assert result.code == 1 and cause in result.err


def test_without_the_extra_it_says_what_to_install(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "bd.web.server", raising=False)
    assert "pip install starlette uvicorn" in repo.run("board", "--serve").err
    assert "<!doctype html>" in repo.bd("board", "--html", "-")
