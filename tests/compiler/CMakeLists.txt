belay_test(compiler LIBRARIES belay_compiler NEEDS belay)
target_sources(test_compiler PRIVATE fuzz/rewriter_fuzzer.cpp)

# libFuzzer comes with clang, so the rewriter is compiled again by it, whatever builds the rest.
set(rewriter edits kernel_type rewriter syntax tokens translation_unit)
list(TRANSFORM rewriter REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/compiler/\\0.cpp")
set(BELAY_FUZZ_COMPILER clang++-22 CACHE STRING "The clang++ that builds the fuzzer")
add_custom_target(fuzz
    COMMAND ${BELAY_FUZZ_COMPILER} -std=c++20 -O2 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer,address,undefined
            -fno-sanitize-recover=all -fno-sanitize-coverage=trace-cmp
            -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/tests
            ${rewriter} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/rewriter_fuzzer.cpp $<TARGET_LINKER_FILE:fmt::fmt> -o fuzzer
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/run ./fuzzer ${PROJECT_BINARY_DIR}/fuzz
    USES_TERMINAL VERBATIM)
