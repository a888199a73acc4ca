# belay_compile_folders_together(<target>)
# Makes one translation unit of the target's sources in each folder, so that their headers are read and their templates
# compiled once. Names that are private to a file must therefore differ within a folder.
function(belay_compile_folders_together target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${BELAY_UNITY} UNITY_BUILD_MODE GROUP)
    # g++ takes each source of such a file for a header.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source NORMALIZE)
        # Highway includes such a file once for each instruction set.
        file(STRINGS ${source} simd REGEX "^#define HWY_TARGET_INCLUDE")
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        if(NOT simd)
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
endfunction()
