PYTHON ?= python3
BIN := .venv/bin
PORT ?= 8000

.PHONY: demo test lint bench lock

demo: .venv/installed
	$(BIN)/memory-admin demo --port $(PORT)

test: .venv/installed-dev
	$(BIN)/pytest -q -rs -n auto --maxprocesses 4 --dist loadfile $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings

# Needs micromamba, for the PostgreSQL that the fastest peer runs on, and LoCoMo's conversations in DATA.
bench: .venv/installed-dev .venv-peers/installed
	$(BIN)/python -m benchmarks.loop $(DATA)
	services=$$(.ci/services start) && eval "$$services" && trap '.ci/services stop' EXIT && \
	  $(BIN)/python -m benchmarks.side_by_side $(DATA) --chart docs/images/side-by-side.svg
	$(BIN)/python -m benchmarks.wide $(DATA)

lock:
	uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 --no-header --no-annotate -o requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install -q -c requirements.lock -e .
	touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install -q -c requirements.lock -e '.[dev]'
	touch $@ .venv/installed

.venv-peers/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install -q -r $<
	touch $@
