# CPack runs this on a finished package. It counts each link as a copy, and so overstates a .deb's size fifteenfold.
if(CPACK_GENERATOR STREQUAL "DEB")
    set(tree "${CPACK_TOPLEVEL_DIRECTORY}/unpacked")
    execute_process(COMMAND dpkg-deb --raw-extract "${CPACK_PACKAGE_FILES}" "${tree}" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND du -sk "${tree}/usr" OUTPUT_VARIABLE size COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[0-9]+" size "${size}")
    file(READ "${tree}/DEBIAN/control" control)
    string(REGEX REPLACE "Installed-Size: [0-9]+" "Installed-Size: ${size}" control "${control}")
    file(WRITE "${tree}/DEBIAN/control" "${control}")
    execute_process(COMMAND chmod 755 "${tree}" "${tree}/DEBIAN")
    execute_process(COMMAND dpkg-deb -Zgzip -z6 --root-owner-group --build "${tree}" "${CPACK_PACKAGE_FILES}"
        OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endif()
