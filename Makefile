# Each target installs what it needs into .venv. `make PYTHON=python3.13 ...` chooses the Python that creates it.
PYTHON ?= python3
BIN := .venv/bin
# The pinned versions are those for Python 3.11. A much newer one has no wheels of them, and would build NumPy.
PINS = $(shell test -d .venv/lib/python3.11 && echo --constraint constraints.txt)
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check $(PINS) --editable
# It fills the cache of kernels, which each of pytest's workers would otherwise compile for itself.
COMPILE := $(BIN)/python -c 'import relrl.kernels; relrl.kernels.compile_all()'
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4

.PHONY: demo test bounds lint
.DELETE_ON_ERROR:
# Two installs into one environment must not overlap.
.NOTPARALLEL:

demo: .venv/installed
	$(BIN)/relrl demo

test: .venv/installed-test
	$(COMPILE)
	$(PYTEST)

# The tests of all that has kernels, with a check on each index.
bounds: export NUMBA_BOUNDSCHECK = 1
bounds: .venv/installed-test
	$(COMPILE)
	$(PYTEST) tests/induction tests/learners tests/logic tests/policy tests/worlds

lint: .venv/installed-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "relrl needs Python 3.11 or newer: set PYTHON to one.")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[$*]'
	@touch $@ .venv/installed
