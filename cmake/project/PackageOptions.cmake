# The vendor's headers have names such as lib/, log/ and util/, which have no business in /usr/include.
if(CPACK_GENERATOR STREQUAL "DEB")
    set(CPACK_PACKAGING_INSTALL_PREFIX /usr/lib/belay)
endif()
