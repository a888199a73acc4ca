#error "Belay does not support the SIMT API (simt_api/common_functions.h) yet"
