PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test test-browser test-judge lint

demo: $(VENV)/.has-pincite
	@$(BIN)/pincite demo

test: $(VENV)/.has-test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder --ignore tests/doors/web/browser --ignore tests/unit/models/test_against_torch.py

test-browser: $(VENV)/.has-test $(VENV)/.has-browser
	$(BIN)/pytest -n 2 --dist loadfile tests/doors/web/browser

test-judge: $(VENV)/.has-test $(VENV)/.has-judge
	$(BIN)/pytest tests/unit/models/test_against_torch.py

lint: $(VENV)/.has-test $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/xenon --max-absolute C app
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "pincite needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-pincite: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	@touch $@ $(VENV)/.has-pincite
