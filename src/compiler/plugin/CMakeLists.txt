# The plugin that makes clang 19 a compiler of Ascend C. clang loads it, so it links to nothing of LLVM itself.
set(plugin ${PROJECT_BINARY_DIR}/lib/belay/plugin.so)

# A cross build compiles kernels with the build machine's clang, so it borrows the plugin of a native build.
if(CMAKE_CROSSCOMPILING)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/belay)
    file(CREATE_LINK ${BELAY_NATIVE_PLUGIN} ${plugin} SYMBOLIC)
    add_custom_target(belay_plugin)
    return()
endif()

find_program(BELAY_LLVM_CONFIG llvm-config-19 REQUIRED)
execute_process(COMMAND ${BELAY_LLVM_CONFIG} --includedir OUTPUT_VARIABLE llvm_headers OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)

# It runs inside clang, which has no sanitizer.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" COMPILE_DEFINITIONS "" LINK_OPTIONS "")
# clang does the heavy work, and its headers take long to optimise.
set(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(belay_plugin MODULE ${sources} ${PROJECT_SOURCE_DIR}/src/numeric/element_type.cpp)
set_target_properties(belay_plugin PROPERTIES PREFIX "" OUTPUT_NAME plugin LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/belay
    VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(belay_plugin PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_include_directories(belay_plugin SYSTEM PRIVATE ${llvm_headers})
target_compile_options(belay_plugin PRIVATE -fno-exceptions -fno-rtti -Wall -Wextra $<$<BOOL:${BELAY_WERROR}>:-Werror>)
target_link_options(belay_plugin PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(belay_plugin PRIVATE ${CMAKE_DL_LIBS})
belay_compile_folders_together(belay_plugin)
