# Every target sets up what it needs in .venv. PYTHON=python3.13 picks the interpreter.
PYTHON ?= python3
BIN := .venv/bin
# As pip does when it installs. Many tests and benchmarks start the command, and Python may be told to keep no bytecode.
BYTECODE := $(BIN)/python -m compileall -q src

.PHONY: demo test lint check-minimums check-suite bench constraints

demo: .venv/.product
	$(BIN)/talkspot demo

test: .venv/.dev
	$(BIN)/talkspot models --fetch
	$(BYTECODE)
	$(BIN)/pytest --ignore tests/shared_data --numprocesses auto --maxprocesses 4

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The oldest versions that pyproject.toml allows, which have wheels for Python 3.11 and 3.12. The networks are
# fetched afresh, so that the converters run too.
MINIMUMS := build/minimums
check-minimums:
	$(PYTHON) -m venv --clear $(MINIMUMS)
	sed -n 's/^    "\([A-Za-z0-9_-]*\)>=\([0-9.]*\).*/\1==\2/p' pyproject.toml > $(MINIMUMS)/pins.txt
	$(MINIMUMS)/bin/python -m pip install --quiet --no-compile --constraint $(MINIMUMS)/pins.txt .
	cd $(MINIMUMS) && bin/talkspot demo --models networks
	cd $(MINIMUMS) && for kind in vtt eaf textgrid; do bin/talkspot export demo.talkspot --to $$kind -o demo.$$kind || exit; done

# The next two need the accuracy suite and its data in ../shared.
check-suite: .venv/.dev
	$(BIN)/pytest tests/shared_data --numprocesses auto --maxprocesses 4

BENCHMARKS ?= wild accuracy speed cues own_scenes vision synchrony paper_tables direction mixture_speed separation render \
	cameras clips live long long_result review batch media networks transcribe transcribe_memory overlap_words sound_only \
	turn_taking bearing

bench: .venv/.bench
	$(BYTECODE)
	for name in $(BENCHMARKS); do printf '\n## %s\n\n' $$name; $(BIN)/python -m benchmarks.$$name || exit; done

constraints: .venv/.bench
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: EXTRAS :=
.venv/.dev: EXTRAS := [dev]
.venv/.bench: EXTRAS := [dev,bench]
.venv/.product .venv/.dev .venv/.bench: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.$(EXTRAS)'
	touch $@
