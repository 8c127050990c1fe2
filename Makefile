PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALLED := $(VENV)/.installed
# uv takes a third of the time, but reads none of pip's settings. So pip always chooses the build of torch.
INSTALLER ?= pip
# Further keys for the demo and the study, such as: make study KEYS="precision=bf16"
KEYS ?=
# Fewer benchmarks: make bench BENCH="lexicon bootstrap"
BENCH ?= bootstrap lexicon prediction word_shap finetuning llm_scoring served startup sharing growth relabelling

# Tests start many processes, and without cached bytecode each would compile torch and transformers anew.
# glibc keeps the memory of freed arrays, which it would otherwise hand back and fault in again.
PYTEST := PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=$(abspath $(VENV))/bytecode OMP_NUM_THREADS=1 \
	MALLOC_MMAP_THRESHOLD_=33554432 MALLOC_TRIM_THRESHOLD_=268435456 \
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
QUICK := tests/api/test_signatures.py tests/store/test_run.py tests/store/test_run_folders.py tests/corpus/test_reading.py \
	tests/corpus/test_splitting.py tests/metrics tests/prompts tests/stats/test_against_libraries.py \
	tests/judges/llm/test_reply_parser.py tests/commands/shift tests/commands/review/test_review_command.py \
	tests/commands/predict

.PHONY: install demo demo-policy study test test-quick test-server test-install lint stub reference check-statistics check-samples check-gpu bench bench-gpu

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
ifeq ($(INSTALLER),uv)
	$(BIN)/python -m pip install --quiet --no-compile --no-deps --constraint constraints.txt torch uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable ".[dev]"
else
	$(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable ".[dev]"
endif
	touch $@

demo: $(INSTALLED)
	$(BIN)/python train.py configs/demo.yaml $(KEYS)

demo-policy: $(INSTALLED)
	PATH="$(abspath $(BIN)):$$PATH" bash examples/policy/run.sh

study: $(INSTALLED)
	$(BIN)/accelerate launch train.py configs/study.yaml $(KEYS)

test: $(INSTALLED)
	$(PYTEST)

# Every command once, on planted rows. It needs no download.
test-quick: $(INSTALLED)
	HF_HUB_OFFLINE=1 $(PYTEST) $(QUICK)

# Needs `ollama` on the PATH. The tests start it themselves, on a loopback port.
test-server: $(INSTALLED)
	LABELPROBE_TEST_SERVER=1 $(BIN)/python -m pytest tests/judges/llm/test_ollama.py

# Two new environments, with all that labelprobe needs.
test-install:
	PYTHON=$(PYTHON) .ci/install $(KEYS)

# After a command's keys have changed.
stub: reference
	$(BIN)/python -m labelprobe.api.stub

reference: $(INSTALLED)
	$(BIN)/python -m labelprobe.cli.reference docs/reference

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Fewer checks or draws: make check-statistics KEYS="scores --draws 200"
check-statistics: $(INSTALLED)
	$(BIN)/python benchmarks/check_statistics.py $(KEYS)
	$(if $(KEYS),,$(MAKE) check-samples)

# The part of that which draws reviews from two public corpora.
check-samples: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt ppi-python
	$(BIN)/python benchmarks/sample_estimates.py $(KEYS)

# Every benchmark runs, even after one has missed its goal.
bench: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[bench]"
	@status=0; for name in $(BENCH); do $(BIN)/python benchmarks/$$name.py || status=1; done; exit $$status

# On a CPU: make check-gpu KEYS="--tiny"
check-gpu: $(INSTALLED)
	HF_HUB_OFFLINE=1 $(BIN)/python benchmarks/check_gpu.py $(KEYS)

bench-gpu: $(INSTALLED)
	$(BIN)/python benchmarks/gpu.py
