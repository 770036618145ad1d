"""Finds a project's typecheck, lint and test commands from its build files. It runs none of them."""

from bd.workflow.detect.folder import Detected as Detected
from bd.workflow.detect.surveying import Survey as Survey
from bd.workflow.detect.surveying import survey as survey


def detect_gates(root: str) -> dict[str, Detected]:
    """Each gate that was found, with its command and the files that it came from."""
    return survey(root).gates
