# Needs a POSIX shell and Python 3.11 to 3.13, as in: make test PYTHON=python3.13
PYTHON ?= python3
VENV ?= .venv
SUITE ?= standard
JOBS ?= 2
BIN := $(VENV)/bin
PYTEST := $(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal
# The tests start hundreds of processes, each of which would compile procbench again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-lowest lint perf leaderboard results api

demo: $(VENV)/.has-core
	$(BIN)/procbench run --method jointseqfl,kmeans --dataset demo
	$(BIN)/procbench leaderboard results

test: $(VENV)/.has-dev
	$(PYTEST) -m "not slow"

test-slow: $(VENV)/.has-dev
	$(PYTEST) -m slow

test-lowest:
	PYTHON=$(PYTHON) bash .ci/lowest

lint: $(VENV)/.has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/procbench leaderboard leaderboard/results --out leaderboard --check

perf: $(VENV)/.has-perf
	$(BIN)/python -m perf $(ONLY)

leaderboard: $(VENV)/.has-core
	$(BIN)/procbench leaderboard leaderboard/results --out leaderboard

# Needs the data of `procbench data fetch standard`. DATA names its folder, if not the usual one.
results: $(VENV)/.has-core
	$(BIN)/procbench run $(SUITE) $(if $(DATA),--data "$(DATA)") --jobs $(JOBS) --out leaderboard/results

api: $(VENV)/.has-dev
	$(BIN)/python docs/reference.py

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e .
	touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet -e ".[video,cluster,$*]"
	touch $@ $(VENV)/.has-core
