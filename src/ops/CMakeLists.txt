belay_layer(ops USES numeric chip machine runtime framework)
belay_kernels(ops_kernels)
# Plain loops that move data are left to the vectoriser.
set_source_files_properties(solver/host_blocked.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
