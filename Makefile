# Each target first installs what it needs into .venv.
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
VENV ?= .venv
BIN := $(VENV)/bin
# pip compiles what it copies, but not an editable package.
COMPILE := $(BIN)/python -m compileall -q symstein proofs
# Without bytecode, each of the many processes of a test run compiles what has changed since.
unexport PYTHONDONTWRITEBYTECODE
PYTEST := -m pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

.PHONY: verify test lint bench coverage test-oldest

verify: $(VENV)/.installed
	$(BIN)/symstein verify

test: $(VENV)/.installed-dev
	$(BIN)/python $(PYTEST)

coverage: $(VENV)/.installed-dev
	$(BIN)/python $(PYTEST) --cov

# Each lower bound in pyproject.toml becomes the one version allowed.
test-oldest:
	$(PYTHON) -m venv $(VENV)-oldest
	sed -nE 's/^    "([a-z0-9-]+)>=([0-9.]+).*/\1==\2/p' pyproject.toml > $(VENV)-oldest/pins.txt
	$(VENV)-oldest/bin/pip install --quiet --constraint $(VENV)-oldest/pins.txt --editable '.[test,dask]'
	$(VENV)-oldest/bin/python $(PYTEST)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict symstein proofs
	$(BIN)/lint-imports

bench: $(VENV)/.installed-dev
	$(BIN)/python benchmarks/run.py

$(BIN)/pip:
	$(or $(PYTHON),$(error symstein needs Python 3.11 or later: set PYTHON to its path)) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	$(COMPILE)
	touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[dev,dask]'
	$(COMPILE)
	touch $@ $(VENV)/.installed
