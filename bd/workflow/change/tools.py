"""What is known of the programs that gates run, and of their options and settings."""

from __future__ import annotations

import re

_TOOLS = {
    "test": "pytest, unittest, nose2, jest, vitest, mocha, ava, tap, uvu, jasmine, playwright, node --test, bun test, "
    "deno test, go test, gotestsum, cargo test, cargo nextest, mvn, gradle, bats, rspec",
    "lint": "ruff check, flake8, pylint, eslint, xo, standard, oxlint, biome, deno lint, golangci-lint, go vet, "
    "staticcheck, cargo clippy, shellcheck, pre-commit, prek",
    "format": "ruff format, black, isort, prettier, oxfmt, gofmt, cargo fmt",
    "types": "mypy, pyright, basedpyright, ty, pyrefly, tsc, tsgo, vue-tsc, tsd, go build, cargo check, cargo build",
}
KINDS = {tool: kind for kind, tools in _TOOLS.items() for tool in tools.split(", ")}
_PROGRAMS = {
    "python": "pytest unittest ruff flake8 pylint black isort mypy pyright coverage",
    "javascript": "jest vitest mocha ava node bun deno eslint xo biome tsc nyc c8",
    "go": "go golangci-lint",
    "rust": "cargo",
    "jvm": "mvn gradle",
}
LANGUAGES = {program: language for language, programs in _PROGRAMS.items() for program in programs.split()}
HAS_SUBCOMMANDS = frozenset(("go", "cargo", "ruff", "deno", "bun", "git", "coverage"))
# These only start another command.
LAUNCHER = re.compile(
    r"(?:(?:uv|poetry|pdm|pipenv|hatch|rye|pixi) run|(?:npm|pnpm|yarn|bundle) exec|coverage run|uvx|npx|bunx|env"
    r"|exec|command|nice|cross-env|c8|nyc|timeout \S+|python[\d.]*|py)(?= )"
)
# Commands that prepare or report, and check nothing.
CHORE = re.compile(
    r"(?:echo|printf|true|:|cd|pushd|popd|set|export|unset|exit|return|mkdir|rm|cp|mv|ln|touch|cat|tee|sleep|ls|pwd|fi"
    r"|done|esac|for|case|\[\[?|trap|shift|local|wait|which|chmod|sed|awk|head|tail|sort|read|rimraf"
    r"|go (?:mod|generate)|git (?!diff)\S+|coverage (?:erase|html|xml|combine))(?: |$)"
    r"|.*\b(?:install|sync|ci|venv|--version)(?: |$)"
)
_WITH_VALUE = """
    k m p n c o t W A D g r run skip tags timeout count ignore ignore-glob deselect exclude extend-exclude select
    extend-select extend-ignore disable enable config config-file project max-warnings cov-fail-under fail-under grep
    fgrep testNamePattern testPathIgnorePatterns testPathPattern testPathPatterns test-name-pattern test-skip-pattern
    ignore-pattern rule tests test package features reporter require ext with group extra python tb maxfail cov
    cov-report junitxml coverprofile covermode disable-error-code shard dir pl
"""
OPTIONS_WITH_VALUE = frozenset(_WITH_VALUE.split())

# How a change to an option or setting loosens a check. Names are in lower case, without `-` and `_`.
EXCLUDES = re.compile(
    r"(?:extend)?(?:ignores?|excludes?|excluded|perfileignores)|ignore(?:glob|patterns?|paths?)"
    r"|deselect|norecursedirs|omit"
    r"|\w+ignorepatterns|disable|disableerrorcode|skip(?:dirs|files|pattern)?|testskippattern"
    r"|exclude(?:dirs|files|rules"
    r"|lines|also|dgroups|tags|task)|allow|globalignores|exclusions"
)
LIMITS = re.compile(
    r"paths|testpaths|python(?:files|classes|functions)|testmatch|testregex|testpathpatterns?"
    r"|roots|spec|includes?|files"
    r"|packages?|members|defaultmembers|testnamepattern|grep|fgrep|filter|tests?|groups|shard"
)
REQUIREMENTS = re.compile(r"(?:extend)?select|enable|enableerrorcode|extends|deny|forbid|tags|features")
LAX_SWITCHES = re.compile(
    r"passwithnotests|exitzero|collectonly|co|setup(?:only|plan)|fixtures|list(?:tests|filesonly)?"
    r"|showconfig|help|version"
    r"|dryrun|norun|nocheck|ignore(?:errors|missingimports|outcome|failures)|skip(?:tests?|its|exec)|maventest\w+"
    r"|testfailureignore|failnever|lastfailed|lf|onlychanged|changed(?:since)?|testonly"
    r"|short|lib|doc|bins|new(?:fromrev)?"
    r"|suppress\w+exitcode|dangerously\w+|allow(?:untyped\w+|only|unreachablecode)|disableall|updatesnapshots?|fixonly"
    r"|snapshotupdate|testupdatesnapshots|caplints|continueonerror|noconftest|invert"
)
STRICT_SWITCHES = re.compile(
    r"strict\w*|xfailstrict|disallow\w+|warn(?:return|unused|unreachable|redundant)\w*|checkuntypeddefs|noimplicit\w+"
    r"|no(?:unused|unchecked|fallthrough)\w+|exactoptional\w+|checkjs|race|workspace|all(?:targets|features)?|check"
    r"|doctestmodules|checkcoverage|forbidonly|enableall|recursive|recommended|failon\w+"
)
ON_BY_DEFAULT = re.compile(r"tests?|doctest|autotests|harness|enabled|issuesexitcode")
FLOORS = re.compile(r"(?:cov)?failunder\w*|lines|branches|functions|statements|minimum")
CEILINGS = re.compile(r"maxwarnings|(?:max)?linelength|maxcomplexity|reruns|retry|retries|rerunfailingtestscount")
LEVELS = {"off": 0, "none": 0, "allow": 0, "0": 0, "false": 0, "skip": 0, "warn": 1, "warning": 1, "1": 1, "basic": 1}
LEVELS |= {"standard": 2, "error": 3, "deny": 3, "forbid": 3, "2": 3, "true": 3, "strict": 3}
# Leaving these out hides nothing that anyone wrote.
GENERATED = re.compile(
    r"[\W_]*(?:<rootDir>)?[\W_]*(?:node_modules|dist|build|out|target|coverage|vendor|venv|git|tox|nox|cache|pycache"
    r"|next|eggs|generated|docs?|examples?|beads)[\W_]*"
)

# Short options, by the long name that means the same.
SHORT_OPTIONS = {
    "pytest": {"k": "filter", "m": "groups", "h": "help", "V": "version"},
    "unittest": {"k": "filter", "p": "testmatch", "s": "paths", "h": "help"},
    "jest": {"t": "filter", "o": "onlychanged", "u": "updatesnapshot"},
    "vitest": {"t": "filter", "u": "updatesnapshot", "update": "updatesnapshot"},
    "mocha": {"g": "filter", "f": "filter", "i": "invert"},
    "go test": {"run": "filter", "c": "norun", "n": "dryrun", "exec": "norun"},
    "cargo test": {"p": "package"},
    "cargo clippy": {"A": "allow", "D": "deny", "p": "package"},
    "ruff check": {"e": "exitzero"},
    "gradle": {"x": "excludetask", "m": "dryrun"},
    "mvn": {"fn": "failnever", "pl": "package"},
    "tsc": {"v": "version"},
}
