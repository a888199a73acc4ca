# CPack runs this on the installation that it is about to pack.
cmake_minimum_required(VERSION 3.25)
set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")

# The .deb has a prefix of its own, and links to it from where the shell, CMake and pkg-config look.
function(link_into_usr usr)
    file(MAKE_DIRECTORY "${usr}/bin" "${usr}/lib/cmake" "${usr}/lib/pkgconfig" "${usr}/share/doc")
    file(CREATE_LINK ../lib/belay/bin/belay "${usr}/bin/belay" SYMBOLIC)
    foreach(package ASC Belay)
        file(CREATE_LINK ../belay/lib/cmake/${package} "${usr}/lib/cmake/${package}" SYMBOLIC)
    endforeach()
    # pkg-config does not follow a link to find the prefix.
    file(READ "${prefix}/lib/pkgconfig/belay.pc" text)
    string(REPLACE "{pcfiledir}/../.." "{pcfiledir}/../belay" text "${text}")
    file(WRITE "${usr}/lib/pkgconfig/belay.pc" "${text}")
    file(RENAME "${prefix}/share/doc/belay" "${usr}/share/doc/belay")
    file(REMOVE_RECURSE "${prefix}/share")
endfunction()

# The tarball carries the libraries whose names change from one distribution to the next, with their licences.
function(bundle_libraries folder)
    find_program(dpkg_query dpkg-query)
    if(NOT dpkg_query)
        message(WARNING "This is not Debian, so the tarball needs the libraries of this system.")
        return()
    endif()
    file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${prefix}/lib/libbelay.so.0" RESOLVED_DEPENDENCIES_VAR libraries
        PRE_INCLUDE_REGEXES "^lib(boost_context|fmt|hwy|tbb)\\." PRE_EXCLUDE_REGEXES .)
    file(MAKE_DIRECTORY "${folder}")
    foreach(library IN LISTS libraries)
        cmake_path(GET library FILENAME name)
        file(REAL_PATH "${library}" library)
        execute_process(COMMAND "${dpkg_query}" --search "${library}" OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
        string(REGEX MATCH "^[^:]+" owner "${owner}")
        file(COPY_FILE "${library}" "${folder}/${name}")
        file(COPY_FILE "/usr/share/doc/${owner}/copyright" "${folder}/${owner}.copyright")
    endforeach()
endfunction()

if(CPACK_GENERATOR STREQUAL "DEB")
    link_into_usr("${CPACK_TEMPORARY_DIRECTORY}/usr")
else()
    bundle_libraries("${prefix}/lib/belay/bundled")
endif()
# Whatever the umask was.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
