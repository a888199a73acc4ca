#!/bin/bash
# Builds programs with a cross-compiled `belay cc` and runs them, both in the emulator.
# Usage: emulated_examples.sh SOURCE_TREE BELAY COMPILER SYSROOT EMULATOR...
set -euo pipefail
tree=$1 belay=$2 compiler=$3 sysroot=$4
emulator=("${@:5}")
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# expect TEXT SOURCE [FLAG...]: the program succeeds and prints the text.
expect() {
    local text=$1 source=$2 output status=0
    shift 2
    BELAY_CXX=$compiler "${emulator[@]}" "$belay" cc --sysroot="$sysroot" "$@" "$tree/$source" -o "$folder/program"
    output=$("${emulator[@]}" "$folder/program" 2>&1) || status=$?
    [[ $status = 0 && $output = *"$text"* ]] && return
    printf '%s: wanted status 0 and "%s", but got status %s and:\n%s\n' "$source" "$text" $status "$output"
    exit 1
}

expect "sums are correct" examples/vector_add.asc -Wall -Wextra -Werror
expect "products are correct" examples/cube_matmul.asc --npu-arch=dav-3510
expect "SetFlag and WaitFlag<HardEvent::MTE2_V> between lines 16 and 21" examples/missing_flag.asc
expect "rounded twice" tests/cmake/fixtures/unfused.asc -O2
