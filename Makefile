BIN := .venv/bin

.PHONY: demo test test-all lint benchmarks setup

demo: setup
	$(BIN)/sdams demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Adds the kills, the full disk, the standalone cluster, Spark Connect and the installs.
test-all: setup
	$(BIN)/pytest -m "slow or not slow"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# DATA is the folder that docs/data.md describes. ONLY picks benchmarks by name.
benchmarks: setup
	$(BIN)/python -m benchmarks --data "$(DATA)" $(ONLY)

setup:
	@scripts/setup.sh
