"""Makes the pictures of the board: agents work a small project for real, and Chromium photographs it.

Run `python docs/make_picture.py`, with `chromium` on the PATH. The browser tests look at the same project.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bd.api import asking, delivering, finishing, opening, ticking, waiting, worktrees, writing
from bd.text.times import HOUR, MINUTE
from bd.tracker.closing import Closing

FOLDER = Path(__file__).parent
SIZE = {"width": 1320, "height": 900}
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
QUIET += ["--disable-component-update", "--disable-sync", "--disable-lcd-text"]

CONFIG = """
gates:
  typecheck: none
  lint: none
  test: python3 -BS -m unittest -q
"""
FILES = {
    "tax.py": "def total(net):\n    return net * 120 // 100\n",
    "test_tax.py": """import unittest

from tax import total


class Totals(unittest.TestCase):
    def test_whole(self):
        self.assertEqual(total(100), 120)

    def test_rounds_down(self):
        self.assertEqual(total(9), 10)
""",
}
ROUNDING = """Totals are **cut** to whole cents, so we charge too little on small orders.

| Net | Charged | Due |
|---|---|---|
| 9 | 10 | 11 |

Round half up in `tax.total`, as the [tax office asks](https://example.com/rounding)."""
CRITERIA = "- [ ] Totals round to the nearest cent\n- [ ] Whole amounts stay as they are"

# Key, title, type, priority, what it waits for.
CHECKOUT = [
    ("schema", "Add the orders and payments tables", "task", 1, []),
    ("cart", "Keep the cart across sessions", "feature", 2, []),
    ("api", "Payment API with idempotent retries", "feature", 1, ["schema"]),
    ("tax", "Round tax to the nearest cent", "task", 0, []),
    ("address", "Validate delivery addresses", "feature", 1, ["schema"]),
    ("form", "Checkout form with saved cards", "feature", 1, ["api", "address", "cart"]),
    ("hooks", "Handle the provider's webhooks", "task", 2, ["api"]),
    ("receipts", "Email a receipt after each payment", "feature", 2, ["hooks", "tax"]),
    ("e2e", "End-to-end test of a purchase", "task", 2, ["form", "receipts"]),
]
OTHERS = [
    ("tokens", "Refresh expired session tokens", "task", 1, []),
    ("coupons", "Apply coupons before tax", "feature", 2, []),
    ("search", "Search the catalogue by colour", "feature", 2, []),
    ("limit", "Rate-limit the login endpoint", "task", 1, ["tokens"]),
    ("images", "Serve product images as WebP", "task", 2, []),
    ("flaky", "The stock test fails around midnight", "bug", 2, []),
    ("sdk", "Move to version 9 of the payment SDK", "chore", 3, []),
]


def switch(module: str, name: str) -> dict[str, str]:
    """A stand-in for a feature, with its test."""
    test = f"import unittest\n\nimport {module}\n\n\nclass Test(unittest.TestCase):\n    def test_on(self):\n"
    return {f"{module}.py": f"{name} = True\n", f"test_{name}.py": f"{test}        self.assertTrue({module}.{name})\n"}


class Shop(contextlib.ExitStack):
    """A project whose clock is `ago` behind."""

    def __init__(self, root: Path, env: dict[str, str]) -> None:
        super().__init__()
        self.root, self.env, self.ago = root, env, 80 * HOUR
        self._now = time.time_ns() // 1000
        self.ids: dict[str, str] = {}

    def git(self, *words: str, folder: Path | None = None) -> None:
        subprocess.run(["git", *words], cwd=folder or self.root, env=self.env, check=True, capture_output=True)

    def acting(self, actor: str, folder: Path | None = None) -> opening.Context:
        ctx = opening.open_tracker(
            str(folder or self.root), env=self.env, actor=actor, clock=lambda: self._now - self.ago
        )
        return self.enter_context(ctx)

    def found(self) -> None:
        self.root.mkdir()
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "lead")
        self.git("config", "user.email", "lead@example.com")
        self.enter_context(opening.init_tracker(str(self.root), env=self.env, prefix="shop"))
        for name, text in FILES.items():
            (self.root / name).write_text(text)
        (self.root / ".beads/config.yaml").write_text(f"issue-prefix: shop{CONFIG}")
        self.git("add", "-A")
        self.git("commit", "-qm", "Begin the shop")
        drafts = [{"key": "checkout", "id": "shop-pay", "title": "Checkout", "issue_type": "epic", "priority": 3}]
        for row in (*CHECKOUT, *OTHERS):
            draft = dict(zip(("key", "title", "issue_type", "priority", "deps"), row, strict=True))
            drafts.append(draft | ({"parent": "checkout", "id": f"shop-pay.{len(drafts)}"} if row in CHECKOUT else {}))
        drafts[4] |= {"description": ROUNDING, "acceptance_criteria": CRITERIA, "labels": ["billing"]}
        made = writing.create_many(self.acting("lead"), drafts)
        self.ids = {draft["key"]: bead.id for draft, bead in zip(drafts, made, strict=True)}

    def work(self, agent: str, key: str, ago: int, files: dict[str, str] | None = None) -> opening.Context:
        self.ago = ago
        folder = Path(worktrees.start(self.acting(agent), self.ids[key]).worktree["path"])
        files = files or switch(key, key)
        for name, text in files.items():
            (folder / name).write_text(text)
        self.git("add", "--", *files, folder=folder)
        self.git("commit", "-qm", f"Work on {key}", folder=folder)
        return self.acting(agent, folder)

    def close(self, ctx: opening.Context, key: str, reason: str = "It works, and has a test.") -> None:
        finishing.close(ctx, self.ids[key], Closing(reason))

    def land(self, *keys: str) -> None:
        delivering.land(self.acting("lead"), [self.ids[key] for key in keys])


def build_project(root: Path, env: dict[str, str]) -> dict[str, str]:
    """Returns the beads' ids by their keys."""
    with Shop(root, env) as shop:
        shop.found()
        ids = shop.ids
        shop.close(shop.work("agent-1", "schema", 50 * HOUR), "schema")
        shop.close(shop.work("agent-2", "tokens", 26 * HOUR), "tokens")
        shop.land("schema", "tokens")
        # Each passes by itself, and the two conflict.
        shop.close(shop.work("agent-3", "cart", 3 * HOUR, switch("prices", "cart")), "cart")
        shop.close(shop.work("agent-2", "coupons", 2 * HOUR, switch("prices", "coupons")), "coupons")
        shop.land("cart", "coupons")
        waiting.create(shop.acting("lead"), ids["sdk"], "gh:pr", await_id="412")
        shop.work("agent-4", "search", 41 * MINUTE)

        skipped = FILES["test_tax.py"].replace(
            "    def test_rounds", '    @unittest.skip("later")\n    def test_rounds'
        )
        rounded = FILES["tax.py"].replace("net * 120 // 100", "round(net * 1.2)")
        third = shop.work("agent-3", "tax", 18 * MINUTE, {"tax.py": rounded, "test_tax.py": skipped})
        for box in "12":
            ticking.tick(third, ids["tax"], box, "total(9) is 11, and total(100) is still 120")
        shop.close(third, "tax", "Totals now round to the nearest cent.")
        finishing.verify(shop.work("agent-1", "api", 12 * MINUTE), ids["api"])
        second = shop.work("agent-2", "address", 7 * MINUTE)
        asking.ask(second, ids["address"], "Do we ship to PO boxes? The carrier's API rejects them.")
    return ids


def main() -> None:
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        sys.exit("chromium is not on the PATH. Install it, then run this again.")
    with tempfile.TemporaryDirectory() as home, sync_playwright() as playwright:
        root, env = Path(home, "shop"), {"HOME": home, "PATH": os.environ["PATH"]}
        ids = build_project(root, env)
        line = [sys.executable, "-m", "bd", "board", "--serve", "--port", "0"]
        with subprocess.Popen(line, cwd=root, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                browser = playwright.chromium.launch(executable_path=chromium, args=QUIET, env=env)
                page = browser.new_page(viewport=SIZE, device_scale_factor=1.5)
                page.goto(server.stdout.readline())
                page.locator(".card").first.wait_for()
                page.screenshot(path=FOLDER / "board.png")
                page.locator(f"[id='card-{ids['tax']}']").click()
                page.mouse.move(0, 0)
                bottom = sum(page.locator("#change .diff").bounding_box()[side] for side in ("y", "height"))
                whole = {"x": 0, "y": 0, "width": SIZE["width"], "height": bottom + 8}
                page.screenshot(path=FOLDER / "bead.png", full_page=True, clip=whole)
            finally:
                server.terminate()
    print(f"Wrote board.png and bead.png in {FOLDER}.")


if __name__ == "__main__":
    main()
