import json
import os
import sys

import pytest

from bd.errors import InvalidFile
from bd.workflow.detect import detect_gates, survey


def scripts(**named):
    return json.dumps({"scripts": named})


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "run pytest"}, {}),
        (
            {"pyproject.toml": "[tool.mypy]\n[tool.ruff]\n", "src/app/__init__.py": "", "tests/test_a.py": ""},
            {"typecheck": "mypy src", "lint": "ruff check .", "test": "pytest -q"},
        ),
        (
            {"pyproject.toml": "\ufeff[tool.mypy]\r\nfiles = ['app']\r\n# ruff is next\r\n", "uv.lock": ""},
            {"typecheck": "uv run mypy"},
        ),
        (
            {"requirements-dev.txt": "flake8\npytest>=8", "pyrightconfig.json": "{}"},
            {"typecheck": "pyright", "lint": "flake8", "test": "pytest -q"},
        ),
        (
            {"package.json": scripts(test="vitest run", lint="eslint ."), "tsconfig.json": "", "pnpm-lock.yaml": ""},
            {"typecheck": "pnpm exec tsc --noEmit", "lint": "pnpm run lint", "test": "pnpm run test"},
        ),
        ({"package.json": scripts(test='echo "Error: no test specified" && exit 1')}, {}),
        ({"package.json": '{"scripts": []}'}, {}),
        (
            {"go.mod": "module a"},
            {"typecheck": f"go build -o {os.devnull} ./...", "lint": "go vet ./...", "test": "go test ./..."},
        ),
        (
            {"Cargo.toml": "", "Makefile": ".PHONY: lint\nlint := x\nbuild test: deps\n\techo typecheck:\n"},
            {
                "typecheck": "cargo check --workspace --all-targets",
                "lint": "cargo clippy --workspace --all-targets -- -D warnings",
                "test": "make test",
            },
        ),
        ({"pytest.ini": "", "package.json": scripts(test="jest")}, {"test": "pytest -q && npm run test"}),
        pytest.param(
            {"pytest.ini": "", ".venv/bin/pytest": ""},
            {"test": ".venv/bin/pytest -q"},
            marks=pytest.mark.skipif(sys.platform == "win32", reason="another layout"),
        ),
    ],
)
def test_gates_are_found_from_the_files_at_the_root(folder, files, expected):
    for name, text in files.items():
        folder.write(name, text)
    assert {gate: found.command for gate, found in detect_gates(str(folder.path)).items()} == expected


def test_a_broken_manifest_is_named(folder):
    folder.write("package.json", "{")
    with pytest.raises(InvalidFile, match=r"package\.json: cannot be parsed"):
        detect_gates(str(folder.path))


def found_in(folder, files):
    for name, text in files.items():
        folder.write(name, text)
    return survey(str(folder.path))


def commands(found):
    return {gate: detected.command for gate, detected in found.gates.items()}


@pytest.mark.parametrize(
    ("files", "test"),
    [
        ({"pom.xml": "<project/>", "core/pom.xml": "<project/>"}, "mvn -B test"),
        ({"build.gradle.kts": "", "gradlew": "#!/bin/sh"}, "sh gradlew test"),
        ({"deno.jsonc": '{/* ours */ "tasks": {"test": "deno test -A",}}'}, "deno task test"),
        ({"composer.json": scripts(test=["@unit"], unit="phpunit")}, "composer run-script test"),
        ({"Gemfile": "", "Rakefile": "RSpec::Core::RakeTask.new"}, "bundle exec rake spec"),
        ({"my app.sln": "", "src/App/App.csproj": ""}, "dotnet test 'my app.sln'"),
        ({"mix.exs": ""}, "mix test"),
        (
            {"CMakeLists.txt": 'option(APP_BUILD_TESTS "Tests" OFF)\nENABLE_TESTING()'},
            "cmake -S . -B build -DAPP_BUILD_TESTS=ON && cmake --build build"
            " && ctest --test-dir build --output-on-failure --no-tests=error",
        ),
        ({"Package.swift": "", "CMakeLists.txt": "enable_testing()"}, "swift test"),
        ({"justfile": "test *args: build\n  pytest {{args}}\n\nbuild:\n  cc a.c\n"}, "just test"),
        ({"Taskfile.yml": "tasks:\n  test:\n    cmds: [go test ./...]\n"}, "task test"),
        ({"tox.ini": "[testenv]\ncommands = pytest {posargs}\n"}, "tox -e py"),
        ({"noxfile.py": "@nox.session(name='tests')\ndef go(s):\n    s.run('pytest')\n"}, "nox -s tests"),
        ({"pyproject.toml": "[tool.hatch.envs.default.scripts]\ntest = 'pytest'"}, "hatch run test"),
        ({"pyproject.toml": "[tool.poetry]\n[tool.pytest.ini_options]"}, "poetry run pytest -q"),
        ({"pyproject.toml": "[dependency-groups]\nqa = ['pytest']", "uv.lock": ""}, "uv run --group qa pytest -q"),
        (
            {"package.json": '{"packageManager": "yarn@4.1.0", "scripts": {"test": "jest"}}', "package-lock.json": ""},
            "yarn run test",
        ),
    ],
)
def test_each_ecosystem_has_a_test_gate(folder, files, test):
    assert commands(found_in(folder, files))["test"] == test


SOLUTION = {"tsconfig.json": '{"files": [], "references": [{"path": "./web"}]}'}


@pytest.mark.parametrize(
    ("files", "gate", "command", "why"),
    [
        (
            {"package.json": scripts(lint="eslint --fix", **{"lint:check": "eslint"})},
            "lint",
            "npm run lint:check",
            "rewrites",
        ),
        (
            {"package.json": scripts(lint="npm run js -- --fix", js="eslint a")},
            "lint",
            "npx --no-install eslint a",
            "rewrites",
        ),
        ({"package.json": scripts(lint="run-s x:*", **{"x:a": "phpcbf"})}, "lint", None, "rewrites"),
        ({"package.json": scripts(lint="eslint . || true")}, "lint", "npx --no-install eslint .", "cannot fail"),
        ({"ruff.toml": "fix = true"}, "lint", "ruff check . --no-fix", "rewrites"),
        ({"go.mod": "", ".golangci.yml": "issues:\n  fix: true"}, "lint", "golangci-lint run --fix=false", "rewrites"),
        ({"Makefile": "F = --fix\nlint: tidy\ntidy:\n\t@ruff check $(F)\n"}, "lint", "ruff check", "rewrites"),
        ({"Makefile": "lint:\n\tsh l.sh\n", "l.sh": "black .\n"}, "lint", None, "rewrites"),
        ({"Makefile": "lint:\n\tflake8 --exit-zero\n"}, "lint", "flake8", "cannot fail"),
        ({"package.json": scripts(test="TZ=UTC jest --watchAll")}, "test", "TZ=UTC npx --no-install jest", "watches"),
        ({"package.json": scripts(test="ng test")}, "test", "npx --no-install ng test --watch=false", "watches"),
        ({"package.json": scripts(test="vitest")}, "test", "npm run test", "gates set CI"),
        ({"Cargo.toml": "", "justfile": "test:\n  cargo watch -x test\n"}, "test", "cargo test --workspace", "watches"),
        ({"package.json": scripts(test="jest", posttest="npm publish")}, "test", None, "publishes"),
        ({"Makefile": "test:\n\tdocker run -it app pytest\n"}, "test", None, "terminal"),
        ({"Makefile": "test:\n\tpip install -e .\n\tpytest\n"}, "test", None, "shared environment"),
        ({"Makefile": "test:\n\t@echo soon\n"}, "test", None, "checks nothing"),
        ({"Makefile": "test:\n\t-pytest\n"}, "test", "pytest", "cannot fail"),
        ({"package.json": scripts(test="npm test")}, "test", None, "checks nothing"),
        ({"mypy.ini": "[mypy]\nignore_errors = True"}, "typecheck", None, "cannot fail"),
        (
            {
                "package.json": scripts(typecheck="vue-tsc --noEmit"),
                **SOLUTION,
                "web/tsconfig.json": '{"compilerOptions": {"noEmit": true}}',
            },
            "typecheck",
            "npx --no-install vue-tsc -b",
            "cannot fail",
        ),
    ],
)
def test_an_unfit_command_is_mended_or_passed_over_with_the_reason(folder, files, gate, command, why):
    found = found_in(folder, files)
    assert commands(found).get(gate) == command
    assert why in " ".join(found.notes[gate])
    assert (gate in found.unsure) == (command is None)


@pytest.mark.parametrize(
    "script", ["jest --watchAll=false", "jest || exit 1", "echo --watch && jest", "eslint --fix-dry-run . && jest"]
)
def test_a_fit_script_is_taken_as_it_is(folder, script):
    found = found_in(folder, {"package.json": scripts(test=script)})
    assert (commands(found), found.notes["test"]) == ({"test": "npm run test"}, [])


def test_references_that_would_emit_are_checked_one_by_one(folder):
    found = found_in(folder, {"package.json": "{}", **SOLUTION, "web/tsconfig.json": "{}"})
    assert commands(found) == {"typecheck": "npx --no-install tsc --noEmit -p web/tsconfig.json"}


PNPM = {"pnpm-workspace.yaml": "packages: ['libs/*']", "libs/a/package.json": scripts(test="mocha")}


@pytest.mark.skipif(sys.platform == "win32", reason="another shell")
@pytest.mark.parametrize(
    ("files", "test", "note"),
    [
        ({"package.json": "{}", **PNPM}, "(cd libs/a && pnpm run test)", ""),
        ({"package.json": scripts(test="pnpm -r test"), **PNPM}, "pnpm run test", ""),
        (
            {
                "go.mod": "",
                "api/go.mod": "",
                "api/a.go": "",
                "testdata/go.mod": "",
                "tools/go.mod": "",
                "tools/tools.go": "",
            },
            "go test ./... && (cd api && go test ./...)",
            "the like: tools",
        ),
        ({"Cargo.toml": "[workspace]", "core/Cargo.toml": ""}, "cargo test --workspace", ""),
        (
            {
                "pyproject.toml": "[tool.uv.workspace]\nmembers = ['api']",
                "api/pyproject.toml": "[tool.pytest.ini_options]",
                "api/tests/test_a.py": "",
            },
            "(cd api && uv run pytest -q)",
            "",
        ),
        ({"Makefile": "test:\n\tcd api && go test ./...\n", "api/go.mod": ""}, "make test", ""),
        ({"Makefile": "test:\n\tpytest\n", "api/go.mod": ""}, "make test", "api/go.mod"),
        ({"go.mod": "", "examples/a/go.mod": "", "examples/a/a.go": ""}, "go test ./...", "examples/a"),
        ({"go.mod": "", "web/package.json": "{"}, "go test ./...", "web is not gated"),
    ],
)
def test_a_member_is_gated_once_or_said_not_to_be(folder, files, test, note):
    found = found_in(folder, files)
    assert commands(found)["test"] == test
    assert note in " ".join(found.notes["test"]) if note else not found.notes["test"]


@pytest.mark.skipif(sys.platform == "win32", reason="another layout")
@pytest.mark.parametrize(
    ("files", "setup"),
    [
        ({"package.json": '{"devDependencies": {"jest": "1"}}', "package-lock.json": ""}, "npm ci"),
        ({"pytest.ini": "", "uv.lock": ""}, "uv sync --frozen"),
        ({"pyproject.toml": "[project]\n[tool.pytest]"}, None),
        (
            {"pyproject.toml": "[project]\nname = 'a'\n[tool.pytest]", ".venv/bin/pytest": ""},
            "python3 -m venv .venv && .venv/bin/python -m pip install -e . pytest",
        ),
    ],
)
def test_setup_installs_only_into_the_checkout(folder, files, setup):
    found = found_in(folder, files)
    assert (found.setup and found.setup.command, "test" in found.gates) == (setup, True)


def test_a_check_that_exists_is_never_recorded_as_none(repo):
    manifest = {"scripts": {"test": "jest", "lint": "lint-staged"}, "devDependencies": {"jest": "1"}}
    repo.write("package.json", json.dumps(manifest))
    repo.write(".gitignore", "cache/\n")
    repo.write("cache/go.mod", "")
    said = repo.bd("gates", "detect")
    assert "lint: could not tell" in said
    config = repo.tracker().config
    assert {name: gate.run for name, gate in config.all_gates.items()} == {"typecheck": None, "test": "npm run test"}
    assert config.setup == "npm install --no-package-lock"
    repo.bd("config", "set", "setup", "none")
    assert repo.json("gates", "detect")[0]["setup"]["written"] is False


def test_setting_a_command_keeps_the_gates_other_keys(repo):
    repo.write(".beads/config.yaml", "gates:\n  test: {run: a, dir: api, paths: [api], retries: 1, junit: r.xml}\n")
    gate = repo.json("gates", "set", "test", "b")
    assert [gate[key] for key in ("run", "dir", "paths", "retries", "junit")] == ["b", "api", ["api"], 1, "r.xml"]
    assert "(dir: api; paths: api; retries: 1; junit: r.xml)" in repo.bd("gates")
