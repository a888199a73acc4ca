# The quick part of the sanitizer runs. Only the code that handles threads, stacks and signals is compiled
# again; the rest of the library is the ordinary build's objects. Only `ctest -C sanitized` runs it.
# clang-tidy would check each of those files three times.
if(BELAY_SANITIZER OR CMAKE_CROSSCOMPILING OR CMAKE_EXPORT_COMPILE_COMMANDS)
    return()
endif()
set(src ${PROJECT_SOURCE_DIR}/src)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
    ${src}/os/*.cpp ${src}/numeric/thread_pool.cpp ${src}/machine/*.cpp ${src}/isa/sync/*.cpp ${src}/check/*.cpp
    ${src}/runtime/*.cpp)
set(their_objects "\\.gch$|/thread_pool\\.cpp|belay_(os|check|machine|runtime)\\.dir/|belay_isa\\.dir/.*sync[_/]")
file(GLOB core_sources CONFIGURE_DEPENDS ../machine/core/*.cpp ../check/between_cores_test.cpp ../support/*.cpp)
file(GLOB runtime_sources CONFIGURE_DEPENDS ../runtime/*.cpp)
list(FILTER core_sources EXCLUDE REGEX /main\\.cpp$)
list(FILTER runtime_sources EXCLUDE REGEX /process_test\\.cpp$)
belay_exempt_from_tsan(${library_sources})

get_target_property(layers belay_shared LINK_LIBRARIES)
list(FILTER layers INCLUDE REGEX ^belay_)
get_target_property(plain_objects belay_shared SOURCES)
list(FILTER plain_objects INCLUDE REGEX "\\.o$")
foreach(layer IN LISTS layers ITEMS belay_shared)
    list(APPEND plain_objects "$<FILTER:$<TARGET_OBJECTS:${layer}>,EXCLUDE,${their_objects}>")
endforeach()

add_custom_target(sanitized_tests)

function(belay_sanitized_test sanitizer name)
    add_executable(test_${sanitizer}_${name} EXCLUDE_FROM_ALL ${${name}_sources})
    belay_compile_folders_together(test_${sanitizer}_${name})
    target_link_libraries(test_${sanitizer}_${name} PRIVATE ${sanitizer}_main)
    target_precompile_headers(test_${sanitizer}_${name} REUSE_FROM ${sanitizer}_main)
    set_target_properties(test_${sanitizer}_${name} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
    add_dependencies(sanitized_tests test_${sanitizer}_${name})
    add_test(NAME ${sanitizer}_${name} COMMAND test_${sanitizer}_${name} --gtest_brief=1 CONFIGURATIONS sanitized)
endfunction()

foreach(sanitizer asan tsan)
    # Through an interface, object libraries give their headers and libraries but not their objects.
    add_library(${sanitizer}_settings INTERFACE)
    target_link_libraries(${sanitizer}_settings INTERFACE ${layers} test_main)
    target_compile_options(${sanitizer}_settings INTERFACE ${${sanitizer}_flags} -fPIC -w)
    target_compile_definitions(${sanitizer}_settings INTERFACE ${${sanitizer}_definitions})
    target_link_options(${sanitizer}_settings INTERFACE ${${sanitizer}_flags})

    add_library(${sanitizer}_library SHARED EXCLUDE_FROM_ALL ${library_sources})
    belay_compile_folders_together(${sanitizer}_library)
    set_target_properties(${sanitizer}_library PROPERTIES OUTPUT_NAME belay LIBRARY_OUTPUT_DIRECTORY ${sanitizer})
    # The plain objects come last, so that the instrumented copy of an inline function is the one that is kept.
    target_link_libraries(${sanitizer}_library PRIVATE ${plain_objects} ${sanitizer}_settings)
    target_link_options(${sanitizer}_library PRIVATE LINKER:-Bsymbolic-functions)
    target_compile_definitions(${sanitizer}_library PRIVATE BELAY_CANN_VERSION="${cann_version}")
    target_precompile_headers(${sanitizer}_library PRIVATE ${common_headers})
    add_dependencies(${sanitizer}_library belay_shared)

    add_library(${sanitizer}_main OBJECT EXCLUDE_FROM_ALL ../support/main.cpp)
    target_link_libraries(${sanitizer}_main PUBLIC ${sanitizer}_settings ${sanitizer}_library)
    target_precompile_headers(${sanitizer}_main PRIVATE <gtest/gtest.h> ${common_headers})

    belay_sanitized_test(${sanitizer} core)
    belay_sanitized_test(${sanitizer} runtime)
endforeach()
