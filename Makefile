CORES ?= all
TEST_WORKERS ?= 2
BIN := .venv/bin

DEPLOYMENTS := test-slurm test-conda test-install test-kill

.PHONY: example test lint validate bench $(DEPLOYMENTS)

example: .venv/installed  ## both simulated datasets, to their figures
	$(BIN)/embryome --cores $(CORES)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses $(TEST_WORKERS) --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

validate: .venv/installed-dev  ## long statistical checks, into results/validation/
	$(BIN)/pytest -s tests/validation

bench: .venv/installed-dev  ## each heavy step beside its peer, into results/bench/
	set -e; for script in benchmarks/bench_*.py; do $(BIN)/python $$script; done

$(DEPLOYMENTS): test-%: .venv/installed-dev  ## too slow for CI
	$(BIN)/pytest -s tests/deployment/test_$*.py

.venv/installed: pyproject.toml
	python3 -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml
	python3 -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch .venv/installed $@
