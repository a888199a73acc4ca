# find_package(Belay): the target Belay::belay, for host programs that call the runtime or the operators.
get_filename_component(_belay_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_belay_prefix "${_belay_prefix}/../../.." ABSOLUTE)
if(NOT TARGET Belay::belay)
    add_library(Belay::belay SHARED IMPORTED)
    set_target_properties(Belay::belay PROPERTIES
        IMPORTED_LOCATION "${_belay_prefix}/lib/libbelay.so"
        INTERFACE_INCLUDE_DIRECTORIES "${_belay_prefix}/include"
        INTERFACE_COMPILE_FEATURES cxx_std_17)
endif()
