# BELAY_SANITIZER=asan or tsan instruments the whole tree.
set(BELAY_SANITIZER "" CACHE STRING "asan (with UBSan), tsan, or nothing")

# Checks compile faster as calls.
set(asan_flags -fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr -fno-sanitize-recover=all
    --param=asan-instrumentation-with-call-threshold=0)
set(asan_definitions _GLIBCXX_ASSERTIONS)
set(tsan_flags -fsanitize=thread)
set(tsan_definitions BELAY_TSAN)
# oneTBB is not instrumented, so its inline half must not be either; thread_pool.h states the ordering itself.
# A fiber starts on one call stack and ends on another, which would unbalance TSan's copies of both.
# Unoptimised, the two would call other files' instrumented copies of inline functions.
function(belay_exempt_from_tsan)
    list(FILTER ARGN INCLUDE REGEX "/src/(numeric/thread_pool|machine/stack_switch)\\.cpp$")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "-fno-sanitize=thread;-O2" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# A sanitizer's runtime must be the first library of a program. Compilers look for the linker in COMPILER_PATH, so with
# this folder there, whatever a test links gets it, however it is built.
function(belay_write_sanitizing_linkers folder)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${BELAY_SANITIZER}.so
        OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    foreach(name ld ld.bfd ld.gold ld.lld ld.mold)
        find_program(linker_${name} ${name} NO_CACHE)
        if(linker_${name})
            file(GENERATE OUTPUT ${folder}/${name} CONTENT
"#!/bin/sh
for word; do case $word in -r | -shared) exec '${linker_${name}}' \"$@\" ;; esac; done
exec '${linker_${name}}' --push-state --no-as-needed '${runtime}' --pop-state \"$@\"
"               FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
        endif()
    endforeach()
endfunction()

if(BELAY_SANITIZER MATCHES "^[at]san$")
    # g++ warns of paths that only the instrumentation adds.
    add_compile_options(${${BELAY_SANITIZER}_flags} -w)
    add_compile_definitions(${${BELAY_SANITIZER}_definitions})
    add_link_options(${${BELAY_SANITIZER}_flags})
    belay_write_sanitizing_linkers(${PROJECT_BINARY_DIR}/linkers)
elseif(BELAY_SANITIZER)
    message(FATAL_ERROR "BELAY_SANITIZER is '${BELAY_SANITIZER}', but must be asan, tsan or empty")
endif()
