PYTHON ?= python3
VENV ?= .venv
PORT ?= 8001
BIN = $(VENV)/bin
# Python compiles each module when it is first imported, which is quicker than compiling them all.
unexport PYTHONDONTWRITEBYTECODE
EXTRAS = $(addprefix $(VENV)/.,test lint semantic fuzz browser)
INSTALL = $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check -c constraints.txt

.PHONY: run demo test test-slow lint docs screenshots constraints key-shapes word-table

run: $(VENV)/.run
	$(BIN)/agentmem serve --port $(PORT)

demo: $(VENV)/.run
	$(BIN)/agentmem demo --port $(PORT)

test: $(VENV)/.test
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

test-slow: $(EXTRAS)
	$(BIN)/pytest -m slow $(ARGS)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.run
	$(BIN)/python docs/generate.py

# Remakes the README's pictures from the demo. It needs chromium on the PATH.
screenshots: $(VENV)/.test $(VENV)/.browser
	PYTHONPATH=tests $(BIN)/python scripts/screenshots.py

# Pins the newest versions that resolve.
constraints:
	rm -rf build/pins && $(PYTHON) -m venv build/pins
	build/pins/bin/python -m pip install --quiet -e '.[test,lint,semantic,fuzz,browser]'
	build/pins/bin/python -m pip freeze --exclude-editable > constraints.txt

# Rebuilds the outlines of API keys from the newest rules.
key-shapes:
	rm -rf build/rules && $(PYTHON) -m venv build/rules
	build/rules/bin/python -m pip install --quiet kingfisher-secret-scanner
	build/rules/bin/python scripts/key_shapes.py

# Rebuilds the word vectors. WORDNET is a copy of WordNet 3.0's files, as in Debian's wordnet-base.
WORDNET ?= /usr/share/wordnet
word-table:
	$(PYTHON) -m venv build/distil
	build/distil/bin/python -m pip install --quiet -e . scipy torch transformers wordfreq
	build/distil/bin/python scripts/word_table.py $(WORDNET) build/distil/cache

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "This needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { rm -f $@; exit 1; }

$(VENV)/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e . && touch $@

$(EXTRAS): $(VENV)/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) -e '.[$*]' && touch $@
