#error "Belay does not support the SIMT API (simt_api/vector_functions.h) yet"
