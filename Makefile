# Short names for the CMake presets.
PREFIX ?= /usr/local
MAKEFLAGS += --no-print-directory

.PHONY: all demo test bench lint install package clean

all:
	cmake --preset default
	cmake --build --preset default

demo:
	@scripts/install-packages build
	@$(MAKE) all
	build/bin/belay run examples/vector_add.asc

test:
	@scripts/install-packages build test
	cmake --preset develop
	cmake --build --preset test
	ctest --preset test

bench:
	@scripts/install-packages build test
	cmake --preset develop
	cmake --build --preset bench

lint:
	@scripts/install-packages build test lint
	cmake --preset lint
	cmake --build --preset lint

install: all
	cmake --install build --prefix "$(PREFIX)"

package: all
	cmake --build --preset default --target package

clean:
	rm -rf build
