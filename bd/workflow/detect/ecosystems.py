"""The ecosystems that are known, one row each."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bd.workflow.detect import node, python
from bd.workflow.detect.choosing import Candidate, task_candidates
from bd.workflow.detect.folder import Detected, Folder, strings


class Command(NamedTuple):
    """It applies if one of `files` exists, or else the manifest, and that file has a match for `mention`."""

    gate: str
    run: str
    files: tuple[str, ...] = ()
    mention: str = ""


class Ecosystem(NamedTuple):
    """`tasks` is a runner and its call, which come before `commands`. With `nests`, one build covers those inside it.

    In a command, `{tool}` is the `wrapper` if the folder has it and else the name, and `{manifest}` is the file found.
    `{options}` turn on CMake's tests.
    """

    name: str
    manifests: tuple[str, ...]
    commands: Sequence[Command] = ()
    tasks: tuple[str, str] | None = None
    wrapper: str = ""
    nests: bool = False
    yields_to: tuple[str, ...] = ()
    own_candidates: Callable[[Folder, str], Iterator[Candidate]] | None = None
    own_setup: Callable[[Folder], tuple[Folder, Detected] | None] | None = None

    def candidates(self, folder: Folder, gate: str) -> Iterator[Candidate]:
        if self.own_candidates:
            yield from self.own_candidates(folder, gate)
        bundled = "bundle exec " if self.name == "ruby" and folder.find("Gemfile") else ""
        if self.tasks:
            launch = _in_vendor if self.name == "php" else lambda command: bundled + command
            yield from task_candidates(folder, self.tasks[0], gate, bundled + self.tasks[1], launch)
        for command in (command for command in self.commands if command.gate == gate):
            files = command.files or self.manifests
            if source := folder.mentions(command.mention, *files) if command.mention else folder.first(*files):
                options = _cmake_test_options(folder) if self.name == "cmake" else ""
                run = command.run.format(tool=self._tool(folder), manifest=shlex.quote(source), options=options)
                yield Candidate(run if gate == "setup" else bundled + run, folder.named(source))
                return

    def setup(self, folder: Folder) -> tuple[Folder, Detected] | None:
        if self.own_setup:
            return self.own_setup(folder)
        found = next(self._replace(tasks=None).candidates(folder, "setup"), None)
        return (folder, Detected(found.command, found.source)) if found else None

    def _tool(self, folder: Folder) -> str:
        if not self.wrapper or not folder.find(self.wrapper):
            return self.name
        if sys.platform == "win32":
            return self.wrapper
        return f"./{self.wrapper}" if os.access(folder.file(self.wrapper), os.X_OK) else f"sh {self.wrapper}"

    def is_built_by(self, outer: Folder, inner: Folder) -> bool:
        if self.name != "cargo":
            return self.nests
        excluded = [outer.at(name) for name in strings(outer.value("Cargo.toml", "workspace", "exclude"))]
        is_apart = inner.value("Cargo.toml", "workspace") is not None or any(one.holds(inner) for one in excluded)
        return outer.value("Cargo.toml", "workspace") is not None and not is_apart


def _cmake_test_options(folder: Folder) -> str:
    """A library often builds its tests only when it is asked to."""
    option = r"(?im)^\s*option\(\s*(\w*?(?:BUILD|ENABLE)_TEST(?:S|ING)?)\s[^\n]*\bOFF\s*\)"
    return "".join(f" -D{name}=ON" for name in re.findall(option, folder.text("CMakeLists.txt")))


def _in_vendor(command: str) -> str:
    return command if "/" in command.split(" ")[0] else f"vendor/bin/{command}"


_GRADLE_FILES = ("build.gradle*", "*/build.gradle*", "gradle/libs.versions.toml")
_CMAKE_BUILD = "cmake -S . -B build{options} && cmake --build build"
_CTEST = "ctest --test-dir build --output-on-failure --no-tests=error"
_TESTING = r"(?i:enable_testing|include *\( *CTest)"
_FLUTTER = r"sdk: *flutter"

ECOSYSTEMS = (
    Ecosystem("python", python.MANIFESTS, own_candidates=python.candidates, own_setup=python.setup),
    Ecosystem("node", (node.MANIFEST,), own_candidates=node.candidates, own_setup=node.setup),
    Ecosystem(
        "deno",
        ("deno.json", "deno.jsonc"),
        tasks=("deno", "deno task"),
        nests=True,
        commands=[
            Command("typecheck", "deno check ."),
            Command("lint", "deno lint"),
            Command("test", "deno test"),
        ],
    ),
    Ecosystem(
        "go",
        ("go.mod",),
        [
            Command("typecheck", f"go build -o {os.devnull} ./..."),  # one main package would leave its binary behind
            Command("lint", "golangci-lint run", (".golangci.*",)),
            Command("lint", "go vet ./..."),
            Command("test", "go test ./..."),
        ],
    ),
    Ecosystem(
        "cargo",
        ("Cargo.toml",),
        [
            Command("typecheck", "cargo check --workspace --all-targets"),
            Command("lint", "cargo clippy --workspace --all-targets -- -D warnings"),
            Command("test", "cargo test --workspace"),
        ],
    ),
    Ecosystem(
        "mvn",
        ("pom.xml",),
        wrapper="mvnw",
        nests=True,
        commands=[
            Command("typecheck", "{tool} -B test-compile"),
            Command("lint", "{tool} -B spotless:check", mention="spotless-maven-plugin"),
            Command("lint", "{tool} -B checkstyle:check", mention="maven-checkstyle-plugin"),
            Command("test", "{tool} -B test"),
        ],
    ),
    Ecosystem(
        "gradle",
        ("build.gradle*", "settings.gradle*"),
        wrapper="gradlew",
        nests=True,
        yields_to=("mvn",),
        commands=[
            Command("typecheck", "{tool} assembleDebug", _GRADLE_FILES, r"com\.android\.|plugins\.android"),
            Command("typecheck", "{tool} assemble", _GRADLE_FILES, "multiplatform"),
            Command("typecheck", "{tool} testClasses"),
            Command("lint", "{tool} spotlessCheck", _GRADLE_FILES, "spotless"),
            Command("lint", "{tool} detekt", _GRADLE_FILES, "detekt"),
            Command("lint", "{tool} ktlintCheck", _GRADLE_FILES, "ktlint"),
            Command("lint", "{tool} checkstyleMain", _GRADLE_FILES, "checkstyle"),
            Command("test", "{tool} allTests", _GRADLE_FILES, "multiplatform"),
            Command("test", "{tool} test"),
        ],
    ),
    Ecosystem(
        "sbt",
        ("build.sbt",),
        nests=True,
        commands=[
            Command("typecheck", "sbt -batch Test/compile"),
            Command("lint", "sbt -batch scalafmtCheckAll", ("project/plugins.sbt",), "sbt-scalafmt"),
            Command("test", "sbt -batch test"),
        ],
    ),
    Ecosystem(
        "julia",
        ("Project.toml",),
        [Command("test", 'julia --project -e "using Pkg; Pkg.test()"', ("test/runtests.jl",))],
    ),
    Ecosystem("lein", ("project.clj",), [Command("test", "lein test")], nests=True),
    Ecosystem(
        "dotnet",
        ("*.sln", "*.slnx", "*.csproj", "*.fsproj"),
        nests=True,
        commands=[
            Command("typecheck", "dotnet build {manifest}"),
            Command("test", "dotnet test {manifest}"),
        ],
    ),
    Ecosystem(
        "ruby",
        ("Gemfile", "Rakefile", "*.gemspec", ".rspec"),
        tasks=("rake", "rake"),
        commands=[
            Command("setup", "bundle install", ("Gemfile",)),
            Command("typecheck", "srb tc", ("sorbet/config",)),
            Command("typecheck", "steep check", ("Steepfile",)),
            Command("lint", "standardrb", (".standard.yml",)),
            Command("lint", "rubocop", (".rubocop.yml",)),
            Command("test", "rspec", (".rspec", "spec/spec_helper.rb", "spec/*_spec.rb")),
            Command("test", "rspec", ("Gemfile",), r"gem .rspec"),
            Command("test", "rails test", ("bin/rails",)),
        ],
    ),
    Ecosystem(
        "php",
        ("composer.json",),
        tasks=("composer", "composer run-script"),
        commands=[
            Command("setup", "composer install --no-interaction"),
            Command("typecheck", "vendor/bin/phpstan analyse", ("phpstan.neon*", "phpstan.dist.neon")),
            Command("typecheck", "vendor/bin/psalm", ("psalm.xml*",)),
            Command("lint", "vendor/bin/phpcs", ("phpcs.xml*", ".phpcs.xml*")),
            Command("lint", "vendor/bin/pint --test", mention="laravel/pint"),
            Command("lint", "vendor/bin/php-cs-fixer fix --dry-run", (".php-cs-fixer*.php",)),
            Command("test", "vendor/bin/pest", mention='"pestphp/pest"'),
            Command("test", "vendor/bin/phpunit", ("phpunit.xml*", "phpunit.dist.xml")),
            Command("test", "vendor/bin/phpunit tests", mention='"phpunit/phpunit"'),
        ],
    ),
    Ecosystem(
        "mix",
        ("mix.exs",),
        nests=True,
        commands=[
            Command("setup", "mix deps.get"),
            Command("typecheck", "mix compile"),
            Command("lint", "mix credo", mention=":credo"),
            Command("lint", "mix format --check-formatted", (".formatter.exs",)),
            Command("test", "mix test"),
        ],
    ),
    Ecosystem(
        "rebar3",
        ("rebar.config",),
        nests=True,
        yields_to=("mix",),
        commands=[
            Command("typecheck", "rebar3 compile"),
            Command("test", "rebar3 do eunit, ct"),
        ],
    ),
    Ecosystem(
        "swift",
        ("Package.swift",),
        [
            Command("typecheck", "swift build"),
            Command("lint", "swiftlint lint", (".swiftlint.yml",)),
            Command("test", "swift test"),
        ],
    ),
    Ecosystem(
        "dart",
        ("pubspec.yaml",),
        [
            Command("setup", "flutter pub get", mention=_FLUTTER),
            Command("setup", "dart pub get"),
            Command("lint", "flutter analyze", mention=_FLUTTER),
            Command("lint", "dart analyze"),
            Command("test", "flutter test", mention=r"flutter_test:"),
            Command("test", "dart test", ("test",)),
        ],
    ),
    Ecosystem(
        "stack", ("stack.yaml",), [Command("typecheck", "stack build"), Command("test", "stack test")], nests=True
    ),
    Ecosystem(
        "cabal",
        ("cabal.project", "*.cabal"),
        nests=True,
        yields_to=("stack",),
        commands=[
            Command("typecheck", "cabal build all"),
            Command("test", "cabal test all"),
        ],
    ),
    Ecosystem(
        "dune", ("dune-project",), [Command("typecheck", "dune build"), Command("test", "dune test")], nests=True
    ),
    Ecosystem(
        "zig",
        ("build.zig",),
        nests=True,
        commands=[
            Command("typecheck", "zig build"),
            Command("test", "zig build test", mention='"test"'),
        ],
    ),
    Ecosystem(
        "cmake",
        ("CMakeLists.txt",),
        nests=True,
        yields_to=("swift", "python", "cargo", "zig", "dart"),
        commands=[
            Command("typecheck", _CMAKE_BUILD),
            Command("test", f"{_CMAKE_BUILD} && {_CTEST}", ("CMakeLists.txt", "test*/CMakeLists.txt"), _TESTING),
        ],
    ),
    Ecosystem(
        "meson",
        ("meson.build",),
        nests=True,
        yields_to=("cmake", "python", "cargo"),
        commands=[
            Command("test", "meson setup build && meson test -C build"),
        ],
    ),
    Ecosystem(
        "bazel",
        ("MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel"),
        nests=True,
        yields_to=("cmake", "go", "cargo", "mvn", "gradle"),
        commands=[
            Command("typecheck", "bazel build //..."),
            Command("test", "bazel test //..."),
        ],
    ),
)


def ecosystems_of(folder: Folder) -> list[Ecosystem]:
    """A second build system for the same code yields to the first. At the root, Python needs no manifest."""
    found = [one for one in ECOSYSTEMS if folder.first(*one.manifests)]
    if ECOSYSTEMS[0] not in found and (folder.path == "." or folder.find("requirements*.txt", "pytest.ini")):
        return [ECOSYSTEMS[0], *_without_rivals(found)]
    return _without_rivals(found)


def _without_rivals(found: list[Ecosystem]) -> list[Ecosystem]:
    return [one for one in found if not any(other.name in one.yields_to for other in found)]
