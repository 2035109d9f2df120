PYTHON ?= python3.11
BIN := .venv/bin
# Modules are compiled when first imported, and not at installation. If that could not be saved, as
# in many containers, every worker process would compile torch again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/gitevolve demo

# Two test processes with a thread pool each would spend their time spinning.
test: install
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
