"""Adds what is new in the product to the record: `python -m tests.released.extend`. It never takes anything out."""

import os
import sys
import tempfile
from pathlib import Path

from tests.released import record
from tests.released.probes import PROBES
from tests.support import World


def extend(path, current):
    """Raises ValueError, and leaves the file alone, if `current` breaks what it records."""
    recorded = record.parse(path.read_text(encoding="utf-8")) if path.exists() else {}
    path.write_text(record.render(record.grown(recorded, current)), encoding="utf-8", newline="\n")


def seal(home):
    """Keep the user's settings and agent out of the probes, as the tests do."""
    (home / ".gitconfig").write_text(
        "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n"
    )
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    os.environ.clear()
    os.environ.update(kept, HOME=str(home), USERPROFILE=str(home), GIT_CONFIG_NOSYSTEM="1")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        seal(Path(scratch))
        for part, probe in PROBES.items():
            with World(Path(scratch, part)) as world:
                current = probe(world)
            try:
                extend(record.FOLDER / f"{part}.txt", current)
            except ValueError as error:
                sys.exit(f"{part}.txt was left alone, because the product breaks it:\n{error}")


if __name__ == "__main__":
    main()
