# find_package(tikicpulib): the vendor's CPU mode, in which the C++ compiler builds kernels. Belay takes its place for
# the sources of each target that links a tikicpulib::<soc>.
get_filename_component(_asc_modules "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_asc_modules}/../ASC/ASCConfig.cmake")
include("${_asc_modules}/CpuTargets.cmake")
foreach(_asc_name IN LISTS _asc_socs _asc_lower_case_socs)
    set_target_properties(tikicpulib::${_asc_name} PROPERTIES
        INTERFACE_COMPILE_DEFINITIONS "__BELAY_TIKICPULIB__=${_asc_name};ASCENDC_CPU_DEBUG=1")
endforeach()
set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE "\"${_asc_home}/bin/belay\" package tikicpulib")
