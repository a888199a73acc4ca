find_package(benchmark REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(BenchBlas REQUIRED IMPORTED_TARGET openblas)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# Eigen, and oneDNN when BELAY_PEERS or CMAKE_PREFIX_PATH leads to it.
set(BELAY_PEERS "" CACHE PATH "A prefix that holds MKL or oneDNN")
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(dnnl 3.9 QUIET CONFIG HINTS ${BELAY_PEERS})
add_library(bench_peers INTERFACE)
target_link_libraries(bench_peers INTERFACE Eigen3::Eigen)
# Belay keeps its assertions in every build. A peer is measured without its own.
target_compile_definitions(bench_peers INTERFACE NDEBUG)
if(dnnl_FOUND)
    target_link_libraries(bench_peers INTERFACE DNNL::dnnl)
    # It may need the newer C++ library that lies beside it, which is the one loaded at run time.
    target_link_options(bench_peers INTERFACE LINKER:--allow-shlib-undefined)
    target_compile_definitions(bench_peers INTERFACE BELAY_HAS_ONEDNN)
endif()

add_library(bench_interleave STATIC EXCLUDE_FROM_ALL interleave.cpp)
target_link_libraries(bench_interleave PRIVATE benchmark::benchmark)

add_library(bench_rows OBJECT EXCLUDE_FROM_ALL machine_rows.cpp)
target_include_directories(bench_rows PUBLIC ${PROJECT_SOURCE_DIR}/src)
# The native peers get the best code for this CPU.
target_compile_options(bench_rows PUBLIC -O3 -march=native)
target_link_libraries(bench_rows PUBLIC belay_shared bench_interleave fmt::fmt)

add_library(bench_machine_peers OBJECT EXCLUDE_FROM_ALL machine_peers.cpp)
target_link_libraries(bench_machine_peers PUBLIC bench_rows bench_peers PkgConfig::BenchBlas)

add_executable(bench_machine EXCLUDE_FROM_ALL machine.cpp)
target_link_libraries(bench_machine PRIVATE bench_rows bench_machine_peers)
add_executable(bench_registers EXCLUDE_FROM_ALL registers.cpp simt.cpp)
target_link_libraries(bench_registers PRIVATE bench_rows bench_machine_peers)
add_executable(bench_scaling EXCLUDE_FROM_ALL scaling.cpp)
target_link_libraries(bench_scaling PRIVATE bench_rows)

# Further arguments go to the compiler. The streaming kernel measures the host's heap, which no chip could.
function(add_device_source target source)
    cmake_path(GET source STEM name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${target}_${name}.o)
    add_custom_command(OUTPUT ${object}
        COMMAND belay cc ${ARGN} -Wno-belay-host-call -Wno-belay-kernel-parameter
                -O2 -fPIC -MD -MF ${object}.d -c ${source} -o ${object}
        DEPENDS ${source} DEPFILE ${object}.d VERBATIM)
    target_sources(${target} PRIVATE ${object})
endfunction()

add_device_source(bench_machine ${CMAKE_CURRENT_SOURCE_DIR}/kernels.asc)
add_device_source(bench_machine ${CMAKE_CURRENT_SOURCE_DIR}/row_kernels.asc)
add_device_source(bench_scaling ${CMAKE_CURRENT_SOURCE_DIR}/kernels.asc)
add_device_source(bench_registers ${CMAKE_CURRENT_SOURCE_DIR}/register_kernels.asc --npu-arch=dav-3510)
add_device_source(bench_registers ${CMAKE_CURRENT_SOURCE_DIR}/simt_kernels.asc --enable-simt)

set(tutorial ${PROJECT_SOURCE_DIR}/../shared/programs/cmatinv_batched/src/cmatinv_batched)
if(EXISTS ${tutorial})
    add_device_source(bench_machine ${tutorial}/cmatinv_batched_host.cpp)
    add_device_source(bench_machine ${tutorial}/cmatinv_batched_kernel.cpp)
    target_compile_definitions(bench_machine PRIVATE BELAY_HAS_TUTORIAL)
endif()

include(operators.cmake)

add_executable(bench_edit_loop EXCLUDE_FROM_ALL edit_loop.cpp)
target_link_libraries(bench_edit_loop PRIVATE bench_interleave belay_compiler)
target_compile_definitions(bench_edit_loop PRIVATE
    BELAY_COMMAND="${PROJECT_BINARY_DIR}/bin/belay" BELAY_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
add_dependencies(bench_edit_loop belay)

add_custom_target(bench
    COMMAND bench_machine COMMAND bench_registers COMMAND bench_scaling COMMAND bench_edit_loop COMMAND bench_operators
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/lib/belay/python /usr/bin/python3
            ${CMAKE_CURRENT_SOURCE_DIR}/python_launch.py
    USES_TERMINAL)
