"""Measures `bd board --serve` in Chromium, on a generated tracker. Run it with `make bench-board`."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from bd import Tracker
from benchmarks.speed.tables import table
from benchmarks.speed.timing import run
from benchmarks.speed.work import new_tracker

QUIET = ["--disable-gpu", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
SENT = "performance.getEntries().reduce((total, entry) => total + (entry.transferSize ?? 0), 0)"
# Resolves with the time at which the frame that shows the text has been drawn.
SHOWN = """text => new Promise(done => {
    const look = () => document.querySelector("main")?.textContent.includes(text)
        ? requestAnimationFrame(() => done({sinceStart: performance.now(), at: Date.now()})) : setTimeout(look, 5);
    look();
})"""
AGENTS = 8


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4])


def opening(browser: Browser, address: str, server: psutil.Process) -> tuple[float, float, float, int]:
    """In a new profile: seconds until the cards are drawn, CPU time of the server and of the page, and bytes."""
    with browser.new_context() as context:
        page, before = context.new_page(), cpu_seconds(server)
        (tools := context.new_cdp_session(page)).send("Performance.enable")
        page.goto(address, wait_until="commit")
        seconds = page.evaluate(SHOWN, "In progress")["sinceStart"] / 1000
        metrics = {one["name"]: one["value"] for one in tools.send("Performance.getMetrics")["metrics"]}
        return seconds, cpu_seconds(server) - before, metrics["ProcessTime"], page.evaluate(SENT)


def delay(page: Page, tracker: Tracker, number: int) -> float:
    """From the end of another process's write until the page shows it."""
    time.sleep(0.5 + number % 7 / 28)  # so that writes fall all over the server's pause
    tracker.create(title := f"News {number}.", priority=0)
    written = time.time()
    return page.evaluate(SHOWN, title)["at"] / 1000 - written


def idle_share(server: psutil.Process, seconds: float) -> float:
    before = cpu_seconds(server)
    time.sleep(seconds)
    return (cpu_seconds(server) - before) / seconds


def measure(browser: Browser, address: str, server: psutil.Process, tracker: Tracker, rounds: int, idle: float) -> None:
    alone = idle_share(server, idle)
    first, *later = (opening(browser, address, server) for _ in range(rounds + 1))
    seconds, serving, drawing, sent = map(statistics.median, zip(*later, strict=True))
    page = browser.new_page()
    page.goto(address)
    delays = [delay(page, tracker, number) for number in range(rounds)]
    time.sleep(3)
    watched = idle_share(server, idle)
    rows = [
        ["Cards drawn, the first visit", f"{first[0]:.2f} s", "1 s"],
        ["Cards drawn, median", f"{seconds:.2f} s", "1 s"],
        ["CPU time for that, in the server and in the page", f"{serving:.2f} s, {drawing:.2f} s", ""],
        ["Sent by then", f"{sent / 1000:.0f} kB", "500 kB"],
        ["A change appears, median and worst", f"{statistics.median(delays):.2f} s, {max(delays):.2f} s", "1 s"],
        ["Idle, with no page open", f"{alone:.2%} of a core", "1%"],
        ["Idle, with a page open", f"{watched:.2%} of a core", "1%"],
    ]
    table(f"The live board (load average {os.getloadavg()[0]:.1f})", ["", "Measured", "Target"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beads", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--idle", type=float, default=30, help="seconds for which to watch an idle server")
    options = parser.parse_args()
    if not (chromium := shutil.which("chromium")):
        sys.exit("chromium is not on the PATH. Install it, then run this again.")
    program = str(Path(sys.executable).with_name("bd"))
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        os.environ.update(HOME=home, XDG_STATE_HOME=home, GIT_CONFIG_NOSYSTEM="1")
        Path(home, ".gitconfig").write_text("[user]\nname = lead\nemail = lead@example.com\n")
        new_tracker(program, folder := Path(home, "project"), options.beads)
        for number in range(AGENTS):
            run(folder, program, "--actor", f"agent-{number}", "ready", "--claim")
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        line = [program, "board", "--serve", "--port", "0"]
        with (
            Tracker.open(folder) as tracker,
            psutil.Popen(line, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
        ):
            try:
                address = server.stdout.readline().strip()
                time.sleep(3)
                measure(browser, address, server, tracker, options.rounds, options.idle)
            finally:
                server.terminate()


if __name__ == "__main__":
    main()
