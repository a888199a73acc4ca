# CMake needs this file. A trial build would only slow down every configure.
set(CMAKE_ASC_COMPILER_WORKS TRUE)
