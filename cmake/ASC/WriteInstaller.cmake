# CPack runs this on a staged package. The installer is a script with the package's archive after it: makeself's header
# would refuse --install-path, which scripts pass without a "--" before it.
set(vendor "${CPACK_BELAY_VENDOR}")
set(archive "${CPACK_TEMPORARY_DIRECTORY}.tar.gz")
set(script "${CPACK_TEMPORARY_DIRECTORY}.sh")
configure_file("${CMAKE_CURRENT_LIST_DIR}/installer.sh.in" "${script}" @ONLY)
get_filename_component(folder "${CPACK_BELAY_INSTALLER}" DIRECTORY)
file(MAKE_DIRECTORY "${folder}")
execute_process(COMMAND "${CMAKE_COMMAND}" -E tar czf "${archive}" packages
    WORKING_DIRECTORY "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND cat "${script}" "${archive}" OUTPUT_FILE "${CPACK_BELAY_INSTALLER}" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod +x "${CPACK_BELAY_INSTALLER}" COMMAND_ERROR_IS_FATAL ANY)
message(STATUS "The installer is ${CPACK_BELAY_INSTALLER}")
