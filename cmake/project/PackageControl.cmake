# CPack runs this on a finished package. It completes a .deb's control file: CPack counts each link as a copy of its
# target, and would look for dependencies by running `file` on every header.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()

function(run)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${CPACK_TOPLEVEL_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY
        OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(output "${output}" PARENT_SCOPE)
endfunction()

# dpkg-shlibdeps wants the layout of a source package.
set(tree debian/belay)
file(WRITE "${CPACK_TOPLEVEL_DIRECTORY}/debian/control" "")
run(dpkg-deb --raw-extract "${CPACK_PACKAGE_FILES}" ${tree})
file(READ "${CPACK_TOPLEVEL_DIRECTORY}/${tree}/DEBIAN/control" control)

run(dpkg-shlibdeps -O ${tree}/usr/lib/belay/bin/belay ${tree}/usr/lib/belay/lib/libbelay.so.0)
string(REPLACE "shlibs:Depends=" "" libraries "${output}")
string(REPLACE "\nDepends: " "\nDepends: ${libraries}, " control "${control}")
run(du -sk ${tree}/usr)
string(REGEX MATCH "^[0-9]+" size "${output}")
string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${size}" control "${control}")

file(WRITE "${CPACK_TOPLEVEL_DIRECTORY}/${tree}/DEBIAN/control" "${control}")
run(chmod 755 ${tree} ${tree}/DEBIAN)
run(dpkg-deb -Zgzip -z6 --root-owner-group --build ${tree} "${CPACK_PACKAGE_FILES}")
