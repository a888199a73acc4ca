# Short names for the CMake presets.
PREFIX ?= /usr/local
MAKEFLAGS += --no-print-directory

.PHONY: all demo test bench lint lint-changed install package test-aarch64 test-asan test-tsan test-sanitized-quick clean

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

test-asan test-tsan: test-%:
	@scripts/install-packages build test
	cmake --preset $*
	cmake --build --preset $*
	ctest --preset $*

test-sanitized-quick:
	@scripts/install-packages build test
	cmake --preset develop
	cmake --build --preset sanitized-quick
	ctest --preset sanitized-quick

bench:
	@scripts/install-packages build test
	cmake --preset develop
	cmake --build --preset bench

lint:
	@scripts/install-packages build test lint
	cmake --preset lint
	cmake --build --preset lint

# The files that are new or differ from SINCE, and the folders of such headers.
SINCE ?= HEAD
lint-changed:
	@scripts/install-packages build test lint
	cmake --preset lint
	(git diff --name-only --diff-filter=d $(SINCE); git ls-files --others --exclude-standard) | \
		sed -E 's|/[^/]*\.h$$||' | sort -u | xargs -r -d '\n' scripts/lint build/lint

# Not every shell expands the ~ in PREFIX=~/folder.
install:
	@scripts/install-packages build
	@$(MAKE) all
	cmake --install build --prefix "$(patsubst ~/%,$(HOME)/%,$(PREFIX))"

package:
	@scripts/install-packages build package
	@$(MAKE) all
	cmake --build --preset default --target package

test-aarch64:
	@scripts/install-packages build aarch64
	cmake --preset default
	cmake --build --preset default --target belay_plugin
	cmake --preset aarch64
	cmake --build --preset aarch64
	ctest --preset aarch64

clean:
	rm -rf build
