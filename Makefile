PYTHON ?= python3
# Where the CPU build of torch comes from when no local copy is at hand. The usual build brings gigabytes of CUDA.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
AGENT := $(BIN)/offline-agent
# Root can install a system package without a password, so there is nothing to ask.
YES := $(if $(filter 0,$(shell id -u)),--yes)
# Leaves out the parts of llama.cpp that are never loaded, which are half of its compile time.
ENGINE := SKBUILD_CMAKE_DEFINE="LLAVA_BUILD=OFF;CMAKE_PROJECT_INCLUDE=$(CURDIR)/offline_agent/bundle/engine.cmake"
BUNDLE ?= dist/bundle
DEMO_GOAL := Write summary.csv with the total amount for each category in expenses.csv, largest first

.PHONY: demo install test test-setup lint docs bundle

demo: install
	$(AGENT) setup $(YES)
	folder=$$(mktemp -d) && cp -R examples/expenses/. "$$folder" && $(AGENT) run "$(DEMO_GOAL)" -w "$$folder" -y

install: .venv/installed

test: test-setup
	$(BIN)/pytest

test-setup: install
	$(BIN)/python -m compileall -q offline_agent
	$(AGENT) setup --model smollm2-135m $(YES)
ifeq ($(shell uname -s),Linux)
	$(AGENT) setup --model smollm2-135m --sandbox bubblewrap $(YES)
endif

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: install
	$(BIN)/python -m tests.docs.reference

bundle: install
	$(AGENT) bundle create "$(BUNDLE)" --torch-index $(TORCH_INDEX)

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: set PYTHON.")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
ifeq ($(shell uname -s),Linux)
	$(PIP) --no-deps --no-index torch 2>/dev/null || $(PIP) --no-deps --index-url $(TORCH_INDEX) torch || true
endif
	@echo "Installing. The first time, this compiles llama.cpp, which takes 5 to 15 minutes on two cores."
	$(ENGINE) $(PIP) --editable '.[dev]'
	touch $@
