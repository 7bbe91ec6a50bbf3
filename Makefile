# Ray, which the tests use, has no build for Python 3.15 yet.
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: install demo test docs benchmarks cuda

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(PIP) --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/hybrid-sched train
	$(BIN)/hybrid-sched solve shop datasets/joinery start=2027-03-08T06:00

test: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest --numprocesses 2 --dist worksteal

docs: install
	$(BIN)/python docs/api.py

benchmarks: install
	$(PIP) --editable ".[bench]"
	$(BIN)/python benchmarks/labelling.py
	$(BIN)/python benchmarks/generation.py
	$(BIN)/python benchmarks/selectors_quality.py
	$(BIN)/python benchmarks/learned.py
	$(BIN)/python benchmarks/own_data.py
	$(BIN)/python benchmarks/policies.py $(DATA)
	$(if $(RL4CO),$(BIN)/python benchmarks/rollouts.py $(RL4CO))
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/assignment.py $(DATA)
	$(BIN)/python benchmarks/time_limits.py
	$(BIN)/python benchmarks/small_shops.py
	$(BIN)/python benchmarks/first_solve.py
	$(BIN)/python benchmarks/large_shops.py
	$(BIN)/python benchmarks/plants.py $(DATA)
	$(BIN)/python benchmarks/planning.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/search.py $(DATA)
	$(if $(DATA),$(BIN)/python benchmarks/general.py $(DATA))
	$(if $(DATA),$(BIN)/python benchmarks/rivals.py $(DATA))
	$(if $(DATA),$(BIN)/python benchmarks/aslib.py $(DATA))

cuda: install
	$(BIN)/python -c "import torch; assert torch.cuda.is_available(), 'torch finds no GPU'"
	$(PIP) psutil
	$(BIN)/pytest -k cuda
	$(BIN)/python benchmarks/cuda.py
	$(BIN)/python benchmarks/scale.py cuda
