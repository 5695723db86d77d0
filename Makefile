PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test test-postgres check coverage

demo: .venv/.installed
	$(BIN)/python examples/demo.py

test: .venv/.installed-test
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

# Every test that uses a store, again on a throwaway server made with the PostgreSQL on PATH.
test-postgres: .venv/.installed-test
	$(BIN)/python -m tests.support.postgres $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal --store-tests

check: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

coverage: .venv/.installed-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --cov=memlake --cov-report=term-missing:skip-covered

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-%: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@ .venv/.installed
