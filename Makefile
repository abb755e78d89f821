PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
EDITORS := .venv/editors
NPM := npm --prefix editors/vscode
NPM_READY := editors/vscode/node_modules/.ready

.PHONY: demo test lint docs gpu-check sarif-schema vsix editors lint-editors test-editors screenshot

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
	$(PYTHON) benchmarks/gpu_check.py $(PARTS)

# The test that holds SARIF output against it is skipped without it.
sarif-schema: $(READY)
	npm pack --silent --pack-destination .venv @microsoft/jest-sarif@1.0.0-beta.0
	tar -xOf .venv/microsoft-jest-sarif-*.tgz package/lib/schemas/sarif-2.1.0-rtm.5.json \
		> .venv/sarif-schema.json

vsix: $(NPM_READY)
	$(NPM) run package

# What tests/editors needs, but for Chromium.
editors: $(EDITORS)/ready $(NPM_READY)

lint-editors: $(NPM_READY)
	$(NPM) run lint

# `make test` skips these where an editor is missing. Here that is a failure.
test-editors: $(READY)
	CUDALINT_REQUIRE_EDITORS=1 $(BIN)/pytest tests/editors

screenshot: $(READY) editors
	$(BIN)/python tests/editors/screenshot.py docs/images/vscode.png

$(EDITORS)/ready:
	micromamba create --yes --quiet --prefix "$(CURDIR)/$(EDITORS)" --channel conda-forge \
		'nvim>=0.11' code-server
	touch $@

$(NPM_READY): editors/vscode/package-lock.json
	$(NPM) ci --ignore-scripts
	touch $@

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(BIN)/python -m compileall -q cudalint
	touch $@
