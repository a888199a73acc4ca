# `make package`: a tarball, and a .deb where Debian's tools are installed.
set(CPACK_GENERATOR TGZ)
find_program(BELAY_SHLIBDEPS dpkg-shlibdeps)
if(BELAY_SHLIBDEPS)
    list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_NAME belay)
set(CPACK_PACKAGE_FILE_NAME belay-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Belay maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "C++ toolchain and virtual NPU for Huawei Ascend")
set(CPACK_PACKAGE_DESCRIPTION "Builds Ascend C kernels and AscendCL programs with clang and g++, runs them on a CPU,
reports their races and overruns, and predicts their time on the chip.")
# These are read once for each generator.
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageOptions.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageContents.cmake)
set(CPACK_POST_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/PackageControl.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-19, libclang-rt-19-dev, g++ (>= 4:12)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake, make, pkg-config")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, llvm-19")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
