PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --no-compile --disable-pip-version-check
ON_CLUSTERS := tests/integration tests/live
export PATH := $(CURDIR)/$(BIN):$(PATH)
export NO_GCE_CHECK := true
# The libraries are installed uncompiled, so without a cache every task would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup bench tune teardown lint quick test test-offline test-on-clusters faults installs reference figures pins

setup: .venv/.runtime

.venv/.runtime: requirements.txt constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(PIP) -c constraints.txt ansible-core -r requirements.txt
	@touch $@

.venv/.dev: .venv/.runtime requirements-dev.txt
	$(PIP) -c constraints.txt -r requirements-dev.txt
	@touch $@

bench: setup
	$(BIN)/ansible-playbook hpa_bench.yml $(ARGS)

tune: setup
	$(BIN)/ansible-playbook hpa_tune.yml $(or $(ARGS),-e @examples/tune.yml)

teardown: setup
	$(BIN)/ansible-playbook teardown.yml $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/ansible-lint --offline

quick: lint
	$(BIN)/pytest -q tests/unit

# What needs no cluster runs, at low priority, while the rest mostly waits for one.
test: .venv/.dev
	$(BIN)/pytest -q --durations=5 tests/cluster
	$(MAKE) -j 2 --output-sync=target test-on-clusters test-offline

test-offline:
	nice -n 19 $(MAKE) -j 1 lint
	nice -n 19 $(BIN)/pytest -q -p no:cacheprovider --durations=5 $(addprefix --ignore=,tests/cluster $(ON_CLUSTERS))

test-on-clusters:
	$(BIN)/pytest -q --durations=25 $(ON_CLUSTERS)
	$(BIN)/molecule test --all

faults: .venv/.dev
	$(BIN)/pytest -q tests/faults

installs: .venv/.dev
	$(BIN)/pytest -q tests/install

reference: .venv/.dev
	$(BIN)/python -m tools.reference

figures: setup
	$(BIN)/python -m benchmarks $(ARGS)

pins:
	rm -rf .venv
	$(PYTHON) -m venv .venv
	$(PIP) ansible-core -r requirements.txt -r requirements-dev.txt
	{ head -n 1 constraints.txt; $(BIN)/pip freeze; } > .venv/pins && mv .venv/pins constraints.txt
