# bench_operators: the operators against OpenBLAS and Eigen, and against MKL and oneDNN where they are found.
find_package(OpenMP REQUIRED)
find_library(BELAY_OPENBLAS_LIBRARY openblas REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/operators*.cpp)
add_executable(bench_operators EXCLUDE_FROM_ALL ${sources})
target_include_directories(bench_operators PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_operators PRIVATE belay_shared bench_interleave fmt::fmt bench_peers ${CMAKE_DL_LIBS})
# As a flag and not a library, so that the peers' prefix may supply the one OpenMP runtime that all of them share.
target_compile_options(bench_operators PRIVATE ${OpenMP_CXX_FLAGS})
target_link_options(bench_operators PRIVATE ${OpenMP_CXX_FLAGS})
target_compile_definitions(bench_operators PRIVATE BELAY_OPENBLAS_LIBRARY="${BELAY_OPENBLAS_LIBRARY}")
# Eigen and the measured limits get the whole instruction set. Belay is the library as it ships.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/operators_eigen.cpp ${CMAKE_CURRENT_LIST_DIR}/operators_limits.cpp
    PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast;-fno-math-errno")

find_library(BELAY_MKL_LIBRARY mkl_rt HINTS ${BELAY_PEERS} PATH_SUFFIXES lib)
if(BELAY_MKL_LIBRARY)
    set_property(SOURCE ${CMAKE_CURRENT_LIST_DIR}/operators_blas.cpp PROPERTY COMPILE_DEFINITIONS BELAY_MKL_LIBRARY="${BELAY_MKL_LIBRARY}")
endif()
