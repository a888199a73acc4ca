belay_layer(compiler COLD STANDALONE USES chip READS isa APART plugin)
# A cross build's clang is the build machine's.
if(CMAKE_CROSSCOMPILING)
    target_compile_definitions(belay_compiler PRIVATE BELAY_TARGET_TRIPLE="${CMAKE_SYSTEM_PROCESSOR}-linux-gnu")
endif()
add_subdirectory(plugin)
