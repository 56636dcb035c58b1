PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

TOOLS ?= $(VENV)/tools

.PHONY: demo test lint benchmark tools

demo: $(VENV)/.run
	$(BIN)/demur demo $(ARGS)

test: $(VENV)/.test
	$(BIN)/python -m pytest --numprocesses 2 $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	DEMUR_HOME=$(VENV)/home $(BIN)/mypy
	$(BIN)/lint-imports
	DEMUR_HOME=$(VENV)/home $(BIN)/python manage.py makemigrations --check --dry-run

benchmark: $(VENV)/.test $(TOOLS)/label-studio/.done $(TOOLS)/potato/.done
	$(BIN)/python -m benchmarks --tools $(TOOLS) $(ARGS)

# The programs that load Demur's exports or try its API and pages, each in an environment of its own.
tools: $(TOOLS)/inspect/.done $(TOOLS)/datasets/.done $(TOOLS)/deepeval/.done $(TOOLS)/promptfoo/.done
tools: $(TOOLS)/label-studio/.done $(TOOLS)/schemathesis/.done $(TOOLS)/axe/.done

$(TOOLS)/label-studio/.done: PACKAGE = label-studio==1.23.2
$(TOOLS)/potato/.done: PACKAGE = potato-annotation==2.12.1
$(TOOLS)/inspect/.done: PACKAGE = inspect-ai==0.3.299
$(TOOLS)/datasets/.done: PACKAGE = datasets==5.2.0
$(TOOLS)/deepeval/.done: PACKAGE = deepeval==4.3.1
$(TOOLS)/schemathesis/.done: PACKAGE = schemathesis==4.32.5
$(TOOLS)/promptfoo/.done: PACKAGE = promptfoo@0.121.20
$(TOOLS)/axe/.done: PACKAGE = axe-core@4.14.1

$(TOOLS)/promptfoo/.done $(TOOLS)/axe/.done:
	mkdir -p $(@D)
	npm install --prefix $(@D) --no-audit --no-fund --silent $(PACKAGE)
	touch $@

$(TOOLS)/%/.done:
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet $(PACKAGE)
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

$(VENV)/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[test]'
	touch $@

$(VENV)/.lint: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[test,lint,postgres]'
	touch $@
