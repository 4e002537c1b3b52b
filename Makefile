PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# Further options for the command, such as ARGS="--feature rebind".
ARGS ?=

.PHONY: conformance conformance-kwok mutants judges mechanical bench test lint install clean

conformance: install
	$(BIN)/sandbox-conformance run $(ARGS)

conformance-kwok: install $(VENV)/.kwok
	$(BIN)/sandbox-conformance setup
	$(BIN)/sandbox-conformance run --cluster kwok $(ARGS)

mutants: install
	$(BIN)/sandbox-conformance mutants $(ARGS)

judges: $(VENV)/.mutmut
	$(BIN)/python tools/judges.py $(ARGS)

# A mutant may dial a wrong port or host, so the run gets a network of its own.
mechanical: $(VENV)/.mutmut
	unshare --map-root-user --net sh -c 'ip link set lo up && exec "$$@"' - $(BIN)/python -m tools.mechanical $(ARGS)

bench: install $(VENV)/.kwok
	$(BIN)/sandbox-conformance setup
	$(BIN)/python -m benchmarks $(ARGS)

test: install
	$(BIN)/pytest tests --numprocesses 4 --dist loadfile $(ARGS)

# mypy reads the types of the packages that the real cluster needs, too.
lint: install $(VENV)/.kwok
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sandbox-conformance lint

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[dev]'
	@# Every worker imports these, and PYTHONDONTWRITEBYTECODE may be set.
	$(BIN)/python -m compileall -q sandbox_conformance steps reference_controller
	touch $@

$(VENV)/.kwok: $(VENV)/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable '.[kwok]'
	touch $@

$(VENV)/.mutmut: $(VENV)/.installed
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt mutmut
	touch $@

clean:
	rm -rf $(VENV) dist
