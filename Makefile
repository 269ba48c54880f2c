# make             run every stage on the example, offline
# make test        run the tests
# make paper       download the corpora and reproduce the papers into results/paper/
# make lint        check style and types
# make benchmarks  measure speed, scaling and calibration (Linux)
# make docs        copy the paper's results into docs/ and the README, and redraw the rule graph
# make constraints pin the library versions that are installed in .venv
#
# Each sets up .venv first. PYTHON= picks the interpreter, CORES= how many cores to use, and
# ARGS= passes more to Snakemake or pytest.

# The interpreter in .python-version has a wheel for every library, so it installs fastest.
PREFERRED_PYTHON := python$(shell cat .python-version)
PYTHON ?= $(shell $(PREFERRED_PYTHON) -c '' 2>/dev/null && echo $(PREFERRED_PYTHON) || echo python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SNAKEMAKE := $(BIN)/python -m snakemake $(if $(CORES),--cores $(CORES)) --workflow-profile workflow/profiles/default
KERNELS := $(shell find sits -name '*.pyx' -o -name '*.pxd')

.PHONY: all paper sensitivity test lint docs benchmarks constraints

# Each finished job leaves a timer that wakes the scheduler once per timespan; 1s slows a long run.
all paper sensitivity: .venv/.compiled
	$(SNAKEMAKE) $@ --quiet rules host --max-jobs-per-timespan 1000/10s $(ARGS)

test: .venv/.compiled .venv/.group-test
	$(BIN)/python -m pytest -n $(subst all,auto,$(or $(CORES),all)) $(ARGS)

lint: .venv/.compiled .venv/.group-test .venv/.group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PATH="$(BIN):$$PATH" cython-lint $(KERNELS)
	PATH="$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(SNAKEMAKE) --lint 2>&1 | $(BIN)/python workflow/scripts/check_lints.py

benchmarks: .venv/.compiled .venv/.group-benchmarks
	for name in samplers interfaces ensemble agreement_speed; do \
		$(BIN)/python benchmarks/$$name.py results/work/downloads || exit; done
	$(BIN)/python benchmarks/stages.py
	$(BIN)/python benchmarks/large_corpus.py
	$(BIN)/python benchmarks/shards.py memory

docs: paper
	$(BIN)/python docs/copy_results.py
	$(SNAKEMAKE) --rulegraph | dot -Tsvg >docs/rulegraph.svg

constraints:
	{ echo "# The tested versions, which make installs. Written by: make constraints"; \
		$(BIN)/python -m pip list --format freeze --exclude-editable --exclude pip; } >constraints.txt

.venv/.created:
	@command -v "$(PYTHON)" >/dev/null || \
		{ echo "There is no $(PYTHON). Install Python 3.14 or later, or name it: make PYTHON=..."; exit 1; }
	@"$(PYTHON)" workflow/scripts/check_prerequisites.py
	"$(PYTHON)" -m venv .venv
	$(PIP) "pip>=25.3"
	@touch $@

.venv/.installed: pyproject.toml setup.py constraints.txt | .venv/.created
	@echo "Installing the libraries and compiling the samplers. This takes a few minutes, once."
	$(PIP) --build-constraint constraints.txt --group build --editable .
	@touch $@ .venv/.compiled

# Installing compiles too, so after it there is nothing left to do here.
.venv/.compiled: $(KERNELS) | .venv/.installed
	@[ -z "$$(find $(KERNELS) -newer $@ 2>&1)" ] || $(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

.venv/.group-%: pyproject.toml | .venv/.installed
	$(PIP) --group $*
	@touch $@
