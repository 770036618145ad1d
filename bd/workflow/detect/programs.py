"""What the programs that a task runs are for, and what makes one unfit for a gate."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from bd.workflow.detect import typescript
from bd.workflow.detect.shell import Step

WATCHES = "watches for changes"
REWRITES = "rewrites files"
CANNOT_FAIL = "cannot fail"
PUBLISHES = "publishes or deploys"
NEEDS_PERSON = "needs a terminal"
REPOINTS = "installs the project into a shared environment"

CHECKERS = {
    "typecheck": r"mypy|(based)?pyright|pyrefly|ty check|pyre|tsc|tsgo|vue-tsc|svelte-check|astro check"
    r"|nux[it] typecheck|flow|tsd|tstyche|deno check|go (build|vet)|cargo check"
    r"|phpstan|psalm(\.phar)?|srb|steep|dialyzer",
    "lint": r"ruff(?! format)|flake8|pylint|pycodestyle|eslint|oxlint|biome (lint|check|ci)|xo|standard(rb)?|tslint"
    r"|(next|ng|deno|vue-cli-service) lint|golangci-lint"
    r"|go vet|staticcheck|clippy|rubocop|phpcs|php-cs-fixer|pint|shellcheck|credo",
    "test": r"pytest|py\.test|unittest|manage\.py test|jest|vitest|mocha|ava|tape?|uvu|jasmine|karma|node .*--test"
    r"|(bun|deno|go|cargo|ng|dotnet|mix|swift|dart|flutter|react-scripts|artisan) test|nextest|gotestsum|ginkgo"
    r"|rspec|minitest|phpunit|pest|ctest|bats",
}
_IDLE = re.compile(
    r"(echo|printf|true|false|:|exit|set|export|unset|mkdir|rm|rimraf|cp|mv|touch|cat|ls|pwd|sleep|clear|tee|popd"
    r"|which|command -v|hash|type|gofmt( -s)? -[ld]"
    r"|(\S*/|\S+ -m |uv |\{\S+ )?(pip3?|npm|pnpm|yarn|go|cargo|composer|bundle|poetry|pdm|uv)"
    r" (install|ci|sync|get))( |$)|$|.* --(version|help|init|collect-only|listTests|showConfig|listFilesOnly)( |$)"
)


def runs(step: Step, programs: str) -> bool:
    return bool(re.search(rf"(?:^|[ /])(?:{programs})(?:@\S+)?(?: |$)", step.line)) and not is_idle(step)


def is_idle(step: Step) -> bool:
    """It prints, prepares or tidies, and looks at no code."""
    return bool(_IDLE.match(step.line))


class Flaw(NamedTuple):
    """`cure` is the step's command without the flaw, where one is known."""

    kind: str
    step: Step
    cure: str | None = None


class _Rule(NamedTuple):
    """`programs` are at fault with `flag`, or without `unless`. The cure puts `instead` for the flag, or adds `add`."""

    kind: str
    programs: str
    flag: str = ""
    unless: str = ""
    instead: str | None = None
    add: str | None = None
    configured: Callable[[Step], object] | None = None


def _set_in(pattern: str, *files: str) -> Callable[[Step], bool]:
    return lambda step: any(folder.mentions(pattern, *files) for folder in step.folder.lineage())


def _mypy_ignores_errors(step: Step) -> bool:
    return any(str(step.folder.value(*config, "ignore_errors")).lower() == "true" for config in MYPY_CONFIGS)


MYPY_CONFIGS = (("mypy.ini", "mypy"), (".mypy.ini", "mypy"), ("pyproject.toml", "tool", "mypy"), ("setup.cfg", "mypy"))
_PYRIGHT_FILES = ("pyrightconfig.json", "pyproject.toml")
_PYTEST_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")
_ANY = r"\S+"
_RUFF_FILES = ("pyproject.toml", "*ruff*.toml", ".ruff.toml")
_RUFF_CHECK = "ruff(?! format)"
_FIXING_HOOKS = (
    r"--fix|--write|id: *['\"]?(black|isort|prettier|pyupgrade|autoflake|trailing-whitespace|\S*(fixer|format|fmt))"
)
_LOOKS_ONLY = r"--check(-only|-formatted)?|--diff|--dry-run|--test|--verify-no-changes|--set-exit-if-changed|-c"
_RULES = (
    _Rule(WATCHES, "vitest", "--watch(=true)?(?! false)|-w", instead="--run"),
    _Rule(WATCHES, "pytest", "-f", instead=""),
    _Rule(WATCHES, "pytest", configured=_set_in("addopts.*--looponfail", *_PYTEST_FILES)),
    _Rule(CANNOT_FAIL, "pytest", configured=_set_in("addopts.*--collect-only", *_PYTEST_FILES)),
    _Rule(REWRITES, "vue-cli-service lint", unless="--no-fix", add="--no-fix"),
    _Rule(WATCHES, _ANY, r"--watch(All|-all)?(=true)?(?![ =]false)|--looponfail|--continuous", instead=""),
    _Rule(WATCHES, "tsc|vue-tsc|mocha|ava|rollup|tsup", "-w", instead=""),
    _Rule(WATCHES, "vitest", "watch|dev", instead="run"),
    _Rule(WATCHES, "ng test", unless=r"--no-watch|--watch[= ]false", add="--watch=false"),
    _Rule(WATCHES, "karma start", unless=r"--single-run(=true)?", add="--single-run"),
    _Rule(WATCHES, r"nodemon|ptw|pytest-watch(er)?|watchexec|watchmedo|entr|chokidar|onchange|bacon|guard|tsc-watch"),
    _Rule(WATCHES, r"(cargo|dotnet|tsx|ginkgo)[ -]watch|mix test\.watch|phpunit-watcher"),
    _Rule(REWRITES, "prettier", "--write|-w", instead="--check"),
    _Rule(REWRITES, "biome|rome", "--write|--apply(-unsafe)?|--unsafe|--fix", instead=""),
    _Rule(REWRITES, "rubocop|standardrb", "-[aAx]|--auto-?correct(-all)?", instead=""),
    _Rule(REWRITES, _ANY, "--fix(=true|-only)?|--unsafe-fixes|--allow-dirty|--allow-staged", instead=""),
    _Rule(REWRITES, "jest|vitest|ava|pytest", r"-u|--update(Snapshot|-snapshots)?|--snapshot-update", instead=""),
    _Rule(
        REWRITES,
        r"gofmt|gofumpt|goimports|shfmt|codespell|typos|autopep8|autoflake|yapf|clang-format",
        r"-[wi]|--in-place|--write-changes",
    ),
    _Rule(REWRITES, "black|isort|ruff format|cargo fmt|deno fmt", unless=_LOOKS_ONLY, add="--check"),
    _Rule(REWRITES, "mix format|dart format|dotnet format|terraform fmt", unless=f"{_LOOKS_ONLY}|-check"),
    _Rule(REWRITES, "php-cs-fixer fix", unless="--dry-run", add="--dry-run"),
    _Rule(REWRITES, "pint", unless="--test", add="--test"),
    _Rule(REWRITES, r"go fmt|go fix|cargo fix|phpcbf|pyupgrade|dprint fmt|\S*spotless(Apply|:apply)|ktlintFormat"),
    _Rule(REWRITES, "go mod tidy|hatch fmt", unless="-diff|--check"),
    _Rule(REWRITES, "lint-staged"),
    _Rule(REWRITES, "(pre-commit|prek) run", configured=_set_in(_FIXING_HOOKS, ".pre-commit-config.yaml")),
    _Rule(
        REWRITES,
        _RUFF_CHECK,
        unless="--no-fix|--diff",
        add="--no-fix",
        configured=_set_in(r"(?<![\w-])fix *= *true", *_RUFF_FILES),
    ),
    _Rule(
        REWRITES,
        _RUFF_CHECK,
        unless="--no-fix-only",
        add="--no-fix-only",
        configured=_set_in(r"fix-only *= *true", *_RUFF_FILES),
    ),
    _Rule(
        REWRITES,
        "golangci-lint run",
        unless="--fix=false",
        add="--fix=false",
        configured=_set_in(r"\bfix *[:=] *true", ".golangci.*"),
    ),
    _Rule(CANNOT_FAIL, _ANY, r"--exit-zero|--issues-exit-code[= ]0|-Dmaven.test.failure.ignore(=true)?", instead=""),
    _Rule(CANNOT_FAIL, "tsc|vue-tsc", "--noCheck(?! false)", instead=""),
    _Rule(CANNOT_FAIL, "mypy", configured=_mypy_ignores_errors),
    _Rule(CANNOT_FAIL, "(based)?pyright", configured=_set_in(r"typeCheckingMode\W+off", *_PYRIGHT_FILES)),
    _Rule(PUBLISHES, r"(npm|pnpm|yarn|bun|cargo|poetry|pdm|uv|hatch|flit|lerna|changeset|deno|gradlew?) publish"),
    _Rule(PUBLISHES, r"(git|docker|gem|nuget) push|git commit|twine upload|gh release|semantic-release|release-it"),
    _Rule(
        PUBLISHES, r"(mvnw?|wrangler|firebase|netlify|fly|serverless|cdk|sam|vercel) deploy|goreleaser release|gh-pages"
    ),
    _Rule(PUBLISHES, r"(kubectl|terraform|tofu) (apply|destroy|delete)|helm (install|upgrade)|aws s3 (sync|cp)|scp"),
    _Rule(PUBLISHES, r"^(npx )?(codecov|coveralls|goveralls)|vercel --prod"),
    _Rule(NEEDS_PERSON, _ANY, r"--pdb|--inspect-brk(=\S+)?|--ui|--headed", instead=""),
    _Rule(NEEDS_PERSON, "docker|podman|kubectl", "-it|-ti|--tty"),
    _Rule(NEEDS_PERSON, r"cypress open|^read -\w*p|^sudo|^(xdg-)?open"),
)
_EDITABLE_INSTALL = re.compile(r"(python3? -m )?pip3? install .*(-e|--editable)\b|python3? setup.py develop")


def flaws(step: Step, gate: str) -> Iterator[Flaw]:
    """The last one's cure mends them all."""
    if _EDITABLE_INSTALL.match(step.line):
        yield Flaw(REPOINTS, step)
    cured = step
    for rule in _RULES:
        if not runs(cured, rule.programs) or (rule.flag and not _has(cured, rule.flag)):
            continue
        if (rule.unless and _has(cured, rule.unless)) or (rule.configured and not rule.configured(step)):
            continue
        command = " ".join(cured.words)
        if rule.instead is not None:
            command = re.sub(rf" (?:{rule.flag})(?= |$)", f" {rule.instead}".rstrip(), command)
        elif rule.add:
            command = f"{command} {rule.add}"
        yield Flaw(rule.kind, step, command if command != " ".join(cured.words) else None)
        cured = cured._replace(words=tuple(command.split(" ")))
    if gate == "typecheck" and (program := re.search(r"^(.*?\b(?:tsc|tsgo))(?: |$)", " ".join(cured.words))):
        yield from _typescript_flaws(cured, program[1])


def _has(step: Step, flag: str) -> bool:
    return bool(re.search(rf" (?:{flag})(?= |$)", step.line))


def _typescript_flaws(step: Step, program: str) -> Iterator[Flaw]:
    if is_idle(step) or _has(step, r"-b|--build|\S+\.[cm]?tsx?"):
        return
    named = re.search(r" (?:-p|--project)[ =](\S+)", step.line)
    config = typescript.config_file(named[1] if named else ".")
    cure = " && ".join(f"{program} {run}" for run in typescript.checking_arguments(step.folder, config)) or None
    is_unchecked = typescript.setting(step.folder, config, "compilerOptions", "noCheck") and not _has(step, "--noCheck")
    if is_unchecked or typescript.lists_no_files(step.folder, config):
        yield Flaw(CANNOT_FAIL, step, cure)
    elif not _has(step, "--noEmit|--outDir") and typescript.writes_beside_sources(step.folder, config):
        yield Flaw(REWRITES, step, f"{' '.join(step.words)} --noEmit")


def watches_outside_ci(step: Step) -> bool:
    return runs(step, r"vitest|(react-scripts|craco|react-app-rewired) test") and not _has(
        step, r"run|--run|\S*watch\S*"
    )
