find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(BenchBlas REQUIRED IMPORTED_TARGET openblas)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(bench_interleave STATIC EXCLUDE_FROM_ALL interleave.cpp)
target_link_libraries(bench_interleave PRIVATE benchmark::benchmark)

add_executable(bench_machine EXCLUDE_FROM_ALL machine.cpp)
target_include_directories(bench_machine PRIVATE ${PROJECT_SOURCE_DIR}/src)
# The native peers get the best code for this CPU.
target_compile_options(bench_machine PRIVATE -O3 -march=native)
target_link_libraries(bench_machine PRIVATE belay_shared bench_interleave PkgConfig::BenchBlas fmt::fmt)

function(add_device_source source)
    cmake_path(GET source STEM name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
    add_custom_command(OUTPUT ${object}
        COMMAND belay cc -O2 -fPIC -MD -MF ${object}.d -c ${source} -o ${object}
        DEPENDS ${source} DEPFILE ${object}.d VERBATIM)
    target_sources(bench_machine PRIVATE ${object})
endfunction()

add_device_source(${CMAKE_CURRENT_SOURCE_DIR}/kernels.asc)

set(tutorial ${PROJECT_SOURCE_DIR}/../shared/programs/cmatinv_batched/src/cmatinv_batched)
if(EXISTS ${tutorial})
    add_device_source(${tutorial}/cmatinv_batched_host.cpp)
    add_device_source(${tutorial}/cmatinv_batched_kernel.cpp)
    target_compile_definitions(bench_machine PRIVATE BELAY_HAS_TUTORIAL)
endif()

include(operators.cmake)

add_custom_target(bench COMMAND bench_machine COMMAND bench_operators USES_TERMINAL)
