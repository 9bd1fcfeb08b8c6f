PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench reference

demo: $(VENV)/.runs
	@$(BIN)/triagedesk demo

test: $(VENV)/.develops
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make bench [DATA=folder] [FLOOR=script] [SIZES="1000 10000"]: see docs/figures.md.
bench: $(VENV)/.develops
	$(BIN)/python -m tests.benchmarks.speed $(if $(DATA),--data $(DATA)) $(if $(FLOOR),--floor $(FLOOR)) $(SIZES)

reference: $(VENV)/.develops
	$(BIN)/python -m tests.reference

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runs: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.develops: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.runs
