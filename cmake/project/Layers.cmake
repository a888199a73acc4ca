# libbelay.so is the one runtime of a process. Every layer is an object library inside it.
add_library(belay_shared SHARED ${PROJECT_SOURCE_DIR}/src/version.cpp)
set_target_properties(belay_shared PROPERTIES OUTPUT_NAME belay VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(belay_shared PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(belay_shared PRIVATE BELAY_VERSION="${PROJECT_VERSION}")
# nodelete: streams and pool threads outlive a dlclose.
target_link_options(belay_shared PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete)

# Parsing these is half of what a typical source costs to compile.
set(common_headers <fmt/core.h> <algorithm> <array> <atomic> <bit> <cmath> <cstring> <deque> <functional> <map> <memory>
    <mutex> <optional> <span> <string> <vector>)
set(layer_options -fno-semantic-interposition -fno-math-errno)
# With this analysis g++ 12.2 can miss that an argument is read, and drop the call that computes it.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT BELAY_FOR_CLANG_TIDY AND NOT BELAY_SANITIZER)
    list(APPEND layer_options -fno-ipa-modref)
endif()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/common_headers.cpp CONTENT "")
add_library(belay_common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cpp)
target_compile_options(belay_common_headers PRIVATE ${layer_options})
target_link_libraries(belay_common_headers PRIVATE fmt::fmt Threads::Threads)
target_precompile_headers(belay_common_headers PRIVATE ${common_headers})

# belay_layer(<name> [STANDALONE] [COLD] [USES <layer>...] [READS <layer>...] [APART <folder>] [OPTIONS <flag>...]
#             [LIBRARIES <library>...])
# Makes the target belay_<name> from every source under the current folder. The build fails if a file there includes a
# layer that is not named in USES, or in READS for headers alone, or one that comes later. A STANDALONE layer stays out
# of libbelay.so, and the APART folder has a target of its own. A COLD layer takes little of a run's time, so it is
# built for compile speed.
function(belay_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer "STANDALONE;COLD" "APART" "USES;READS;OPTIONS;LIBRARIES")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    file(GLOB_RECURSE others CONFIGURE_DEPENDS *.h *.def *.asc)
    foreach(used IN LISTS layer_USES layer_READS)
        if(NOT TARGET belay_${used})
            message(FATAL_ERROR "${name} may not use ${used}, which comes after it")
        endif()
    endforeach()
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/includes.checked)
    add_custom_command(OUTPUT ${stamp}
        COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DALLOWED=${name};${layer_USES};${layer_READS}" -DSTAMP=${stamp}
                -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludes.cmake
        DEPENDS ${sources} ${others}
        COMMENT "Checking what ${name} includes" VERBATIM)
    if(layer_APART)
        file(GLOB_RECURSE apart ${layer_APART}/*.cpp)
        list(REMOVE_ITEM sources ${apart})
    endif()
    add_library(belay_${name} OBJECT ${sources} ${stamp})
    belay_compile_folders_together(belay_${name})
    target_include_directories(belay_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
    target_compile_options(belay_${name} PRIVATE ${layer_options} ${layer_OPTIONS})
    if(layer_COLD)
        target_compile_options(belay_${name} PRIVATE -Og)
    endif()
    # g++ takes some options, -ffp-contract among them, from the precompiled header without a warning.
    if(layer_OPTIONS)
        target_precompile_headers(belay_${name} PRIVATE ${common_headers})
    else()
        target_precompile_headers(belay_${name} REUSE_FROM belay_common_headers)
    endif()
    if(BELAY_SANITIZER STREQUAL tsan)
        belay_exempt_from_tsan(${sources})
    endif()
    list(TRANSFORM layer_USES PREPEND belay_)
    target_link_libraries(belay_${name} PUBLIC ${layer_USES} ${layer_LIBRARIES} fmt::fmt Threads::Threads)
    if(NOT layer_STANDALONE)
        target_link_libraries(belay_shared PRIVATE belay_${name})
    endif()
endfunction()
