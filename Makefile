PYTHON ?= python3
# PyPI's PyTorch for Linux is a CUDA build of 6 GB. An empty TORCH_INDEX selects that build.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN := .venv/bin
UV := $(BIN)/uv
READY := .venv/ready
INSTALL := $(UV) pip install --quiet --python .venv --compile-bytecode --constraints constraints.txt
COMPILE := $(UV) pip compile --quiet --python .venv --universal --no-annotate \
    --custom-compile-command "make pins"

.PHONY: setup demo test test-system test-exhaustive lint bench notebooks pins

setup: $(READY)

$(UV): .python-version
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.15 or newer is required: make PYTHON=python3.15" if sys.version_info < (3, 15) else 0)'
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --constraint constraints.txt uv

$(READY): $(UV) pyproject.toml constraints.txt
ifneq ($(TORCH_INDEX),)
	@$(INSTALL) --no-deps --default-index "$(TORCH_INDEX)" torch torchvision || \
	    echo "Could not install PyTorch from $(TORCH_INDEX). Continuing with PyPI's larger build."
endif
	$(INSTALL) --editable '.[dev]'
	$(BIN)/python -m compileall -q autograder neuronkit student_template/neuronkit
	@touch $@

demo: $(READY)
	$(BIN)/neuronlab demo

test: $(READY)
	$(BIN)/pytest -n auto --dist loadgroup

# Containers, a browser, a cluster, installs and full training. See docs/contributing.md.
test-system: $(READY)
	$(BIN)/pytest -m "system and not exhaustive" -n 2 --dist loadgroup --durations 20

# The slowest system tests on the remaining labs. Run it before a release: CI has no time for it.
test-exhaustive: $(READY)
	$(BIN)/pytest -m exhaustive -n 2 --dist loadgroup --durations 20

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks.speed

notebooks: $(READY)
	$(BIN)/neuronlab build

# Resolve pyproject.toml into constraints.txt, then copy the grader's subsets from it.
# `make pins UPGRADE=` keeps the current versions, as after adding a dependency.
UPGRADE ?= --upgrade
pins: $(UV)
	$(COMPILE) $(UPGRADE) pyproject.toml student_template/requirements.txt --all-extras \
	    --group installer --group grader --group torch --output-file constraints.txt
	@# The grader never exports a PDF, so it omits the browser driver that otter requires.
	for group in installer grader torch; do \
	    $(COMPILE) --group $$group --constraints constraints.txt \
	        --no-emit-package playwright --no-emit-package greenlet \
	        --output-file autograder/backends/container/$$group-pins.txt || exit; \
	done
