PYTHON ?= $(shell command -v python3.11 || command -v python3)
PORT ?= 8000
BIN = .venv/bin
PIP = $(BIN)/pip install --quiet --constraint constraints.txt
# TEST_SERVERS=real runs the suite on private MariaDB and Redis servers.
DRIVER = $(if $(filter real,$(TEST_SERVERS)),.venv/has-mysql)

.PHONY: demo test lint messages bench chaos

demo: .venv/has-site
	@exec $(BIN)/python manage.py demo --port $(PORT)

test: .venv/has-test $(DRIVER)
	$(BIN)/pytest $(ARGS)

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

messages: .venv/has-test
	$(BIN)/python -m tools.messages

bench: .venv/has-mysql
	$(BIN)/python -m benchmarks $(ARGS)

chaos: .venv/has-mysql
	$(BIN)/python -m chaos $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-site: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	@touch $@

.venv/has-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[$*]'
	@touch $@
