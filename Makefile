PYTHON ?= python3
BIN := .venv/bin
# The development tools are many, and uv installs them faster than pip.
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python

.PHONY: run test lint stubs bench chromium

run: .venv/runtime
	$(BIN)/python app.py $(ARGS)

# Tests run in parallel, so each process gets one BLAS thread. Many of them start Python, which
# must be able to cache its bytecode.
test: .venv/development chromium
	OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n auto --dist worksteal $(ARGS)

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/oxlint --deny-warnings assets orthofit/export/templates benchmarks

stubs: .venv/runtime
	$(BIN)/python -m orthofit.api.stubs

bench: .venv/benchmarks chromium
	$(BIN)/python -m benchmarks $(ARGS)

chromium: .venv/development
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
		|| { [ "$$(id -u)" = 0 ] && grep -qs '^ID=debian' /etc/os-release \
			&& apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } \
		|| $(BIN)/playwright install --with-deps chromium

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/uv: | $(BIN)/python
	$(BIN)/python -m pip install -q uv

.venv/runtime: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.txt
	touch $@

.venv/development: requirements.txt requirements-dev.txt | $(BIN)/uv
	$(INSTALL) -r requirements-dev.txt
	touch $@

.venv/benchmarks: requirements-bench.txt .venv/development
	$(INSTALL) -r requirements-bench.txt
	touch $@
