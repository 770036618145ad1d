"""What `tsc` checks and writes, which its config decides."""

from __future__ import annotations

import posixpath
import shlex
from typing import Any

from bd.workflow.detect.folder import Folder, strings


def setting(folder: Folder, config: str, *keys: str, depth: int = 5) -> Any:
    """A setting of the config, or of one that it extends."""
    value = folder.value(config, *keys)
    for base in reversed(strings(folder.value(config, "extends"))) if depth else ():
        if value is None and base.startswith("."):
            name = posixpath.join(posixpath.dirname(config), base.removesuffix(".json") + ".json")
            value = setting(folder, name, *keys, depth=depth - 1)
    return value


def config_file(path: str) -> str:
    return posixpath.normpath(path if path.endswith(".json") else f"{path}/tsconfig.json")


def lists_no_files(folder: Folder, config: str) -> bool:
    files, include = setting(folder, config, "files"), setting(folder, config, "include")
    return not files and not include and [] in (files, include)


def writes_beside_sources(folder: Folder, config: str) -> bool:
    return not any(setting(folder, config, "compilerOptions", key) for key in ("noEmit", "outDir", "declarationDir"))


def checking_arguments(folder: Folder, config: str = "tsconfig.json") -> list[str]:
    """The arguments of each run that it takes to check the config's files. Without `-b`, references are not checked."""
    is_default = config == "tsconfig.json"
    if not lists_no_files(folder, config):
        unchecked = " --noCheck false" if setting(folder, config, "compilerOptions", "noCheck") else ""
        return [("--noEmit" if is_default else f"--noEmit -p {shlex.quote(config)}") + unchecked]
    listed = folder.value(config, "references")
    paths = [one.get("path") for one in listed if isinstance(one, dict)] if isinstance(listed, list) else []
    references = [config_file(posixpath.join(posixpath.dirname(config), path)) for path in strings(paths)]
    if any(writes_beside_sources(folder, reference) for reference in references):
        return [f"--noEmit -p {shlex.quote(reference)}" for reference in references]
    return ["-b" if is_default else f"-b {shlex.quote(config)}"] if references else []
