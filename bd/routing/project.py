"""What a project is made of: its languages and frameworks, from a bounded look at its files."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from functools import cached_property

_MOST_ENTRIES = 600
_DEEPEST = 6
_MANIFEST_BYTES = 32 * 1024
_MOST_MANIFESTS = 8
_NOT_ITS_OWN = frozenset(("node_modules", "vendor", "venv", "target", "dist", "build", "Pods", "__pycache__"))
_SUFFIXES = {
    "python": "py ipynb",
    "javascript": "js jsx mjs cjs vue svelte astro",
    "typescript": "ts tsx",
    "html": "html css scss",
    "go": "go",
    "rust": "rs",
    "java": "java scala clj",
    "kotlin": "kt",
    "swift": "swift",
    "dart": "dart",
    "ruby": "rb",
    "php": "php",
    "csharp": "cs fs",
    "c": "c cc cpp h hpp m ino zig",
    "elixir": "ex erl",
    "shell": "sh ps1",
    "other": "lua hs ml r jl pl gd al tf sql sol nim",
}
_LANGUAGES = {suffix: language for language, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "pubspec.yaml",
    "Gemfile",
    "composer.json",
    "mix.exs",
)
_FRAMEWORKS = {
    "mobile": "flutter react-native expo",
    "browser": "react vue svelte astro @angular/core solid-js preact vite",
    "server": "express fastify koa hono @nestjs/core next nuxt @sveltejs/kit prisma @supabase/supabase-js firebase "
    "django flask fastapi rails sinatra laravel/framework phoenix",
}
_SERVER_LANGUAGES = frozenset(("python", "go", "rust", "php", "csharp", "elixir"))
_SEPARATORS = dict.fromkeys(map(ord, "\"',:=<>~^[]{}!;"), " ")


class Project:
    def __init__(self, root: str | None) -> None:
        self._root = root

    def has_code(self) -> bool:
        return any(_language_of(entry.name) for entry in self._files())

    @cached_property
    def traits(self) -> frozenset[str]:
        """Its languages, its frameworks, and which of `mobile`, `browser` and `server` they add up to."""
        files = list(self._files())
        traits = {language for entry in files if (language := _language_of(entry.name))}
        manifests = [entry.path for entry in files if entry.name in _MANIFESTS][:_MOST_MANIFESTS]
        named = {name for path in manifests for name in _names_in(path)}
        for side, frameworks in _FRAMEWORKS.items():
            if used := named.intersection(frameworks.split()):
                traits |= {side, *used}
        if any(entry.name in ("AndroidManifest.xml", "project.pbxproj") for entry in files):
            traits.add("mobile")
        if "html" in traits:
            traits.add("browser")
        if traits & _SERVER_LANGUAGES:
            traits.add("server")
        return frozenset(traits)

    def _files(self) -> Iterator[os.DirEntry[str]]:
        """The shallowest first, so that a large project costs what a small one does."""
        folders = [(self._root, 0)] if self._root else []
        left = _MOST_ENTRIES
        for folder, depth in folders:
            with contextlib.suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if (left := left - 1) < 0:
                        return
                    if entry.name.startswith(".") or entry.name in _NOT_ITS_OWN:
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        folders += [(entry.path, depth + 1)] if depth < _DEEPEST else []
                    elif entry.is_file():
                        yield entry


def _language_of(name: str) -> str | None:
    return _LANGUAGES.get(os.path.splitext(name)[1][1:].lower())


def _names_in(manifest: str) -> list[str]:
    """Every word of the file. Its formats differ, and a dependency's name is a word in each of them."""
    with contextlib.suppress(OSError), open(manifest, "rb") as file:
        return file.read(_MANIFEST_BYTES).decode(errors="replace").lower().translate(_SEPARATORS).split()
    return []
