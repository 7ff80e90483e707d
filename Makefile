# Each target sets up .venv by itself, from the Python that .python-version names.
# In an environment that is ready, such as conda's, add BIN= (nothing after it) to use that one.

PYTHON ?= python$(shell cat .python-version)
BIN ?= .venv/bin/
NOTEBOOKS ?= $(wildcard notebooks/*.ipynb)
ready = $(if $(filter .venv/bin/,$(BIN)),.venv/$(1))

.PHONY: run test lint lab notebooks wheel-check lowest-check

run: $(call ready,.run)  ## make run ARGS="table.qza --groups subject"
	$(BIN)mcv run $(ARGS)

test: $(call ready,.test)
	$(BIN)pytest --numprocesses auto --maxprocesses 4 --dist loadscope $(ARGS)

lint: $(call ready,.test)
	$(BIN)ruff check .
	$(BIN)ruff format --check .
	$(BIN)mypy
	$(BIN)lint-imports --no-cache

lab: $(call ready,.lab)
	$(BIN)mcv lab notebooks

notebooks: $(call ready,.run)  ## refresh the stored outputs and figures/
	$(BIN)python tools/refresh.py $(NOTEBOOKS)

wheel-check: $(call ready,.run)
	$(BIN)python tools/check_wheel.py

lowest-check: $(call ready,.test)
	sh tools/check_lowest.sh $(BIN)uv

.venv/bin/pip:
	@command -v $(PYTHON) >/dev/null || \
		{ echo "mcvlib needs $(PYTHON). If it is elsewhere: make PYTHON=/path/to/python"; exit 1; }
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.test .venv/.lab: .venv/.%: pyproject.toml | .venv/bin/pip
	.venv/bin/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch .venv/.run $@
