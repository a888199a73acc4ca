belay_layer(tiling COLD USES chip numeric machine library runtime)
# Its log lines name the file.
set_source_files_properties(project/host_helpers.cpp PROPERTIES COMPILE_OPTIONS -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
