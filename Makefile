# Shortcuts for CMake. Pass its options as in `make CMAKE_FLAGS=-DROOST_CUDA=OFF`.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
VENV ?= $(BUILD)/venv
PREFIX ?= /usr/local

CONFIGURE = cmake -S . -B $(BUILD) --log-level=NOTICE $(CMAKE_FLAGS)
COMPILE = MAKEFLAGS=--no-print-directory cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: all demo test install clean
.NOTPARALLEL:

all:
	@scripts/need.sh build
	$(CONFIGURE)
	$(COMPILE)

demo:
	@scripts/need.sh build
	$(CONFIGURE)
	$(COMPILE) --target kmers
	$(BUILD)/bin/kmers $(if $(GENOME),"$(patsubst ~/%,$(HOME)/%,$(GENOME))")

test:
	@scripts/need.sh build test
	scripts/venv.sh $(VENV) test
	$(CONFIGURE) -DROOST_TESTS=ON -DROOST_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --parallel $(JOBS)

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

clean:
	rm -rf $(BUILD)
