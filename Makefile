PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test lint bench soak weights pins

install: $(INSTALLED)

$(INSTALLED): pyproject.toml infra/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint infra/requirements.txt --editable '.[dev,bench]'
	touch $@

demo: install
	$(BIN)/flightlake demo

# Where Python writes no bytecode, each process that a test starts would compile the source again.
test: install
	$(BIN)/python -m compileall -q flightlake models tasks flows cli
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# mypy knows no package-dir mapping, so it reads a tree of links shaped as installed.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf .typecheck && mkdir -p .typecheck/flightlake
	ln -s $(CURDIR)/flightlake/* $(addprefix $(CURDIR)/,models tasks flows cli) .typecheck/flightlake
	cd .typecheck && ../$(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache -p flightlake

bench: install
	$(BIN)/python benchmarks/pipeline.py
	$(BIN)/python benchmarks/kernels.py
	$(BIN)/python benchmarks/commands.py
	$(BIN)/python benchmarks/decoding.py
	$(BIN)/python benchmarks/pages.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/rules.py
	$(BIN)/python benchmarks/bucket.py

soak: install
	$(BIN)/python benchmarks/soak.py
	$(BIN)/python benchmarks/soak.py --s3

# `make weights TASKS=states` trains one model alone.
weights: install
	$(BIN)/python -m flightlake.tasks.training.shipped $(if $(TASKS),--tasks $(TASKS))

pins:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > infra/requirements.txt
