"""Plays an agent for `bd run --command`, in the demo's project. Like a real one, it goes by its briefing alone."""

import json
import os
import subprocess
import sys
from pathlib import Path

PARTS = {
    "shout": "from greeting import welcome\n\n\ndef shout(name):\n    return welcome(name).upper()\n",
    "whisper": "from greeting import welcome\n\n\ndef whisper(name):\n    return welcome(name).lower()\n",
    "toast": "from shout import shout\n\n\ndef toast(name):\n    return shout(name) * 3\n",
    "translated": "def welcome(name):\n    return f'Olá, {name}!'\n",
}


def write(part: str, text: str, last_words: str) -> None:
    Path(f"{part}.py").write_text(text, encoding="utf-8")
    print(json.dumps({"type": "result", "result": last_words, "total_cost_usd": 0}))


briefing, bead = sys.stdin.buffer.read().decode(), os.environ["BEADS_BEAD"]
title = next(line for line in briefing.splitlines() if line.startswith(f"✓ Started {bead} "))
part = next((name for name in PARTS if f"Add {name}" in title), "translated")

if part == "translated" and "Response: Portuguese" not in briefing:
    subprocess.run([sys.executable, "-m", "bd", "human", bead, "Into which language?"], check=True)
elif part == "whisper" and "Why the last attempt failed" not in briefing:
    write(part, PARTS[part].replace("welcome", "greet"), "Done, and all tests pass.")
else:
    write(part, PARTS[part], f"Added {part}.py.")
