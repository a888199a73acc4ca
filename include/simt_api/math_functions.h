#error "Belay does not support the SIMT API (simt_api/math_functions.h) yet"
