#!/bin/bash
# Builds programs with a cross-compiled `belay cc` and runs them, both in the emulator.
# Usage: emulated_examples.sh SOURCE_TREE BELAY COMPILER SYSROOT EMULATOR...
set -euo pipefail
tree=$1 belay=$2 compiler=$3 sysroot=$4
emulator=("${@:5}")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

build() {
    source=$1
    BELAY_CXX=$compiler "${emulator[@]}" "$belay" cc --sysroot="$sysroot" "${@:2}" "$tree/$source" -o "$folder/program"
}

# expect PATTERN [ARGUMENT]: the program that was built last exits with $wanted, and prints something that matches.
wanted=0
expect() {
    local output status=0
    output=$("${emulator[@]}" "$folder/program" "${@:2}" 2>&1) || status=$?
    [[ $status = "$wanted" && $output = *$1* ]] && return
    printf '%s: wanted status %s and "%s", but got status %s and:\n%s\n' "$source" "$wanted" "$1" $status "$output"
    exit 1
}

# The line of the last source that ends in this comment.
marked() { echo "${source##*/}:$(grep -n "// $1\$" "$tree/$source" | cut -d: -f1) in "; }

build examples/vector_add.asc -Wall -Wextra -Werror
expect "sums are correct"
build examples/cube_matmul.asc --npu-arch=dav-3510
expect "products are correct"
build examples/missing_flag.asc
wanted=66 expect "SetFlag and WaitFlag<HardEvent::MTE2_V> between lines 16 and 21"
build examples/cholesky.cpp
BELAY_ENGINE=npu BELAY_STRICT=1 expect "  -8    5    3"
build tests/compiler/fixtures/two_builds.asc
expect "split: 12909 126"
build tests/cmake/fixtures/unfused.asc -O2
expect "rounded twice"

build tests/compiler/fixtures/runaway.asc --npu-arch=dav-3510 -O2
wanted=66
expect "reaches address 0x1230*$(marked read)*next: 42" read
expect "jumps to address 0x1230*$(marked call)*next: 42" call
expect "divided by zero*$(marked divide)*next: 42" divide
expect "overflows its stack*$(marked recursion)*next: 42" recursion
expect "overflows its stack*$(marked frame)*next: 42" frame
BELAY_TIMEOUT=2 expect "fault: timeout*$(marked spin)*next: 42" spin
