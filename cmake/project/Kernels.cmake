# belay_kernels(<name>)
# Makes the target belay_<name>, which compiles every .asc file under the current folder once for each architecture,
# and links the objects into libbelay.so. A cross build runs the bootstrap compiler in its emulator.
function(belay_kernels name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.asc)
    # Line tables name the kernels from the top of the source tree, so that an installation does not point into it.
    set(relative_paths -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -ffile-prefix-map=${CMAKE_CURRENT_BINARY_DIR}=.)
    set(objects)
    foreach(source IN LISTS sources)
        foreach(arch dav-2201 dav-3510)
            string(MAKE_C_IDENTIFIER ${source}.${arch} stem)
            set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
            add_custom_command(OUTPUT ${object}
                COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:belay_bootstrap>
                        --npu-arch=${arch} --cce-auto-sync=off -DBELAY_LIBRARY_KERNEL ${relative_paths}
                        $<$<BOOL:${CMAKE_SYSROOT}>:--sysroot=${CMAKE_SYSROOT}>
                        -fPIC -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/src -MD -MF ${object}.d
                        -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
                DEPENDS ${source} belay_plugin $<TARGET_OBJECTS:belay_compiler> ${PROJECT_SOURCE_DIR}/src/cli/target.cpp
                DEPFILE ${object}.d
                COMMENT "Building the kernels of ${source} for ${arch}" VERBATIM COMMAND_EXPAND_LISTS)
            list(APPEND objects ${object})
        endforeach()
    endforeach()
    add_custom_target(belay_${name} DEPENDS ${objects})
    add_dependencies(belay_${name} belay_bootstrap)
    add_dependencies(belay_shared belay_${name})
    target_sources(belay_shared PRIVATE ${objects})
endfunction()
