# Every target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test typecheck lint integration soak bench swarm train docs

.venv/.%: pyproject.toml
	test -d $(BIN) || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.$(if $(filter-out base,$*),[$*])'
	touch $@

.PRECIOUS: .venv/.%

demo: .venv/.base
	$(BIN)/python examples/demo.py

test: .venv/.test
	$(BIN)/python -m compileall -q bd
	$(BIN)/python -m pytest -q -n auto -m "not integration"

typecheck: .venv/.dev
	$(BIN)/mypy

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports

# The real beads-mcp and beads-ui, a headless browser, and installs from a wheel and from git.
integration: .venv/.dev
	.ci/install-clients
	BD_TEST_BEADS_MCP=$(CURDIR)/.clients/mcp/bin/beads-mcp BD_TEST_BEADS_UI=$(CURDIR)/.clients/ui/node_modules/beads-ui \
		$(BIN)/python -m pytest -q -n auto -m integration

# The randomised tests, for much longer.
soak: .venv/.test
	SOAK=$(or $(RUNS),100) $(BIN)/python -m pytest -q -n auto tests/tracker/test_convergence.py tests/tracker/test_fold.py

.clients/peers/bin/mb:
	$(PYTHON) -m venv .clients/peers
	.clients/peers/bin/python -m pip install --quiet microbeads

# Taskwarrior takes part if `task` is on the PATH. ARGS="--only released" only compares with the released commit.
bench: .venv/.base $(if $(findstring --only,$(ARGS)),,.clients/peers/bin/mb)
	$(BIN)/python -m benchmarks.speed --microbeads .clients/peers/bin/mb $(ARGS)

swarm: .venv/.base
	$(BIN)/python -m benchmarks.swarm $(ARGS)

train: .venv/.train
	$(BIN)/python -m training.train
	$(BIN)/python benchmarks/architect/train.py

docs: .venv/.base
	$(BIN)/python docs/make_reference.py
