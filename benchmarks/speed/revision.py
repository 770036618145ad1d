"""Takes bd's code, as of some commit, out of this repository."""

import io
import subprocess
import zipfile
from pathlib import Path

PROJECT = Path(__file__).parents[2]
RELEASED = "ca14c8b1165866b9f2ecf28f613efe4670a74144"
SHIPPED = ("bd", "skills", "workflows", "pyproject.toml")


def is_here(revision: str) -> bool:
    """A shallow clone and a source archive lack earlier commits."""
    words = ["git", "cat-file", "-e", f"{revision}^{{commit}}"]
    return subprocess.run(words, cwd=PROJECT, capture_output=True).returncode == 0


def unpack(revision: str, folder: Path) -> None:
    """With `folder` on PYTHONPATH, that revision is the `bd` that Python imports."""
    words = ["git", "archive", "--format=zip", revision, *SHIPPED]
    archive = subprocess.run(words, cwd=PROJECT, check=True, capture_output=True).stdout
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        files.extractall(folder)
