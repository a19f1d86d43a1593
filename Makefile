PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
READY := $(VENV)/.byte-compiled

# Containers often set this, and then each of our many processes would byte-compile redlab again.
unexport PYTHONDONTWRITEBYTECODE

# Unpacked wheels with MLIR 23 and 24, for `make data` and for tests that skip without them
export REDLAB_WHEELS ?= $(CURDIR)/build/wheels
WHEELS := $(REDLAB_WHEELS)/flydsl-0.1.5 $(REDLAB_WHEELS)/flydsl-0.5.0

CONFORMANCE := warp_ops sync atomics reduction math intrinsics sm localmem constmem cooperative_groups

.PHONY: report run-notebooks runtime extras wheels test torch-releases lint docs lab bench conformance gpu data clean

# The engine's first compile leaves a core free, so the packages are byte-compiled meanwhile.
report: $(INSTALLED)
	@$(MAKE) --no-print-directory --jobs=2 run-notebooks $(READY)

run-notebooks: runtime
	$(BIN)/redlab report --out reports

# LLVM's OpenMP device runtime goes into redlab's cache, and not into the environment.
runtime: $(INSTALLED)
	@$(BIN)/redlab fetch || echo "Going on without it: the OpenMP notebooks will claim less." >&2

# The optional libraries, whose tests and notebook skip without them. PyTorch goes first,
# because its CUDA builds bring a Triton of their own.
extras: $(READY)
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable ".[triton,numba-cuda-mlir,cupy]"

wheels: $(WHEELS)

$(REDLAB_WHEELS)/flydsl-%: | $(READY)
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $@.part flydsl==$*
	mv $@.part $@

test: runtime $(READY)
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

# The CUDA build of each release of PyTorch that redlab claims. Each is a download of 3 GB.
TORCH_RELEASES ?= 2.12.1 2.13.0 2.14.1 2.15.0 2.16.0
torch-releases:
	set -e; for release in $(TORCH_RELEASES); do \
		$(PYTHON) -m venv --clear build/torch; \
		build/torch/bin/pip install --quiet torch===$$release --editable . pytest hypothesis; \
		build/torch/bin/pytest -q tests/hosts/pytorch; \
	done

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: $(READY)
	$(BIN)/python docs/generate_api.py

lab: runtime $(READY)
	$(BIN)/jupyter lab notebooks

bench: $(READY)
	$(BIN)/python -m tests.benchmarks.bench

# test_issue_9229 launches 5.7 billion threads.
conformance: $(READY)
	$(BIN)/python -m pytest -p tests.conformance --redlab=warn -q \
		-o consider_namespace_packages=true -o addopts= \
		-k "not test_issue_9229" --pyargs $(CONFORMANCE:%=numba.cuda.tests.cudapy.test_%)

# Installs nothing: a GPU host may have no network, but its own numba-cuda, CuPy and PyTorch.
# Naming the cache's folder and the cores spares it platformdirs and loky.
gpu:
	REDLAB_CACHE_DIR="$${REDLAB_CACHE_DIR:-$(CURDIR)/build/cache}" \
		REDLAB_CORES="$${REDLAB_CORES:-$$(nproc)}" \
		$(if $(wildcard $(INSTALLED)),$(BIN)/python,$(PYTHON)) -m redlab.hardware

data: $(READY) $(WHEELS)
	PYTHON=$(abspath $(BIN))/python WHEELS=$(REDLAB_WHEELS) bash data/compiler-output/build.sh

clean:
	rm -rf reports

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@

# Some packages ship files that are not valid Python, which pip passes over too.
$(READY): $(INSTALLED)
	$(BIN)/python -W ignore -m compileall -qq $(VENV)/lib || true
	touch $@
