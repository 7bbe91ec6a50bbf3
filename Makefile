PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install demo test benchmarks

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/hybrid-sched train

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest

benchmarks: install
	$(PIP) --editable ".[bench]"
	$(BIN)/python benchmarks/labelling.py
	$(BIN)/python benchmarks/generation.py
	$(BIN)/python benchmarks/selectors_quality.py
	$(BIN)/python benchmarks/assignment.py $(DATA)
	$(BIN)/python benchmarks/search.py $(DATA)
	$(if $(DATA),$(BIN)/python benchmarks/rivals.py $(DATA))
