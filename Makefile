# Every target sets up what it needs in .venv; the machine needs Python, make and a C++ compiler.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/python -m pip install --quiet
CPP_FILES = $(shell find cpp tests bench examples -name '*.[ch]pp' -o -name '*.inl')
PACKAGE_FILES := pyproject.toml CMakeLists.txt $(shell find cmake cpp python -type f ! -name '*.pyc')

export PATH := $(BIN):$(PATH)

.PHONY: demo test lint tidy format bench accuracy large blas fuzz clean

demo: .venv/installed
	$(BIN)/gaussib demo

test: .venv/installed .venv/group-test
	$(BIN)/python -m pytest

lint: .venv/installed .venv/group-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --concise gaussib._core
	$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)

tidy: .venv/installed .venv/group-lint
	find build/python -name 'unity_*.cxx' | xargs -P $$(nproc) -n 1 $(BIN)/clang-tidy --quiet -p build/python

format: .venv/group-lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/clang-format -i $(CPP_FILES)

bench: .venv/installed .venv/group-bench
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python bench/run.py --write

accuracy: .venv/installed .venv/group-test
	$(BIN)/python tests/campaigns/accuracy.py --write
	$(BIN)/python tests/campaigns/battery.py --write
	$(BIN)/python tests/campaigns/correction.py
	$(BIN)/python tests/campaigns/outliers.py

large: .venv/installed .venv/group-test
	$(BIN)/python tests/campaigns/largest.py

# Needs micromamba.
blas: .venv/installed
	bash .ci/blas

# Needs GCC. Python's own allocations are not leaks, and a refused allocation is a MemoryError.
SANITIZE := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all
fuzz: .venv/installed
	$(PIP) --no-build-isolation --no-deps --upgrade --target build/sanitized/site \
		-C build-dir=build/sanitized/build -C cmake.build-type=None \
		-C cmake.define.GAUSSIB_OPTIMISE=OFF -C cmake.define.GAUSSIB_INSTALL=OFF \
		-C cmake.define.CMAKE_CXX_FLAGS='$(SANITIZE)' .
	PYTHONPATH=build/sanitized/site ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1 \
		LD_PRELOAD="$$(g++ -print-file-name=libasan.so) $$(g++ -print-file-name=libstdc++.so)" \
		$(BIN)/python tests/campaigns/fuzz

clean:
	rm -rf build .venv

.venv/created:
	$(PYTHON) -m venv .venv
	$(PIP) 'pip>=25.1'
	touch $@

.venv/group-%: pyproject.toml .venv/created
	$(PIP) --group $*
	touch $@

.venv/installed: .venv/group-build $(PACKAGE_FILES)
	$(PIP) --no-build-isolation -C build-dir=build/python \
		-C cmake.define.CMAKE_EXPORT_COMPILE_COMMANDS=ON '.[all]'
	touch $@

.PRECIOUS: .venv/group-%
