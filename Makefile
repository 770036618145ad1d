# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: upstream demo test typecheck lint integration hosts floors gits soak bench bench-board runs swarm actionlint train docs

.venv/.%: pyproject.toml
	test -d $(BIN) || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter-out base,$*),[$*])'
	touch $@

.PRECIOUS: .venv/.%

demo: .venv/.base
	$(BIN)/python examples/demo.py

test: .venv/.test
	$(BIN)/python -m compileall -q bd
	$(BIN)/python -m pytest -q -n auto -m "not integration and not real_host and not long_run"

# The longer scenes with `bd run` and scripted agents.
runs: .venv/.test
	$(BIN)/python -m pytest -q -n auto -m long_run

typecheck: .venv/.dev
	$(BIN)/mypy

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

# The real beads-mcp, beads-ui and Prettier, a headless browser, and installs from a wheel and from git.
integration: .venv/.dev
	.ci/install-clients
	BD_TEST_BEADS_MCP=$(CURDIR)/.clients/mcp/bin/beads-mcp BD_TEST_BEADS_UI=$(CURDIR)/.clients/ui/node_modules/beads-ui \
		BD_TEST_PRETTIER=$(CURDIR)/.clients/prettier/node_modules/.bin/prettier $(BIN)/python -m pytest -q -n auto -m integration

HOSTS := claude codex gemini opencode

# The real agent hosts, against a scripted model on loopback. HOSTS="claude codex" chooses among them.
hosts: .venv/.test
	echo $(HOSTS) | xargs -n 1 -P 4 .ci/install-hosts
	BD_TEST_HOSTS="$(HOSTS)" tests/real_hosts/only-loopback $(BIN)/python -m pytest -q tests/real_hosts $(ARGS)

# Going back to upstream, and working beside it. Give the path of each program: BEADS_0_49=... BEADS_1_0=... BR=...
upstream: .venv/.test
	BD_TEST_BEADS_0_49=$(BEADS_0_49) BD_TEST_BEADS_1_0=$(BEADS_1_0) BD_TEST_BR=$(BR) \
		$(BIN)/python -m pytest -q -rs tests/integration/test_upstream.py

.clients/lowest/installed: pyproject.toml
	$(PYTHON) -m venv --clear .clients/lowest
	$(PYTHON) .ci/lowest_versions.py > .clients/lowest/pins
	.clients/lowest/bin/python -m pip install --quiet --requirement .clients/lowest/pins --editable . jsonschema pytest
	touch $@

# A smoke test with the lowest version of each library that pyproject.toml allows.
floors: .clients/lowest/installed
	.clients/lowest/bin/python examples/demo.py > /dev/null
	.clients/lowest/bin/python -m pytest -q tests/compat/test_schema.py tests/git/test_query.py tests/system/test_drives.py \
		-k "not whatever_it_is_given"

GIT_oldest := git=2.31
GIT_recent := git>=2.55
GIT_TESTS := tests/git tests/trust/test_entering.py tests/workflow/test_fingerprint.py tests/workflow/test_code_history.py \
	$(addprefix tests/tracker/test_,layouts.py living_in_git.py remotes.py)

.clients/git-%/bin/git:
	micromamba create --quiet --yes --prefix $(CURDIR)/.clients/git-$* --channel conda-forge '$(GIT_$*)'

# The tests that lean on git, with the oldest that bd supports and with a recent one. It needs micromamba.
gits: .venv/.test .clients/git-oldest/bin/git .clients/git-recent/bin/git
	PATH="$(CURDIR)/.clients/git-oldest/bin:$$PATH" $(BIN)/python -m pytest -q -n auto $(GIT_TESTS)
	PATH="$(CURDIR)/.clients/git-recent/bin:$$PATH" $(BIN)/python -m pytest -q -n auto $(GIT_TESTS)

# The randomised tests, for much longer.
soak: .venv/.test
	SOAK=$(or $(RUNS),100) $(BIN)/python -m pytest -q -n auto tests/tracker/test_convergence.py tests/tracker/test_fold.py

.clients/peers/bin/mb:
	$(PYTHON) -m venv .clients/peers
	.clients/peers/bin/python -m pip install --quiet microbeads

# Taskwarrior takes part if `task` is on the PATH, and upstream's programs if BEADS_0_49, BEADS_1_0 and BR give their paths.
# ARGS="--only released" only compares with the released commit.
bench: .venv/.base $(if $(findstring --only,$(ARGS)),,.clients/peers/bin/mb)
	$(BIN)/python -m benchmarks.speed --microbeads .clients/peers/bin/mb \
		--beads-0-49 "$(BEADS_0_49)" --beads-1-0 "$(BEADS_1_0)" --br "$(BR)" $(ARGS)

# The live board in a browser, at 10,000 beads. It needs chromium.
bench-board: .venv/.dev
	$(BIN)/python -m benchmarks.board $(ARGS)

# ARGS="--only busy" plays one scene.
swarm: .venv/.base
	$(BIN)/python -m benchmarks.swarm $(ARGS)

.clients/actionlint/bin/actionlint:
	micromamba create --quiet --yes --prefix $(CURDIR)/.clients/actionlint --channel conda-forge actionlint shellcheck

# Our own workflow, and those that users copy. It needs micromamba.
actionlint: .clients/actionlint/bin/actionlint
	PATH="$(CURDIR)/.clients/actionlint/bin:$$PATH" actionlint .github/workflows/*.yml examples/github/*.yml

train: .venv/.train
	$(BIN)/python -m training.train
	$(BIN)/python benchmarks/architect/train.py

docs: .venv/.base
	$(BIN)/python docs/make_reference.py
