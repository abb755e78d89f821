PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: demo test lint docs gpu-check

# Exit status 1 means that there are findings, which is what the example is for.
demo: $(READY)
	$(BIN)/cudalint check fixtures/demo.cu || test $$? -eq 1

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/cudalint explain | while read -r name kind _; do \
		folder=$$([ $$kind = rewrite ] && echo rewrites || echo rules); \
		$(BIN)/cudalint explain $$name > docs/$$folder/$$name.md; \
	done

# It does without .venv, whose tools a machine with a GPU and no network could not install.
gpu-check:
	$(PYTHON) benchmarks/gpu_check.py

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q cudalint
	touch $@
